"""A definition of high or critical risk."""

from collections.abc import Iterator

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import Rule, Scope, finding_at

HIGH_IMPACT = Message("I7801", "high-impact", "A change to this definition has high or critical risk.")


class HighImpact(Rule):
    messages = (HIGH_IMPACT,)

    def find(self, scope: Scope) -> Iterator[Finding]:
        from impact_lint.analysis.testing import direct_tests, tested_among
        from impact_lint.analysis.wording import counted
        from impact_lint.graph.nodes import name_of
        from impact_lint.rules.gauge import Gauge, describe_risk

        index = scope.index
        gauge = Gauge(index, index.settings.depth)
        paths = scope.source_files()
        runnable = gauge.of_runnable(paths)
        # A class stands for its attributes.
        radii = {
            node: radius
            for node, radius in gauge.of_symbols(paths).items()
            if node in runnable or "." not in name_of(node)
        }
        found = list(gauge.risky(radii, "high"))
        direct = {risky.node: len(direct_tests(index, risky.nodes)) for risky in found}
        tested = tested_among(index, (node for risky in found if not direct[risky.node] for node in risky.nodes))
        for risky in found:
            otherwise = "no test" if tested.isdisjoint(risky.nodes) else "only indirect tests"
            tests = counted(direct[risky.node], "direct test") if direct[risky.node] else otherwise
            predicate, advice = f"has {describe_risk(risky)} and {tests}", f"When it changes, {risky.risk.advice}."
            yield finding_at(index, risky.node, HIGH_IMPACT, predicate, advice, gauge.evidence(risky.nodes))
