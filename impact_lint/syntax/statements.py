"""The part of the walk that reads the statements of a function body."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, ClassVar

from impact_lint.syntax.calls import CallReader
from impact_lint.syntax.embedded import use_examples
from impact_lint.syntax.expressions import Readers, last_name
from impact_lint.syntax.facts import Block
from impact_lint.syntax.model import (
    Attribute,
    Call,
    Collection,
    Form,
    Imported,
    Module,
    Name,
    Operation,
    OwnClass,
    Parameter,
    Tag,
)
from impact_lint.syntax.records import DATA, NONE, NOTHING, UNKNOWN, Flag, Import, Kind, Role

Runners = dict[type, Callable[[Any, Any], object]]
"""The method that reads each kind of statement."""
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_MOST_REREAD_LOOPS = 3
"""Each level of nested loops may double the reading."""
_MOST_STORED = 100
_EXITS = (ast.Return, ast.Raise, ast.Continue)


class StatementReader(CallReader):
    """A local name holds what was last assigned, and after a block also all that it held before or inside it."""

    __slots__ = (
        "global_names", "has_closures", "in_try", "loops", "nesting", "outer_runners", "replaced", "returned",
        "returns", "runners", "type_checking", "yielded",
    )  # fmt: skip

    def __init__(self) -> None:
        super().__init__()
        self.returned = self.yielded = NOTHING
        self.returns: list[tuple[int, int]] = []
        self.global_names: set[str] = set()
        self.nesting = 0
        self.loops = 0
        self.has_closures = False
        self.replaced: list[tuple[str, int]] = []
        """The values that names have lost in the open blocks."""
        self.type_checking = self.in_try = False
        self.runners, self.outer_runners = self.RUNNERS, self.OUTER_RUNNERS

    def run(self, body: Sequence[ast.stmt]) -> None:
        runners = self.runners if self.in_function else self.outer_runners
        for statement in body:
            runners[type(statement)](self, statement)

    def note_region(self, body: Sequence[ast.stmt], kind: str, expression: int, statement: int, first: int = 0) -> None:
        last, start = body[-1], (getattr(body[0], "decorator_list", None) or body)[0]
        self.regions.append(
            (kind, expression, statement, first or start.lineno, last.end_lineno or 0, type(last) in _EXITS)
        )

    def run_nested(self, body: Sequence[ast.stmt]) -> None:
        if not body:
            return
        self.nesting += 1
        start = len(self.replaced)
        self.run(body)
        if len(self.replaced) > start:
            self._restore(start)
        self.nesting -= 1

    def _restore(self, start: int) -> None:
        """A block may be skipped or left half way."""
        for name, held in self.replaced[start:]:
            if name in self.names:
                self.bind(name, held)
        del self.replaced[start:]

    def expression_statement(self, node: ast.Expr) -> None:
        expression = node.value
        if type(expression) is not ast.Constant:
            self.note_discarded_call(self.use(self.read(expression), node.lineno, Role.DISCARDED), node.lineno)
        elif type(expression.value) is str and ">>> " in expression.value:
            use_examples(self, expression.value, node.lineno)

    def assignment(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
        given = node.value
        if type(given) is ast.Tuple and type(node) is ast.Assign and (pairs := _pairs(node.targets, given)):
            for target, held in [(target, self.value(part)) for target, part in pairs]:
                self.assign(target, held)
            return
        held = NOTHING if given is None else self.value(given)
        if type(node) is ast.Assign:
            for target in node.targets:
                self.assign(target, held)
                if type(target) is ast.Subscript and self.in_function:
                    self.note_store(target.value, [node.value])
        elif type(node) is ast.AnnAssign:
            self.assign(node.target, held, self.typed(self.annotation(node.annotation), held))
        elif type(node) is ast.AugAssign:
            operator = "+=" if type(node.op) is ast.Add else "?="
            self.assign(node.target, self.intern(Operation(self.value(node.target), operator, held)))

    def assign(self, target: ast.expr, held: int, declared: int = UNKNOWN) -> None:
        if type(target) is ast.Name:
            self.assign_name(target.id, target.lineno, held, declared)
        elif type(target) is ast.Attribute:
            self._assign_attribute(target, held, declared)
        elif type(target) is ast.Subscript:
            self._assign_item(target, held)
        elif type(target) is ast.Starred:
            self.assign(target.value, UNKNOWN)
        elif isinstance(target, (ast.Tuple, ast.List)):
            self.use(self.derive(Tag.ELEMENT, held), target.lineno)
            for part, unpacked in self._unpacked(target, held):
                self.assign(part, unpacked)

    def _unpacked(self, target: ast.Tuple | ast.List, held: int) -> Iterator[tuple[ast.expr, int]]:
        place = 0
        for part in target.elts:
            place = -len(target.elts) if type(part) is ast.Starred else place
            key = self.intern((place, Tag.NUMBER)) if place >= 0 else UNKNOWN
            yield part, self.intern((held, key, Tag.UNPACKED)) if held > DATA else UNKNOWN
            place += 1

    def _assign_item(self, target: ast.Subscript, held: int) -> None:
        self.key(target.slice)
        holder, line = self.value(target.value), target.lineno
        self.operate(holder, "__setitem__", line)
        self.note_write(holder, line)
        name, container = last_name(target.value), self.expressions[holder]
        if type(container) is Parameter and container.stars and held in self.made:
            container = Collection((self.derive(Tag.STARRED, holder),), (), Form.CHANGED, line)
        if type(container) is Collection and self.names.get(name) == holder:
            is_kept = held in self.made and len(container.parts) < _MOST_STORED
            parts = (*container.parts, held) if is_kept else container.parts
            self.names[name] = self.collection(parts, Form.CHANGED, container.line)
        if self.is_table_of_modules(target.value) and last_name(target.slice) == "__name__":
            self._stand_in_for(held, line)
        elif last_name(target.value) == "path" and self.origin(target.value) == "sys.path":
            self.use(held, line, Role.IMPORT_PATH)

    def _stand_in_for(self, module: int, line: int) -> None:
        """After `sys.modules[__name__] = other`, importers get the names of the other module."""
        found = self.expressions[module]
        if type(found) is Name and found.name in self.imported:
            found = self.expressions[self.imported[found.name][-1]]
        elif type(found) is Call and found.arguments:
            found = Module(self.text_of(found.arguments[0]))
        if type(found) is Module and found.module.replace(".", "_").isidentifier():
            dotted = found.module.lstrip(".")
            found = Imported(len(found.module) - len(dotted), dotted, "")
        if type(found) is Imported:
            dotted = ".".join(filter(None, (found.module, found.name)))
            self.bind_import(Import("", line, found.level, dotted, "*", "", False, True))

    def assign_name(self, name: str, line: int, held: int, declared: int = UNKNOWN) -> None:
        if self.in_function:
            self.local_names[held] = self.local_names[declared] = name
        if not self.in_function:
            self.assign_symbol(name, line, held, declared)
        elif name in self.global_names:
            self.declare(name, Kind.VARIABLE, line, held, declared)
            self.owner.stores += (self.use(self.intern(Name(name)), line),)
            self.note_write(self.owner.stores[-1], line)
        elif self.has_closures:
            # A closure may run before this line as well as after it.
            self.bind(name, declared or held)
        else:
            if self.nesting and name in self.names:
                self.replaced.append((name, self.names[name]))
            self.names[name] = declared or held

    @abstractmethod
    def assign_symbol(self, name: str, line: int, held: int, declared: int) -> None:
        """Binds a name of a module or a class."""

    def declare(self, name: str, kind: str, line: int, held: int, declared: int) -> None:
        """Adds to what a variable may hold. An annotation overrules whatever is assigned."""
        draft = self.drafts.get(name) if kind == Kind.ATTRIBUTE else None
        draft = draft or self.define(name, kind, line)
        if draft.kind in (Kind.CLASS, Kind.FUNCTION):
            return
        if draft.kind == Kind.ATTRIBUTE or not draft.spans:
            draft.spans += ((line, line),)
        if held != NOTHING and len(draft.assigned) < _MOST_STORED:
            is_certain = not self.nesting and not self.in_function
            kept = held if len(draft.assigned) < _MOST_STORED - 1 else UNKNOWN
            draft.assigned += ((kept, line, is_certain),)
        if declared:
            draft.value, draft.flags = declared, draft.flags | Flag.ANNOTATED
        elif not draft.flags & Flag.ANNOTATED:
            draft.value = self.union(draft.value, held)

    def _assign_attribute(self, target: ast.Attribute, held: int, declared: int) -> None:
        holder = self.read(target.value)
        attribute = self.use(self.intern((holder, target.attr, Tag.ATTRIBUTE)), target.lineno, Role.STORE)
        described = self.expressions[holder]
        if described.tag != Tag.SELF:
            self.note_write(attribute, target.lineno)
        if target.attr == "path" and self.origin(target) == "sys.path":
            self.use(held, target.lineno, Role.IMPORT_PATH)
        if type(described) is OwnClass and described.tag in (Tag.SELF, Tag.CLS):
            self.declare(f"{described.class_name}.{target.attr}", Kind.ATTRIBUTE, target.lineno, held, declared)
        elif type(target.value) is ast.Name and target.value.id in self.parameters:
            self.owner.flags |= Flag.KEEPS
        elif held in self.made:
            self.use(self.intern((attribute, held, Tag.HANDED)), target.lineno)

    def branch(self, node: ast.If) -> None:
        statement = node.lineno
        # `elif` nests in the syntax tree, and a long ladder would recurse too deep.
        while True:
            self.owner.branches += 1
            condition, rest = self.value(test := node.test), node.orelse
            outer = self.type_checking
            self.type_checking = outer or last_name(test) == "TYPE_CHECKING"
            self.note_region(node.body, Block.THEN, condition, statement)
            self.run_nested(node.body)
            self.type_checking = outer
            if rest:
                self.note_region(rest, Block.ELSE, condition, statement)
            if len(rest) != 1 or type(rest[0]) is not ast.If:
                return self.run_nested(rest)
            node = rest[0]

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        owner = self.owner
        owner.branches += 1
        self.nesting += 1
        start, element = len(self.replaced), UNKNOWN
        if not isinstance(node, ast.While):
            element = self.use(self.derive(Tag.ELEMENT, self.value(node.iter)), node.lineno)
            self.assign(node.target, element)
        self.note_region(node.body, Block.LOOP, element, node.lineno)
        self.loops += 1
        before = dict(self.names) if self.in_function and self.loops <= _MOST_REREAD_LOOPS else {}
        branches, calls, imports = owner.branches, len(owner.calls), len(self.imports)
        self._iteration(node)
        if any(self.names[name] != held for name, held in before.items()):
            # What the body rebinds reaches its own earlier lines on the next round.
            owner.branches = branches
            del owner.calls[calls:], self.imports[imports:]
            self._iteration(node)
        self.loops -= 1
        self._restore(start)
        self.run_nested(node.orelse)
        self.nesting -= 1

    def _iteration(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        if isinstance(node, ast.While):
            self.value(node.test)
        self.run_nested(node.body)

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            manager = self.value(item.context_expr)
            self.note_region(node.body, Block.WITH, manager, node.lineno)
            entered = self.use(self.derive(Tag.ENTERED, manager), node.lineno)
            if item.optional_vars:
                self.assign(item.optional_vars, entered)
        self.run_nested(node.body)

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        outer, self.in_try = self.in_try, self.in_try or bool(node.handlers)
        self.note_region(node.body, Block.TRY, UNKNOWN, node.lineno)
        self.run_nested(node.body)
        for handler in node.handlers:
            self.owner.branches += 1
            listed = handler.type.elts if type(handler.type) is ast.Tuple else [handler.type] if handler.type else []
            classes = tuple([self.use(self.read(part), handler.lineno, Role.TYPE) for part in listed])
            if handler.name:
                self.bind(handler.name, reduce(self.union, map(self.typed, classes), NOTHING))
            handled = self.collection(classes, Form.TUPLE, 0)
            self.note_region(handler.body, Block.HANDLER, handled, node.lineno, handler.lineno)
            self.run_nested(handler.body)
        self.in_try = outer
        self.run_nested(node.orelse)
        self.run_nested(node.finalbody)

    def _match(self, node: ast.Match) -> None:
        self.value(node.subject)
        for case in node.cases:
            self.owner.branches += 1
            for pattern in ast.walk(case.pattern):
                self._pattern(pattern, node.subject)
            if case.guard:
                self.value(case.guard)
            self.note_region(case.body, Block.CASE, UNKNOWN, node.lineno)
            self.run_nested(case.body)

    def _pattern(self, pattern: ast.AST, subject: ast.expr) -> None:
        if isinstance(pattern, ast.MatchValue):
            self.key(pattern.value)
        elif isinstance(pattern, ast.MatchMapping):
            for key in pattern.keys:
                self.key(key)
        elif isinstance(pattern, ast.MatchClass):
            instance = self.typed(self.use(self.read(pattern.cls), pattern.lineno, Role.TYPE))
            for name in pattern.kwd_attrs:
                self.use(self.intern(Attribute(instance, name)), pattern.lineno)
            if type(subject) is ast.Name and subject.id in self.names:
                self.bind(subject.id, instance)
        if captured := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
            self.bind(captured, UNKNOWN)

    def _return(self, node: ast.Return) -> None:
        held = self.value(node.value) if node.value else NONE
        self.returned = self.union(self.returned, held)
        self.returns.append((held, node.lineno))

    def _assert(self, node: ast.Assert) -> None:
        self.value(node.test)
        if node.msg:
            self.in_message = True
            self.value(node.msg)
            self.in_message = False

    def _raise(self, node: ast.Raise) -> None:
        if node.exc:
            self.owner.flags |= Flag.RAISES
            raised = self.value(node.exc)
            if type(node.exc) is not ast.Call and raised:
                self.use(self.intern((raised, "__init__", Tag.SPECIAL_METHOD)), node.lineno)
        if node.cause:
            self.value(node.cause)

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if type(target) is ast.Subscript:
                self.key(target.slice)
                self.operate(holder := self.value(target.value), "__delitem__", node.lineno)
                self.note_write(holder, node.lineno)
            else:
                self.value(target)
                if type(target) is ast.Attribute:
                    self.operate(self.read(target.value), "__delattr__", node.lineno)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        owner, line = self.owner.name if self.in_function else "", node.lineno
        level, source = (node.level, node.module or "") if type(node) is ast.ImportFrom else (0, None)
        is_optional = self.in_try or (bool(self.nesting) and not self.in_function)
        for alias in node.names:
            module, imported = (alias.name, "") if source is None else (source, alias.name)
            entry = owner, line, level, module, imported, alias.asname or "", self.type_checking, is_optional
            name, meaning = self.bind_import(tuple.__new__(Import, (*entry, alias.lineno)))
            if self.owner is self.module or name in self.global_names:
                self.bind_global_import(name, meaning)
            else:
                self.local_imports.add(name)
                self.assign_name(name, line, meaning)

    def _named(self, node: ast.NamedExpr) -> int:
        held = self.value(node.value)
        self.local_names[held] = node.target.id
        self.bind(node.target.id, held)
        return held

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> int:
        held = self.value(node.value) if node.value else UNKNOWN
        element = self.use(self.derive(Tag.ELEMENT, held), node.lineno) if type(node) is ast.YieldFrom else held
        self.returns.append((element, node.lineno))
        self.yielded = self.union(self.yielded, UNKNOWN if element == NONE else element)
        return UNKNOWN

    def _comprehension(self, node: _Comprehension) -> int:
        outer = self.names
        self.names = dict(outer)
        for generator in node.generators:
            self.owner.branches += 1 + len(generator.ifs)
            element = self.use(self.derive(Tag.ELEMENT, self.value(generator.iter)), node.lineno)
            if type(generator.target) is ast.Name:
                self.names[generator.target.id] = element
            else:
                self.names |= {part.id: UNKNOWN for part in ast.walk(generator.target) if type(part) is ast.Name}
                if isinstance(generator.target, (ast.Tuple, ast.List)):
                    unpacked = self._unpacked(generator.target, element)
                    self.names |= {part.id: held for part, held in unpacked if type(part) is ast.Name}
            for condition in generator.ifs:
                self.value(condition)
        if type(node) is ast.DictComp:
            self.key(node.key)
        built = self.value(node.value if isinstance(node, ast.DictComp) else node.elt)
        self.names = outer
        is_whole = type(node) is not ast.DictComp and not any(generator.ifs for generator in node.generators)
        return self.collection((built,), Form.REPEATED if is_whole else Form.CHANGED, node.lineno)

    READERS: ClassVar[Readers] = {
        **CallReader.READERS,
        ast.NamedExpr: _named,
        **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
        **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
    }
    RUNNERS: ClassVar[Runners] = {
        **dict.fromkeys(ast.stmt.__subclasses__(), CallReader.read_parts),
        ast.Expr: expression_statement,
        ast.Return: _return,
        ast.If: branch,
        ast.Match: _match,
        ast.Raise: _raise,
        ast.Assert: _assert,
        ast.Delete: _delete,
        ast.Global: lambda self, node: self.global_names.update(node.names),
        **dict.fromkeys((ast.Assign, ast.AnnAssign, ast.AugAssign), assignment),
        **dict.fromkeys((ast.Import, ast.ImportFrom), _import),
        **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), _loop),
        **dict.fromkeys((ast.With, ast.AsyncWith), _with),
        **dict.fromkeys((ast.Try, ast.TryStar), _try),
    }
    OUTER_RUNNERS: ClassVar[Runners] = RUNNERS
    """For the statements of a module or a class."""


def _pairs(targets: list[ast.expr], values: ast.Tuple) -> list[tuple[ast.expr, ast.expr]]:
    """Which name gets which value in `a, b = x, y`."""
    names = targets[0].elts if len(targets) == 1 and type(targets[0]) is ast.Tuple else []
    is_plain = len(names) == len(values.elts) and all(type(name) is ast.Name for name in names)
    return list(zip(names, values.elts, strict=True)) if is_plain and ast.Starred not in map(type, values.elts) else []
