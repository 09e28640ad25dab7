"""The graph read forwards: what a symbol uses."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from impact_lint.graph.names import is_guess
from impact_lint.graph.nodes import Link, is_dispatch, is_hub, path_of
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index


class Callee(NamedTuple):
    node: str
    line: int
    is_resolved: bool


def callees(index: Index, node: str) -> list[Callee]:
    """The symbols that a symbol runs or reads, with the overrides and name matches that may answer, by line."""
    found: dict[str, Callee] = {}
    edges = _edges_by_source(index, path_of(node)).get(node, ())
    runs = {edge[1] for edge in edges if edge[2] & Link.RUNS}
    for _, target, link, _, line in edges:
        if not link & Link.CONSUMES or target not in runs:
            continue
        is_indirect = is_hub(target) or is_dispatch(target)
        answers = index.once(("answers", target), partial(_answers, index, target)) if is_indirect else [(target, True)]
        for callee, is_sure in answers:
            is_resolved = is_sure and not link & Link.WEAK
            if callee != node and (callee not in found or is_resolved > found[callee].is_resolved):
                found[callee] = Callee(callee, line, is_resolved)
    return sorted(found.values(), key=lambda callee: (callee.line, callee.node))


def _edges_by_source(index: Index, path: str) -> dict[str, list[tuple[str, str, int, str, int]]]:
    def group() -> dict[str, list[tuple[str, str, int, str, int]]]:
        grouped = defaultdict(list)
        for edge in index.edges(path):
            grouped[edge[0]].append(edge)
        return grouped

    return index.once(("edges by source", path), group)


def _answers(index: Index, relay: str) -> list[tuple[str, bool]]:
    """The symbols outside the tests that may answer a hub or a dispatch, and whether surely."""
    graph, number, names = settled(index), index.numbering.find(relay), index.numbering.names
    relays = [number, *(graph.hubs_matching(relay) if relay in graph.patterns else ())]
    return [
        (names[target], not is_guess(link))
        for target in {target for source in relays for target, _ in index.adjacency.answers(source)}
        if (path := path_of(names[target])) and path not in index.layout.test_files
        for source, link, _ in graph.numbered_users(target)
        if source == number and link & Link.FREE
    ]
