"""The part of the walk that reads calls, and the builtins that reach code without naming it."""

import ast
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from typing import Any, ClassVar

from impact_lint.syntax import paths
from impact_lint.syntax.embedded import use_format_fields
from impact_lint.syntax.expressions import ExpressionReader, Readers, last_name
from impact_lint.syntax.records import DATA, HOLE, OWN_MODULE, UNKNOWN, Expression, Flag, Op, Use

_FORMAT_FIELD = re.compile(r"\{[^{}]*\}")
_CLASS_NAME = re.compile(r"_*[A-Z]\w*[a-z]").match
_NAMING = frozenset({Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT})
_HELD = (Op.SELF, Op.GLOBAL)
_WORD = re.compile(r"\w+")
_SPECIAL_METHODS = {
    "str": "__str__", "repr": "__repr__", "len": "__len__", "bool": "__bool__", "hash": "__hash__",
    "int": "__int__", "float": "__float__", "bytes": "__bytes__", "format": "__format__",
}  # fmt: skip
_MUTATORS = frozenset({"append", "add", "setdefault", "extend", "insert", "update", "register", "connect"})
_LONGEST_VAGUE_PATTERN = 3
_DRESSERS = ("update_wrapper", "wraps", "setattr", "markcoroutinefunction")
_LOOKUPS = frozenset({"get", "items", "values"})
_PATCHERS = frozenset({"patch", "object", "setattr", "delattr", "multiple", "spy"})
_MOCK_PATCH = re.compile(r"(unittest\.)?(mock\.)+patch(\.object|\.multiple)?")
_PATCHING_FIXTURE = re.compile(r"\w*mocker|\w*monkey_?patch\w*")
_CASTS = ("typing.cast", "typing_extensions.cast")
_LISTERS_OF_MEMBERS = ("inspect.getmembers", "inspect.getmembers_static")
_READERS_OF_THE_CALLER = ("ply.lex.lex", "ply.yacc.yacc", "fire.Fire")
"""With no argument, they take all that the calling module defines."""
_NOTABLE = frozenset(
    {*_MUTATORS, *_LOOKUPS, *_PATCHERS, *paths.BUILDING_NAMES, "format", "replace"}
    | {name.rpartition(".")[2] for name in (*_CASTS, *_LISTERS_OF_MEMBERS, *_READERS_OF_THE_CALLER)}
)
_REMOVERS = frozenset({"pop", "popitem", "clear", "remove", "discard"})
_LONG_LIVED = frozenset({Op.GLOBAL, Op.IMPORT, Op.CLS, Op.TYPE_OF, Op.PARAMETER})


class CallReader(ExpressionReader):
    """Arguments are kept for the calls that run at import, and for callees whose name is `watched`."""

    __slots__ = ("builtins", "in_function", "local_functions", "parameters", "receiver", "watched")

    def __init__(self, watched: Container[str]) -> None:
        super().__init__()
        self.watched = watched
        self.in_function = False
        self.receiver = UNKNOWN
        """What `super()` means here."""
        self.parameters: Collection[str] = ()
        self.local_functions: set[str] = set()
        self.builtins = self.BUILTINS

    def bind(self, name: str, expression: int) -> None:
        self.names[name] = self.union(self.names[name], expression) if name in self.names else expression

    def note_store(self, holder: ast.expr, stored: list[ast.expr]) -> None:
        """Remembers that a function puts one of its parameters into a longer-lived object."""
        while isinstance(holder, (ast.Subscript, ast.Call)):
            holder = holder.value if isinstance(holder, ast.Subscript) else holder.func
        if type(holder) is ast.Name and self.expressions[self.names.get(holder.id, UNKNOWN)][0] == Op.COLLECTION:
            return
        if any(map(self._may_hold_parameter, self._carried(stored))) or self.owner.name.endswith(".__new__"):
            self.owner.flags |= Flag.KEEPS
            self.owner.stores += (self.read(holder),)

    def note_write(self, written: int, line: int) -> None:
        """Remembers that a function assigns to or changes something that is not its own."""
        while (found := self.expressions[written])[0] == Op.ITEM:
            written = found[1]
        while found[0] in (Op.ATTRIBUTE, Op.ITEM):
            found = self.expressions[found[1]]
        # A runner makes an instance for each test, but what they find on it may be the class's.
        if self.in_function and (found[0] in _LONG_LIVED or (found[0] == Op.SELF and ".test" in self.owner.name)):
            self.use(written, line, Use.WRITE)

    def note_discarded_call(self, call: int, line: int) -> None:
        """A method that is called for no result changes its object."""
        found = self.expressions[call]
        if found[0] == Op.CALL and (callee := self.expressions[found[1]])[0] == Op.ATTRIBUTE:
            if callee[2] in _MUTATORS or callee[2] in _REMOVERS:
                self.note_write(callee[1], line)
            elif self.in_function and self._is_shared(callee[1]):
                self.use(self.intern((Op.EFFECT, callee[1])), line)

    def _is_shared(self, holder: int) -> bool:
        found = self.expressions[holder]
        if found[0] == Op.ATTRIBUTE:
            return bool(self.expressions[found[1]][0] in (Op.GLOBAL, Op.IMPORT))
        return found[0] in (Op.GLOBAL, Op.IMPORT, Op.PARAMETER)

    def _may_hold_parameter(self, name: str) -> bool:
        """A wrapper or a record that earlier lines built counts too."""
        if name in self.parameters:
            return True
        held = self.names.get(name, UNKNOWN)
        is_built = name in self.local_functions or held in self.made or self.expressions[held][0] == Op.COLLECTION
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
            return self.intern((Op.MODULE, self.text_of(self.value(node.slice))))
        if type(start) is not ast.Name and (holder := self._namespace(start)):
            return self._reflect(holder, node.slice, node.lineno)
        self.key(node.slice)
        holder = self.readers[type(start)](self, start)
        if self.expressions[holder][-1] == "parents" and (above := paths.ancestor(self, holder, node)):
            return above
        return holder if type(node.slice) is ast.Slice else self.derive(Op.ITEM, holder)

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
            return self.intern((Op.MODULE, OWN_MODULE))
        return self.read(node.args[0]) if node.args else UNKNOWN

    def _note_shadowable(self, builtin_call: ast.Call) -> None:
        """A star import may bring a function of the project's under a built-in's name."""
        if self.star_imports:
            self.use(self.intern((Op.CALL, self.read(builtin_call.func), (), ())), builtin_call.lineno)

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
        if not self.in_function or name in self.watched:
            call = self._call_with_arguments(node, callee, name)
            if name in paths.LISTING_NAMES:
                paths.note_listing(self, node, name, callee, list(self.expressions[call][2]))
            return call
        arguments = self._arguments(node, 0, callee)
        if name in paths.LISTING_NAMES:
            paths.note_listing(self, node, name, callee, arguments)
        if callee <= DATA:
            return UNKNOWN
        call = self.intern((Op.CALL, callee, (), ()))
        if not name.islower() and name.lstrip("_")[:1].isupper():
            self.made.add(call)
        return call

    def _notable_call(self, node: ast.Call, name: str) -> int | None:
        """None if it is to be read as any other call is."""
        function = node.func
        if type(function) is ast.Attribute:
            if name == "format" and type(function.value) is ast.Constant:
                for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
                    self.convert(self.value(argument), "__str__", node.lineno)
                use_format_fields(self, str(function.value.value), node.lineno)
                return self.text(_FORMAT_FIELD.sub(HOLE, str(function.value.value)))
            if name in _MUTATORS and self.in_function:
                self.note_store(function.value, node.args)
            elif name in _LOOKUPS and (holder := self._namespace(function.value)):
                self._arguments(node, 1)
                self._reflect(holder, node.args[0] if node.args else None, node.lineno)
                return UNKNOWN
        if name in paths.BUILDING_NAMES and (path := paths.built_path(self, node, name)):
            self._note_eager(self.expressions[path][3])
            return path
        if name.startswith("getmembers") and node.args and self.origin(function) in _LISTERS_OF_MEMBERS:
            self._reflect(self._inspected(node.args[0]), None, node.lineno)
        if name == "replace":
            paths.note_other_suffix(self, node)
        elif not node.args and self.origin(function) in _READERS_OF_THE_CALLER:
            self._reflect(self.intern((Op.MODULE, OWN_MODULE)), None, node.lineno)
        if name == "cast" and len(node.args) == 2 and self.origin(function) in _CASTS:
            described = self.derive(Op.TYPED, self.annotation(node.args[0]))
            return self.union(described, self.value(node.args[1]))
        return self._patch(node) if name in _PATCHERS and node.args and self._is_patch(function) else None

    def _is_patch(self, function: ast.expr) -> bool:
        """mock's `patch`, or a method of the fixtures `mocker` and `monkeypatch`, which pytest passes by name."""
        if origin := self.origin(function):
            return _MOCK_PATCH.fullmatch(origin) is not None
        if type(function) is not ast.Attribute:
            return False
        holder = function.value
        holder = holder.value if type(holder) is ast.Attribute and holder.attr == "patch" else holder
        is_own = type(holder) is ast.Name and holder.id not in self.names
        return not is_own and _PATCHING_FIXTURE.fullmatch(last_name(holder)) is not None

    def _call_with_arguments(self, node: ast.Call, callee: int, name: str) -> int:
        arguments, keywords = [], []
        for argument in node.args:
            arguments.append(passed := self.value(argument))
            self._hand(passed, callee, node.lineno)
        if name == "parametrize" and arguments and type(names := node.args[0]) is ast.Constant:
            arguments[0] = self.text(str(names.value).replace(" ", ""))
        for keyword in node.keywords:
            given = keyword.value
            if type(given) is ast.Constant and type(given.value) is bool:
                keywords.append((keyword.arg or "", self.intern((Op.FLAG, given.value))))
            else:
                keywords.append((keyword.arg or "", passed := self.value(given)))
                self._hand(passed, callee, node.lineno)
        call = self.intern((Op.CALL, callee, tuple(arguments), tuple(keywords)))
        self.owner.calls.append((call, node.lineno))
        self._note_eager(call)
        if not name.islower() and name.lstrip("_")[:1].isupper():
            self.made.add(call)
        return call

    def _note_eager(self, call: int) -> None:
        if not self.in_function:
            self.owner.flags |= Flag.COMPUTED
            self.owner.eager.append(call)

    def _arguments(self, node: ast.Call, skip: int = 0, callee: int = UNKNOWN) -> list[int]:
        """Gives the positional ones."""
        arguments = []
        for argument in node.args[skip:] if skip else node.args:
            arguments.append(passed := self.value(argument))
            if passed > DATA:
                self._hand(passed, callee, node.lineno)
            elif type(argument) is ast.Lambda:
                self._hand_product(argument, callee)
        for keyword in node.keywords:
            if (passed := self.value(keyword.value)) > DATA:
                self._hand(passed, callee, node.lineno)
            elif type(keyword.value) is ast.Lambda:
                self._hand_product(keyword.value, callee)
        return arguments

    def _hand(self, passed: int, callee: int, line: int, levels: int = 2) -> None:
        """Notes an argument that may be a class of the project's or an instance of one, also inside a container."""
        found = self.expressions[passed]
        op = found[0]
        if op == Op.COLLECTION:
            for element in found[1] if levels else ():
                self._hand(element, callee, line, levels - 1)
        elif op == Op.PARAMETER:
            if found[1].startswith("test") or ".test" in found[1]:
                self.use(self.intern((Op.EFFECT, passed)), line)
        elif op == Op.CALL and self.expressions[found[1]] == (Op.GLOBAL, "globals"):
            self._reflect(self.intern((Op.MODULE, OWN_MODULE)), None, line)
        elif callee > DATA and (passed in self.made or self._may_be_handed(found, self.expressions[callee])):
            self.use(self.intern((Op.HANDED, callee, passed)), line)

    def _may_be_handed(self, passed: Expression, callee: Expression) -> bool:
        """What is named as a class is counts for any callee. Other objects are too many, and count for few."""
        if passed[0] in _NAMING and _CLASS_NAME(passed[-1]):
            return True
        start = self.expressions[passed[1]] if passed[0] in (Op.ATTRIBUTE, Op.CALL) else passed
        if start[0] not in ((Op.GLOBAL,) if passed[0] == Op.CALL else (Op.SELF,) if start is not passed else _HELD):
            return False
        if callee[0] == Op.ATTRIBUTE:
            return bool(self.expressions[callee[1]][0] != Op.SELF)
        return callee[0] == Op.IMPORT or callee[-1] in self.imported

    def _hand_product(self, factory: ast.Lambda, callee: int) -> None:
        """`lambda: Echo()`"""
        made = factory.body
        if type(made) is ast.Call and type(made.func) is ast.Name and _CLASS_NAME(made.func.id):
            self._hand(self.read(made.func), callee, made.lineno)

    def _patch(self, node: ast.Call) -> int:
        self.value(node.func)
        target, skip = self.read(node.args[0]), 1
        if self.text_of(target) == HOLE and len(node.args) > 1:
            name, skip = self.text_of(named := self.read(node.args[1])), 2
            self._use_name(named, node.lineno)
            self.use(target, node.lineno, Use.TYPE)
            target = self.intern((Op.ATTRIBUTE if name.isidentifier() else Op.DYNAMIC, target, name))
        elif self.text_of(target) != HOLE:
            self._use_name(target, node.lineno)
            target = self.text(self.text_of(target))
        self.use(target, node.lineno, Use.PATCH)
        self._arguments(node, skip, target)
        return UNKNOWN

    def _use_name(self, named: int, line: int) -> None:
        """A literal name is resolved on its object, and so is no match for every attribute of that name."""
        if self.expressions[named][0] != Op.TEXT:
            self.use(named, line)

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

    def _extreme(self, node: ast.Call) -> int:
        self._arguments(node)
        return self.union(self._first_element(node), UNKNOWN) if len(node.args) == 1 else UNKNOWN

    def _copy(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        if node.args and last_name(node) == "reversed":
            self.operate(self.read(node.args[0]), "__reversed__", node.lineno)
        return self.collection((self._first_element(node), UNKNOWN))

    def _first_element(self, node: ast.Call) -> int:
        if not node.args:
            return UNKNOWN
        return self.use(self.derive(Op.ELEMENT, self.value(node.args[0])), node.lineno)

    def _conversion(self, node: ast.Call) -> int:
        self._arguments(node, 1)
        if node.args:
            operand = self.read(node.args[0])
            if last_name(node) == "str" and self.expressions[operand][0] == Op.PATH:
                return operand
            self.use(operand, node.lineno)
            if last_name(node) == "str" and self.may_be_path(operand):
                self.convert(operand, "__str__", node.lineno)
                return self.intern((Op.PATH, operand, (), DATA))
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
        subject, key = node.args[:2]
        rest = [self.value(argument) for argument in node.args[2:]]
        if last_name(node) != "getattr" and type(key) is not ast.Constant:
            self.value(key)
            holder = self.use(self.read(subject), node.lineno, Use.TYPE)
            if last_name(node) == "setattr" and self.expressions[holder][0] == Op.SELF:
                self.owner.flags |= Flag.ASSIGNS
            elif last_name(node) == "setattr" and self.enclosing_parameters:
                self.note_store(subject, node.args[2:])
            return UNKNOWN
        holder = self._inspected(subject) if type(key) is ast.Name else self.read(subject)
        found = self._reflect(holder, key, node.lineno)
        if last_name(node) == "setattr":
            self.note_write(found, node.lineno)
        return self.union(found, rest[0]) if rest else found

    def _inspected(self, subject: ast.expr) -> int:
        if type(subject) is ast.Name and subject.id in self.parameters and subject.id not in ("self", "cls"):
            self.owner.flags |= Flag.INSPECTS
        return self.read(subject)

    def _reflect(self, holder: int, key: ast.expr | None, line: int) -> int:
        """Reads the attribute that a string names, or with no key any attribute."""
        named = self.read(key) if key else UNKNOWN
        name = self.text_of(named)
        self._use_name(named, line)
        if name.isidentifier():
            return self.use(self.intern((Op.ATTRIBUTE, holder, name)), line)
        if len(name) > _LONGEST_VAGUE_PATTERN:
            self.owner.flags |= Flag.PICKS
        elif self.expressions[holder][0] in (Op.SELF, Op.CLS):
            self.owner.flags |= Flag.REFLECTS_PRIVATELY if name.startswith("_") else Flag.REFLECTS
        return self.use(self.intern((Op.DYNAMIC, holder, name)), line)

    def _dir(self, node: ast.Call) -> int:
        if node.args:
            self._reflect(self._inspected(node.args[0]), None, node.lineno)
        return DATA

    def _vars(self, node: ast.Call) -> int:
        if node.args:
            self.use(self.intern((Op.ATTRIBUTE, self.read(node.args[0]), "__dict__")), node.lineno)
        return UNKNOWN

    def _eval(self, node: ast.Call) -> int:
        self._arguments(node)
        if len(node.args) == 1 and type(code := node.args[0]) is ast.Constant:
            for word in _WORD.findall(str(code.value)):
                self.use(self.intern((Op.GLOBAL, word)), node.lineno)
                self.use(self.text(word), node.lineno)
        elif len(node.args) == 1 or (node.args and last_name(node.args[1]) == "globals"):
            self._reflect(self.intern((Op.MODULE, OWN_MODULE)), None, node.lineno)
        return UNKNOWN

    READERS: ClassVar[Readers] = {**ExpressionReader.READERS, ast.Call: _call, ast.Subscript: _subscript}
    BUILTINS: ClassVar[dict[str, Callable[[Any, ast.Call], int]]] = {
        "super": _super,
        "type": _type,
        "next": _next,
        "enumerate": lambda self, node: self.collection((self._copy(node),)),
        "vars": _vars,
        "dir": _dir,
        **dict.fromkeys(("min", "max"), _extreme),
        "eval": _eval,
        **dict.fromkeys(("getattr", "hasattr", "setattr"), _reflection),
        **dict.fromkeys(("isinstance", "issubclass"), _type_test),
        **dict.fromkeys(_SPECIAL_METHODS, _conversion),
        **dict.fromkeys(("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"), _copy),
    }
