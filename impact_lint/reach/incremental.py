"""Updates a group's bit sets after edges change, by the delete-and-rederive (DRed) algorithm.

Every bit that may have come through a removed edge is deleted, and those that another edge still supplies are derived
again. Only checking for another incoming edge would be wrong: in a cycle, the nodes would supply each other.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import cached_property

from impact_lint.graph.flow import Flow
from impact_lint.graph.nodes import FIXED_NODES
from impact_lint.reach.execution_graph import EdgeDelta, ExecutionGraph
from impact_lint.reach.tests import BitSets, Group, route_seeds

_FEW_STEPS = 1500
_MOST_STEPS = 40_000
_MOST_TRAVERSALS = 8
"""Beyond these limits, a full pass for the group costs little more."""


class _OverBudgetError(Exception):
    pass


class _Budget:
    def __init__(self, steps: int) -> None:
        self._steps = steps

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise _OverBudgetError


class _Bits(dict[int, int]):
    """A mutable overlay on stored bit sets, loaded on demand."""

    def __init__(self, stored: BitSets) -> None:
        super().__init__()
        self._stored = stored

    def __missing__(self, node: int) -> int:
        found = self[node] = self._stored[node]
        return found

    def passed(self, source: int, gate: int) -> int:
        return self[source] & self[gate] if gate else self[source]

    def changes(self) -> dict[int, int]:
        return {node: found for node, found in self.items() if found != self._stored[node]}


class IncrementalUpdate:
    """Applies one `EdgeDelta` to group after group. `graph` must already include the change."""

    def __init__(self, graph: ExecutionGraph, delta: EdgeDelta, *, surely: bool) -> None:
        self._graph = graph
        self._edges = graph.stored
        self._delta = delta
        self._surely = surely
        self._steps = _MOST_STEPS
        self._still_reached: dict[tuple[int, int], bytearray] = {}

    def apply(self, group: Group) -> bool:
        """False if the update is over budget. The group then needs a full pass."""
        routes = route_seeds(group.own)
        try:
            return self._update(group.own, {}) and (
                self._surely or (route_seeds(group.own) == routes and self._update(group.by_any_route, routes))
            )
        except _OverBudgetError:
            # The next group will probably be over budget too, so give up on it sooner.
            self._steps //= 4
            return False

    def _update(self, stored: BitSets, seeds: Mapping[int, int]) -> bool:
        bits, budget = _Bits(stored), _Budget(self._steps)
        deleted: dict[int, int] = defaultdict(int)
        for ends, targets in self._removed_targets.items():
            for node, lost in self._overdeleted(bits, ends, targets, budget).items():
                deleted[node] |= lost
        flows = list(self._delta.added)
        for node, lost in deleted.items():
            bits[node] = bits[node] & ~lost | seeds.get(node, 0)
            flows += self._graph.into(node)
        self._propagate(bits, flows, budget)
        return not (changes := bits.changes()) or stored.update(changes)

    @cached_property
    def _removed_targets(self) -> dict[tuple[int, int], list[int]]:
        """By source and gate."""
        targets = defaultdict(list)
        for source, target, gate in self._delta.removed:
            targets[source, gate].append(target)
        return targets

    @cached_property
    def _removed_successors(self) -> dict[int, list[tuple[int, int]]]:
        pairs = defaultdict(list)
        for source, target, gate in self._delta.removed:
            pairs[source].append((target, gate))
            pairs[gate].append((target, source))
        return pairs

    def _overdeleted(self, bits: _Bits, ends: tuple[int, int], targets: list[int], budget: _Budget) -> dict[int, int]:
        """For each node, the bits that may have come through the removed edges of one source and gate."""
        if not (passed := bits.passed(*ends)):
            return {}
        starts = dict.fromkeys(targets, passed)
        if ends not in self._still_reached:
            try:
                return self._delete_onwards(bits, starts, b"", _Budget(_FEW_STEPS), budget)
            except _OverBudgetError:
                if len(self._still_reached) == _MOST_TRAVERSALS:
                    raise
            # Nodes that the source still reaches keep its tests. Skipping them saves most of a large cycle.
            self._still_reached[ends] = bytearray(self._graph.size)
            self._edges.mark_reachable(self._still_reached[ends], self._dominators(ends))
        return self._delete_onwards(bits, starts, self._still_reached[ends], budget)

    def _dominators(self, ends: tuple[int, int]) -> set[int]:
        """The nodes, and those that every path to them passes, as far as single incoming edges show."""
        found, pending = {0}, list(ends)
        for node in pending:
            # A fixed node may be a seed, and so be reached without any edge.
            if node not in found and node >= len(FIXED_NODES) and len(incoming := set(self._graph.into(node))) == 1:
                source, _, gate = incoming.pop()
                pending += source, gate
            found.add(node)
        return found - {0}

    def _delete_onwards(
        self, bits: _Bits, starts: dict[int, int], safe: bytes | bytearray, *budgets: _Budget
    ) -> dict[int, int]:
        deleted: dict[int, int] = {}
        pending = deque(starts.items())
        while pending:
            node, arriving = pending.popleft()
            if not (safe and safe[node]) and (new := arriving & bits[node] & ~deleted.get(node, 0)):
                deleted[node] = deleted.get(node, 0) | new
                onward = [*self._successors(node), *self._removed_successors.get(node, ())]
                for budget in budgets:
                    budget.spend(len(onward))
                pending += [(target, new & bits[other] if other else new) for target, other in onward]
        return deleted

    def _propagate(self, bits: _Bits, flows: list[Flow], budget: _Budget) -> None:
        """Pushes bits along the edges, and onwards until nothing changes."""
        grown: dict[int, None] = {}
        while flows:
            budget.spend(len(flows))
            for source, target, gate in flows:
                if (passed := bits.passed(source, gate)) and passed & ~bits[target]:
                    bits[target] |= passed
                    grown[target] = None
            flows = [(node, target, other) for node in grown for target, other in self._successors(node)]
            grown.clear()

    def _successors(self, node: int) -> Iterator[tuple[int, int]]:
        yield from ((target, 0) for target in self._edges.plain[node])
        yield from self._edges.gated[node]
