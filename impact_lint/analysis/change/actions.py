"""What a reviewer must, should and might do. Every action comes from a fact about this change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from impact_lint.analysis.api.breaks import ApiComparison
from impact_lint.analysis.blast import SPLIT, Blast
from impact_lint.analysis.change.changes import ChangeSet
from impact_lint.analysis.change.complexity import NESTING, PERFORMANCE, PUBLIC_TYPE, SECURITY, STANDARD, Complexity
from impact_lint.analysis.change.records import Category
from impact_lint.analysis.testing import coverage_gaps, has_tests
from impact_lint.analysis.wording import counted
from impact_lint.graph.nodes import path_of
from impact_lint.syntax.records import Kind

MUST: Final = "must"
SHOULD: Final = "should"
CONSIDER: Final = "consider"
PRIORITIES = (MUST, SHOULD, CONSIDER)
_FACTOR_ACTIONS = {
    SECURITY: (MUST, "Test that `{symbol}` still rejects what it must: it is security code (`{evidence}`)"),
    PERFORMANCE: (SHOULD, "Check the cache hits and query counts of `{symbol}` (`{evidence}`)"),
    PUBLIC_TYPE: (SHOULD, "Check the code that builds, subclasses or stores `{symbol}`, part of a public type"),
    NESTING: (CONSIDER, "Give each branch of `{symbol}` a test: its conditions nest three deep"),
}


@dataclass(frozen=True)
class Action:
    priority: str
    text: str
    path: str
    line: int


def actions_for(found: ChangeSet, blast: Blast, api: ApiComparison, scores: Sequence[Complexity]) -> list[Action]:
    actions = [*_for_breaks(api), *_for_problems(found), *_for_gaps(found), *_for_factors(scores), *_for_radius(blast)]
    return sorted(dict.fromkeys(actions), key=lambda action: PRIORITIES.index(action.priority))


def _for_breaks(api: ApiComparison) -> Iterator[Action]:
    for entry in (*api.breaks, *api.internal_breaks):
        if uses := entry.stale_uses:
            text = f"Update {counted(len(uses), 'stale use')} of `{entry.name}`"
            yield Action(MUST, text, uses[0].path, uses[0].line)
    for entry in api.breaks:
        release = "" if entry.is_bumped else f", and give the release a {entry.bump} version bump"
        yield Action(MUST, f"Tell users how to migrate from `{entry.name}`{release}", entry.path, entry.line)
    for change in api.contract_changes:
        yield Action(SHOULD, f"Type-check the callers of `{change.name}`: {change.reason}", change.path, change.line)


def _for_problems(found: ChangeSet) -> Iterator[Action]:
    for path, reason in (found.comparison.new.problems | found.broken).items():
        if path in found.comparison.paths:
            yield Action(MUST, f"{path} {reason}", path, 1)


def _for_gaps(found: ChangeSet) -> Iterator[Action]:
    index = found.comparison.new
    changed = {
        change.node: change
        for change in found.meaningful
        if change.node and change.kind in (Kind.FUNCTION, Kind.CLASS) and change.category != Category.MOVED
        if path_of(change.node) not in index.layout.test_files
    }
    for node in coverage_gaps(index, list(changed)) if changed and has_tests(index) else ():
        change = changed[node]
        yield Action(SHOULD, f"Write a test for `{change.symbol}`: none reaches it", change.path, change.line)


def _for_factors(scores: Sequence[Complexity]) -> Iterator[Action]:
    for file in scores:
        for factor in file.factors if file.review != STANDARD else ():
            if factor.name in _FACTOR_ACTIONS:
                priority, text = _FACTOR_ACTIONS[factor.name]
                yield Action(
                    priority, text.format(symbol=factor.symbol, evidence=factor.evidence), file.path, factor.line
                )


def _for_radius(blast: Blast) -> Iterator[Action]:
    nearest = {consumer.path: consumer for consumer in reversed(blast.consumers)}
    for path in blast.untested_files if blast.tests else ():
        if consumer := nearest.get(path):
            text = f"Try `{consumer.symbol}` by hand: it uses `{consumer.uses}`, and no test reaches it"
            yield Action(CONSIDER, text, path, consumer.line)
    if blast.recommendation == SPLIT:
        parts = ", ".join(f"{name} ({counted(files, 'file')})" for name, files in list(blast.parts.items())[:5])
        yield Action(CONSIDER, f"Split the change along its subsystems: {parts}", "", 0)
