"""Matches the arguments of a call to a signature, as Python would."""

from typing import NamedTuple

from impact_lint.analysis.api.faults import is_required, keywords, positional, takes
from impact_lint.analysis.api.shapes import Shape, SymbolRole
from impact_lint.analysis.wording import counted
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.model import Tag
from impact_lint.syntax.signatures import Passing


class BoundCall(NamedTuple):
    failure: str
    """Why the call raises TypeError; empty when it does not, or when `*` or `**` hides the answer."""
    by_position: dict[int, str]
    """The parameter that takes the positional argument at each place."""
    refused: tuple[str, ...] = ()
    """The keywords that no parameter takes."""


def bind(call: Expr, shape: Shape, *, on_class: bool = False) -> BoundCall:
    """`on_class` is for `Class.method(...)`, where a plain method takes its instance as the first argument."""
    if shape.parameters is None:
        return BoundCall("", {})
    parameters, slots = shape.parameters, positional(shape.parameters)
    spread_at = next((at for at, given in enumerate(call.arguments) if given.record.tag == Tag.STARRED), None)
    arguments = range(len(call.arguments))[on_class and shape.role == SymbolRole.METHOD : spread_at]
    by_position = {argument: slot.name for argument, slot in zip(arguments, slots, strict=False)}
    named = list(filter(None, call.keywords))
    accepted = {*keywords(parameters), *shape.quoted}
    refused = (
        () if takes(parameters, Passing.REST_BY_KEYWORD) else tuple(name for name in named if name not in accepted)
    )
    if refused:
        return BoundCall(f"passes `{refused[0]}=`, which is no longer accepted", by_position, refused)
    if len(arguments) > len(slots) and not takes(parameters, Passing.REST):
        passed = counted(len(arguments), "positional argument")
        return BoundCall(f"passes {passed}, where it takes {len(slots) or 'none'}", by_position)
    if twice := [name for name in named if name in by_position.values() and name in accepted]:
        return BoundCall(f"passes `{twice[0]}` both by position and by keyword", by_position)
    if on_class and shape.role == SymbolRole.METHOD and not call.arguments:
        return BoundCall("calls it without an instance", by_position)
    given = {*by_position.values(), *accepted.intersection(named)}
    for parameter in parameters:
        may_be_spread = (spread_at is not None and parameter in slots) or "" in call.keywords
        if is_required(parameter) and parameter.name not in given and not may_be_spread:
            return BoundCall(f"does not pass the required `{parameter.name}`", by_position)
    return BoundCall("", by_position)
