"""Keeps the stored test reach in step with the graph, with as little work as the question at hand allows."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from impact_lint.graph.index import Index
from impact_lint.graph.nodes import is_test, path_of
from impact_lint.graph.reach import Fallback, Group, Reach, all_tests, new_groups, work_out

if TYPE_CHECKING:
    from impact_lint.graph.runs import Runs


def reach_of(index: Index) -> Reach:
    if (reach := _at_hand(index)) is None:
        index.tables.reach.clear()
        reach = index.memo["reach"] = Reach(index, new_groups(index.tables.reach, all_tests(index)))
        _runs(index).rebuild()
        _keep(index, reach)
    if stale := [group for group in reach.groups if group.is_stale]:
        work_out(index, stale, _runs(index).whole(surely=False), _runs(index).whole(surely=True))
        _keep(index, reach)
    return reach


def surely_reached(index: Index, nodes: Iterable[str]) -> set[str]:
    """Those of the nodes that some test reaches by resolved links alone. An editor cannot wait for a whole pass."""
    wanted, reach = set(nodes), _at_hand(index)
    tested = reach.tested(wanted) if reach else set()
    if tested == wanted or (reach and not any(group.is_stale for group in reach.groups)):
        return tested
    from impact_lint.graph.reach_search import search_for_tests

    found = search_for_tests(index, wanted - tested)
    return reach_of(index).tested(wanted) if found is None else tested | found


def _at_hand(index: Index) -> Reach | None:
    return index.once("reach", lambda: _stored(index))


def _runs(index: Index) -> "Runs":
    from impact_lint.graph.runs import Runs

    return index.once("runs", lambda: Runs(index))


def _stored(index: Index) -> Reach | None:
    """The cached answer with the edits since carried into it. A group that they change too much is left stale."""
    table = index.tables.reach
    if (stored := table.get("groups")) is None:
        return None
    shape, rows = stored
    reach = Reach(index, [Group(table, *row) for row in rows])
    if shape == index.shape:
        return reach
    if (touched := index.touched_since(shape)) is None:
        return None
    from impact_lint.graph.mending import Mender

    reach.groups = _regrouped(index, reach.groups, filter(is_test, map(index.numbering.names.__getitem__, touched)))
    mender = Mender(_runs(index), _runs(index).follow(touched), Fallback.of(index))
    for group in reach.groups:
        group.is_stale = group.is_stale or not mender.mend(group)
    _keep(index, reach)
    return reach


def _regrouped(index: Index, groups: list[Group], touched_tests: Iterable[str]) -> list[Group]:
    """A group that gains or loses a test gives way to new ones."""
    table, tests = index.tables.reach, set(touched_tests)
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


def _keep(index: Index, reach: Reach) -> None:
    rows = [(group.name, group.size, group.is_stale) for group in reach.groups]
    index.tables.reach.put("groups", (index.shape, rows))
    index.tables.reach.put("version", os.urandom(8))
