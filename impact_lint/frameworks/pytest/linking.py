"""What runs around a test: fixtures, set-up and hooks."""

from collections.abc import Iterator

from impact_lint.frameworks.pytest.fixtures import (
    FIXTURE_DECORATORS,
    Fixture,
    Visible,
    fixture_at,
    plugin_fixture,
    provider,
    providers,
    visible_in,
    within_class,
)
from impact_lint.frameworks.pytest.marks import Mark, fixtures_used, marks_among, marks_of, names_given, names_in
from impact_lint.frameworks.pytest.prerequisites import ORDERING_MARKS, link_prerequisites
from impact_lint.frameworks.pytest.suites import Collector, Suite
from impact_lint.graph.nodes import (
    ENTRY,
    Link,
    attribute_hub,
    hub,
    instances_of,
    name_of,
    node_of,
    path_of,
    replaced_hub,
    test_node,
)
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import declaration
from impact_lint.resolve.trust import ANY_FIXTURE
from impact_lint.source.layout import folders_above
from impact_lint.source.pytest_config import config_of_any_run
from impact_lint.syntax.model import Tag
from impact_lint.syntax.records import HOLE, Flag, Kind

_PACKAGE_SET_UP = ("setup_module", "teardown_module", "setUpModule", "tearDownModule", "pytestmark", "load_tests")
_MODULE_SET_UP = (*_PACKAGE_SET_UP, "setup_function", "teardown_function", "pytest_generate_tests")
_CLASS_SET_UP = (
    "setUp", "tearDown", "setUpClass", "tearDownClass", "setUpTestData", "asyncSetUp", "asyncTearDown", "setup",
    "teardown", "setup_method", "teardown_method", "setup_class", "teardown_class", "pytestmark", "run",
    "pytest_generate_tests",
)  # fmt: skip
_SEQUENCES = (Tag.COLLECTION, Tag.UNION, Tag.OPERATION, Tag.SPECIAL_METHOD)
_ADDING = ("append", "insert", "extend")
_ANY_FIXTURE = hub("fixture", "any")
_UNLISTED_PLUGINS = hub("fixture", "unlisted")


def _link_file(linker: Linker) -> None:
    for name, node in linker.top_level.items():
        if name.startswith("pytest_") or (linker.is_test and name.startswith("collect_ignore")):
            linker.add(linker.module, node, Link.RUNS if linker.is_test and name != "pytest_plugins" else Link.KEEPS)
            _link_hook(linker, name, node)
    for definition in linker.facts.definitions.values():
        if definition.decorators:
            if fixture := fixture_at(linker.scope, linker.node(definition)):
                _link_fixture(linker, fixture)
        elif definition.name.startswith("<pytest_plugins"):
            linker.add(linker.module, _UNLISTED_PLUGINS)
    if linker.layout.is_collected(linker.path):
        _TestLinker(linker).link(Collector(linker.scope, linker.path).module())


def _link_hook(linker: Linker, name: str, node: str) -> None:
    used = [expr for expr, _ in linker.used(node)]
    if name == "pytest_plugins":
        written = [text_of(part) or HOLE for part in used if part.record.tag not in _SEQUENCES]
        if linker.definition(node).flags & Flag.COMPUTED or any(HOLE in text for text in written):
            linker.add(linker.module, _UNLISTED_PLUGINS)
        return
    linker.add(_hooks_in(linker.path), node)
    if any(call.name in _ADDING and call.receiver.name == "fixturenames" for call in linker.calls(node)):
        for text in filter(None, map(text_of, used)):
            linker.add(node, _named_fixture(text))


def _hooks_in(path: str) -> str:
    return hub("pytest hooks", path.replace("|", "_"))


def _named_fixture(name: str) -> str:
    """Every fixture of that name, for a place that cannot tell which is the nearest."""
    return hub("fixture", f"named {name}")


def _is_fixture(linker: Linker, call: CallSite) -> bool:
    fixture = fixture_at(linker.scope, call.owner)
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


def _assigned_fixture(linker: Linker, call: CallSite) -> None:
    """`name = pytest.fixture(function)`"""
    if linker.definition(call.owner).kind == Kind.VARIABLE and "pytest" in call.callee.packages:
        name = text_of(call.argument(None, "name")) or name_of(call.owner).rpartition(".")[2]
        linker.add(plugin_fixture(name), _named_fixture(name))
        linker.add(_named_fixture(name), call.owner)
        for function in call.argument(0).symbols:
            for request in declaration(linker.scope, function).parameters:
                linker.add(call.owner, _named_fixture(request))


def _shared_mark(linker: Linker, call: CallSite) -> None:
    """A `usefixtures` mark whose tests are not in sight: a variable keeps it, or code adds it."""
    is_listed = name_of(call.owner).rpartition(".")[2] == "pytestmark"
    for fixture in () if is_listed or linker.is_decorator(call) else names_in(call.arguments):
        linker.add(call.owner, _named_fixture(fixture), line=call.line)
    if not all(map(text_of, call.arguments)):
        linker.add(call.owner, _ANY_FIXTURE, line=call.line)


def _parametrize(linker: Linker, call: CallSite) -> None:
    """In a hook, for whichever tests it likes."""
    if call.receiver.name != "mark" and not linker.is_decorator(call):
        linker.add(call.owner, replaced_hub(ANY_FIXTURE), line=call.line)


def _import_plugin(linker: Linker, call: CallSite) -> None:
    linker.add(call.owner, _UNLISTED_PLUGINS, line=call.line)


def _prepend_import_path(linker: Linker, call: CallSite) -> None:
    linker.references.note_import_path(call.argument(0))


def _request_by_name(linker: Linker, call: CallSite) -> None:
    name = text_of(call.argument(0, "argname", "name"))
    linker.add(call.owner, _named_fixture(name) if name else _ANY_FIXTURE, line=call.line)


class _TestLinker:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._scope = linker.scope
        self._configured = config_of_any_run(linker.layout.pytest_configs, linker.path).usefixtures
        self._ordered: list[tuple[str, Mark]] = []
        self._may_be_ordered = not linker.facts.words.isdisjoint(ORDERING_MARKS)

    def link(self, module: Suite) -> None:
        linker, scope = self._linker, self._scope
        shared, marks = f"{linker.module}>set-up", []
        for path in providers(scope):
            linker.add(shared, node_of(path))
            linker.add(shared, _hooks_in(path))
        own = [(name, module.members[name]) for name in _MODULE_SET_UP if name in module.members]
        for name, node in (*self._package_set_up(), *own):
            # Only unittest's runner calls `load_tests`.
            linker.add(shared, node, Link.MAY_RUN if name == "load_tests" else Link.RUNS)
            marks += marks_of(scope, node) if name == "pytestmark" else []
        self._link_suite(module, shared, visible_in(scope), marks)
        for test, mark in self._ordered:
            link_prerequisites(linker, test, mark)

    def _package_set_up(self) -> Iterator[tuple[str, str]]:
        for folder in folders_above(self._linker.path)[1:]:
            for name in _PACKAGE_SET_UP if self._scope.file_of(folder[:-1]) == f"{folder}__init__.py" else ():
                found = self._scope.exported(folder[:-1], name)
                yield from ((name, node) for kind, node in found if kind == Is.SYMBOL)

    def _link_suite(self, suite: Suite, shared: str, visible: Visible, marks: list[Mark]) -> None:
        linker = self._linker
        if suite.owner:
            shared, marks = self._link_class(suite, shared), marks + self._class_marks(suite.owner)
            visible = within_class(self._scope, suite.owner, visible)
        autouse = [name for name, found in visible.items() if any(fixture.is_autouse for fixture in found)]
        fixtures = [*self._configured, *fixtures_used(marks), *autouse]
        given = names_given(marks)
        ordering = [mark for mark in marks if mark.name in ORDERING_MARKS]
        for name, function in suite.tests.items():
            test = test_node(linker.path, suite.prefix + name)
            linker.add(test, shared)
            self._link_test(test, function, visible, fixtures, given)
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
        scope, owners = self._scope, self._scope.hierarchy(node).mro
        marked = [one for owner in owners for one in (owner, scope.own_members(owner).get("pytestmark"))]
        return [mark for one in marked for mark in marks_of(scope, one)]

    def _link_test(self, test: str, function: str, visible: Visible, fixtures: list[str], given: set[str]) -> None:
        """`given` are the names that the marks around the test parametrise."""
        linker, is_own = self._linker, path_of(function) == self._linker.path
        linker.tests.append(test)
        linker.add(test, function, Link.RUNS | Link.FREE)
        marks = marks_of(self._scope, function)
        parameters = (linker.definition(function) if is_own else declaration(self._scope, function)).parameters
        parameters = parameters[parameters[:1] == ("self",) :]
        if requested := [*parameters, *fixtures_used(marks), *fixtures]:
            given = given | names_given(marks)
            for node in _fixtures_needed(visible, requested, given):
                linker.add(test, node)
            # Code that was read with one fixture in mind may get another value here.
            for name in given.intersection(visible).union(() if is_own else parameters):
                linker.add(test, replaced_hub(name))
        if is_own and self._may_be_ordered:
            # Those of `pytest.param`, and `depends(request, ...)` in the body.
            calls = linker.calls(function)
            marks += marks_among(
                call for call in calls if call.name in ORDERING_MARKS and not linker.is_decorator(call)
            )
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
            yield from [replaced_hub(name)] if len(visible[name]) > 1 else []
            pending += [(other, level + 1 if other == name else 0) for other in fixture.requests]
            pending += [] if fixture.is_certain else [(name, level + 1)]
        elif not any(fixture.is_certain for fixture in visible.get(name, ())):
            yield plugin_fixture(name)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("getfixturevalue", "lazy_fixture", "lf", "fixture_ref"), _request_by_name),
        "fixture": _assigned_fixture,
        "usefixtures": _shared_mark,
        "parametrize": _parametrize,
        "import_plugin": _import_plugin,
        **dict.fromkeys(("syspath_prepend", "syspathinsert"), _prepend_import_path),
    },
    decorators=dict.fromkeys(FIXTURE_DECORATORS, _is_fixture),
    wrappers=("pytest.*", "hypothesis.*", "freezegun.*", "parameterized.*", "responses.*", "time_machine.*"),
    provider=provider,
    temporary_folders=("tmp_path", "tmpdir"),
    link_file=_link_file,
)
