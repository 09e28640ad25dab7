"""The `tested_impact` contract: risky code has tests."""

from collections.abc import Iterator

from impact_lint.rules import options
from impact_lint.rules.contract import ModulesRule
from impact_lint.rules.findings import CONTRACT_BROKEN, Finding
from impact_lint.rules.options import Option, check
from impact_lint.rules.rule import CheckScope, finding_at

UNTESTED = "untested"


class TestedImpact(ModulesRule):
    """Every function and class at or over a level of risk has a test."""

    messages = (CONTRACT_BROKEN,)

    min_risk = check(options.risk_level)
    direct = Option(options.boolean, False)
    base = Option(options.text, "")

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        from impact_lint.analysis.testing import coverage_gaps, direct_tests, tested_among
        from impact_lint.graph.nodes import path_of
        from impact_lint.rules.radii import describe_risk

        index, least = scope.index, self.min_risk or "low"
        paths, changed = scope.among(self.files(index)), None
        if self.base and paths:
            from impact_lint.rules.change import ChangedCode

            changed = ChangedCode(index, self.base, self).nodes
            paths = sorted(set(map(path_of, changed)).intersection(paths))
        query = self.radius_query(index, index.settings.depth)
        radii = {
            node: radius for node, radius in query.of_runnable(paths).items() if changed is None or node in changed
        }
        found = list(query.risky(radii, least))
        gaps = set(coverage_gaps(index, (risky.node for risky in found)))
        tested = tested_among(index, (risky.node for risky in found if self.direct))
        for risky in found:
            if risky.node in gaps:
                lack, advice = "no test reaches it", "Add a test that runs it."
            elif risky.node in tested and not direct_tests(index, risky.nodes):
                lack, advice = "no test refers to it directly", "Add a test that calls it."
            else:
                continue
            predicate = f"has {describe_risk(risky)} and {lack}, with min_risk = {least}"
            evidence = query.evidence(risky.nodes)
            yield finding_at(index, risky.node, CONTRACT_BROKEN, predicate, advice, evidence, detail=UNTESTED)
