"""The edges of a file's import statements, and what those seek outside the index."""

import sys
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from types import ModuleType

from impact_lint.graph.nodes import ANY_ROOT, Link, node_of, starred, unresolved_hub
from impact_lint.link.linker import Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.scope import Scope, query
from impact_lint.source.file_kinds import is_version_stamp
from impact_lint.source.layout import folder_of, folders_above, stem_of
from impact_lint.source.regex import regex
from impact_lint.syntax.facts import Block
from impact_lint.syntax.model import Module, Name
from impact_lint.syntax.records import HOLE, Definition, Import, Kind

_STATEMENT = attrgetter("owner", "line", "level", "module", "type_checking")
_IMPLICIT_ATTRIBUTES = frozenset({*dir(ModuleType("")), "__file__", "__path__", "__all__"})
_MAKERS_OF_NAMES = frozenset(map(Name, ("globals", "locals", "exec", "__path__")))
_CATCHING = regex(r"suppress|raises|assertRaises\w*")


def link_imports(linker: Linker) -> None:
    """Importing a module runs it and the packages above it."""
    for folder in folders_above(linker.path)[1:]:
        if linker.scope.file_of(folder[:-1]) == (package := f"{folder}__init__.py"):
            linker.add(linker.module, node_of(package))
    for _, entries in groupby(linker.facts.imports, _STATEMENT):
        _link_import(linker, list(entries))
    for name in ("__getattr__", "__dir__"):
        if name in linker.facts.definitions:
            linker.add(linker.module, linker.module + name, Link.KEEPS)


def _link_import(linker: Linker, entries: list[Import]) -> None:
    """The files are Grimp's: the module named, or else its parent. A name imported from a package may be a module."""
    owner, line, level, module, _, _, is_for_types, *_ = entries[0]
    scope, source = linker.scope, linker.module + owner
    stems = scope.modules(level, module)
    own_files = list(filter(None, map(scope.file_of, stems)))
    files: list[str] = []
    if not stems:
        _note_absent_module(linker, entries)
    for entry in entries:
        name = entry.name
        if not name or name == HOLE:
            parents = () if own_files else scope.modules(level, module.rpartition(".")[0])
            files += own_files or filter(None, map(scope.file_of, parents))
            for path in own_files if name else ():
                linker.add(source, starred(path), Link.IMPORTS, "", line)
            continue
        if not stems:
            continue
        files += scope.submodule_files(stems, name) or own_files
        found = scope.exported_by(stems, name)
        for kind, payload in found:
            if kind == Is.SYMBOL:
                linker.add(source, payload, Link.IMPORTS, "", line)
        if not found:
            _note_absent_name(linker, entry, stems)
            for _, fallback in scope.exported_by(stems, "__getattr__"):
                linker.add(source, fallback, Link.USES, "", line)
    for path in dict.fromkeys(files):
        linker.imports.append((path, line, is_for_types))
        linker.add(source, node_of(path), Link.IMPORTS if is_for_types else Link.IMPORTS | Link.RUNS, "", line)
        if path in linker.layout.unlisted:
            linker.sought.add(stem_of(path))


def _note_absent_module(linker: Linker, entries: list[Import]) -> None:
    first, layout = entries[0], linker.layout
    top = "" if first.level else first.module.partition(".")[0]
    tried = linker.scope.places(first.level, first.module)
    if top in sys.stdlib_module_names and not tried:
        return
    below, folder = first.module.replace(".", "/"), folder_of(linker.path)
    beside = [folder + below] if folder and f"{folder}__init__.py" not in layout.modules else []
    for stem in tried or [ANY_ROOT + below, *beside]:
        linker.sought.add(stem)
        # The module may be a folder with no `__init__.py`, which only a name that is imported from it reveals.
        linker.sought.update(
            f"{stem}/{entry.name}" for entry in entries[: None if tried else 1] if entry.name.islower()
        )
    if tried and not tried[0].startswith("..") and _is_own(linker, first, tried[0]):
        for entry in entries:
            _note_unresolved(linker, entry, "." * first.level + first.module, tried[0])


def _note_absent_name(linker: Linker, entry: Import, stems: list[str]) -> None:
    if entry.name in _IMPLICIT_ATTRIBUTES:
        return
    packages = [stem for stem in stems if stem == "." or stem in linker.layout.folders]
    wanted = [f"{stem}/{entry.name}".removeprefix("./") for stem in packages]
    linker.sought.update(wanted)
    modules = filter(None, map(linker.scope.module_node, stems))
    if wanted and _is_own(linker, entry, wanted[0]) and not any(linker.scope.ask(_makes_names, one) for one in modules):
        dotted = "." * entry.level + ".".join(filter(None, (entry.module, entry.name)))
        _note_unresolved(linker, entry, dotted, wanted[0])


@query(Kind.MODULE)
def _makes_names(scope: Scope, _module: Definition) -> bool:
    """Whether a package may have attributes that its source does not spell."""
    facts = scope.facts
    if not scope.path.endswith("__init__.py") and scope.stem not in scope.layout.folders:
        return False
    if facts.problem or facts.star_imports or "__getattr__" in facts.definitions:
        return True
    return Module in map(type, facts.expressions) or not _MAKERS_OF_NAMES.isdisjoint(facts.expressions)


def _is_own(linker: Linker, entry: Import, stem: str) -> bool:
    """Other distributions may add to a namespace, and a folder with no `__init__.py` may be no package at all."""
    if entry.level:
        return True
    layout, top = linker.layout, entry.module.partition(".")[0]
    if top in layout.requirements:
        return False
    homes = [layout.real(home) for home in layout.top_level(top, linker.path)]
    nearest = next(
        folder[:-1] for folder in reversed(folders_above(stem)) if folder[:-1] in layout.folders or not folder
    )
    if package := linker.scope.module_node(nearest):
        return not linker.scope.ask(_extends_its_path, package)
    if any(map(linker.scope.file_of, homes)):
        return True
    if top in layout.shared_namespaces:
        return False
    # `google/sync.py` may import from the library whose name its folder has.
    is_named_so = layout.distribution_of(linker.path).name.lower().replace("-", "_") == top
    is_inside = linker.scope.module_name.startswith(f"{top}.") and (is_named_so or nearest not in homes)
    return is_inside or any(_resolved_below(linker, top))


@query(Kind.MODULE)
def _extends_its_path(scope: Scope, _module: Definition) -> bool:
    is_package = scope.path.endswith("__init__.py")
    return is_package and ("__path__" in scope.facts.definitions or "declare_namespace" in scope.facts.words)


def _resolved_below(linker: Linker, top: str) -> Iterator[bool]:
    for entry in linker.facts.imports:
        if entry.module.startswith(f"{top}.") and not entry.level:
            yield bool(linker.scope.modules(0, entry.module))


def _note_unresolved(linker: Linker, entry: Import, dotted: str, stem: str) -> None:
    """Whatever uses the import may run anything. One that binds nothing in use is there for its effect."""
    if entry.is_optional or is_version_stamp(f"{stem}.py"):
        return
    managers = [linker.expr(one.expression) for one in linker.facts.regions_at(entry.line) if one.kind == Block.WITH]
    if {entry.module, "importorskip"} <= linker.facts.words or any(_CATCHING.fullmatch(one.name) for one in managers):
        return
    if (entry.line, dotted, stem) not in linker.unresolved:
        linker.unresolved.append((entry.line, dotted, stem))
    bound = entry.alias or entry.name
    if entry.owner or not bound or Name(bound) not in linker.facts.expressions:
        linker.add(linker.module + entry.owner, unresolved_hub(stem), Link.MAY_RUN, line=entry.line)
    else:
        linker.references.unresolved[bound] = unresolved_hub(stem)
