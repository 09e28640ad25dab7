"""The blast radius of many targets at once. Each count equals that of `find_consumers`, and a test holds it so.

That function keeps the evidence of each use. This one keeps only a set of files, as the bits of an integer.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import compress
from operator import or_

from impact_lint.analysis.consumers import EdgeFilter
from impact_lint.analysis.evidence import is_code
from impact_lint.graph.index import Index
from impact_lint.graph.names import incoming, is_guess
from impact_lint.graph.nodes import Link, instances_of, path_of

_Consumers = dict[str, Collection[str]]


def count_consumer_files(
    index: Index, targets: Collection[str], depth: int | None, counts: EdgeFilter | None = None
) -> dict[str, int]:
    """A target is a symbol or a module, with all that is defined inside it. One with no consumer file is left out."""
    return {
        target: files.bit_count() for target, files in ConsumerGraph(index, counts).files_of(targets, depth).items()
    }


def _used_parts(index: Index, targets: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each target with each symbol in it that an edge ends at. No file's facts are read for this."""
    wanted = set(targets)
    for path in dict.fromkeys(map(path_of, targets)):
        module = f"{path}|"
        for node in filter(is_code, {node.removesuffix("()") for node in index.tables.users.get(path) or ()}):
            if module in wanted:
                yield module, node
            owner = node
            while len(owner) > len(module):
                if owner in wanted:
                    yield owner, node
                owner = owner.rpartition(".")[0]


class ConsumerGraph:
    """Keeps what it has read, so that further questions cost little."""

    def __init__(self, index: Index, counts: EdgeFilter | None) -> None:
        self._index = index
        self._counts = counts
        self._source_files = set(index.layout.source_files)
        self._consumers: _Consumers = {}
        self._relayed: _Consumers = {}
        self._paths: dict[str, str] = {}
        self.bits: dict[str, int] = {}

    def files_of(self, targets: Collection[str], depth: int | None) -> dict[str, int]:
        """The bits of the other files that hold each target's consumers, where there are any."""
        nearest: dict[str, set[str]] = {}
        for target, node in _used_parts(self._index, targets):
            nearest.setdefault(target, set()).update(self.consumers(node))
        files = self.files_within(set().union(*nearest.values()), depth and depth - 1)
        reached = {target: reduce(or_, map(files.__getitem__, users), 0) for target, users in nearest.items()}
        return {
            target: others for target, bits in reached.items() if (others := bits & ~self.bits.get(path_of(target), 0))
        }

    def paths_in(self, bits: int) -> list[str]:
        return list(compress(self.bits, map("1".__eq__, f"{bits:b}"[::-1])))

    def consumers(self, node: str) -> Collection[str]:
        """The code that uses a symbol directly and for certain."""
        if node not in self._consumers:
            found, relays = self._step(node, instances_of(node))
            found.update(*map(self._through, relays))
            counts, paths, used = self._counts, self._paths, path_of(node)
            self._consumers[node] = [user for user in found if not counts or counts(paths[user], used)]
        return self._consumers[node]

    def _through(self, relay: str) -> Collection[str]:
        """The users of a hub or a dispatch, which all the symbols behind it share."""
        if relay not in self._relayed:
            found, seen, pending = set[str](), {relay}, {relay}
            while pending:
                users, relays = self._step(*pending)
                found |= users
                pending = relays - seen
                seen |= pending
            self._relayed[relay] = tuple(found)
        return self._relayed[relay]

    def _step(self, *nodes: str) -> tuple[set[str], set[str]]:
        """The source code that uses the nodes, and the nodes whose users are theirs at no cost in depth."""
        users, relays, paths = set[str](), set[str](), self._paths
        for node in nodes:
            for source, link, _ in incoming(self._index, node):
                if link & (Link.CONSUMES | Link.FREE) and not is_guess(link):
                    if link & Link.FREE:
                        relays.add(source)
                    if link & Link.CONSUMES and (source in paths or self._is_source_code(source)):
                        users.add(source)
        return users, relays

    def _is_source_code(self, node: str) -> bool:
        if (path := path_of(node)) not in self._source_files:
            return False
        self._paths[node] = path
        if path not in self.bits:
            self.bits[path] = 1 << len(self.bits)
        return True

    def files_within(self, nodes: Collection[str], depth: int | None) -> dict[str, int]:
        """For each node, the bits of its own file and of the files of its consumers within `depth`."""
        levels = self._levels(nodes, depth)
        files = {node: self.bits[self._paths[node]] for level in levels for node in level}
        if depth is None:
            return self._closure(files)
        for remaining in range(depth, 0, -1):
            files |= {
                node: reduce(or_, map(files.__getitem__, self._consumers[node]), files[node])
                for level in levels[:remaining]
                for node in level
            }
        return files

    def _levels(self, nodes: Iterable[str], depth: int | None) -> list[set[str]]:
        """The nodes, and then their consumers by distance."""
        levels = [set(nodes)]
        seen = set(levels[0])
        while levels[-1] and len(levels) - 1 != depth:
            levels.append(set[str]().union(*map(self.consumers, levels[-1])) - seen)
            seen |= levels[-1]
        return levels

    def _closure(self, own_files: dict[str, int]) -> dict[str, int]:
        from impact_lint.graph.flow import FlowGraph

        flow, files = FlowGraph(), dict[str, int]()
        for node in own_files:
            for user in self._consumers[node]:
                flow.add(user, node, "", False)
        flow.spread(files, own_files, 0)
        return files
