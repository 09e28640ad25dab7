"""Turns one file's facts into its edges. The result depends on other files only through its scope's queries."""

from impact_lint.graph.names import link_by_name
from impact_lint.graph.nodes import ANY_MODULE, DOCTEST, UNREAD, Link, attribute_hub, dispatch, name_of
from impact_lint.link.aliases import link_aliases
from impact_lint.link.data_files import link_data_file
from impact_lint.link.framework import Frameworks
from impact_lint.link.import_links import link_imports
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.members import link_class
from impact_lint.link.programs import link_entry_points
from impact_lint.link.registration import link_computed_variable, link_decorators, link_statement
from impact_lint.link.shared_state import link_shared_state
from impact_lint.link.strings import file_hubs
from impact_lint.resolve.expr import declaration
from impact_lint.resolve.paths import holds_path
from impact_lint.resolve.scope import QUERIES, Scope
from impact_lint.source.file_kinds import is_template
from impact_lint.source.settings import Settings
from impact_lint.syntax.model import Call, Setting
from impact_lint.syntax.records import MAIN, Definition, Flag, Kind, Role


def link_file(scope: Scope, settings: Settings, frameworks: Frameworks) -> Linker:
    """Gives the linker, which then holds the file's edges and in its scope what was read to make them."""
    linker, path = Linker(scope, frameworks.packages), scope.path
    if path in linker.layout.modules:
        _link_python(linker, settings, frameworks)
    elif is_template(path):
        _link_template(linker)
    else:
        link_data_file(linker)
    for link_for_framework in frameworks.file_linkers if path in linker.layout.modules or is_template(path) else ():
        link_for_framework(linker)
    _link_loaded_modules(linker)
    link_shared_state(linker)
    scope.views.clear()
    return linker


def _link_python(linker: Linker, settings: Settings, frameworks: Frameworks) -> None:
    link_imports(linker)
    handled = _handled_callees(linker, frameworks)
    for definition in linker.facts.definitions.values():
        _link_definition(linker, frameworks, definition, handled)
    link_aliases(linker, frameworks)
    link_entry_points(linker, settings)
    _link_as_plugin(linker)
    if linker.layout.runs_doctests(linker.path):
        _link_doctests(linker)
    if linker.facts.definitions[""].flags & Flag.OPAQUE:
        linker.add(linker.module, UNREAD, Link.MAY_RUN)


def _handled_callees(linker: Linker, frameworks: Frameworks) -> dict[int, str]:
    """The file's calls that some framework has a handler for, each with the callee's name."""
    calls = {position: found.callee for position, found in enumerate(linker.facts.expressions) if type(found) is Call}
    names = {
        callee: name for callee in set(calls.values()) if (name := linker.scope.last_name(callee)) in frameworks.calls
    }
    return {position: names[callee] for position, callee in calls.items() if callee in names}


def _link_definition(linker: Linker, frameworks: Frameworks, definition: Definition, handled: dict[int, str]) -> None:
    node, kind, scope = linker.node(definition), definition.kind, linker.scope
    body = linker.facts.bodies[definition.name]
    for position in filter(handled.__contains__, body.calls):
        site = CallSite(scope, position, node)
        for handler in frameworks.calls[handled[position]]:
            handler(linker, site)
    if kind == Kind.VARIABLE and scope.ask(holds_path, node):
        _link_path_variable(linker, definition)
    else:
        linker.add_uses(node, body.uses, body.lines)
    # Other files may ask these, so what the answers depend on must be among this file's reads.
    for question in QUERIES[kind]:
        question(scope, definition)
    if definition.decorators:
        link_decorators(linker, frameworks, definition)
    if kind == Kind.CLASS:
        link_class(linker, frameworks, definition)
    elif kind == Kind.STATEMENT and definition.name != MAIN:
        link_statement(linker, definition)
    elif kind == Kind.VARIABLE and linker.references.settings_classes:
        _link_lazy_settings(linker, node)
    if definition.flags & Flag.COMPUTED:
        for call in map(linker.expr, body.eager):
            for callee in call.callee.inferred:
                for called in linker.references.bodies_run_by(callee):
                    linker.add(linker.module, called, Link.AT_IMPORT | Link.CALLS)
            if kind in (Kind.FUNCTION, Kind.CLASS):
                # Its decorators, defaults and bases are worked out at import, whether or not it is ever used.
                linker.reach(linker.module, call, Link.AT_IMPORT)
        if kind == Kind.VARIABLE:
            link_computed_variable(linker, definition)
    if scope.facts.problem:
        linker.add(node, linker.module)


def _link_path_variable(linker: Linker, definition: Definition) -> None:
    """What it leads to is read by those who use it whole, and not by those who go on to one file below it."""
    whole, body = definition.value * Role.COUNT + Role.VALUE, linker.facts.bodies[definition.name]
    uses = [use + Role.SEGMENT if use == whole else use for use in body.uses]
    linker.add_uses(linker.node(definition), uses, body.lines)
    for target, link in linker.references.of_value(definition.value):
        linker.add(attribute_hub(definition.name.rpartition(".")[2]), target, link & Link.MAY_RUN | Link.WEAK)


def _link_lazy_settings(linker: Linker, node: str) -> None:
    """What a setting names runs only for those who read that setting."""
    for used, line in linker.used(node):
        if type(setting := used.record) is Setting:
            for text in setting.parts:
                for owner in linker.references.settings_classes:
                    linker.reach(dispatch(owner, setting.setting), used.at(text), line=line)


def _link_as_plugin(linker: Linker) -> None:
    """Code that imports modules by computed names may load this one, and then use its attributes by name."""
    if linker.is_test or linker.layout.is_auxiliary(linker.path):
        return
    for name, node in linker.top_level.items():
        if name[0] != "_":
            *_, (target, _) = linker.references.of_symbol(node)
            linker.add(attribute_hub(name), target, Link.MAY_RUN, ANY_MODULE)


def _link_doctests(linker: Linker) -> None:
    for node in map(linker.node, linker.facts.definitions.values()):
        for used, line in linker.used(node, Role.EXAMPLE):
            linker.add(node + DOCTEST, linker.module)
            linker.reach(node + DOCTEST, used, line=line)


def _link_template(linker: Linker) -> None:
    body = linker.facts.bodies[""]
    linker.add_uses(linker.module, body.uses, body.lines)
    for name in (*file_hubs(linker.path), *file_hubs(linker.path.rpartition(".")[0])[1:]):
        linker.add(name, linker.module, Link.RUNS | Link.FREE)


def _link_loaded_modules(linker: Linker) -> None:
    """Of a module that is loaded by name, a test runs the attributes that it reaches the names of."""
    scope = linker.scope
    for stem, attributes in linker.references.loads.modules.items():
        for node in scope.module_symbols(stem):
            name, kind, flags = scope.header(node)
            linker.run_symbol(attributes, node, Link.KEEPS)
            parameters = declaration(scope, node).parameters if kind == Kind.FUNCTION and "_" not in name else ()
            link = link_by_name(name, kind, flags, parameters) & Link.WEAK | Link.RUNS
            linker.run_symbol(attributes, node, link, attribute_hub(name_of(node)))
