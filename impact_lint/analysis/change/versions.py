"""One side of a changed Python file."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.graph.nodes import node_of
from impact_lint.index.index import Index
from impact_lint.syntax.facts import FileFacts
from impact_lint.syntax.fingerprints import FileFingerprint, Fingerprint, outline
from impact_lint.syntax.records import Definition, Flag, Kind

_EXPLAINS_DECORATOR = Flag.PROPERTY | Flag.STATIC | Flag.CLASS_METHOD | Flag.ABSTRACT | Flag.CONTEXT_MANAGER
import_key = attrgetter("level", "module", "name", "alias", "type_checking", "is_optional")
"""What identifies an `Import` wherever in the file it stands."""


@dataclass(eq=False)
class Version:
    index: Index
    path: str
    facts: FileFacts
    outline: FileFingerprint

    @staticmethod
    def read(index: Index, path: str) -> "Version":
        """For a file that parses."""
        facts = index.facts(path)
        return Version(index, path, facts, outline(index.source(path), facts))

    @property
    def module(self) -> "SymbolVersion":
        return SymbolVersion(self, "")


class SymbolVersion(NamedTuple):
    version: Version
    name: str

    @property
    def node(self) -> str:
        return node_of(self.version.path, self.name)

    @property
    def dotted(self) -> str:
        return self.version.index.dotted(self.node)

    @property
    def short_name(self) -> str:
        return last_part(self.name)

    @property
    def definition(self) -> Definition:
        return self.version.facts.definitions[self.name]

    @property
    def fingerprint(self) -> Fingerprint:
        return self.version.outline.symbols[self.name]

    def members(self) -> dict[str, "SymbolVersion"]:
        """What a class or the module defines directly, by short name."""
        if self.definition.kind not in (Kind.MODULE, Kind.CLASS):
            return {}
        version = self.version
        names = (name for name in version.outline.symbols if name and name in version.facts.definitions)
        return {last_part(name): SymbolVersion(version, name) for name in names if parent_of(name) == self.name}

    def with_members(self) -> Iterator["SymbolVersion"]:
        yield self
        for member in self.members().values():
            yield from member.with_members()


def may_register(definition: Definition) -> bool:
    """Whether a decorator may put the symbol somewhere when its module is imported."""
    return bool(definition.decorators) and not definition.flags & _EXPLAINS_DECORATOR
