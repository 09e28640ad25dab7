"""A superset of what some code consumes for certain. Relies on each file making all of its code's use edges."""

from collections.abc import Collection, Iterator
from itertools import chain, count

from impact_lint.graph.names import is_guess
from impact_lint.graph.nodes import Link, attribute_of, is_hub, path_of, without_instances
from impact_lint.index.guesses import is_one_family
from impact_lint.index.index import Index

_NODES_PER_FILE = 100
"""The cost of reading one file's edges, in nodes."""


def surely_consumes(link: int) -> bool:
    return bool(link & Link.CONSUMES) and not is_guess(link)


class ForwardSearch:
    """Each search returns None once more than `effort` nodes have been read."""

    def __init__(self, index: Index, effort: int) -> None:
        self._index = index
        self._names = index.numbering.names
        self._effort = effort

    def from_files(self, paths: Collection[str], depth: int | None) -> set[int] | None:
        """The files' nodes, and what those consume within `depth`."""
        if not self._affords(len(paths) * _NODES_PER_FILE):
            return None
        return self._within({number for path in paths for number in self._index.numbering.shard(path).values()}, depth)

    def from_used(self, nodes: set[int], depth: int | None) -> set[int] | None:
        """The definitions that the nodes resolve to, and what those consume within `depth`."""
        return self._within(self._answered(nodes), depth)

    def _within(self, level: set[int], depth: int | None) -> set[int] | None:
        found = set(level)
        for _ in count() if depth is None else range(depth):
            paths = set(map(path_of, map(self._names.__getitem__, level)))
            if not level or not self._affords(len(paths) * _NODES_PER_FILE):
                break
            arcs = chain.from_iterable(self._index.adjacency.of_file(path).arcs() for path in paths)
            level = self._answered({used for user, used, link, _ in arcs if user in level and surely_consumes(link)})
            level -= found
            found |= level
        return found if self._affords(0) else None

    def _affords(self, effort: int) -> bool:
        self._effort -= effort
        return self._effort >= 0

    def _answered(self, used: set[int]) -> set[int]:
        """Adds the definitions behind hubs and dispatches, and the class behind each instances node."""
        found, pending = set(used), list(used)
        while pending and self._affords(1):
            fresh = set(self._answers(pending.pop())) - found - {0}
            found |= fresh
            pending += fresh
        return found

    def _answers(self, number: int) -> Iterator[int]:
        index, node = self._index, self._names[number]
        if (class_node := without_instances(node)) != node:
            yield index.numbering.find(class_node)
        is_sure = is_hub(node) and is_one_family(index, attribute_of(node))
        yield from (target for target, link in index.adjacency.answers(number) if is_sure or not link & Link.GUESS)
