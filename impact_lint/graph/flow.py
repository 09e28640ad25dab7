"""Carries bit sets along edges until nothing changes. A gated edge passes only the bits that its gate has too."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from heapq import heapify, heappop, heappush
from operator import or_

Flow = tuple[str, str, bool]
"""Target, gate, and whether only the bits of `weak_mask` pass."""


_MOST_REMEMBERED = 5000


class _Sets:
    """Operations on bit sets that give one object for each distinct result, and remember intersections."""

    def __init__(self) -> None:
        self._distinct: dict[int, int] = {}
        # Keeping the operands keeps their identities from being reused.
        self._common: dict[tuple[int, int], tuple[int, int, int]] = {}

    def union(self, before: int, added: dict[int, int]) -> int:
        """`before` itself, if nothing is new."""
        merged = reduce(or_, added.values(), before) if before else reduce(or_, added.values())
        return before if merged == before else self._distinct.setdefault(merged, merged)

    def common(self, first: int, second: int) -> int:
        if not second or first is second:
            return second
        key = id(first), id(second)
        if (known := self._common.get(key)) is None:
            if len(self._common) > _MOST_REMEMBERED:
                self._common.clear()
            both = first & second
            both = first if both == first else second if both == second else both
            known = self._common[key] = both, first, second
        return known[0]


class FlowGraph:
    def __init__(self) -> None:
        self.outgoing: dict[str, list[Flow]] = defaultdict(list)

    def add(self, source: str, target: str, gate: str, is_weak: bool) -> None:
        self.outgoing[source].append((target, gate, is_weak))
        if gate:
            self.outgoing[gate].append((target, source, is_weak))

    def spread(self, bits: dict[str, int], seeds: Mapping[str, int], weak_mask: int) -> None:
        """Adds the seeds to `bits`, and all that follows from them.

        Sweeps in topological order visit a node outside any cycle once, however many paths lead to it.
        Most nodes end with one of a few large sets, so equal sets are shared and told apart by identity.
        """
        rank = self._ranks(seeds)
        nodes = list(rank)
        outgoing, get = self.outgoing, bits.get
        inboxes = {node: {id(seed): seed} for node, seed in seeds.items()}
        next_sweep = [rank[node] for node in seeds]
        while next_sweep:
            sweep, next_sweep = next_sweep, []
            heapify(sweep)
            sets = _Sets()
            while sweep:
                position = heappop(sweep)
                node = nodes[position]
                before = get(node, 0)
                if (strong := sets.union(before, inboxes.pop(node))) is before:
                    continue
                bits[node] = strong
                for target, gate, is_weak in outgoing.get(node, ()):
                    passed = sets.common(strong, get(gate, 0)) if gate else strong
                    if is_weak and passed:
                        passed = sets.common(passed, weak_mask)
                    if not passed or get(target) is passed:
                        continue
                    if inbox := inboxes.get(target):
                        inbox[id(passed)] = passed
                    else:
                        inboxes[target] = {id(passed): passed}
                        if (later := rank[target]) > position:
                            heappush(sweep, later)
                        else:
                            next_sweep.append(later)

    def flood(self, marks: dict[str, int], roots: Iterable[str], mark: int) -> None:
        """Gives the mark to all that the roots lead to and that has none yet. Any mark opens a gate."""
        pending = [root for root in roots if root not in marks]
        marks.update(dict.fromkeys(pending, mark))
        outgoing = self.outgoing
        while pending:
            for target, gate, _ in outgoing.get(pending.pop(), ()):
                if target not in marks and (not gate or gate in marks):
                    marks[target] = mark
                    pending.append(target)

    def _ranks(self, roots: Iterable[str]) -> dict[str, int]:
        """Reverse postorder of all that the roots lead to."""
        finished, seen, outgoing = [], set(), self.outgoing
        stack = [("", iter([(root, "", False) for root in roots]))]
        while stack:
            for target, _, _ in stack[-1][1]:
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(outgoing.get(target, ()))))
                    break
            else:
                finished.append(stack.pop()[0])
        return {node: position for position, node in enumerate(reversed(finished))}
