"""The records of the route table."""

from typing import NamedTuple

UNKNOWN_PREFIX = "..."


class Route(NamedTuple):
    pattern: str
    """As the framework spells it. In the table it is whole, and in an unknown route `*` is a computed part."""
    methods: tuple[str, ...]
    """Empty when the view decides."""
    name: str
    """With its namespaces."""
    view: str
    """The node of the function or class; empty for a library's view, or for one that is not known."""
    action: str
    """The method of a class that answers."""
    guards: tuple[str, ...]
    condition: str
    """The test without which it is not registered, where constants do not decide that."""
    path: str
    line: int


class RouteTable(NamedTuple):
    routes: list[Route]
    unknown: list[Route]
    """What is registered in a way that only a run can work out, with as much of it as is known."""
