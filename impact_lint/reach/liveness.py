"""What keeps each node alive: the first of several kinds of root that leads to it."""

from collections.abc import Iterable

from impact_lint.graph.flow import FlowGraph
from impact_lint.graph.nodes import Arc, Link
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index

_FIRST = 1
_NOTHING: tuple[()] = ()
IDLE_LINKS = frozenset({Link.IMPORTS, Link.FAMILY, Link.WRITES, Link.WRITES | Link.WEAK, Link.MAY_USE | Link.SURVEYS})
"""They keep nothing alive."""


class Liveness:
    """For each node, a mark for the first roots that lead to it: one for those given here, and zero for none.

    How sure a link by name is matters to tests, and not to what is alive.
    """

    def __init__(self, index: Index, roots: Iterable[int]) -> None:
        self._flood = flood = _Flood(index.numbering.count, roots)
        flood.take(index.adjacency.everything())
        flood.take(settled(index).from_patterns(flood.awaited()))
        self.marks = flood.marks

    def extend(self, roots: Iterable[int], mark: int) -> None:
        self._flood.waiting.flood(self.marks, [root for root in roots if root and not self.marks[root]], mark)


class _Flood:
    """Floods from the first roots as the edges come. Most end at a node that is marked by then, and are not kept."""

    def __init__(self, size: int, roots: Iterable[int]) -> None:
        self.marks = bytearray(size)
        self._plain: list[list[int] | tuple[()]] = [_NOTHING] * size
        self._gated: list[list[tuple[int, int]] | tuple[()]] = [_NOTHING] * size
        self.waiting = FlowGraph(self._plain, self._gated)
        # No gate is an open one.
        self.waiting.flood(self.marks, [0, *roots], _FIRST)

    def take(self, arcs: Iterable[Arc]) -> None:
        marks, plain, gated = self.marks, self._plain, self._gated
        for source, target, link, gate in arcs:
            if marks[target] or link in IDLE_LINKS:
                continue
            if marks[source] and marks[gate]:
                marks[target] = _FIRST
                if plain[target] or gated[target]:
                    self.waiting.flood(marks, (target,), _FIRST)
            elif marks[source] or marks[gate]:
                awaited = gate if marks[source] else source
                if targets := plain[awaited]:
                    targets.append(target)
                else:
                    plain[awaited] = [target]
            else:
                for end, other in ((source, gate), (gate, source)):
                    if pairs := gated[end]:
                        pairs.append((target, other))
                    else:
                        gated[end] = [(target, other)]

    def awaited(self) -> list[int]:
        """The nodes without a mark that edges wait for."""
        plain, gated = self._plain, self._gated
        return [node for node, mark in enumerate(self.marks) if not mark and (plain[node] or gated[node])]
