"""The whole project in one answer."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

from impact_lint.analysis.blast import Blast, blast
from impact_lint.analysis.dead import DeadCode, Unused, dead_code
from impact_lint.analysis.evidence import Answer, Problem, problems_of
from impact_lint.analysis.targets import Target, target_of
from impact_lint.analysis.testing import all_tests
from impact_lint.analysis.views.dependencies import Dependencies, dependencies
from impact_lint.analysis.views.entry_points import main_entry_points
from impact_lint.analysis.views.exposure import riskiest_symbols
from impact_lint.analysis.views.health import Health, health
from impact_lint.analysis.views.measures import symbols_in
from impact_lint.analysis.views.recommendations import Recommendation, recommendations
from impact_lint.analysis.views.scope import files_in, scope_name
from impact_lint.analysis.views.trace import Trace, trace
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind

_RISKIEST = 3
_TRACED = 3
_TRACE_DEPTH = 3


@dataclass(frozen=True)
class Summary:
    name: str
    kind: str
    """`library` or `application`."""
    files: int
    lines: int
    classes: int
    functions: int
    tests: int
    """In the whole project."""


@dataclass(frozen=True)
class Overview(Answer):
    scope: str
    summary: Summary
    health: Health
    graph: Dependencies
    riskiest: list[Blast]
    traces: list[Trace]
    dead_code: DeadCode
    recommendations: list[Recommendation]
    problems: list[Problem]


def overview(index: Index, target: Target | None) -> Overview:
    files = files_in(index, target)
    graded, graph = health(index, target), dependencies(index, target)
    riskiest = [blast(index, [symbol], index.settings.depth) for symbol in riskiest_symbols(index, files, _RISKIEST)]
    entries = [target_of(index, node) for node in main_entry_points(index, files, _TRACED)]
    return Overview(
        scope_name(target),
        _summary(index, files),
        graded,
        graph,
        riskiest,
        [trace(index, entry, _TRACE_DEPTH, None) for entry in entries],
        _dead_code_in(index, set(files)),
        recommendations(graded, graph, riskiest),
        problems_of(index),
    )


def _summary(index: Index, files: Sequence[str]) -> Summary:
    return Summary(
        os.path.basename(index.root),
        mode(index.layout.distribution_of(path).kind for path in files),
        len(files),
        sum(index.outline(path).line_count for path in files),
        len(symbols_in(index, files, Kind.CLASS)),
        len(symbols_in(index, files, Kind.FUNCTION)),
        len(all_tests(index)),
    )


def _dead_code_in(index: Index, files: set[str]) -> DeadCode:
    def inside(entries: list[Unused]) -> list[Unused]:
        return [entry for entry in entries if entry.path in files]

    found = dead_code(index)
    return replace(
        found, dead=inside(found.dead), test_only=inside(found.test_only), unused_public=inside(found.unused_public)
    )
