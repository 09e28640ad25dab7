"""Helpers for the text of messages, in which backticks mark names and paths."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(entries: Sequence[str], most: int) -> str:
    """`a, b, c`, or `a, b, c and 4 more`."""
    return ", ".join(entries[:most]) + (f" and {len(entries) - most:,} more" if len(entries) > most else "")


def listed(entries: Iterable[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    distinct = list(dict.fromkeys(entries))
    shown = distinct if len(distinct) <= most + 1 else [*distinct[:most], f"{len(distinct) - most:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def named(names: Iterable[str], most: int = 3) -> str:
    return listed((f"`{name}`" for name in names), most)
