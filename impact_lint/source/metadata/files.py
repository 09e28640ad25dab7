"""The files that a distribution's metadata names. A *place* is a path as the metadata spells it."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from impact_lint.source.regex import regex

_WILDCARD = regex(r"[*?\[]")
_LAST_CHARACTER = "\U0010ffff"


def before_wildcards(pattern: str) -> str:
    """The whole of a plain path, or the folder in which a glob starts."""
    wildcard = _WILDCARD.search(pattern)
    return posixpath.dirname(pattern[: wildcard.start()]) if wildcard else pattern


class Files:
    def __init__(self, folder: str, read: Callable[[str], bytes], sorted_paths: Sequence[str]) -> None:
        self._folder = folder
        self._read = read
        self._sorted_paths = sorted_paths
        self.consulted: set[str] = set()

    def path(self, place: str) -> str | None:
        """From the root, for which it is empty; none for a place outside the project."""
        place = place.strip().replace("\\", "/")
        path = posixpath.normpath(self._folder + place)
        if place.startswith(("/", "~")) or f"{path}/".startswith("../") or "\0" in path:
            return None
        return "" if path == "." else path

    def folder(self, place: str) -> str | None:
        path = self.path(place)
        return f"{path}/" if path else path

    def text(self, place: str) -> str:
        """Empty for a file that cannot be read."""
        if not (path := self.path(place)):
            return ""
        self.consulted.add(path)
        try:
            content = self._read(path)
        except OSError:
            return ""
        # PowerShell redirects `pip freeze` into UTF-16, which pip reads.
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")

    def matching(self, pattern: str) -> list[str]:
        """The places of the files that a glob names, or that lie in a folder that it names."""
        if not (path := self.path(pattern)):
            return []
        start = _WILDCARD.split(path)[0]
        first, last = (bisect_left(self._sorted_paths, bound) for bound in (start, start + _LAST_CHARACTER))
        glob = path.replace("**/", "*")
        return [
            posixpath.relpath(f"/{found}", f"/{self._folder}")
            for found in self._sorted_paths[first:last]
            if fnmatchcase(found, glob) or fnmatchcase(found, f"{glob}/*")
        ]
