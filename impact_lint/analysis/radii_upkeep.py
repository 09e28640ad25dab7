"""Keeps the stored radii of many targets in step with the graph.

An edge that comes or goes can only change what a few files consume: its source's, and those of that one's consumers.
So those files are taken out of every radius and put back where they still belong, which needs only the part of the
graph that they lead to.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from impact_lint.analysis.consumers import EdgeFilter
from impact_lint.analysis.radii import ConsumerGraph, file_positions
from impact_lint.graph.index import Index
from impact_lint.graph.names import is_guess, is_one_family
from impact_lint.graph.nodes import Arc, Link, attribute_hub, family_hub, is_hub, path_of

_ATTRIBUTE_HUB = attribute_hub("")
_LEAST_EFFORT = 3000
"""Radii that took fewer nodes than this are measured again, and not stored."""
_NODES_PER_FILE = 100
"""Mending is given up where it would cost about a third of measuring again."""


class _Radii(NamedTuple):
    shape: str
    imports: str
    """The imports' shape, where that decides which uses count."""
    effort: int
    positions: dict[str, int]
    files: dict[str, int]
    """For each target, the bits of its consumer files."""


class _TooFarError(Exception):
    pass


def count_consumer_files(
    index: Index, name: str, targets: Collection[str], depth: int | None, counts: EdgeFilter | None = None
) -> dict[str, int]:
    """A target is a symbol or a module, with all that is defined inside it. One with no consumer file is left out.

    What is stored under `name` must be for the same depth, and for uses that count by the same rule.
    """
    imports = index.import_shape if counts and counts.cut_off else ""
    stored = (plain := index.tables.results.peek(name)) and _Radii(*plain)
    radii = _mended(index, stored, depth, counts) if stored and stored.imports == imports else None
    radii = radii or _Radii(index.shape, imports, 0, file_positions(index, counts), {})
    graph = ConsumerGraph(index, counts, radii.positions)
    known = radii.files | graph.files_of([target for target in targets if target not in radii.files], depth)
    files = {target: known.get(target, 0) for target in targets}
    if (effort := max(radii.effort, graph.effort)) >= _LEAST_EFFORT and index.is_saved_state:
        index.tables.results.put(name, tuple(radii._replace(effort=effort, files=files)))
    return {target: bits.bit_count() for target, bits in files.items() if bits}


def _mended(index: Index, radii: _Radii, depth: int | None, counts: EdgeFilter | None) -> _Radii | None:
    changed = set[Arc]() if radii.shape == index.shape else index.journal.since(radii.shape)
    if changed is None:
        return None
    # A file keeps its bit while it counts.
    unused = count(max(radii.positions.values(), default=0) + 1)
    old = radii.positions
    positions = {path: old[path] if path in old else next(unused) for path in file_positions(index, counts)}
    moved = old.keys() ^ positions.keys()
    code = {source for source, _, link, _ in changed if _surely_consumes(link)} | _nodes_in(index, moved)
    relays = set(_changed_relays(index, changed))
    paths = ConsumerGraph(index, counts, old | positions).files_behind(code, relays, depth and depth - 1) | moved
    try:
        reached = _Descent(index, radii.effort).nodes_within(paths & positions.keys(), depth)
    except _TooFarError:
        return None
    homes = set(map(path_of, map(index.numbering.names.__getitem__, reached)))
    targets = [target for target in radii.files if path_of(target) in homes]
    found = ConsumerGraph(index, counts, positions, reached).files_of(targets, depth)
    redone = sum(1 << (positions[path] if path in positions else old[path]) for path in paths)
    files = {target: bits ^ bits & redone if bits & redone else bits for target, bits in radii.files.items()}
    files |= {target: files[target] | bits & redone for target, bits in found.items()}
    return radii._replace(shape=index.shape, positions=positions, files=files)


def _surely_consumes(link: int) -> bool:
    return bool(link & Link.CONSUMES) and not is_guess(link)


def _nodes_in(index: Index, paths: Iterable[str]) -> set[int]:
    return {number for path in paths for number in index.numbering.shard(path).values()}


def _changed_relays(index: Index, changed: set[Arc]) -> Iterator[int]:
    """The hubs and dispatches whose sure answers may have changed."""
    names, find = index.numbering.names, index.numbering.find
    families = Counter(target for _, target, link, _ in changed if link & Link.FAMILY)

    def is_or_was_sure(name: str) -> bool:
        family = find(family_hub(name))
        return index.adjacency.count_users(family) - families[family] <= 1

    for name in [names[family].removeprefix(family_hub("")) for family in families]:
        if is_or_was_sure(name):
            yield find(attribute_hub(name))
    for source, _, link, _ in changed:
        if link & Link.FREE and (not link & Link.GUESS or is_or_was_sure(names[source].removeprefix(_ATTRIBUTE_HUB))):
            yield source


class _Descent:
    """Reads the graph forwards. A file makes all the edges by which its own code consumes."""

    def __init__(self, index: Index, effort: int) -> None:
        self._index = index
        self._names = index.numbering.names
        self._effort = effort

    def nodes_within(self, paths: Collection[str], depth: int | None) -> set[int]:
        """The files' nodes and all that they surely consume within `depth`, with perhaps some more."""
        self._spend(len(paths) * _NODES_PER_FILE)
        level = _nodes_in(self._index, paths)
        found = set(level)
        for _ in count() if depth is None else range(depth):
            if not (level := self._answered(self._used_by(level)) - found):
                break
            found |= level
        return found

    def _spend(self, effort: int) -> None:
        self._effort -= effort
        if self._effort < 0:
            raise _TooFarError

    def _used_by(self, level: set[int]) -> set[int]:
        paths = set(map(path_of, map(self._names.__getitem__, level)))
        self._spend(len(paths) * _NODES_PER_FILE)
        arcs = (arc for path in paths for arc in self._index.adjacency.of_file(path).arcs() if arc[0] in level)
        return {target for _, target, link, _ in arcs if _surely_consumes(link)}

    def _answered(self, used: set[int]) -> set[int]:
        """With what answers the hubs and dispatches among them, and with the class of any instances."""
        pending = list(used)
        for number in pending:
            fresh = set(self._answers(number)) - used - {0}
            self._spend(len(fresh) + 1)
            used |= fresh
            pending += fresh
        return used

    def _answers(self, number: int) -> Iterable[int]:
        index, node = self._index, self._names[number]
        if node.endswith("()"):
            yield index.numbering.find(node.removesuffix("()"))
        is_sure = is_hub(node) and is_one_family(index, node.removeprefix(_ATTRIBUTE_HUB))
        yield from (target for target, link in index.adjacency.answers(number) if is_sure or not link & Link.GUESS)
