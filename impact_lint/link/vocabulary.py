"""The names by which a framework's models, transactions, tasks and guards are told in code."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


class Vocabulary(NamedTuple):
    """A dotted name stands for everything below it too."""

    model_bases: frozenset[str] = frozenset()
    model_markers: frozenset[str] = frozenset()
    """Class attributes and class keywords that make a class a model."""
    base_makers: frozenset[str] = frozenset()
    """What makes a base of models at run time, or the object that has one as its `Model`."""
    user_models: Mapping[str, str] = {}
    """Functions that give the model of users, with its default."""
    managers: frozenset[str] = frozenset()
    """Attributes of a model that start a query."""
    queries: frozenset[str] = frozenset()
    """Functions that read the model given as their first argument."""
    writes: Mapping[str, str] = {}
    """Methods of a row or a query, and functions given one, with what they do to it."""
    saved_by_hand: frozenset[str] = frozenset()
    """Bases of the models whose assigned attributes are written only by `save`."""
    model_signals: Mapping[str, str] = {}
    """Each signal with the kind of write that sends it."""
    payload_bases: frozenset[str] = frozenset()
    """Of the classes that describe a request or a response."""
    transactions: frozenset[str] = frozenset()
    row_locks: frozenset[str] = frozenset()
    caches: frozenset[str] = frozenset()
    task_options: frozenset[str] = frozenset()
    enqueuers: frozenset[str] = frozenset()
    view_bases: frozenset[str] = frozenset()
    handlers: Mapping[str, str] = {}
    """The handlers that a library's view class brings, or that call one of its hooks."""
    method_limits: Mapping[str, str] = {}
    """Decorators that limit a view to some methods, with those that apply unless an argument lists others."""
    dispatchers: frozenset[str] = frozenset()
    """Methods that run before any handler of a view, and so can turn a request away."""
    guard_attributes: frozenset[str] = frozenset()
    guard_mixins: frozenset[str] = frozenset()
    non_guards: frozenset[str] = frozenset()
    """Decorators of a view that let every request through."""
    domains: Mapping[str, str] = {}
    """The kind of work that using each library is."""

    @staticmethod
    def merged(parts: Sequence["Vocabulary"]) -> "Vocabulary":
        return Vocabulary(*(reduce(or_, column) for column in zip(*parts, strict=True)))


def domains(**libraries: str) -> dict[str, str]:
    return {library: domain for domain, listed in libraries.items() for library in listed.split()}


def prefixes(dotted: str) -> list[str]:
    """`a.b.c`, `a.b` and `a`."""
    parts = dotted.split(".")
    return [".".join(parts[:end]) for end in range(len(parts), 0, -1)]


def is_listed(dotted: str, listed: frozenset[str]) -> bool:
    return not listed.isdisjoint(prefixes(dotted))
