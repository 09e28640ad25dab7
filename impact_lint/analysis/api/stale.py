"""The uses in the project that a difference leaves behind."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.differences import Difference
from impact_lint.analysis.api.incompatible_uses import IncompatibleUses
from impact_lint.analysis.api.lookup import look_up
from impact_lint.analysis.api.overrides import stale_overrides
from impact_lint.analysis.api.sites import Sites, sites_of
from impact_lint.analysis.consumers import uses_of
from impact_lint.analysis.exports import module_file, source_module
from impact_lint.analysis.naming import last_part
from impact_lint.analysis.surface import subclasses
from impact_lint.analysis.targets import node_at
from impact_lint.graph.nodes import family_hub, node_of, path_of
from impact_lint.index.guesses import is_one_family
from impact_lint.index.index import Index
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.records import Kind


@dataclass(frozen=True, order=True)
class StaleUse:
    path: str
    line: int
    symbol: str
    reason: str


class StaleUses:
    """`earlier` is the old index, where there is one. It narrows the search and shows which calls were edited."""

    def __init__(self, new: Describer, earlier: Index | None, changed_paths: Iterable[str]) -> None:
        self._new, self._index, self._earlier = new, new.index, earlier
        self._changed = set(changed_paths)

    def of(self, difference: Difference) -> list[StaleUse]:
        index = self._index
        found = {}
        for path, line, reason in self._places(difference):
            found[path, line] = StaleUse(path, line, index.dotted(node_at(index, path, line)), reason)
        return sorted(found.values())

    def _places(self, difference: Difference) -> Iterator[tuple[str, int, str]]:
        old, new = difference.old, difference.new
        if not difference.faults:
            return
        yield from stale_overrides(self._new, self._earlier, difference)
        if old and new:
            uses = IncompatibleUses(self._new, self._earlier, old, new)
            for sites in self._sites(uses.candidate_files()):
                yield from ((sites.path, line, reason) for line, reason in uses.within(sites))
        elif not new:
            search = self._lost_imports if difference.lost else self._lost_members
            for sites in self._sites(self._former_users(difference)):
                for line, reason in search(sites, difference):
                    if not sites.is_guarded(line):
                        yield sites.path, line, reason

    def _sites(self, paths: Iterable[str]) -> Iterator[Sites]:
        kept = sorted(self._index.layout.modules.keys() & set(paths))
        self._index.tree.prefetch(kept)
        return (sites_of(self._index, path) for path in kept)

    def _former_users(self, difference: Difference) -> set[str]:
        """Narrowed by the old graph where it is at hand, and always to the files that have the name in them."""
        index, earlier, old = self._index, self._earlier, difference.old
        names = {last_part(name) for name in difference.names}
        names |= {last_part(lost.module) for lost in difference.lost if not index.resolver.find_module(lost.module)}
        needles = [name.encode() for name in names]
        if earlier is None:
            keys = index.tables.facts.keys_containing(needles)
            return {path for path in index.layout.modules if index.facts_key(path) in keys}
        used = [node_of(path) for lost in difference.lost if (path := module_file(earlier, lost.module))]
        users = []
        if old and (not difference.lost or path_of(old.node) in self._changed):
            used.append(old.node)
            users += [use.user for use in uses_of(earlier, old.node)]
        users += [user for node in used for user, _, _ in earlier.users(node)]
        paths = {*map(path_of, users), *self._changed} & index.layout.modules.keys()
        blobs = {path: index.tables.facts.blob(index.facts_key(path)) or b"" for path in paths}
        return {path for path, blob in blobs.items() if any(needle in blob for needle in needles)}

    def _lost_imports(self, sites: Sites, difference: Difference) -> Iterator[tuple[int, str]]:
        index = self._index
        unexported = {lost.dotted for lost in difference.lost}
        gone = {lost.dotted for lost in difference.lost if not look_up(self._new, lost.module, lost.name).is_bound}
        modules = {lost.module for lost in difference.lost if not index.resolver.find_module(lost.module)}
        local_names = {lost.name for lost in difference.lost}
        for entry in sites.facts.imports if not sites.facts.problem else ():
            source = source_module(index, sites.path, entry.level, entry.module)
            if (imported := f"{source}.{entry.name}".strip(".").removesuffix(".*")) in gone | modules:
                local_names.add(entry.alias or entry.name)
                yield entry.name_line or entry.line, f"imports `{imported}`, which is gone"
        for named, line in (one for name in local_names for one in (*sites.names[name], *sites.attributes[name])):
            spelled = sites.spelled(named)
            if spelled & gone or (spelled & unexported and sites.is_unbound(named)):
                yield line, f"uses `{min(spelled & unexported)}`, which is gone"
        for text, lines in sites.strings.items():
            if (dotted := text.replace(":", ".")) in gone:
                yield from ((line, f"names `{dotted}`, which is gone") for line in lines)

    def _lost_members(self, sites: Sites, difference: Difference) -> Iterator[tuple[int, str]]:
        name = last_part(difference.names[0])
        for attribute, line in sites.attributes[name]:
            if self._lacks(sites, attribute, difference):
                yield line, f"uses `{name}`, which is gone"
        for dotted in difference.names:
            yield from ((line, f"names `{dotted}`, which is gone") for line in sites.strings.get(dotted, ()))

    def _lacks(self, sites: Sites, attribute: Expr, difference: Difference) -> bool:
        index, name = self._index, attribute.name
        classes, holders = index.resolver.classes, sites.holders(attribute)
        known = [(kind, owner) for kind, owner in holders if Is.CLASS <= kind <= Is.SUPER]
        if not known:
            return any(kind == Is.UNKNOWN for kind, _ in holders) and self._was_the_only_one(name, difference)
        for kind, owner in known:
            below = subclasses(index, owner) if kind in (Is.INSTANCE, Is.SUBCLASS) else []
            if classes.attributes(owner, kind)[name] or classes.lookup(owner, "__getattr__"):
                return False
            # A base class may leave a member to its subclasses, so long as each of them has it.
            if below and all(classes.lookup(heir, name) for heir in below):
                return False
        return any(not difference.owners.isdisjoint(classes.mro(owner)) for _, owner in known)

    def _was_the_only_one(self, name: str, difference: Difference) -> bool:
        """A method's name that one class family had, and nothing has now, is more than a match by name."""
        earlier, old = self._earlier, difference.old
        definition = earlier.definition(old.node) if earlier and old else None
        if earlier is None or definition is None or definition.kind != Kind.FUNCTION:
            return False
        return is_one_family(earlier, name) and not self._index.users(family_hub(name))
