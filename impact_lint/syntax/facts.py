"""All that one walk learns of a file. Other files mostly need its declarations, so the rest is decoded on demand."""

import marshal
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final, NamedTuple, cast

from impact_lint.syntax.constants import constants
from impact_lint.syntax.model import NAMED, Expression, Imported, Text, revive
from impact_lint.syntax.records import Definition, Import, Role, Symbol


class Site(NamedTuple):
    expression: int
    role: int
    line: int


@constants
class Block:
    THEN: Final = "then"
    ELSE: Final = "else"
    CASE: Final = "case"
    LOOP: Final = "loop"
    WITH: Final = "with"
    TRY: Final = "try"
    HANDLER: Final = "handler"


class Region(NamedTuple):
    """A block of a compound statement."""

    kind: str
    expression: int
    """Its condition, its context manager, or the collection of the exceptions that it handles."""
    statement: int
    """The line of the statement, which its other blocks share."""
    first: int
    last: int
    exits: bool
    """Whether it ends in `return`, `raise` or `continue`."""


class Body(NamedTuple):
    """The code of a definition, with that of the functions nested in it."""

    uses: list[int]
    """For each site, `expression * Role.COUNT + role`, in the order of evaluation."""
    lines: list[int]
    calls: list[int]
    eager: tuple[int, ...]
    """The calls that run at import."""
    returns: tuple[tuple[int, int], ...]
    """What a function returns or yields, each with its line."""
    signature: tuple[int, ...]
    """A function's parameters."""
    keywords: tuple[tuple[str, int], ...]
    """Those of a class statement."""

    @property
    def sites(self) -> list[Site]:
        return [Site(*divmod(use, Role.COUNT), line) for use, line in zip(self.uses, self.lines, strict=True)]


@dataclass(eq=False, repr=False, match_args=False)
class FileFacts:
    definitions: dict[str, Definition]
    expressions: list[Expression]
    imports: list[Import]
    imported: dict[str, tuple[int, ...]]
    """The module-level names that imports bind."""
    star_imports: tuple[int, ...]
    exports: tuple[str, ...] | None
    """`__all__`, with a `HOLE` entry when part of it is computed."""
    line_count: int
    asked_of_super: dict[str, list[str]]
    """For each class, the names that it looks up on `super()`."""
    problem: str
    """Why the file could not be parsed. Its facts are then a cautious reading of its words."""
    _bodies: bytes
    _details: bytes

    @cached_property
    def bodies(self) -> dict[str, Body]:
        """Those of nested functions too."""
        return {name: tuple.__new__(Body, row) for name, row in marshal.loads(self._bodies).items()}

    @cached_property
    def _decoded(self) -> dict[str, Any]:
        decoded: dict[str, Any] = marshal.loads(self._details)
        return decoded

    @cached_property
    def nested(self) -> dict[str, Definition]:
        """Nested functions and lambdas. They are no symbols: the one around them stands for them."""
        return {row[0]: Definition(*row) for row in self._decoded["nested"]}

    @cached_property
    def regions(self) -> list[Region]:
        return sorted({Region(*row) for row in self._decoded["regions"]}, key=lambda one: (one.first, -one.last, one))

    @cached_property
    def mentions(self) -> list[tuple[int, int]]:
        """Each name, attribute and dotted string that is written out to be read, with its line."""
        flat = self._decoded["mentions"]
        return list(dict.fromkeys(zip(flat[::2], flat[1::2], strict=True)))

    @cached_property
    def local_names(self) -> dict[int, str]:
        """A local variable that each expression is assigned to."""
        return dict(self._decoded["local names"])

    @cached_property
    def words(self) -> set[str]:
        """The file's names, attributes and strings."""
        named = {found.name for found in self.expressions if isinstance(found, NAMED)}
        return named | {found.value for found in self.expressions if type(found) is Text}

    def regions_at(self, line: int) -> list[Region]:
        """Outermost first."""
        return [region for region in self.regions if region.first <= line <= region.last]

    def symbol_columns(self) -> list[tuple[Any, ...]]:
        """For each field of `Symbol`, its value for every definition."""
        columns = dict(zip(Definition._fields, zip(*self.definitions.values(), strict=True), strict=True))
        columns["use_count"] = tuple([len(self.bodies[name].uses) for name in self.definitions])
        return [columns[field] for field in Symbol._fields]

    @staticmethod
    def from_plain(plain: tuple[Any, ...]) -> "FileFacts":
        make = tuple.__new__
        definitions = {row[0]: make(Definition, row) for row in plain[0]}
        return FileFacts(definitions, revive(plain[1]), [make(Import, row) for row in plain[2]], *plain[3:])


def imported_at(facts: FileFacts, position: int) -> Imported:
    """For an entry of `imported` or `star_imports`."""
    return cast(Imported, facts.expressions[position])
