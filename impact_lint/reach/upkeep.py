"""Keeps the stored test reach in step with the graph, with as little work as the question at hand allows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from impact_lint.graph.nodes import Link, is_test, path_of
from impact_lint.index.index import Index
from impact_lint.reach.tests import Group, Reach, all_tests, new_groups, work_out
from impact_lint.store.table import Table

if TYPE_CHECKING:
    from impact_lint.reach.runs import Runs

_LENDER = "lender of reach"


def reach_of(index: Index, *, surely: bool = False) -> Reach:
    """Which tests may reach each node, or which do by resolved links alone."""
    table = index.tables.reach(surely=surely)
    if (reach := _at_hand(index, surely)) is None:
        tests = all_tests(index)
        table.clear()
        if tests:
            _runs(index, surely).rebuild()
        reach = index.memo["reach", surely] = Reach(index, new_groups(table, tests))
    if stale := [group for group in reach.groups if group.is_stale]:
        work_out(index, stale, _runs(index, surely).whole, surely=surely)
        _keep(index, reach, surely)
        del index.memo["runs", surely]
    return reach


def borrow_reach(earlier: Index, later: Index) -> None:
    """Makes an earlier revision, derived from `later`, answer for that one's tests along the edges of both.

    For finding the tests that a change affects this is as good, since a test that takes a new edge is affected anyway.
    And it is far cheaper, because no edge is removed.
    """
    earlier.memo[_LENDER] = later


def surely_reached(index: Index, nodes: Iterable[str]) -> set[str]:
    """Those of the nodes that some test reaches by resolved links alone. An editor cannot wait for a whole pass."""
    wanted, reach = set(nodes), _at_hand(index, surely=True)
    tested = reach.among(wanted) if reach else set()
    if tested == wanted or (reach and not any(group.is_stale for group in reach.groups)):
        return tested
    from impact_lint.reach.backward_search import BackwardSearch

    search = BackwardSearch(index, is_test, lambda link: link & Link.MAY_RUN == Link.RUNS, roots_add_up=False)
    found = search.reached_among(wanted - tested)
    return reach_of(index, surely=True).among(wanted) if found is None else tested | found


def _at_hand(index: Index, surely: bool) -> Reach | None:
    return index.once(("reach", surely), lambda: _stored(index, surely))


def _runs(index: Index, surely: bool) -> "Runs":
    from impact_lint.reach.runs import Runs

    return index.once(("runs", surely), lambda: Runs(index, surely=surely))


def _stored(index: Index, surely: bool) -> Reach | None:
    """The cached answer with the edits since carried into it. A group that they change too much is left stale."""
    lender: Index | None = index.memo.get(_LENDER)
    if lender and index.shape != lender.shape and index.journal.since(lender.shape) is None:
        lender = None
    table = index.tables.reach(surely=surely)
    if lender:
        reach_of(lender, surely=surely)
        table.become(lender.tables.reach(surely=surely))
    if (stored := table.get("groups")) is None:
        return None
    shape, rows = stored
    reach = Reach(index, [Group(table, *row) for row in rows])
    if shape == index.shape:
        return reach
    if (changed := index.journal.since(shape)) is None:
        return None
    from impact_lint.reach.patching import Mender

    touched = {end for source, target, _, gate in changed for end in (source, target, gate)} - {0}
    # Work that is broken off half way must not be taken for the stored answer.
    table.put_blob("groups", None)
    if not lender:
        tests = set(filter(is_test, map(index.numbering.names.__getitem__, touched)))
        reach.groups = _regrouped(index, table, reach.groups, tests)
    runs = _runs(index, surely)
    mender = Mender(runs, runs.follow(touched, keeps_old=lender is not None), surely=surely)
    for group in reach.groups:
        group.is_stale = group.is_stale or not mender.mend(group)
    _keep(index, reach, surely)
    return reach


def _regrouped(index: Index, table: Table[Any], groups: list[Group], tests: set[str]) -> list[Group]:
    """`tests` may have come or gone. A group that gains or loses one gives way to new ones."""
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


def _keep(index: Index, reach: Reach, surely: bool) -> None:
    rows = [(group.name, group.size, group.is_stale) for group in reach.groups]
    index.tables.reach(surely=surely).put("groups", (index.shape, rows))
