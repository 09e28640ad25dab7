"""What a decorator or a callee is, behind its aliases, re-exports and partial applications."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from impact_lint.graph.nodes import name_of, path_of
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.reads import Reads
from impact_lint.syntax.records import Expression, Kind, Op

if TYPE_CHECKING:
    from impact_lint.resolve.scope import Scope

_PARTIAL = ((Is.EXTERNAL, "functools.partial"),)
_MOST_ALIASES = 4
_Calls = tuple[tuple["Scope", Expression], ...]


class Origin(NamedTuple):
    name: str
    package: str
    """The top-level package that defines it; empty where that is not known."""
    node: str
    """Empty unless the project defines it."""
    scope: "Scope"
    expression: int
    """Where the last alias names it."""
    calls: _Calls
    """Those that give it arguments on the way, outermost first."""

    def keyword(self, name: str) -> tuple["Scope", int] | None:
        return next(((scope, given) for scope, call in self.calls for key, given in call[3] if key == name), None)


def origins_of(scope: "Scope", expression: int, reads: Reads, calls: _Calls = (), aliases: int = 0) -> Iterator[Origin]:
    """One for each alternative, and for each element of a list."""
    found, resolver = scope.expressions[expression], scope.resolver
    if found[0] == Op.CALL:
        is_partial = found[2] and scope.denote(found[1]) == _PARTIAL
        yield from origins_of(scope, found[2][0] if is_partial else found[1], reads, (*calls, (scope, found)), aliases)
    elif found[0] in (Op.UNION, Op.COLLECTION):
        for part in found[1]:
            yield from origins_of(scope, part, reads, calls, aliases)
    elif found[0] in (Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT):
        for kind, payload in scope.denote(expression) or [(Is.UNKNOWN, "")]:
            if kind == Is.EXTERNAL:
                yield Origin(payload.rpartition(".")[2], payload.partition(".")[0], "", scope, expression, calls)
            elif kind != Is.SYMBOL:
                yield Origin(found[-1], "", "", scope, expression, calls)
            else:
                reads.note_symbols((payload,))
                path, definition = path_of(payload), resolver.definition(payload)
                if definition.kind == Kind.VARIABLE and aliases < _MOST_ALIASES:
                    yield from origins_of(resolver.scope(path), definition.value, reads, calls, aliases + 1)
                else:
                    package = resolver.layout.modules.get(path, "").partition(".")[0]
                    yield Origin(name_of(payload).rpartition(".")[2], package, payload, scope, expression, calls)
