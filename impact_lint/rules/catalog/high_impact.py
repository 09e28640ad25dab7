"""A definition of high or critical risk."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import Rule, Scope, finding_at

if TYPE_CHECKING:
    from impact_lint.graph.index import Index

HIGH_IMPACT = Message("I7801", "high-impact", "A change to this definition has high or critical risk.")


class HighImpact(Rule):
    messages = (HIGH_IMPACT,)

    def find(self, scope: Scope) -> Iterator[Finding]:
        from impact_lint.graph.nodes import name_of
        from impact_lint.rules.reach import Reach, describe_risk

        index = scope.index
        reach = Reach(index, index.settings.depth)
        paths = scope.source_files()
        runnable = reach.of_runnable(paths)
        # A class stands for its attributes.
        radii = {
            node: radius
            for node, radius in reach.of_symbols(paths).items()
            if node in runnable or "." not in name_of(node)
        }
        for risky in reach.risky(radii, "high"):
            predicate = f"has {describe_risk(risky)} and {_describe_tests(index, risky.nodes)}"
            advice = f"When it changes, {risky.risk.advice}."
            yield finding_at(index, risky.node, HIGH_IMPACT, predicate, advice, reach.evidence(risky.nodes))


def _describe_tests(index: Index, nodes: Sequence[str]) -> str:
    from impact_lint.analysis.risk import counted
    from impact_lint.analysis.testing import direct_tests, tested_among

    if direct := direct_tests(index, nodes):
        return counted(len(direct), "direct test")
    return "only indirect tests" if tested_among(index, nodes) else "no test"
