"""What an expression sees where it is evaluated: the calls that led there, and the loops and statements above it."""

from collections.abc import Iterator
from typing import NamedTuple

from impact_lint.graph.nodes import name_of, path_of, short_name
from impact_lint.resolve.expr import Context, Expr, Frame
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.facts import Block
from impact_lint.syntax.model import (
    Call,
    Function,
    Imported,
    Name,
)
from impact_lint.syntax.records import Kind


class Invocation(NamedTuple):
    path: str
    function: str
    context: Context
    """With the frame of this call."""


def invocation_of(function: str, call: Expr, receiver: Expr | None) -> Invocation:
    return Invocation(path_of(function), name_of(function), Context((Frame(name_of(function), call, receiver),)))


def frame_of(parameter: Expr) -> Frame | None:
    frames = (one for one in reversed(parameter.context.frames) if parameter.position in signature_of(parameter, one))
    return next(frames, None)


def has_line(scope: Scope, function: str, line: int) -> bool:
    found = scope.facts.definitions.get(function)
    return found is not None and any(first <= line <= last for first, last in found.spans)


def signature_of(inside: Expr, frame: Frame) -> tuple[int, ...]:
    body = inside.scope.facts.bodies.get(frame.function)
    return body.signature if body else ()


def call_stack(expr: Expr) -> Iterator[Frame]:
    """The calls that led to an expression, innermost first."""
    while expr.context.frames:
        yield (frame := expr.context.frames[-1])
        expr = frame.call


def double_starred(call: Expr) -> list[Expr]:
    found = call.record
    pairs = zip(found.keywords, found.values, strict=True) if type(found) is Call else ()
    return [call.at(value) for keyword, value in pairs if not keyword]


def assigned_in_loops(call: Expr) -> tuple[tuple[int, int], ...]:
    """The module's variables in a call that the loops around it assign once, above it."""
    facts, found, pending = call.scope.whole_file, dict[int, int](), [call]
    start = next((region.statement for region in facts.regions_at(call.line) if region.kind == Block.LOOP), None)
    while start and pending:
        for part in pending.pop().walk():
            variable = facts.definitions.get(part.record.name) if type(part.record) is Name else None
            values = [value for value, line, _ in variable.assigned if start <= line <= call.line] if variable else []
            if len(values) == 1 and part.position not in found:
                found[part.position] = values[0]
                pending.append(call.at(values[0]))
    return tuple(found.items())


def is_in_function(scope: Scope, line: int) -> bool:
    return any(
        found.kind == Kind.FUNCTION and has_line(scope, name, line) for name, found in scope.facts.definitions.items()
    )


def at_its_line(call: Expr) -> Expr:
    """A call that an import runs sees only what stands above it."""
    facts, line = call.scope.facts, call.line
    is_decorator = any(
        type(given.record) is Function and given.record.definition in facts.definitions for given in call.arguments
    )
    if not call.context.frames and (is_decorator or not is_in_function(call.scope, line)):
        return Expr(call.scope, call.position, call.context._replace(line=line))
    return call


def imported_above(name: Expr) -> Expr | None:
    """The import that gave a name its value, where the module imports several things by that name."""
    facts, written = name.scope.facts, name.record.name if type(name.record) is Name else ""
    if len(facts.imported.get(written, ())) < 2 or written in facts.definitions:
        return None
    own = (one for one in facts.imports if not one.owner and (one.alias or one.name) == written)
    last = [one for one in own if one.line < name.context.line or not name.context.line][-1:]
    meant = [Imported(one.level, one.module, one.name) for one in last if not one.is_optional]
    return next((bound for bound in map(name.at, facts.imported[written]) if bound.record in meant), None)


def function_name(function: Expr) -> str:
    """The `__name__` of a function or a class of the project's."""
    if type(function.record) is Function:
        return function.record.definition.rpartition(".")[2].partition(":")[0]
    return next(map(short_name, function.symbols), "")
