"""What a name can refer to, and what an expression can evaluate to. A value is a tuple of atoms."""

from itertools import chain
from typing import Any, Final

from impact_lint.syntax.constants import constants

Atom = tuple[int, Any]
Value = tuple[Atom, ...]


@constants
class Is:
    """The first item of an atom. Its second is given beside each."""

    SYMBOL: Final = 0  # node: what a name denotes, before its value is asked for
    MODULE: Final = 1  # stem
    EXTERNAL: Final = 2  # dotted name outside the project
    FUNCTION: Final = 3  # node
    CLASS: Final = 4  # node: that very class
    SUBCLASS: Final = 5  # node: that class or one below it
    EXACT: Final = 6  # node: an instance of that very class
    INSTANCE: Final = 7  # node: an instance of that class or of one below it
    SUPER: Final = 8  # node of the class in which super() is called
    FOREIGN: Final = 9  # dotted name of a class outside the project: an instance of it
    COLLECTION: Final = 10  # value of the elements
    GENERIC: Final = 11  # value of the generic type, and of each argument
    DATA: Final = 12  # a builtin's instance
    UNKNOWN: Final = 13  # anything
    OPEN: Final = 14  # probably no project object, or none but those named beside it


UNKNOWN: Final[Value] = ((Is.UNKNOWN, ""),)
OPEN: Final[Value] = ((Is.OPEN, ""),)
DATA: Final[Value] = ((Is.DATA, ""),)
CLASS_ATOMS: Final = (Is.CLASS, Is.SUBCLASS)
INSTANCE_ATOMS: Final = (Is.EXACT, Is.INSTANCE)
_WIDER = {Is.EXACT: Is.INSTANCE, Is.CLASS: Is.SUBCLASS}
_MOST_ATOMS = 24
_MOST_NESTING = 3


def merge(values: list[Value]) -> Value:
    if len(values) == 1 and len(values[0]) <= 1:
        return values[0]
    merged = tuple(dict.fromkeys(chain.from_iterable(values)))
    return merged if len(merged) <= _MOST_ATOMS else UNKNOWN


def collection_of(elements: Value) -> Value:
    return ((Is.COLLECTION, _shallow(elements, _MOST_NESTING)),)


def _shallow(value: Value, levels: int) -> Value:
    if not levels:
        return UNKNOWN
    return tuple([(kind, _shallow(inner, levels - 1) if kind == Is.COLLECTION else inner) for kind, inner in value])


def widened(value: Value) -> Value:
    """What may stand in the place of a value that a subclass or a caller can replace."""
    return (*[(_WIDER.get(kind, kind), payload) for kind, payload in value], *OPEN) if value else UNKNOWN
