"""Carries bit sets along edges until nothing changes. A gated edge passes only the bits that its gate has too."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from heapq import heapify, heappop, heappush

Flow = tuple[str, str, bool]
"""Target, gate, and whether only the bits of `weak_mask` pass."""


class FlowGraph:
    def __init__(self) -> None:
        self.outgoing: dict[str, list[Flow]] = defaultdict(list)

    def add(self, source: str, target: str, gate: str, is_weak: bool) -> None:
        self.outgoing[source].append((target, gate, is_weak))
        if gate:
            self.outgoing[gate].append((target, source, is_weak))

    def spread(self, bits: dict[str, int], seeds: Mapping[str, int], weak_mask: int) -> None:
        """Adds the seeds to `bits`, and all that follows from them."""
        rank = self._ranks(seeds)
        nodes = list(rank)
        outgoing, get = self.outgoing, bits.get
        for node, seed in seeds.items():
            bits[node] = get(node, 0) | seed
        # Sweeps in topological order visit a node outside any cycle once, however many paths lead to it.
        waiting = {rank[node] for node in seeds}
        next_sweep = list(waiting)
        while next_sweep:
            sweep, next_sweep = next_sweep, []
            heapify(sweep)
            while sweep:
                position = heappop(sweep)
                waiting.remove(position)
                strong = bits[nodes[position]]
                weak = strong & weak_mask
                for target, gate, is_weak in outgoing.get(nodes[position], ()):
                    passed = weak if is_weak else strong
                    if gate and not (passed := passed & get(gate, 0)):
                        continue
                    before = get(target)
                    if before is None:
                        bits[target] = passed
                    elif before is passed or (after := before | passed) == before:
                        continue
                    else:
                        bits[target] = after
                    if (later := rank[target]) not in waiting:
                        waiting.add(later)
                        if later > position:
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
