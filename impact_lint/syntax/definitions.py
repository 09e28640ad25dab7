"""The part of the walk that finds symbols, and decides which one each piece of code belongs to."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from types import NoneType
from typing import ClassVar, NamedTuple

from impact_lint.syntax.builder import Draft
from impact_lint.syntax.expressions import Readers, last_name, statements_of
from impact_lint.syntax.model import Attribute, Call, Form, Function, Imported, LocalClass, Tag
from impact_lint.syntax.records import DATA, HOLE, LOCALS, MAIN, NOTHING, UNKNOWN, Flag, Kind, Role
from impact_lint.syntax.statements import Runners, StatementReader

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_DEFINING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DECORATOR_FLAGS = {
    "staticmethod": Flag.STATIC,
    "classmethod": Flag.CLASS_METHOD,
    "abstractmethod": Flag.ABSTRACT,
    "abstractproperty": Flag.ABSTRACT | Flag.PROPERTY,
    "overload": Flag.OVERLOAD,
    "contextmanager": Flag.CONTEXT_MANAGER,
    "asynccontextmanager": Flag.CONTEXT_MANAGER,
    **dict.fromkeys(("setter", "getter", "deleter", "reify"), Flag.PROPERTY),
}
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class _Closure(NamedTuple):
    node: _Function | ast.Lambda
    draft: Draft
    names: dict[str, int]
    parameters: Collection[str]
    local_class: int


class DefinitionReader(StatementReader):
    __slots__ = ("_closures", "_function_name", "_local_class", "class_name")

    def __init__(self) -> None:
        super().__init__()
        self.class_name = ""
        self._local_class = UNKNOWN
        self._function_name = ""
        """Of the nested function that is being read."""
        self._closures: list[_Closure] = []

    def read_module(self, module: ast.Module) -> None:
        self.module.flags |= _documented(module.body)
        self.defined = defined = set(_defined_names(module.body))
        if not defined.isdisjoint(self.builtins):
            self.builtins = {name: reader for name, reader in self.builtins.items() if name not in defined}
        self.run(module.body)
        self._run_closures()

    def _qualified(self, name: str) -> str:
        return f"{self.class_name}.{name}" if self.class_name else name

    def _open(self, name: str, kind: str, node: ast.stmt, decorators: Sequence[ast.expr] = ()) -> Draft:
        line = node.lineno
        draft = self.define(f"{self.class_name}.{name}" if self.class_name else name, kind, line)
        draft.spans += ((decorators[0].lineno if decorators else line, node.end_lineno or line),)
        return draft

    def _expose(self, name: str) -> None:
        """Later statements of a class body see its earlier names."""
        if self.class_name:
            self.names[name] = self.intern((self.intern((self.class_name, Tag.CLASS)), name, Tag.ATTRIBUTE))
        else:
            self.names.pop(name, None)

    def _outer_expression(self, node: ast.Expr) -> None:
        if self.owner is not self.module or type(node.value) is ast.Constant:
            return self.expression_statement(node)
        call = node.value
        if type(call) is ast.Call and type(call.func) is ast.Attribute and last_name(call.func.value) == "__all__":
            return self._export(call.args[0] if call.args and call.func.attr != "remove" else None, extend=True)
        self.owner = self._effect(self._assigned_by(call) or call, node)
        self.use(self.read(call), node.lineno, Role.DISCARDED)
        return self._return_to(self.module)

    def _assigned_by(self, call: ast.expr) -> ast.expr | None:
        """`setattr(Cart, name, method)` acts on `Cart`, as an assignment to its attribute does."""
        if type(call) is ast.Call and call.args and self.origin(call.func) == "builtins.setattr":
            return ast.Attribute(call.args[0], "setattr")
        return None

    def _effect(self, subject: ast.expr, node: ast.stmt) -> Draft:
        """Module-level statements that act on one object, such as `app.include_router(...)`, share a symbol."""
        names: list[str] = []
        while isinstance(subject, (ast.Attribute, ast.Subscript, ast.Call)):
            names = [subject.attr, *names] if isinstance(subject, ast.Attribute) else []
            subject = subject.func if isinstance(subject, ast.Call) else subject.value
        root = last_name(subject)
        draft = self._open(f"<{'/'.join([root, *names])}>", Kind.STATEMENT, node)
        holder = self.read(subject) if root else UNKNOWN
        for name in names:
            holder = self.intern(Attribute(holder, name))
        draft.stores = (holder,)
        return draft

    def _return_to(self, outer: Draft) -> None:
        if self._closures:
            self._run_closures()
        self.owner = outer

    def _outer_assignment(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if len(targets) == 1 and type(targets[0]) is ast.Name:
            names = [targets[0].id]
        else:
            names = list(dict.fromkeys(name for target in targets for name in _bound_names(target)))
        outer = self.owner
        if names == ["__all__"] and outer is self.module:
            return self._export(node.value, extend=type(node) is ast.AugAssign)
        drafts = [self._open(name, Kind.VARIABLE, node) for name in names]
        self.owner = drafts[0] if drafts else self._effect(targets[0], node) if outer is self.module else outer
        if type(node) is ast.AnnAssign and self.imported_name(node.annotation) == "TypeAlias" and node.value:
            self.assign(node.target, self.annotation(node.value))
        else:
            self.assignment(node)
        self._return_to(outer)
        for draft in drafts:
            if draft is not drafts[0]:
                draft.uses += drafts[0].uses
                draft.lines += drafts[0].lines
            draft.flags |= drafts[0].flags & Flag.COMPUTED | (Flag.FIELD if type(node) is ast.AnnAssign else 0)
            draft.flags |= Flag.BARE if node.value is None else 0
        return None

    def assign_symbol(self, name: str, line: int, held: int, declared: int) -> None:
        self.declare(self._qualified(name), Kind.VARIABLE, line, held, declared)
        if self.owner.kind != Kind.VARIABLE:
            # Bound by `for`, `with` or an import in a class body.
            draft = self.drafts[self._qualified(name)]
            draft.flags |= Flag.COMPUTED
            if held > DATA:
                draft.uses.append(held * Role.COUNT)
                draft.lines.append(line)
        self._expose(name)

    def _type_alias(self, node: ast.stmt) -> None:
        name, value = getattr(node, "name"), getattr(node, "value")  # noqa: B009  (the node is new in 3.12)
        marker = ast.copy_location(ast.Name("TypeAlias", ast.Load()), node)
        bounds = _type_bounds(node)
        aliased = ast.copy_location(ast.Tuple([value, *bounds], ast.Load()), node) if bounds else value
        self.run([ast.copy_location(ast.AnnAssign(name, marker, aliased, 1), node)])

    def _read_type_parameters(self, node: ast.stmt) -> None:
        for bound in _type_bounds(node):
            self.annotation(bound)

    def _export(self, listed: ast.expr | None, *, extend: bool) -> None:
        names = [] if listed is None else list(_listed_names(listed))
        if listed is not None and HOLE in names:
            self.use(self.read(listed), listed.lineno, Role.ANNOTATION)
        self.exports = (*((self.exports or ()) if extend or self.nesting else ()), *names)

    def _outer_branch(self, node: ast.If) -> None:
        if self.owner is not self.module or not _is_main_guard(node.test):
            return self.branch(node)
        self.owner, self.in_function = self._open(MAIN, Kind.STATEMENT, node), True
        self.run(node.body)
        self._return_to(self.module)
        # The block's names are global, and the module's functions may read them.
        for name, held in self.names.items():
            if name not in self.drafts and type(self.expressions[held]) is Imported:
                self.bind_global_import(name, held)
        self.names, self.in_function = {}, False
        return self.run_nested(node.orelse)

    def _class(self, node: ast.ClassDef) -> None:
        outer = self.owner, self.class_name, self.names
        draft = self.owner = self._open(node.name, Kind.CLASS, node, node.decorator_list)
        draft.flags |= _documented(node.body)
        self._read_type_parameters(node)
        self._decorate(draft, node.decorator_list, Role.DECORATES)
        draft.bases += tuple([self._base(base, node.name) for base in node.bases])
        for keyword in node.keywords:
            held = self.value(keyword.value)
            draft.keywords += ((keyword.arg or "", held),)
            if keyword.arg == "metaclass":
                draft.value = held
        self.class_name, self.names = draft.name, {}
        self.run(node.body)
        self._return_to(outer[0])
        self.class_name, self.names = outer[1:]
        self._expose(node.name)

    def _decorate(self, draft: Draft, decorators: Sequence[ast.expr], role: int) -> None:
        """Each decorator is a call too, with the definition as its argument."""
        for decorator in decorators:
            applied, decorated = self.value(decorator), self.intern(Function(draft.name))
            draft.decorators += (applied,)
            draft.flags |= Flag.DECORATED
            self.use(self.intern(Call(applied, (decorated,), (), (), decorator.lineno)), decorator.lineno, role)

    def _base(self, node: ast.expr, class_name: str) -> int:
        if type(node) is ast.Subscript:
            self.annotation(node.slice)
            node = node.value
        if type(node) is ast.Name and node.id == class_name and not self.class_name:
            # `class Form(Form)` extends the import that it shadows.
            return self.use(self.imported.get(class_name, (UNKNOWN,))[-1], node.lineno, Role.TYPE)
        return self.use(self.read(node), node.lineno, Role.TYPE)

    def _class_in_function(self, node: ast.ClassDef) -> None:
        self._read_type_parameters(node)
        for part in (*node.decorator_list, *(keyword.value for keyword in node.keywords)):
            self.value(part)
        bases = [self.value(base.value if type(base) is ast.Subscript else base) for base in node.bases]
        outer = self.names, self._local_class
        self._local_class = self.intern(LocalClass(tuple(bases)))
        self.names[node.name] = self._local_class
        self.names = dict(self.names)
        pending = len(self._closures)
        self.run(node.body)
        self._closures[pending:] = [method._replace(names=outer[0]) for method in self._closures[pending:]]
        self.names, self._local_class = outer

    def _inner_function(self, node: _Function) -> None:
        self._read_type_parameters(node)
        draft = self._postpone(node, node.name)
        draft.flags = _function_flags(node, list(map(self.imported_name, node.decorator_list)))
        self._decorate(draft, node.decorator_list, Role.VALUE)
        for applied in map(self.expressions.__getitem__, draft.decorators) if self.parameters else ():
            # A wrapper may be registered in the place of the function that it wraps.
            self.owner.stores += (applied.callee if type(applied) is Call else self.positions.get(applied, UNKNOWN),)
        self.names[node.name] = self.intern(Function(draft.name))
        self.local_functions.add(node.name)
        for name in [name for step in node.body if type(step) is ast.Nonlocal for name in step.names]:
            self.bind(name, UNKNOWN)

    def _function(self, node: _Function) -> None:
        outer = self.owner, self.names, self.nesting
        name, decorators, body = node.name, node.decorator_list, node.body
        draft = self.owner = self._open(name, Kind.FUNCTION, node, decorators)
        decorator_names = list(map(self.imported_name, decorators))
        flags = _function_flags(node, decorator_names)
        self._read_type_parameters(node)
        if draft.flags & Flag.OVERLOAD and not flags & Flag.OVERLOAD:
            draft.flags, draft.line, draft.value = 0, node.lineno, NOTHING
        draft.flags |= flags
        if decorators:
            self._decorate(draft, decorators, Role.DECORATES)
        is_bound = self.class_name and not flags & Flag.STATIC
        receiver = self.intern((self.class_name, Tag.CLS if flags & Flag.CLASS_METHOD else Tag.SELF)) if is_bound else 0
        self.names = self._parameters(node.args, draft.name if decorators or name.startswith("test") else "", receiver)
        draft.signature = tuple(self.names.values())
        draft.parameters = draft.parameters or _required_parameters(node.args, self.names)
        self.in_function, self.nesting, self.parameters = True, 0, set(self.names)
        self.returned = self.yielded = NOTHING
        self.returns = []
        self.receiver = self.intern((self.class_name, Tag.SUPER)) if self.class_name else UNKNOWN
        self.run(body)
        self.note_handing_on(body)
        self._settle_result(draft, node)
        if self._closures:
            self._run_closures()
        self.in_function, self.parameters = False, frozenset()
        self.global_names.clear()
        self.local_functions.clear()
        self.owner, self.names, self.nesting = outer
        self._expose(name)

    def _settle_result(self, draft: Draft, node: _Function) -> None:
        result = self.returned
        draft.returns += tuple(self.returns)
        if self.yielded != NOTHING:
            draft.flags |= Flag.GENERATOR
            result = self.collection((self.yielded,), Form.YIELDED, 0)
        if node.returns:
            declared = self.annotation(node.returns)
            if declared != NOTHING:
                draft.flags |= Flag.ANNOTATED
                result = self.typed(declared)
        draft.value = self.union(draft.value, result)

    def _parameters(self, arguments: ast.arguments, function: str, receiver: int = UNKNOWN) -> dict[str, int]:
        """What each parameter holds, in order. Annotations and defaults are read in the enclosing scope."""
        held, positional = {}, arguments.posonlyargs + arguments.args
        first_default = len(positional) - len(arguments.defaults)
        for place, parameter in enumerate(positional):
            if place or not receiver or parameter.annotation:
                default = arguments.defaults[place - first_default] if place >= first_default else None
                held[parameter.arg] = self._parameter(function, parameter, place, 0, default)
            if receiver and not place:
                held[parameter.arg] = receiver
        for place, parameter in enumerate(arguments.kwonlyargs):
            held[parameter.arg] = self._parameter(function, parameter, -1, 0, arguments.kw_defaults[place])
        if arguments.vararg:
            held[arguments.vararg.arg] = self._parameter(function, arguments.vararg, len(positional), 1, None)
        if arguments.kwarg:
            held[arguments.kwarg.arg] = self._parameter(function, arguments.kwarg, -1, 2, None)
        return held

    def _parameter(self, function: str, node: ast.arg, place: int, stars: int, default: ast.expr | None) -> int:
        annotation = self.annotation(node.annotation) if node.annotation else UNKNOWN
        given = self.value(default) if default else UNKNOWN
        declared = annotation if annotation > DATA else UNKNOWN
        return self.intern(("" if declared else function, node.arg, place, stars, given, declared, Tag.PARAMETER))

    def _lambda(self, node: ast.Lambda) -> int:
        return self.intern(Function(self._postpone(node, "<lambda>").name))

    def _postpone(self, node: _Function | ast.Lambda, name: str) -> Draft:
        """A closure sees what its enclosing function binds later, so it is read after that."""
        names = self.names if self.in_function or not self.class_name else self._seen_from_class_body(node)
        qualified = f"{self._function_name or self.owner.name}{LOCALS}{name}"
        if qualified in self.nested:
            qualified += f":{node.lineno}:{node.col_offset}"
        draft = self.nested[qualified] = Draft(qualified, Kind.FUNCTION, node.lineno)
        draft.spans = ((node.lineno, node.end_lineno or node.lineno),)
        self.has_closures = True
        self._closures.append(_Closure(node, draft, names, self.parameters, self._local_class))
        return draft

    def _seen_from_class_body(self, node: _Function | ast.Lambda) -> dict[str, int]:
        """A lambda's body does not see the names of the class around it, though its defaults do."""
        for default in node.args.defaults:
            self.value(default)
        return {}

    def _run_inner_function(self, node: _Function) -> None:
        owner = self.owner
        stores, keeps = owner.stores, owner.flags & Flag.KEEPS
        self.run(node.body)
        if self.enclosing_parameters and _is_wrapper(node):
            # A wrapper runs when it is called, so what it stores is no registration.
            owner.stores, owner.flags = stores, owner.flags & ~Flag.KEEPS | keeps | Flag.WRAPS
        else:
            self.note_handing_on(node.body)

    def _run_closures(self) -> None:
        outer = self.names, self.parameters, self.in_function, self.nesting, self.receiver, self._local_class
        self.in_function, self.nesting, self._local_class = True, 0, UNKNOWN
        owner = self.owner
        while self._closures:
            node, draft, self.names, self.enclosing_parameters, local_class = self._closures.pop()
            uses, calls, self.returns, self._function_name = len(owner.uses), len(owner.calls), [], draft.name
            own = self._parameters(node.args, "")
            draft.signature = tuple(own.values())
            draft.parameters = _required_parameters(node.args, own)
            if local_class:
                self.receiver = self.intern(Call(local_class, (), (), ()))
                own |= dict.fromkeys(own.keys() & {"self"}, self.receiver)
            self.names = self.names | own
            self.parameters = {*self.enclosing_parameters, *own}
            if isinstance(node, ast.Lambda):
                self.returns.append((self.value(node.body), node.lineno))
            else:
                if node.returns:
                    self.annotation(node.returns)
                self._run_inner_function(node)
            draft.uses, draft.lines, draft.calls = owner.uses[uses:], owner.lines[uses:], owner.calls[calls:]
            draft.returns = tuple(self.returns)
        self.enclosing_parameters, self.has_closures, self._function_name = (), False, ""
        self.names, self.parameters, self.in_function, self.nesting, self.receiver, self._local_class = outer

    READERS: ClassVar[Readers] = {**StatementReader.READERS, ast.Lambda: _lambda}
    RUNNERS: ClassVar[Runners] = {
        **StatementReader.RUNNERS,
        ast.ClassDef: _class_in_function,
        **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _inner_function),
        getattr(ast, "TypeAlias", NoneType): _type_alias,
    }
    OUTER_RUNNERS: ClassVar[Runners] = {
        **RUNNERS,
        ast.Expr: _outer_expression,
        ast.If: _outer_branch,
        ast.ClassDef: _class,
        **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _function),
        **dict.fromkeys((ast.Assign, ast.AnnAssign, ast.AugAssign), _outer_assignment),
    }


def _defined_names(body: Sequence[ast.stmt]) -> Iterator[str]:
    for node in statements_of(body):
        if isinstance(node, _DEFINING):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from _bound_names(target)


def _type_bounds(node: ast.stmt) -> list[ast.expr]:
    """The bounds, constraints and defaults of type parameters, which are new in 3.12 and 3.13."""
    parameters = getattr(node, "type_params", ())
    return [part for one in parameters for name in ("bound", "default_value") if (part := getattr(one, name, None))]


def _is_wrapper(node: _Function) -> bool:
    """Whether it takes whatever it is given, after a `self` at most."""
    return bool(node.args.vararg) and all(parameter.arg in ("self", "cls") for parameter in node.args.args)


def _documented(body: Sequence[ast.stmt]) -> int:
    first = body[0] if body else None
    is_text = type(first) is ast.Expr and type(first.value) is ast.Constant and type(first.value.value) is str
    return Flag.DOCUMENTED if is_text else 0


def _function_flags(node: _Function, decorator_names: list[str]) -> int:
    body = node.body
    flags = _documented(body)
    rest = body[1:] if flags else body
    if not rest or (len(rest) == 1 and _is_placeholder(rest[0])):
        flags |= Flag.STUB
    elif (
        type(last := rest[-1]) is ast.Raise
        and _is_unimplemented(last)
        and all(type(step) is ast.Assign for step in rest[:-1])
    ):
        flags |= Flag.STUB | Flag.UNIMPLEMENTED
    for decorator, name in zip(node.decorator_list, decorator_names, strict=True):
        # A project's own descriptors are named like the builtin, and taking one for a property loses no use.
        is_property = (name or last_name(decorator)).lower().endswith("property")
        flags |= _DECORATOR_FLAGS.get(name, Flag.PROPERTY if is_property else 0)
    if node.name in _IMPLICIT_CLASS_METHODS:
        flags |= Flag.CLASS_METHOD
    return flags | Flag.ASYNC if type(node) is ast.AsyncFunctionDef else flags


def _is_placeholder(node: ast.stmt) -> bool:
    return type(node) is ast.Pass or (type(node) is ast.Expr and type(node.value) is ast.Constant)


def _is_unimplemented(node: ast.Raise) -> bool:
    return node.exc is not None and last_name(node.exc) == "NotImplementedError"


def _required_parameters(arguments: ast.arguments, names: Iterable[str]) -> tuple[str, ...]:
    """`names` are those of all the parameters, in order."""
    required = tuple(names)[: len(arguments.posonlyargs) + len(arguments.args) - len(arguments.defaults)]
    for position, default in enumerate(arguments.kw_defaults):
        required += () if default else (arguments.kwonlyargs[position].arg,)
    return required


def _is_main_guard(test: ast.expr) -> bool:
    if type(test) is not ast.Compare or type(test.ops[0]) is not ast.Eq:
        return False
    sides = {side.value if type(side) is ast.Constant else last_name(side) for side in (test.left, *test.comparators)}
    return sides == {"__name__", "__main__"}


def _bound_names(target: ast.expr) -> Iterator[str]:
    if type(target) is ast.Name:
        yield target.id
    elif type(target) is ast.Starred:
        yield from _bound_names(target.value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        for element in target.elts:
            yield from _bound_names(element)


def _listed_names(node: ast.expr) -> Iterator[str]:
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        for element in node.elts:
            yield from _listed_names(element)
    elif type(node) is ast.BinOp:
        yield from _listed_names(node.left)
        yield from _listed_names(node.right)
    else:
        yield node.value if type(node) is ast.Constant and type(node.value) is str else HOLE
