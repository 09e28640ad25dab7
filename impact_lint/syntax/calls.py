"""The part of the walk that reads calls, and the builtins that reach code without naming it."""

import ast
from collections.abc import Callable, Iterable, Iterator
from collections.abc import Set as AbstractSet
from typing import Any, ClassVar

from impact_lint.source.regex import regex
from impact_lint.syntax.embedded import use_format_fields
from impact_lint.syntax.expressions import ExpressionReader, Readers, last_name
from impact_lint.syntax.model import (
    NAMED,
    Attribute,
    Call,
    Collection,
    Constant,
    Dynamic,
    Expression,
    Form,
    Imported,
    Module,
    Name,
    Operation,
    Parameter,
    Subscript,
    Tag,
    Text,
)
from impact_lint.syntax.records import DATA, HOLE, NOTHING, OWN_MODULE, UNKNOWN, Flag, Role

_FORMAT_FIELD = regex(r"\{[^{}]*\}")
_CLASS_NAME = regex(r"_*[A-Z]\w*[a-z]").match
_NEVER_HANDED = frozenset({Tag.OPAQUE, Tag.TEXT, Tag.NUMBER, Tag.BOOLEAN, Tag.OPERATION})
_GLOBALS = Name("globals")
_WORD = regex(r"\w+")
_SPECIAL_METHODS = {
    "str": "__str__", "repr": "__repr__", "len": "__len__", "bool": "__bool__", "hash": "__hash__",
    "int": "__int__", "float": "__float__", "bytes": "__bytes__", "format": "__format__",
}  # fmt: skip
_MUTATORS = frozenset({"append", "add", "setdefault", "extend", "insert", "update", "register", "connect"})
_LONGEST_VAGUE_PATTERN = 3
_DRESSERS = ("update_wrapper", "wraps", "setattr", "markcoroutinefunction")
_LOOKUPS = frozenset({"get", "items", "values"})
_CASTS = ("typing.cast", "typing_extensions.cast")
_LISTERS_OF_MEMBERS = ("inspect.getmembers", "inspect.getmembers_static")
_NOTABLE = frozenset({*_MUTATORS, *_LOOKUPS, "format", "cast", "getmembers", "getmembers_static"})
_REMOVERS = frozenset({"pop", "popitem", "clear", "remove", "discard"})
_LONG_LIVED = frozenset({Tag.NAME, Tag.IMPORTED, Tag.CLS, Tag.TYPE_OF})


class CallReader(ExpressionReader):
    __slots__ = ("builtins", "in_function", "local_functions", "parameters", "receiver")

    def __init__(self) -> None:
        super().__init__()
        self.in_function = False
        self.receiver = UNKNOWN
        """What `super()` means here."""
        self.parameters: AbstractSet[str] = frozenset()
        self.local_functions: set[str] = set()
        self.builtins = self.BUILTINS

    def bind(self, name: str, expression: int) -> None:
        self.names[name] = self.union(self.names[name], expression) if name in self.names else expression

    def note_store(self, holder: ast.expr, stored: list[ast.expr]) -> None:
        """Remembers that a function puts one of its parameters into a longer-lived object."""
        while isinstance(holder, (ast.Subscript, ast.Call)):
            holder = holder.value if isinstance(holder, ast.Subscript) else holder.func
        if type(holder) is ast.Name and self._is_collection(self.names.get(holder.id, UNKNOWN)):
            return
        if any(map(self._may_hold_parameter, self._carried(stored))) or self.owner.name.endswith(".__new__"):
            self.owner.flags |= Flag.KEEPS
            self.owner.stores += (self.read(holder),)

    def note_write(self, written: int, line: int) -> None:
        """Remembers that a function assigns to or changes something that is not its own."""
        while type(found := self.expressions[written]) is Subscript:
            written = found.owner
        while type(found) is Attribute or type(found) is Subscript:
            found = self.expressions[found.owner]
        # A runner makes an instance for each test, but what they find on it may be the class's.
        is_shared = found.tag in _LONG_LIVED or (found.tag == Tag.SELF and ".test" in self.owner.name)
        if self.in_function and (is_shared or _is_bare_parameter(found)):
            self.use(written, line, Role.WRITE)

    def note_discarded_call(self, call: int, line: int) -> None:
        """A method that is called for no result changes its object."""
        found = self.expressions[call]
        if type(found) is Call and type(callee := self.expressions[found.callee]) is Attribute:
            if callee.name in _MUTATORS or callee.name in _REMOVERS:
                self.note_write(callee.owner, line)
            elif self.in_function and self._is_shared(self.expressions[callee.owner]):
                self.use(self.intern((callee.owner, Tag.EFFECT)), line)

    def _is_shared(self, holder: Expression) -> bool:
        if type(holder) is Attribute:
            return type(self.expressions[holder.owner]) in (Name, Imported)
        return type(holder) in (Name, Imported) or _is_bare_parameter(holder)

    def _is_collection(self, expression: int) -> bool:
        found = self.expressions[expression]
        return type(found) is Collection or (type(found) is Parameter and found.stars > 0)

    def _may_hold_parameter(self, name: str) -> bool:
        """A wrapper or a record that earlier lines built counts too."""
        if name in self.parameters:
            return True
        held = self.names.get(name, UNKNOWN)
        is_built = name in self.local_functions or held in self.made or self._is_collection(held)
        return is_built and bool(self.parameters) and not self.owner.flags & Flag.WRAPS

    def _carried(self, nodes: Iterable[ast.expr]) -> Iterator[str]:
        """The names whose values the expressions hold, as they are or packed into something."""
        for node in nodes:
            if type(node) is ast.Name:
                yield node.id
            elif isinstance(node, (ast.Tuple, ast.List)):
                yield from self._carried(node.elts)
            elif type(node) is ast.Dict:
                yield from self._carried(node.values)
            elif type(node) is ast.Call and last_name(node) not in self.parameters:
                yield from self._carried([*node.args, *(keyword.value for keyword in node.keywords)])

    def note_handing_on(self, body: list[ast.stmt]) -> None:
        """A decorator may pass the function that it returns to something else first."""
        last = body[-1]
        returned = last.value if type(last) is ast.Return else None
        if type(returned) is ast.Name and self._may_be_function(returned.id):
            for call in [step.value for step in body if type(step) is ast.Expr]:
                if type(call) is ast.Call and last_name(call) not in _DRESSERS and returned.id in self._carried([call]):
                    self.note_store(call.func, [returned])

    def _may_be_function(self, name: str) -> bool:
        return name in self.local_functions or (name in self.parameters and name != "self")

    def _subscript(self, node: ast.Subscript) -> int:
        start = node.value
        if self.is_table_of_modules(start):
            return self.intern(Module(self.text_of(self.value(node.slice))))
        if type(start) is not ast.Name and (holder := self._namespace(start)):
            return self._reflect(holder, node.slice, node.lineno)
        key = self.key(node.slice)
        holder = self.readers[type(start)](self, start)
        if type(node.slice) is ast.Slice:
            return self.intern((holder, "[:]", UNKNOWN, Tag.OPERATION))
        return self.intern((holder, key, Tag.ITEM)) if holder > DATA else UNKNOWN

    def is_table_of_modules(self, node: ast.expr) -> bool:
        return last_name(node) == "modules" and self.origin(node) == "sys.modules"

    def _namespace(self, node: ast.expr) -> int:
        """The object whose attributes `globals()`, `vars(x)` or `x.__dict__` holds."""
        if type(node) is ast.Attribute and node.attr == "__dict__":
            return UNKNOWN if last_name(node.value) == "self" else self.read(node.value)
        if type(node) is not ast.Call or last_name(node) not in ("globals", "vars"):
            return UNKNOWN
        origin = self.origin(node.func)
        if origin not in ("builtins.globals", "builtins.vars"):
            return UNKNOWN
        self._note_shadowable(node)
        if origin == "builtins.globals":
            return self.intern(Module(OWN_MODULE))
        return self.read(node.args[0]) if node.args else UNKNOWN

    def _note_shadowable(self, builtin_call: ast.Call) -> None:
        """A star import may bring a function of the project's under a built-in's name."""
        if self.star_imports:
            self.use(self.intern(Call(self.read(builtin_call.func), (), (), ())), builtin_call.lineno)

    def _call(self, node: ast.Call) -> int:
        function = node.func
        if type(function) is ast.Attribute:
            name = function.attr
        elif type(function) is ast.Name:
            name = function.id
            if name in self.names:
                if name in self.enclosing_parameters:
                    self.owner.flags |= Flag.WRAPS
            elif name in self.imported:
                name = self.aliases.get(name, name)
            elif name in self.builtins and name not in self.drafts:
                self._note_shadowable(node)
                return self.builtins[name](self, node)
        else:
            name = ""
            if type(function) is ast.Call and self.in_function:
                # `registry.register(key)(value)` applies a decorator by hand.
                self.note_store(function, node.args)
        if name in _NOTABLE and (result := self._notable_call(node, name)) is not None:
            return result
        callee = self.readers[type(function)](self, function)
        call = self.note_call(callee, node)
        if not name.islower() and name.lstrip("_")[:1].isupper():
            self.made.add(call)
        return call

    def note_call(self, callee: int, node: ast.Call) -> int:
        arguments = self._values(node.args, callee) if node.args else ()
        keywords: tuple[str, ...] = ()
        values: tuple[int, ...] = ()
        if node.keywords:
            keywords = tuple([keyword.arg or "" for keyword in node.keywords])
            values = self._values([keyword.value for keyword in node.keywords], callee)
        line, last, start, end = node.lineno, node.end_lineno, node.col_offset, node.end_col_offset
        call = self.intern((callee, arguments, keywords, values, line, last, start, end, Tag.CALL))
        self.owner.calls.append(call)
        if not self.in_function:
            self.owner.flags |= Flag.COMPUTED
            self.owner.eager += (call,)
        return call

    def _notable_call(self, node: ast.Call, name: str) -> int | None:
        """None if it is to be read as any other call is."""
        function = node.func
        if type(function) is ast.Attribute:
            if name == "format" and type(function.value) is ast.Constant:
                return self._format(node, str(function.value.value))
            if name in _MUTATORS and self.in_function:
                self.note_store(function.value, node.args)
            elif name in _LOOKUPS and (holder := self._namespace(function.value)):
                self._arguments(node, 1)
                self._reflect(holder, node.args[0] if node.args else None, node.lineno)
                return UNKNOWN
        if name.startswith("getmembers") and node.args and self.origin(function) in _LISTERS_OF_MEMBERS:
            self._reflect(self._inspected(node.args[0]), None, node.lineno)
        if name == "cast" and len(node.args) == 2 and self.origin(function) in _CASTS:
            return self.union(self.typed(self.annotation(node.args[0])), self.value(node.args[1]))
        return None

    def _format(self, node: ast.Call, template: str) -> int:
        given = [self.value(argument) for argument in (*node.args, *(keyword.value for keyword in node.keywords))]
        for argument in given:
            self.convert(argument, "__str__", node.lineno)
        use_format_fields(self, template, node.lineno)
        callee, count = self.intern(Attribute(self.text(template), "format")), len(node.args)
        keywords = tuple([keyword.arg or "" for keyword in node.keywords])
        call = self.intern(Call(callee, tuple(given[:count]), keywords, tuple(given[count:]), node.lineno))
        return self.text(_FORMAT_FIELD.sub(HOLE, template), (call,))

    def _arguments(self, node: ast.Call, skip: int = 0) -> None:
        self._values([*node.args[skip:], *(keyword.value for keyword in node.keywords)], UNKNOWN)

    def _values(self, arguments: list[ast.expr], callee: int) -> tuple[int, ...]:
        values, owner = [], self.owner
        for argument in arguments:
            values.append(passed := self.readers[type(argument)](self, argument))
            if passed > DATA and type(found := self.expressions[passed]) is not Constant:
                owner.uses.append(passed * Role.COUNT)
                owner.lines.append(argument.lineno)
                if type(argument) is ast.Lambda:
                    self._hand_product(argument, callee)
                elif found.tag not in _NEVER_HANDED:
                    self._hand(passed, found, callee, argument.lineno)
        return tuple(values)

    def _hand(self, passed: int, found: Expression, callee: int, line: int, levels: int = 2) -> None:
        """Notes an argument that may be a class of the project's or an instance of one, also inside a container."""
        if type(found) is Parameter:
            if found.function.startswith("test") or ".test" in found.function:
                self.use(self.intern((passed, Tag.EFFECT)), line)
        elif type(found) is Collection:
            for element in found.parts if levels else ():
                if (inner := self.expressions[element]).tag not in _NEVER_HANDED:
                    self._hand(element, inner, callee, line, levels - 1)
        elif type(found) is Call and self.expressions[found.callee] == _GLOBALS:
            self._reflect(self.intern(Module(OWN_MODULE)), None, line)
        elif callee > DATA and (passed in self.made or self._may_be_handed(found, self.expressions[callee])):
            self.use(self.intern((callee, passed, Tag.HANDED)), line)

    def _may_be_handed(self, passed: Expression, callee: Expression) -> bool:
        """What is named as a class is counts for any callee. Other objects are too many, and count for few."""
        if isinstance(passed, NAMED) and _CLASS_NAME(passed.name):
            return True
        if type(passed) is Attribute:
            is_held = self.expressions[passed.owner].tag == Tag.SELF
        elif type(passed) is Call:
            is_held = type(self.expressions[passed.callee]) is Name
        else:
            is_held = type(passed) is Name or passed.tag == Tag.SELF
        if type(callee) is Attribute:
            return is_held and self.expressions[callee.owner].tag != Tag.SELF
        return is_held and (type(callee) is Imported or (type(callee) is Name and callee.name in self.imported))

    def _hand_product(self, factory: ast.Lambda, callee: int) -> None:
        """`lambda: Echo()`"""
        made = factory.body
        if type(made) is ast.Call and type(made.func) is ast.Name and _CLASS_NAME(made.func.id):
            product = self.read(made.func)
            self._hand(product, self.expressions[product], callee, made.lineno)

    def _super(self, node: ast.Call) -> int:
        if node.args and not self.owner.name.startswith(f"{last_name(node.args[0])}."):
            self._arguments(node)
            return UNKNOWN
        return self.receiver

    def _type(self, node: ast.Call) -> int:
        if len(node.args) == 1:
            return self.derive(Tag.TYPE_OF, self.value(node.args[0]))
        self._arguments(node)
        return UNKNOWN

    def _next(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        return self.union(self._first_element(node), UNKNOWN) if len(node.args) > 1 else self._first_element(node)

    def _extreme(self, node: ast.Call) -> int:
        self._arguments(node)
        return self.union(self._first_element(node), UNKNOWN) if len(node.args) == 1 else UNKNOWN

    def _copy(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        if node.args and last_name(node) == "reversed":
            self.operate(self.read(node.args[0]), "__reversed__", node.lineno)
        copied = self.intern((self.value(node.args[0]), Tag.STARRED)) if node.args else UNKNOWN
        return self.collection((self.use(copied, node.lineno),) if node.args else (), Form.LIST, node.lineno)

    def _first_element(self, node: ast.Call) -> int:
        if not node.args:
            return UNKNOWN
        return self.use(self.derive(Tag.ELEMENT, self.value(node.args[0])), node.lineno)

    def _conversion(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        if not node.args:
            return DATA
        found = self.expressions[operand := self.value(node.args[0])]
        if type(found) is not Operation or found.operator != "/":
            self.convert(operand, _SPECIAL_METHODS[last_name(node)], node.lineno)
        return self.text(HOLE, (operand,)) if last_name(node) == "str" and len(node.args) == 1 else DATA

    def _type_test(self, node: ast.Call) -> int:
        if len(node.args) != 2:
            self._arguments(node)
            return DATA
        subject, classes = node.args
        self.value(subject)
        for class_node in classes.elts if type(classes) is ast.Tuple else [classes]:
            tested = self.use(self.read(class_node), node.lineno, Role.TYPE)
            if type(subject) is ast.Name and subject.id in self.names and last_name(node) == "isinstance":
                self.bind(subject.id, self.typed(tested, NOTHING))
        return DATA

    def _reflection(self, node: ast.Call) -> int:
        if len(node.args) < 2:
            self._arguments(node)
            return UNKNOWN
        subject, key = node.args[:2]
        rest = [self.value(argument) for argument in node.args[2:]]
        if last_name(node) != "getattr" and type(key) is not ast.Constant:
            self.value(key)
            holder = self.use(self.read(subject), node.lineno, Role.TYPE)
            if last_name(node) == "setattr" and self.has_tag(holder, Tag.SELF):
                self.owner.flags |= Flag.ASSIGNS
            elif last_name(node) == "setattr" and self.enclosing_parameters:
                self.note_store(subject, node.args[2:])
            if last_name(node) == "setattr" and holder > DATA and not self.has_tag(holder, Tag.SELF):
                self.use(self.intern(Attribute(holder, HOLE)), node.lineno, Role.WRITE)
            return UNKNOWN
        holder = self._inspected(subject) if type(key) is ast.Name else self.read(subject)
        found = self._reflect(holder, key, node.lineno)
        if last_name(node) == "setattr":
            self.note_write(found, node.lineno)
            self.use(found, node.lineno, Role.WRITE if self.has_tag(holder, Tag.SELF) else Role.STORE)
        return self.union(found, rest[0]) if rest else found

    def _inspected(self, subject: ast.expr) -> int:
        if type(subject) is ast.Name and subject.id in self.parameters and subject.id not in ("self", "cls"):
            self.owner.flags |= Flag.INSPECTS
        return self.read(subject)

    def _reflect(self, holder: int, key: ast.expr | None, line: int) -> int:
        """Reads the attribute that a string names, or with no key any attribute."""
        named = self.read(key) if key else UNKNOWN
        name = self.text_of(named)
        if type(self.expressions[named]) is not Text:
            # A literal is resolved on its object, and so is no match for every attribute of that name.
            self.use(named, line)
        if name.isidentifier():
            return self.use(self.intern(Attribute(holder, name)), line)
        if len(name) > _LONGEST_VAGUE_PATTERN:
            self.owner.flags |= Flag.PICKS
        elif self.has_tag(holder, Tag.SELF, Tag.CLS):
            self.owner.flags |= Flag.REFLECTS_PRIVATELY if name.startswith("_") else Flag.REFLECTS
        return self.use(self.intern(Dynamic(holder, name)), line)

    def _dir(self, node: ast.Call) -> int:
        if node.args:
            self._reflect(self._inspected(node.args[0]), None, node.lineno)
        return DATA

    def _vars(self, node: ast.Call) -> int:
        if node.args:
            self.use(self.intern(Attribute(self.read(node.args[0]), "__dict__")), node.lineno)
        return UNKNOWN

    def _eval(self, node: ast.Call) -> int:
        self._arguments(node)
        if len(node.args) == 1 and type(code := node.args[0]) is ast.Constant:
            for word in _WORD.findall(str(code.value)):
                self.use(self.intern(Name(word)), node.lineno)
                self.use(self.text(word), node.lineno)
        elif len(node.args) == 1 or (node.args and last_name(node.args[1]) == "globals"):
            self._reflect(self.intern(Module(OWN_MODULE)), None, node.lineno)
        return UNKNOWN

    READERS: ClassVar[Readers] = {**ExpressionReader.READERS, ast.Call: _call, ast.Subscript: _subscript}
    BUILTINS: ClassVar[dict[str, Callable[[Any, ast.Call], int]]] = {
        "super": _super,
        "type": _type,
        "next": _next,
        "enumerate": lambda self, node: self.collection((self._copy(node),), Form.YIELDED, 0),
        "vars": _vars,
        "dir": _dir,
        **dict.fromkeys(("min", "max"), _extreme),
        "eval": _eval,
        **dict.fromkeys(("getattr", "hasattr", "setattr"), _reflection),
        **dict.fromkeys(("isinstance", "issubclass"), _type_test),
        **dict.fromkeys(_SPECIAL_METHODS, _conversion),
        **dict.fromkeys(("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"), _copy),
    }


def _is_bare_parameter(expression: Expression) -> bool:
    """One of unknown type, which a test runner may fill with something that other tests get too."""
    return type(expression) is Parameter and bool(expression.function) and not expression.stars
