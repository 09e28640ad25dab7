"""A log of the edges that recent edits added or removed, used to update cached results incrementally."""

from collections.abc import Iterable
from itertools import accumulate, starmap
from struct import Struct
from typing import Any

from impact_lint.graph.nodes import Arc
from impact_lint.store.table import Table

_ARC = Struct("IIII")
_MOST_ARCS = 40_000


class Journal:
    def __init__(self, state: Table[Any]) -> None:
        self._state = state

    @property
    def _entries(self) -> list[tuple[str, bytes]]:
        return self._state.get("journal") or []

    def since(self, shape: str) -> set[Arc] | None:
        """The edges changed since the graph had that `Index.shape`; None if the log does not go back so far."""
        entries = self._entries
        start = next((at for at, (before, _) in enumerate(entries) if before == shape), None)
        return None if start is None else {arc for _, arcs in entries[start:] for arc in _ARC.iter_unpack(arcs)}

    def note(self, earlier_shape: str, arcs: Iterable[Arc]) -> None:
        entries = [*self._entries, (earlier_shape, b"".join(starmap(_ARC.pack, arcs)))]
        totals = accumulate(len(packed) // _ARC.size + 1 for _, packed in reversed(entries))
        self._state.put("journal", entries[len(entries) - sum(total <= _MOST_ARCS for total in totals) :])

    def clear(self) -> None:
        self._state.put("journal", [])
