"""A long list in a table of the cache, read and written a block at a time."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, TypeVar

from impact_lint.store.table import Table

Item = TypeVar("Item")


class Blocks(dict[int, Item]):
    """Indexed by position. An item that was never put is `empty`, and no item is changed in place."""

    def __init__(self, table: Table[Any], name: str, empty: Item, block_size: int = 256) -> None:
        super().__init__()
        self._table = table
        self._name = name
        self._empty = empty
        self._size = block_size
        self._changed: set[int] = set()

    def __missing__(self, position: int) -> Item:
        start = position - position % self._size
        self.update(zip(range(start, start + self._size), self._read(start), strict=False))
        return self[position]

    def _read(self, start: int) -> "chain[Item]":
        return chain(self._table.peek(f"{self._name} {start}") or (), repeat(self._empty))

    def put(self, position: int, item: Item) -> None:
        if self[position] != item:
            self[position] = item
            self._changed.add(position - position % self._size)

    def flush(self) -> None:
        """Writes the changed blocks to the table."""
        for start in self._changed:
            self._table.put(f"{self._name} {start}", list(map(self.__getitem__, range(start, start + self._size))))
        self._changed.clear()

    def read_all(self, length: int) -> list[Item]:
        """The first `length` items, as they were last flushed."""
        items = [self._empty] * length
        for start in range(0, length, self._size):
            block = self._table.peek(f"{self._name} {start}") or ()
            items[start : start + len(block)] = block
        return items[:length]

    def write_all(self, items: Sequence[object], earlier_length: int = 0) -> None:
        self.clear()
        for start in range(0, earlier_length, self._size):
            self._table.put_blob(f"{self._name} {start}", None)
        for start in range(0, len(items), self._size):
            self._table.put(f"{self._name} {start}", items[start : start + self._size])
