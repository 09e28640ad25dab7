"""A definition of high or critical risk."""

from collections.abc import Iterator

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import CheckScope, Rule, finding_at

HIGH_IMPACT = Message("I7801", "high-impact", "A change to this definition has high or critical risk.")


class HighImpact(Rule):
    messages = (HIGH_IMPACT,)

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        from impact_lint.analysis.testing import direct_tests, tested_among
        from impact_lint.analysis.wording import counted
        from impact_lint.graph.nodes import is_member
        from impact_lint.rules.radii import RadiusQuery, describe_risk

        index = scope.index
        query = RadiusQuery(index, index.settings.depth)
        paths = scope.source_files()
        runnable = query.of_runnable(paths)
        # Attributes are not reported; their class is.
        symbols = query.of_symbols(paths).items()
        radii = {node: radius for node, radius in symbols if node in runnable or not is_member(node)}
        found = list(query.risky(radii, "high"))
        direct = {risky.node: len(direct_tests(index, risky.nodes)) for risky in found}
        tested = tested_among(index, (node for risky in found if not direct[risky.node] for node in risky.nodes))
        for risky in found:
            otherwise = "no test" if tested.isdisjoint(risky.nodes) else "only indirect tests"
            tests = counted(direct[risky.node], "direct test") if direct[risky.node] else otherwise
            predicate, advice = f"has {describe_risk(risky)} and {tests}", f"When it changes, {risky.risk.advice}."
            yield finding_at(index, risky.node, HIGH_IMPACT, predicate, advice, query.evidence(risky.nodes))
