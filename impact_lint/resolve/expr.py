"""An expression with the file that it stands in, and the expressions that other files' definitions hand out."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from impact_lint.graph.nodes import name_of, path_of
from impact_lint.resolve.atoms import Is, Value
from impact_lint.resolve.queries import words_of
from impact_lint.resolve.reads import DECLARATION
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.model import (
    Attribute,
    Call,
    Collection,
    Expression,
    Parameter,
    Tag,
    label_of,
    parts_of,
)
from impact_lint.syntax.records import DATA, UNKNOWN, Definition, Kind


class Frame(NamedTuple):
    """A call of a function, which gives its parameters their values."""

    function: str
    call: "Expr"
    receiver: "Expr | None"
    """What `self` is, for a bound method."""


class Context(NamedTuple):
    frames: tuple[Frame, ...] = ()
    """Those of the enclosing functions, innermost last."""
    chosen: tuple[tuple[int, "Expr"], ...] = ()
    """The one value that stands for each of some expressions, such as a loop's variable in one round."""
    aliases: tuple[tuple[int, int], ...] = ()
    """What a loop at module level has just assigned to each of some variables."""
    line: int = 0
    """Of the module-level code that is running, which sees only what stands above it."""
    conditional: tuple[tuple["Expr", int], ...] = ()
    """The assignments on the way here that may be skipped, each with its line."""
    assignment: tuple[str, int] = ("", 0)
    """The variable that is being assigned, and how many assignments to it came before."""


NO_CONTEXT = Context()


class Expr:
    """False when nothing is known of it. What it is not, it has none of: a name has no arguments."""

    __slots__ = ("context", "position", "record", "scope")

    def __init__(self, scope: Scope, position: int, context: Context = NO_CONTEXT) -> None:
        self.scope = scope
        self.position = position
        self.context = context
        self.record: Expression = scope.expressions[position]

    def __bool__(self) -> bool:
        return self.position != UNKNOWN

    def at(self, position: int) -> "Expr":
        return Expr(self.scope, position, self.context)

    @property
    def key(self) -> tuple[str, int]:
        """Equal for the same expression of the same file."""
        return self.scope.path, self.position

    @property
    def callee(self) -> "Expr":
        """What is called; anything else stands for itself, as a bare decorator does."""
        return self.at(self.record.callee if type(self.record) is Call else self.position)

    @property
    def name(self) -> str:
        """`c` for `c`, `a.b.c` and `a.b.c(x)`, with an import's alias undone."""
        found = self.record
        if type(found) is Parameter:
            return found.name
        return self.scope.last_name(found.callee if type(found) is Call else self.position)

    @property
    def receiver(self) -> "Expr":
        """`a.b` for `a.b.c` and `a.b.c(x)`."""
        named = self.scope.expressions[self.record.callee] if type(self.record) is Call else self.record
        return self.at(named.owner if type(named) is Attribute else UNKNOWN)

    @property
    def line(self) -> int:
        return self.record.line if type(self.record) is Call else 0

    @property
    def arguments(self) -> list["Expr"]:
        return list(map(self.at, self.record.arguments)) if type(self.record) is Call else []

    @property
    def keywords(self) -> dict[str, "Expr"]:
        found = self.record
        return dict(zip(found.keywords, map(self.at, found.values), strict=True)) if type(found) is Call else {}

    def argument(self, place: int | None, *keywords: str) -> "Expr":
        """The one that is written at that place, or under one of the keywords."""
        if type(found := self.record) is Call:
            if place is not None and place < len(found.arguments):
                return self.at(found.arguments[place])
            for keyword in keywords:
                if keyword in found.keywords:
                    return self.at(found.values[found.keywords.index(keyword)])
        return self.at(UNKNOWN)

    @property
    def entries(self) -> list["Expr"]:
        """Those of a list that is written out, or the one value that stands in place of a list."""
        return list(map(self.at, self.record.parts)) if type(self.record) is Collection else [self] if self else []

    @property
    def items(self) -> list[tuple["Expr", "Expr"]]:
        """Those of a dictionary that is written out."""
        found = self.record
        pairs = zip(found.keys, found.parts, strict=False) if type(found) is Collection else ()
        return [(self.at(key), self.at(value)) for key, value in pairs]

    @property
    def is_false(self) -> bool:
        return self.record == (False, Tag.BOOLEAN)

    @property
    def inferred(self) -> Value:
        return self.scope.value(self.position)

    @property
    def symbols(self) -> list[str]:
        """The project's symbols that a name or an attribute refers to."""
        return [payload for kind, payload in self.scope.denote(self.position) if kind == Is.SYMBOL]

    @property
    def external(self) -> str:
        """The dotted name of what it refers to outside the project."""
        return next((str(payload) for kind, payload in self.scope.denote(self.position) if kind == Is.EXTERNAL), "")

    @property
    def packages(self) -> set[str]:
        """The top-level packages that its value comes from, whether installed or this very project."""
        found = set()
        for kind, payload in self.inferred:
            if kind in (Is.EXTERNAL, Is.FOREIGN):
                found.add(payload.partition(".")[0])
            elif Is.FUNCTION <= kind <= Is.INSTANCE:
                found.add(self.scope.layout.modules[path_of(payload)].partition(".")[0])
                bases = self.scope.hierarchy(payload).external if kind != Is.FUNCTION else ()
                found.update(base.partition(".")[0] for base in bases)
        return found

    def walk(self) -> Iterator["Expr"]:
        """The expression and all that it is made of, each once."""
        pending, seen = [self.position], {self.position}
        while pending:
            yield (part := self.at(pending.pop()))
            pending += (fresh := [inner for inner in dict.fromkeys(parts_of(part.record)) if inner not in seen])
            seen.update(fresh)


class Declared(NamedTuple):
    parameters: tuple[str, ...]
    """Those with no default."""
    decorators: list[Expr]
    stores: list[Expr]
    """The objects outside it that it writes into."""
    value: Expr
    """A variable's. What a function returns is no part of its declaration."""
    assigned: list[tuple[Expr, int, bool]]
    """As `Definition.assigned`."""


def declaration(scope: Scope, node: str) -> Declared:
    """Of a symbol in any file."""
    view = scope.view(path_of(node))
    if view.path != scope.reader:
        scope.reads.add(words_of(node)[1] + DECLARATION)
    return _declared(view, view.facts.definitions[name_of(node)])


def _declared(scope: Scope, found: Definition) -> Declared:
    return Declared(
        found.parameters,
        [Expr(scope, decorator) for decorator in found.decorators],
        [Expr(scope, stored) for stored in found.stores],
        Expr(scope, UNKNOWN if found.kind == Kind.FUNCTION else found.value),
        [(Expr(scope, value), line, is_certain) for value, line, is_certain in found.assigned],
    )


def comparable_declarations(scope: Scope, numbers: dict[object, int]) -> dict[str, object]:
    """Each `Declared` of a file without lines and positions. Equal expressions get equal `numbers`."""

    known: dict[int, int] = {}

    def number(position: int) -> int:
        # Parts stand before what is made of them.
        for part in [] if position in known else sorted(Expr(scope, position).walk(), key=attrgetter("position")):
            shape = label_of(part.record), min(part.position, DATA + 1), *map(known.get, parts_of(part.record))
            known[part.position] = numbers.setdefault(shape, len(numbers))
        return known[position]

    def comparable(held: object) -> object:
        if isinstance(held, Expr):
            return number(held.position)
        if isinstance(held, list | tuple):
            return list(map(comparable, held))
        return bool(held) if isinstance(held, int) else held

    return {name: comparable(_declared(scope, found)) for name, found in scope.facts.definitions.items()}
