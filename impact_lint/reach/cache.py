"""Loads the cached test reach, and brings it up to date only as far as the question needs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from impact_lint.graph.nodes import Link, is_test, path_of
from impact_lint.index.index import Index
from impact_lint.reach.tests import Group, Reach, all_tests, compute_reach, new_groups
from impact_lint.store.table import Table

if TYPE_CHECKING:
    from impact_lint.reach.execution_graph import ExecutionGraph

_LATER_REVISION = "later revision"


def reach_of(index: Index, *, surely: bool = False) -> Reach:
    """Which tests may reach each node, or which do by resolved links alone."""
    table = index.tables.reach(surely=surely)
    if (reach := _cached(index, surely)) is None:
        tests = all_tests(index)
        table.clear()
        if tests:
            _graph(index, surely).rebuild()
        reach = index.memo["reach", surely] = Reach(index, new_groups(table, tests))
    if stale := [group for group in reach.groups if group.is_stale]:
        compute_reach(index, stale, _graph(index, surely).whole, surely=surely)
        _save(index, reach, surely)
        del index.memo["execution graph", surely]
    return reach


def reuse_reach(earlier: Index, later: Index) -> None:
    """Lets an earlier revision start from the reach of `later`, and only add its own edges.

    That is far cheaper than removing edges, and selects the same tests: one that takes a new edge is affected anyway.
    """
    earlier.memo[_LATER_REVISION] = later


def surely_reached(index: Index, nodes: Iterable[str]) -> set[str]:
    """The nodes that some test reaches by resolved links. Searches backwards where that avoids a full pass."""
    wanted, reach = set(nodes), _cached(index, surely=True)
    tested = reach.among(wanted) if reach else set()
    if tested == wanted or (reach and not any(group.is_stale for group in reach.groups)):
        return tested
    from impact_lint.reach.backward_search import BackwardSearch

    search = BackwardSearch(index, is_test, lambda link: link & Link.MAY_RUN == Link.RUNS, roots_add_up=False)
    found = search.reached_among(wanted - tested)
    return reach_of(index, surely=True).among(wanted) if found is None else tested | found


def _cached(index: Index, surely: bool) -> Reach | None:
    return index.once(("reach", surely), lambda: _load(index, surely))


def _graph(index: Index, surely: bool) -> "ExecutionGraph":
    from impact_lint.reach.execution_graph import ExecutionGraph

    return index.once(("execution graph", surely), lambda: ExecutionGraph(index, surely=surely))


def _load(index: Index, surely: bool) -> Reach | None:
    """The cached reach, updated for the edits since. A group that they change too much is left stale."""
    later: Index | None = index.memo.get(_LATER_REVISION)
    if later and index.shape != later.shape and index.journal.since(later.shape) is None:
        later = None
    table = index.tables.reach(surely=surely)
    if later:
        reach_of(later, surely=surely)
        table.become(later.tables.reach(surely=surely))
    if (stored := table.get("groups")) is None:
        return None
    shape, rows = stored
    reach = Reach(index, [Group(table, *row) for row in rows])
    if shape == index.shape:
        return reach
    if (changed := index.journal.since(shape)) is None:
        return None
    from impact_lint.reach.incremental import IncrementalUpdate

    touched = {end for source, target, _, gate in changed for end in (source, target, gate)} - {0}
    # Invalidate first, so that an interrupted update is never taken for a finished one.
    table.put_blob("groups", None)
    if not later:
        tests = set(filter(is_test, map(index.numbering.names.__getitem__, touched)))
        reach.groups = _regrouped(index, table, reach.groups, tests)
    graph = _graph(index, surely)
    update = IncrementalUpdate(graph, graph.refresh(touched, keeps_old=later is not None), surely=surely)
    for group in reach.groups:
        group.is_stale = group.is_stale or not update.apply(group)
    _save(index, reach, surely)
    return reach


def _regrouped(index: Index, table: Table[Any], groups: list[Group], tests: set[str]) -> list[Group]:
    """Replaces each group that gained or lost one of `tests` with new, stale groups."""
    present = tests.intersection(test for path in set(map(path_of, tests)) for test in index.links(path).tests)
    if not groups or not tests:
        return groups or new_groups(table, sorted(present))
    starts = [group.tests[0] for group in groups[1:]]
    concerned = defaultdict(set)
    for test in tests:
        concerned[bisect_right(starts, test)].add(test)
    regrouped = []
    for position, group in enumerate(groups):
        members = set(group.tests) - tests | concerned[position] & present
        if members == set(group.tests):
            regrouped.append(group)
        else:
            group.discard()
            regrouped += new_groups(table, sorted(members))
    return regrouped


def _save(index: Index, reach: Reach, surely: bool) -> None:
    rows = [(group.name, group.size, group.is_stale) for group in reach.groups]
    index.tables.reach(surely=surely).put("groups", (index.shape, rows))
