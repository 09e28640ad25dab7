"""How far a change to each module would reach, and the symbols that reach furthest."""

from collections.abc import Sequence
from dataclasses import dataclass

from impact_lint.analysis.blast import risk_factors
from impact_lint.analysis.radii import ConsumerGraph
from impact_lint.analysis.radius import Radius, radius_of
from impact_lint.analysis.risk import LEVELS, Risk, assess_risk
from impact_lint.analysis.targets import Target, target_of
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import name_of, node_of


@dataclass(frozen=True)
class Exposure:
    risk: Risk
    radius: Radius

    @property
    def rank(self) -> tuple[int, int]:
        return LEVELS.index(self.risk.level), self.radius.files


def module_exposure(index: Index, path: str) -> Exposure:
    files = _files_of_modules(index, index.settings.depth).get(node_of(path), 0)
    return index.once(("exposure", path), lambda: _exposure(index, node_of(path), files))


def consumer_depths(index: Index, path: str) -> dict[str, int]:
    """The least depth at which each other file consumes a module."""
    found = {
        depth: _files_of_modules(index, depth).get(node_of(path), 0) for depth in range(index.settings.depth, 0, -1)
    }
    return {other: depth for depth, files in found.items() if files for other in _graph(index).paths_in(files)}


def _graph(index: Index) -> ConsumerGraph:
    return index.once("consumer graph", lambda: ConsumerGraph(index, None))


def _files_of_modules(index: Index, depth: int) -> dict[str, int]:
    def measure() -> dict[str, int]:
        return _graph(index).files_of(list(map(node_of, index.layout.source_files)), depth)

    return index.once(("consumer files of modules", depth), measure)


def _exposure(index: Index, node: str, consumer_files: int) -> Exposure:
    radius = radius_of(index, 1, consumer_files.bit_count())
    return Exposure(assess_risk(risk_factors(index, target_of(index, node).nodes, radius), index.settings), radius)


def riskiest_symbols(index: Index, files: Sequence[str], count: int) -> list[Target]:
    """Module-level symbols, by risk and then by radius. A class stands for its members."""
    best: list[tuple[tuple[int, int], Target]] = []
    for path in sorted(files, key=lambda path: module_exposure(index, path).rank, reverse=True):
        # No symbol outranks its module.
        if len(best) == count and module_exposure(index, path).rank <= best[-1][0]:
            break
        nodes = [node for node in index.symbols(path) if "." not in name_of(node)]
        reached = _graph(index).files_of(nodes, index.settings.depth)
        best += [(_exposure(index, node, reached.get(node, 0)).rank, target_of(index, node)) for node in nodes]
        best = sorted(best, key=lambda entry: entry[0], reverse=True)[:count]
    return [target for _, target in best]
