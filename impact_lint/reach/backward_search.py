"""Finds whether any root reaches a few nodes, by searching backwards from them instead of over the whole graph."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection
from itertools import count, filterfalse, islice

from impact_lint.graph.flow import Flow, flow_graph
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index

_FIRST_SEARCH = 200
_WAYS_AT_ONCE = 2
_MOST_SEARCHED = 6000
"""Past this, a pass over the whole graph costs little more, and its result is kept."""


class BackwardSearch:
    """Doubles its budget each round, and stops as soon as every node is decided."""

    def __init__(
        self, index: Index, is_root: Callable[[str], bool], follows: Callable[[int], bool], *, roots_add_up: bool
    ) -> None:
        """With `roots_add_up`, an edge's source and gate may be reached by different roots; otherwise by the same."""
        self._index = index
        self._is_root = is_root
        self._follows = follows
        self._roots_add_up = roots_add_up
        self._behind: dict[int, list[int]] = {}
        self._places: dict[int, int] = defaultdict(count(1).__next__, {0: 0})
        """Dense numbers for the visited nodes, which keep the subgraph's arrays small."""
        self._flows: list[Flow] = []
        self._roots: dict[int, int] = {}

    def reached_among(self, nodes: Collection[str]) -> set[str] | None:
        """The nodes that a root reaches; None once such searches of this index have used up their budget."""
        numbers = {node: self._index.numbering.find(node) for node in nodes}
        wanted = set(numbers.values()) - {0}
        spent = self._index.once("nodes searched", Counter[bool])
        reached, budget = set[int](), _FIRST_SEARCH
        while self._explore(sorted(wanted - reached), reached, budget):
            spent[self._roots_add_up] += budget
            if spent[self._roots_add_up] > _MOST_SEARCHED:
                return None
            size = len(self._places)
            bits = flow_graph(size, self._flows).propagate(size, self._roots)
            reached = {node for node, place in self._places.items() if bits[place]}
            budget *= 2
        return {node for node, number in numbers.items() if number in reached or (not number and self._is_root(node))}

    def _explore(self, starts: list[int], reached: set[int], budget: int) -> bool:
        """Reads the incoming edges of up to `budget` new nodes behind the starts. False if none was left.

        The search is broad when one root must reach source and gate alike. When any root will do, most paths lead to
        one, so it goes deep, and stops at nodes known to be reached.
        """
        known, pending = len(self._behind), deque([iter([start]) for start in starts])
        seen, width = (set(reached), _WAYS_AT_ONCE) if self._roots_add_up else (set(), _MOST_SEARCHED)
        while pending and len(self._behind) - known < budget:
            ways = pending.popleft()
            taken = list(islice(filterfalse(seen.__contains__, ways), min(width, budget + known - len(self._behind))))
            for node in taken:
                seen.add(node)
                if node not in self._behind:
                    self._read(node)
                pending.append(iter(self._behind[node]))
            if taken:
                (pending.append if self._roots_add_up else pending.appendleft)(ways)
        return len(self._behind) > known

    def _read(self, node: int) -> None:
        behind, places = self._behind.setdefault(node, []), self._places
        if self._is_root(self._index.numbering.names[node]):
            self._roots[places[node]] = 1 if self._roots_add_up else 1 << len(self._roots)
            return
        for source, link, gate in settled(self._index).numbered_users(node):
            if self._follows(link):
                self._flows.append((places[source], places[node], places[gate]))
                behind += [gate, source] if gate else [source]
