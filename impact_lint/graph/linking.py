"""Turns one file's facts into its edges. The result depends on other files only through what is noted as read."""

from itertools import groupby
from operator import attrgetter

from impact_lint.facts.records import HOLE, MAIN, Definition, Flag, Import, Kind, Op, Use
from impact_lint.graph.atoms import Is
from impact_lint.graph.doctests import DOCTEST, runs_doctests
from impact_lint.graph.frameworks import registry
from impact_lint.graph.linker import Linker
from impact_lint.graph.members import link_class
from impact_lint.graph.names import link_by_name
from impact_lint.graph.nodes import ANY_MODULE, Link, attribute_hub, dispatch, name_of, starred
from impact_lint.graph.programs import link_entry_points
from impact_lint.graph.registration import link_computed_variable, link_decorators, link_statement
from impact_lint.graph.resolver import Resolver
from impact_lint.graph.strings import file_hubs
from impact_lint.source.layout import folders_above
from impact_lint.source.settings import Settings

_STATEMENT = attrgetter("owner", "line", "level", "module", "type_checking")


def link_file(resolver: Resolver, settings: Settings, path: str) -> Linker:
    """Gives the linker, which then holds the file's edges and in its scope what was read to make them."""
    linker = Linker(resolver, path, registry.WATCHED_PACKAGES)
    for definition in linker.facts.definitions.values():
        _link_definition(linker, definition)
    if path.endswith(".py"):
        _link_imports(linker)
        link_entry_points(linker, settings)
        _link_as_plugin(linker)
        if runs_doctests(linker.layout, path):
            _link_doctests(linker)
    else:
        _link_template(linker)
    for framework in registry.FRAMEWORKS:
        framework.link_file(linker)
    _link_loaded_modules(linker)
    scope = linker.scope
    scope.reads.update(*map(resolver.classes.lineage, list(scope.read_classes)))
    return linker


def _link_definition(linker: Linker, definition: Definition) -> None:
    node, kind, scope = linker.node(definition), definition.kind, linker.scope
    linker.add_uses(node, definition)
    # Other files may ask for this value, so what it depends on must be among this file's reads.
    scope.value(definition.value)
    for expression, line in definition.calls:
        for handler in registry.CALL_HANDLERS.get(scope.callee_name(scope.expressions[expression]), ()):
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
        if kind == Kind.VARIABLE:
            link_computed_variable(linker, definition)
        elif kind in (Kind.FUNCTION, Kind.CLASS):
            # Its decorators, defaults and bases are worked out at import, whether or not it is ever used.
            for expression in definition.eager:
                linker.reach(linker.module, expression, Link.AT_IMPORT)
    if scope.facts.problem:
        linker.add(node, linker.module)


def _link_lazy_settings(linker: Linker, definition: Definition) -> None:
    """What a setting names runs only for those who read that setting."""
    for use, line in definition.uses.items():
        if (found := linker.scope.expressions[use // Use.COUNT])[0] == Op.SETTING:
            for text in found[2]:
                for owner in linker.scope.settings_classes:
                    linker.reach(dispatch(owner, found[1]), text, line=line)


def _link_imports(linker: Linker) -> None:
    """Importing a module runs it and the packages above it."""
    for folder in folders_above(linker.path)[1:]:
        linker.scope.reads.add(folder[:-1])
        if f"{folder}__init__.py" in linker.layout.modules:
            linker.add(linker.module, f"{folder}__init__.py|")
    for _, entries in groupby(linker.facts.imports, _STATEMENT):
        _link_import(linker, list(entries))
    for name in ("__getattr__", "__dir__"):
        if name in linker.facts.definitions:
            linker.add(linker.module, linker.module + name, Link.KEEPS)


def _link_import(linker: Linker, entries: list[Import]) -> None:
    """The files are Grimp's: the module named, or else its parent. A name imported from a package may be a module."""
    owner, line, level, module, _, _, is_for_types = entries[0]
    resolver, reads, source = linker.resolver, linker.scope.reads, linker.module + owner
    stems = resolver.modules(level, module, linker.path, reads)
    own_files = list(filter(None, map(resolver.file_of, stems)))
    files: list[str] = []
    for entry in entries:
        name = entry.name
        if not name or name == HOLE:
            parents = () if own_files else resolver.modules(level, module.rpartition(".")[0], linker.path, reads)
            files += own_files or filter(None, map(resolver.file_of, parents))
            for path in own_files if name else ():
                linker.add(source, starred(path), Link.IMPORTS, "", line)
            continue
        if not stems:
            continue
        files += resolver.submodule_files(stems, name, reads) or own_files
        found = resolver.exported_by(stems, name, reads)
        for kind, payload in found:
            if kind == Is.SYMBOL:
                linker.add(source, payload, Link.IMPORTS, "", line)
        for _, fallback in () if found else resolver.exported_by(stems, "__getattr__", reads):
            linker.add(source, fallback, Link.USES, "", line)
    for path in dict.fromkeys(files):
        linker.imports.append((path, line, is_for_types))
        linker.add(source, f"{path}|", Link.IMPORTS if is_for_types else Link.IMPORTS | Link.RUNS, "", line)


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
    for name in (*file_hubs(linker.path), *file_hubs(linker.path.rpartition(".")[0])[1:]):
        linker.add(name, linker.module, Link.RUNS | Link.FREE)


def _link_loaded_modules(linker: Linker) -> None:
    """Of a module that is loaded by name, a test runs the attributes that it reaches the names of."""
    for stem, attributes in linker.references.loaded_modules.items():
        nodes = linker.resolver.module_symbols(stem, linker.scope.reads)
        linker.scope.reads.note_signatures(nodes)
        for node in nodes:
            linker.run_symbol(attributes, node, Link.KEEPS)
            link = link_by_name(name_of(node), linker.resolver.definition(node)) & Link.WEAK | Link.RUNS
            linker.run_symbol(attributes, node, link, attribute_hub(name_of(node)))
