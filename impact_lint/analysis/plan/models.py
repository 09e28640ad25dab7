"""Which database models a symbol reads and writes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.code import VOCABULARY, SymbolCode, code_of, owner_of, source_users
from impact_lint.analysis.surface import kind_of
from impact_lint.graph.names import is_dunder
from impact_lint.graph.nodes import is_node, name_of, node_of, short_name
from impact_lint.index.index import Index
from impact_lint.link.vocabulary import is_listed
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.spelling import variable_name
from impact_lint.syntax.model import Attribute, Call, Derived, Operation, Parameter, Subscript, Tag, Typed, Union
from impact_lint.syntax.records import Flag, Kind, Role

READ, WRITE = "read", "write"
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
    _method: str


class _Value(NamedTuple):
    model: str
    """Its node, or the dotted name of a library's model of users."""
    form: str


def is_model(index: Index, node: str) -> bool:
    def decide() -> bool:
        classes = index.resolver.classes
        bases = classes.external_bases(node)
        return (
            any(is_listed(base, VOCABULARY.model_bases) and not base.endswith("Manager") for base in bases)
            or any(name in VOCABULARY.model_markers for name in classes.members(node) if is_dunder(name))
            or any(_declares_table(code_of(index, ancestor)) for ancestor in classes.mro(node) if bases)
        )

    return kind_of(index, node) == Kind.CLASS and index.once(("is model", node), decide)


def _declares_table(code: SymbolCode) -> bool:
    """Whether a class has a keyword such as `table=True`, or a base such as `db.Model` that is made at run time."""
    bases = list(map(code.expr, code.definition.bases))
    makers = [code_of(code.index, node).value.name for base in bases for node in base.symbols]
    makers += [base.receiver.name for base in bases if base.name == "Model"]
    keywords = [keyword for keyword, _ in code.scope.facts.bodies[code.definition.name].keywords]
    return not (VOCABULARY.base_makers.isdisjoint(makers) and VOCABULARY.model_markers.isdisjoint(keywords))


def schema_model(index: Index, node: str) -> str | None:
    """The model whose table a symbol helps to define: the class itself, a field, or its `Meta`."""
    if is_model(index, node):
        return node
    owner = owner_of(index, node)
    if owner and name_of(owner).endswith(".Meta"):
        return schema_model(index, owner)
    if not owner or not is_model(index, owner):
        return None
    name, code = short_name(node), code_of(index, node)
    is_column = code.value.line and code.value.name.endswith(("Field", "Key", "Column", "mapped_column"))
    is_mapped = any(site.role == Role.ANNOTATION and code.expr(site.expression).name == "Mapped" for site in code.sites)
    is_field = code.definition.kind == Kind.VARIABLE and (is_column or is_mapped)
    return owner if is_field or name == "Meta" or name.startswith("__table") else None


def accesses_of(index: Index, node: str) -> list[ModelAccess]:
    """In the order in which they are written."""
    return index.once(("model accesses", node), lambda: _AccessReader(code_of(index, node)).read())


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
    def __init__(self, code: SymbolCode, follows_methods: bool = True) -> None:
        self.follows_methods = follows_methods
        self.code = code
        self.index = code.index
        self._values: dict[tuple[str, int], _Value | None] = {}

    def read(self) -> list[ModelAccess]:
        code, found, absorbed = self.code, [], set[int]()
        standing_alone = {site.expression for site in code.sites}
        for call in code.calls:
            self._value(call)  # In this order, a long chain costs no recursion.
        for call in reversed(code.calls):
            operations = [] if call.position in absorbed else list(self._operations(call))
            found += [self._access(model, operation, call.line, call.name) for model, operation in reversed(operations)]
            # `filter().delete()` is one access.
            while operations and (call := call.receiver) and call.position not in standing_alone:
                absorbed.add(call.position)
        found.reverse()
        for site in (site for site in code.sites if site.role == Role.STORE):
            value = self._value(code.expr(site.expression).receiver)
            if value and value.form == _ROWS and self._tracks_changes(value.model):
                place = sum(access.line <= site.line for access in found)
                found.insert(place, self._access(value.model, "changed", site.line, ""))
        return found

    def _access(self, model: str, operation: str, line: int, method: str) -> ModelAccess:
        dotted, symbol = self.index.dotted(model) if is_node(model) else model, self.index.dotted(self.code.node)
        access = READ if operation == "queried" else WRITE
        return ModelAccess(last_part(dotted), dotted, access, operation, symbol, self.code.path, line, method)

    def _value(self, expr: Expr) -> _Value | None:
        """Remembered, since each call of a chain asks twice for the one before it."""
        if expr.key not in self._values:
            self._values[expr.key] = self._evaluate(expr)
        return self._values[expr.key]

    def _evaluate(self, expr: Expr) -> _Value | None:
        match expr.record:
            case Call():
                return self._result(expr)
            case Parameter(annotation=annotation):
                return self._hinted(expr.at(annotation))
            case Typed(annotation, assigned):
                return self._hinted(expr.at(annotation)) or self._value(expr.at(assigned))
            case Union(parts):
                return next(filter(None, map(self._value, map(expr.at, parts))), None)
            case Derived(owner, Tag.ELEMENT) | Operation(owner, "[:]"):
                return self._value(expr.at(owner))
            case Subscript(owner, key, Tag.UNPACKED):
                return self._value(expr.at(owner)) if expr.at(key).record == (0, Tag.NUMBER) else None
            case found if found.tag in (Tag.SELF, Tag.CLS):
                return self._own(is_class=found.tag == Tag.CLS)
        if models := [node for node in expr.symbols if is_model(self.index, node)]:
            return _Value(models[0], _CLASS)
        if type(expr.record) is Attribute and (holder := self._value(expr.receiver)):
            if holder.form == _CLASS and expr.name in VOCABULARY.managers:
                return _Value(holder.model, _MANAGER)
            if holder.form == _MANAGER and expr.name == "model":
                return _Value(holder.model, _CLASS)
        return None

    def _own(self, *, is_class: bool) -> _Value | None:
        owner = owner_of(self.index, self.code.node)
        if owner and is_model(self.index, owner):
            return _Value(owner, _CLASS if is_class else _ROWS)
        managed = _managed_model(self.index, owner) if owner and not is_class else None
        return _Value(managed, _MANAGER) if managed else None

    def _hinted(self, annotation: Expr) -> _Value | None:
        models = (node for part in annotation.walk() for node in part.symbols if is_model(self.index, node))
        return next((_Value(node, _ROWS) for node in models), None)

    def _result(self, call: Expr) -> _Value | None:
        name, value = call.name, self._value(call.receiver)
        if name in VOCABULARY.user_models:
            return _Value(VOCABULARY.user_models[name], _CLASS)
        if value and value.form != _CLASS:
            is_chained = call.receiver.line and variable_name(call.receiver) == call.receiver.name
            is_own_method = value.form == _ROWS and not is_chained and name not in _REFINING
            return None if name in _NOT_ROWS or is_own_method else _Value(value.model, _ROWS)
        given = self._value(call.argument(0)) if name in _RESULTS else None
        if value := self._value(call.callee) or self._subject(call) or given:
            return _Value(value.model, _ROWS)
        for called in (code_of(self.index, node) for node in call.callee.symbols):
            if called.definition.kind == Kind.FUNCTION and called.definition.flags & Flag.ANNOTATED:
                return self._hinted(called.expr(called.definition.value))
        return None

    def _subject(self, call: Expr) -> _Value | None:
        """The model of `select(Order)`, `session.query(Order.id)` or `get_object_or_404(Order)`."""
        if not call.arguments or call.name not in (*VOCABULARY.queries, *_STATEMENTS):
            return None
        first = call.argument(0)
        value = self._value(first) or (self._value(first.receiver) if type(first.record) is Attribute else None)
        is_lookup = call.name == "get" and len(call.arguments) + len(call.keywords) < 2
        return value if value and value.form == _CLASS and not is_lookup else None

    def _operations(self, call: Expr) -> Iterator[tuple[str, str]]:
        name, writes, value = call.name, VOCABULARY.writes, self._value(call.receiver)
        name = name[1:] if name[:1] == "a" and name[1:] in writes else name
        verb = name.partition("_")[0]
        if subject := self._subject(call):
            yield subject.model, writes[name] if name in _STATEMENTS else "queried"
        elif name in _SESSION_WRITES and _is_session(call.receiver):
            yield from ((model, writes[name]) for model in map(self._row, call.argument(0).entries) if model)
        elif value and value.form != _CLASS and name in writes:
            yield value.model, writes[name]
        elif value and value.form == _MANAGER and call.receiver.record.tag != Tag.SELF:
            yield value.model, "written" if verb in _WRITING_VERBS else "queried"
        elif value and value.form == _MANAGER and name in ("get", "filter", "exclude", "all"):
            yield value.model, "queried"
        elif value and value.form == _CLASS and verb in (*_WRITING_VERBS, *_READING_VERBS):
            yield value.model, "written" if verb in _WRITING_VERBS else "queried"
        elif value and is_node(value.model) and self._writes_through(value.model, name):
            yield value.model, "written"
        elif name in ("save", "delete") and (model := self._row(call.receiver)):
            yield model, writes[name]

    def _writes_through(self, model: str, name: str) -> bool:
        """Whether a model's own method, such as `order.cancel`, writes that model."""
        method = self.index.resolver.classes.members(model).get(name) if self.follows_methods else None
        inside = _AccessReader(code_of(self.index, method), follows_methods=False).read() if method else []
        return any(access.access == WRITE and access.model == self.index.dotted(model) for access in inside)

    def _row(self, expr: Expr) -> str | None:
        """The model of something that is being saved or deleted, by its name where nothing else tells."""
        if value := self._own(is_class=False) if expr.record.tag == Tag.SUPER else self._value(expr):
            return value.model
        name = variable_name(expr)
        if _is_session(expr) or (expr.line and name == expr.name):
            return None
        imported = {entry.module.partition(".")[0] for entry in expr.scope.facts.imports} if name == "user" else set()
        users = (model for model in VOCABULARY.user_models.values() if model.partition(".")[0] in imported)
        return model_called(self.index, name) or next(users, None)

    def _tracks_changes(self, model: str) -> bool:
        """SQLAlchemy writes an assigned attribute at the next flush, where Django waits for `save`."""
        if not is_node(model) or short_name(self.code.node) == "__init__":
            return False
        return not any(
            is_listed(base, VOCABULARY.saved_by_hand) for base in self.index.resolver.classes.external_bases(model)
        )


def _managed_model(index: Index, manager: str) -> str | None:
    """The one model that has a class as its manager."""
    if not name_of(manager).endswith(("Manager", "QuerySet")):
        return None
    owners = {owner_of(index, user) for user in source_users(index, manager) if kind_of(index, user) == Kind.VARIABLE}
    models = [owner for owner in owners if owner and is_model(index, owner)]
    return models[0] if len(models) == 1 else None


def _is_session(expr: Expr) -> bool:
    return variable_name(expr).lower().endswith(("session", "db", "sess"))
