"""The one way in which linking a file reads other files. Each read is recorded as it happens.

`index/invalidation.py` compares the answers that a changed file gives before and after, and links again whoever
read one that differs.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from impact_lint.graph.nodes import node_of, split_node
from impact_lint.resolve.atoms import Atom, Is, Value, merge
from impact_lint.resolve.classes import Attributes, Classes, Hierarchy
from impact_lint.resolve.modules import Modules
from impact_lint.resolve.reads import EVERY_MODULE, EVERY_NAME, Reads
from impact_lint.source.layout import stem_of
from impact_lint.syntax.facts import imported_at
from impact_lint.syntax.records import HOLE, Definition, Flag, Kind

_SHARED_FLAGS = ~(Flag.DOCUMENTED | Flag.STUB | Flag.RAISES)


class Header(NamedTuple):
    """The part of a definition that most readers need, and that few edits change."""

    name: str
    kind: str
    flags: int


def header_of(definition: Definition) -> Header:
    return tuple.__new__(Header, (definition.name, definition.kind, definition.flags & _SHARED_FLAGS))


@lru_cache(maxsize=200_000)
def words_of(node: str) -> tuple[str, str]:
    """The stem and the name by which a read of a symbol is recorded."""
    path, name = split_node(node)
    return stem_of(path), name.rpartition(".")[2]


class Queries:
    def __init__(self, modules: Modules, classes: Classes, path: str, reads: Reads, reader: str) -> None:
        """Names are looked up as `path` sees them, on behalf of the file `reader`."""
        self.path = path
        self.layout = modules.layout
        self.reads = reads
        self.reader = reader
        self._headers: dict[str, Header] = {}
        self._hierarchies: dict[str, Hierarchy] = {}
        self._modules = modules
        self._classes = classes
        self._own = node_of(reader)
        self._attributes: dict[Atom, Attributes] = {}

    def _note(self, node: str) -> None:
        if not node.startswith(self._own):
            self.reads.update(words_of(node))

    def header(self, node: str) -> Header:
        found = self._headers.get(node)
        if found is None:
            if not node.startswith(self._own):
                self.reads.update(words_of(node))
            found = self._headers[node] = header_of(self._modules.definition(node))
        return found

    def hierarchy(self, node: str) -> Hierarchy:
        found = self._classes.hierarchy(node)
        if self._hierarchies.get(node) is not found:
            self._hierarchies[node] = found
            self.reads.update(*map(words_of, found.mro))
        return found

    def lookup(self, holder: Atom, name: str) -> tuple[str, ...]:
        """The definitions of an attribute of a project class or of its instance."""
        kind, node = holder
        if not Is.CLASS <= kind <= Is.SUPER:
            return ()
        attributes = self._attributes.get(holder)
        if attributes is None:
            self.hierarchy(node)
            attributes = self._classes.attributes(node, kind)
            if node not in self._classes.circular:
                self._attributes[holder] = attributes
        self.reads.add(name)
        return attributes[name]

    def member(self, class_node: str, name: str) -> tuple[str, ...]:
        return self.lookup((Is.EXACT, class_node), name)

    def own_members(self, node: str) -> dict[str, str]:
        """What a class's body and methods define, or a module's."""
        if not node.startswith(self._own):
            self.reads.add(words_of(node)[0] + EVERY_NAME)
        return self._classes.own_members(node)

    def members(self, class_node: str) -> dict[str, str]:
        """Every attribute of a class, inherited ones too, under the definition that wins."""
        members: dict[str, str] = {}
        for owner in reversed(self.hierarchy(class_node).mro):
            members |= self.own_members(owner)
        return members

    def hides(self, class_node: str, name: str) -> bool:
        """Whether a class's own body gives the name a value."""
        self.member(class_node, name)
        return name in self._classes.body(class_node).hiding

    def file_of(self, stem: str) -> str | None:
        self.reads.add(stem)
        return self._modules.file_of(stem)

    def module_node(self, stem: str) -> str | None:
        return (path := self.file_of(stem)) and node_of(path)

    def modules(self, level: int, dotted: str, importer: str = "") -> list[str]:
        return self._modules.modules(level, dotted, importer or self.path, self.reads)

    def places(self, level: int, dotted: str) -> list[str]:
        self.modules(level, dotted)
        return self._modules.places(level, dotted, self.path)

    def modules_matching(self, pattern: str) -> list[str]:
        return self._modules.modules_matching(pattern, self.reads)

    def files_matching(self, pattern: str) -> list[str]:
        """The Python files that the pattern of a path matches."""
        start = pattern.partition(HOLE)[0].rpartition("/")[0]
        self.reads.add((start[1:] if start.startswith("/") and ".." not in start else "") + EVERY_MODULE)
        return self._modules.files_matching(pattern)

    def submodule_files(self, stems: list[str], name: str) -> list[str]:
        return self._modules.submodule_files(stems, name, self.reads)

    def exported(self, stem: str, name: str) -> Value:
        return self._modules.exported(stem, name, self.reads)

    def exported_by(self, stems: list[str], name: str) -> Value:
        return self._modules.exported_by(stems, name, self.reads)

    def module_symbols(self, stem: str) -> list[str]:
        self.reads.add(stem)
        return self._modules.module_symbols(stem, self.reads)

    def module_names(self, path: str) -> list[str]:
        """What a module imports by name or defines."""
        return [*self._modules.facts(path).imported, *self.own_members(node_of(path))]

    def with_star_sources(self, path: str) -> list[str]:
        """A file, and those from which it imports `*`, at any remove."""
        paths = [path]
        for importer in paths:
            self.reads.add(stem_of(importer))
            facts = self._modules.facts(importer)
            for star in (imported_at(facts, position) for position in facts.star_imports):
                sources = map(self.file_of, self.modules(star.level, star.module, importer))
                paths += [source for source in sources if source and source not in paths]
        return paths

    def follow(self, dotted: str) -> Value:
        """What a dotted string names in the project."""
        top, *names = dotted.replace(":", ".").split(".")
        return self.descend(self.modules(0, top), names)

    def descend(self, stems: list[str], names: list[str]) -> Value:
        found: Value = tuple([(Is.MODULE, stem) for stem in stems])
        for name in names:
            found = merge(list(self._steps(found, name)))
        return tuple([(kind, payload) for kind, payload in found if kind != Is.EXTERNAL])

    def _steps(self, holders: Value, name: str) -> Iterator[Value]:
        for kind, payload in holders:
            if kind == Is.MODULE:
                yield self._modules.submodule(payload, name, self.reads)
                yield self.exported(payload, name)
            elif kind == Is.SYMBOL and self.header(payload).kind == Kind.CLASS:
                yield tuple([(Is.SYMBOL, member) for member in self.member(payload, name)])
            elif kind == Is.SYMBOL:
                yield ((kind, payload),)
