"""Helpers for the assessment's sentences. In them, backticks mark names and paths."""

from collections.abc import Iterable


def listed(entries: Iterable[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    distinct = list(dict.fromkeys(entries))
    shown = distinct if len(distinct) <= most + 1 else [*distinct[:most], f"{len(distinct) - most:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def named(names: Iterable[str], most: int = 3) -> str:
    return listed((f"`{name}`" for name in names), most)
