"""Adjacency lists by node number: the edges that each file makes, and the incoming edges of each node."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, repeat, starmap
from struct import Struct
from typing import Any, NamedTuple

from impact_lint.graph.nodes import Arc, Link
from impact_lint.graph.numbering import Numbering
from impact_lint.store.blocks import Blocks
from impact_lint.store.table import Table

_USER = Struct("III")
_ANSWER = Struct("II")
_ENDS = 3


class EdgeFilter(NamedTuple):
    """Which uses count."""

    users: Container[str]
    """Only uses in these files count."""
    cut_off: Callable[[str], frozenset[str]] | None = None
    """Given a used symbol's file, the files whose uses of it do not count."""

    def allows(self, user: str, used: str) -> bool:
        return user in self.users and not (self.cut_off and user in self.cut_off(used))


class Columns(NamedTuple):
    """One file's edges."""

    sources: Sequence[int]
    targets: Sequence[int]
    gates: Sequence[int]
    links: Sequence[int]
    lines: Sequence[int]

    def arcs(self) -> Iterator[Arc]:
        return zip(self.sources, self.targets, self.links, self.gates, strict=True)


class Batch(NamedTuple):
    """The edges of some files. A worker cannot know the index's numbers, so a batch has numbers of its own."""

    nodes: list[str]
    rows: "dict[str, array[int]]"

    @staticmethod
    def of(files: Iterable[tuple[str, Mapping[tuple[str, str, int, str], int]]]) -> "Batch":
        """Each file comes with a map from (source, target, link, gate) to the edge's line."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = {}
        for path, edges in files:
            flat: list[Any] = list(chain.from_iterable(edges))
            ends = flat[0::4] + flat[1::4] + flat[3::4]
            rows[path] = array("I", [*map(numbers.__getitem__, ends), *flat[2::4], *edges.values()])
        return Batch(list(numbers), rows)

    def renumbered(self, numbering: Numbering) -> Iterator[tuple[str, list[int]]]:
        number_of = numbering.take(self.nodes).__getitem__

        def renumber(row: "array[int]") -> list[int]:
            ends = len(row) // len(Columns._fields) * _ENDS
            return [*map(number_of, row[:ends]), *row[ends:]]

        return zip(self.rows, map(renumber, self.rows.values()), strict=True)


def _columns(row: Sequence[int]) -> Columns:
    size = len(row) // len(Columns._fields)
    return Columns(
        row[:size], row[size : 2 * size], row[2 * size : 3 * size], row[3 * size : 4 * size], row[4 * size :]
    )


class Adjacency:
    def __init__(self, edges: Table[Any], users: Table[Any], numbering: Numbering) -> None:
        self._edges = edges
        self._users = Blocks(users, "users", b"")
        self._answers = Blocks(users, "answers", b"")
        self._numbering = numbering

    def of_file(self, path: str) -> Columns:
        return _columns(memoryview(self._edges.blob(path) or b"").cast("I"))

    def everything(self) -> Iterator[Arc]:
        self._edges.load_all()
        return chain.from_iterable(self.of_file(path).arcs() for path in sorted(self._edges.keys()))

    def users(self, number: int) -> Iterator[tuple[int, int, int]]:
        """The source, `Link` bits and gate of each edge that ends at a node, in no particular order."""
        return _USER.iter_unpack(self._users[number])

    def count_users(self, number: int) -> int:
        return len(self._users[number]) // _USER.size

    def answers(self, number: int) -> Iterator[tuple[int, int]]:
        """The definitions that a hub or a dispatch may resolve to (its `FREE` edges), with the `Link` bits."""
        return _ANSWER.iter_unpack(self._answers[number])

    def fill(self, batches: Iterator[Batch]) -> None:
        """Stores all the edges of an empty index, batch by batch as the workers finish."""
        users: list[bytearray] = []
        answers: dict[int, bytearray] = defaultdict(bytearray)
        pack = _USER.pack
        for batch in batches:
            rows = batch.renumbered(self._numbering)
            users += [bytearray() for _ in range(self._numbering.count - len(users))]
            for path, row in rows:
                self._edges.put_blob(path, array("I", row).tobytes())
                for source, target, link, gate in _columns(row).arcs():
                    users[target] += pack(source, link, gate)
                    if link & Link.FREE:
                        answers[source] += _ANSWER.pack(target, link)
        self._users.write_all(users)
        self._answers.write_all(list(map(answers.get, range(len(users)), repeat(b""))))
        self._numbering.flush()

    def replace(self, batch: Batch) -> list[Arc]:
        """Replaces the edges of the batch's files, and returns those that were added or removed."""
        balance = Counter[Arc]()
        for path, row in batch.renumbered(self._numbering):
            balance.update(_columns(row).arcs())
            balance.subtract(self.of_file(path).arcs())
            self._edges.put_blob(path, array("I", row).tobytes() or None)
        changes: dict[int, Counter[tuple[int, int, int]]] = defaultdict(Counter)
        answers: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        for (source, target, link, gate), change in balance.items():
            if change:
                changes[target][source, link, gate] = change
                if link & Link.FREE:
                    answers[source][target, link] += change
        for target, users in changes.items():
            users.update(self.users(target))
            self._users.put(target, b"".join(starmap(_USER.pack, users.elements())))
        for source, targets in answers.items():
            targets.update(self.answers(source))
            self._answers.put(source, b"".join(starmap(_ANSWER.pack, targets.elements())))
        for store in (self._users, self._answers, self._numbering):
            store.flush()
        return [arc for arc, change in balance.items() if change]
