"""The parts of dotted names, of nodes and of test ids."""

from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from impact_lint.graph.nodes import name_of, node_of, path_of


class Located(Protocol):
    @property
    def symbol(self) -> str: ...

    @property
    def path(self) -> str: ...


def last_part(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def parent_of(dotted: str) -> str:
    return dotted.rpartition(".")[0]


def container_of(node: str) -> str:
    """The node of the class or module in which a symbol is defined."""
    return node_of(path_of(node), parent_of(name_of(node)))


def brief(place: Located) -> str:
    """A symbol's name without its module, for use next to its path."""
    folders = place.path.removesuffix(".py").removesuffix("/__init__").split("/")
    modules = (".".join(folders[start:]) + "." for start in range(len(folders)))
    return next((place.symbol.removeprefix(name) for name in modules if place.symbol.startswith(name)), place.symbol)


def briefs(places: Iterable[Located]) -> list[str]:
    """The brief name of each distinct symbol. Symbols with the same brief name keep their full names."""
    short = {place.symbol: brief(place) for place in places}
    counts = Counter(short.values())
    return [name if counts[name] == 1 else symbol for symbol, name in short.items()]


def file_of_test(test_id: str) -> str:
    return test_id.partition("::")[0]
