"""The consumer files of many targets at once, as bit sets with a bit for each file.

The counts equal those of `find_consumers`, which is slower because it keeps the evidence. A test checks this.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import reduce
from itertools import chain
from operator import or_
from typing import TypeVar

from impact_lint.graph.adjacency import EdgeFilter
from impact_lint.graph.flow import flow_graph, members
from impact_lint.graph.nodes import Link, instances_of, is_code, is_module, node_of, path_of
from impact_lint.index.guesses import settled
from impact_lint.index.index import Index

Key = TypeVar("Key")
_LEADS_TO_USERS = Link.CONSUMES | Link.FREE
_GUESS = Link.WEAK | Link.GUESS
_NO_FILES = frozenset[str]()
_Picker = Callable[[Iterable[str]], set[str]]


def file_positions(index: Index, counts: EdgeFilter | None) -> dict[str, int]:
    """The files whose uses count, each with its position among the layout's source files."""
    files = enumerate(index.layout.source_files)
    return {path: position for position, path in files if not counts or path in counts.users}


def consumer_graph(index: Index) -> "ConsumerGraph":
    """The index's shared graph, with no edge filter."""
    return index.once("consumer graph", lambda: ConsumerGraph(index, None))


def _used_parts(index: Index, targets: Collection[str]) -> Iterator[tuple[str, list[int]]]:
    """Each target with the numbers of the symbols inside it. Reads no file's facts."""
    wanted, with_symbols = set(targets), {path_of(target) for target in targets if not is_module(target)}
    for path in dict.fromkeys(map(path_of, targets)):
        module, numbers = node_of(path), index.numbering.shard(path)
        symbols = {node: number for node, number in numbers.items() if is_code(node)}
        if module in wanted:
            yield module, list(symbols.values())
        for owner, number in symbols.items() if path in with_symbols else ():
            while len(owner) > len(module):
                if owner in wanted:
                    yield owner, [number]
                owner = owner.rpartition(".")[0]


def _sharing(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    """Makes equal bit sets one object, since thousands of keys share a few of them."""
    distinct: dict[int, int] = {}
    return {key: distinct.setdefault(bits, bits) for key, bits in pairs}


class ConsumerGraph:
    """The reverse use graph, loaded lazily and memoized.

    A *proxy* is a hub or a dispatch: `x.total()` uses the proxy `.total`, and through it every method of that name.
    A proxy's users form a *group*, a virtual node with a negative number, computed once for all those methods.
    """

    def __init__(
        self,
        index: Index,
        counts: EdgeFilter | None,
        positions: Mapping[str, int] | None = None,
        among: Container[int] | None = None,
    ) -> None:
        """`positions` gives each file that counts its bit. With `among`, all other code is left out of the graph."""
        self._index = index
        self._graph = settled(index)
        self._cut_off = counts and counts.cut_off
        self._positions = file_positions(index, counts) if positions is None else positions
        self._among = among
        self._consumers: dict[int, list[int]] = {}
        self._groups: dict[tuple[int, frozenset[str]], int] = {}
        self._paths: dict[int, str] = {}
        """The file of each user seen so far; empty if its uses do not count."""
        self._bits: dict[str, int] = {}

    @property
    def effort(self) -> int:
        """How many nodes' consumers have been read."""
        return len(self._consumers)

    def files_of(self, targets: Collection[str], depth: int | None) -> dict[str, int]:
        """The bits of the other files that hold each target's consumers, where there are any."""
        own = self._bits.get
        others = ((target, bits & ~own(path_of(target), 0)) for target, bits in self._files(targets, depth, None))
        return _sharing((target, bits) for target, bits in others if bits)

    def files_with(self, targets: Collection[str], depth: int | None, pick: _Picker) -> Callable[[str], Iterator[str]]:
        """Looks up the files, a target's own included, that hold those of its consumers which `pick` keeps."""
        bits = _sharing(self._files(targets, depth, pick))
        return lambda target: members(bits.get(target, 0), self._index.layout.source_files)

    def _files(self, targets: Collection[str], depth: int | None, pick: _Picker | None) -> Iterator[tuple[str, int]]:
        nearest: dict[str, list[list[int]]] = defaultdict(list)
        for target, parts in _used_parts(self._index, targets):
            kept = parts if self._among is None else filter(self._among.__contains__, parts)
            nearest[target] += map(self._consumers_of, kept)
        files = self._files_within(set().union(*chain.from_iterable(nearest.values())), depth and depth - 1, pick)
        for target, users in nearest.items():
            yield target, reduce(or_, map(files.__getitem__, set().union(*users)), 0)

    def files_behind(self, code: Iterable[int], proxies: Iterable[int], depth: int | None) -> set[str]:
        """The files of some code, of the users of some proxies, and of the consumers of both within `depth`."""
        starts = {*filter(self._register, code), *(self._group(proxy, _NO_FILES) for proxy in proxies)}
        return {self._paths[node] for level in self._levels(starts, depth) for node in level if node > 0}

    def direct_users(self, node: str) -> list[str]:
        """The source code that uses a symbol directly and for certain."""
        found = self._consumers_of(number) if (number := self._index.numbering.find(node)) else []
        users = set(found).union(*[self._consumers[group] for group in found if group < 0])
        return [self._index.numbering.names[user] for user in users if user > 0]

    def _consumers_of(self, number: int) -> list[int]:
        """The code and the groups that use a symbol directly and for certain; for a group, its members."""
        found = self._consumers.get(number)
        if found is None:
            node = self._index.numbering.names[number]
            path, found = path_of(node), []
            proxies: list[int] = []
            self._step(number, found, proxies)
            if instances := self._index.numbering.shard(path).get(instances_of(node)):
                self._step(instances, found, proxies)
            if cut_off := self._cut_off(path) if self._cut_off else _NO_FILES:
                found[:] = [user for user in found if self._paths[user] not in cut_off]
            for proxy in proxies:
                found.append(self._group(proxy, cut_off))
            self._consumers[number] = found
        return found

    def _group(self, proxy: int, cut_off: frozenset[str]) -> int:
        group = self._groups.get((proxy, cut_off))
        if group is None:
            group = self._groups[proxy, cut_off] = -len(self._groups) - 1
            if cut_off:
                everyone = self._consumers[self._group(proxy, _NO_FILES)]
                self._consumers[group] = [user for user in everyone if self._paths[user] not in cut_off]
            else:
                self._consumers[group] = self._through(proxy)
        return group

    def _through(self, proxy: int) -> list[int]:
        users: list[int] = []
        proxies, seen = [proxy], {0}
        for pending in proxies:
            if pending not in seen:
                seen.add(pending)
                self._step(pending, users, proxies)
        return users

    def _step(self, node: int, users: list[int], proxies: list[int]) -> None:
        """Appends the node's direct users, and the proxies that lead to it."""
        paths = self._paths
        for source, link, _ in self._graph.numbered_users(node):
            if link & _LEADS_TO_USERS and not link & _GUESS:
                if link & Link.FREE:
                    proxies.append(source)
                if link & Link.CONSUMES and (paths[source] if source in paths else self._register(source)):
                    users.append(source)

    def _register(self, user: int) -> str:
        path = path_of(self._index.numbering.names[user]) if self._among is None or user in self._among else ""
        path = self._paths[user] = path if path in self._positions else ""
        if path and path not in self._bits:
            self._bits[path] = 1 << self._positions[path]
        return path

    def _files_within(self, starts: set[int], depth: int | None, pick: _Picker | None) -> dict[int, int]:
        """For each node, the bits of its own file and of the files of its consumers within `depth`."""
        levels = self._levels(starts, depth)
        files = {node: self._bits[self._paths[node]] if node > 0 else 0 for level in levels for node in level}
        if pick:
            numbers = {self._index.numbering.names[node]: node for node in files if node > 0}
            files |= dict.fromkeys(map(numbers.__getitem__, numbers.keys() - pick(numbers)), 0)
        if depth is None:
            return self._closure(files)

        def widen(nodes: Iterable[int]) -> None:
            of = files.__getitem__
            files.update(_sharing((node, reduce(or_, map(of, self._consumers[node]), of(node))) for node in nodes))

        for remaining in range(depth, -1, -1):
            widen(group for level in levels[: remaining + 1] for group in level if group < 0)
            widen(node for level in levels[:remaining] for node in level if node > 0)
        return files

    def _levels(self, starts: set[int], depth: int | None) -> list[set[int]]:
        """The starts, and then their consumers by distance. A group's members are as near as the group."""
        levels, seen, level = list[set[int]](), set[int](), starts
        while level:
            level = level.union(*[self._consumers[group] for group in level if group < 0]) - seen
            levels.append(level)
            seen |= level
            is_last = len(levels) - 1 == depth
            level = set() if is_last else set[int]().union(*map(self._consumers_of, level)) - seen
        return levels

    def _closure(self, own_files: dict[int, int]) -> dict[int, int]:
        places = {node: place for place, node in enumerate(own_files, 1)}
        flows = [(places[user], place, 0) for node, place in places.items() for user in self._consumers[node]]
        size = len(places) + 1
        bits = flow_graph(size, flows).propagate(size, {places[node]: own for node, own in own_files.items() if own})
        return {node: bits[place] for node, place in places.items()}
