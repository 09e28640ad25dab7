"""Which database models a symbol reads and writes."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.knowledge import is_listed, meanings, names
from impact_lint.analysis.plan.syntax import (
    Syntax,
    elements,
    keywords,
    last_name,
    literal,
    owner_of,
    position,
    receiver,
    source_users,
    syntax_of,
)
from impact_lint.analysis.surface import kind_of
from impact_lint.graph.nodes import name_of, node_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind

READ, WRITE = "read", "write"
USER_MODEL = "django.contrib.auth.models.User"
_CLASS, _MANAGER, _ROWS = "class", "manager", "rows"
_SESSION_WRITES = ("add", "add_all", "merge", "delete")
_STATEMENTS = ("insert", "update", "delete")
_RESULTS = ("execute", "exec", "scalar", "scalars")
_REFINING = ("filter", "filter_by", "where", "exclude", "order_by", "get", "first", "one", "all", "scalars")
_NOT_ROWS = ("count", "exists", "values", "values_list", "aggregate")
_READING_VERBS = ("get", "filter", "all", "find", "query")
_WRITING_VERBS = ("add", "create", "update", "set", "remove", "delete", "save")


@dataclass(frozen=True)
class ModelAccess:
    name: str
    model: str
    """The dotted name. Django's user model stands for whichever one the settings choose."""
    access: str
    operation: str
    """In words: `queried`, `saved`, `deleted` and so on."""
    symbol: str
    path: str
    line: int
    _syntax: ast.expr


class _Value(NamedTuple):
    model: str
    """Its node, or `USER_MODEL`."""
    form: str


def is_model(index: Index, node: str) -> bool:
    def decide() -> bool:
        classes = index.resolver.classes
        bases = classes.external_bases(node)
        return (
            any(is_listed(base, "model_bases") and not base.endswith("Manager") for base in bases)
            or not names("model_markers").isdisjoint(classes.members(node))
            or any(_declares_table(syntax_of(index, ancestor)) for ancestor in classes.mro(node) if bases)
        )

    return kind_of(index, node) == Kind.CLASS and index.once(("is model", node), decide)


def _declares_table(syntax: Syntax) -> bool:
    """Whether a class has `table=True` of SQLModel, or a base such as `db.Model` that is made at run time."""
    for statement in (statement for statement in syntax.statements if isinstance(statement, ast.ClassDef)):
        made = [syntax_of(syntax.index, node).value for node in map(syntax.resolve, statement.bases) if node]
        if (
            any(last_name(value) == "declarative_base" for value in made)
            or any(last_name(base) == "Model" and last_name(receiver(base)) == "db" for base in statement.bases)
            or any(keyword.arg == "table" for keyword in statement.keywords)
        ):
            return True
    return False


def schema_model(index: Index, node: str) -> str | None:
    """The model whose table a symbol helps to define: the class itself, a field, or its `Meta`."""
    if is_model(index, node):
        return node
    owner = owner_of(index, node)
    if owner and name_of(owner).endswith(".Meta"):
        return schema_model(index, owner)
    if not owner or not is_model(index, owner):
        return None
    name, value = last_part(name_of(node)), syntax_of(index, node).value
    declared = last_name(value) if isinstance(value, ast.Call) else ""
    is_column = declared.endswith(("Field", "Key", "Column", "mapped_column"))
    is_mapped = any("Mapped[" in ast.unparse(part.annotation) for part in _annotated(syntax_of(index, node)))
    return owner if is_column or is_mapped or name == "Meta" or name.startswith("__table") else None


def _annotated(syntax: Syntax) -> list[ast.AnnAssign]:
    return [statement for statement in syntax.statements if isinstance(statement, ast.AnnAssign)]


def accesses_of(index: Index, node: str) -> list[ModelAccess]:
    """In the order in which they are written."""
    return index.once(("model accesses", node), lambda: _AccessReader(syntax_of(index, node)).read())


def model_called(index: Index, word: str) -> str | None:
    """The one model that a variable such as `line_item` is named after."""

    def collect() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in index.layout.source_files:
            if "model" in path and not index.layout.is_auxiliary(path):
                for definition in index.facts(path).definitions.values():
                    if definition.kind == Kind.CLASS:
                        found.setdefault(definition.name.lower(), []).append(node_of(path, definition.name))
        return found

    namesakes = index.once("classes in model files", collect).get(word.replace("_", "").lower(), [])
    models = [node for node in namesakes if is_model(index, node)]
    return models[0] if len(models) == 1 else None


class _AccessReader:
    def __init__(self, syntax: Syntax, follows_methods: bool = True) -> None:
        self.follows_methods = follows_methods
        self.syntax = syntax
        self.index = syntax.index
        self.variables: dict[str, _Value] = {}
        self._values: dict[ast.AST | None, _Value | None] = {}

    def read(self) -> list[ModelAccess]:
        self._bind_variables()
        found, absorbed = [], set[ast.AST]()
        for part in self.syntax.parents:
            if isinstance(part, ast.expr) and part not in absorbed:
                for model, operation in self._operations(part):
                    found.append(self._access(part, model, operation))
                    absorbed.update(_chain(part))
        return sorted(found, key=lambda access: position(access._syntax))

    def _access(self, part: ast.expr, model: str, operation: str) -> ModelAccess:
        dotted = model if model == USER_MODEL else self.index.dotted(model)
        access = READ if operation == "queried" else WRITE
        symbol = self.index.dotted(self.syntax.node)
        return ModelAccess(last_part(dotted), dotted, access, operation, symbol, self.syntax.path, part.lineno, part)

    def _bind_variables(self) -> None:
        if owner := owner_of(self.index, self.syntax.node):
            if is_model(self.index, owner):
                self.variables |= {"self": _Value(owner, _ROWS), "cls": _Value(owner, _CLASS)}
            elif managed := _managed_model(self.index, owner):
                self.variables["self"] = _Value(managed, _MANAGER)
        bindings = (part for part in self.syntax.parents if isinstance(part, ast.stmt | ast.arg))
        for part in sorted(bindings, key=lambda part: part.lineno):
            match part:
                case ast.arg(arg=name, annotation=hint) | ast.AnnAssign(target=ast.Name(name), annotation=hint):
                    value = _hinted(self.syntax, hint) or self._value(getattr(part, "value", None))
                case (
                    ast.Assign(targets=[ast.Name(name) | ast.Tuple([ast.Name(name), *_]), *_], value=source)
                    | ast.For(target=ast.Name(name), iter=source)
                ):
                    value = self._value(source)
                case _:
                    continue
            if value:
                self.variables.setdefault(name, value)
                self._values.clear()

    def _value(self, expression: ast.AST | None) -> _Value | None:
        """Remembered, since each call of a chain asks twice for the one before it."""
        if expression not in self._values:
            self._values[expression] = self._evaluate(expression)
        return self._values[expression]

    def _evaluate(self, expression: ast.AST | None) -> _Value | None:
        if isinstance(expression, ast.Await):
            return self._value(expression.value)
        if isinstance(expression, ast.Call):
            return self._result(expression)
        if isinstance(expression, ast.Name) and expression.id in self.variables:
            return self.variables[expression.id]
        if (node := self.syntax.resolve(expression)) and is_model(self.index, node):
            return _Value(node, _CLASS)
        if isinstance(expression, ast.Attribute) and (owner := self._value(expression.value)):
            if owner.form == _CLASS and expression.attr in names("managers"):
                return _Value(owner.model, _MANAGER)
            if owner.form == _MANAGER and expression.attr == "model":
                return _Value(owner.model, _CLASS)
        return None

    def _result(self, call: ast.Call) -> _Value | None:
        name = last_name(call)
        if name == "get_user_model":
            return _Value(USER_MODEL, _CLASS)
        value = self._value(receiver(call))
        if value and value.form != _CLASS:
            is_own_method = value.form == _ROWS and not isinstance(receiver(call), ast.Call) and name not in _REFINING
            return None if name in _NOT_ROWS or is_own_method else _rows(value)
        if isinstance(call.func, ast.Name | ast.Attribute) and (value := self._value(call.func)):
            return _rows(value)
        if value := self._subject(call) or (self._value(call.args[0]) if name in _RESULTS and call.args else None):
            return _rows(value)
        called = self.syntax.resolve(call.func)
        function = syntax_of(self.index, called).function if called else None
        return _hinted(syntax_of(self.index, called), function.returns) if called and function else None

    def _subject(self, call: ast.Call) -> _Value | None:
        """The model of `select(Order)`, `session.query(Order.id)` or `get_object_or_404(Order)`."""
        if not call.args or last_name(call) not in (*names("queries"), *_STATEMENTS):
            return None
        first = call.args[0]
        value = self._value(first) or (self._value(first.value) if isinstance(first, ast.Attribute) else None)
        is_lookup = last_name(call) == "get" and len(call.args) + len(keywords(call)) < 2
        return value if value and value.form == _CLASS and not is_lookup else None

    def _operations(self, part: ast.expr) -> Iterator[tuple[str, str]]:
        if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
            value = self._value(part.value)
            if value and value.form == _ROWS and self._tracks_changes(value.model):
                yield value.model, "changed"
        if not isinstance(part, ast.Call):
            return
        name, writes = last_name(part), meanings("writes")
        name = name[1:] if name[:1] == "a" and name[1:] in writes else name
        value = self._value(receiver(part))
        if subject := self._subject(part):
            yield subject.model, writes[name] if name in _STATEMENTS else "queried"
        elif name in _SESSION_WRITES and _is_session(receiver(part)):
            rows = (self._row(row) for given in part.args[:1] for row in elements(given))
            yield from ((model, writes[name]) for model in rows if model)
        elif value and value.form != _CLASS and name in writes:
            yield value.model, writes[name]
        elif value and value.form == _MANAGER and last_name(receiver(part)) != "self":
            yield value.model, "written" if name.partition("_")[0] in _WRITING_VERBS else "queried"
        elif value and value.form == _MANAGER and name in ("get", "filter", "exclude", "all"):
            yield value.model, "queried"
        elif value and value.form == _CLASS and name.partition("_")[0] in (*_WRITING_VERBS, *_READING_VERBS):
            yield value.model, "written" if name.partition("_")[0] in _WRITING_VERBS else "queried"
        elif value and value.model != USER_MODEL and self._writes_through(value.model, name):
            yield value.model, "written"
        elif name in ("save", "delete") and (model := self._row(receiver(part))):
            yield model, writes[name]

    def _writes_through(self, model: str, name: str) -> bool:
        """Whether a model's own method, such as `order.cancel`, writes that model."""
        method = self.index.resolver.classes.members(model).get(name) if self.follows_methods else None
        inside = _AccessReader(syntax_of(self.index, method), follows_methods=False).read() if method else []
        return any(access.access == WRITE and access.model == self.index.dotted(model) for access in inside)

    def _row(self, expression: ast.expr | None) -> str | None:
        """The model of something that is being saved or deleted, by its name where nothing else tells."""
        if value := self._value(expression):
            return value.model
        if last_name(expression) == "super" and "self" in self.variables:
            return self.variables["self"].model
        if not isinstance(expression, ast.Name | ast.Attribute) or _is_session(expression):
            return None
        is_django_user = last_name(expression) == "user" and any(
            entry.module.startswith("django") for entry in self.index.facts(self.syntax.path).imports
        )
        return model_called(self.index, last_name(expression)) or (USER_MODEL if is_django_user else None)

    def _tracks_changes(self, model: str) -> bool:
        """SQLAlchemy writes an assigned attribute at the next flush, where Django waits for `save`."""
        if model == USER_MODEL or self.syntax.node.endswith(".__init__"):
            return False
        return not any(base.startswith("django.") for base in self.index.resolver.classes.external_bases(model))


def _rows(value: _Value) -> _Value:
    return _Value(value.model, _ROWS)


def _hinted(syntax: Syntax, annotation: ast.expr | None) -> _Value | None:
    for part in ast.walk(annotation) if annotation else ():
        node = syntax.resolve(ast.Name(literal(part)) if literal(part) else part)
        if node and is_model(syntax.index, node):
            return _Value(node, _ROWS)
    return None


def _managed_model(index: Index, manager: str) -> str | None:
    """The one model that has a class as its manager."""
    if not name_of(manager).endswith(("Manager", "QuerySet")):
        return None
    owners = {owner_of(index, user) for user in source_users(index, manager) if kind_of(index, user) == Kind.VARIABLE}
    models = [owner for owner in owners if owner and is_model(index, owner)]
    return models[0] if len(models) == 1 else None


def _is_session(expression: ast.expr | None) -> bool:
    return last_name(expression).lower().endswith(("session", "db", "sess"))


def _chain(part: ast.expr) -> Iterator[ast.expr]:
    """The calls that lead up to this one, as `filter` does in `filter().delete()`."""
    while earlier := receiver(part):
        yield (part := earlier)
