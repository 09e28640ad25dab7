"""The usable parts of a value whose type the metadata's author chose."""

from collections.abc import Mapping
from typing import Any


def texts(value: object) -> list[str]:
    """A string, or the strings of a list."""
    return [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, str)]


def text(value: object, default: str = "") -> str:
    return value if isinstance(value, str) else default


def lines(value: object) -> list[str]:
    return [line.strip() for entry in texts(value) for line in entry.splitlines() if line.strip()]


def tables(value: object) -> list[Mapping[str, Any]]:
    """A table, or the tables of a list."""
    return [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, Mapping)]


def text_pairs(value: object) -> list[tuple[str, str]]:
    """The entries of a table whose values are strings."""
    return [(key, entry) for table in tables(value) for key, entry in table.items() if isinstance(entry, str)]
