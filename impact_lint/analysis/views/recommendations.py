"""What to do about a project, most pressing first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from impact_lint.analysis.blast import WRITE_TESTS, Blast
from impact_lint.analysis.testing import POSSIBLE
from impact_lint.analysis.views.dependencies import Dependencies
from impact_lint.analysis.views.health import Health
from impact_lint.analysis.wording import counted

_PRIORITIES = ("high", "medium", "low")
_HIGH_POINTS, _MEDIUM_POINTS = 10, 3
_MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Recommendation:
    priority: str
    action: str
    reason: str
    places: list[str]
    """Where to start, as `path:line`."""


def recommendations(health: Health, graph: Dependencies, riskiest: Sequence[Blast]) -> list[Recommendation]:
    found = [*_for_problems(graph), *_for_risks(riskiest), *_for_health(health), *_for_imports(graph)]
    return sorted(found, key=lambda recommendation: _PRIORITIES.index(recommendation.priority))


def _for_problems(graph: Dependencies) -> Iterator[Recommendation]:
    if paths := [problem.path for problem in graph.problems]:
        priority = "high" if any(module.path in paths for module in graph.modules) else "low"
        reason = f"{counted(len(paths), 'file')} could not be read in full, so every figure here is approximate"
        yield Recommendation(priority, "Repair or exclude the unreadable files.", reason, paths[:_MOST_OF_A_KIND])


def _for_risks(riskiest: Sequence[Blast]) -> Iterator[Recommendation]:
    tested = []
    for blast in (blast for blast in riskiest if blast.risk.is_at_least("high")):
        target = blast.targets[0]
        if blast.recommendation == WRITE_TESTS or all(test.kind == POSSIBLE for test in blast.tests):
            action = f"Write tests for {target.name} and its consumers."
            reason = f"{blast.risk.level} risk: {blast.risk.reason}"
            yield Recommendation("high", action, reason, [f"{target.path}:{target.line}"])
        else:
            tested.append(target)
    if tested:
        action = f"Use the plan command before editing {', '.join(target.name for target in tested)}."
        reason = "a change there has a high or critical risk"
        yield Recommendation("medium", action, reason, [f"{target.path}:{target.line}" for target in tested])


def _for_health(health: Health) -> Iterator[Recommendation]:
    for issue in health.issues:
        priority = "high" if issue.points >= _HIGH_POINTS else "medium" if issue.points >= _MEDIUM_POINTS else "low"
        places = [f"{offender.path}:{offender.line}" for offender in issue.files[:_MOST_OF_A_KIND]]
        reason = f"{issue.summary}; this part costs {issue.points:g} points of health"
        yield Recommendation(priority, issue.advice, reason, places)


def _for_imports(graph: Dependencies) -> Iterator[Recommendation]:
    for cycle in graph.cycles[:_MOST_OF_A_KIND]:
        action = f"Break the import cycle {' -> '.join(cycle.chain)}."
        reason = f"it ties {len(cycle.modules):,} modules together; {counted(len(cycle.breakers), 'import')} would go"
        breakers = sorted(cycle.breakers, key=lambda breaker: [breaker.importer, breaker.imported] != cycle.chain[:2])
        places = [f"{breaker.path}:{breaker.line}" for breaker in breakers[:_MOST_OF_A_KIND]]
        yield Recommendation("medium", action, reason, places)
    # Gathering its package's names is what an `__init__.py` is for.
    if wide := [each for each in graph.warnings if each.measure == "ce" and not each.path.endswith("__init__.py")]:
        reason = f"{counted(len(wide), 'module')} with over {wide[0].limit} imports of the project's own"
        places = [warning.path for warning in wide[:_MOST_OF_A_KIND]]
        yield Recommendation("low", "Split the modules that import the most.", reason, places)
