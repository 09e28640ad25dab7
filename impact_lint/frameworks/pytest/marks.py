"""pytest's marks, and the fixtures that they ask for or replace."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from impact_lint.frameworks.base import listed_texts
from impact_lint.resolve.evaluator import GAP, Evaluator
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.origins import origins_of
from impact_lint.resolve.scope import Scope
from impact_lint.resolve.trust import Trust
from impact_lint.syntax.records import Flag, Kind


class Mark(NamedTuple):
    name: str
    is_own: bool
    """The project's function of that name, which may or may not apply the mark."""
    call: Expr


def marks_of(scope: Scope, node: str | None) -> list[Mark]:
    """Those that decorate a function or a class, or that a `pytestmark` holds."""
    if node is None or not (scope.header(node).flags & Flag.DECORATED or scope.header(node).kind == Kind.VARIABLE):
        return []
    declared = declaration(scope, node)
    return marks_among(declared.decorators or [value for value, _, _ in declared.assigned])


def marks_among(written: Iterable[Expr]) -> list[Mark]:
    return [
        Mark(origin.name, bool(origin.node), call)
        for expr in written
        for origin in origins_of(expr)
        for call in origin.calls or [expr]
    ]


def fixtures_used(marks: Iterable[Mark]) -> Iterator[str]:
    for mark in marks:
        if mark.name == "django_db":
            yield "db"
        elif mark.name == "usefixtures":
            yield from names_in(mark.call.arguments)


def names_given(marks: Iterable[Mark]) -> set[str]:
    """The parameters that parametrisation gives values of its own."""
    given = set()
    for mark in marks:
        if mark.name == "parametrize" and not mark.is_own:
            names, indirect = set(names_in([mark.call.argument(0, "argnames")])), mark.call.keywords.get("indirect")
            if indirect is None or indirect.is_false:
                given |= names
            elif listed := listed_texts(indirect):
                given |= names.difference(listed)
    return given


def names_in(given: Iterable[Expr]) -> Iterator[str]:
    """Each is a string, which commas may part, or a list of them."""
    for entry in (entry for expr in given for entry in expr.entries):
        for text in Evaluator(Trust.FILE).strings(entry, only_text=True):
            yield from text.replace(",", " ").split() if GAP not in text else ()
