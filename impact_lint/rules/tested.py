"""Which symbols tests reach, asked in the way that suits the size of the run."""

from collections.abc import Iterable

from impact_lint.analysis.testing import coverage_gaps, has_tests, tested_among
from impact_lint.graph.index import Index
from impact_lint.graph.reach_upkeep import reach_of
from impact_lint.rules.rule import Scope

_MOST_SEARCHED_FILES = 3


def tested_in(scope: Scope, nodes: Iterable[str]) -> set[str]:
    asked = list(nodes)
    return tested_among(_prepared(scope), asked) if asked else set()


def gaps_in(scope: Scope, nodes: Iterable[str]) -> list[str]:
    asked = list(nodes)
    return coverage_gaps(_prepared(scope), asked) if asked else []


def _prepared(scope: Scope) -> Index:
    """A search from one file's symbols suits an editor. For many files, one pass over all tests costs far less."""
    index = scope.index
    searched: set[str | None] = index.once("files searched for tests", set)
    searched.add(scope.path)
    if (scope.path is None or len(searched) > _MOST_SEARCHED_FILES) and has_tests(index):
        reach_of(index)
    return index
