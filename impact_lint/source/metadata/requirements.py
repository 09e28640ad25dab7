"""The names of the distributions that requirement strings and requirements files ask for."""

import posixpath
import re
from collections.abc import Mapping

from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.values import lines, texts
from impact_lint.source.regex import regex

_USUAL_FILES = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_FILE_PATTERNS = ("requirements*.txt", "requirements*.in", "dev-requirements.txt", "test-requirements.txt")
_NAMED = regex(r"(?:-e\s+)?([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@,]|\s[#\\-])")
_EGG = regex(r"[^#]+#egg=([\w.-]+)")
_INCLUDE = regex(r"(?:-r|--requirement)[\s=]*(\S+)")
_ARCHIVES = (".whl", ".zip", ".tar.gz")


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def add_requirements(found: Declarations, listed: object) -> None:
    """`listed` holds requirement strings, or is a table of groups of them."""
    for group in listed.values() if isinstance(listed, Mapping) else [listed]:
        for line in lines(group):
            if (named := _NAMED.match(line) or _EGG.match(line)) and not named[1].endswith(_ARCHIVES):
                found.requirements.add(normalized(named[1]))


def add_requirements_files(found: Declarations, places: object) -> None:
    pending, seen = texts(places), set[str | None]()
    while pending:
        place = pending.pop()
        if (path := found.files.path(place)) not in seen:
            seen.add(path)
            listed = lines(found.files.text(place))
            add_requirements(found, listed)
            included = filter(None, map(_INCLUDE.match, listed))
            pending += [posixpath.join(posixpath.dirname(place), name[1]) for name in included if "://" not in name[1]]


def read_requirements_files(found: Declarations) -> None:
    listed = [place for pattern in _FILE_PATTERNS for place in found.files.matching(pattern)]
    add_requirements_files(found, [*_USUAL_FILES, *listed])
