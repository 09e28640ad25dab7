"""Answers about tests without a new pass over the whole graph, which an editor cannot wait for."""

from collections import Counter
from collections.abc import Iterable, Iterator

from impact_lint.facts.records import HOLE
from impact_lint.graph.flow import Flow, FlowGraph
from impact_lint.graph.index import Index
from impact_lint.graph.names import incoming
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, Edge, Link, attribute_hub, family_hub, is_test
from impact_lint.graph.reach import Reach, compute_reach

_FIRST_SEARCH = 200
_MOST_SEARCHED = 6000
_MOST_STEPS = 20_000
"""Past these, the whole pass costs little more, and its result is kept."""
_DECIDING_FALLBACK = (CLIENT, NAMED_ROUTE, ANY_ROUTE)


def reach_of(index: Index) -> Reach:
    if _at_hand(index) is None:
        index.memo["reach"] = compute_reach(index)
    reach: Reach = index.memo["reach"]
    return reach


def _at_hand(index: Index) -> Reach | None:
    return index.once("reach", lambda: _stored(index))


def _stored(index: Index) -> Reach | None:
    """The cached answer with the edits since carried into it, where they only add to it."""
    shape = index.tables.reach.get("shape")
    changes = ([], []) if shape == index.shape else index.edges_changed_since(shape) if shape else None
    if changes is None:
        return None
    reach = Reach(index, {}, is_complete=False)
    balance = Counter(changes[1])
    balance.subtract(changes[0])
    removed, added = list(-balance), list(+balance)
    if any(_takes_away(index, reach, edge) for edge in removed):
        return None
    if _changes_a_family(index, reach, balance) or any(_is_new_pattern(reach, edge[1]) for edge in added):
        return None
    return reach if _carry(index, reach, removed, added) else None


def _takes_away(index: Index, reach: Reach, removed: Edge) -> bool:
    """Whether the edge carried bits, and left no twin behind that is as strong."""
    source, target, link, gate, _ = removed
    if not link & Link.RUNS or not _passed(reach, source, gate, False):
        return False
    twins = [other for user, other, by in index.users(target) if (user, by) == (source, gate) and other & Link.RUNS]
    return bool(link & Link.GUESS) or not any(other & Link.WEAK <= link & Link.WEAK for other in twins)


def _passed(reach: Reach, source: str, gate: str, is_weak: bool) -> int:
    passed = reach.bits(source)
    passed &= reach.bits(gate) if gate and passed else -1
    return passed & reach.maybe_mask if is_weak else passed


def _changes_a_family(index: Index, reach: Reach, balance: Counter[Edge]) -> bool:
    """Whether a name that has definitions on both sides of the edits became one family's, or stopped being so."""
    growth: Counter[str] = Counter()
    for edge, change in balance.items():
        if edge[2] == Link.FAMILY:
            growth[edge[1]] += change
    return any(
        change and 1 in (len(index.users(hub)), len(index.users(hub)) - change) and reach.flows_from(_attribute_of(hub))
        for hub, change in growth.items()
    )


def _attribute_of(family: str) -> str:
    return attribute_hub(family.removeprefix(family_hub("")))


def _is_new_pattern(reach: Reach, node: str) -> bool:
    return node[0] == "|" and HOLE in node and not reach.flows_from(node)


def _carry(index: Index, reach: Reach, removed: list[Edge], added: list[Edge]) -> bool:
    """Pushes bits along the added edges and onwards. False if that goes too far."""
    fresh = FlowGraph()
    pending = []
    for source, target, gate, is_weak in _flows(index, added):
        fresh.add(source, target, gate, is_weak)
        pending.append((source, target, gate, is_weak))
    gone = {ends for source, target, link, gate, _ in removed if link & Link.RUNS for ends in (source, gate)}
    for _ in range(_MOST_STEPS):
        if not pending:
            return True
        source, target, gate, is_weak = pending.pop()
        if (passed := _passed(reach, source, gate, is_weak)) and passed & ~(before := reach.bits(target)):
            if target in gone or target in _DECIDING_FALLBACK:
                return False
            reach.known[target] = before | passed
            onward: list[Flow] = [*reach.flows_from(target), *fresh.outgoing.get(target, ())]
            pending += [(target, *flow) for flow in onward]
    return False


def _flows(index: Index, edges: list[Edge]) -> Iterator[tuple[str, str, str, bool]]:
    """The edges as the whole pass would see them, with those that patterns add."""
    sources: dict[str, set[str]] = {}
    for source, target, link, gate, _ in edges:
        if link & Link.RUNS:
            sources.setdefault(target, set()).add(source)
            sources |= {hub: sources.get(hub, set()) for hub in (source, gate) if hub[:1] == "|"}
    for target, new_sources in sources.items():
        for source, link, gate in incoming(index, target):
            if link & Link.RUNS and (source in new_sources or (source[0] == "|" and HOLE in source)):
                yield source, target, gate, bool(link & Link.WEAK)


def surely_reached(index: Index, nodes: Iterable[str]) -> set[str]:
    """Those of the nodes that some test reaches by resolved links alone."""
    wanted = set(nodes)
    found = None if _at_hand(index) else _Search(index).run(wanted)
    return {node for node in wanted if reach_of(index).is_tested(node)} if found is None else found


class _Search:
    """Reads the graph backwards in ever larger steps, and stops as soon as every node is settled."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._graph = FlowGraph()
        self._behind: dict[str, list[str]] = {}
        self._tests: dict[str, int] = {}

    def run(self, wanted: set[str]) -> set[str] | None:
        """None once this index's searches have together read too much."""
        spent = self._index.once("nodes searched", Counter[str])
        reached: set[str] = set()
        budget = _FIRST_SEARCH
        while self._explore(sorted(wanted - reached), budget):
            spent["nodes"] += budget
            if spent["nodes"] > _MOST_SEARCHED:
                return None
            bits: dict[str, int] = {}
            self._graph.spread(bits, self._tests, 0)
            reached = wanted & bits.keys()
            budget *= 2
        return reached

    def _explore(self, starts: list[str], budget: int) -> bool:
        """Reads the edges of the nearest nodes behind the starts that are still unread, if there are any."""
        known, queue, seen = len(self._behind), list(starts), set(starts)
        for node in queue:
            if node not in self._behind:
                if len(self._behind) - known == budget:
                    break
                self._read(node)
            unseen = [source for source in self._behind[node] if source not in seen]
            seen.update(unseen)
            queue += unseen
        return len(self._behind) > known

    def _read(self, node: str) -> None:
        behind = self._behind[node] = []
        if is_test(node):
            self._tests[node] = 1 << len(self._tests)
        for source, link, gate in incoming(self._index, node):
            if link & Link.MAY_RUN == Link.RUNS:
                self._graph.add(source, node, gate, False)
                behind += [gate, source] if gate else [source]
