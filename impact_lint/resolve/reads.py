"""What linking a file looked up elsewhere, and so which changes oblige it to be linked again."""

import zlib
from collections.abc import Collection, Iterable
from struct import pack

from impact_lint.source.layout import stem_of

EVERY_NAME = "*"
"""After a stem: any name being added to or removed from the module matters."""
EVERY_CHANGE = "!"
"""After a stem: any change to one of the module's declarations matters."""
EVERY_MODULE = "/*"
"""After a stem or a package's dotted name: any module being added or removed below it matters."""
PARAMETERS = "()"
"""After a name: the function's parameters matter, as they do to few readers."""


class Reads(set[str]):
    """Stems, top-level import names, and the last components of other names.

    A change matters when both its module and its name are here. Words that are taken for one another cost a
    needless linking, and nothing else.
    """

    __slots__ = ()

    def note_symbols(self, nodes: Iterable[str], aspect: str = "") -> None:
        for node in nodes:
            path, _, name = node.rpartition("|")
            self.add(stem_of(path))
            self.add(name.rpartition(".")[2] + aspect)

    def note_signatures(self, nodes: Collection[str]) -> None:
        self.note_symbols(nodes)
        self.note_symbols(nodes, PARAMETERS)

    def note_every_name(self, stem: str) -> None:
        self.add(stem + EVERY_NAME)

    def note_every_change(self, stem: str) -> None:
        self.update((stem, stem + EVERY_CHANGE))

    def note_modules_below(self, package: str) -> None:
        self.add(package + EVERY_MODULE)

    def encode(self) -> bytes:
        """A short checksum of each word, so that the cache can find the readers of a module without decoding any."""
        words = "\0".join(self).encode(errors="surrogatepass").split(b"\0")
        return pack(f"{len(words)}I", *map(zlib.crc32, words))


def needle(word: str) -> bytes:
    """What the encoded reads hold if they have the word."""
    return Reads([word]).encode()
