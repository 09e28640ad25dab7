"""What a decorator or a callee is, behind its aliases, re-exports and partial applications."""

from collections.abc import Iterator
from typing import NamedTuple

from impact_lint.graph.nodes import name_of, path_of
from impact_lint.resolve.atoms import UNKNOWN, Is
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.syntax.model import NAMED, Call, Collection, Operation, Union
from impact_lint.syntax.records import Kind

_MOST_ALIASES = 4


class Origin(NamedTuple):
    name: str
    package: str
    """The top-level package that defines it; empty where that is not known."""
    node: str
    """Empty unless the project defines it."""
    expr: Expr
    """Where the last alias names it."""
    calls: tuple[Expr, ...]
    """Those that give it arguments on the way, outermost first."""

    def keyword(self, name: str) -> Expr | None:
        return next((call.keywords[name] for call in self.calls if name in call.keywords), None)


def origins_of(expr: Expr, calls: tuple[Expr, ...] = (), aliases: int = 0) -> Iterator[Origin]:
    """One for each alternative, and for each element of a list."""
    found, scope = expr.record, expr.scope
    if type(found) is Call:
        is_partial = found.arguments and expr.name == "partial" and expr.callee.external == "functools.partial"
        yield from origins_of(expr.argument(0) if is_partial else expr.callee, (*calls, expr), aliases)
    elif isinstance(found, Union | Collection | Operation):
        for part in (found.left, found.right) if isinstance(found, Operation) else found.parts:
            yield from origins_of(expr.at(part), calls, aliases)
    elif isinstance(found, NAMED):
        for kind, payload in scope.denote(expr.position) or UNKNOWN:
            if kind == Is.EXTERNAL:
                yield Origin(payload.rpartition(".")[2], payload.partition(".")[0], "", expr, calls)
            elif kind != Is.SYMBOL:
                yield Origin(found.name, "", "", expr, calls)
            elif scope.header(payload).kind == Kind.VARIABLE and aliases < _MOST_ALIASES:
                yield from origins_of(declaration(scope, payload).value, calls, aliases + 1)
            else:
                package = scope.layout.modules.get(path_of(payload), "").partition(".")[0]
                yield Origin(name_of(payload).rpartition(".")[2], package, payload, expr, calls)
