"""Which tests reach each node, as a bit set for each node with a bit for each test.

The tests are cut into groups, in the order of their ids. That keeps the sets short, lets workers share the job, and
confines the work after an edit to the groups that it concerns.
"""

import os
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import count
from operator import or_
from typing import Any

from impact_lint.graph.flow import ByNumber, FlowGraph
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, FIXED_NODES, NAMED_ROUTE, REQUEST, path_of
from impact_lint.index.index import Index
from impact_lint.store.blocks import Blocks
from impact_lint.store.table import Table

MOST_TESTS_IN_GROUP = 4000
_SETS_IN_BLOCK = 64
_FEWEST_NODES_FOR_WORKERS = 100_000
_Packed = tuple[bytes, list[int]]


class BitSets:
    """A stored bit set for each node. Equal sets are stored once, and each node holds an index into them."""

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

    def update(self, bits: dict[int, int]) -> bool:
        """Changes some nodes' sets. False once so many sets are unused that a full pass is worth it."""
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
        """Whether the sets are out of date and need a full pass."""
        self.own = BitSets(table, f"own {name}")
        self.by_any_route = BitSets(table, f"by any route {name}")
        """The bits that come from `route_seeds`. Kept apart, because naming a route in a test removes them."""

    @property
    def tests(self) -> list[str]:
        return self._table.get(f"tests {self.name}") or []

    def discard(self) -> None:
        self._table.put_blob(f"tests {self.name}", None)
        for stored in (self.own, self.by_any_route):
            stored.fill(b"", [])

    def bits(self, nodes: list[int]) -> int:
        return self.own.union(nodes) | self.by_any_route.union(nodes)


def new_groups(table: Table[Any], tests: list[str]) -> list[Group]:
    """Splits the tests evenly into as few groups as possible. The groups start stale."""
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

    def bits(self, nodes: Iterable[str]) -> int:
        """The tests that reach any of the nodes."""
        numbers, bits = list(map(self._find, nodes)), 0
        for group in reversed(self.groups):
            bits = bits << group.size | group.bits(numbers)
        return bits

    def count_by_file(self, nodes: Iterable[str]) -> Counter[str]:
        """How many tests of each file reach the nodes. Much faster than listing the tests."""
        digits, counts, end = f"{self.bits(nodes):b}"[::-1], Counter[str](), 0
        while (start := digits.find("1", end)) >= 0:
            path, end = self._file_ends[start]
            counts[path] = digits.count("1", start, end)
        return counts

    @cached_property
    def _file_ends(self) -> list[tuple[str, int]]:
        """For each test, its file and the position after that file's last test."""
        files = list(map(path_of, self.tests))
        return list(map({path: (path, end) for end, path in enumerate(files, 1)}.__getitem__, files))

    def reached_by(self, test: str) -> Callable[[str], bool]:
        group = next(group for group in self.groups if test <= group.tests[-1])
        position = bisect_left(group.tests, test)
        return lambda node: bool(group.bits([self._find(node)]) >> position & 1)

    def among(self, nodes: Iterable[str]) -> set[str]:
        """The nodes that some test of an up-to-date group reaches, not counting `by_any_route`."""
        unreached = numbered = {node: self._find(node) for node in nodes}
        for group in self.groups:
            if unreached and not group.is_stale:
                unreached = {node: number for node, number in unreached.items() if not group.own.position(number)}
        return numbered.keys() - unreached.keys()


def route_seeds(bits: ByNumber[int]) -> dict[int, int]:
    """A test that uses a web application or client, and names no route, may request any route."""
    client, named, any_route, request = map(FIXED_NODES.index, (CLIENT, NAMED_ROUTE, ANY_ROUTE, REQUEST))
    unnamed = bits[client] & ~bits[named] & ~bits[any_route]
    return {any_route: unnamed, request: unnamed} if unnamed else {}


def all_tests(index: Index) -> list[str]:
    return sorted(test for path in index.layout.test_files for test in index.links(path).tests)


def compute_reach(index: Index, groups: list[Group], graph: FlowGraph, *, surely: bool) -> None:
    """Computes the bit sets of some groups from scratch."""
    from impact_lint.index.workers import map_jobs

    size, find = index.numbering.count, index.numbering.find
    tests = [list(map(find, group.tests)) for group in groups]

    def propagate(numbers: list[int]) -> tuple[_Packed, _Packed]:
        seeds = {test: 1 << position for position, test in enumerate(numbers)}
        bits = graph.propagate(size, seeds)
        if surely or not (routes := route_seeds(bits)):
            return _pack(bits), (b"", [])
        unnamed = max(routes.values())
        return _pack(bits), _pack(
            graph.propagate(size, {test: bit for test, bit in seeds.items() if bit & unnamed} | routes)
        )

    packed = map_jobs(propagate, tests, is_large=size * len(groups) > _FEWEST_NODES_FOR_WORKERS)
    for group, (own, by_any_route) in zip(groups, packed, strict=True):
        group.own.fill(*own)
        group.by_any_route.fill(*by_any_route)
        group.is_stale = False


def _pack(bits: list[int]) -> _Packed:
    """Each node's index among the distinct sets, and those sets. Hashing is slow, so identity is tried first."""
    distinct = {0: 0}
    by_identity = dict(zip(map(id, bits), bits, strict=True))
    positions = {identity: distinct.setdefault(found, len(distinct)) for identity, found in by_identity.items()}
    return array("I", list(map(positions.__getitem__, map(id, bits)))).tobytes(), list(distinct)
