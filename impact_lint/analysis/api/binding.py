"""Matches the arguments of a call to a signature, as Python would."""

import ast
from typing import NamedTuple

from impact_lint.analysis.api.faults import is_required, keywords, positional, takes
from impact_lint.analysis.api.shapes import Role, Shape
from impact_lint.analysis.wording import counted
from impact_lint.syntax.signatures import Passing


class Binding(NamedTuple):
    failure: str
    """Why the call raises TypeError; empty when it does not, or when `*` or `**` hides the answer."""
    by_position: dict[ast.expr, str]
    """The parameter that takes each positional argument."""
    refused: tuple[str, ...] = ()
    """The keywords that no parameter takes."""


def bind(call: ast.Call, shape: Shape, *, on_class: bool = False) -> Binding:
    """`on_class` is for `Class.method(...)`, where a plain method takes its instance as the first argument."""
    if shape.parameters is None:
        return Binding("", {})
    parameters, slots = shape.parameters, positional(shape.parameters)
    spread_at = next((at for at, given in enumerate(call.args) if isinstance(given, ast.Starred)), None)
    arguments = call.args[on_class and shape.role == Role.METHOD : spread_at]
    by_position = {argument: slot.name for argument, slot in zip(arguments, slots, strict=False)}
    named = [keyword.arg for keyword in call.keywords if keyword.arg]
    accepted = {*keywords(parameters), *shape.quoted}
    refused = (
        () if takes(parameters, Passing.REST_BY_KEYWORD) else tuple(name for name in named if name not in accepted)
    )
    if refused:
        return Binding(f"passes `{refused[0]}=`, which is no longer accepted", by_position, refused)
    if len(arguments) > len(slots) and not takes(parameters, Passing.REST):
        passed = counted(len(arguments), "positional argument")
        return Binding(f"passes {passed}, where it takes {len(slots) or 'none'}", by_position)
    if twice := [name for name in named if name in by_position.values() and name in accepted]:
        return Binding(f"passes `{twice[0]}` both by position and by keyword", by_position)
    if on_class and shape.role == Role.METHOD and not call.args:
        return Binding("calls it without an instance", by_position)
    given = {*by_position.values(), *accepted.intersection(named)}
    for parameter in parameters:
        may_be_spread = (spread_at is not None and parameter in slots) or len(named) < len(call.keywords)
        if is_required(parameter) and parameter.name not in given and not may_be_spread:
            return Binding(f"does not pass the required `{parameter.name}`", by_position)
    return Binding("", by_position)
