"""Links guessed from an attribute's name alone, and name patterns with unknown parts."""

from impact_lint.graph.nodes import Link
from impact_lint.syntax.records import HOLE, Flag, Kind

BUILTIN_ATTRIBUTES = frozenset(
    name for builtin in (str, bytes, list, dict, set, tuple, int, float, type, BaseException) for name in dir(builtin)
) | {"read", "write", "close", "flush", "name", "send"}


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def link_by_name(name: str, kind: str, flags: int, parameters: tuple[str, ...]) -> int:
    """The `Link` bits from an attribute's hub to one definition of that name; the class is the edge's gate.

    A test that creates a `Cart` and calls `x.line_total()` on an unknown `x` is taken to run `Cart.line_total`.
    """
    is_distinctive = "_" in name.strip("_") or name.isupper() or len(parameters) > 1
    link = Link.RUNS | Link.FREE | Link.GUESS
    if name in BUILTIN_ATTRIBUTES:
        return link | Link.WEAK | Link.COMMON
    if flags & Flag.DECLARATION:
        return link ^ Link.RUNS
    if kind not in (Kind.FUNCTION, Kind.CLASS) and (not is_distinctive or name.endswith("_set")):
        # Frameworks make such attributes too, as Django does for the reverse side of a relation.
        return link | Link.WEAK | Link.COMMON
    return link if is_distinctive else link | Link.WEAK


def matches_pattern(pattern: str, name: str) -> bool:
    """Only the ends of a pattern are compared, which errs towards a match."""
    return has_ends(name, *ends_of(pattern))


def ends_of(pattern: str) -> tuple[str, str]:
    return pattern.partition(HOLE)[0], pattern.rpartition(HOLE)[2]


def has_ends(name: str, start: str, end: str) -> bool:
    return name.startswith(start) and name.endswith(end)


def is_guess(link: int) -> bool:
    """Whether an edge makes only a possible consumer."""
    return bool(link & (Link.WEAK | Link.GUESS))
