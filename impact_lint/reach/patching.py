"""Carries a change of edges into a group's bit sets, without a new pass over the whole graph.

Bits that may have come through a removed edge are taken out, and then whatever still has a way in is put back. Merely
asking whether another edge still brings them would let a cycle keep itself alive.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import cached_property

from impact_lint.graph.flow import Flow
from impact_lint.graph.nodes import FIXED_NODES
from impact_lint.reach.runs import Difference, Runs
from impact_lint.reach.tests import Group, Plane, route_seeds

_FEW_STEPS = 1500
_MOST_STEPS = 40_000
_MOST_FLOODS = 8
"""Past these, a new pass for the group costs little more."""


class _TooFarError(Exception):
    pass


class _Budget:
    def __init__(self, steps: int) -> None:
        self._steps = steps

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise _TooFarError


class _Bits(dict[int, int]):
    """A plane's sets as far as they have been looked at, to be changed at will."""

    def __init__(self, plane: Plane) -> None:
        super().__init__()
        self._plane = plane

    def __missing__(self, node: int) -> int:
        found = self[node] = self._plane[node]
        return found

    def passed(self, source: int, gate: int) -> int:
        return self[source] & self[gate] if gate else self[source]

    def changes(self) -> dict[int, int]:
        return {node: found for node, found in self.items() if found != self._plane[node]}


class Mender:
    """`runs` is already as the graph is now."""

    def __init__(self, runs: Runs, difference: Difference, *, surely: bool) -> None:
        self._runs = runs
        self._graph = runs.stored
        self._difference = difference
        self._surely = surely
        self._steps = _MOST_STEPS
        self._floods: dict[tuple[int, int], bytearray] = {}

    def mend(self, group: Group) -> bool:
        """False if the change goes too far. The group's sets are then of no use."""
        routes = route_seeds(group.own)
        try:
            return self._carry_into(group.own, {}) and (
                self._surely or (route_seeds(group.own) == routes and self._carry_into(group.by_any_route, routes))
            )
        except _TooFarError:
            # What goes too far for one group mostly does for the next.
            self._steps //= 4
            return False

    def _carry_into(self, plane: Plane, seeds: Mapping[int, int]) -> bool:
        bits, budget = _Bits(plane), _Budget(self._steps)
        doubts: dict[int, int] = defaultdict(int)
        for ends, targets in self._lost_targets.items():
            for node, doubted in self._doubts(bits, ends, targets, budget).items():
                doubts[node] |= doubted
        flows = list(self._difference.added)
        for node, doubted in doubts.items():
            bits[node] = bits[node] & ~doubted | seeds.get(node, 0)
            flows += self._runs.into(node)
        self._carry(bits, flows, budget)
        return not (changes := bits.changes()) or plane.amend(changes)

    @cached_property
    def _lost_targets(self) -> dict[tuple[int, int], list[int]]:
        """By source and gate."""
        targets = defaultdict(list)
        for source, target, gate in self._difference.removed:
            targets[source, gate].append(target)
        return targets

    @cached_property
    def _lost_ways_on(self) -> dict[int, list[tuple[int, int]]]:
        pairs = defaultdict(list)
        for source, target, gate in self._difference.removed:
            pairs[source].append((target, gate))
            pairs[gate].append((target, source))
        return pairs

    def _doubts(self, bits: _Bits, ends: tuple[int, int], targets: list[int], budget: _Budget) -> dict[int, int]:
        """For each node, the bits that may have come through the removed edges of one source and gate."""
        if not (passed := bits.passed(*ends)):
            return {}
        starts = dict.fromkeys(targets, passed)
        if ends not in self._floods:
            try:
                return self._follow(bits, starts, b"", _Budget(_FEW_STEPS), budget)
            except _TooFarError:
                if len(self._floods) == _MOST_FLOODS:
                    raise
            # Whatever the source still leads to keeps the source's tests. That is most of a large cycle.
            self._floods[ends] = bytearray(self._runs.size)
            self._graph.flood(self._floods[ends], self._passed_on_the_way(ends))
        return self._follow(bits, starts, self._floods[ends], budget)

    def _passed_on_the_way(self, ends: tuple[int, int]) -> set[int]:
        """The nodes, and those that a test cannot reach them without."""
        found, pending = {0}, list(ends)
        for node in pending:
            # A fixed node may be a seed, which is reached with no edge.
            if node not in found and node >= len(FIXED_NODES) and len(ways_in := set(self._runs.into(node))) == 1:
                pending += ways_in.pop()[::2]
            found.add(node)
        return found - {0}

    def _follow(
        self, bits: _Bits, starts: dict[int, int], safe: bytes | bytearray, *budgets: _Budget
    ) -> dict[int, int]:
        doubts: dict[int, int] = {}
        pending = deque(starts.items())
        while pending:
            node, arriving = pending.popleft()
            if not (safe and safe[node]) and (new := arriving & bits[node] & ~doubts.get(node, 0)):
                doubts[node] = doubts.get(node, 0) | new
                onward = [*self._ways_on(node), *self._lost_ways_on.get(node, ())]
                for budget in budgets:
                    budget.spend(len(onward))
                pending += [(target, new & bits[other] if other else new) for target, other in onward]
        return doubts

    def _carry(self, bits: _Bits, flows: list[Flow], budget: _Budget) -> None:
        """Pushes bits along the edges and onwards."""
        grown: dict[int, None] = {}
        while flows:
            budget.spend(len(flows))
            for source, target, gate in flows:
                if (passed := bits.passed(source, gate)) and passed & ~bits[target]:
                    bits[target] |= passed
                    grown[target] = None
            flows = [(node, target, other) for node in grown for target, other in self._ways_on(node)]
            grown.clear()

    def _ways_on(self, node: int) -> Iterator[tuple[int, int]]:
        yield from ((target, 0) for target in self._graph.plain[node])
        yield from self._graph.gated[node]
