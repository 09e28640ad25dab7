"""The edges of a file's import statements, and what those seek outside the index."""

import sys
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from types import ModuleType

from impact_lint.graph.nodes import ANY_ROOT, Link, starred, unresolved_hub
from impact_lint.link.linker import Linker
from impact_lint.resolve.atoms import Is
from impact_lint.source.file_kinds import is_version_stamp
from impact_lint.source.layout import folder_of, folders_above, stem_of
from impact_lint.syntax.records import HOLE, FileFacts, Import, Op

_STATEMENT = attrgetter("owner", "line", "level", "module", "type_checking")
_IMPLICIT_ATTRIBUTES = frozenset({*dir(ModuleType("")), "__file__", "__path__"})
_MAKERS_OF_NAMES = ((Op.GLOBAL, "globals"), (Op.GLOBAL, "locals"), (Op.GLOBAL, "exec"), (Op.GLOBAL, "__path__"))


def link_imports(linker: Linker) -> None:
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
    owner, line, level, module, _, _, is_for_types, _ = entries[0]
    resolver, reads, source = linker.resolver, linker.scope.reads, linker.module + owner
    stems = resolver.modules(level, module, linker.path, reads)
    own_files = list(filter(None, map(resolver.file_of, stems)))
    files: list[str] = []
    if not stems:
        _note_absent_module(linker, entries)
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
        if not found:
            _note_absent_name(linker, entry, stems)
            for _, fallback in resolver.exported_by(stems, "__getattr__", reads):
                linker.add(source, fallback, Link.USES, "", line)
    for path in dict.fromkeys(files):
        linker.imports.append((path, line, is_for_types))
        linker.add(source, f"{path}|", Link.IMPORTS if is_for_types else Link.IMPORTS | Link.RUNS, "", line)
        if path in linker.layout.unlisted:
            linker.sought.add(stem_of(path))


def _note_absent_module(linker: Linker, entries: list[Import]) -> None:
    first, layout = entries[0], linker.layout
    top = "" if first.level else first.module.partition(".")[0]
    tried = linker.resolver.places(first.level, first.module, linker.path)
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
    for stem in packages:
        linker.scope.reads.note_every_change(stem)
    files = filter(None, map(linker.resolver.file_of, stems))
    if wanted and _is_own(linker, entry, wanted[0]) and not any(map(makes_names, map(linker.resolver.facts, files))):
        dotted = "." * entry.level + ".".join(filter(None, (entry.module, entry.name)))
        _note_unresolved(linker, entry, dotted, wanted[0])


def makes_names(facts: FileFacts) -> bool:
    """Whether a module may have attributes that its source does not spell."""
    if facts.problem or facts.star_imports or "__getattr__" in facts.definitions:
        return True
    return any(found in _MAKERS_OF_NAMES or found[0] == Op.MODULE for found in facts.expressions)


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
    if package := layout.file_of(nearest):
        linker.scope.reads.note_every_change(nearest)
        return not extends_its_path(linker.resolver.facts(package))
    if any(map(layout.file_of, homes)):
        return True
    if top in layout.shared_namespaces:
        return False
    # `google/sync.py` may import from the library whose name its folder has.
    is_named_so = layout.distribution_of(linker.path).name.lower().replace("-", "_") == top
    is_inside = linker.scope.module_name.startswith(f"{top}.") and (is_named_so or nearest not in homes)
    return is_inside or any(_resolved_below(linker, top))


def extends_its_path(facts: FileFacts) -> bool:
    return "__path__" in facts.definitions or any(found[-1] == "declare_namespace" for found in facts.expressions)


def _resolved_below(linker: Linker, top: str) -> Iterator[bool]:
    for entry in linker.facts.imports:
        if entry.module.startswith(f"{top}.") and not entry.level:
            yield bool(linker.resolver.modules(0, entry.module, linker.path, linker.scope.reads))


def _note_unresolved(linker: Linker, entry: Import, dotted: str, stem: str) -> None:
    """Whatever uses the import may run anything. One that binds nothing in use is there for its effect."""
    if entry.is_optional or is_version_stamp(f"{stem}.py"):
        return
    expressions = linker.facts.expressions
    if (Op.TEXT, entry.module) in expressions and any(found[-1] == "importorskip" for found in expressions):
        return
    if (entry.line, dotted, stem) not in linker.unresolved:
        linker.unresolved.append((entry.line, dotted, stem))
    bound = entry.alias or entry.name
    if entry.owner or not bound or (Op.GLOBAL, bound) not in linker.facts.expressions:
        linker.add(linker.module + entry.owner, unresolved_hub(stem), Link.MAY_RUN, line=entry.line)
    else:
        linker.references.unresolved[bound] = unresolved_hub(stem)
