"""Edits that change what a name means without touching a definition: imports and `__all__`."""

import sys
from collections.abc import Collection, Iterator

from impact_lint.analysis.change.mentions import definitions_spelling
from impact_lint.analysis.change.records import Category, Change, Seeds
from impact_lint.analysis.change.versions import Version, may_register
from impact_lint.analysis.naming import last_part
from impact_lint.facts.records import MAIN, Import, Kind, Op
from impact_lint.graph.index import Index
from impact_lint.graph.names import incoming
from impact_lint.graph.nodes import Link, name_of, node_of, path_of
from impact_lint.graph.reads import Reads
from impact_lint.source.layout import stem_of


def importers_of(index: Index, path: str) -> set[str]:
    return {path_of(user[0]) for user in incoming(index, node_of(path))} & index.layout.modules.keys()


def rebound_names(old: Version, new: Version) -> list[str]:
    """The module-level names that an edited import points elsewhere."""
    before, after = old.outline.bindings, new.outline.bindings
    edited = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    if "*" in edited:
        edited |= {expression[1] for expression in new.facts.expressions if expression[0] == Op.GLOBAL}
    return sorted(name for name in edited - {"*"} if not _means_the_same(old, new, name))


def _means_the_same(old: Version, new: Version, name: str) -> bool:
    bindings = [version.outline.bindings.get(name, []) for version in (old, new)]
    if len({frozenset(binding.guards for binding in side if binding.guards) for side in bindings}) > 1:
        return False
    was, now = (version.index.resolver.find(f"{version.module.dotted}.{name}") for version in (old, new))
    if not was or not now:
        return was == now and bindings[0] == bindings[1]
    # An import that follows a move or a rename. The move itself selects the tests.
    return was == now or not any(map(new.index.definition, was))


def import_effect(old: Version, new: Version, seeds: Seeds) -> str:
    """Why edited imports affect everything that imports the file, if they do."""
    before, after = _run_at_import(old), _run_at_import(new)
    added = [entry for key, entry in after.items() if key not in before]
    if added:
        seeds.loaded.add(new.path)
    if broken := next((entry for entry in added if is_missing(new.index, new.path, entry)), None):
        return f"imports {broken.name or broken.module}, which does not exist"
    unbound = new.outline.unbound - old.outline.unbound
    if undefined := sorted(name for name in unbound if not _is_starred(new, name)):
        return f"reads {undefined[0]} at import, before anything defines it"
    for version, other, verb in ((new, old, "now"), (old, new, "no longer")):
        kept = {module for entry in _run_at_import(other).values() for module in _loads(other, entry)}
        for entry in _run_at_import(version).values():
            for module in sorted(_loads(version, entry) - kept):
                if _is_for_effect(version, entry, module, is_lost=version is old) and not _runs(other, module):
                    return f"{verb} imports {version.index.layout.modules.get(module, module)}, which acts at import"
                if _has_statements(version.index, module) and not _runs(other, module):
                    seeds.new.add(new.module.node)
    return ""


def _run_at_import(version: Version) -> dict[tuple[object, ...], Import]:
    return {entry[2:]: entry for entry in version.facts.imports if not entry.owner and not entry.type_checking}


def _is_starred(version: Version, name: str) -> bool:
    stars = (entry for entry in version.facts.imports if entry.name == "*")
    return any(not is_missing(version.index, version.path, star._replace(name=name)) for star in stars)


def _loads(version: Version, entry: Import) -> set[str]:
    """The project's files that an import runs, or else the name of the foreign module."""
    layout, stems = version.index.layout, _stems(version.index, version.path, entry)
    files = {layout.file_of(f"{stem}/{entry.name}") or layout.file_of(stem) for stem in stems}
    return {file for file in files if file} if stems else {entry.module}


def _is_for_effect(version: Version, entry: Import, module: str, *, is_lost: bool) -> bool:
    """Whether the file has no use for what an import binds, and the module may register or patch something."""
    index, name = version.index, entry.alias or entry.name or entry.module.partition(".")[0]
    if name in (version.facts.exports or ()) or definitions_spelling(version.facts, [name], bare=True):
        return False
    is_module = not entry.name or stem_of(module).endswith(f"/{entry.name}")
    if module not in index.layout.modules:
        return is_module and module.partition(".")[0] not in sys.stdlib_module_names
    registers = any(may_register(found) or found.bases for found in index.facts(module).definitions.values())
    return (is_module or is_lost) and (registers or _has_statements(index, module))


def _has_statements(index: Index, module: str) -> bool:
    definitions = index.facts(module).definitions.values() if module in index.layout.modules else ()
    return any(found.kind == Kind.STATEMENT and found.name != MAIN for found in definitions)


def _runs(version: Version, module: str) -> bool:
    """Whether importing the file runs another of the project's, at any depth."""
    pending, seen = [node_of(module)], {node_of(module)}
    while pending and version.module.node not in seen:
        users = version.index.users(pending.pop())
        importers = {source for source, link, _ in users if link & Link.RUNS and not name_of(source)} - seen
        seen |= importers
        pending += importers
    return version.module.node in seen


def reexport_changes(old: Version, new: Version) -> Iterator[Change]:
    """The names that the file hands on to others, and that are gone or now lead elsewhere."""
    handed_on = old.facts.exports or (old.outline.bindings if old.path.endswith("__init__.py") else ())
    for name in rebound_names(old, new):
        dotted = f"{new.module.dotted}.{name}"
        if name not in handed_on or name in old.facts.definitions or not old.index.resolver.find(dotted):
            continue
        line = next((entry.line for entry in new.facts.imports if name == (entry.alias or entry.name)), 1)
        if nodes := new.index.resolver.find(dotted):
            detail = f"now leads to {new.index.dotted(nodes[0])}"
            yield Change(dotted, Category.LOGIC, "import", new.path, line, "", detail, nodes[0], nodes[0])
        elif name not in new.outline.bindings:
            yield Change(dotted, Category.REMOVED, "import", new.path, line, "", "no longer exported")


def _stems(index: Index, importer: str, entry: Import) -> list[str]:
    return index.resolver.modules(entry.level, entry.module, importer, Reads())


def is_missing(index: Index, importer: str, entry: Import) -> bool:
    """Whether an import names a module or a name that the project should have and does not."""
    stems = _stems(index, importer, entry)
    if not stems:
        return bool(entry.level or index.layout.top_level(entry.module.partition(".")[0], importer))
    return entry.name not in ("", "*") and not any(index.resolver.exported(stem, entry.name, Reads()) for stem in stems)


def seed_outside_users(old: Version, new: Version | None, index: Index, seeds: Seeds) -> None:
    """Code in other files that takes a name from this one, where the name is gone or leads elsewhere."""
    names = _module_names(old) - _module_names(new) if new else _module_names(old)
    spelled = set[str]()
    if new:
        spelled = set(rebound_names(old, new)) & _module_names(old)
        if old.outline.exports != new.outline.exports:
            listed = [set(version.facts.exports or _module_names(version)) for version in (old, new)]
            spelled |= {"__all__", *(listed[0] ^ listed[1])}
        if old.outline.bindings.get("*") != new.outline.bindings.get("*"):
            names.add("*")
    if not (names or spelled):
        return
    for path, aliases in _takers(old.index, old.path, names | spelled):
        if path not in index.layout.modules:
            continue
        facts = index.facts(path)
        for entry in facts.imports:
            is_suspect = not new or "*" in names or entry.name in aliases
            if is_suspect and not entry.type_checking and _has_broken(old.index, index, path, entry):
                seeds.new.add(node_of(path, entry.owner))
        if spelled:
            seeds.new |= {node_of(path, name) for name in definitions_spelling(facts, aliases - (names - spelled))}


def _has_broken(old: Index, new: Index, path: str, entry: Import) -> bool:
    is_gone = is_missing(new, path, entry) or not _stems(new, path, entry)
    return is_gone and bool(_stems(old, path, entry)) and not is_missing(old, path, entry)


def _module_names(version: Version) -> set[str]:
    return {name for name in (*version.outline.bindings, *version.module.members()) if name.isidentifier()}


def _takers(index: Index, path: str, names: Collection[str]) -> Iterator[tuple[str, set[str]]]:
    """The importers of a file, and of each file that hands one of its names on, with those names' aliases."""
    pending, seen = [(path, set(names))], {path}
    while pending:
        provider, wanted = pending.pop()
        for importer in sorted(importers_of(index, provider)):
            taken = [
                entry
                for entry in index.facts(importer).imports
                if (entry.name in wanted or entry.name == "*") and stem_of(provider) in _stems(index, importer, entry)
            ]
            aliases = wanted | {entry.alias for entry in taken if entry.alias}
            yield importer, aliases
            if taken and importer not in seen:
                seen.add(importer)
                pending.append((importer, aliases))


def still_needed_at_import(old: Index, new: Index, gone: str, users: Collection[str]) -> set[str]:
    """The modules that fail to load because their import-time code still spells a name that is gone."""
    name, modules = last_part(name_of(gone)), set()
    for user in users:
        path, was, now = path_of(user), old.definition(user), new.definition(user)
        if was and now and now.name in definitions_spelling(new.facts(path), [name]):
            lines = (edge[4] for edge in old.edges(path) if edge[:2] == (user, gone))
            if now.kind != Kind.FUNCTION or any(line <= was.line for line in lines):
                modules.add(node_of(path))
    return modules
