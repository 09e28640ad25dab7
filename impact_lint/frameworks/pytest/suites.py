"""Which tests pytest and unittest find in a module."""

import re
import sys
from collections.abc import Callable, Iterator
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from impact_lint.frameworks.pytest.fixtures import fixture_at
from impact_lint.graph.nodes import node_of, path_of
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import UNKNOWN_BASE
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.paths import steps_of
from impact_lint.resolve.queries import Header
from impact_lint.resolve.scope import Scope
from impact_lint.source.pytest_config import config_of_any_run
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Constant, Tag
from impact_lint.syntax.records import NONE, Flag, Kind

_DEEPEST_NESTING = 5
_FAMILIAR_PACKAGES = sys.stdlib_module_names | {"django", "rest_framework", "flask", "pydantic", "sqlalchemy"}
"""Their test cases all have `TestCase` in their names."""
_TEST_CASE_WORDS = regex("test|Test|Case")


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
    def __init__(self, scope: Scope, path: str) -> None:
        self._scope = scope
        self._path = path
        config = config_of_any_run(scope.layout.pytest_configs, path)
        self._is_function_name = _name_matcher(config.functions)
        self._is_class_name = _name_matcher(config.classes)
        # pytest also takes a file that it is given by name, and Django's `tests.py` often is.
        self._is_for_pytest = config.names_as_test(path) or path.rpartition("/")[2] == "tests.py"

    def module(self) -> Suite:
        """Runners go through a module's attributes, so they find imported tests too."""
        scope = self._scope
        members = dict(scope.own_members(node_of(self._path)))
        for name in (name for path in scope.with_star_sources(self._path) for name in scope.module_names(path)):
            found = scope.view(self._path).global_name(name) if name not in members else ()
            if nodes := [node for kind, node in found if kind == Is.SYMBOL]:
                members[name] = nodes[0]
        self._is_for_pytest &= self._declared(members.get("__test__")) is not False
        return self._suite("", "", members)

    def _suite(self, prefix: str, owner: str, members: dict[str, str]) -> Suite:
        suite = Suite(prefix, owner, members, {}, [])
        for name, node in members.items():
            if owner and name.islower() and not (name.startswith("test") or self._is_function_name(name)):
                continue
            header = self._scope.header(node)
            if found := self._class_named(node, header):
                if found != owner and prefix.count(".") < _DEEPEST_NESTING and self._is_test_class(name, found):
                    suite.inner.append(self._suite(f"{prefix}{name}.", found, self._scope.members(found)))
            elif header.kind == Kind.VARIABLE and path_of(node) == self._path and self._is_state_machine(node):
                suite.inner.append(Suite(f"{prefix}{name}.", "", {}, {"runTest": node}, []))
            elif (owner or self._is_for_pytest) and self._is_test(name, node, header.kind, owner):
                suite.tests[name] = node
        if owner and "runTest" in members and not any(name.startswith("test") for name in members):
            suite.tests["runTest"] = members["runTest"]
        return suite

    def _class_named(self, node: str, header: Header) -> str:
        """The class that a name defines, or that a module's variable is another name for."""
        if header.kind != Kind.VARIABLE or "." in header.name:
            return node if header.kind == Kind.CLASS else ""
        return next((found for kind, found in self._scope.result_of(node) if kind == Is.CLASS), "")

    def _is_state_machine(self, variable: str) -> bool:
        """Hypothesis makes a test case of one: `TestCart = CartMachine.TestCase`."""
        held = declaration(self._scope, variable).value
        return held.name == "TestCase" and any(kind == Is.CLASS for kind, _ in held.receiver.inferred)

    def _is_test(self, name: str, node: str, kind: str, owner: str) -> bool:
        scope = self._scope
        if kind == Kind.VARIABLE:
            return name.startswith("test_") and _may_be_callable(
                declaration(scope, node).value, path_of(owner) or self._path
            )
        is_named = (owner and name.startswith("test")) or self._is_function_name(name)
        # Only `True` is worth assigning to the `__test__` of a function that has no test's name.
        if kind != Kind.FUNCTION or not (is_named or (path_of(node) == self._path and self._is_marked(name))):
            return False
        fixture = fixture_at(scope, node)
        return not (fixture and fixture.is_certain)

    def _is_marked(self, function: str) -> bool:
        return f"<{function}/__test__>" in self._scope.view(self._path).whole_file.definitions

    def _is_test_class(self, name: str, node: str) -> bool:
        scope, layout = self._scope, self._scope.layout
        declared = self._declared(next(iter(scope.member(node, "__test__")), None))
        is_test_code = path_of(node) in layout.test_files
        if any(self._may_be_test_case(base, node, is_test_code) for base in scope.hierarchy(node).external):
            # unittest's own runner knows nothing of `__test__`.
            return declared is not False or not (self._is_for_pytest and layout.pytest_configs)
        if not self._is_for_pytest or (not is_test_code and scope.member(node, "__init__")):
            return False
        return bool(self._is_class_name(name)) if declared is None else declared

    def _may_be_test_case(self, base: str, node: str, is_test_code: bool) -> bool:
        if base.partition(".")[0] in _FAMILIAR_PACKAGES:
            return "TestCase" in base
        if base == UNKNOWN_BASE or _TEST_CASE_WORDS.search(base):
            return is_test_code or base != UNKNOWN_BASE
        scope = self._scope
        return is_test_code and any(
            declaration(scope, method).parameters == ("self",) and not scope.header(method).flags & Flag.CALLS_SUPER
            for name, method in scope.members(node).items()
            if name.startswith("test")
        )

    def _declared(self, variable: str | None) -> bool | None:
        """What a `__test__` says, where it is a literal."""
        if variable is None:
            return None
        held = declaration(self._scope, variable).value
        return bool(held.record.value) if type(held.record) is Constant else False if held.position == NONE else None


def _may_be_callable(held: Expr, collected_from: str) -> bool:
    """`test_b = make_test(...)` is a test, and plain data is not. What another file supplies is mostly data."""
    if held.scope.path == collected_from:
        return held.record.tag in (Tag.CALL, Tag.NAME, Tag.ATTRIBUTE, Tag.FUNCTION) and not steps_of(held)
    is_test_code = held.scope.path in held.scope.layout.test_files
    return is_test_code and any(kind == Is.FUNCTION for kind, _ in held.callee.inferred)


@cache
def _name_matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """pytest takes each as a prefix, and as a glob."""
    return re.compile("|".join([*map(re.escape, patterns), *map(translate, patterns)]) or "(?!)").match
