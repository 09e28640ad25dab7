"""The files and folders that code builds paths to.

A *pattern* is a path that starts with `/` at the project's root, with `./` in whatever folder the code is run from, or
with `*` in a folder that is not known. `*` matches slashes too.
"""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache
from typing import TYPE_CHECKING, Final

from impact_lint.graph.nodes import PATHS, path_of
from impact_lint.resolve.atoms import Is
from impact_lint.syntax.records import HOLE, NOTHING, Flag, Op

if TYPE_CHECKING:
    from impact_lint.resolve.scope import Scope

NAMED: Final = "named"
"""The code has the path at hand, and may read it or anything below it."""
LISTED: Final = "listed"
"""It goes through the files that match."""
MODULES: Final = "modules"
"""It asks which modules the folder has."""
_MOST_VARIABLES_IN_A_ROW = 6
_WILDCARDS = re.compile(r"\*+(/\*+)*|\[[^\]]*\]")
_RELATIVE_PATH = re.compile(r"[\w.*-]*[\w.*](/[\w.*@+-]+)*/?")


def path_hub(use: str, pattern: str) -> str:
    return f"{PATHS}{use} {pattern.replace('|', '_')}"


def use_and_pattern(hub: str) -> tuple[str, str]:
    use, _, pattern = hub.removeprefix(PATHS).partition(" ")
    return use, pattern


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], object]:
    """For a path with a slash before it."""
    return re.compile(translate(re.sub(r"^\.(?=/)", HOLE, pattern).replace("[", "[[]"))).match


def is_specific(pattern: str) -> bool:
    """Whether it says where to look, and not merely for which ending."""
    folder, _, name = pattern.rpartition("/")
    return pattern[0] == "/" or bool((folder + name.partition(".")[0]).strip(f"{HOLE}/."))


def pattern_in_text(text: str) -> str | None:
    """For a string that looks like a relative path through some folder."""
    return _relative(text) if "/" in text and _RELATIVE_PATH.fullmatch(text) else None


def pattern_of(scope: "Scope", expression: int, depth: int = 0) -> str | None:
    """None for a place that is no part of the project."""
    found = scope.expressions[expression]
    if found[0] == Op.PATH:
        base = None if found[1] == NOTHING else pattern_of(scope, found[1], depth)
        segments = [HOLE if (text := scope.text(part)) is None else text for part in found[2]]
        return base and _joined([base, *segments])
    if (text := scope.text(expression)) is not None:
        return None if text.startswith(("/", "~")) or "://" in text else _relative(text)
    if found == (Op.GLOBAL, "__file__"):
        return f"/{scope.path}"
    if found[0] == Op.ITEM or found[-1] in ("__file__", "__path__", "__name__", "__package__"):
        return _of_module(scope, found[1] if found[0] == Op.ITEM else expression)
    if found[0] not in (Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT, Op.MODULE) or depth == _MOST_VARIABLES_IN_A_ROW:
        return HOLE
    for kind, node in scope.value(expression) if found[0] == Op.MODULE else scope.denote(expression):
        if kind == Is.MODULE:
            return _folder_of_module(scope, node)
        if kind == Is.SYMBOL and (variable := scope.resolver.definition(node)).flags & Flag.PATH:
            scope.reads.note_symbols((node,))
            return pattern_of(scope.resolver.scope(path_of(node)), variable.value, depth + 1)
    return HOLE


def _of_module(scope: "Scope", expression: int) -> str:
    found = scope.expressions[expression]
    if found[0] == Op.GLOBAL and found[1] in ("__path__", "__name__", "__package__"):
        return _joined([f"/{scope.path}", ".."])
    for kind, stem in scope.value(found[1]) if found[0] == Op.ATTRIBUTE else ():
        if kind == Is.MODULE and found[2] in ("__file__", "__path__"):
            file = scope.resolver.file_of(stem)
            return f"/{file}" if file and found[2] == "__file__" else _folder_of_module(scope, stem)
        if kind in (Is.FUNCTION, Is.CLASS) and found[2] == "__file__":
            return f"/{path_of(stem)}"
    return HOLE


def _folder_of_module(scope: "Scope", stem: str) -> str:
    return _joined([f"/{scope.resolver.file_of(stem) or stem + '/__init__.py'}", ".."])


def _relative(text: str) -> str:
    return _joined([text] if text.startswith(HOLE) else [".", text])


def _joined(parts: list[str]) -> str:
    start, *given = "/".join(parts).replace("\\", "/").split("/")
    segments: list[str] = []
    for segment in given:
        if segment == ".." and segments and segments[-1] != "..":
            segments.pop()
        elif segment not in ("", ".") and not (start and segment == ".."):
            segments.append(segment)
    return HOLE if (start, segments) == (".", []) else _WILDCARDS.sub(HOLE, "/".join([start, *segments])) or "/"
