"""How far a change to each module would reach, and the symbols that reach furthest."""

from collections.abc import Sequence
from dataclasses import dataclass

from impact_lint.analysis.blast import risk_factors
from impact_lint.analysis.consumers import find_consumers
from impact_lint.analysis.radius import Radius, radius_files, radius_of
from impact_lint.analysis.risk import LEVELS, Risk, assess_risk
from impact_lint.analysis.targets import Target, target_of
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import name_of, node_of, path_of


@dataclass(frozen=True)
class Exposure:
    risk: Risk
    radius: Radius
    consumer_depths: dict[str, int]
    """The least depth at which each other file consumes the target."""

    @property
    def rank(self) -> tuple[int, int]:
        return LEVELS.index(self.risk.level), self.radius.files


def exposure(index: Index, target: Target) -> Exposure:
    found = find_consumers(index, target.nodes, index.settings.depth)
    own, others = radius_files(index, target.nodes, found)
    radius = radius_of(index, len(own), len(others))
    depths = {path: reached.depth for user, reached in reversed(found.items()) if (path := path_of(user)) in others}
    return Exposure(assess_risk(risk_factors(index, target.nodes, radius), index.settings), radius, depths)


def module_exposure(index: Index, path: str) -> Exposure:
    return index.once(("exposure", path), lambda: exposure(index, target_of(index, node_of(path))))


def riskiest_symbols(index: Index, files: Sequence[str], count: int) -> list[Target]:
    """Module-level symbols, by risk and then by radius. A class stands for its members."""
    best: list[tuple[tuple[int, int], Target]] = []
    for path in sorted(files, key=lambda path: module_exposure(index, path).rank, reverse=True):
        # No symbol outranks its module.
        if len(best) == count and module_exposure(index, path).rank <= best[-1][0]:
            break
        targets = [target_of(index, node) for node in index.symbols(path) if "." not in name_of(node)]
        best += [(exposure(index, target).rank, target) for target in targets]
        best = sorted(best, key=lambda entry: entry[0], reverse=True)[:count]
    return [target for _, target in best]
