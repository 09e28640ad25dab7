"""The arguments that a setup.py gives to `setup`, as far as they can be known without running it.

A value is a string, a list, a dict with string keys, or None for anything else.
"""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

# Keeps `a = a + a`, line after line, from filling the memory.
_LONGEST_VALUE = 100_000
_SEQUENCE_MAKERS = ("list", "tuple", "set", "sorted")
# A glob stands for its matches, as the readers expand patterns.
_PASSING_ON = ("str", "dedent", "Path", "glob")


class SetupScript:
    def __init__(self, source: str) -> None:
        self.calls: list[dict[str, Any]] = []
        """The keyword arguments of each call of `setup`, after those that a search of the text suggests."""
        self.strings: list[str] = re.findall(r"""(?=["']([^"'\n]+))""", source)
        self._names: dict[str, Any] = {}
        self._setup_names = {"setup"}
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.removeprefix("\ufeff"))
            constants = (node.value for node in ast.walk(module) if isinstance(node, ast.Constant))
            self.strings = [value for value in constants if isinstance(value, str)]
            self._follow(module, is_certain=True)
        self.calls.insert(0, _searched_arguments(source))

    def _follow(self, block: ast.AST, *, is_certain: bool) -> None:
        """Takes every branch, and the bodies of functions last, when the module's names are bound."""
        for node in sorted(ast.iter_child_nodes(block), key=lambda child: isinstance(child, ast.FunctionDef)):
            match node:
                case ast.alias(name="setup", asname=str(alias)):
                    self._setup_names.add(alias)
                case ast.Assign(targets=targets, value=value):
                    for target in targets:
                        self._bind(target, self._value(value), is_certain=is_certain)
                case ast.AnnAssign(target=target, value=ast.expr() as value):
                    self._bind(target, self._value(value), is_certain=is_certain)
                case ast.AugAssign(target=target, op=ast.Add() | ast.BitOr(), value=value):
                    self._bind(target, _sum(self._value(target), self._value(value)), is_certain=True)
                case ast.Call() if _called_name(node) in self._setup_names:
                    self.calls.append(self._keywords(node))
                case ast.Call(func=ast.Attribute(value=owner, attr="append" | "extend" | "update" as method)):
                    given = self._elements(node.args)
                    added = given if method == "append" else given[0] if given else self._keywords(node)
                    self._bind(owner, _sum(self._value(owner), added), is_certain=True)
            self._follow(node, is_certain=False)

    def _bind(self, target: ast.expr, value: Any, *, is_certain: bool) -> None:
        """What a branch assigns to a collection joins what the other branches do."""
        if not is_certain and not isinstance(value, str):
            value = _sum(earlier, value) if isinstance(earlier := self._value(target), list | dict) else value
        match target:
            case ast.Name(id=name):
                self._names[name] = value
            case ast.Subscript(value=owner, slice=index) if isinstance(key := self._value(index), str):
                self._bind(owner, _sum(self._value(owner), {key: value}), is_certain=True)

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str(constant)):
                return constant
            case ast.Name(id=name):
                return self._names.get(name)
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                return self._elements(elements)
            case ast.Dict(keys=keys, values=values):
                return _table(
                    [(self._value(k) if k else ..., self._value(v)) for k, v in zip(keys, values, strict=True)]
                )
            case ast.Subscript(value=owner, slice=index):
                table, key = self._value(owner), self._value(index)
                return table.get(key) if isinstance(table, dict) and isinstance(key, str) else None
            case ast.BinOp(left=left, op=operator, right=right):
                return _operated(self._value(left), operator, self._value(right))
            case ast.IfExp(body=body, orelse=otherwise):
                first, second = self._value(body), self._value(otherwise)
                return first if isinstance(first, str) else _sum(first, second)
            case ast.JoinedStr(values=parts):
                return _joined("", self._elements(parts))
            case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
                return self._value(value)
            case ast.Call():
                return self._result(node)
        return None

    def _result(self, call: ast.Call) -> Any:
        name, given = _called_name(call), self._elements(call.args)
        first = given[0] if given else None
        owner = self._value(call.func.value) if isinstance(call.func, ast.Attribute) else None
        if name in ("dict", "OrderedDict"):
            return _sum(first if isinstance(first, dict) else {}, self._keywords(call))
        if name in _SEQUENCE_MAKERS and isinstance(first, list):
            return first
        if name in _PASSING_ON and len(given) == 1:
            return first
        if name == "join" and isinstance(owner, str):
            return _joined(owner, first) if isinstance(first, list) else None
        if name == "join" and ast.unparse(call.func).endswith(("path.join", "op.join")):
            return _joined("/", given)
        if name == "format" and isinstance(owner, str):
            fields = {str(number): value for number, value in enumerate(given)} | self._keywords(call)
            return _filled(re.split(r"\{(\w*)\}", owner), given, fields)
        if name == "strip" and isinstance(owner, str) and not given:
            return owner.strip()
        return None

    def _elements(self, nodes: list[ast.expr]) -> list[Any]:
        elements = []
        for node in nodes:
            starred = self._value(node.value) if isinstance(node, ast.Starred) else None
            elements += starred if isinstance(starred, list) else [self._value(node)]
        return elements[:_LONGEST_VALUE]

    def _keywords(self, call: ast.Call) -> dict[str, Any]:
        return _table([(keyword.arg or ..., self._value(keyword.value)) for keyword in call.keywords])


def _called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _table(entries: list[tuple[Any, Any]]) -> dict[str, Any]:
    """The key `...` stands for `**`."""
    table: dict[str, Any] = {}
    for key, value in entries:
        if key is ... and isinstance(value, dict):
            table |= value
        elif isinstance(key, str):
            table[key] = value
    return table


def _operated(left: Any, operator: ast.operator, right: Any) -> Any:
    match operator:
        case ast.Add() | ast.BitOr():
            return _sum(left, right)
        case ast.Div():
            return _joined("/", [left, right])
        case ast.Mod() if isinstance(left, str):
            return _filled(re.split(r"%()s", left), right if isinstance(right, list) else [right], {})
    return None


def _sum(left: Any, right: Any) -> Any:
    """A partly known collection is still useful, but a partly known string is not."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left | right
    if isinstance(left, list) and isinstance(right, list):
        return (left + right)[:_LONGEST_VALUE]
    return next((side for side in (left, right) if isinstance(side, list | dict)), _joined("", [left, right]))


def _joined(separator: str, parts: list[Any]) -> str | None:
    is_known = all(isinstance(part, str) for part in parts)
    is_usable = is_known and sum(len(part) + len(separator) for part in parts) <= _LONGEST_VALUE
    return separator.join(parts) if is_usable else None


def _filled(pieces: list[str], positional: list[Any], named: dict[str, Any]) -> str | None:
    """`pieces` are a template's texts, with the name of a field between each two."""
    remaining = iter(positional)
    parts: list[Any] = list(pieces)
    parts[1::2] = [named.get(field) if field else next(remaining, None) for field in pieces[1::2]]
    return _joined("", parts)


def _searched_arguments(source: str) -> dict[str, Any]:
    """For a script that does not parse, or that hands its arguments to `setup` in a way that is not followed."""
    arguments: dict[str, Any] = {}
    for name in ("name", "version"):
        if found := re.search(rf"""\b{name}\s*=\s*["']([^"']+)["']\s*[,)\r\n]""", source):
            arguments[name] = found[1]
    if found := re.search(r"""(?m)^[^#\n]*package_dir\s*=\s*\{\s*["']{2}\s*:\s*["']([^"']+)""", source):
        arguments["package_dir"] = {"": found[1]}
    return arguments
