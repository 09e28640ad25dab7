"""What a test runner may leave out, given a selection."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from impact_lint.analysis.change.selection import ALL, Selection
from impact_lint.analysis.naming import file_of_test, last_part
from impact_lint.analysis.testing import all_tests
from impact_lint.graph.nodes import node_of, path_of, test_id, test_node
from impact_lint.index.index import Index
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.origins import origins_of
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.model import Attribute, Call, SpecialMethod, Subscript, Tag
from impact_lint.syntax.records import DATA, MAIN, Definition, Kind

_MAKERS_OF_NAMES = ("globals", "locals", "vars", "setattr", "exec", "type", "modules")
_PLAIN_DECORATORS = ("mark", "skip", "skipIf", "skipUnless", "patch", "fixture", "override_settings", "tag")
_DATA = (Tag.OPAQUE, Tag.TEXT, Tag.NUMBER, Tag.BOOLEAN)
_PLAIN_BASES = ("unittest.", "django.test.", "rest_framework.test.", "builtins.", "abc.", "typing.")


def unaffected_tests(index: Index, selection: Selection) -> list[str]:
    if selection.selection == ALL:
        return []
    return sorted(set(map(test_id, all_tests(index))) - {test.id for test in selection.tests})


def idle_files(index: Index, unaffected: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The test files with no affected test, and no sign of tests that only a run would reveal.

    `patterns` are the runner's prefixes or globs for the names of test functions and classes.
    """
    idle = set(unaffected)
    busy = {file_of_test(test) for test in map(test_id, all_tests(index)) if test not in idle}
    paths = {file_of_test(test) for test in idle} - busy - index.problems.keys()
    known = {test.rpartition("::")[2] for test in idle}
    return sorted(path for path in paths if not _may_hide_tests(index, path, patterns, known))


def _may_hide_tests(index: Index, path: str, patterns: Sequence[str], known: set[str]) -> bool:
    def is_test_name(name: str) -> bool:
        return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)

    facts, scope = index.facts(path), index.resolver.scope(path)
    if facts.star_imports or any(is_test_name(name) and name[0].islower() for name in facts.imported):
        return True
    if any(
        _may_gain_tests(index, path_of(node), index.resolver.definition(node)) for node in _imported_suites(index, path)
    ):
        return True
    for definition in facts.definitions.values():
        short = last_part(definition.name)
        if definition.kind == Kind.FUNCTION:
            hides = is_test_name(short) and (short not in known or "expand" in _words(scope, definition.decorators))
        elif definition.kind == Kind.CLASS:
            is_suite = any(node.startswith(test_node(path, f"{definition.name}.")) for node in index.links(path).tests)
            hides = (is_suite or is_test_name(short)) and _may_gain_tests(index, path, definition)
        else:
            used = _words(scope, (site.expression for site in facts.bodies[definition.name].sites))
            is_effect = definition.kind == Kind.STATEMENT or not used.isdisjoint(_MAKERS_OF_NAMES)
            is_named_so = (
                definition.kind == Kind.VARIABLE
                and is_test_name(short)
                and scope.expressions[definition.value].tag not in _DATA
            )
            hides = definition.name != MAIN and definition.kind != Kind.ATTRIBUTE and (is_effect or is_named_so)
        if hides:
            return True
    return False


def _imported_suites(index: Index, path: str) -> list[str]:
    classes = {names[1] for test in index.links(path).tests if len(names := test_id(test).split("::")) > 2}
    imported = classes & index.facts(path).imported.keys()
    found = [atom for name in imported for atom in index.resolver.scope(path).global_name(name)]
    return [node for kind, node in found if kind == Is.SYMBOL and index.resolver.definition(node).kind == Kind.CLASS]


def _may_gain_tests(index: Index, path: str, definition: Definition) -> bool:
    classes, node = index.resolver.classes, node_of(path, definition.name)
    scope = index.resolver.scope(path)
    for decorator in definition.decorators:
        is_own = any(origin.node for origin in origins_of(Expr(scope, decorator)))
        if is_own or _words(scope, [decorator]).isdisjoint(_PLAIN_DECORATORS):
            return True
    if any(not base.startswith(_PLAIN_BASES) for base in classes.external_bases(node)):
        return True
    has_metaclass = any((found := index.definition(base)) and found.value > DATA for base in classes.mro(node))
    return has_metaclass or "__init_subclass__" in classes.members(node)


def _words(scope: Scope, positions: Iterable[int]) -> set[str]:
    """The names along each expression: `a`, `b` and `c` for `a.b().c`."""
    words = set()
    for position in positions:
        while isinstance(found := scope.expressions[position], Attribute | Call | Subscript | SpecialMethod):
            words.add(scope.last_name(position))
            position = found.callee if isinstance(found, Call) else found.owner
        words.add(scope.last_name(position))
    return words
