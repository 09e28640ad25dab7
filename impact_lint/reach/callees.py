"""The graph read forwards: what a symbol uses."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from itertools import compress
from typing import NamedTuple

from impact_lint.graph.names import is_guess
from impact_lint.graph.nodes import Edge, Link, is_dispatch, is_hub, path_of
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index


class Callee(NamedTuple):
    node: str
    line: int
    is_resolved: bool


def callees(index: Index, node: str) -> list[Callee]:
    """The symbols that a symbol runs or reads, by line. Includes overrides and matches by name."""
    found: dict[str, Callee] = {}
    edges = _edges_by_source(index, path_of(node)).get(node, ())
    executed = {edge.target for edge in edges if edge.link & Link.RUNS}
    for _, target, link, _, line in edges:
        if not link & Link.CONSUMES or target not in executed:
            continue
        is_indirect = is_hub(target) or is_dispatch(target)
        answers = index.once(("answers", target), partial(_answers, index, target)) if is_indirect else [(target, True)]
        for callee, is_sure in answers:
            is_resolved = is_sure and not link & Link.WEAK
            if callee != node and (callee not in found or is_resolved > found[callee].is_resolved):
                found[callee] = Callee(callee, line, is_resolved)
    return sorted(found.values(), key=lambda callee: (callee.line, callee.node))


def _edges_by_source(index: Index, path: str) -> dict[str, list[Edge]]:
    def group() -> dict[str, list[Edge]]:
        grouped = defaultdict(list)
        for edge in index.edges(path):
            grouped[edge.source].append(edge)
        return grouped

    return index.once(("edges by source", path), group)


def _answers(index: Index, proxy: str) -> list[tuple[str, bool]]:
    """The non-test definitions that a hub or a dispatch may resolve to, each with whether that is certain."""
    graph, number, names = settled(index), index.numbering.find(proxy), index.numbering.names
    proxies = [number, *(graph.hubs_matching(proxy) if proxy in graph.patterns else ())]
    return [
        (names[target], not is_guess(link))
        for target in {target for source in proxies for target, _ in index.adjacency.answers(source)}
        if (path := path_of(names[target])) and path not in index.layout.test_files
        for source, link, _ in graph.numbered_users(target)
        if source == number and link & Link.FREE
    ]


def targets_of(index: Index, nodes: Collection[str]) -> set[str]:
    """The targets of the edges that start at the nodes and are made by source files."""
    numbers, found = set(map(index.numbering.find, nodes)), set[int]()
    for made in map(index.adjacency.of_file, index.layout.source_files if nodes else ()):
        found.update(compress(made.targets, map(numbers.__contains__, made.sources)))
    return set(map(index.numbering.names.__getitem__, found))
