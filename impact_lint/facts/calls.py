"""The part of the walk that reads calls, and the builtins that reach code without naming it."""

import ast
import re
from collections.abc import Callable, Collection, Container

from impact_lint.facts.expressions import ExpressionReader, last_name
from impact_lint.facts.records import DATA, HOLE, UNKNOWN, Flag, Op, Use

_FORMAT_FIELD = re.compile(r"\{[^{}]*\}")
_SPECIAL_METHODS = {
    "str": "__str__", "repr": "__repr__", "len": "__len__", "bool": "__bool__", "hash": "__hash__",
    "int": "__int__", "float": "__float__", "bytes": "__bytes__", "format": "__format__",
}  # fmt: skip
_MUTATORS = frozenset({"append", "add", "setdefault", "extend", "insert", "update", "register", "connect"})
_PATCHERS = frozenset({"patch", "object", "setattr", "delattr", "multiple", "spy"})


class CallReader(ExpressionReader):
    """Arguments are kept for the calls that run at import, and for callees whose name is `watched`."""

    def __init__(self, watched: Container[str]) -> None:
        super().__init__()
        self.watched = watched
        self.in_function = False
        self.receiver = UNKNOWN
        """What `super()` means here."""
        self.parameters: Collection[str] = ()
        self.readers[ast.Call] = self._call
        self.builtins: dict[str, Callable[[ast.Call], int]] = {
            "super": self._super,
            "type": self._type,
            "next": self._next,
            **dict.fromkeys(("getattr", "hasattr", "setattr"), self._reflection),
            **dict.fromkeys(("isinstance", "issubclass"), self._type_test),
            **dict.fromkeys(_SPECIAL_METHODS, self._conversion),
            **dict.fromkeys(("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"), self._copy),
        }

    def bind(self, name: str, expression: int) -> None:
        self.names[name] = self.union(self.names[name], expression) if name in self.names else expression

    def note_store(self, holder: ast.expr, stored: list[ast.expr]) -> None:
        """Remembers that a function puts one of its parameters into a longer-lived object."""
        flat = [part for node in stored for part in (node.elts if isinstance(node, ast.Tuple | ast.List) else [node])]
        is_given = any(type(node) is ast.Name and node.id in self.parameters for node in flat)
        if is_given or self.owner.name.endswith(".__new__"):
            self.owner.flags |= Flag.KEEPS
            while isinstance(holder, ast.Subscript | ast.Call):
                holder = holder.value if isinstance(holder, ast.Subscript) else holder.func
            self.owner.stores += (self.read(holder),)

    def _call(self, node: ast.Call) -> int:
        function = node.func
        if type(function) is ast.Name:
            name = function.id
            if name in self.names:
                if name in self.enclosing_parameters:
                    self.owner.flags |= Flag.WRAPS
            elif name in self.builtins and name not in self.imported and name not in self.drafts:
                return self.builtins[name](node)
        elif type(function) is ast.Attribute:
            name = function.attr
            if name == "format" and type(function.value) is ast.Constant:
                for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
                    self.convert(self.value(argument), "__str__", node.lineno)
                return self.text(_FORMAT_FIELD.sub(HOLE, str(function.value.value)))
            if name in _MUTATORS and self.in_function:
                self.note_store(function.value, node.args)
        else:
            name = ""
            if type(function) is ast.Call and self.in_function:
                # `registry.register(key)(value)` applies a decorator by hand.
                self.note_store(function, node.args)
        if name == "cast" and len(node.args) == 2:
            described = self.derive(Op.TYPED, self.annotation(node.args[0]))
            return self.union(described, self.value(node.args[1]))
        if name in _PATCHERS and node.args and _is_patch(function):
            return self._patch(node)
        callee = self.read(function)
        if self.in_function and name not in self.watched:
            self._arguments(node, callee=callee)
            call = self.intern((Op.CALL, callee, (), ())) if callee > DATA else UNKNOWN
            if call and name.lstrip("_")[:1].isupper():
                self.made.add(call)
            return call
        return self._call_with_arguments(node, callee)

    def _call_with_arguments(self, node: ast.Call, callee: int) -> int:
        arguments = tuple([self.value(argument) for argument in node.args])
        keywords = tuple([(keyword.arg or "", self._keyword(keyword.value)) for keyword in node.keywords])
        call = self.intern((Op.CALL, callee, arguments, keywords))
        self.owner.calls.append((call, node.lineno))
        if not self.in_function:
            self.owner.flags |= Flag.COMPUTED
            self.owner.eager.append(call)
        return call

    def _keyword(self, node: ast.expr) -> int:
        if type(node) is ast.Constant and type(node.value) is bool:
            return self.intern((Op.FLAG, node.value))
        return self.value(node)

    def _arguments(self, node: ast.Call, skip: int = 0, callee: int = UNKNOWN) -> None:
        for argument in node.args[skip:] if skip else node.args:
            if (passed := self.value(argument)) in self.made and callee:
                self.use(self.intern((Op.HANDED, callee, passed)), node.lineno)
        for keyword in node.keywords:
            if (passed := self.value(keyword.value)) in self.made and callee:
                self.use(self.intern((Op.HANDED, callee, passed)), node.lineno)

    def _patch(self, node: ast.Call) -> int:
        self.value(node.func)
        target, skip = self.read(node.args[0]), 1
        if self.text_of(target) == HOLE and len(node.args) > 1:
            name, skip = self.text_of(self.read(node.args[1])), 2
            self.use(target, node.lineno, Use.TYPE)
            target = self.intern((Op.ATTRIBUTE if name.isidentifier() else Op.DYNAMIC, target, name))
        self.use(target, node.lineno, Use.PATCH)
        self._arguments(node, skip)
        return UNKNOWN

    def _super(self, node: ast.Call) -> int:
        if node.args and not self.owner.name.startswith(f"{last_name(node.args[0])}."):
            self._arguments(node)
            return UNKNOWN
        return self.receiver

    def _type(self, node: ast.Call) -> int:
        if len(node.args) == 1:
            return self.derive(Op.TYPE_OF, self.value(node.args[0]))
        self._arguments(node)
        return UNKNOWN

    def _next(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        return self.union(self._first_element(node), UNKNOWN) if len(node.args) > 1 else self._first_element(node)

    def _copy(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        return self.collection((self._first_element(node), UNKNOWN))

    def _first_element(self, node: ast.Call) -> int:
        if not node.args:
            return UNKNOWN
        return self.use(self.derive(Op.ELEMENT, self.value(node.args[0])), node.lineno)

    def _conversion(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        if node.args:
            operand = self.value(node.args[0])
            self.convert(operand, _SPECIAL_METHODS[last_name(node)], node.lineno)
        return DATA

    def _type_test(self, node: ast.Call) -> int:
        if len(node.args) != 2:
            self._arguments(node)
            return DATA
        subject, classes = node.args
        self.value(subject)
        for class_node in classes.elts if type(classes) is ast.Tuple else [classes]:
            tested = self.use(self.read(class_node), node.lineno, Use.TYPE)
            if type(subject) is ast.Name and subject.id in self.names and last_name(node) == "isinstance":
                self.bind(subject.id, self.derive(Op.TYPED, tested))
        return DATA

    def _reflection(self, node: ast.Call) -> int:
        if len(node.args) < 2:
            self._arguments(node)
            return UNKNOWN
        holder = self.read(node.args[0])
        named = self.read(node.args[1])
        name = self.text_of(named)
        rest = [self.value(argument) for argument in node.args[2:]]
        if name.isidentifier():
            found = self.intern((Op.ATTRIBUTE, holder, name))
        else:
            self.use(named, node.lineno)
            if last_name(node) != "getattr":
                self.use(holder, node.lineno, Use.TYPE)
                return UNKNOWN
            if name == HOLE and self.expressions[holder][0] in (Op.SELF, Op.CLS):
                self.owner.flags |= Flag.REFLECTS
            found = self.intern((Op.DYNAMIC, holder, name))
        self.use(found, node.lineno)
        return self.union(found, rest[0]) if rest else found


def _is_patch(function: ast.expr) -> bool:
    """`patch(...)`, `patch.object(...)`, `mocker.spy(...)` or `monkeypatch.setattr(...)`; not `client.patch`."""
    if type(function) is not ast.Attribute:
        return last_name(function) == "patch"
    holder = last_name(function.value)
    if function.attr in ("patch", "spy"):
        return holder in ("mock", "mocker")
    return "patch" in holder
