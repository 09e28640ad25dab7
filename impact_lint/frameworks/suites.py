"""Which tests pytest and unittest find in a module."""

import re
import sys
from collections.abc import Callable, Iterator
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from impact_lint.graph.nodes import path_of
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import UNKNOWN_BASE
from impact_lint.resolve.reads import Reads
from impact_lint.resolve.resolver import Resolver
from impact_lint.resolve.scope import Scope
from impact_lint.source.layout import stem_of
from impact_lint.source.pytest_config import config_of_any_run
from impact_lint.syntax.records import Definition, Flag, Kind, Op

_DEEPEST_NESTING = 5
_FAMILIAR_PACKAGES = sys.stdlib_module_names | {"django", "rest_framework", "flask", "pydantic", "sqlalchemy"}
"""Their test cases all have `TestCase` in their names."""
_TEST_CASE_WORDS = re.compile("test|Test|Case")


class Suite(NamedTuple):
    """A module's tests, or a class's."""

    prefix: str
    """What the names of its tests start with: `TestCart.`, or nothing for the module."""
    owner: str
    """The class's node; empty for the module."""
    members: dict[str, str]
    tests: dict[str, str]
    """The function of each."""
    inner: list["Suite"]

    def test_names(self) -> Iterator[str]:
        yield from (self.prefix + name for name in self.tests)
        for suite in self.inner:
            yield from suite.test_names()


class Collector:
    def __init__(self, resolver: Resolver, path: str, reads: Reads) -> None:
        self._resolver = resolver
        self._path = path
        self._reads = reads
        config = config_of_any_run(resolver.layout.pytest_configs, path)
        self._is_function_name = _name_matcher(config.functions)
        self._is_class_name = _name_matcher(config.classes)
        # pytest also takes a file that it is given by name, and Django's `tests.py` often is.
        self._is_for_pytest = config.names_as_test(path) or path.rpartition("/")[2] == "tests.py"

    def module(self) -> Suite:
        """Runners go through a module's attributes, so they find imported tests too."""
        members = dict(self._resolver.scope(self._path).members.get("", {}))
        for name in self._imported_names():
            found = self._resolver.global_name(self._path, name, self._reads) if name not in members else ()
            if nodes := [node for kind, node in found if kind == Is.SYMBOL]:
                members[name] = nodes[0]
        self._is_for_pytest &= self._declared(members.get("__test__")) is not False
        return self._suite("", "", members)

    def _imported_names(self) -> Iterator[str]:
        resolver, paths = self._resolver, [self._path]
        for path in paths:  # It grows with each star import.
            scope = resolver.scope(path)
            yield from scope.facts.imported
            yield from scope.members.get("", {})
            for star in scope.facts.star_imports:
                _, level, module, _ = scope.expressions[star]
                for stem in resolver.modules(level, module, path, self._reads):
                    self._reads.note_every_name(stem)
                    if (source := resolver.file_of(stem)) and source not in paths:
                        paths.append(source)

    def _suite(self, prefix: str, owner: str, members: dict[str, str]) -> Suite:
        suite = Suite(prefix, owner, members, {}, [])
        for name, node in members.items():
            definition = self._resolver.definition(node)
            if found := self._class_named(node, definition):
                if found != owner and prefix.count(".") < _DEEPEST_NESTING and self._is_test_class(name, found):
                    for ancestor in self._resolver.classes.mro(found):
                        self._reads.note_every_change(stem_of(path_of(ancestor)))
                    suite.inner.append(self._suite(f"{prefix}{name}.", found, self._resolver.classes.members(found)))
            elif self._is_state_machine(node, definition):
                suite.inner.append(Suite(f"{prefix}{name}.", "", {}, {"runTest": node}, []))
            elif (owner or self._is_for_pytest) and self._is_test(name, node, definition, owner):
                suite.tests[name] = node
        if owner and "runTest" in members and not any(name.startswith("test") for name in members):
            suite.tests["runTest"] = members["runTest"]
        return suite

    def _class_named(self, node: str, definition: Definition) -> str:
        """The class that a name defines, or that a module's variable is another name for."""
        if definition.kind != Kind.VARIABLE or "." in definition.name:
            return node if definition.kind == Kind.CLASS else ""
        held = self._resolver.scope(path_of(node)).value(definition.value)
        return next((found for kind, found in held if kind == Is.CLASS), "")

    def _is_state_machine(self, node: str, definition: Definition) -> bool:
        """Hypothesis makes a test case of one: `TestCart = CartMachine.TestCase`."""
        if definition.kind != Kind.VARIABLE or path_of(node) != self._path:
            return False
        scope = self._resolver.scope(self._path)
        held = scope.expressions[definition.value]
        return (
            held[0] == Op.ATTRIBUTE
            and held[2] == "TestCase"
            and any(kind == Is.CLASS for kind, _ in scope.value(held[1]))
        )

    def _is_test(self, name: str, node: str, definition: Definition, owner: str) -> bool:
        scope = self._resolver.scope(path_of(node))
        if definition.kind == Kind.VARIABLE:
            return name.startswith("test_") and _may_be_callable(scope, definition, path_of(owner) or self._path)
        is_named = (owner and name.startswith("test")) or self._is_function_name(name)
        # Only `True` is worth assigning to the `__test__` of a function that has no test's name.
        is_declared = scope.path == self._path and f"<{name}/__test__>" in scope.facts.definitions
        if definition.kind != Kind.FUNCTION or not (is_named or is_declared):
            return False
        fixture = self._resolver.fixtures.fixture(node, self._reads)
        return not (fixture and fixture.is_certain)

    def _is_test_class(self, name: str, node: str) -> bool:
        classes, layout = self._resolver.classes, self._resolver.layout
        self._reads.update(classes.lineage(node), ("__test__", "__init__"))
        declared = self._declared(next(iter(classes.lookup(node, "__test__")), None))
        is_test_code = path_of(node) in layout.test_files
        if any(self._may_be_test_case(base, node, is_test_code) for base in classes.external_bases(node)):
            # unittest's own runner knows nothing of `__test__`.
            return declared is not False or not (self._is_for_pytest and layout.pytest_configs)
        if not self._is_for_pytest or (not is_test_code and classes.lookup(node, "__init__")):
            return False
        return bool(self._is_class_name(name)) if declared is None else declared

    def _may_be_test_case(self, base: str, node: str, is_test_code: bool) -> bool:
        if base.partition(".")[0] in _FAMILIAR_PACKAGES:
            return "TestCase" in base
        if base == UNKNOWN_BASE or _TEST_CASE_WORDS.search(base):
            return is_test_code or base != UNKNOWN_BASE
        if not is_test_code:
            return False
        classes = self._resolver.classes
        for ancestor in classes.mro(node):
            self._reads.note_every_change(stem_of(path_of(ancestor)))
        methods = [method for name, method in classes.members(node).items() if name.startswith("test")]
        return any(
            found.parameters == ("self",) and not found.flags & Flag.CALLS_SUPER
            for found in map(self._resolver.definition, methods)
        )

    def _declared(self, variable: str | None) -> bool | None:
        """What a `__test__` says, where it is a literal."""
        if variable is None:
            return None
        found = self._resolver.scope(path_of(variable)).expressions[self._resolver.definition(variable).value]
        return found[1] if found[0] == Op.FLAG else None


def _may_be_callable(scope: Scope, variable: Definition, collected_from: str) -> bool:
    """`test_b = make_test(...)` is a test, and plain data is not. What another file supplies is mostly data."""
    held = scope.expressions[variable.value]
    if scope.path == collected_from:
        return held[0] in (Op.CALL, Op.GLOBAL, Op.ATTRIBUTE)
    made_by = held[1] if held[0] == Op.CALL else variable.value
    is_test_code = scope.path in scope.resolver.layout.test_files
    return is_test_code and any(kind == Is.FUNCTION for kind, _ in scope.value(made_by))


@cache
def _name_matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """pytest takes each as a prefix, and as a glob."""
    return re.compile("|".join([*map(re.escape, patterns), *map(translate, patterns)]) or "(?!)").match
