"""The ways in: scripts, `python -m` and declared entry points, and the strings that start them."""

from fnmatch import fnmatchcase

from impact_lint.graph.nodes import ENTRY, SCRIPT, Link, dispatch
from impact_lint.link.linker import Linker
from impact_lint.link.strings import program_hub
from impact_lint.resolve.atoms import Is
from impact_lint.source.settings import Settings
from impact_lint.syntax.records import MAIN, Flag, Kind


def link_entry_points(linker: Linker, settings: Settings) -> None:
    module, definitions = linker.scope.module_name, linker.facts.definitions
    _link_as_script(linker)
    declared = [entry for distribution in linker.layout.distributions for entry in distribution.entry_points]
    for group, command, reference in declared:
        if reference.partition(":")[0] == module:
            linker.add(ENTRY, linker.module, Link.KEEPS)
            starter = program_hub(command if group.endswith("scripts") else group)
            linker.add(starter, linker.module)
            for node in _named(linker, reference):
                linker.start_at(node)
                linker.run_symbol(starter, node)
    for reference in (name for distribution in linker.layout.distributions for name in distribution.build_symbols):
        if reference.partition(":")[0] == module:
            linker.add(ENTRY, linker.module, Link.KEEPS)
            for node in _named(linker, reference):
                linker.start_at(node)
    for name in definitions if settings.entry_points else ():
        dotted = f"{module}.{name}".rstrip(".")
        patterns = [pattern.replace(":", ".") for pattern in settings.entry_points]
        if any(fnmatchcase(dotted, pattern) or fnmatchcase(dotted, f"{pattern}.*") for pattern in patterns):
            linker.start_at(linker.module + name)
    for edge in settings.edges:
        user, used = (side.strip().replace(":", ".") for side in edge.split("->"))
        if f"{user}.".startswith(f"{module}.") and (name := user[len(module) + 1 :]) in definitions:
            for node in _named(linker, used):
                linker.run_symbol(linker.module + name, node, Link.USES)


def _link_as_script(linker: Linker) -> None:
    """Running a file runs all its top-level code, whether or not anything uses what that builds."""
    module, definitions = linker.scope.module_name, linker.facts.definitions
    is_main = linker.path.rpartition("/")[2] == "__main__.py" or not linker.path.endswith(".py")
    if MAIN in definitions:
        linker.add(ENTRY, linker.module + MAIN, Link.KEEPS)
        linker.add(linker.module + MAIN, linker.module)
        linker.add(dispatch(linker.module, ""), linker.module + MAIN, Link.MAY_RUN)
    if is_main:
        linker.add(ENTRY, linker.module, Link.KEEPS)
    has_statements = any(found.kind == Kind.STATEMENT for found in definitions.values())
    is_run_whole = linker.layout.is_auxiliary(linker.path) and len(definitions) > 1
    if linker.layout.is_collected(linker.path) or not (is_main or has_statements or is_run_whole):
        return
    script = dispatch(linker.module, SCRIPT)
    linker.add(script, linker.module)
    for found in definitions.values():
        if found.kind == Kind.STATEMENT or (found.kind == Kind.VARIABLE and found.flags & Flag.COMPUTED):
            linker.add(script, linker.node(found))
    for name in (module, module.removesuffix(".__main__"), linker.path.rpartition("/")[2]):
        linker.add(program_hub(name), script)


def _named(linker: Linker, dotted: str) -> list[str]:
    found = linker.scope.follow(dotted)
    return [node for kind, one in found for node in ([one] if kind == Is.SYMBOL else linker.scope.module_symbols(one))]
