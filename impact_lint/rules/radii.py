"""The radius, risk and consumers of symbols, as several rules need them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from impact_lint.analysis.consumers import Consumer, describe_consumers, find_consumers
from impact_lint.analysis.radius import Radius, radius_of
from impact_lint.analysis.risk import Risk, RiskFactors, RiskRule, assess_risk
from impact_lint.analysis.targets import target_of
from impact_lint.analysis.wording import counted
from impact_lint.graph.adjacency import EdgeFilter
from impact_lint.graph.nodes import node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.consumer_cache import count_consumer_files
from impact_lint.rules.findings import LongEvidence, Step
from impact_lint.store.table import checksum_of
from impact_lint.syntax.records import Kind


class Risky(NamedTuple):
    node: str
    nodes: Sequence[str]
    """The symbol and everything defined inside it."""
    radius: Radius
    risk: Risk


@dataclass(frozen=True)
class RadiusQuery:
    """Measures radii to one depth, along the edges that `counts` allows."""

    index: Index
    depth: int | None
    counts: EdgeFilter | None = None
    counts_key: str = ""
    """Describes `counts`, for the cache."""

    def of_modules(self, paths: Sequence[str]) -> dict[str, Radius]:
        return self._radii("modules", paths, lambda path: [node_of(path)])

    def of_symbols(self, paths: Sequence[str]) -> dict[str, Radius]:
        return self._radii("symbols", paths, self.index.symbols)

    def of_runnable(self, paths: Sequence[str]) -> dict[str, Radius]:
        """Of the functions and classes: the symbols that a test can be asked to run."""
        return {
            node: radius
            for node, radius in self.of_symbols(paths).items()
            if (definition := self.index.symbol(node)) and definition.kind in (Kind.FUNCTION, Kind.CLASS)
        }

    def _radii(self, level: str, paths: Sequence[str], units_of: Callable[[str], list[str]]) -> dict[str, Radius]:
        index, units = self.index, [unit for path in paths for unit in units_of(path)]
        if not units:
            return {}
        # The cache name survives adding or removing a file, yet differs between most contracts.
        name = f"{level} {paths[0]} {len(paths).bit_length()} {self.depth} {checksum_of(self.counts_key)}"
        measure = partial(count_consumer_files, index, f"consumer files of {name}", units, self.depth, self.counts)
        found = index.cached(f"radii of {name}", f"{index.shape} {checksum_of(paths)}", measure)
        radii = {files: radius_of(index, 1, files) for files in {0, *found.values()}}
        return {unit: radii[found.get(unit, 0)] for unit in units}

    def risky(self, radii: dict[str, Radius], least: str) -> Iterator[Risky]:
        """Those of the symbols or modules whose risk is `least` or more."""
        settings = self.index.settings
        for node, radius in radii.items():
            # Deciding what is public is slow, so skip it if even a public symbol's risk would be too low.
            at_worst = assess_risk(RiskFactors(radius, is_public=True), settings)
            if at_worst.is_at_least(least) or settings.protected or settings.guarded:
                nodes = target_of(self.index, node).nodes
                if (risk := self._risk(nodes, radius)).is_at_least(least):
                    yield Risky(node, nodes, radius, risk)

    def _risk(self, nodes: Collection[str], radius: Radius) -> Risk:
        from impact_lint.analysis.blast import risk_factors

        return assess_risk(risk_factors(self.index, nodes, radius), self.index.settings)

    def consumers(self, nodes: Collection[str]) -> list[Consumer]:
        return describe_consumers(self.index, find_consumers(self.index, nodes, self.depth, self.counts))

    def evidence(self, nodes: Collection[str], skip: Collection[str] | None = None) -> "ConsumerEvidence":
        """The first use in each file not in `skip`, which defaults to the nodes' own files."""
        return ConsumerEvidence(self, lambda: nodes, skip)

    def evidence_for(self, node: str) -> "ConsumerEvidence":
        return ConsumerEvidence(self, lambda: target_of(self.index, node).nodes, None)


class ConsumerEvidence(LongEvidence):
    def __init__(self, query: RadiusQuery, nodes: Callable[[], Collection[str]], skip: Collection[str] | None) -> None:
        self._query, self._nodes, self._skip = query, nodes, skip

    def nearest(self, most: int | None) -> tuple[list[Step], bool]:
        query, nodes = self._query, self._nodes()
        found = find_consumers(query.index, nodes, query.depth, query.counts, most=most)
        skipped = map(path_of, nodes) if self._skip is None else self._skip
        return list(steps_of(describe_consumers(query.index, found), skipped)), len(found) != most


def steps_of(consumers: Iterable[Consumer], own_files: Iterable[str]) -> Iterator[Step]:
    """The first use in each other file."""
    seen = set(own_files)
    for consumer in consumers:
        if consumer.path not in seen:
            seen.add(consumer.path)
            depth = f" (depth {consumer.depth})" if consumer.depth > 1 else ""
            yield Step(consumer.path, consumer.line, f"{consumer.symbol} uses {consumer.uses}{depth}")


def describe_radius(radius: Radius) -> str:
    return f"{counted(radius.files, 'file')} ({radius.percent:g}% of {radius.source_files:,})"


def describe_risk(risky: Risky) -> str:
    radius, risk = risky.radius, risky.risk
    reach = f"{counted(radius.consumer_files, 'consumer file')}, {radius.percent:g}% of source files"
    # The reasons of these rules would only repeat the numbers.
    shortened = {RiskRule.PUBLIC: "public API, ", RiskRule.SHARE: "", RiskRule.FILES: ""}
    return f"{risk.level} risk ({shortened.get(risk.rule, f'{risk.reason}; ')}{reach})"
