"""Which tests reach each node: one pass over the whole graph, with two bits per test.

The lower bit says that the test may reach the node, and the upper that resolved links lead there.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from impact_lint.facts.records import HOLE
from impact_lint.graph.flow import FlowGraph
from impact_lint.graph.index import Index
from impact_lint.graph.names import incoming, settle
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, REQUEST, Link, attribute_hub, is_test, shard_of

MAYBE, SURELY = 1, 2
_FIRST_SEARCH = 200


def all_tests(index: Index) -> list[str]:
    """Every test's node, in the order of their ids."""
    files = sorted(filter(index.layout.is_collected, index.layout.test_files))
    return sorted(test for path in files for test in index.links(path).tests)


def maybe_mask(tests: int) -> int:
    return ((1 << 2 * tests) - 1) // 3


class Reach:
    """Kept in the cache, each distinct bit set once, and read a file's worth at a time."""

    def __init__(self, index: Index, bits: dict[str, int] | None = None) -> None:
        self._index = index
        self._bits = bits
        self._sets: dict[int, int] = {}

    @cached_property
    def tests(self) -> list[str]:
        found: list[str] = self._index.tables.reach.get("tests") or []
        return found

    @cached_property
    def maybe_mask(self) -> int:
        return maybe_mask(len(self.tests))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {test: 2 * number for number, test in enumerate(self.tests)}

    def bits(self, node: str) -> int:
        if is_test(node):
            return (MAYBE | SURELY) << self.positions[node]
        if self._bits is not None:
            return self._bits.get(node, 0)
        number = self._number(node)
        if number and number not in self._sets:
            packed = self._index.tables.reach.get(f"set {abs(number)}") or b""
            self._sets[number] = int.from_bytes(zlib.decompress(packed), "little")
        return self._sets.get(number, 0)

    def is_tested(self, node: str) -> bool:
        if self._bits is not None:
            return bool(self._bits.get(node, 0) >> 1 & self.maybe_mask)
        return self._number(node) > 0

    def _number(self, node: str) -> int:
        """Of the node's bit set: negative where it has no sure bit, and zero where it is empty."""
        return int((self._index.tables.reach.get(f"nodes {shard_of(node)}") or {}).get(node, 0))


def reach_of(index: Index) -> Reach:
    return index.once("reach", lambda: stored_reach(index) or _compute(index))


def stored_reach(index: Index) -> Reach | None:
    """The cached answer, if the edges that changed since could not have altered it."""
    shape = index.tables.reach.get("shape")
    if shape is None:
        return None
    reach = Reach(index)
    if shape == index.shape:
        return reach
    changes = index.edges_changed_since(shape)
    if changes is None:
        return None
    for source, target, link, gate, _ in (*changes[0], *changes[1]):
        if link == Link.FAMILY and reach.bits(attribute_hub(target.removeprefix("|="))):
            return None
        if link & Link.RUNS and (passed := reach.bits(source) & (reach.bits(gate) if gate else -1)):
            needed = passed & reach.maybe_mask if link & Link.WEAK else passed
            if (source, target, link, gate, 0) in changes[0] or needed & ~reach.bits(target):
                return None
        # A hub that had no edge of its own may now meet a pattern, which the stored sets know nothing of.
        if link & Link.RUNS and source[0] == "|" and any(HOLE in user for user, *_ in incoming(index, source)):
            return None
    return reach


def _compute(index: Index) -> Reach:
    tests = all_tests(index)
    bits: dict[str, int] = {}
    if tests:
        graph, mask = whole_graph(index, Link.RUNS), maybe_mask(len(tests))
        graph.spread(bits, {test: (MAYBE | SURELY) << 2 * number for number, test in enumerate(tests)}, mask)
        # A test that has an application or a client at hand, and names no route, may enter by any.
        unnamed = bits.get(CLIENT, 0) & mask & ~bits.get(NAMED_ROUTE, 0) & ~bits.get(ANY_ROUTE, 0)
        if unnamed:
            graph.spread(bits, {ANY_ROUTE: unnamed, REQUEST: unnamed}, mask)
    _store(index, tests, bits)
    return Reach(index, bits)


def whole_graph(index: Index, wanted: int, unwanted: Collection[int] = ()) -> FlowGraph:
    """The edges that have one of the `wanted` bits (or, given 0, any edge) and are none of the `unwanted` kinds."""
    graph = FlowGraph()
    outgoing, ends = graph.outgoing, set()
    for target, users in index.all_users():
        ends.add(target)
        for source, link, gate in settle(index, target, users):
            if link & wanted or (not wanted and link not in unwanted):
                is_weak = link & Link.WEAK != 0
                outgoing[source].append((target, gate, is_weak))
                if gate:
                    outgoing[gate].append((target, source, is_weak))
    for hub in [node for node in outgoing if node[0] == "|" and node not in ends]:
        for pattern, _, _ in settle(index, hub, ()):
            graph.add(pattern, hub, "", False)
    return graph


def _store(index: Index, tests: list[str], bits: dict[str, int]) -> None:
    table = index.tables.reach
    table.clear()
    table.put("tests", tests)
    if not index.is_saved_state:
        return
    sure = maybe_mask(len(tests)) << 1
    numbers: dict[bytes, int] = {}
    by_identity: dict[int, int] = {}
    shards: dict[str, dict[str, int]] = defaultdict(dict)
    for node, found in bits.items():
        if is_test(node):
            continue
        if (number := by_identity.get(id(found))) is None:
            packed = zlib.compress(found.to_bytes((found.bit_length() + 7) // 8, "little"), 1)
            if (number := numbers.get(packed)) is None:
                number = numbers[packed] = (len(numbers) + 1) * (1 if found & sure else -1)
                table.put(f"set {abs(number)}", packed)
            by_identity[id(found)] = number
        shards[shard_of(node)][node] = number
    for shard, found_in_shard in shards.items():
        table.put(f"nodes {shard}", found_in_shard)
    table.put("shape", index.shape)


def surely_reached(index: Index, nodes: Iterable[str]) -> set[str]:
    """Those of the nodes that some test reaches by resolved links alone.

    With no stored answer it searches backwards, in ever larger steps, and stops as soon as it knows.
    """
    wanted = set(nodes)
    if reach := index.memo.get("reach") or index.once("stored reach", lambda: stored_reach(index)):
        return {node for node in wanted if reach.is_tested(node)}
    graph, bits, tests = FlowGraph(), dict[str, int](), list[str]()
    edges: dict[str, list[str]] = {}
    budget = _FIRST_SEARCH
    while frontier := _unexplored(edges, [node for node in wanted if node not in bits], budget):
        while frontier and len(edges) < budget:
            following = []
            for node in frontier:
                if node not in edges:
                    edges[node] = _explore(index, graph, node)
                    following += edges[node]
                    tests += [node] if is_test(node) else []
            frontier = following
        graph.spread(bits, {test: 1 << number for number, test in enumerate(tests)}, 0)
        budget = 3 * len(edges)
    return wanted & bits.keys()


def _explore(index: Index, graph: FlowGraph, node: str) -> list[str]:
    needed = []
    for source, link, gate in incoming(index, node):
        if link & (Link.RUNS | Link.WEAK) == Link.RUNS:
            graph.add(source, node, gate, False)
            needed += [gate, source] if gate else [source]
    return needed


def _unexplored(edges: dict[str, list[str]], starts: list[str], most: int) -> list[str]:
    """The nearest nodes behind the starts whose own edges have not been read yet."""
    found, seen, queue = [], set(starts), sorted(starts)
    for node in queue:
        if node not in edges:
            found.append(node)
            if len(found) >= most + len(starts):
                break
        else:
            fresh = [source for source in edges[node] if source not in seen]
            seen.update(fresh)
            queue += fresh
    return found
