"""An expression as source text that is short enough to quote."""

from impact_lint.resolve.expr import Expr
from impact_lint.syntax.model import (
    NAMED,
    Attribute,
    Call,
    Collection,
    Constant,
    Derived,
    Form,
    Function,
    Operation,
    OwnClass,
    Parameter,
    Subscript,
    Tag,
    Text,
    Typed,
    Union,
)
from impact_lint.syntax.records import NONE

_MOST_CHARACTERS = 70
_MOST_LEVELS = 8
_OMITTED = "..."
_OWN_CLASS = {Tag.SELF: "self", Tag.CLS: "cls", Tag.SUPER: "super()"}


def spelled(expr: Expr) -> str:
    """It is free of the backticks that mark it as code. What the model does not keep is `...`."""
    text = _spelled(expr, 0).replace("`", "'")
    if len(text) <= _MOST_CHARACTERS:
        return text
    if type(expr.record) is Call:
        first = [given.name for given in expr.arguments[:1] if isinstance(given.record, NAMED) and not given.receiver]
        return f"{spelled(expr.callee)}({', '.join([*first, _OMITTED])})"
    return f"{text[:_MOST_CHARACTERS]}{_OMITTED}"


def variable_name(expr: Expr) -> str:
    """What the code calls it: a local variable's name, or else its own last one."""
    is_named = isinstance(expr.record, (*NAMED, Parameter, OwnClass, Text, Constant)) or expr.record.tag == Tag.OPAQUE
    return expr.name if is_named else expr.scope.facts.local_names.get(expr.position, expr.name)


def _spelled(expr: Expr, level: int) -> str:
    def part(position: int) -> str:
        inner = expr.at(position)
        if (name := variable_name(inner)) != inner.name:
            return name
        return _spelled(inner, level + 1) if level < _MOST_LEVELS else _OMITTED

    match expr.record:
        case Attribute(owner, name):
            return name if expr.at(owner).record.tag == Tag.CLASS else f"{part(owner)}.{name}"
        case Call() as call:
            from impact_lint.syntax.metrics import quote

            return quote(expr.scope.lines, call) or f"{part(call.callee)}({_OMITTED})"
        case Text(text, parts):
            return repr(text) if not parts else _OMITTED
        case Constant(value):
            return str(value)
        case Collection(parts, _, Form.LIST | Form.TUPLE as form):
            return ("[{}]" if form == Form.LIST else "({})").format(", ".join(map(part, parts)))
        case Subscript(owner, key, Tag.ITEM):
            return f"{part(owner)}[{part(key)}]"
        case Operation(left, operator, right) if operator not in ("[:]", "~", "?=", "if", "else"):
            return f"{part(left)} {operator} {part(right)}"
        case Derived(owner, Tag.NOT | Tag.STARRED | Tag.ENTERED as tag):
            return {Tag.NOT: "not ", Tag.STARRED: "*"}.get(tag, "") + part(owner)
        case Union(parts):
            return " | ".join(map(part, filter(None, parts)))
        case Operation(_, "~", right):
            return f"~{part(right)}"
        case Typed(_, assigned):
            return part(assigned)
        case OwnClass(_, tag):
            return _OWN_CLASS.get(tag, _OMITTED)
        case Function(definition):
            return "lambda: ..." if "<lambda>" in definition else definition.rpartition(".")[2].partition(":")[0]
        case found if isinstance(found, (*NAMED, Parameter)):
            return found.name or getattr(found, "module", "")
    return "None" if expr.position == NONE else _OMITTED
