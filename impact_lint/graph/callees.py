"""The graph read forwards: what a symbol uses."""

from collections import defaultdict
from typing import NamedTuple

from impact_lint.graph.index import Index
from impact_lint.graph.names import is_guess, settled
from impact_lint.graph.nodes import Link, is_dispatch, is_hub, path_of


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
        for callee, is_sure in _answers(index).get(target, ()) if is_indirect else [(target, True)]:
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


def _answers(index: Index) -> dict[str, list[tuple[str, bool]]]:
    """For each hub and dispatch, the symbols that may answer it, and whether surely."""

    def gather() -> dict[str, list[tuple[str, bool]]]:
        answers, names = defaultdict(list), index.numbering.all_names()
        for source, target, link, _ in settled(index).everything():
            if link & Link.FREE and (path := path_of(names[target])) and path not in index.layout.test_files:
                answers[names[source]].append((names[target], not is_guess(link)))
        return dict(answers)

    return index.once("answers", lambda: index.cached("answers", index.shape, gather))
