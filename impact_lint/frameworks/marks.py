"""pytest's marks, and the fixtures that they ask for or replace."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from impact_lint.frameworks.base import listed_texts
from impact_lint.graph.nodes import path_of
from impact_lint.link.linker import Linker
from impact_lint.resolve.origins import origins_of
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.records import Kind, Op, Use


class Mark(NamedTuple):
    name: str
    is_own: bool
    """The project's function of that name, which may or may not apply the mark."""
    scope: Scope
    arguments: tuple[int, ...]
    keywords: dict[str, int]


def marks_of(linker: Linker, node: str | None) -> list[Mark]:
    """Those that decorate a function or a class, or that a `pytestmark` holds."""
    if node is None:
        return []
    definition = linker.resolver.definition(node)
    held = [use // Use.COUNT for use in definition.uses] if definition.kind == Kind.VARIABLE else ()
    return marks_among(linker, linker.resolver.scope(path_of(node)), definition.decorators or held)


def marks_among(linker: Linker, scope: Scope, expressions: Iterable[int]) -> list[Mark]:
    return [
        Mark(origin.name, bool(origin.node), home, call[2], dict(call[3]))
        for expression in expressions
        for origin in origins_of(scope, expression, linker.scope.reads)
        for home, call in origin.calls or [(scope, (Op.CALL, expression, (), ()))]
    ]


def fixtures_used(marks: Iterable[Mark]) -> Iterator[str]:
    for mark in marks:
        if mark.name == "django_db":
            yield "db"
        elif mark.name == "usefixtures":
            yield from names_in(mark.scope, mark.arguments)


def names_given(marks: Iterable[Mark]) -> set[str]:
    """The parameters that parametrisation gives values of its own."""
    given = set()
    for mark in marks:
        if mark.name == "parametrize" and not mark.is_own:
            names, indirect = set(names_in(mark.scope, mark.arguments[:1])), mark.keywords.get("indirect")
            if indirect is None or mark.scope.expressions[indirect] == (Op.FLAG, False):
                given |= names
            elif listed := listed_texts(mark.scope, indirect):
                given |= names.difference(listed)
    return given


def names_in(scope: Scope, expressions: Iterable[int]) -> Iterator[str]:
    for expression in expressions:
        found = scope.expressions[expression]
        if found[0] == Op.COLLECTION:
            yield from names_in(scope, found[1])
        else:
            yield from filter(None, (scope.text(expression) or "").split(","))
