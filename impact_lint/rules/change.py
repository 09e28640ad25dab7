"""The part of the change since a merge base that a contract covers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from impact_lint.analysis.api.breaks import Break, compare
from impact_lint.analysis.blast import risk_factors
from impact_lint.analysis.change.changes import changes_since
from impact_lint.analysis.consumers import Consumer, describe_consumers, find_consumers
from impact_lint.analysis.radius import Radius, radius_of
from impact_lint.analysis.risk import Risk, assess_risk
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index
from impact_lint.rules.contract import ContractRule
from impact_lint.rules.findings import Step
from impact_lint.rules.radii import RadiusQuery, steps_of

WHOLE_CHANGE = "<change>"


class ChangedCode:
    def __init__(self, index: Index, base: str, contract: ContractRule) -> None:
        self._index = index
        self._contract = contract
        self.changes = changes_since(index, base)
        self._own = [
            change
            for change in self.changes.meaningful
            if contract.covers(change.symbol) and change.path not in index.layout.test_files
        ]

    @cached_property
    def nodes(self) -> set[str]:
        files = self._contract.files(self._index)
        return {node for node in self.changes.nodes if path_of(node) in files}

    @cached_property
    def _gone(self) -> set[str]:
        return {node for node in self.changes.old_nodes if self._was_covered(path_of(node))}

    def _was_covered(self, path: str) -> bool:
        layout = self.changes.comparison.old.layout
        return path not in layout.test_files and self._contract.covers(layout.modules.get(path, ""))

    @cached_property
    def first_lines(self) -> dict[str, int]:
        """Where the change first shows in each file. Deleted files come last, since no editor shows them."""
        lines: dict[str, int] = {}
        for change in sorted(self._own, key=lambda change: (change.path not in self._index.keys, not change.node)):
            lines.setdefault(change.path, change.line if change.node else 1)
        return lines

    def consumers(self, query: RadiusQuery) -> list[Consumer]:
        """Those of code that is gone come from the old tree, where they still exist."""
        found = query.consumers(self.nodes)
        if self._gone:
            old = self.changes.comparison.old
            former = find_consumers(old, self._gone, query.depth, query.counts)
            found += describe_consumers(old, {user: use for user, use in former.items() if self._index.symbol(user)})
        return found

    @cached_property
    def breaks(self) -> list[Break]:
        """Those of public API, and those of other symbols that leave stale uses."""
        api = compare(self.changes.comparison.old, self._index)
        return [found for found in (*api.breaks, *api.internal_breaks) if self._contract.covers(found.symbol)]

    def assess(self, query: RadiusQuery) -> tuple[Radius, Risk]:
        index, old = self._index, self.changes.comparison.old
        own = self.first_lines.keys() & index.keys.keys()
        radius = radius_of(index, len(own), len({consumer.path for consumer in self.consumers(query)} - own))
        factors = replace(
            risk_factors(index, self.nodes, radius).merged(risk_factors(old, self._gone, radius)),
            stale_uses=sum(len(found.stale_uses) for found in self.breaks),
            breaks=sum(found in compare(old, index).breaks for found in self.breaks),
        )
        return radius, assess_risk(factors, index.settings)

    def evidence(self, query: RadiusQuery) -> Iterator[Step]:
        for change in self._own:
            yield Step(change.path, change.line, f"{change.symbol} changed ({change.category})")
        yield from steps_of(self.consumers(query), self.first_lines)
