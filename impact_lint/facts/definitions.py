"""The part of the walk that finds symbols, and decides which one each piece of code belongs to."""

import ast
from collections.abc import Collection, Container, Iterator, Sequence

from impact_lint.facts.builder import Draft
from impact_lint.facts.expressions import last_name
from impact_lint.facts.records import DATA, HOLE, MAIN, NOTHING, UNKNOWN, Flag, Kind, Op, Use
from impact_lint.facts.statements import StatementReader

_Function = ast.FunctionDef | ast.AsyncFunctionDef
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


class DefinitionReader(StatementReader):
    __slots__ = ("_closures", "_local_class", "class_name")

    def __init__(self, watched: Container[str]) -> None:
        super().__init__(watched)
        self.class_name = ""
        self._local_class = UNKNOWN
        self._closures: list[tuple[_Function | ast.Lambda, dict[str, int], Collection[str], int]] = []
        self.readers[ast.Lambda] = self._lambda
        self.runners |= {
            ast.ClassDef: self._class,
            ast.FunctionDef: self._function,
            ast.AsyncFunctionDef: self._function,
        }
        if type_alias := getattr(ast, "TypeAlias", None):
            self.runners[type_alias] = self._type_alias

    def read_module(self, module: ast.Module) -> None:
        self.module.flags |= _documented(module.body)
        for shadowing in self.builtins.keys() & {getattr(node, "name", "") for node in module.body}:
            del self.builtins[shadowing]
        self.run(module.body)
        self._run_closures()

    def _qualified(self, name: str) -> str:
        return f"{self.class_name}.{name}" if self.class_name else name

    def _open(self, name: str, kind: str, node: ast.stmt) -> Draft:
        draft = self.define(self._qualified(name), kind, node.lineno)
        decorators: Sequence[ast.expr] = getattr(node, "decorator_list", ())
        draft.spans += ((decorators[0].lineno if decorators else node.lineno, node.end_lineno or node.lineno),)
        return draft

    def _expose(self, name: str) -> None:
        """Later statements of a class body see its earlier names."""
        if self.class_name:
            self.names[name] = self.intern((Op.ATTRIBUTE, self.intern((Op.CLASS, self.class_name)), name))
        else:
            self.names.pop(name, None)

    def expression_statement(self, node: ast.Expr) -> None:
        if self.owner is not self.module or type(node.value) is ast.Constant:
            return super().expression_statement(node)
        call = node.value
        if type(call) is ast.Call and type(call.func) is ast.Attribute and last_name(call.func.value) == "__all__":
            return self._export(call.args[0] if call.args and call.func.attr != "remove" else None, extend=True)
        self.owner = self._effect(_assigned_by(call) or call, node)
        self.value(call)
        return self._return_to(self.module)

    def _effect(self, subject: ast.expr, node: ast.stmt) -> Draft:
        """Module-level statements that act on one object, such as `app.include_router(...)`, share a symbol."""
        names: list[str] = []
        while isinstance(subject, ast.Attribute | ast.Subscript | ast.Call):
            names = [subject.attr, *names] if isinstance(subject, ast.Attribute) else []
            subject = subject.func if isinstance(subject, ast.Call) else subject.value
        root = last_name(subject)
        draft = self._open(f"<{'/'.join([root, *names])}>", Kind.STATEMENT, node)
        holder = self.read(subject) if root else UNKNOWN
        for name in names:
            holder = self.intern((Op.ATTRIBUTE, holder, name))
        draft.stores = (holder,)
        return draft

    def _return_to(self, outer: Draft) -> None:
        if self._closures:
            self._run_closures()
        self.owner = outer

    def assignment(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
        if self.in_function:
            return super().assignment(node)
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        names = list(dict.fromkeys(name for target in targets for name in _bound_names(target)))
        outer = self.owner
        if names == ["__all__"] and outer is self.module:
            return self._export(node.value, extend=type(node) is ast.AugAssign)
        drafts = [self._open(name, Kind.VARIABLE, node) for name in names]
        self.owner = drafts[0] if drafts else self._effect(targets[0], node) if outer is self.module else outer
        if type(node) is ast.AnnAssign and last_name(node.annotation) == "TypeAlias" and node.value:
            self.assign(node.target, self.annotation(node.value))
        else:
            super().assignment(node)
        self._return_to(outer)
        for draft in drafts:
            draft.uses |= drafts[0].uses
            draft.flags |= drafts[0].flags & Flag.COMPUTED | (Flag.FIELD if type(node) is ast.AnnAssign else 0)
            draft.flags |= Flag.BARE if node.value is None else 0
        return None

    def assign_name(self, name: str, line: int, held: int, declared: int = UNKNOWN) -> None:
        if self.in_function:
            return super().assign_name(name, line, held, declared)
        self.declare(self._qualified(name), Kind.VARIABLE, line, held, declared)
        if self.owner.kind != Kind.VARIABLE:
            # Bound by `for`, `with` or an import in a class body.
            draft = self.drafts[self._qualified(name)]
            draft.flags |= Flag.COMPUTED
            if held > DATA:
                draft.uses.setdefault(held * Use.COUNT, line)
        return self._expose(name)

    def _type_alias(self, node: ast.stmt) -> None:
        name, value = getattr(node, "name"), getattr(node, "value")  # noqa: B009  (the node is new in 3.12)
        marker = ast.copy_location(ast.Name("TypeAlias", ast.Load()), node)
        self.assignment(ast.copy_location(ast.AnnAssign(name, marker, value, 1), node))

    def _export(self, listed: ast.expr | None, *, extend: bool) -> None:
        names = [] if listed is None else list(_listed_names(listed))
        if listed is not None and HOLE in names:
            self.use(self.read(listed), listed.lineno, Use.ANNOTATION)
        self.exports = (*((self.exports or ()) if extend or self.nesting else ()), *names)

    def branch(self, node: ast.If) -> None:
        if self.owner is not self.module or not _is_main_guard(node.test):
            return super().branch(node)
        self.owner, self.in_function = self._open(MAIN, Kind.STATEMENT, node), True
        self.run(node.body)
        self._return_to(self.module)
        # The block's names are global, and the module's functions may read them.
        for name, held in self.names.items():
            if name not in self.drafts and self.expressions[held][0] == Op.IMPORT:
                self.bind_global_import(name, held)
        self.names, self.in_function = {}, False
        return self.run_nested(node.orelse)

    def _class(self, node: ast.ClassDef) -> None:
        if self.in_function:
            return self._class_in_function(node)
        outer = self.owner, self.class_name, self.names
        draft = self.owner = self._open(node.name, Kind.CLASS, node)
        draft.flags |= _documented(node.body)
        draft.decorators += tuple([self.value(decorator) for decorator in node.decorator_list])
        draft.bases += tuple([self._base(base, node.name) for base in node.bases])
        for keyword in node.keywords:
            held = self.value(keyword.value)
            if keyword.arg == "metaclass":
                draft.value = held
        self.class_name, self.names = draft.name, {}
        self.run(node.body)
        self._return_to(outer[0])
        self.class_name, self.names = outer[1:]
        return self._expose(node.name)

    def _base(self, node: ast.expr, class_name: str) -> int:
        if type(node) is ast.Subscript:
            self.annotation(node.slice)
            node = node.value
        if type(node) is ast.Name and node.id == class_name and not self.class_name:
            # `class Form(Form)` extends the import that it shadows.
            return self.use(self.imported.get(class_name, (UNKNOWN,))[-1], node.lineno, Use.TYPE)
        return self.use(self.read(node), node.lineno, Use.TYPE)

    def _class_in_function(self, node: ast.ClassDef) -> None:
        for part in (*node.decorator_list, *(keyword.value for keyword in node.keywords)):
            self.value(part)
        bases = [self.value(base.value if type(base) is ast.Subscript else base) for base in node.bases]
        outer = self.names, self._local_class
        self._local_class = self.intern((Op.LOCAL_CLASS, tuple(bases)))
        self.names[node.name] = self._local_class
        self.names = dict(self.names)
        pending = len(self._closures)
        self.run(node.body)
        self._closures[pending:] = [
            (method, outer[0], parameters, owner) for method, _, parameters, owner in self._closures[pending:]
        ]
        self.names, self._local_class = outer

    def _function(self, node: _Function) -> None:
        if self.in_function:
            for decorator in node.decorator_list:
                applied = self.value(decorator)
                self.use(self.intern((Op.CALL, applied, (), ())), decorator.lineno)
                if self.parameters:
                    # A wrapper may be registered in the place of the function that it wraps.
                    self.owner.stores += (self.read(decorator.func) if type(decorator) is ast.Call else applied,)
            self._postpone(node)
            self.names[node.name] = UNKNOWN
            self.local_functions.add(node.name)
            for name in [name for step in node.body if type(step) is ast.Nonlocal for name in step.names]:
                self.bind(name, UNKNOWN)
            return
        outer = self.owner, self.names, self.nesting
        draft = self.owner = self._open(node.name, Kind.FUNCTION, node)
        flags = _function_flags(node)
        if draft.flags & Flag.OVERLOAD and not flags & Flag.OVERLOAD:
            draft.flags, draft.line, draft.value = 0, node.lineno, NOTHING
        draft.flags |= flags
        draft.decorators += tuple([self.value(decorator) for decorator in node.decorator_list])
        self.names = self._parameters(node, flags)
        if not draft.parameters:
            draft.parameters = _required_parameters(node.args)
        self.in_function, self.nesting, self.parameters = True, 0, set(self.names)
        self.returned = self.yielded = NOTHING
        self.receiver = self.intern((Op.SUPER, self.class_name)) if self.class_name else UNKNOWN
        self.run(node.body)
        self.note_handing_on(node.body)
        self._settle_result(draft, node)
        self._run_closures()
        self.in_function, self.parameters, self.global_names = False, (), set()
        self.local_functions.clear()
        self.owner, self.names, self.nesting = outer
        self._expose(node.name)

    def _settle_result(self, draft: Draft, node: _Function) -> None:
        result = self.returned
        if self.yielded != NOTHING:
            draft.flags |= Flag.GENERATOR
            result = self.collection((self.yielded,))
        if node.returns:
            declared = self.annotation(node.returns)
            if declared != NOTHING:
                draft.flags |= Flag.ANNOTATED
                result = self.derive(Op.TYPED, declared)
        draft.value = self.union(draft.value, result)

    def _parameters(self, node: _Function | ast.Lambda, flags: int) -> dict[str, int]:
        """What each parameter holds. Annotations and defaults are read in the enclosing scope."""
        arguments = node.args
        for default in (*arguments.defaults, *arguments.kw_defaults):
            if default is not None:
                self.value(default)
        positional = [*arguments.posonlyargs, *arguments.args]
        is_injected = not self.in_function and not isinstance(node, ast.Lambda) and _may_take_fixtures(node)
        held = {}
        for parameter in (*positional, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg):
            if parameter is None:
                continue
            declared = self.derive(Op.TYPED, self.annotation(parameter.annotation)) if parameter.annotation else UNKNOWN
            if parameter is arguments.vararg or parameter is arguments.kwarg:
                declared = self.collection((declared, UNKNOWN))
            elif not declared and (is_injected or "client" in parameter.arg):
                declared = self.intern((Op.PARAMETER, self.owner.name, parameter.arg))
            held[parameter.arg] = declared
        if positional and self.class_name and not self.in_function and not flags & Flag.STATIC:
            held[positional[0].arg] = self.intern((Op.CLS if flags & Flag.CLASS_METHOD else Op.SELF, self.class_name))
        return held

    def _lambda(self, node: ast.Lambda) -> int:
        self._postpone(node)
        return UNKNOWN

    def _postpone(self, node: _Function | ast.Lambda) -> None:
        """A closure sees what its enclosing function binds later, so it is read after that."""
        names = self.names if self.in_function or not self.class_name else self._seen_from_class_body(node)
        self.has_closures = True
        self._closures.append((node, names, self.parameters, self._local_class))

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
        while self._closures:
            node, self.names, self.enclosing_parameters, local_class = self._closures.pop()
            own = self._parameters(node, 0)
            if local_class:
                self.receiver = self.intern((Op.CALL, local_class, (), ()))
                own |= dict.fromkeys(own.keys() & {"self"}, self.receiver)
            self.names = self.names | own
            self.parameters = {*self.enclosing_parameters, *own}
            if isinstance(node, ast.Lambda):
                self.value(node.body)
            else:
                if node.returns:
                    self.annotation(node.returns)
                self._run_inner_function(node)
        self.enclosing_parameters, self.has_closures = (), False
        self.names, self.parameters, self.in_function, self.nesting, self.receiver, self._local_class = outer


def _assigned_by(call: ast.expr) -> ast.expr | None:
    """`setattr(Cart, name, method)` acts on `Cart`, as an assignment to its attribute does."""
    if type(call) is ast.Call and last_name(call) == "setattr" and call.args:
        return ast.Attribute(call.args[0], "setattr")
    return None


def _is_wrapper(node: _Function) -> bool:
    """Whether it takes whatever it is given, after a `self` at most."""
    return bool(node.args.vararg) and all(parameter.arg in ("self", "cls") for parameter in node.args.args)


def _documented(body: Sequence[ast.stmt]) -> int:
    first = body[0] if body else None
    is_text = type(first) is ast.Expr and type(first.value) is ast.Constant and type(first.value.value) is str
    return Flag.DOCUMENTED if is_text else 0


def _function_flags(node: _Function) -> int:
    flags = _documented(node.body)
    rest = node.body[1:] if flags else node.body
    if not rest or (len(rest) == 1 and _is_placeholder(rest[0])):
        flags |= Flag.STUB
    elif _raises_unimplemented(rest[-1]) and all(type(step) is ast.Assign for step in rest[:-1]):
        flags |= Flag.STUB | Flag.UNIMPLEMENTED
    for decorator in node.decorator_list:
        name = last_name(decorator)
        flags |= _DECORATOR_FLAGS.get(name, Flag.PROPERTY if name.lower().endswith("property") else 0)
    if node.name in _IMPLICIT_CLASS_METHODS:
        flags |= Flag.CLASS_METHOD
    return flags | Flag.ASYNC if type(node) is ast.AsyncFunctionDef else flags


def _is_placeholder(node: ast.stmt) -> bool:
    return type(node) is ast.Pass or (type(node) is ast.Expr and type(node.value) is ast.Constant)


def _raises_unimplemented(node: ast.stmt) -> bool:
    return type(node) is ast.Raise and node.exc is not None and last_name(node.exc) == "NotImplementedError"


def _required_parameters(arguments: ast.arguments) -> tuple[str, ...]:
    positional = [*arguments.posonlyargs, *arguments.args]
    required = positional[: len(positional) - len(arguments.defaults)]
    required += [name for name, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if not default]
    return tuple([parameter.arg for parameter in required])


def _may_take_fixtures(node: _Function) -> bool:
    return node.name.startswith("test") or any(last_name(decorator) == "fixture" for decorator in node.decorator_list)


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
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from _bound_names(element)


def _listed_names(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        for element in node.elts:
            yield from _listed_names(element)
    elif type(node) is ast.BinOp:
        yield from _listed_names(node.left)
        yield from _listed_names(node.right)
    else:
        yield node.value if type(node) is ast.Constant and type(node.value) is str else HOLE
