"""Narrows a comparison of two indexes to the names whose meaning the changed files can alter."""

from collections.abc import Iterator

from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.differences import Difference
from impact_lint.analysis.api.shapes import Export, Shape, SymbolRole
from impact_lint.analysis.exports import LAZY_HOOK, bound_node, defined_names, exported_names, source_module, star_names
from impact_lint.analysis.surface import subclasses
from impact_lint.graph.nodes import name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Flag
from impact_lint.syntax.signatures import Trait

_VISIBLE_FLAGS = (
    Flag.ASYNC | Flag.GENERATOR | Flag.ABSTRACT | Flag.PROPERTY | Flag.STATIC | Flag.CLASS_METHOD | Flag.CONTEXT_MANAGER
)


def changed_files(old: Index, new: Index) -> list[str]:
    """The Python files, of either state, that the other lacks or has with other content or under another name."""
    before, after = old.layout.modules, new.layout.modules
    return sorted(
        path
        for path in before.keys() | after.keys()
        if old.keys.get(path) != new.keys.get(path) or before.get(path) != after.get(path)
    )


class Candidates:
    def __init__(self, old: Describer, new: Describer, changed: list[str]) -> None:
        self._old, self._new = old, new
        paths = [path for path in changed if path in old.index.layout.modules and path not in old.index.problems]
        old.index.tree.prefetch(paths)
        self._paths = [path for path in paths if outline(old, path) != outline(new, path)]

    def local(self) -> Iterator[Export]:
        """What the changed files defined, public or not, and the names that they no longer import as before."""
        index = self._old.index
        for path in self._paths:
            names = {*defined_names(index.facts(path)), *self._rebound(path)}
            yield from (self._export(path, name) for name in names)

    def public(self, local: list[Difference]) -> Iterator[Export]:
        """`local` are the differences among the names of `local()`."""
        old = self._old
        differing = [found.old.node for found in local if found.old and (not found.lost or self._is_changed(found.old))]
        nodes = set(map(_outermost, differing))
        for path in self._paths:
            nodes |= set(self._reaching_further(path))
            yield from self._relayed(path, set(self._rebound(path)))
            if path in old.surface.modules:
                yield from (self._export(path, name) for name in exported_names(old.index, path))
        for node in sorted(nodes):
            exports = old.exports_of(node)
            yield from exports
            shape = old.shape(node)
            if not exports and shape and shape.role == SymbolRole.CLASS:
                yield from (
                    export for heir in subclasses(old.index, node) for export in old.exports_of(_outermost(heir))
                )

    def _is_changed(self, shape: Shape) -> bool:
        return path_of(shape.node) in self._paths

    def _export(self, path: str, name: str) -> Export:
        index = self._old.index
        return Export(index.layout.modules[path], name, bound_node(index, path, name) or "")

    def _rebound(self, path: str) -> list[str]:
        old, new = self._old.index, self._new.index
        before = _imports(old, path)
        after = _imports(new, path) if new.layout.modules.get(path) == old.layout.modules[path] else {}
        names = [name for name, source in before.items() if after.get(name) != source]
        # What a star import brings depends on `__all__`, so its users are looked at when that shrinks.
        kept = exported_names(new, path) if path in new.layout.modules else frozenset()
        return [*names, *(exported_names(old, path) - kept)]

    def _relayed(self, path: str, names: set[str]) -> Iterator[Export]:
        """The public names that other modules take from these names of a file, through any number of imports."""
        index, modules = self._old.index, self._old.surface.modules
        pending, seen = [(path, names)] if names else [], set[tuple[str, str]]()
        for source, offered in pending:
            importers = {path_of(user) for user, _, _ in index.users(node_of(source))} & index.layout.modules.keys()
            for importer in sorted(importers - index.layout.test_files):
                taken = {name for name in _taken(index, importer, source, offered) if (importer, name) not in seen}
                seen.update((importer, name) for name in taken)
                pending += [(importer, taken)] if taken else []
                if taken and importer in modules:
                    yield from (self._export(importer, name) for name in taken & exported_names(index, importer))

    def _reaching_further(self, path: str) -> Iterator[str]:
        """The symbols that differ because of the file, although what it defines may be as good as before."""
        old = self._old
        for node in old.index.symbols(path):
            before, after = old.shape(node), self._new.shape(node)
            if before is None:
                continue
            if before.role == SymbolRole.CLASS and _heritage(before) != _heritage(after):
                yield from map(_outermost, (node, *subclasses(old.index, node)))
            elif before.role == SymbolRole.CLASS and after and self._gains_abstract(before, after):
                yield _outermost(node)
            elif (
                Trait.DATA in before.traits
                and after
                and old.declaration(node).value != self._new.declaration(node).value
            ):
                users = (user for user, _, _ in old.index.users(node) if old.index.definition(user))
                yield from (_outermost(user) for user in users if old.declaration(user).parameters)

    def _gains_abstract(self, before: Shape, after: Shape) -> bool:
        added = (self._new.shape(node) for name, node in after.members.items() if name not in before.members)
        return any(shape and Trait.ABSTRACT in shape.traits for shape in added)


def outline(describer: Describer, path: str) -> object:
    """All of a file that other code can rely on. An edit inside a function leaves it as it was."""
    index = describer.index
    if path not in index.layout.modules:
        return None
    facts = index.facts(path)
    definitions = {name: (found.kind, found.flags & _VISIBLE_FLAGS) for name, found in facts.definitions.items()}
    imports = [entry[2:] for entry in facts.imports if entry.owner == LAZY_HOOK or not entry.owner]
    return (
        index.layout.modules[path],
        facts.problem,
        facts.exports,
        imports,
        definitions,
        list(describer.declarations(path).items()),
    )


def _taken(index: Index, importer: str, source: str, offered: set[str]) -> Iterator[str]:
    """What a file calls the names that it imports from another."""
    for entry in index.facts(importer).imports:
        is_relevant = entry.name in offered or entry.name == "*"
        if is_relevant and source_module(index, importer, entry.level, entry.module) == index.layout.modules[source]:
            yield from offered if entry.name == "*" else [entry.alias or entry.name]


def _imports(index: Index, path: str) -> dict[str, object]:
    facts = index.facts(path)
    found: dict[str, object] = dict.fromkeys(
        star_names(index, path), tuple(facts.expressions[star] for star in facts.star_imports)
    )
    return found | {name: [facts.expressions[entry] for entry in entries] for name, entries in facts.imported.items()}


def _heritage(shape: Shape | None) -> object:
    """What a class hands down that is not a member."""
    return shape and (shape.bases, shape.parameters if "__init__" not in shape.members else None)


def _outermost(node: str) -> str:
    return node_of(path_of(node), name_of(node).partition(".")[0])
