"""The subgraph of `Link.RUNS` edges, along which test reach is computed. It is cached with that result."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, starmap
from struct import Struct
from typing import NamedTuple

from impact_lint.graph.flow import Flow, FlowGraph, outgoing
from impact_lint.graph.nodes import Link, attribute_hub, attribute_of, family_hub
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index
from impact_lint.store.blocks import Blocks

_INFLOW = Struct("II")
"""Source and gate."""
_FAMILY_HUB = family_hub("")


class EdgeDelta(NamedTuple):
    removed: list[Flow]
    added: list[Flow]


class ExecutionGraph:
    """Every edge that a test may follow, or with `surely` only the resolved ones."""

    def __init__(self, index: Index, *, surely: bool) -> None:
        self._index = index
        self.size = index.numbering.count
        self._deciding = Link.MAY_RUN if surely else Link.RUNS
        self._table = table = index.tables.reach(surely=surely)
        self._inflows = Blocks(table, "into", b"")
        self._plain = Blocks[list[int]](table, "plain", [])
        self._gated = Blocks[list[tuple[int, int]]](table, "gated", [])
        self.stored = FlowGraph(self._plain, self._gated)
        """Loaded lazily, a block at a time."""

    @cached_property
    def whole(self) -> FlowGraph:
        return FlowGraph(self._plain.read_all(self.size), self._gated.read_all(self.size))

    def into(self, target: int) -> list[Flow]:
        return [(source, target, gate) for source, gate in _INFLOW.iter_unpack(self._inflows[target])]

    def rebuild(self) -> None:
        size, graph, deciding = self.size, settled(self._index), self._deciding
        flows = [
            (source, target, gate) for source, target, link, gate in graph.everything() if link & deciding == Link.RUNS
        ]
        inflows, pack = [bytearray() for _ in range(size)], _INFLOW.pack
        for source, target, gate in flows:
            inflows[target] += pack(source, gate)
        plain, gated = outgoing(size, flows)
        self._inflows.write_all(inflows)
        self._plain.write_all(plain)
        self._gated.write_all(gated)
        self._table.put("patterns", graph.patterns_in_use(graph.patterns))
        self.whole = FlowGraph(plain, gated)

    def refresh(self, touched: Collection[int], *, keeps_old: bool) -> EdgeDelta:
        """Updates the edges that end at the `touched` nodes from the index. With `keeps_old`, none is removed."""
        balance, graph = Counter[Flow](), settled(self._index)
        nodes = set(map(self._index.numbering.names.__getitem__, touched))
        for target in {*touched, *self._answering(chain(self._with_other_families(nodes), self._rematched(nodes)))}:
            users = graph.numbered_users(target)
            after = Counter([(source, gate) for source, link, gate in users if link & self._deciding == Link.RUNS])
            before = Counter(_INFLOW.iter_unpack(self._inflows[target]))
            if keeps_old:
                after |= before
            if changed := dict(after.items() ^ before.items()):
                self._inflows.put(target, b"".join(starmap(_INFLOW.pack, after.elements())))
                for source, gate in changed:
                    balance[source, target, gate] = after[source, gate] - before[source, gate]
        self._patch(balance)
        for blocks in (self._inflows, self._plain, self._gated):
            blocks.flush()
        return EdgeDelta(list(-balance), list(+balance))

    def _with_other_families(self, touched: set[str]) -> list[int]:
        """The hubs of the attribute names that a class hierarchy began or ceased to define."""
        names = [attribute_of(node) for node in touched if node.startswith(_FAMILY_HUB)]
        return [self._index.numbering.find(attribute_hub(name)) for name in names]

    def _rematched(self, touched: set[str]) -> list[int]:
        """Records which name patterns are in use, and returns the hubs matched by those that came or went."""
        graph, before = settled(self._index), self._table.get("patterns") or set()
        after = before - touched | graph.patterns_in_use(touched & graph.patterns.keys())
        self._table.put("patterns", after)
        return [hub for pattern in before ^ after for hub in graph.hubs_matching(pattern)]

    def _answering(self, hubs: Iterable[int]) -> Iterator[int]:
        """The hubs, and the definitions of their names."""
        for hub in filter(None, hubs):
            yield hub
            yield from (target for target, _ in self._index.adjacency.answers(hub))

    def _patch(self, balance: Counter[Flow]) -> None:
        pairs: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        for (source, target, gate), change in balance.items():
            pairs[source][target, gate] += change
            if gate:
                pairs[gate][target, source] += change
        for node, counts in pairs.items():
            counts.update([*((target, 0) for target in self._plain[node]), *self._gated[node]])
            self._plain.put(node, [target for target, other in counts.elements() if not other])
            self._gated.put(node, [pair for pair in counts.elements() if pair[1]])
