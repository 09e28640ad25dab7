"""Patterns of the files and folders that code builds paths to, and their hubs.

A *pattern* is a path that starts with `/` at the project's root, with `./` in whatever folder the code is run from, or
with `*` in a folder that is not known. `*` matches slashes too.
"""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache
from typing import Final

from impact_lint.graph.nodes import PATHS
from impact_lint.source.regex import regex
from impact_lint.syntax.records import HOLE

NAMED: Final = "named"
"""The code has the path at hand, and may read it or anything below it."""
LISTED: Final = "listed"
"""It goes through the files that match."""
MODULES: Final = "modules"
"""It asks which modules the folder has."""
_WILDCARDS = regex(r"\*+(/\*+)*|\[[^\]]*\]")
_RELATIVE_PATH = regex(r"[\w.*-]*[\w.*](/[\w.*@+-]+)*/?")


def path_hub(use: str, pattern: str) -> str:
    return f"{PATHS}{use} {pattern.replace('|', '_')}"


def use_and_pattern(hub: str) -> tuple[str, str]:
    use, _, pattern = hub.removeprefix(PATHS).partition(" ")
    return use, pattern


@lru_cache(maxsize=4096)
def path_matcher(pattern: str) -> Callable[[str], object]:
    """For a path with a slash before it."""
    return re.compile(translate(re.sub(r"^\.(?=/)", HOLE, pattern).replace("[", "[[]"))).match


def is_specific(pattern: str) -> bool:
    """Whether it says where to look, and not merely for which ending."""
    folder, _, name = pattern.rpartition("/")
    return pattern[0] == "/" or bool((folder + name.partition(".")[0]).strip(f"{HOLE}/."))


def pattern_in_text(text: str) -> str | None:
    """For a string that looks like a relative path through some folder."""
    return relative_pattern(text) if "/" in text and _RELATIVE_PATH.fullmatch(text) else None


def relative_pattern(text: str) -> str:
    return joined_pattern([text] if text.startswith(HOLE) else [".", text])


def joined_pattern(parts: list[str]) -> str:
    start, *given = "/".join(parts).replace("\\", "/").split("/")
    segments: list[str] = []
    for segment in given:
        if segment == ".." and segments and segments[-1] != "..":
            segments.pop()
        elif segment not in ("", ".") and not (start and segment == ".."):
            segments.append(segment)
    return HOLE if (start, segments) == (".", []) else _WILDCARDS.sub(HOLE, "/".join([start, *segments])) or "/"
