"""The record of what linking a file read elsewhere, and so of the changes that oblige it to be linked again."""

import zlib
from struct import pack

EVERY_NAME = "*"
"""After a stem: any name being added to or removed from the module matters."""
CONTENT = "!"
"""After a stem: any edit of the module matters."""
EVERY_MODULE = "/*"
"""After a stem or a package's dotted name: any module being added or removed below it matters."""
DECLARATION = "()"
"""After a name: its parameters, decorators and assigned values matter, as they do to few readers."""


class Reads(set[str]):
    """Stems, top-level import names, and the last components of other names.

    A change matters when both its module and its name are here. Words that are taken for one another cost a
    needless linking, and nothing else.
    """

    __slots__ = ()

    def read_whole(self) -> list[str]:
        """The stems of the files of which every edit matters."""
        return sorted(word[:-1] for word in self if word[-1:] == CONTENT)

    def encode(self) -> bytes:
        """A short checksum of each word, so that the cache can find the readers of a module without decoding any."""
        words = "\0".join(self).encode(errors="surrogatepass").split(b"\0")
        return pack(f"{len(words)}I", *map(zlib.crc32, words))


def needle(word: str) -> bytes:
    """What the encoded reads hold if they have the word."""
    return Reads([word]).encode()
