"""pytest and unittest: what is a test, and what runs around it."""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import translate
from functools import cache

from impact_lint.facts.records import HOLE, Definition, Flag, Kind, Op, Use
from impact_lint.graph.fixtures import Visible
from impact_lint.graph.frameworks.base import Framework, listed_texts
from impact_lint.graph.linker import Call, Linker
from impact_lint.graph.nodes import ENTRY, Link, attribute_hub, hub, instances_of, name_of, path_of, test_node
from impact_lint.graph.scope import Scope
from impact_lint.source.layout import stem_of

_MODULE_SET_UP = (
    "setup_module", "teardown_module", "setUpModule", "tearDownModule", "setup_function", "teardown_function",
    "pytestmark", "pytest_generate_tests",
)  # fmt: skip
_CLASS_SET_UP = (
    "setUp", "tearDown", "setUpClass", "tearDownClass", "setUpTestData", "asyncSetUp", "asyncTearDown", "setup",
    "teardown", "setup_method", "teardown_method", "setup_class", "teardown_class", "pytestmark", "run",
    "pytest_generate_tests",
)  # fmt: skip
_ANY_FIXTURE = hub("fixture", "any")
_UNLISTED_PLUGINS = hub("fixture", "unlisted")


def _link_file(linker: Linker) -> None:
    for name, node in linker.scope.members.get("", {}).items():
        if name.startswith("pytest_") or (linker.is_test and name.startswith("collect_ignore")):
            linker.add(linker.module, node, Link.RUNS if linker.is_test and name != "pytest_plugins" else Link.KEEPS)
            _link_hook(linker, name, node)
    if linker.layout.is_collected(linker.path):
        _Collector(linker).collect()


def _link_hook(linker: Linker, name: str, node: str) -> None:
    definition, expressions = linker.resolver.definition(node), linker.scope.expressions
    used = [use // Use.COUNT for use in definition.uses]
    if name == "pytest_plugins":
        if definition.flags & Flag.COMPUTED or any(HOLE in (linker.text(part) or "") for part in used):
            linker.add(linker.module, _UNLISTED_PLUGINS)
        return
    linker.add(_hooks_in(linker.path), node)
    calls = [linker.call(node, part, 0) for part in used if expressions[part][0] == Op.CALL]
    changed = [expressions[linker.receiver(call)] for call in calls if call.name in ("append", "insert", "extend")]
    if any(found[-1] == "fixturenames" for found in changed):
        for text in filter(None, map(linker.text, used)):
            linker.add(node, _named_fixture(text))


def _hooks_in(path: str) -> str:
    return hub("pytest hooks", path.replace("|", "_"))


def _named_fixture(name: str) -> str:
    """Every fixture of that name, for a place that cannot tell which is the nearest."""
    return hub("fixture", f"named {name}")


def _fixture(linker: Linker, call: Call) -> bool:
    fixture = linker.resolver.fixtures.fixture(call.owner)
    if fixture is None:
        return False
    linker.add(_named_fixture(fixture.name), fixture.node)
    linker.add(attribute_hub(fixture.name), fixture.node, Link.MAY_RUN, _ANY_FIXTURE)
    for name in fixture.requests:
        linker.add(_named_fixture(fixture.name), _named_fixture(name))
        linker.add(attribute_hub(fixture.name), _named_fixture(name), Link.MAY_RUN, _ANY_FIXTURE)
    if not linker.layout.is_collected(linker.path) and not linker.path.endswith("conftest.py"):
        # The module may be loaded as a plugin by a name that is computed, or given on the command line.
        linker.add(plugin_fixture(fixture.name), _named_fixture(fixture.name))
        if fixture.is_autouse:
            linker.add(_UNLISTED_PLUGINS, _named_fixture(fixture.name), Link.MAY_RUN)
    if not linker.is_test:
        linker.add(ENTRY, fixture.node, Link.KEEPS)
    return True


def _assigned_fixture(linker: Linker, call: Call) -> None:
    """`name = pytest.fixture(function)`"""
    if linker.resolver.definition(call.owner).kind == Kind.VARIABLE and "pytest" in linker.packages(call.callee):
        name = linker.text(call.argument(None, "name")) or name_of(call.owner).rpartition(".")[2]
        linker.add(plugin_fixture(name), _named_fixture(name))
        linker.add(_named_fixture(name), call.owner)
        for function in linker.symbols(call.argument(0)):
            linker.scope.reads.note_every_change(stem_of(path_of(function)))
            for request in linker.resolver.definition(function).parameters:
                linker.add(call.owner, _named_fixture(request))


def _shared_mark(linker: Linker, call: Call) -> None:
    """A `usefixtures` mark that is kept in a variable, or that a hook adds."""
    name = name_of(call.owner).rpartition(".")[2]
    is_variable = linker.resolver.definition(call.owner).kind == Kind.VARIABLE
    if name.startswith("pytest_") or (is_variable and name != "pytestmark"):
        for fixture in _names(linker.scope, call.arguments):
            linker.add(call.owner, _named_fixture(fixture), line=call.line)


def _request_by_name(linker: Linker, call: Call) -> None:
    name = linker.text(call.argument(0, "argname", "name"))
    linker.add(call.owner, _named_fixture(name) if name else _ANY_FIXTURE, line=call.line)


class _Collector:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._resolver = linker.resolver
        self._config = linker.layout.pytest_config_of(linker.path)
        self._is_function_name = _name_matcher(self._config.functions)
        self._is_class_name = _name_matcher(self._config.classes)
        self._top = linker.scope.members.get("", {})

    def collect(self) -> None:
        linker = self._linker
        shared = f"{linker.module}>set-up"
        for path in self._resolver.fixtures.providers(linker.scope):
            linker.add(shared, f"{path}|")
            linker.add(shared, _hooks_in(path))
        for name in _MODULE_SET_UP:
            if name in self._top:
                linker.add(shared, self._top[name])
        marks = [*self._config.usefixtures, *self._marks(self._top.get("pytestmark"))[0]]
        imported = {name: nodes[0] for name in linker.facts.imported if (nodes := self._imported(name))}
        self._collect_from(imported | self._top, "", "", shared, marks)

    def _imported(self, name: str) -> list[str]:
        """pytest also collects the tests that a module imports."""
        if "test" not in name.lower():
            return []
        linker = self._linker
        found = self._resolver.global_name(linker.path, name, linker.scope.reads)
        return [node for kind, node in found if not kind and path_of(node) in linker.layout.test_files]

    def _collect_from(self, members: dict[str, str], prefix: str, owner: str, shared: str, marks: list[str]) -> None:
        resolver, functions = self._resolver, {}
        for name, node in members.items():
            definition = resolver.definition(node)
            if definition.kind == Kind.CLASS:
                if node != owner and prefix.count(".") < 5 and self._is_test_class(name, node):
                    self._collect_class(prefix + name, node, shared, marks)
            elif definition.kind == Kind.FUNCTION:
                is_named = (owner and name.startswith("test")) or self._is_function_name(name)
                if is_named and not (definition.decorators and resolver.fixtures.fixture(node)):
                    functions[name] = node
            elif name.startswith("test_") and self._may_be_callable(definition, owner):
                functions[name] = node
        if owner and "runTest" in members and not any(name.startswith("test") for name in members):
            functions["runTest"] = members["runTest"]
        if functions:
            own_class = name_of(owner) if path_of(owner) == self._linker.path else ""
            visible = resolver.fixtures.visible(self._linker.scope, own_class)
            autouse = [name for name, found in visible.items() if any(fixture.is_autouse for fixture in found)]
            self._linker.scope.reads.note_signatures(
                [node for node in functions.values() if path_of(node) != self._linker.path]
            )
            for name, node in functions.items():
                self._add_test(prefix + name, node, visible, shared, marks + autouse)

    def _may_be_callable(self, definition: Definition, owner: str) -> bool:
        """`test_b = make_test(...)` is collected when it is callable, and plain data never is."""
        scope = self._resolver.scope(path_of(owner) or self._linker.path)
        held = scope.expressions[definition.value][0] if scope.facts.definitions.get(definition.name) else 0
        return definition.kind == Kind.VARIABLE and held in (Op.CALL, Op.GLOBAL, Op.ATTRIBUTE)

    def _is_test_class(self, name: str, node: str) -> bool:
        self._linker.scope.read_classes.add(node)
        hierarchy = self._resolver.classes.hierarchy(node)
        return bool(self._is_class_name(name)) or any("Test" in base or base == "?" for base in hierarchy.external)

    def _collect_class(self, name: str, node: str, outer: str, marks: list[str]) -> None:
        linker, classes = self._linker, self._resolver.classes
        members = classes.members(node)
        shared = f"{linker.module}{name}>set-up"
        linker.add(shared, outer)
        linker.add(shared, instances_of(node))
        marks = list(marks)
        for owner in classes.mro(node):
            linker.scope.reads.note_every_change(stem_of(path_of(owner)))
            marks += self._marks(owner)[0] + self._marks(classes.own_members(owner).get("pytestmark"))[0]
        for hook in _CLASS_SET_UP:
            if hook in members:
                linker.add(shared, members[hook])
        self._collect_from(members, f"{name}.", node, shared, marks)

    def _add_test(self, name: str, function: str, visible: Visible, shared: str, fixtures: list[str]) -> None:
        linker, definition = self._linker, self._resolver.definition(function)
        test = test_node(linker.path, name)
        linker.tests.append(test)
        linker.add(test, function, Link.RUNS | Link.FREE)
        linker.add(test, shared)
        used, given = self._marks(function)
        parameters = definition.parameters[1:] if definition.parameters[:1] == ("self",) else definition.parameters
        if requested := [*parameters, *used, *fixtures]:
            for node in _fixtures_needed(visible, requested, set(given)):
                linker.add(test, node)

    def _marks(self, node: str | None) -> tuple[list[str], list[str]]:
        """The fixtures that marks ask for, and the names that parametrisation gives values of its own."""
        used: list[str] = []
        given: list[str] = []
        if node is None:
            return used, given
        definition = self._resolver.definition(node)
        if not definition.decorators and definition.kind != Kind.VARIABLE:
            return used, given
        scope = self._resolver.scope(path_of(node))
        marks = definition.decorators or [use // Use.COUNT for use in definition.uses]
        for mark in (scope.expressions[expression] for expression in marks):
            name = scope.callee_name(mark) if mark[0] == Op.CALL else ""
            if "django_db" in (name, mark[-1]):
                used.append("db")
            elif name == "usefixtures":
                used += _names(scope, mark[2])
            elif name == "parametrize":
                given += _given_directly(scope, mark[2][:1], dict(mark[3]).get("indirect"))
        return used, given


def _names(scope: Scope, expressions: Iterable[int]) -> Iterator[str]:
    for expression in expressions:
        found = scope.expressions[expression]
        if found[0] == Op.COLLECTION:
            yield from _names(scope, found[1])
        else:
            yield from filter(None, (scope.text(expression) or "").split(","))


def _given_directly(scope: Scope, names: Iterable[int], indirect: int | None) -> set[str]:
    if indirect is None or scope.expressions[indirect] == (Op.FLAG, False):
        return set(_names(scope, names))
    listed = listed_texts(scope, indirect)
    return set(_names(scope, names)).difference(listed) if listed else set()


@cache
def _name_matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """pytest takes each as a prefix, and as a glob."""
    return re.compile("|".join([*map(re.escape, patterns), *map(translate, patterns)]) or "(?!)").match


def _fixtures_needed(visible: Visible, requested: list[str], given: set[str]) -> Iterator[str]:
    """A fixture that asks for its own name gets the one that it overrides."""
    pending, seen = [(name, 0) for name in requested], set()
    while pending:
        name, level = wanted = pending.pop()
        if wanted in seen or name in given:
            continue
        seen.add(wanted)
        if level < len(visible.get(name, ())):
            fixture = visible[name][level]
            yield fixture.node
            pending += [(other, level + 1 if other == name else 0) for other in fixture.requests]
        elif not level:
            yield plugin_fixture(name)


def plugin_fixture(name: str) -> str:
    """The hub of a fixture that an installed plugin provides."""
    return hub("plugin fixture", name)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("getfixturevalue", "lazy_fixture", "lf", "fixture_ref"), _request_by_name),
        "fixture": _assigned_fixture,
        "usefixtures": _shared_mark,
    },
    decorators=dict.fromkeys(("fixture", "yield_fixture", "async_fixture"), _fixture),
    wrappers=("pytest.*", "hypothesis.*", "freezegun.*", "parameterized.*", "responses.*", "time_machine.*"),
    link_file=_link_file,
)
