"""Settles links by name, which no single file can: how many families define a name, and what patterns match it."""

from collections.abc import Sequence

from impact_lint.facts.records import HOLE, Definition, Flag, Kind
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import PATTERNS, Link, User, attribute_hub, family_hub

BUILTIN_ATTRIBUTES = frozenset(
    name for builtin in (str, bytes, list, dict, set, tuple, int, float, type, BaseException) for name in dir(builtin)
) | {"read", "write", "close", "flush", "name", "send"}
_ATTRIBUTE_HUB = attribute_hub("")
_SURELY = Link.RUNS | Link.FREE
_KEY_LENGTH = 4
_Patterns = dict[str, list[tuple[str, str, str]]]


def is_one_family(index: Index, name: str) -> bool:
    """Whether an attribute of that name on an unknown object can only be the project's, and only one of them."""
    return name not in BUILTIN_ATTRIBUTES and len(index.users(family_hub(name))) == 1


def link_by_name(name: str, definition: Definition) -> int:
    """The edge from an attribute's hub to one definition of that name, which its class gates.

    A test that reaches both the class and a use of a distinctive name is taken to run the definition.
    """
    is_distinctive = "_" in name.strip("_") or name.isupper() or len(definition.parameters) > 1
    link = _SURELY | Link.GUESS
    if name in BUILTIN_ATTRIBUTES:
        return link | Link.WEAK | Link.COMMON
    if definition.flags & Flag.DECLARATION:
        return link ^ Link.RUNS
    if definition.kind not in (Kind.FUNCTION, Kind.CLASS) and (not is_distinctive or name.endswith("_set")):
        # Frameworks make such attributes too, as Django does for the reverse side of a relation.
        return link | Link.WEAK | Link.COMMON
    return link if is_distinctive else link | Link.WEAK


def matches_pattern(pattern: str, name: str) -> bool:
    """Only the ends of a pattern are compared, which errs towards a match."""
    return name.startswith(pattern.partition(HOLE)[0]) and name.endswith(pattern.rpartition(HOLE)[2])


def is_guess(link: int) -> bool:
    """Whether an edge makes only a possible consumer."""
    return bool(link & (Link.WEAK | Link.GUESS))


def incoming(index: Index, node: str) -> Sequence[User]:
    """The edges that end at a node, with what can be said for certain about the links by name."""
    return settle(index, node, index.users(node))


def settle(index: Index, node: str, users: Sequence[User]) -> Sequence[User]:
    if node[0] == "|":
        return users if HOLE in node else [*users, *((pattern, _SURELY, "") for pattern in _patterns_of(index, node))]
    for position, (source, link, gate) in enumerate(users):
        if link & Link.GUESS and gate:
            name = source.removeprefix(_ATTRIBUTE_HUB)
            if not link & Link.COMMON and is_one_family(index, name):
                return [*users[:position], (source, link & _SURELY, gate), *users[position + 1 :]]
            return [*users, *((pattern, link & _SURELY, gate) for pattern in _patterns_of(index, source))]
    return users


def _patterns_of(index: Index, hub: str) -> list[str]:
    """The hubs whose name has holes and matches this one's."""
    by_start, by_end, known = index.once("patterns", lambda: _sort_patterns(index))
    if hub not in known:
        candidates = (*by_start.get(hub[:_KEY_LENGTH], ()), *by_end.get(hub[-1], ()), *by_end.get("", ()))
        known[hub] = [pattern for start, end, pattern in candidates if hub.endswith(end) and hub.startswith(start)]
    return known[hub]


def _sort_patterns(index: Index) -> tuple[_Patterns, _Patterns, dict[str, list[str]]]:
    by_start: _Patterns = {}
    by_end: _Patterns = {}
    for pattern in sorted(index.tables.users.get(PATTERNS) or ()):
        start, end = pattern.partition(HOLE)[0], pattern.rpartition(HOLE)[2]
        table, key = (by_start, start[:_KEY_LENGTH]) if len(start) >= _KEY_LENGTH else (by_end, end[-1:])
        table.setdefault(key, []).append((start, end, pattern))
    return by_start, by_end, {}
