"""Turns one file's facts into its edges. The result depends on other files only through what is noted as read."""

from typing import Any

from impact_lint.graph.names import link_by_name
from impact_lint.graph.nodes import ANY_MODULE, DOCTEST, UNREAD, Link, attribute_hub, dispatch, name_of
from impact_lint.link.data_files import link_data_file
from impact_lint.link.import_links import link_imports
from impact_lint.link.linker import Linker
from impact_lint.link.members import link_class
from impact_lint.link.programs import link_entry_points
from impact_lint.link.registration import link_computed_variable, link_decorators, link_statement
from impact_lint.link.shared_state import link_shared_state
from impact_lint.link.strings import file_hubs
from impact_lint.resolve.resolver import Resolver
from impact_lint.source.file_kinds import is_template
from impact_lint.source.settings import Settings
from impact_lint.syntax.records import MAIN, Definition, Flag, Kind, Op, Use


def link_file(resolver: Resolver, settings: Settings, frameworks: Any, path: str) -> Linker:
    """Gives the linker, which then holds the file's edges and in its scope what was read to make them."""
    linker = Linker(resolver, path, frameworks)
    if path in linker.layout.modules:
        _link_python(linker, settings)
    elif is_template(path):
        _link_template(linker)
    else:
        link_data_file(linker)
    for framework in linker.frameworks.FRAMEWORKS if path in linker.layout.modules or is_template(path) else ():
        framework.link_file(linker)
    _link_loaded_modules(linker)
    link_shared_state(linker)
    scope = linker.scope
    scope.reads.update(*map(resolver.classes.lineage, list(scope.read_classes)))
    return linker


def _link_python(linker: Linker, settings: Settings) -> None:
    link_imports(linker)
    for definition in linker.facts.definitions.values():
        _link_definition(linker, definition)
    link_entry_points(linker, settings)
    _link_as_plugin(linker)
    if linker.layout.runs_doctests(linker.path):
        _link_doctests(linker)
    if linker.facts.definitions[""].flags & Flag.OPAQUE:
        linker.add(linker.module, UNREAD, Link.MAY_RUN)


def _link_definition(linker: Linker, definition: Definition) -> None:
    node, kind, scope = linker.node(definition), definition.kind, linker.scope
    if definition.flags & Flag.PATH and scope.expressions[definition.value][0] == Op.PATH:
        _link_path_variable(linker, definition)
    else:
        linker.add_uses(node, definition)
    # Other files may ask for this value, so what it depends on must be among this file's reads.
    scope.value(definition.value)
    for expression, line in definition.calls:
        for handler in linker.frameworks.CALL_HANDLERS.get(scope.callee_name(scope.expressions[expression]), ()):
            handler(linker, linker.call(node, expression, line))
    if definition.decorators:
        link_decorators(linker, definition)
    if kind == Kind.FUNCTION:
        for stored in definition.stores:
            scope.denote(stored)
    elif kind == Kind.CLASS:
        link_class(linker, definition)
    elif kind == Kind.STATEMENT and definition.name != MAIN:
        link_statement(linker, definition)
    elif kind == Kind.VARIABLE and scope.settings_classes:
        _link_lazy_settings(linker, definition)
    if definition.flags & Flag.COMPUTED:
        for expression in definition.eager:
            for sort, function in scope.value(scope.expressions[expression][1]):
                for called in linker.references.bodies_run_by((sort, function)):
                    linker.add(linker.module, called, Link.AT_IMPORT | Link.CALLS)
        if kind == Kind.VARIABLE:
            link_computed_variable(linker, definition)
        elif kind in (Kind.FUNCTION, Kind.CLASS):
            # Its decorators, defaults and bases are worked out at import, whether or not it is ever used.
            for expression in definition.eager:
                linker.reach(linker.module, expression, Link.AT_IMPORT)
    if scope.facts.problem:
        linker.add(node, linker.module)


def _link_path_variable(linker: Linker, definition: Definition) -> None:
    """What it leads to is read by those who use it whole, and not by those who go on to one file below it."""
    whole = definition.value * Use.COUNT + Use.VALUE
    uses = {use + Use.SEGMENT if use == whole else use: line for use, line in definition.uses.items()}
    linker.add_uses(linker.node(definition), definition._replace(uses=uses))
    for target, link in linker.references.of_value(definition.value):
        linker.add(attribute_hub(definition.name.rpartition(".")[2]), target, link & Link.MAY_RUN | Link.WEAK)


def _link_lazy_settings(linker: Linker, definition: Definition) -> None:
    """What a setting names runs only for those who read that setting."""
    for use, line in definition.uses.items():
        if (found := linker.scope.expressions[use // Use.COUNT])[0] == Op.SETTING:
            for text in found[2]:
                for owner in linker.scope.settings_classes:
                    linker.reach(dispatch(owner, found[1]), text, line=line)


def _link_as_plugin(linker: Linker) -> None:
    """Code that imports modules by computed names may load this one, and then use its attributes by name."""
    if linker.is_test or linker.layout.is_auxiliary(linker.path):
        return
    for name, node in linker.scope.members.get("", {}).items():
        if name[0] != "_":
            linker.add(attribute_hub(name), linker.references.of_symbol(node)[-1][0], Link.MAY_RUN, ANY_MODULE)


def _link_doctests(linker: Linker) -> None:
    for definition in linker.facts.definitions.values():
        doctest = linker.node(definition) + DOCTEST
        for use, line in definition.uses.items():
            if use % Use.COUNT == Use.EXAMPLE:
                linker.add(doctest, linker.module)
                linker.reach(doctest, use // Use.COUNT, line=line)


def _link_template(linker: Linker) -> None:
    linker.add_uses(linker.module, linker.facts.definitions[""])
    for name in (*file_hubs(linker.path), *file_hubs(linker.path.rpartition(".")[0])[1:]):
        linker.add(name, linker.module, Link.RUNS | Link.FREE)


def _link_loaded_modules(linker: Linker) -> None:
    """Of a module that is loaded by name, a test runs the attributes that it reaches the names of."""
    for stem, attributes in linker.references.loads.modules.items():
        nodes = linker.resolver.module_symbols(stem, linker.scope.reads)
        linker.scope.reads.note_signatures(nodes)
        for node in nodes:
            linker.run_symbol(attributes, node, Link.KEEPS)
            link = link_by_name(name_of(node), linker.resolver.definition(node)) & Link.WEAK | Link.RUNS
            linker.run_symbol(attributes, node, link, attribute_hub(name_of(node)))
