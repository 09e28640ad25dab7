"""Risky code that tests reach only by way of other code."""

from collections.abc import Iterator

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import CheckScope, Rule, finding_at

NO_DIRECT_TEST = Message(
    "R7808", "no-direct-test", "Tests reach a definition of high or critical risk only indirectly.", is_default=False
)


class NoDirectTest(Rule):
    messages = (NO_DIRECT_TEST,)

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        from impact_lint.analysis.testing import direct_tests, tested_among
        from impact_lint.rules.radii import RadiusQuery, describe_risk

        index = scope.index
        query = RadiusQuery(index, index.settings.depth)
        found = query.risky(query.of_runnable(scope.source_files()), "high")
        lacking = [risky for risky in found if not direct_tests(index, risky.nodes)]
        tested = tested_among(index, (node for risky in lacking for node in risky.nodes))
        for risky in lacking:
            if not tested.isdisjoint(risky.nodes):
                predicate = f"has {describe_risk(risky)}, and tests reach it only indirectly"
                advice = "Add a test that calls it, so that a failure points here."
                yield finding_at(index, risky.node, NO_DIRECT_TEST, predicate, advice, query.evidence(risky.nodes))
