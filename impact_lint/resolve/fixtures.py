"""Finds the pytest fixture that a name means at some place: the nearest definition wins."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from impact_lint.graph.nodes import path_of
from impact_lint.resolve.atoms import OPEN, UNKNOWN, Is, Value, merge
from impact_lint.resolve.origins import Origin, origins_of
from impact_lint.resolve.reads import Reads
from impact_lint.source.layout import folders_above, stem_of
from impact_lint.source.pytest_config import config_of_any_run
from impact_lint.syntax.records import Flag, Kind, Op, Use

if TYPE_CHECKING:
    from impact_lint.resolve.resolver import Resolver
    from impact_lint.resolve.scope import Scope

FIXTURE_DECORATORS = ("fixture", "yield_fixture", "async_fixture", "trio_fixture")
_SIGNS_OF_A_WRAPPER = ("pytest", "pytest_asyncio", "fixture")


class Fixture(NamedTuple):
    node: str
    name: str
    requests: tuple[str, ...]
    is_autouse: bool
    is_certain: bool
    """False under a decorator that only may apply pytest's."""


Visible = dict[str, list[Fixture]]
"""For each name, the fixtures that have it, nearest first."""


class Fixtures:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._in_module: dict[str, tuple[list[Fixture], Reads]] = {}
        self._in_class: dict[str, tuple[list[Fixture], Reads]] = {}
        self._visible: dict[tuple[str, str], Visible] = {}

    def fixture(self, node: str, reads: Reads) -> Fixture | None:
        definition = self._resolver.definition(node)
        if definition.kind != Kind.FUNCTION or not definition.decorators:
            return None
        scope = self._resolver.scope(path_of(node))
        origins = [origin for decorator in definition.decorators for origin in origins_of(scope, decorator, reads)]
        certain = list(filter(_makes_fixtures, origins))
        for origin in certain or [origin for origin in origins if self._may_make_fixtures(origin, reads)]:
            named, autouse = origin.keyword("name"), origin.keyword("autouse")
            name = (named and named[0].text(named[1])) or definition.name.rpartition(".")[2]
            is_autouse = autouse is not None and autouse[0].expressions[autouse[1]] != (Op.FLAG, False)
            return Fixture(node, name, definition.parameters, is_autouse, bool(certain))
        return None

    def _may_make_fixtures(self, decorator: Origin, reads: Reads) -> bool:
        """Another library's `fixture`, or the project's own decorator from a file that imports pytest."""
        if not decorator.node:
            return decorator.name in FIXTURE_DECORATORS
        reads.update(_SIGNS_OF_A_WRAPPER)
        imported = self._resolver.scope(path_of(decorator.node)).facts.imported
        return decorator.name in FIXTURE_DECORATORS or any(name in imported for name in _SIGNS_OF_A_WRAPPER)

    def visible(self, scope: "Scope", class_name: str) -> Visible:
        """The fixtures of a class (or of none), its module, the conftest files above, and plugins."""
        key = scope.path, class_name
        if key not in self._visible:
            if class_name:
                outer = self.visible(scope, class_name.rpartition(".")[0])
                self._visible[key] = self.within_class(f"{scope.path}|{class_name}", outer, scope.reads)
            else:
                found = [fixture for path in self.providers(scope) for fixture in self._of_module(path, scope.reads)]
                self._visible[key] = _laid_over({}, found)
        return self._visible[key]

    def within_class(self, node: str, outer: Visible, reads: Reads) -> Visible:
        owners = self._resolver.classes.mro(node)
        return _laid_over(outer, [fixture for owner in owners for fixture in self._of_class(owner, reads)])

    def _of_class(self, node: str, reads: Reads) -> list[Fixture]:
        if node not in self._in_class:
            own = Reads()
            own.note_every_change(stem_of(path_of(node)))
            members = self._resolver.classes.own_members(node).values()
            self._in_class[node] = [fixture for member in members if (fixture := self.fixture(member, own))], own
        fixtures, own = self._in_class[node]
        reads.update(own)
        return fixtures

    def providers(self, scope: "Scope") -> list[str]:
        """The file itself, then its conftest files and their plugins, nearest first."""
        layout = self._resolver.layout
        stems = [f"{folder}conftest" for folder in reversed(folders_above(scope.path))]
        scope.reads.update(stems)
        files = [scope.path, *(path for stem in stems if (path := layout.file_of(stem)))]
        plugins = config_of_any_run(layout.pytest_configs, scope.path).plugins()
        entry_points = [entry for distribution in layout.distributions for entry in distribution.entry_points]
        plugins += [reference.partition(":")[0] for group, _, reference in entry_points if group == "pytest11"]
        for path in files:  # It grows as plugins are found, and they may name further ones.
            scope.reads.note_every_change(stem_of(path))
            for plugin in (*self._plugins_named_by(path), *(plugins if path == scope.path else ())):
                found = map(layout.file_of, self._resolver.modules(0, plugin, path, scope.reads))
                files += [file for file in found if file and file not in files]
        return list(dict.fromkeys(files))

    def _plugins_named_by(self, path: str) -> Iterator[str]:
        scope = self._resolver.scope(path)
        if listed := scope.facts.definitions.get("pytest_plugins"):
            for use in listed.uses:
                yield from filter(None, (scope.text(use // Use.COUNT) or "").split(","))

    def _of_module(self, path: str, reads: Reads) -> list[Fixture]:
        if path not in self._in_module:
            own = Reads()
            self._in_module[path] = [], own
            nodes = self._resolver.module_symbols(stem_of(path), own)
            fixtures = [fixture for node in nodes if (fixture := self.fixture(node, own))]
            own.note_signatures([fixture.node for fixture in fixtures])
            scope = self._resolver.scope(path)
            for star in scope.facts.star_imports:
                _, level, module, _ = scope.expressions[star]
                for stem in self._resolver.modules(level, module, path, own):
                    own.note_every_change(stem)
                    if source := self._resolver.layout.file_of(stem):
                        fixtures += self._of_module(source, own)
            self._in_module[path] = fixtures, own
        fixtures, own = self._in_module[path]
        reads.update(own)
        return fixtures

    def value_of(self, scope: "Scope", function: str, name: str) -> Value:
        """What pytest passes for a parameter. Parametrisation or a nearer fixture may pass something else."""
        if scope.path not in self._resolver.layout.test_files:
            return UNKNOWN
        candidates = self.visible(scope, function.rpartition(".")[0]).get(name, ())
        nearest = next((fixture for fixture in candidates if fixture.node != f"{scope.path}|{function}"), None)
        if nearest is None or not nearest.is_certain:
            return UNKNOWN
        result = scope.result_of(nearest.node)
        if self._resolver.definition(nearest.node).flags & Flag.GENERATOR:
            result = merge([payload if kind == Is.COLLECTION else OPEN for kind, payload in result])
        return result


def _makes_fixtures(decorator: Origin) -> bool:
    """pytest's own decorator or a plugin's. A bare name that nothing defines comes from a star import."""
    is_starred = not decorator.package and decorator.scope.expressions[decorator.expression][0] == Op.GLOBAL
    return decorator.name in FIXTURE_DECORATORS and (is_starred or decorator.package.lstrip("_").startswith("pytest"))


def _laid_over(outer: Visible, nearest: list[Fixture]) -> Visible:
    visible = dict(outer) if nearest else outer
    for fixture in reversed(nearest):
        visible[fixture.name] = [fixture, *visible.get(fixture.name, ())]
    return visible
