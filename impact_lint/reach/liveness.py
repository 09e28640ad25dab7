"""Liveness for dead-code detection: which kind of root, if any, reaches each node."""

from collections.abc import Container, Iterable
from itertools import chain

from impact_lint.graph.flow import FlowGraph
from impact_lint.graph.nodes import ENTRY, FIXED_NODES, Arc, Link
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index

_FIRST = 1
_NOTHING: tuple[()] = ()
IDLE_LINKS = frozenset({Link.IMPORTS, Link.FAMILY, Link.WRITES, Link.WRITES | Link.WEAK, Link.MAY_USE | Link.SURVEYS})
"""Edges with exactly these bits do not keep their target alive."""


class Liveness:
    """Marks each node by the first set of roots that reaches it: 1 for the initial roots, 0 while unreached.

    Edges are marked as they stream in, and only those whose source or gate is still unmarked are kept for later.
    """

    def __init__(self, index: Index, roots: Iterable[str]) -> None:
        self._index, self._find, size = index, index.numbering.find, index.numbering.count
        self._marks = bytearray(size)
        self._plain: list[list[int] | tuple[()]] = [_NOTHING] * size
        self._gated: list[list[tuple[int, int]] | tuple[()]] = [_NOTHING] * size
        self._waiting = FlowGraph(self._plain, self._gated)
        # Node 0 stands for "no gate", so it must count as reached.
        self._waiting.mark_reachable(self._marks, [0, *map(self._find, roots)], _FIRST)
        self._add(index.adjacency.everything())
        self._add(settled(index).from_patterns(self._awaited()))

    def extend(self, roots: Iterable[str], mark: int, whole_files: Iterable[str] = ()) -> None:
        """Marks what the roots, and all nodes of `whole_files`, newly reach."""
        in_files = (self._index.numbering.shard(path).values() for path in whole_files)
        numbers = chain(map(self._find, roots), *in_files)
        self._waiting.mark_reachable(self._marks, [root for root in numbers if not self._marks[root]], mark)

    def mark_of(self, node: str) -> int | None:
        """None for a node that has no edge."""
        return self._marks[number] if (number := self._find(node)) else None

    def has_user(self, node: str, marks: Container[int]) -> bool:
        """Whether the source and the gate of some edge to the node both have one of the marks."""
        own, users = self._marks, self._index.adjacency.users(self._find(node))
        return any(link not in IDLE_LINKS and own[user] in marks and own[gate] in marks for user, link, gate in users)

    def _add(self, arcs: Iterable[Arc]) -> None:
        marks, plain, gated = self._marks, self._plain, self._gated
        for source, target, link, gate in arcs:
            if marks[target] or link in IDLE_LINKS:
                continue
            if marks[source] and marks[gate]:
                marks[target] = _FIRST
                if plain[target] or gated[target]:
                    self._waiting.mark_reachable(marks, (target,), _FIRST)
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

    def _awaited(self) -> list[int]:
        """The unmarked nodes that are the source or gate of a kept edge."""
        plain, gated = self._plain, self._gated
        return [node for node, mark in enumerate(self._marks) if not mark and (plain[node] or gated[node])]


def has_entry_points(index: Index) -> bool:
    return any(FIXED_NODES.index(ENTRY) in index.adjacency.of_file(path).sources for path in index.keys)
