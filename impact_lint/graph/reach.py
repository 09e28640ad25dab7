"""Which tests reach each node: one pass over the whole graph, with two bits per test.

The lower bit says that the test may reach the node, and the upper that resolved links lead there.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from impact_lint.graph.flow import Flow, FlowGraph
from impact_lint.graph.index import Index
from impact_lint.graph.names import settle
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, REQUEST, Link, is_test, shard_of

MAYBE, SURELY = 1, 2


class Reach:
    """Read from the cache a file's worth at a time, under the sets in `known`, which are newer."""

    def __init__(self, index: Index, known: dict[str, int], *, is_complete: bool) -> None:
        self._table = index.tables.reach
        self.known = known
        self._is_complete = is_complete
        self._sets = {0: 0}

    @cached_property
    def tests(self) -> list[str]:
        """Every test's node, in the order of their ids."""
        return self._table.get("tests") or []

    @cached_property
    def maybe_mask(self) -> int:
        return _maybe_mask(len(self.tests))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {test: 2 * number for number, test in enumerate(self.tests)}

    def bits(self, node: str) -> int:
        if is_test(node):
            return (MAYBE | SURELY) << self.positions[node]
        if self._is_complete or node in self.known:
            return self.known.get(node, 0)
        number = self._number(node)
        if number not in self._sets:
            self._sets[number] = int.from_bytes(zlib.decompress(self._table.get(f"set {number}") or b""), "little")
        return self._sets[number]

    def is_tested(self, node: str) -> bool:
        if self._is_complete or node in self.known:
            return bool(self.known.get(node, 0) >> 1 & self.maybe_mask)
        return self._number(node) > 0

    def _number(self, node: str) -> int:
        """Of the node's bit set: negative where it has no sure bit, and zero where it is empty."""
        return int((self._table.get(f"nodes {shard_of(node)}") or {}).get(node, 0))

    def flows_from(self, node: str) -> list[Flow]:
        """The edges that the stored sets were carried along."""
        found: list[Flow] = (self._table.get(f"flows {shard_of(node)}") or {}).get(node, [])
        return found


def _maybe_mask(tests: int) -> int:
    return ((1 << 2 * tests) - 1) // 3


def all_tests(index: Index) -> list[str]:
    files = sorted(filter(index.layout.is_collected, index.layout.test_files))
    return sorted(test for path in files for test in index.links(path).tests)


def compute_reach(index: Index) -> Reach:
    tests = all_tests(index)
    bits: dict[str, int] = {}
    graph, mask = whole_graph(index, Link.RUNS) if tests else FlowGraph(), _maybe_mask(len(tests))
    graph.spread(bits, {test: (MAYBE | SURELY) << 2 * number for number, test in enumerate(tests)}, mask)
    # A test that has an application or a client at hand, and names no route, may enter by any.
    if unnamed := bits.get(CLIENT, 0) & mask & ~bits.get(NAMED_ROUTE, 0) & ~bits.get(ANY_ROUTE, 0):
        graph.spread(bits, {ANY_ROUTE: unnamed, REQUEST: unnamed}, mask)
    index.tables.reach.clear()
    index.tables.reach.put("tests", tests)
    if index.is_saved_state:
        _store(index, graph, bits, mask << 1)
    return Reach(index, bits, is_complete=True)


def whole_graph(index: Index, wanted: int) -> FlowGraph:
    """The edges that have one of the `wanted` bits; given 0, all that keep their target alive."""
    graph = FlowGraph()
    outgoing, hubs_with_users = graph.outgoing, set()
    for target, users in index.all_users():
        if target[0] == "|":
            hubs_with_users.add(target)
        # How sure a link by name is matters to tests, and not to what is alive.
        for source, link, gate in settle(index, target, users) if wanted or target[0] == "|" else users:
            if link & wanted or (not wanted and link != Link.IMPORTS and link != Link.FAMILY):
                is_weak = link & Link.WEAK != 0
                outgoing[source].append((target, gate, is_weak))
                if gate:
                    outgoing[gate].append((target, source, is_weak))
    for hub in [node for node in outgoing if node[0] == "|" and node not in hubs_with_users]:
        for pattern, _, _ in settle(index, hub, ()):
            graph.add(pattern, hub, "", False)
    return graph


def _store(index: Index, graph: FlowGraph, bits: dict[str, int], sure_mask: int) -> None:
    """Each distinct set is written once."""
    table = index.tables.reach
    numbers: dict[int, int] = {}
    by_identity: dict[int, int] = {}
    for found in {id(found): found for node, found in bits.items() if not is_test(node)}.values():
        if (number := numbers.get(found)) is None:
            number = numbers[found] = (len(numbers) + 1) * (1 if found & sure_mask else -1)
            table.put(f"set {number}", zlib.compress(found.to_bytes((found.bit_length() + 7) // 8, "little"), 1))
        by_identity[id(found)] = number
    numbered = ((node, by_identity[id(found)]) for node, found in bits.items() if not is_test(node))
    for prefix, entries in (("nodes", numbered), ("flows", graph.outgoing.items())):
        for shard, part in _by_shard(entries).items():
            table.put(f"{prefix} {shard}", part)
    table.put("shape", index.shape)


def _by_shard(entries: Iterable[tuple[str, object]]) -> dict[str, dict[str, object]]:
    shards: dict[str, dict[str, object]] = defaultdict(dict)
    for node, value in entries:
        shards[shard_of(node)][node] = value
    return shards
