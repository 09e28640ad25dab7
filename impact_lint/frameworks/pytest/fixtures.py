"""Finds the fixture that a name means at some place: the nearest definition wins."""

from collections.abc import Iterator
from typing import NamedTuple

from impact_lint.graph.nodes import hub, node_of, path_of
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import declaration
from impact_lint.resolve.origins import Origin, origins_of
from impact_lint.resolve.scope import Scope, query
from impact_lint.source.layout import folders_above, stem_of
from impact_lint.source.pytest_config import config_of_any_run
from impact_lint.syntax.model import Name, Parameter
from impact_lint.syntax.records import Definition, Flag, Kind

FIXTURE_DECORATORS = ("fixture", "yield_fixture", "async_fixture", "trio_fixture")


class Fixture(NamedTuple):
    node: str
    name: str
    requests: tuple[str, ...]
    is_autouse: bool
    is_certain: bool
    """False under a decorator that only may apply pytest's."""


Visible = dict[str, list[Fixture]]
"""For each name, the fixtures that have it, nearest first."""


def plugin_fixture(name: str) -> str:
    """The hub of a fixture that an installed plugin provides."""
    return hub("plugin fixture", name)


def fixture_at(scope: Scope, node: str) -> Fixture | None:
    return scope.ask(_as_fixture, node) if scope.header(node).flags & Flag.DECORATED else None


@query(Kind.FUNCTION)
def _as_fixture(scope: Scope, function: Definition) -> Fixture | None:
    if not function.decorators or function.kind != Kind.FUNCTION:
        return None
    node = node_of(scope.path, function.name)
    origins = [origin for decorator in declaration(scope, node).decorators for origin in origins_of(decorator)]
    certain = list(filter(_makes_fixtures, origins))
    for origin in certain or [origin for origin in origins if _may_make_fixtures(scope, origin)]:
        named, autouse = origin.keyword("name"), origin.keyword("autouse")
        name = (text_of(named) if named else None) or function.name.rpartition(".")[2]
        return Fixture(node, name, function.parameters, autouse is not None and not autouse.is_false, bool(certain))
    return None


def _makes_fixtures(decorator: Origin) -> bool:
    """pytest's own decorator or a plugin's. A bare name that nothing defines comes from a star import."""
    is_starred = not decorator.package and type(decorator.expr.record) is Name
    return decorator.name in FIXTURE_DECORATORS and (is_starred or decorator.package.lstrip("_").startswith("pytest"))


def _may_make_fixtures(scope: Scope, decorator: Origin) -> bool:
    """Another library's `fixture`, or the project's own decorator from a file that imports pytest."""
    is_own = decorator.node and scope.ask(_imports_pytest, node_of(path_of(decorator.node)))
    return bool(is_own) or decorator.name in FIXTURE_DECORATORS


@query(Kind.MODULE)
def _imports_pytest(scope: Scope, _module: Definition) -> bool:
    return any(name in scope.facts.imported for name in ("pytest", "pytest_asyncio", "fixture"))


def visible_in(scope: Scope, class_name: str = "") -> Visible:
    """The fixtures of a class (or of none), its module, the conftest files above, and plugins."""
    return scope.once(scope.path, _visible_in, class_name)


def _visible_in(scope: Scope, class_name: str) -> Visible:
    if class_name:
        return within_class(scope, node_of(scope.path, class_name), visible_in(scope, class_name.rpartition(".")[0]))
    return _laid_over({}, [fixture for path in providers(scope) for fixture in scope.once(path, _of_module)])


def within_class(scope: Scope, node: str, outer: Visible) -> Visible:
    owners = scope.hierarchy(node).mro
    return _laid_over(outer, [one for owner in owners for one in scope.once(path_of(owner), _of_class, owner)])


def _of_class(scope: Scope, node: str) -> list[Fixture]:
    return [fixture for member in scope.own_members(node).values() if (fixture := fixture_at(scope, member))]


def _of_module(scope: Scope) -> list[Fixture]:
    nodes = [node for path in scope.with_star_sources(scope.path) for node in scope.module_symbols(stem_of(path))]
    return [fixture for node in nodes if (fixture := fixture_at(scope, node))]


def providers(scope: Scope) -> list[str]:
    """The file itself, then its conftest files and their plugins, nearest first."""
    layout = scope.layout
    conftests = map(scope.file_of, (f"{folder}conftest" for folder in reversed(folders_above(scope.path))))
    files = [scope.path, *filter(None, conftests)]
    plugins = config_of_any_run(layout.pytest_configs, scope.path).plugins()
    entry_points = [entry for distribution in layout.distributions for entry in distribution.entry_points]
    plugins += [reference.partition(":")[0] for group, _, reference in entry_points if group == "pytest11"]
    for path in files:  # It grows as plugins are found, and they may name further ones.
        for plugin in (*_plugins_named_by(scope, path), *(plugins if path == scope.path else ())):
            found = map(scope.file_of, scope.modules(0, plugin, path))
            files += [file for file in found if file and file not in files]
    return list(dict.fromkeys(files))


def _plugins_named_by(scope: Scope, path: str) -> Iterator[str]:
    if listed := scope.own_members(node_of(path)).get("pytest_plugins"):
        for part in declaration(scope, listed).value.walk():
            yield from filter(None, (text_of(part) or "").split(","))


def provider(scope: Scope, parameter: Parameter) -> str | None:
    """The fixture for a parameter of a test or of a fixture. A helper's `client` is most likely handed on from one."""
    owner, _, name = parameter.function.rpartition(".")
    node = node_of(scope.path, parameter.function)
    if not ("client" in parameter.name or name.startswith("test") or (name and fixture_at(scope, node))):
        return None
    nearest = next((one for one in visible_in(scope, owner).get(parameter.name, ()) if one.node != node), None)
    return nearest.node if nearest and nearest.is_certain else None


def _laid_over(outer: Visible, nearest: list[Fixture]) -> Visible:
    visible = dict(outer) if nearest else outer
    for fixture in reversed(nearest):
        visible[fixture.name] = [fixture, *visible.get(fixture.name, ())]
    return visible
