"""The edges that a test's run follows, kept beside the test reach that was worked out along them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import starmap
from struct import Struct
from typing import NamedTuple

from impact_lint.graph.flow import Flow, FlowGraph, outgoing
from impact_lint.graph.index import Index
from impact_lint.graph.names import matches_pattern, settled
from impact_lint.graph.nodes import Link, attribute_hub, family_hub, is_hub
from impact_lint.store.blocks import Blocks

_INFLOW = Struct("II?")
"""Source, gate, and whether the link is resolved."""
_FAMILY_HUB = family_hub("")


class Difference(NamedTuple):
    removed: list[Flow]
    added: list[Flow]


class Runs:
    """Two graphs: all that a test may run, and with `surely` only what resolved links lead to."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._table = table = index.tables.reach
        self._inflows = Blocks(table, "into", b"")
        self._plain = [Blocks[list[int]](table, f"plain {surely}", []) for surely in (False, True)]
        self._gated = [Blocks[list[tuple[int, int]]](table, f"gated {surely}", []) for surely in (False, True)]
        self._whole: dict[bool, FlowGraph] = {}

    def stored(self, surely: bool) -> FlowGraph:
        """Read as far as it is followed."""
        return FlowGraph(self._plain[surely], self._gated[surely])

    def whole(self, surely: bool) -> FlowGraph:
        if surely not in self._whole:
            size = self._index.numbering.count
            self._whole[surely] = FlowGraph(self._plain[surely].read_all(size), self._gated[surely].read_all(size))
        return self._whole[surely]

    def into(self, target: int, surely: bool) -> list[Flow]:
        inflows = _INFLOW.iter_unpack(self._inflows[target])
        return [(source, target, gate) for source, gate, is_sure in inflows if is_sure or not surely]

    def rebuild(self) -> None:
        size, graph, pack = self._index.numbering.count, settled(self._index), _INFLOW.pack
        inflows = [bytearray() for _ in range(size)]
        flows: tuple[list[Flow], list[Flow]] = [], []
        for source, target, link, gate in graph.everything():
            if link & Link.RUNS:
                flows[False].append(flow := (source, target, gate))
                if is_sure := not link & Link.WEAK:
                    flows[True].append(flow)
                inflows[target] += pack(source, gate, is_sure)
        self._inflows.write_all(inflows)
        for surely in (False, True):
            plain, gated = outgoing(size, flows[surely])
            self._plain[surely].write_all(plain)
            self._gated[surely].write_all(gated)
            self._whole[surely] = FlowGraph(plain, gated)
        self._table.put("patterns", graph.patterns)

    def follow(self, touched: Collection[int]) -> list[Difference]:
        """Takes in the index's changes, given the ends of the edges that came and went. One result for each graph."""
        balances, graph = [Counter[Flow](), Counter[Flow]()], settled(self._index)
        for target in {*touched, *self._answering(self._resettled(touched))}:
            users = graph.numbered_users(target)
            after = Counter([(source, gate, not link & Link.WEAK) for source, link, gate in users if link & Link.RUNS])
            before = Counter(_INFLOW.iter_unpack(self._inflows[target]))
            if changed := {inflow for inflow, _ in after.items() ^ before.items()}:
                self._inflows.put(target, b"".join(starmap(_INFLOW.pack, after.elements())))
            for source, gate, is_sure in changed:
                for balance in balances[: 1 + is_sure]:
                    balance[source, target, gate] += after[source, gate, is_sure] - before[source, gate, is_sure]
        for surely in (False, True):
            self._patch(surely, balances[surely])
        self._inflows.flush()
        self._table.put("patterns", graph.patterns)
        return [Difference(list(-balance), list(+balance)) for balance in balances]

    def _resettled(self, touched: Iterable[int]) -> Iterator[int]:
        """The hubs whose name has gained or lost a class family or a pattern."""
        numbering = self._index.numbering
        for node in map(numbering.names.__getitem__, touched):
            if node.startswith(_FAMILY_HUB):
                yield numbering.find(attribute_hub(node.removeprefix(_FAMILY_HUB)))
        if patterns := settled(self._index).patterns.keys() ^ (self._table.get("patterns") or {}).keys():
            for number, node in enumerate(numbering.all_names()):
                if node and is_hub(node) and any(matches_pattern(pattern, node) for pattern in patterns):
                    yield number

    def _answering(self, hubs: Iterable[int]) -> Iterator[int]:
        for hub in filter(None, hubs):
            yield hub
            yield from (target for target, _ in self._gated[False][hub])

    def _patch(self, surely: bool, balance: Counter[Flow]) -> None:
        plain, gated = self._plain[surely], self._gated[surely]
        pairs: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        for (source, target, gate), change in balance.items():
            pairs[source][target, gate] += change
            if gate:
                pairs[gate][target, source] += change
        for node, counts in pairs.items():
            counts.update([*((target, 0) for target in plain[node]), *gated[node]])
            plain.put(node, [target for target, other in counts.elements() if not other])
            gated.put(node, [pair for pair in counts.elements() if pair[1]])
        plain.flush()
        gated.flush()
