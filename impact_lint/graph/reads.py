"""What linking a file looked up elsewhere, and so which changes oblige it to be linked again."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from impact_lint.source.layout import stem_of

EVERY_NAME = "*"
"""After a stem: any name being added to or removed from the module matters."""
EVERY_CHANGE = "!"
"""After a stem: any change to one of the module's declarations matters."""


@dataclass(slots=True)
class Reads:
    stems: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    """Last components only: a change matters when both its module and its name are here."""
    top_levels: set[str] = field(default_factory=set)
    """Top-level import names, with a hole where the whole list of modules was searched."""

    def absorb(self, other: "Reads") -> None:
        self.stems |= other.stems
        self.names |= other.names
        self.top_levels |= other.top_levels

    def note_classes(self, nodes: Iterable[str]) -> None:
        for node in nodes:
            path, _, name = node.rpartition("|")
            self.stems.add(stem_of(path))
            self.names.add(name.rpartition(".")[2])

    def note_every_name(self, stem: str) -> None:
        self.stems.add(stem + EVERY_NAME)

    def note_every_change(self, stem: str) -> None:
        self.stems.update((stem, stem + EVERY_CHANGE))

    def encode(self) -> bytes:
        """One searchable string, so that the cache can find the readers of a module without decoding any."""
        parts = (("/", self.stems), (".", self.names), ("^", self.top_levels))
        return _encoded("".join([f"\0{mark}" + f"\0{mark}".join(words) for mark, words in parts]) + "\0")


def stem_needle(stem: str) -> bytes:
    return _encoded(f"\0/{stem}\0")


def name_needle(name: str) -> bytes:
    return _encoded(f"\0.{name}\0")


def top_level_needle(name: str) -> bytes:
    return _encoded(f"\0^{name}\0")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
