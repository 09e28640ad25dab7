"""One SQLite file of keyed blobs, read as a snapshot and written by one process at a time."""

import os
import sqlite3
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from impact_lint.errors import ImpactLintError

Row = tuple[str, str, bytes | None]
"""Table, key and value. A value of None deletes the row."""

_WAIT_SECONDS = 300
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    kind TEXT NOT NULL, key BLOB NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL, UNIQUE (kind, key)
)"""


class StaleCacheError(ImpactLintError):
    """The cache was damaged, or would have been by a file that changed mid-run. A second attempt starts afresh."""


class Database:
    """Reads see the file as it stood at the last `refresh`, whatever is written meanwhile.

    A cache that cannot be opened or written (a read-only checkout, a full disk) acts as an empty one.
    """

    def __init__(self, folder: str, name: str) -> None:
        self._path = os.path.join(folder, f"{name}.sqlite")
        try:
            _prepare_folder(folder, name)
            self._reader = _connect(self._path)
        except (OSError, sqlite3.OperationalError):
            self._path = ":memory:"
            self._reader = _connect(self._path)
        except sqlite3.DatabaseError:
            self._discard()
            self._reader = _connect(self._path)
        # Closing folds the write-ahead log into the file, which the next run would otherwise have to replay.
        self.close = weakref.finalize(self, self._reader.close)
        self._version: object = None
        self.refresh()

    def refresh(self) -> bool:
        """Starts a new snapshot, and returns whether the file has changed since the last one."""
        self._reader.rollback()
        self._reader.execute("BEGIN")
        earlier, self._version = self._version, self._query("PRAGMA data_version")
        return self._version != earlier

    def damage(self) -> StaleCacheError:
        """Deletes the file, so that the next attempt starts afresh, and gives the error to raise."""
        self._discard()
        return StaleCacheError(f"the cache {self._path} was damaged and has been deleted; run again")

    def _discard(self) -> None:
        try:
            for ending in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    os.unlink(self._path + ending)
        except OSError:
            self._path = ":memory:"

    def get(self, table: str, key: str) -> bytes | None:
        return next((value for _, value in self._select("AND key = ?", table, _encoded(key))), None)

    def scan(self, table: str) -> list[tuple[str, bytes]]:
        return self._select("", table)

    def keys(self, table: str) -> list[str]:
        return [_decoded(key) for (key,) in self._query("SELECT key FROM entries WHERE kind = ?", table)]

    def _select(self, condition: str, *parameters: str | bytes) -> list[tuple[str, bytes]]:
        rows = self._query(f"SELECT key, checksum, value FROM entries WHERE kind = ? {condition}", *parameters)
        if any(not isinstance(value, bytes) or zlib.crc32(value) != checksum for _, checksum, value in rows):
            raise self.damage()
        return [(_decoded(key), value) for key, _, value in rows]

    def _query(self, statement: str, *parameters: str | bytes) -> list[tuple[Any, ...]]:
        try:
            return self._reader.execute(statement, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self.damage() from error

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator["Writer"]:
        """Holds the write lock for the block. Its rows land together at the end, or not at all."""
        writer = Writer(None)
        with suppress(sqlite3.DatabaseError):
            connection = _connect(self._path, _WAIT_SECONDS if wait else 0)
            connection.execute("BEGIN IMMEDIATE")
            writer = Writer(connection)
        try:
            yield writer
            writer.commit()
        finally:
            writer.close()


class Writer:
    def __init__(self, connection: sqlite3.Connection | None) -> None:
        self._connection = connection

    def get(self, table: str, key: str) -> bytes | None:
        """The row as the file has it now."""
        statement = "SELECT value FROM entries WHERE kind = ? AND key = ?"
        with self._abandoning_on_failure():
            if self._connection:
                return next((value for (value,) in self._connection.execute(statement, (table, _encoded(key)))), None)
        return None

    def clear(self, table: str) -> None:
        self._execute("DELETE FROM entries WHERE kind = ?", [(table,)])

    def write(self, rows: Sequence[Row]) -> None:
        deleted = ((table, _encoded(key)) for table, key, value in rows if value is None)
        stored = ((table, _encoded(key), zlib.crc32(value), value) for table, key, value in rows if value is not None)
        self._execute("DELETE FROM entries WHERE kind = ? AND key = ?", deleted)
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", stored)

    def commit(self) -> None:
        with self._abandoning_on_failure():
            if self._connection:
                self._connection.commit()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _execute(self, statement: str, parameters: Iterable[tuple[object, ...]]) -> None:
        with self._abandoning_on_failure():
            if self._connection:
                self._connection.executemany(statement, parameters)

    @contextmanager
    def _abandoning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError:
            self.close()


def _encoded(key: str) -> bytes:
    """Encodes a key the same way in every locale, even a file name that is not valid Unicode."""
    return key.encode(errors="surrogatepass")


def _decoded(key: bytes) -> str:
    return key.decode(errors="surrogatepass")


def _connect(path: str, wait_seconds: int = _WAIT_SECONDS) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=wait_seconds, isolation_level=None, check_same_thread=False)
    for setting in ("trusted_schema = OFF", "page_size = 32768", "journal_mode = WAL", "synchronous = OFF"):
        connection.execute(f"PRAGMA {setting}")
    connection.execute(_SCHEMA)
    return connection


def _prepare_folder(folder: str, name: str) -> None:
    """Makes the folder ignore itself for git, and clears away the files of other releases."""
    # A link that came with a cloned repository must not lead our writes elsewhere.
    if os.path.islink(folder):
        raise NotADirectoryError(folder)
    os.makedirs(folder, exist_ok=True)
    interpreter = name.partition("-")[0]
    for entry in os.scandir(folder):
        if entry.is_symlink() or (entry.name.startswith(f"{interpreter}-") and not entry.name.startswith(name)):
            with suppress(FileNotFoundError):
                os.unlink(entry.path)
    with open(os.path.join(folder, ".gitignore"), "a", encoding="ascii") as file:
        # A full disk leaves the file empty.
        if not file.tell():
            file.write("*\n")
