"""Expressions, as far as they bear on what names refer to and on constants.

Each distinct one stands once in its file's table, and refers to its parts by their positions there. Local variables
are gone, each replaced by what it may hold: after `cart = self.cart`, `cart.total()` is a `Call` of an `Attribute` of
an `Attribute` of `self`. Every record ends in a tag, by which the cache's plain tuples get their classes back.
"""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any, Final, NamedTuple

from impact_lint.syntax.constants import constants


@constants
class Tag:
    OPAQUE: Final = 0
    NAME: Final = 1
    ATTRIBUTE: Final = 2
    CALL: Final = 3
    TEXT: Final = 4
    NUMBER: Final = 5
    BOOLEAN: Final = 6
    IMPORTED: Final = 7
    PARAMETER: Final = 8
    FUNCTION: Final = 9
    TYPED: Final = 10
    GENERIC: Final = 11
    UNION: Final = 12
    COLLECTION: Final = 13
    OPERATION: Final = 14
    SPECIAL_METHOD: Final = 15
    DYNAMIC: Final = 16
    LOCAL_CLASS: Final = 17
    HANDED: Final = 18
    SETTING: Final = 19
    MODULE: Final = 20
    ITEM: Final = 21
    UNPACKED: Final = 22
    SELF: Final = 23
    CLS: Final = 24
    SUPER: Final = 25
    CLASS: Final = 26  # The class whose body is running.
    ELEMENT: Final = 27  # Of an object that is iterated over.
    STARRED: Final = 28
    ENTERED: Final = 29  # What a context manager gives.
    TYPE_OF: Final = 30
    NOT: Final = 31
    EFFECT: Final = 32  # A method of the object is called for no result.


@constants
class Form:
    """Of a collection."""

    TUPLE: Final = "tuple"
    LIST: Final = "list"  # Or a set.
    DICT: Final = "dict"
    REPEATED: Final = "repeated"  # A comprehension, whose one element stands for all.
    YIELDED: Final = "yielded"  # Any number of values, each of which is one of the parts.
    CHANGED: Final = "changed"  # It may lack some of its parts, and have others.


class Opaque(NamedTuple):
    """Stands at `UNKNOWN`, `NOTHING`, `NONE` and `DATA`."""

    tag: int = Tag.OPAQUE


class Name(NamedTuple):
    """A module-level or built-in name."""

    name: str
    tag: int = Tag.NAME


class Attribute(NamedTuple):
    owner: int
    name: str
    tag: int = Tag.ATTRIBUTE


class Call(NamedTuple):
    callee: int
    arguments: tuple[int, ...]
    keywords: tuple[str, ...]
    """Empty for `**options`."""
    values: tuple[int, ...]
    """One for each keyword."""
    line: int = 0
    last_line: int = 0
    column: int = 0
    last_column: int = 0
    """The place tells equal calls apart, each of which makes an object of its own, and lets one be quoted."""
    tag: int = Tag.CALL


class Text(NamedTuple):
    value: str
    """With a `HOLE` for each part that is not written out."""
    parts: tuple[int, ...] = ()
    """What is joined to make it; none for a literal."""
    tag: int = Tag.TEXT


class Constant(NamedTuple):
    """An integer or a truth value. Each has its own tag, since `True == 1`."""

    value: int
    tag: int


class Imported(NamedTuple):
    level: int
    module: str
    name: str
    """Empty for the module itself."""
    tag: int = Tag.IMPORTED

    @property
    def dotted(self) -> str:
        return ".".join(filter(None, ("." * self.level + self.module, self.name)))


class Parameter(NamedTuple):
    function: str
    """Only where a runner may fill it. Other functions share equal parameters, and so all that is built on them."""
    name: str
    place: int
    """Among the positional ones; -1 for one that is only passed by keyword."""
    stars: int
    default: int
    annotation: int
    tag: int = Tag.PARAMETER


class Function(NamedTuple):
    """A function or a class where it is defined, by the name of its definition."""

    definition: str
    tag: int = Tag.FUNCTION


class Typed(NamedTuple):
    """Any value that an annotation describes."""

    annotation: int
    assigned: int = 0
    tag: int = Tag.TYPED


class Generic(NamedTuple):
    owner: int
    arguments: tuple[int, ...]
    tag: int = Tag.GENERIC


class Union(NamedTuple):
    """One of several values, as after `if`, or from `or`."""

    parts: tuple[int, ...]
    tag: int = Tag.UNION


class Collection(NamedTuple):
    parts: tuple[int, ...]
    keys: tuple[int, ...]
    """A dictionary's, one for each part."""
    form: str
    line: int
    tag: int = Tag.COLLECTION


class Operation(NamedTuple):
    """`a if test else b` is `(test "if" a) "else" b`, and a slice has the operator `[:]`."""

    left: int
    operator: str
    right: int
    tag: int = Tag.OPERATION


class SpecialMethod(NamedTuple):
    """An operator or a builtin runs it."""

    owner: int
    method: str
    tag: int = Tag.SPECIAL_METHOD


class Dynamic(NamedTuple):
    """An attribute whose name has holes."""

    owner: int
    pattern: str
    tag: int = Tag.DYNAMIC


class LocalClass(NamedTuple):
    bases: tuple[int, ...]
    tag: int = Tag.LOCAL_CLASS


class Handed(NamedTuple):
    """A class or an instance is passed to a callee, which may call its methods."""

    callee: int
    owner: int
    tag: int = Tag.HANDED


class Setting(NamedTuple):
    """An entry of a dictionary, like `"PARSERS": ["shop.parsers.Json"]`."""

    setting: str
    parts: tuple[int, ...]
    tag: int = Tag.SETTING


class Module(NamedTuple):
    """An entry of `sys.modules`."""

    module: str
    tag: int = Tag.MODULE


class Subscript(NamedTuple):
    """`owner[key]`, or what unpacking gives the target at that place."""

    owner: int
    key: int
    tag: int = Tag.ITEM


class OwnClass(NamedTuple):
    """`self`, `cls`, `super()` or the class itself, by its tag."""

    class_name: str
    tag: int


class Derived(NamedTuple):
    """Made from one object, in the way that its tag says."""

    owner: int
    tag: int


Expression = (
    Opaque | Name | Attribute | Call | Text | Constant | Imported | Parameter | Function | Typed | Generic | Union
    | Collection | Operation | SpecialMethod | Dynamic | LocalClass | Handed | Setting | Module | Subscript | OwnClass
    | Derived
)  # fmt: skip
RECORDS: Final[tuple[Any, ...]] = (
    Opaque, Name, Attribute, Call, Text, Constant, Constant, Imported, Parameter, Function, Typed, Generic, Union,
    Collection, Operation, SpecialMethod, Dynamic, LocalClass, Handed, Setting, Module, Subscript, Subscript,
    *[OwnClass] * 4, *[Derived] * 6,
)  # fmt: skip
"""The class of each tag."""
NAMED: Final = (Name, Attribute, Imported)
_POSITIONS = frozenset(
    {"owner", "callee", "arguments", "values", "parts", "keys", "bases", "annotation", "assigned", "default"}
    | {"left", "right", "key"}
)
"""The fields that refer to other expressions."""


def revive(plain: list[tuple[Any, ...]]) -> list[Expression]:
    return list(map(tuple.__new__, map(RECORDS.__getitem__, map(itemgetter(-1), plain)), plain))


def parts_of(expression: Expression) -> Iterator[int]:
    for field, held in zip(expression._fields, expression, strict=True):
        if field in _POSITIONS:
            yield from held if isinstance(held, tuple) else (held,)


def label_of(expression: Expression) -> tuple[object, ...]:
    """What it is apart from its line and its parts, of which only the number is kept."""
    fields = zip(expression._fields, expression, strict=True)
    return tuple(
        held if field not in _POSITIONS else len(held) if isinstance(held, tuple) else 1
        for field, held in fields
        if not field.endswith(("line", "column"))
    )
