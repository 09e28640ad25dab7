"""Gives each node a number, so that edges can be kept as arrays.

A node keeps its number until everything is linked afresh, even if it no longer has an edge. Zero is no node.
"""

from collections.abc import Iterable
from typing import Any

from impact_lint.graph.nodes import shard_of
from impact_lint.store.blocks import Blocks
from impact_lint.store.table import Table


class Numbering:
    def __init__(self, table: Table[Any]) -> None:
        self._table = table
        self.names = Blocks(table, "names", "")
        self.count: int = table.get("count") or 1
        self._shards: dict[str, dict[str, int]] = {}
        self._grown: set[str] = set()
        self._new: list[str] = []

    def find(self, node: str) -> int:
        return self.shard(shard_of(node)).get(node, 0)

    def shard(self, name: str) -> dict[str, int]:
        """The numbers of one file's nodes, or of some hubs."""
        found = self._shards.get(name)
        if found is None:
            found = self._shards[name] = self._table.peek(f"numbers {name}") or {}
        return found

    def all_names(self) -> list[str]:
        return self.names.read_all(self.count)

    def take(self, nodes: Iterable[str]) -> list[int]:
        """The nodes' numbers. Those that had none get one, which can be named after `flush`."""
        numbers, shards, new = [], self._shards, self._new
        for node in nodes:
            name = shard_of(node)
            number = (shards.get(name) or self.shard(name)).setdefault(node, self.count) if node else 0
            if number == self.count:
                self.count += 1
                self._grown.add(name)
                new.append(node)
            numbers.append(number)
        return numbers

    def flush(self) -> None:
        if not self._new:
            return
        first = self.count - len(self._new)
        if first == 1:
            self.names.write_all(["", *self._new])
        else:
            for number, node in enumerate(self._new, first):
                self.names.put(number, node)
            self.names.flush()
        for name in self._grown:
            self._table.put(f"numbers {name}", self._shards[name])
        self._table.put("count", self.count)
        self._grown, self._new = set(), []
