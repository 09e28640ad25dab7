"""The part of the walk that reads expressions."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from typing import Any, ClassVar

from impact_lint.source.regex import regex
from impact_lint.syntax.builder import FactsBuilder, is_plain_text
from impact_lint.syntax.embedded import use_format_fields, use_own_names
from impact_lint.syntax.model import Call, Constant, Form, Imported, Name, OwnClass, Setting, Tag, Text
from impact_lint.syntax.records import DATA, HOLE, NONE, NOTHING, OWN_MODULE, OWN_PACKAGE, UNKNOWN, Flag, Kind, Role
from impact_lint.syntax.templates import use_tags

Readers = dict[type, Callable[[Any, Any], int]]
"""The method that reads each kind of expression."""
_PERCENT_NAME = regex(r"%\((\w+)\)")
_PERCENT_FIELD = regex(r"%(\(\w*\))?[-+#0-9.]*[a-z]")
_MANGLING = regex(r"^_[A-Z][A-Za-z0-9]*(?=__\w)")
_ABOUT_TEXT = regex(r"test|repr(?!e)|__str__")
_OWN_NAMES = {"__name__": OWN_MODULE, "__package__": OWN_PACKAGE}
_COMPOUND = (
    ast.If, ast.Try, ast.TryStar, ast.ExceptHandler, ast.For, ast.While, ast.With, ast.Match, ast.match_case,
)  # fmt: skip
_MOST_OPERANDS = 8
_LARGEST_NUMBER = 1 << 64
_LITERALS = (Text, Constant)
_KEPT_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Mod: "%", ast.Div: "/", ast.BitAnd: "&",
    ast.Eq: "==", ast.NotEq: "!=", ast.Is: "is", ast.IsNot: "is not",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_OPERATORS: dict[type, str] = {
    ast.Add: "__add__", ast.Sub: "__sub__", ast.Mult: "__mul__", ast.Div: "__truediv__", ast.Mod: "__mod__",
    ast.FloorDiv: "__floordiv__", ast.Pow: "__pow__", ast.MatMult: "__matmul__", ast.BitOr: "__or__",
    ast.BitAnd: "__and__", ast.BitXor: "__xor__", ast.LShift: "__lshift__", ast.RShift: "__rshift__",
    ast.Eq: "__eq__", ast.NotEq: "__eq__", ast.Lt: "__lt__", ast.LtE: "__le__", ast.Gt: "__gt__",
    ast.GtE: "__ge__", ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__",
}  # fmt: skip


class ExpressionReader(FactsBuilder):
    """`read` gives an expression's position. Using it also uses what it is built on: `a.b` uses `a`."""

    __slots__ = ("_globals", "defined", "enclosing_parameters", "in_message", "local_imports", "names", "readers")

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[str, int] = {}
        """What each name of the enclosing function or class body may hold."""
        self.defined: Collection[str] = ()
        """The names that the module binds other than by imports, wherever in the file."""
        self.enclosing_parameters: Collection[str] = ()
        self.local_imports: set[str] = set()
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
            owner = self.owner
            owner.uses.append(expression * Role.COUNT)
            owner.lines.append(node.lineno)
        return expression

    def key(self, node: ast.expr) -> int:
        """Like `value`, where a plain word is a key or a comparand and so names no attribute."""
        if type(node) is not ast.Constant or (type(held := node.value) is str and not held.isidentifier()):
            return self.value(node)
        return self._constant(node)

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
        return found.dotted if type(found) is Imported else ""

    def imported_name(self, node: ast.expr) -> str:
        """The last name of something that the file does not define, with an alias undone.

        A project's own module may hand on a library's name, so this is for meanings that do no harm if mistaken.
        """
        while type(node) is ast.Call:
            node = node.func
        return self.origin(node).rpartition(".")[2] if type(node) is ast.Name else last_name(node)

    def operate(self, operand: int, special_method: str, line: int) -> None:
        if operand > DATA and type(self.expressions[operand]) not in _LITERALS:
            self.use(self.intern((operand, special_method, Tag.SPECIAL_METHOD)), line)

    def convert(self, operand: int, special_method: str, line: int) -> None:
        # Other code makes text of anything, mostly for messages on paths that no test takes.
        is_text = operand != DATA and special_method in ("__repr__", "__str__") and not self.in_message
        if is_text and _ABOUT_TEXT.search(self.owner.name):
            self.use(self.intern((operand, special_method, Tag.ATTRIBUTE)), line)
        self.operate(operand, special_method, line)

    def derive(self, tag: int, owner: int) -> int:
        return self.intern((owner, tag)) if owner > DATA else UNKNOWN

    def typed(self, annotation: int, assigned: int = UNKNOWN) -> int:
        return self.intern((annotation, assigned, Tag.TYPED)) if annotation > DATA else UNKNOWN

    def collection(self, parts: tuple[int, ...], form: str, line: int, keys: tuple[int, ...] = ()) -> int:
        return self.intern((parts, keys, form, line, Tag.COLLECTION))

    def literal(self, string: str, line: int, parts: tuple[int, ...] = ()) -> int:
        """Reads a string, and the code that it may hold."""
        if "{" in string:
            if "{{" in string or "{%" in string:
                use_tags(self, string, line, Role.QUOTED)
            use_format_fields(self, string, line)
        if "(" in string or ")" in string:
            use_own_names(self, string, line, self.defined)
        position = self.intern((string, parts, Tag.TEXT))
        if "." in string:
            self.mentions += position, line
        return position

    def text_of(self, expression: int) -> str:
        """The name, path or URL that the expression spells out, or a hole."""
        found = self.expressions[expression]
        if type(found) is Name:
            constant = self.drafts.get(found.name) if found.name.isupper() else None
            if constant is None:
                return _OWN_NAMES.get(found.name, HOLE)
            found = self.expressions[constant.value]
        return found.value if type(found) is Text and is_plain_text(found.value) else HOLE

    def annotation(self, node: ast.expr) -> int:
        """Reads a type expression and records the use of each name in it."""
        if type(node) is ast.Name or type(node) is ast.Attribute:
            return self.use(self.readers[type(node)](self, node), node.lineno, Role.ANNOTATION)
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
        return self.intern((generic, tuple([self.annotation(argument) for argument in arguments]), Tag.GENERIC))

    def _name(self, node: ast.Name) -> int:
        name = node.id
        if name in self.names:
            if name in self.local_imports:
                self.mentions += self.names[name], node.lineno
            return self.names[name]
        position = self._globals.get(name) or self._globals.setdefault(name, self.intern((name, Tag.NAME)))
        self.mentions += position, node.lineno
        return position

    def _attribute(self, node: ast.Attribute) -> int:
        start, name = node.value, node.attr
        holder = self.readers[type(start)](self, start)
        if type(parent := self.expressions[holder]) is OwnClass and parent.tag == Tag.SUPER:
            self.asked_of_super.setdefault(parent.class_name, []).append(name)
            self.owner.flags |= Flag.CALLS_SUPER if self.owner.name.endswith(f".{name}") else 0
        if "__" in name:
            if name == "__class__":
                return self.derive(Tag.TYPE_OF, self.use(holder, node.lineno, Role.TYPE))
            name = _MANGLING.sub("", name)
        if holder == DATA:
            return DATA
        position = self.intern((holder, name, Tag.ATTRIBUTE))
        self.mentions += position, node.end_lineno or 0
        return position

    def has_tag(self, expression: int, *tags: int) -> bool:
        return self.expressions[expression].tag in tags

    def _constant(self, node: ast.Constant) -> int:
        held = node.value
        if type(held) is str:
            return self.intern((held, (), Tag.TEXT)) if held.isidentifier() else self.literal(held, node.lineno)
        if (type(held) is int or type(held) is bool) and held < _LARGEST_NUMBER:
            return self.intern((held, Tag.NUMBER if type(held) is int else Tag.BOOLEAN))
        return NONE if held is None else DATA

    def _compare(self, node: ast.Compare) -> int:
        left, result = node.left, DATA
        for position, right in enumerate(node.comparators):
            operator = type(node.ops[position])
            is_membership = operator is ast.In or operator is ast.NotIn
            subject, other = (right, left) if is_membership else (left, right)
            comparand = self.key(other)
            operand = self._constant(subject) if type(subject) is ast.Constant else self.value(subject)
            if special := ("__contains__" if is_membership else _OPERATORS.get(operator)):
                self.operate(operand, special, node.lineno)
                # A query builder's comparisons give objects of its own.
                result = result if is_membership or type(subject) is ast.Constant else UNKNOWN
            if len(node.ops) == 1 and operator in _KEPT_OPERATORS:
                sides = (comparand, operand) if is_membership else (operand, comparand)
                return self.intern((sides[0], _KEPT_OPERATORS[operator], sides[1], Tag.OPERATION))
            left = right
        return result

    def _binary(self, node: ast.BinOp) -> int:
        # A long sum is a left-leaning chain, which recursion would follow too deep.
        steps = [node]
        while type(steps[-1].left) is ast.BinOp:
            steps.append(steps[-1].left)
        result = self.read(steps[-1].left)
        for step in reversed(steps):
            result = self._combine(result, type(step.op), self.read(step.right), step.lineno)
        return result

    def _combine(self, left: int, operator: type, right: int, line: int) -> int:
        first, second = self.text_of(left), self.text_of(right)
        is_left_text, is_right_text = type(self.expressions[left]) is Text, type(self.expressions[right]) is Text
        if operator is ast.Add and (first != HOLE or second != HOLE):
            for side, is_part in ((left, is_left_text and first != HOLE), (right, is_right_text and second != HOLE)):
                if not is_part:
                    self.use(side, line)
            return self.text((first + second).replace(HOLE * 2, HOLE), (left, right))
        self.use(right, line, Role.SEGMENT if operator is ast.Div and is_right_text else Role.VALUE)
        kept = _KEPT_OPERATORS.get(operator)
        result = self.intern((left, kept, right, Tag.OPERATION)) if kept else UNKNOWN
        if operator is ast.Mod and (first != HOLE or is_left_text):
            self.convert(right, "__str__", line)
            for name in _PERCENT_NAME.findall(first) if type(self.expressions[right]) is Call else ():
                self.use(self.text(name), line)  # The call may be `globals()`.
            if not is_left_text or first == HOLE:
                self.use(left, line)
            return self.text(_PERCENT_FIELD.sub(HOLE, first), (result,))
        self.use(left, line, Role.SEGMENT if operator is ast.Div else Role.VALUE)
        self.operate(left, _OPERATORS[operator], line)
        if left == DATA or type(self.expressions[left]) in _LITERALS:
            self.operate(right, f"__r{_OPERATORS[operator][2:]}", line)
        elif operator is ast.BitOr:
            # A union of types, unless an operator of the operands' own makes something else of it.
            return self.union(self.union(left, right), UNKNOWN)
        return result

    def _boolean(self, node: ast.BoolOp) -> int:
        self.owner.branches += len(node.values) - 1
        operands, word = [self.value(operand) for operand in node.values], "or" if type(node.op) is ast.Or else "and"
        if len(operands) > _MOST_OPERANDS or not self.made.isdisjoint(operands):
            return reduce(self.union, operands)
        return reduce(lambda left, right: self.intern((left, word, right, Tag.OPERATION)), operands)

    def _unary(self, node: ast.UnaryOp) -> int:
        operand = self.value(node.operand)
        if special := _OPERATORS.get(type(node.op)):
            self.operate(operand, special, node.lineno)
            inverted = self.intern((NOTHING, "~", operand, Tag.OPERATION)) if type(node.op) is ast.Invert else UNKNOWN
            return DATA if operand == DATA or type(self.expressions[operand]) is Constant else inverted
        return self.intern((operand, Tag.NOT))

    def _conditional(self, node: ast.IfExp) -> int:
        self.owner.branches += 1
        test, chosen, other = self.value(node.test), self.value(node.body), self.value(node.orelse)
        if type(self.expressions[chosen]) is Text or type(self.expressions[other]) is Text:
            return self.intern((self.intern((test, "if", chosen, Tag.OPERATION)), "else", other, Tag.OPERATION))
        return self.union(chosen, other)

    def _formatted(self, node: ast.JoinedStr) -> int:
        pieces, parts = [], []
        for part in node.values:
            if type(part) is ast.FormattedValue:
                inserted = self.value(part.value)
                self.convert(inserted, "__repr__" if part.conversion == ord("r") else "__str__", node.lineno)
                if part.format_spec:
                    self.read(part.format_spec)
                pieces.append(self.text_of(inserted))
                parts.append(UNKNOWN if part.format_spec or part.conversion == ord("r") else inserted)
            elif type(part) is ast.Constant:
                pieces.append(str(part.value))
                parts.append(self.text(pieces[-1]))
        return self.literal("".join(pieces).replace(HOLE * 2, HOLE), node.lineno, tuple(parts))

    def _dictionary(self, node: ast.Dict) -> int:
        keys = tuple([UNKNOWN if key is None else self.key(key) for key in node.keys])
        parts, may_hold_settings = [], self.owner.kind == Kind.VARIABLE
        for key, held in zip(node.keys, node.values, strict=True):
            if may_hold_settings and (setting := _setting(key, held)):
                self.use(self.intern(Setting(setting[0], tuple(map(self.text, setting[1])))), held.lineno)
                parts.append(UNKNOWN)
            else:
                parts.append(self.value(held))
        return self.collection(tuple(parts), Form.DICT, node.lineno, keys)

    def _sequence(self, node: ast.List | ast.Tuple | ast.Set) -> int:
        if type(node) is ast.Tuple:
            return self.collection(tuple([self.value(part) for part in node.elts]), Form.TUPLE, 0)
        return self.collection(tuple([self.value(part) for part in node.elts]), Form.LIST, node.lineno)

    def _starred(self, node: ast.Starred) -> int:
        return self.intern((self.value(node.value), Tag.STARRED))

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
        ast.Await: lambda self, node: self.use(self.read(node.value), node.lineno, Role.AWAITED),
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
