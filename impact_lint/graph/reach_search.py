"""Finds out whether tests reach a few nodes by reading the graph backwards from them."""

from collections import Counter, defaultdict
from itertools import count

from impact_lint.graph.flow import Flow, flow_graph
from impact_lint.graph.index import Index
from impact_lint.graph.names import settled
from impact_lint.graph.nodes import Link, is_test

_FIRST_SEARCH = 200
_MOST_SEARCHED = 6000
"""Past this, the whole pass costs little more, and its result is kept."""


def search_for_tests(index: Index, nodes: set[str]) -> set[str] | None:
    """Those that a test surely reaches. None once this index's searches have together read too much.

    The search takes ever larger steps, and stops as soon as every node is settled.
    """
    wanted = {number: node for node in nodes if (number := index.numbering.find(node))}
    spent, search = index.once("nodes searched", Counter[str]), _Search(index)
    reached: set[int] = set()
    budget = _FIRST_SEARCH
    while search.explore(sorted(wanted.keys() - reached), budget):
        spent["nodes"] += budget
        if spent["nodes"] > _MOST_SEARCHED:
            return None
        reached = wanted.keys() & search.reached()
        budget *= 2
    return {wanted[number] for number in reached}


class _Search:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._behind: dict[int, list[int]] = {}
        self._places: dict[int, int] = defaultdict(count(1).__next__, {0: 0})
        """The nodes that were met, numbered afresh."""
        self._flows: list[Flow] = []
        self._tests: dict[int, int] = {}

    def reached(self) -> list[int]:
        size = len(self._places)
        bits = flow_graph(size, self._flows).spread(size, self._tests)
        return [node for node, place in self._places.items() if bits[place]]

    def explore(self, starts: list[int], budget: int) -> bool:
        """Reads the edges of the nearest nodes behind the starts that are still unread, if there are any."""
        known, queue, seen = len(self._behind), list(starts), set(starts)
        for node in queue:
            if node not in self._behind:
                if len(self._behind) - known == budget:
                    break
                self._read(node)
            unseen = [source for source in self._behind[node] if source not in seen]
            seen.update(unseen)
            queue += unseen
        return len(self._behind) > known

    def _read(self, node: int) -> None:
        behind, places = self._behind.setdefault(node, []), self._places
        if is_test(self._index.numbering.names[node]):
            self._tests[places[node]] = 1 << len(self._tests)
        for source, link, gate in settled(self._index).numbered_users(node):
            if link & Link.MAY_RUN == Link.RUNS:
                self._flows.append((places[source], places[node], places[gate]))
                behind += [gate, source] if gate else [source]
