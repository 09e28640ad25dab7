"""A dictionary over one table of the cache: rows load on first use, and changes stay in memory until saved."""

import marshal
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from impact_lint.store.database import Database, Row, Writer

Value = TypeVar("Value")
_VERSION = "<version>"


def encode(plain: Any) -> bytes:
    """Tuples, lists, sets, dictionaries, strings and numbers. Decoding them runs no code."""
    return marshal.dumps(plain)


def decode(blob: bytes) -> Any:
    return marshal.loads(blob)


def checksum_of(plain: object, start: int = 0) -> int:
    """A checksum for cache keys. It uses `ascii`, because `marshal` output depends on object identity."""
    return zlib.crc32(ascii(plain).encode(), start)


class Table(Generic[Value]):
    def __init__(self, database: Database, name: str, revive: Callable[[Any], Value] | None = None) -> None:
        self._database = database
        self._name = name
        self._revive: Callable[[Any], Value] = revive or (lambda plain: plain)
        self._values: dict[str, Value | None] = {}
        self._blobs: dict[str, bytes | None] = {}
        self._unsaved: set[str] = set()
        self._is_loaded = False
        self._is_cleared = False

    def get(self, key: str) -> Value | None:
        if key not in self._values:
            self._values[key] = self.peek(key)
        return self._values[key]

    def release(self, key: str) -> None:
        """Frees a value that `get` has kept."""
        self._values.pop(key, None)

    def peek(self, key: str) -> Value | None:
        """Like `get`, but the caller owns the value and the table does not keep it."""
        blob = self.blob(key)
        return None if blob is None else self._revive(decode(blob))

    def blob(self, key: str) -> bytes | None:
        if key in self._blobs or self._is_loaded:
            return self._blobs.get(key)
        return self._database.get(self._name, key)

    def put(self, key: str, plain: Any) -> None:
        self.put_blob(key, encode(plain))

    def put_blob(self, key: str, blob: bytes | None) -> None:
        """Stores an encoded value, or deletes the key when given None."""
        self._values.pop(key, None)
        self._blobs[key] = blob
        self._unsaved.add(key)

    def clear(self) -> None:
        self._values, self._blobs, self._unsaved = {}, {}, set()
        self._is_loaded = self._is_cleared = True

    def load_all(self) -> None:
        """Reads every row now, so that a forked worker never touches the database."""
        if not self._is_loaded:
            self._blobs = dict(self._database.scan(self._name)) | self._blobs
            self._is_loaded = True

    def keys(self) -> set[str]:
        stored = set() if self._is_loaded else set(self._database.keys(self._name))
        deleted = {key for key, blob in self._blobs.items() if blob is None}
        return (stored | self._blobs.keys()) - deleted

    def containing(self, needles: Sequence[bytes]) -> Iterator[tuple[str, Value]]:
        """The rows whose encoded value holds any of the byte strings."""
        return ((key, self._revive(decode(blob))) for key, blob in self._blobs_containing(needles))

    def keys_containing(self, needles: Sequence[bytes]) -> set[str]:
        return {key for key, _ in self._blobs_containing(needles)}

    def _blobs_containing(self, needles: Sequence[bytes]) -> Iterator[tuple[str, bytes]]:
        stored = {} if self._is_loaded else dict(self._database.scan(self._name))
        rows = (stored | self._blobs).items()
        return ((key, blob) for key, blob in rows if blob is not None and any(map(blob.__contains__, needles)))

    def fork(self) -> "Table[Value]":
        """A copy whose changes this table does not see."""
        copy = Table(self._database, self._name, self._revive)
        copy.become(self)
        return copy

    def become(self, other: "Table[Value]") -> None:
        self._values, self._blobs, self._is_loaded = {}, dict(other._blobs), other._is_loaded

    @property
    def has_unsaved(self) -> bool:
        return self._is_cleared or bool(self._unsaved)

    def save(self, writer: Writer) -> None:
        if self._is_cleared:
            writer.clear(self._name)
        rows: list[Row] = [(self._name, key, self._blobs[key]) for key in self._unsaved]
        writer.write(rows)
        self._unsaved, self._is_cleared = set(), False

    def save_unless_overtaken(self, writer: Writer) -> None:
        """Saves unless another process has written this table since it was read: its rows depend on each other."""
        if self._is_cleared or writer.get(self._name, _VERSION) == self.blob(_VERSION):
            self.put_blob(_VERSION, os.urandom(8))
            self.save(writer)
