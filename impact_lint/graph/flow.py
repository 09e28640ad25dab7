"""Data-flow propagation of bit sets to a fixed point. A gated edge passes only the bits that its gate also has."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import compress
from operator import or_
from typing import NamedTuple, Protocol, TypeVar

Flow = tuple[int, int, int]
"""Source, target and gate, by number."""
Item_co = TypeVar("Item_co", covariant=True)
_FORWARD_SWEEPS = 8


class ByNumber(Protocol[Item_co]):
    def __getitem__(self, number: int, /) -> Item_co: ...


class FlowGraph(NamedTuple):
    plain: ByNumber[Sequence[int]]
    gated: ByNumber[Sequence[tuple[int, int]]]
    """Pairs of a target and the other node that must be reached. Each edge is listed under its source and its gate."""

    def mark_reachable(self, marks: bytearray, roots: Iterable[int], mark: int = 1) -> None:
        """Marks the unmarked nodes that the roots reach. A gate is open if it has any mark."""
        plain, gated = self
        found = list(roots)
        for root in found:
            marks[root] = marks[root] or mark
        for node in found:
            for target in plain[node]:
                if not marks[target]:
                    marks[target] = mark
                    found.append(target)
            for target, other in gated[node]:
                if marks[other] and not marks[target]:
                    marks[target] = mark
                    found.append(target)

    def propagate(self, size: int, seeds: Mapping[int, int]) -> list[int]:
        """Each node's bits at the fixed point. Sweeping in topological order visits a node outside cycles once."""
        plain, gated = self
        bits = [0] * size
        inboxes: list[list[int] | None] = [None] * size
        for node, seed in seeds.items():
            inboxes[node] = [seed]
        order, sweeps = self._order(size, seeds), 0
        while any(inboxes):
            if (sweeps := sweeps + 1) > _FORWARD_SWEEPS:
                # Along back edges bits move one step per sweep, so alternate the direction once it is slow.
                order.reverse()
            for node in order:
                if (inbox := inboxes[node]) is None:
                    continue
                inboxes[node], before, after = None, bits[node], inbox[-1]
                if before or len(inbox) > 1:
                    merged = reduce(or_, inbox, before)
                    if merged == before:
                        continue
                    # Reuse the same int object where possible: it saves memory, and `is` can skip duplicates.
                    after = after if merged == after else merged
                bits[node] = after
                for target in plain[node]:
                    if (inbox := inboxes[target]) is None:
                        inboxes[target] = [after]
                    elif inbox[-1] is not after:
                        inbox.append(after)
                for target, other in gated[node]:
                    if passed := after & bits[other]:
                        if (inbox := inboxes[target]) is None:
                            inboxes[target] = [passed]
                        else:
                            inbox.append(passed)
        return bits

    def _order(self, size: int, roots: Iterable[int]) -> list[int]:
        """Reverse postorder of all that the roots lead to. A gated edge is followed from the later of its two ends."""
        plain, gated = self
        finished, seen = [], [False] * size
        stack = [(0, iter(roots))]
        while stack:
            for node in stack[-1][1]:
                if not seen[node]:
                    seen[node] = True
                    following = plain[node]
                    if pairs := gated[node]:
                        following = [*following, *[target for target, other in pairs if seen[other]]]
                    if following:
                        stack.append((node, iter(following)))
                        break
                    finished.append(node)
            else:
                finished.append(stack.pop()[0])
        return finished[-2::-1]


def flow_graph(size: int, flows: Iterable[Flow]) -> FlowGraph:
    return FlowGraph(*outgoing(size, flows))


def outgoing(size: int, flows: Iterable[Flow]) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
    plain: list[list[int]] = [[] for _ in range(size)]
    gated: list[list[tuple[int, int]]] = [[] for _ in range(size)]
    for source, target, gate in flows:
        if gate:
            gated[source].append((target, gate))
            gated[gate].append((target, source))
        else:
            plain[source].append(target)
    return plain, gated


def members(bits: int, candidates: Iterable[str]) -> Iterator[str]:
    """The candidates whose bit is set: `members(0b101, "abc")` gives `a` and `c`."""
    return compress(candidates, f"{bits:b}".encode()[::-1].replace(b"0", b"\0"))
