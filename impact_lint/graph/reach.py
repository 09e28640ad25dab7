"""Which tests reach each node, as a bit set for each node with a bit for each test.

The tests are cut into groups, in the order of their ids. That keeps the sets short, lets workers share the job, and
confines the work after an edit to the groups that it concerns.
"""

import os
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial, reduce
from itertools import accumulate, count
from operator import or_
from typing import Any, Final, NamedTuple

from impact_lint.graph.flow import ByNumber, FlowGraph
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, REQUEST
from impact_lint.store.blocks import Blocks
from impact_lint.store.table import Table

MOST_TESTS_IN_GROUP = 4000
_SETS_IN_BLOCK = 64
_FEWEST_NODES_FOR_WORKERS = 100_000
_Packed = tuple[bytes, list[int]]


class Way:
    """How a test reaches a node."""

    MAYBE: Final = 0
    SURELY: Final = 1  # By resolved links alone.
    BY_ANY_ROUTE: Final = 2  # A test that has an application or a client at hand, and names no route, may enter by any.


class Plane:
    """One group's bit sets for one `Way`. A node holds the position of its set, and nodes share equal sets."""

    def __init__(self, table: Table[Any], name: str) -> None:
        self._table = table
        self._name = name
        self.sets = Blocks(table, f"sets {name}", 0, _SETS_IN_BLOCK)

    @cached_property
    def _positions(self) -> Sequence[int]:
        return memoryview(self._table.blob(f"positions {self._name}") or b"").cast("I")

    @property
    def _set_count(self) -> int:
        return self._table.get(f"count {self._name}") or 1

    def position(self, node: int) -> int:
        """Zero for the empty set."""
        return self._positions[node] if node < len(self._positions) else 0

    def __getitem__(self, node: int) -> int:
        return self.sets[self.position(node)]

    def union(self, nodes: Iterable[int]) -> int:
        return reduce(or_, map(self.sets.__getitem__, set(map(self.position, nodes))), 0)

    def fill(self, positions: bytes, sets: list[int]) -> None:
        self.sets.write_all(sets, self._set_count)
        self._keep(positions, len(sets))

    def amend(self, bits: dict[int, int]) -> bool:
        """False once the sets that no node holds any longer are worth a fresh pass."""
        positions = array("I", self._positions)
        positions.extend([0] * (max(bits) + 1 - len(positions)))
        fresh = dict(zip(set(bits.values()) - {0}, count(self._set_count), strict=False))
        for found, position in fresh.items():
            self.sets.put(position, found)
        for node, found in bits.items():
            positions[node] = fresh.get(found, 0)
        self.sets.flush()
        self._keep(positions.tobytes(), self._set_count + len(fresh))
        return self._set_count <= len(positions) + MOST_TESTS_IN_GROUP

    def _keep(self, positions: bytes, set_count: int) -> None:
        self._table.put_blob(f"positions {self._name}", positions or None)
        self._table.put_blob(f"count {self._name}", None)
        if set_count:
            self._table.put(f"count {self._name}", set_count)
        vars(self).pop("_positions", None)


class Group:
    def __init__(self, table: Table[Any], name: str, size: int, is_stale: bool) -> None:
        self._table = table
        self.name = name
        self.size = size
        self.is_stale = is_stale
        """Its sets are not those of the present graph and tests."""
        self.planes = [Plane(table, f"{name} {way}") for way in (Way.MAYBE, Way.SURELY, Way.BY_ANY_ROUTE)]

    @property
    def tests(self) -> list[str]:
        return self._table.get(f"tests {self.name}") or []

    def discard(self) -> None:
        self._table.put_blob(f"tests {self.name}", None)
        for plane in self.planes:
            plane.fill(b"", [])

    def serving(self, surely: bool) -> list[Plane]:
        return [self.planes[way] for way in ((Way.SURELY,) if surely else (Way.MAYBE, Way.BY_ANY_ROUTE))]


def new_groups(table: Table[Any], tests: list[str]) -> list[Group]:
    """As few as will hold the tests, of even size, and still to be worked out."""
    groups, parts = [], -(-len(tests) // MOST_TESTS_IN_GROUP)
    for part in range(parts):
        own = tests[len(tests) * part // parts : len(tests) * (part + 1) // parts]
        groups.append(Group(table, os.urandom(6).hex(), len(own), is_stale=True))
        table.put(f"tests {groups[-1].name}", own)
    return groups


class Reach:
    def __init__(self, index: Index, groups: list[Group]) -> None:
        self._find = index.numbering.find
        self.groups = groups

    @cached_property
    def tests(self) -> list[str]:
        """Every test's node, in the order of their ids. A test's position is that of its bit."""
        return [test for group in self.groups for test in group.tests]

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.tests, count(), strict=False))

    def bits(self, nodes: Iterable[str], *, surely: bool = False) -> int:
        """The tests that may reach any of the nodes, or that surely do."""
        numbers = list(map(self._find, nodes))
        starts = accumulate((group.size for group in self.groups), initial=0)
        planes = [
            (plane, start) for group, start in zip(self.groups, starts, strict=False) for plane in group.serving(surely)
        ]
        return reduce(or_, [plane.union(numbers) << start for plane, start in planes], 0)

    def reached_by(self, test: str, *, surely: bool) -> Callable[[str], bool]:
        position = self.positions[test]
        for group in self.groups:
            if position < group.size:
                break
            position -= group.size
        planes = group.serving(surely)
        return lambda node: any(plane[self._find(node)] >> position & 1 for plane in planes)

    def tested(self, nodes: Iterable[str]) -> set[str]:
        """Those of the nodes that a test surely reaches, as far as the groups that are up to date know."""
        untested = numbered = {node: self._find(node) for node in nodes}
        for group in self.groups:
            if untested and not group.is_stale:
                position = group.planes[Way.SURELY].position
                untested = {node: number for node, number in untested.items() if not position(number)}
        return numbered.keys() - untested.keys()


class Fallback(NamedTuple):
    """The numbers of the hubs that decide which tests go `BY_ANY_ROUTE`, and of those that they then reach."""

    client: int
    named_route: int
    any_route: int
    request: int

    @staticmethod
    def of(index: Index) -> "Fallback":
        return Fallback(*map(index.numbering.find, (CLIENT, NAMED_ROUTE, ANY_ROUTE, REQUEST)))

    def seeds(self, maybe: ByNumber[int]) -> dict[int, int]:
        unnamed = maybe[self.client] & ~maybe[self.named_route] & ~maybe[self.any_route]
        return {self.any_route: unnamed, self.request: unnamed}


def all_tests(index: Index) -> list[str]:
    return sorted(test for path in index.layout.test_files for test in index.links(path).tests)


def work_out(index: Index, groups: list[Group], maybe: FlowGraph, surely: FlowGraph) -> None:
    """Makes the whole pass for some groups."""
    from impact_lint.graph.workers import map_jobs

    tests = [list(map(index.numbering.find, group.tests)) for group in groups]
    jobs = [(numbers, is_sure) for is_sure in (False, True) for numbers in tests]
    spread = partial(_spread, index.numbering.count, Fallback.of(index), (maybe, surely))
    packed = list(map_jobs(spread, jobs, is_large=index.numbering.count * len(groups) > _FEWEST_NODES_FOR_WORKERS))
    for group, (may, by_any_route), (sure,) in zip(groups, packed, packed[len(groups) :], strict=False):
        for plane, filling in zip(group.planes, (may, sure, by_any_route), strict=True):
            plane.fill(*filling)
        group.is_stale = False


def _spread(size: int, fallback: Fallback, graphs: Sequence[FlowGraph], job: tuple[list[int], bool]) -> list[_Packed]:
    tests, surely = job
    seeds = {test: 1 << position for position, test in enumerate(tests)}
    bits = graphs[surely].spread(size, seeds)
    if surely:
        return [_pack(bits)]
    routes = fallback.seeds(bits)
    if not (unnamed := routes[fallback.any_route]):
        return [_pack(bits), (b"", [0])]
    seeds = {test: bit for test, bit in seeds.items() if bit & unnamed}
    return [_pack(bits), _pack(graphs[surely].spread(size, seeds | routes))]


def _pack(bits: list[int]) -> _Packed:
    """Each node's position among the distinct sets, and those sets. Hashing a set costs more than all else here."""
    distinct = {0: 0}
    by_identity = dict(zip(map(id, bits), bits, strict=True))
    positions = {identity: distinct.setdefault(found, len(distinct)) for identity, found in by_identity.items()}
    return array("I", list(map(positions.__getitem__, map(id, bits)))).tobytes(), list(distinct)
