"""Settles links by name, which no single file can: how many families define a name, and what patterns match it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from impact_lint.graph.names import BUILTIN_ATTRIBUTES, ends_of, has_ends
from impact_lint.graph.nodes import PATTERNS, Arc, Link, User, attribute_of, family_hub, is_hub
from impact_lint.index.index import Index
from impact_lint.syntax.records import HOLE

_SURELY = Link.RUNS | Link.FREE
_BY_PATTERN = _SURELY | Link.GUESS
"""Part of a name is evidence enough that a test runs a definition, and not that code consumes it."""
_KEY_LENGTHS = (8, 3, 4, 0)


def is_one_family(index: Index, name: str) -> bool:
    """Whether an attribute of that name on an unknown object can only be the project's, and only one of them."""
    return name not in BUILTIN_ATTRIBUTES and index.adjacency.count_users(index.numbering.find(family_hub(name))) == 1


def incoming(index: Index, node: str) -> Sequence[User]:
    """The edges that end at a node, in a fixed order, with what can be said for certain about the links by name."""
    return settled(index).users(node)


def settled(index: Index) -> "SettledGraph":
    return index.once("settled graph", lambda: SettledGraph(index))


class SettledGraph:
    """The stored edges, with each guess made as sure as it can be, and with those that patterns add."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._names = index.numbering.names
        self._stored_users = index.adjacency.users
        self._guesses: dict[tuple[int, int], list[tuple[int, int]]] = {}
        self._users: dict[str, list[User]] = {}

    def users(self, node: str) -> list[User]:
        found = self._users.get(node)
        if found is None:
            names, users = self._names, self._settle(self._index.numbering.find(node), node)
            found = self._users[node] = sorted([(names[source], link, names[gate]) for source, link, gate in users])
        return found

    def numbered_users(self, number: int) -> list[tuple[int, int, int]]:
        return self._settle(number, self._names[number])

    def _settle(self, number: int, node: str) -> list[tuple[int, int, int]]:
        users = list(self._stored_users(number))
        if is_hub(node):
            return users + [(pattern, _BY_PATTERN, 0) for pattern in self._patterns_of(node)]
        for source, link, gate in users:
            if gate and link & Link.GUESS:
                users.remove((source, link, gate))
                return users + [(settled, bits, gate) for settled, bits in self._guess(source, link)]
        return users

    def everything(self) -> Iterator[Arc]:
        for arc in self._index.adjacency.everything():
            hub, target, bits, gate = arc
            if gate and bits & Link.GUESS:
                for source, link in self._guess(hub, bits):
                    yield source, target, link, gate
            else:
                yield arc
        yield from self.from_patterns(range(1, self._index.numbering.count))

    def from_patterns(self, nodes: Iterable[int]) -> Iterator[Arc]:
        """The edges from patterns to those of the nodes that are hubs."""
        names = self._index.numbering.all_names() if self.patterns else []
        for number in nodes if names else ():
            if is_hub(names[number]):
                for pattern in self._patterns_of(names[number]):
                    yield pattern, number, _BY_PATTERN, 0

    def hubs_matching(self, pattern: str) -> list[int]:
        start, end = ends_of(pattern)
        return [number for hub, number in self._hubs.items() if hub.startswith(start) and hub.endswith(end)]

    @cached_property
    def _hubs(self) -> dict[str, int]:
        return {node: number for number, node in enumerate(self._index.numbering.all_names()) if node[:1] == "|"}

    def _guess(self, hub: int, link: int) -> list[tuple[int, int]]:
        """The sources and `Link` bits that stand for a gated edge from an attribute's hub."""
        found = self._guesses.get((hub, link))
        if found is None:
            node = self._names[hub]
            if not link & Link.COMMON and is_one_family(self._index, attribute_of(node)):
                found = [(hub, link & _SURELY)]
            else:
                found = [(hub, link), *((pattern, link & _BY_PATTERN) for pattern in self._patterns_of(node))]
            self._guesses[hub, link] = found
        return found

    @property
    def patterns(self) -> dict[str, int]:
        """The hubs whose name has holes."""
        return self._index.numbering.shard(PATTERNS)

    def patterns_in_use(self, patterns: Iterable[str]) -> set[str]:
        return {pattern for pattern in patterns if self._index.adjacency.count_users(self.patterns[pattern])}

    def _patterns_of(self, hub: str) -> list[int]:
        patterns = self._sorted_patterns
        keys = patterns.keys() & _keys(hub, hub) if HOLE not in hub else ()
        matching = [number for key in keys for start, end, number in patterns[key] if has_ends(hub, start, end)]
        return list(filter(self._index.adjacency.count_users, matching))

    @cached_property
    def _sorted_patterns(self) -> dict[str, list[tuple[str, str, int]]]:
        """Each under the most telling key that it shares with all the names that it matches."""
        patterns = defaultdict(list)
        for pattern, number in self.patterns.items():
            start, end = ends_of(pattern)
            key = next(key for key, length in zip(_keys(start, end), _KEY_LENGTHS, strict=True) if len(key) == length)
            patterns[key].append((start, end, number))
        return dict(patterns)


def _keys(start: str, end: str) -> tuple[str, ...]:
    return start[:8], end[-3:], start[:4], ""
