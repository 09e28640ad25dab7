"""How far a change to each module would reach, and the symbols that reach furthest."""

from collections.abc import Sequence
from dataclasses import dataclass

from impact_lint.analysis.blast import risk_factors
from impact_lint.analysis.radius import Radius, radius_of
from impact_lint.analysis.risk import LEVELS, Risk, assess_risk
from impact_lint.analysis.targets import Target, target_of
from impact_lint.graph.nodes import is_member, node_of
from impact_lint.index.index import Index
from impact_lint.reach.consumer_graph import consumer_graph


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


def consumer_files(index: Index, path: str) -> tuple[int, int]:
    """The bits of the source files that consume a module directly, and of those that do so only further off."""
    direct, within = (_files_of_modules(index, depth).get(node_of(path), 0) for depth in (1, index.settings.depth))
    return direct, within & ~direct


def _files_of_modules(index: Index, depth: int) -> dict[str, int]:
    def measure() -> dict[str, int]:
        return consumer_graph(index).files_of(list(map(node_of, index.layout.source_files)), depth)

    return index.once(("consumer files of modules", depth), measure)


def _exposure(index: Index, node: str, consumer_files: int) -> Exposure:
    radius = radius_of(index, 1, consumer_files.bit_count())
    return Exposure(assess_risk(risk_factors(index, target_of(index, node).nodes, radius), index.settings), radius)


def riskiest_symbols(index: Index, files: Sequence[str], count: int) -> list[Target]:
    """Module-level symbols, by risk and then by radius. A class stands for its members."""
    best: dict[str, tuple[int, int]] = {}
    for path in sorted(files, key=lambda path: module_exposure(index, path).rank, reverse=True):
        # A symbol never ranks above its module, so no later file can do better.
        if len(best) == count and module_exposure(index, path).rank <= min(best.values()):
            break
        nodes = [node for node in index.symbols(path) if not is_member(node)]
        reached = consumer_graph(index).files_of(nodes, index.settings.depth)
        best |= {node: _exposure(index, node, reached.get(node, 0)).rank for node in nodes}
        best = {node: best[node] for node in sorted(best, key=best.__getitem__, reverse=True)[:count]}
    return [target_of(index, node) for node in best]
