"""The blast radius of many targets at once. Each count equals that of `measure_radius`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from impact_lint.analysis.consumers import EdgeFilter, find_consumers
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import path_of


def count_consumer_files(
    index: Index, targets: Mapping[str, Collection[str]], depth: int | None, counts: EdgeFilter | None = None
) -> dict[str, int]:
    """`targets` gives the nodes inside each symbol or module. Those with no consumer file are left out."""
    used_by = _uses_within(index, (node for nodes in targets.values() for node in nodes), depth, counts)
    bits = {path: 1 << position for position, path in enumerate({path_of(user) for user in used_by})}
    # After n rounds each node has a bit for the file of every consumer within n uses.
    reached: dict[str, int] = defaultdict(int)
    news, rounds = dict.fromkeys(used_by, 0), 0
    while news and rounds != depth:
        rounds += 1
        grown: dict[str, int] = {}
        for user, files in news.items():
            files |= bits[path_of(user)]
            for node in used_by[user]:
                if (union := reached[node] | files) != reached[node]:
                    reached[node] = grown[node] = union
        news = {node: files for node, files in grown.items() if node in used_by}
    found = {}
    for target, nodes in targets.items():
        files = 0
        for node in nodes:
            files |= reached.get(node, 0)
        if count := (files & ~bits.get(path_of(target), 0)).bit_count():
            found[target] = count
    return found


def _uses_within(
    index: Index, nodes: Iterable[str], depth: int | None, counts: EdgeFilter | None
) -> dict[str, list[str]]:
    """What each consumer within `depth` of the nodes uses, among them and their nearer consumers."""
    used_by: dict[str, list[str]] = {}
    seen, frontier, level = set[str](), set(nodes), 0
    while frontier and level != depth:
        level += 1
        seen |= frontier
        following = set[str]()
        for node in frontier:
            for user in find_consumers(index, [node], 1, counts):
                used_by.setdefault(user, []).append(node)
                following.add(user)
        frontier = following - seen
    return used_by
