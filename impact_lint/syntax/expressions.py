"""The part of the walk that reads expressions."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, ClassVar

from impact_lint.syntax.builder import LONGEST_TEXT, FactsBuilder
from impact_lint.syntax.embedded import use_command, use_format_fields, use_own_names
from impact_lint.syntax.records import DATA, HOLE, NOTHING, OWN_MODULE, OWN_PACKAGE, UNKNOWN, Flag, Kind, Op, Use
from impact_lint.syntax.templates import use_tags

Readers = dict[type, Callable[[Any, Any], int]]
"""The method that reads each kind of expression."""
_PERCENT_NAME = re.compile(r"%\((\w+)\)")
_PERCENT_FIELD = re.compile(r"%(\(\w*\))?[-+#0-9.]*[a-z]")
_MANGLING = re.compile(r"^_[A-Z][A-Za-z0-9]*(?=__\w)")
_ABOUT_TEXT = re.compile(r"test|repr(?!e)|__str__")
_OWN_NAMES = {"__name__": OWN_MODULE, "__package__": OWN_PACKAGE}
_COMPOUND = (
    ast.If, ast.Try, ast.TryStar, ast.ExceptHandler, ast.For, ast.While, ast.With, ast.Match, ast.match_case,
)  # fmt: skip
_TEMPORARY_FOLDERS = ("tmp_path", "tmpdir")
_OPERATORS: dict[type, str] = {
    ast.Add: "__add__", ast.Sub: "__sub__", ast.Mult: "__mul__", ast.Div: "__truediv__", ast.Mod: "__mod__",
    ast.FloorDiv: "__floordiv__", ast.Pow: "__pow__", ast.MatMult: "__matmul__", ast.BitOr: "__or__",
    ast.BitAnd: "__and__", ast.BitXor: "__xor__", ast.LShift: "__lshift__", ast.RShift: "__rshift__",
    ast.Eq: "__eq__", ast.NotEq: "__eq__", ast.Lt: "__lt__", ast.LtE: "__le__", ast.Gt: "__gt__",
    ast.GtE: "__ge__", ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__",
}  # fmt: skip


class ExpressionReader(FactsBuilder):
    """`read` gives an expression's position. Using it also uses what it is built on: `a.b` uses `a`."""

    __slots__ = ("_globals", "defined", "enclosing_parameters", "in_message", "names", "readers", "starts_programs")

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[str, int] = {}
        """What each name of the enclosing function or class body may hold."""
        self.defined: Collection[str] = ()
        """The names that the module binds other than by imports, wherever in the file."""
        self.enclosing_parameters: Collection[str] = ()
        self.starts_programs = False
        self.in_message = False
        """Whether this is the message of an `assert`, which a passing test never builds."""
        self.readers = self.READERS
        self._globals: dict[str, int] = {}

    def read(self, node: ast.AST) -> int:
        return self.readers[type(node)](self, node)

    def value(self, node: ast.expr) -> int:
        """Reads the expression and records its use."""
        expression = self.readers[type(node)](self, node)
        if expression > DATA:
            self.owner.uses.setdefault(expression * Use.COUNT, node.lineno)
        return expression

    def key(self, node: ast.expr) -> None:
        """Like `value`, where a plain word is a key or a comparand and so names no attribute."""
        if type(node) is not ast.Constant or (type(held := node.value) is str and not held.isidentifier()):
            self.value(node)

    def origin(self, node: ast.expr) -> str:
        """The dotted name that this file's imports give a name or attribute; empty if the file itself binds it."""
        if type(node) is ast.Attribute:
            return (start := self.origin(node.value)) and f"{start}.{node.attr}"
        if type(node) is not ast.Name:
            return ""
        if node.id in self.names:
            found = self.expressions[self.names[node.id]]
        elif node.id in self.imported:
            found = self.expressions[self.imported[node.id][0]]
        else:
            return "" if node.id in self.defined else f"builtins.{node.id}"
        return ".".join(filter(None, ("." * found[1] + found[2], found[3]))) if found[0] == Op.IMPORT else ""

    def imported_name(self, node: ast.expr) -> str:
        """The last name of something that the file does not define, with an alias undone.

        A project's own module may hand on a library's name, so this is for meanings that do no harm if mistaken.
        """
        while type(node) is ast.Call:
            node = node.func
        return self.origin(node).rpartition(".")[2] if type(node) is ast.Name else last_name(node)

    def path(self, base: int, segments: tuple[int, ...], plain: int, line: int) -> int:
        for part in (base, *segments):
            self.use(part, line, Use.SEGMENT)
        return self.intern((Op.PATH, base, segments, plain))

    def may_be_path(self, expression: int) -> bool:
        """Whether it is built as a path is, or is a constant that may hold one."""
        found = self.expressions[expression]
        return found[0] == Op.PATH or (found[0] in (Op.GLOBAL, Op.ATTRIBUTE) and found[-1].isupper())

    def operate(self, operand: int, special_method: str, line: int) -> None:
        if operand > DATA and self.expressions[operand][0] != Op.TEXT:
            self.use(self.intern((Op.OPERATOR, operand, special_method)), line)

    def convert(self, operand: int, special_method: str, line: int) -> None:
        # Other code makes text of anything, mostly for messages on paths that no test takes.
        is_text = operand != DATA and special_method in ("__repr__", "__str__") and not self.in_message
        if is_text and _ABOUT_TEXT.search(self.owner.name):
            self.use(self.intern((Op.ATTRIBUTE, operand, special_method)), line)
        self.operate(operand, special_method, line)

    def derive(self, op: int, operand: int) -> int:
        return self.intern((op, operand)) if operand > DATA else UNKNOWN

    def collection(self, elements: tuple[int, ...]) -> int:
        return self.intern((Op.COLLECTION, elements))

    def literal(self, string: str, line: int) -> int:
        """Reads a string, and the code that it may hold."""
        if "{" in string:
            if "{{" in string or "{%" in string:
                use_tags(self, string, line, Use.QUOTED)
            use_format_fields(self, string, line)
        if "(" in string or ")" in string:
            use_own_names(self, string, line, self.defined)
        if " " in string and (self.starts_programs or " -m " in string):
            use_command(self, string, line)
        return self.text(string)

    def text_of(self, expression: int) -> str:
        """The string that the expression is, or a hole."""
        found = self.expressions[expression]
        if found[0] == Op.GLOBAL:
            constant = self.drafts.get(found[1]) if found[1].isupper() else None
            if constant is None:
                return _OWN_NAMES.get(found[1], HOLE)
            found = self.expressions[constant.value]
        return str(found[1]) if found[0] == Op.TEXT else HOLE

    def annotation(self, node: ast.expr) -> int:
        """Reads a type expression and records the use of each name in it."""
        if type(node) is ast.Name or type(node) is ast.Attribute:
            return self.use(self.readers[type(node)](self, node), node.lineno, Use.ANNOTATION)
        if type(node) is ast.Constant:
            return self._quoted_annotation(node) if type(node.value) is str else NOTHING
        if type(node) is ast.BinOp:
            return self.union(self.annotation(node.left), self.annotation(node.right))
        if type(node) is ast.Subscript:
            return self._generic_annotation(node)
        if type(node) is ast.List or type(node) is ast.Tuple:
            for element in node.elts:
                self.annotation(element)
        else:
            self.value(node)
        return UNKNOWN

    def _quoted_annotation(self, node: ast.Constant) -> int:
        try:
            parsed = ast.parse(f"({node.value!s})", mode="eval").body
        except (SyntaxError, ValueError):
            return UNKNOWN
        return self.annotation(ast.increment_lineno(parsed, node.lineno - 1))

    def _generic_annotation(self, node: ast.Subscript) -> int:
        generic, name = self.annotation(node.value), last_name(node.value)
        if self.aliases.get(name, name) in ("Literal", "Annotated"):
            name = self.origin(node.value).removeprefix("typing.").removeprefix("typing_extensions.") or "?"
        arguments = node.slice.elts if type(node.slice) is ast.Tuple else [node.slice]
        if name == "Literal":
            for argument in arguments:
                self.key(argument)
            return DATA
        if name == "Annotated" and arguments:
            for argument in arguments[1:]:
                self.value(argument)
            return self.annotation(arguments[0])
        return self.intern((Op.GENERIC, generic, tuple([self.annotation(argument) for argument in arguments])))

    def _name(self, node: ast.Name) -> int:
        name = node.id
        if name in self.names:
            return self.names[name]
        if name not in self._globals:
            self._globals[name] = self.intern((Op.GLOBAL, name))
        return self._globals[name]

    def _attribute(self, node: ast.Attribute) -> int:
        start, name = node.value, node.attr
        holder = self.readers[type(start)](self, start)
        if self.expressions[holder][0] == Op.SUPER and self.owner.name.endswith(f".{name}"):
            self.owner.flags |= Flag.CALLS_SUPER
        if "__" in name:
            if name == "__class__":
                return self.derive(Op.TYPE_OF, self.use(holder, node.lineno, Use.TYPE))
            name = _MANGLING.sub("", name)
        elif name == "parent" and self.may_be_path(holder):
            return self.path(holder, (self.text(".."),), self.intern((Op.ATTRIBUTE, holder, name)), node.lineno)
        return DATA if holder == DATA else self.intern((Op.ATTRIBUTE, holder, name))

    def _constant(self, node: ast.Constant) -> int:
        held = node.value
        if type(held) is not str:
            return NOTHING if held is None else DATA
        if held.isidentifier() and len(held) <= LONGEST_TEXT:
            return self.intern((Op.TEXT, held))
        return self.literal(held, node.lineno)

    def _compare(self, node: ast.Compare) -> int:
        left, result = node.left, DATA
        for position, right in enumerate(node.comparators):
            operator = type(node.ops[position])
            is_membership = operator is ast.In or operator is ast.NotIn
            subject, other = (right, left) if is_membership else (left, right)
            self.key(other)
            if type(subject) is not ast.Constant:
                operand = self.value(subject)
                if special := ("__contains__" if is_membership else _OPERATORS.get(operator)):
                    self.operate(operand, special, node.lineno)
                    # A query builder's comparisons give objects of its own.
                    result = result if is_membership else UNKNOWN
            left = right
        return result

    def _binary(self, node: ast.BinOp) -> int:
        # A long sum is a left-leaning chain, which recursion would follow too deep.
        steps = [node]
        while type(steps[-1].left) is ast.BinOp:
            steps.append(steps[-1].left)
        result = self.read(first := steps[-1].left)
        if type(first) is ast.Name and first.id in _TEMPORARY_FOLDERS and type(node.op) is ast.Div:
            result = self.intern((Op.PATH, NOTHING, (), result))
        for step in reversed(steps):
            result = self._combine(result, type(step.op), self.read(step.right), step.lineno)
        return result

    def _combine(self, left: int, operator: type, right: int, line: int) -> int:
        first, second = self.text_of(left), self.text_of(right)
        if operator is ast.Add and (first != HOLE or second != HOLE):
            for side in (left, right):
                if self.expressions[side][0] != Op.TEXT:
                    self.use(side, line)
            return self.text((first + second).replace(HOLE * 2, HOLE))
        if operator is ast.Div and (self.expressions[right][0] == Op.TEXT or self.expressions[left][0] == Op.PATH):
            self.operate(left, "__truediv__", line)
            return self.path(left, (right,), UNKNOWN, line)
        self.use(right, line)
        if operator is ast.Mod and (first != HOLE or left == DATA):
            self.convert(right, "__str__", line)
            for name in _PERCENT_NAME.findall(first) if self.expressions[right][0] == Op.CALL else ():
                self.use(self.text(name), line)  # The call may be `globals()`.
            if self.expressions[left][0] != Op.TEXT:
                self.use(left, line)
            return DATA if left == DATA else self.text(_PERCENT_FIELD.sub(HOLE, first))
        self.operate(self.use(left, line), _OPERATORS[operator], line)
        if left == DATA:
            self.operate(right, f"__r{_OPERATORS[operator][2:]}", line)
        if operator is ast.BitOr and left != DATA:
            # A union of types, unless an operator of the operands' own makes something else of it.
            return self.union(self.union(left, right), UNKNOWN)
        return UNKNOWN

    def _boolean(self, node: ast.BoolOp) -> int:
        self.owner.branches += len(node.values) - 1
        result = NOTHING
        for operand in node.values:
            result = self.union(result, self.value(operand))
        return result

    def _unary(self, node: ast.UnaryOp) -> int:
        operand = self.value(node.operand)
        if special := _OPERATORS.get(type(node.op)):
            self.operate(operand, special, node.lineno)
            return DATA if operand == DATA else UNKNOWN
        return DATA

    def _conditional(self, node: ast.IfExp) -> int:
        self.owner.branches += 1
        self.value(node.test)
        return self.union(self.value(node.body), self.value(node.orelse))

    def _formatted(self, node: ast.JoinedStr) -> int:
        parts = []
        for part in node.values:
            if type(part) is ast.FormattedValue:
                inserted = self.value(part.value)
                self.convert(inserted, "__repr__" if part.conversion == ord("r") else "__str__", node.lineno)
                if part.format_spec:
                    self.read(part.format_spec)
                parts.append(self.text_of(inserted))
            elif type(part) is ast.Constant:
                parts.append(str(part.value))
        return self.literal("".join(parts).replace(HOLE * 2, HOLE), node.lineno)

    def _dictionary(self, node: ast.Dict) -> int:
        plain, may_hold_settings = [], self.owner.kind == Kind.VARIABLE
        for key, held in zip(node.keys, node.values, strict=True):
            if key is not None:
                self.key(key)
            if may_hold_settings and (setting := _setting(key, held)):
                self.use(self.intern((Op.SETTING, setting[0], tuple(map(self.text, setting[1])))), held.lineno)
            else:
                plain.append(held)
        values = self._elements(plain)
        # Iteration gives the keys and a subscript the values, so the elements are never all known.
        return self.collection((*values, UNKNOWN))

    def _sequence(self, node: ast.List | ast.Tuple | ast.Set) -> int:
        elements = self._elements(node.elts)
        return self.collection(elements if type(node) is ast.Tuple else (*elements, UNKNOWN))

    def _elements(self, nodes: list[ast.expr]) -> tuple[int, ...]:
        elements: dict[int, None] = {}
        for node in nodes:
            elements[self.value(node)] = None
        return tuple(elements)

    def _starred(self, node: ast.Starred) -> int:
        return self.derive(Op.ELEMENT, self.value(node.value))

    def read_parts(self, node: ast.AST) -> int:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
        return UNKNOWN

    READERS: ClassVar[Readers] = {
        **dict.fromkeys(ast.expr.__subclasses__(), read_parts),
        ast.Name: _name,
        ast.Attribute: _attribute,
        ast.Constant: _constant,
        ast.Compare: _compare,
        ast.BinOp: _binary,
        ast.BoolOp: _boolean,
        ast.UnaryOp: _unary,
        ast.IfExp: _conditional,
        ast.JoinedStr: _formatted,
        ast.Dict: _dictionary,
        ast.Await: lambda self, node: self.read(node.value),
        ast.Starred: _starred,
        **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _sequence),
    }


def _setting(key: ast.expr | None, held: ast.expr) -> tuple[str, list[str]] | None:
    """An entry like `"PARSERS": ["shop.parsers.Json"]`."""
    if type(key) is not ast.Constant or type(key.value) is not str or not key.value.isupper():
        return None
    entries = held.elts if isinstance(held, (ast.List, ast.Tuple)) else [held]
    texts = [entry.value for entry in entries if type(entry) is ast.Constant and type(entry.value) is str]
    return (key.value, texts) if texts and len(texts) == len(entries) and "." in texts[0] else None


def last_name(node: ast.expr) -> str:
    """`c` for `a.b.c`, `a.b.c(...)` and `c`."""
    while type(node) is ast.Call:
        node = node.func
    if type(node) is ast.Name:
        return node.id
    return node.attr if type(node) is ast.Attribute else ""


def statements_of(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Those of one scope, in source order, with the branches of compound statements laid flat."""
    pending = list(reversed(body))
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, _COMPOUND):
            for part in ("finalbody", "orelse", "handlers", "cases", "body"):
                pending += reversed(getattr(node, part, ()))
