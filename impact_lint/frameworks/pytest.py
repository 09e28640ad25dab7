"""pytest and unittest: what runs around a test."""

from collections.abc import Iterator

from impact_lint.frameworks.base import Framework, is_decorator, keep_arguments
from impact_lint.frameworks.marks import Mark, fixtures_used, marks_among, marks_of, names_given, names_in
from impact_lint.frameworks.prerequisites import ORDERING_MARKS, link_prerequisites
from impact_lint.frameworks.suites import Collector, Suite
from impact_lint.graph.nodes import ENTRY, Link, attribute_hub, hub, instances_of, name_of, path_of, test_node
from impact_lint.link.linker import Call, Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.fixtures import FIXTURE_DECORATORS, Fixture, Visible
from impact_lint.source.layout import folders_above, stem_of
from impact_lint.source.pytest_config import config_of_any_run
from impact_lint.syntax.records import HOLE, Flag, Kind, Op, Use

_PACKAGE_SET_UP = ("setup_module", "teardown_module", "setUpModule", "tearDownModule", "pytestmark", "load_tests")
_MODULE_SET_UP = (*_PACKAGE_SET_UP, "setup_function", "teardown_function", "pytest_generate_tests")
_CLASS_SET_UP = (
    "setUp", "tearDown", "setUpClass", "tearDownClass", "setUpTestData", "asyncSetUp", "asyncTearDown", "setup",
    "teardown", "setup_method", "teardown_method", "setup_class", "teardown_class", "pytestmark", "run",
    "pytest_generate_tests",
)  # fmt: skip
_SEQUENCES = (Op.COLLECTION, Op.UNION, Op.OPERATOR)
_ANY_FIXTURE = hub("fixture", "any")
_UNLISTED_PLUGINS = hub("fixture", "unlisted")


def _link_file(linker: Linker) -> None:
    for name, node in linker.scope.members.get("", {}).items():
        if name.startswith("pytest_") or (linker.is_test and name.startswith("collect_ignore")):
            linker.add(linker.module, node, Link.RUNS if linker.is_test and name != "pytest_plugins" else Link.KEEPS)
            _link_hook(linker, name, node)
    for definition in linker.facts.definitions.values():
        if definition.decorators:
            if fixture := linker.resolver.fixtures.fixture(linker.node(definition), linker.scope.reads):
                _link_fixture(linker, fixture)
        elif definition.name.startswith("<pytest_plugins"):
            linker.add(linker.module, _UNLISTED_PLUGINS)
    if linker.layout.is_collected(linker.path):
        _TestLinker(linker).link(Collector(linker.resolver, linker.path, linker.scope.reads).module())


def _link_hook(linker: Linker, name: str, node: str) -> None:
    definition, expressions = linker.resolver.definition(node), linker.scope.expressions
    used = [use // Use.COUNT for use in definition.uses]
    if name == "pytest_plugins":
        written = [linker.text(part) or HOLE for part in used if expressions[part][0] not in _SEQUENCES]
        if definition.flags & Flag.COMPUTED or any(HOLE in text for text in written):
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


def _is_fixture(linker: Linker, call: Call) -> bool:
    fixture = linker.resolver.fixtures.fixture(call.owner, linker.scope.reads)
    return fixture is not None and fixture.is_certain


def _link_fixture(linker: Linker, fixture: Fixture) -> None:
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
    """A `usefixtures` mark whose tests are not in sight: a variable keeps it, or code adds it."""
    is_listed = name_of(call.owner).rpartition(".")[2] == "pytestmark"
    for fixture in () if is_listed or is_decorator(linker, call) else names_in(linker.scope, call.arguments):
        linker.add(call.owner, _named_fixture(fixture), line=call.line)
    if not all(map(linker.text, call.arguments)):
        linker.add(call.owner, _ANY_FIXTURE, line=call.line)


def _import_plugin(linker: Linker, call: Call) -> None:
    linker.add(call.owner, _UNLISTED_PLUGINS, line=call.line)


def _request_by_name(linker: Linker, call: Call) -> None:
    name = linker.text(call.argument(0, "argname", "name"))
    linker.add(call.owner, _named_fixture(name) if name else _ANY_FIXTURE, line=call.line)


class _TestLinker:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._resolver = linker.resolver
        self._configured = config_of_any_run(linker.layout.pytest_configs, linker.path).usefixtures
        self._ordered: list[tuple[str, Mark]] = []

    def link(self, module: Suite) -> None:
        linker, fixtures = self._linker, self._resolver.fixtures
        shared, marks = f"{linker.module}>set-up", []
        for path in fixtures.providers(linker.scope):
            linker.add(shared, f"{path}|")
            linker.add(shared, _hooks_in(path))
        own = [(name, module.members[name]) for name in _MODULE_SET_UP if name in module.members]
        for name, node in (*self._package_set_up(), *own):
            linker.scope.reads.note_symbols((node,))
            # Only unittest's runner calls `load_tests`.
            linker.add(shared, node, Link.MAY_RUN if name == "load_tests" else Link.RUNS)
            marks += marks_of(linker, node) if name == "pytestmark" else []
        self._link_suite(module, shared, fixtures.visible(linker.scope, ""), marks)
        for test, mark in self._ordered:
            link_prerequisites(linker, test, mark)

    def _package_set_up(self) -> Iterator[tuple[str, str]]:
        reads = self._linker.scope.reads
        for folder in folders_above(self._linker.path)[1:]:
            reads.add(folder[:-1])
            for name in _PACKAGE_SET_UP if f"{folder}__init__.py" in self._linker.layout.modules else ():
                found = self._resolver.exported(folder[:-1], name, reads)
                yield from ((name, node) for kind, node in found if kind == Is.SYMBOL)

    def _link_suite(self, suite: Suite, shared: str, visible: Visible, marks: list[Mark]) -> None:
        linker = self._linker
        if suite.owner:
            shared, marks = self._link_class(suite, shared), marks + self._class_marks(suite.owner)
            visible = self._resolver.fixtures.within_class(suite.owner, visible, linker.scope.reads)
        autouse = [name for name, found in visible.items() if any(fixture.is_autouse for fixture in found)]
        fixtures = [*self._configured, *fixtures_used(marks), *autouse]
        ordering = [mark for mark in marks if mark.name in ORDERING_MARKS]
        linker.scope.reads.note_signatures([node for node in suite.tests.values() if path_of(node) != linker.path])
        for name, function in suite.tests.items():
            test = test_node(linker.path, suite.prefix + name)
            linker.add(test, shared)
            self._link_test(test, function, visible, fixtures)
            self._ordered += [(test, mark) for mark in ordering]
        for inner in suite.inner:
            self._link_suite(inner, shared, visible, marks)

    def _link_class(self, suite: Suite, outer: str) -> str:
        linker = self._linker
        shared = f"{linker.module}{suite.prefix[:-1]}>set-up"
        linker.add(shared, outer)
        linker.add(shared, instances_of(suite.owner))
        for hook in filter(suite.members.__contains__, _CLASS_SET_UP):
            linker.add(shared, suite.members[hook])
        return shared

    def _class_marks(self, node: str) -> list[Mark]:
        classes = self._resolver.classes
        marked = [one for owner in classes.mro(node) for one in (owner, classes.own_members(owner).get("pytestmark"))]
        return [mark for one in marked for mark in marks_of(self._linker, one)]

    def _link_test(self, test: str, function: str, visible: Visible, fixtures: list[str]) -> None:
        linker, definition = self._linker, self._resolver.definition(function)
        linker.tests.append(test)
        linker.add(test, function, Link.RUNS | Link.FREE)
        marks = marks_of(linker, function)
        parameters = definition.parameters[1:] if definition.parameters[:1] == ("self",) else definition.parameters
        if requested := [*parameters, *fixtures_used(marks), *fixtures]:
            for node in _fixtures_needed(visible, requested, names_given(marks)):
                linker.add(test, node)
        if path_of(function) == linker.path:
            # Those of `pytest.param`, and `depends(request, ...)` in the body.
            name, expressions = linker.scope.callee_name, linker.scope.expressions
            inner = [call for call, _ in definition.calls if name(expressions[call]) in ORDERING_MARKS]
            marks += marks_among(linker, linker.scope, [call for call in inner if call not in definition.decorators])
        self._ordered += [(test, mark) for mark in marks if mark.name in ORDERING_MARKS]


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
            pending += [] if fixture.is_certain else [(name, level + 1)]
        elif not any(fixture.is_certain for fixture in visible.get(name, ())):
            yield plugin_fixture(name)


def plugin_fixture(name: str) -> str:
    """The hub of a fixture that an installed plugin provides."""
    return hub("plugin fixture", name)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("getfixturevalue", "lazy_fixture", "lf", "fixture_ref"), _request_by_name),
        "fixture": _assigned_fixture,
        "usefixtures": _shared_mark,
        "import_plugin": _import_plugin,
        "depends": keep_arguments,
    },
    decorators=dict.fromkeys(FIXTURE_DECORATORS, _is_fixture),
    wrappers=("pytest.*", "hypothesis.*", "freezegun.*", "parameterized.*", "responses.*", "time_machine.*"),
    link_file=_link_file,
)
