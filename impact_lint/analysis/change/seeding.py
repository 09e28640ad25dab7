"""Where the search for affected tests starts, for each changed symbol."""

from impact_lint.analysis.change.comparison import Comparison
from impact_lint.analysis.change.names import still_needed_at_import
from impact_lint.analysis.change.records import Category, Change, Seeds
from impact_lint.analysis.change.versions import may_register
from impact_lint.analysis.consumers import likely_users
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.surface import kind_of
from impact_lint.analysis.targets import target_of
from impact_lint.frameworks.django.settings import SETTINGS_MARKS
from impact_lint.graph.nodes import Edge, Link, instances_of, is_route, is_test, name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.expr import Expr
from impact_lint.source.file_kinds import PYTEST_FILES, is_migration
from impact_lint.source.layout import stem_of
from impact_lint.source.regex import regex
from impact_lint.syntax.records import MAIN, Flag, Kind

_RUNNABLE = (Kind.FUNCTION, Kind.VARIABLE)
_RUNNER_NAMES = regex(r"pytest_\w+|collect_ignore(_glob)?")
_FILE_WIDE_NAMES = ("pytestmark", "__test__", "__getattr__", "__dir__", "__path__", "load_tests")


def seed_change(comparison: Comparison, change: Change, seeds: Seeds) -> None:
    is_replaced = change.node != change.old_node
    if change.node:
        _seed_side(comparison.new, change.node, change, is_replaced, seeds.new)
        if _runs_at_import(comparison.new, change):
            seeds.loaded.add(path_of(change.node))
    if change.old_node and (is_replaced or _may_have_lost_users(comparison, change.old_node)):
        _seed_side(comparison.old, change.old_node, change, is_replaced, seeds.old)
    if change.old_node and is_replaced and change.kind != Kind.MODULE and not _still_resolves(comparison, change):
        users = likely_users(comparison.old, change.old_node)
        seeds.new |= still_needed_at_import(comparison.old, comparison.new, change.old_node, users)


def _may_have_lost_users(comparison: Comparison, node: str) -> bool:
    """A decorator or a table can tie a symbol to a route or a registry, and an edit can cut that tie."""
    definition = comparison.old.facts(path_of(node)).definitions[name_of(node)]
    is_plain_function = definition.kind == Kind.FUNCTION and not may_register(definition)
    is_test_code = path_of(node) in comparison.old.layout.test_files
    return not is_plain_function and not is_test_code and comparison.old.shape != comparison.new.shape


def _still_resolves(comparison: Comparison, change: Change) -> bool:
    """A move, a re-export or an inherited member may answer to the old name."""
    return change.category == Category.MOVED or bool(
        comparison.new.resolver.find(comparison.old.dotted(change.old_node))
    )


def _seed_side(index: Index, node: str, change: Change, is_replaced: bool, nodes: set[str]) -> None:
    path, name = path_of(node), name_of(node)
    definition = index.facts(path).definitions[name]
    inside = target_of(index, node).nodes if is_replaced or name else (node,)
    nodes.update(inside)
    if not name and change.category == Category.ADDED and not path.endswith(("__init__.py", "conftest.py")):
        # Importing a new module changes nothing by itself; its symbols and statements speak for it.
        nodes.discard(node)
    if definition.kind == Kind.CLASS:
        nodes.add(instances_of(node))
    owner, short = parent_of(name), last_part(name)
    if not owner and (short in _FILE_WIDE_NAMES[:2] or (is_replaced and short in _FILE_WIDE_NAMES)):
        nodes.add(node_of(path))
    if owner and _shapes_class(index, node, is_replaced, is_redeclared=change.category == Category.SIGNATURE):
        nodes.update((node_of(path, owner), instances_of(node_of(path, owner))))


def _shapes_class(index: Index, member: str, is_replaced: bool, *, is_redeclared: bool) -> bool:
    """Whether a member bears on users of its class that never name it, as a field or a special method does."""
    definitions, name = index.facts(path_of(member)).definitions, name_of(member)
    definition, owner = definitions[name], definitions[parent_of(name)]
    if name.endswith(("__", ".pytestmark")):
        return is_replaced or definition.kind == Kind.VARIABLE
    classes, node = index.resolver.classes, node_of(path_of(member), owner.name)
    hierarchy = classes.hierarchy(node)
    namesakes = (classes.own_members(other).get(last_part(name)) for other in hierarchy.mro)
    is_abstract = any(found and index.resolver.definition(found).flags & Flag.ABSTRACT for found in namesakes)
    is_inspected = (
        hierarchy.metaclasses
        or classes.attributes(node, Is.SUPER)["__init_subclass__"]
        or _has_own_decorator(index, node)
    )
    if (is_replaced and (is_abstract or hierarchy.is_protocol or is_inspected)) or (
        is_redeclared and definition.flags & Flag.ABSTRACT
    ):
        return True
    if definition.kind == Kind.FUNCTION:
        return False
    is_read_by_machinery = bool(owner.decorators or owner.bases or parent_of(owner.name))
    return is_read_by_machinery and (is_replaced or bool(definition.flags & Flag.FIELD))


def _has_own_decorator(index: Index, class_node: str) -> bool:
    """A decorator of the project's own may go through the members."""
    scope = index.resolver.scope(path_of(class_node))
    decorators = (Expr(scope, one).callee for one in index.resolver.definition(class_node).decorators)
    return any(kind != Is.EXTERNAL for decorator in decorators for kind, _ in decorator.inferred)


def _runs_at_import(index: Index, change: Change) -> bool:
    definition = index.facts(path_of(change.node)).definitions[name_of(change.node)]
    if definition.kind != Kind.FUNCTION:
        return definition.name != MAIN
    is_new = change.node != change.old_node
    return (
        change.category == Category.SIGNATURE or change.detail == "decorators" or (is_new and may_register(definition))
    )


def why_everything(comparison: Comparison, change: Change) -> str:
    """Why a change reaches every test, through a framework that reads it for all of them."""
    index, node = (comparison.new, change.node) if change.node else (comparison.old, change.old_node)
    path, name = path_of(node), name_of(node)
    is_test_file = path in index.layout.test_files
    if (is_migration(path) or path.endswith(("alembic/env.py", "migrations/env.py"))) and not index.layout.is_collected(
        path
    ):
        return "is a migration, which builds the database of every test"
    if _RUNNER_NAMES.fullmatch(name) and not (is_test_file and index.layout.is_collected(path)):
        return f"changes {name}, which pytest reads for the whole run"
    if name.isupper() and change.kind == Kind.VARIABLE and _holds_django_settings(index, path):
        return f"changes the Django setting {name}"
    is_gone = change.old_node and change.old_node != change.node
    for user, _, _ in comparison.old.users(change.old_node) if is_gone else ():
        if path_of(user).rpartition("/")[2] in PYTEST_FILES and path_of(user) not in comparison.paths:
            return f"takes away {comparison.old.dotted(change.old_node)}, which {path_of(user)} names"
    return ""


def _holds_django_settings(index: Index, path: str) -> bool:
    facts = index.facts(path)
    if any(mark in facts.definitions for mark in SETTINGS_MARKS):
        return not index.layout.is_collected(path)
    module = index.layout.modules[path]
    return bool(facts.star_imports) and any(index.resolver.find(f"{module}.{mark}") for mark in SETTINGS_MARKS)


def relinked_code(comparison: Comparison) -> set[str]:
    """Code, routes and tests that run something else than before, even where their own text is the same.

    This is how an override, a shadowing definition or module, or a new autouse fixture shows.
    """
    old, new = comparison.old, comparison.new
    sources, importers = set[str](), set[str]()
    for path in old.relinked if old.shape != new.shape else ():
        if path in old.keys and path in new.keys:
            before, after = (_running(index.edges(path)) for index in (old, new))
            gone = set(old.links(path).tests) - set(new.links(path).tests)
            sources |= {source for source, _ in before ^ after} - gone
            if old.keys[path] == new.keys[path]:
                importers |= {source for source, _ in _importing(new.edges(path)) - _importing(old.edges(path))}
    code = {source for source in sources if is_test(source) or is_route(source) or kind_of(new, source) in _RUNNABLE}
    return code | importers


def _importing(edges: list[Edge]) -> set[tuple[str, str]]:
    return {
        (source, stem_of(path_of(target))) for source, target, link, _, _ in edges if link == Link.IMPORTS | Link.RUNS
    }


def _running(edges: list[Edge]) -> set[tuple[str, str]]:
    return {
        (one.source, one.target)
        for one in edges
        if one.link & Link.RUNS and path_of(one.target) and name_of(one.target)
    }
