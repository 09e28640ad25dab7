"""Edits that change what a name means without touching a definition: imports and `__all__`."""

from collections.abc import Collection, Iterator

from impact_lint.analysis.change.mentions import definitions_spelling
from impact_lint.analysis.change.records import Category, Change, Seeds
from impact_lint.analysis.change.versions import Version
from impact_lint.analysis.naming import last_part
from impact_lint.graph.nodes import binding_hub, name_of, node_of, path_of
from impact_lint.index.guesses import incoming
from impact_lint.index.index import Index
from impact_lint.resolve.reads import Reads
from impact_lint.source.layout import stem_of
from impact_lint.syntax.model import Name
from impact_lint.syntax.records import Import, Kind


def importers_of(index: Index, path: str) -> set[str]:
    return {path_of(user) for user, _, _ in incoming(index, node_of(path))} & index.layout.modules.keys()


def rebound_names(old: Version, new: Version) -> list[str]:
    """The module-level names that an edited import points elsewhere."""
    before, after = old.outline.bindings, new.outline.bindings
    edited = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    if "*" in edited:
        edited |= {found.name for found in new.facts.expressions if type(found) is Name}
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


def stems_of(index: Index, importer: str, entry: Import) -> list[str]:
    return index.resolver.modules(entry.level, entry.module, importer, Reads())


def is_missing(index: Index, importer: str, entry: Import) -> bool:
    """Whether an import names a module or a name that the project should have and does not."""
    stems = stems_of(index, importer, entry)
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
    seeds.new.update(filter(index.users, (binding_hub(stem_of(old.path), name) for name in names | spelled)))
    for path, aliases in _takers(old.index, old.path, names | spelled):
        if path not in index.layout.modules:
            continue
        facts = index.facts(path)
        for entry in facts.imports:
            is_candidate = not new or "*" in names or entry.name in aliases
            if is_candidate and not entry.type_checking and _has_broken(old.index, index, path, entry):
                seeds.new.add(node_of(path, entry.owner))
        if spelled:
            seeds.new |= {node_of(path, name) for name in definitions_spelling(facts, aliases - (names - spelled))}


def _has_broken(old: Index, new: Index, path: str, entry: Import) -> bool:
    is_gone = is_missing(new, path, entry) or not stems_of(new, path, entry)
    return is_gone and bool(stems_of(old, path, entry)) and not is_missing(old, path, entry)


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
                if (entry.name in wanted or entry.name == "*") and stem_of(provider) in stems_of(index, importer, entry)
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
            lines = (edge.line for edge in old.edges(path) if (edge.source, edge.target) == (user, gone))
            if now.kind != Kind.FUNCTION or any(line <= was.line for line in lines):
                modules.add(node_of(path))
    return modules
