"""What a file's definitions promise their callers. Read on demand, as only changed files need it."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, Final, NamedTuple

from impact_lint.syntax.annotations import annotation_text
from impact_lint.syntax.deprecation import Function, deprecated_parameters, is_deprecated, quoted_names
from impact_lint.syntax.expressions import last_name, statements_of

_LONGEST_VALUE_LINES = 5
_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable", "attrs", "s"})
_FIELD_MAKERS = frozenset({"field", "Field", "ib", "attrib"})
_COMMAND_DECORATORS = frozenset({"command", "group"})
_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr, ast.UnaryOp)
_ITERATOR_MAKERS = frozenset({"iter", "map", "filter", "zip", "enumerate", "chain", "from_iterable", "islice"})


class Passing:
    """How a parameter takes its argument."""

    POSITIONAL: Final = "positional-only"
    EITHER: Final = "positional or keyword"
    KEYWORD: Final = "keyword-only"
    REST: Final = "*"
    REST_BY_KEYWORD: Final = "**"


class Trait:
    ABSTRACT: Final = "abstract"
    ASYNC: Final = "async"
    AWAITABLE: Final = "awaitable"  # Not async itself, and declared to return something to await.
    DATA: Final = "data"  # A variable that holds a literal, and so nothing to call.
    DEPRECATED: Final = "deprecated"
    GENERATOR: Final = "generator"
    ITERATOR: Final = "iterator"  # No generator itself, and yet a stand-in for one.
    OVERRIDE: Final = "override"
    READ_ONLY: Final = "read-only"
    RECORD: Final = "record"  # A class whose decorator writes its constructor.
    SET_ON_SELF: Final = "set on self"
    SETTER: Final = "setter"


class DeclaredParameter(NamedTuple):
    name: str
    passing: str
    default: str = ""
    """As source text; empty when an argument is required."""
    annotation: str = ""
    meaning: str = ""
    """The default with constants looked up. One file alone cannot tell, so it is filled in later."""
    is_deprecated: bool = False


class Declaration(NamedTuple):
    traits: tuple[str, ...] = ()
    parameters: tuple[DeclaredParameter, ...] | None = None
    """A function's, `self` included, or a class's own fields. None where they are not what callers pass."""
    annotation: str = ""
    value: str = ""
    """A variable's, as source text, where that is short."""
    quoted: tuple[str, ...] = ()
    """The names that a `__getattr__` or a function's decorators spell out, and so may stand in for."""
    bases: tuple[str, ...] = ()
    """A class's, as source text."""

    def to_plain(self) -> tuple[Any, ...]:
        return self.traits, self.parameters and tuple(map(tuple, self.parameters)), *self[2:]

    @staticmethod
    def from_plain(plain: tuple[Any, ...]) -> "Declaration":
        return Declaration(plain[0], plain[1] and tuple(DeclaredParameter(*row) for row in plain[1]), *plain[2:])


def read_declarations(module: ast.Module) -> dict[str, Declaration]:
    """By the names that the file's facts use. Of several definitions of a name, the last one counts."""
    found = {"": Declaration(_traits({Trait.DEPRECATED: is_deprecated(module)}))}
    _read_body(module.body, "", found)
    return found


def _traits(marks: dict[str, object]) -> tuple[str, ...]:
    return tuple(trait for trait, is_marked in marks.items() if is_marked)


def _read_body(body: Sequence[ast.stmt], prefix: str, found: dict[str, Declaration]) -> None:
    statements = list(statements_of(body))
    for node in statements:
        if isinstance(node, ast.ClassDef):
            found[prefix + node.name] = _class(node)
            _read_body(node.body, f"{prefix}{node.name}.", found)
        elif isinstance(node, Function):
            name, decorators = prefix + node.name, set(map(last_name, node.decorator_list))
            if not decorators & {"setter", "deleter", "overload"}:
                found[name] = _function(node, decorators, statements)
            elif "setter" in decorators:
                getter = found.get(name, Declaration())
                found[name] = getter._replace(traits=(*sorted(set(getter.traits) - {Trait.READ_ONLY}), Trait.SETTER))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for name in _assigned_names(node):
                found[prefix + name] = _variable(node, found.get(prefix + name))


def _assigned_names(node: ast.Assign | ast.AnnAssign) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _variable(node: ast.Assign | ast.AnnAssign, earlier: Declaration | None) -> Declaration:
    annotation = annotation_text(node.annotation) if isinstance(node, ast.AnnAssign) else ""
    if earlier is not None:
        # Rebound, so its value is not known; a function that is wrapped this way keeps its signature.
        return earlier._replace(traits=tuple(trait for trait in earlier.traits if trait != Trait.DATA), value="")
    value = node.value
    is_short = (node.end_lineno or node.lineno) - node.lineno < _LONGEST_VALUE_LINES
    is_data = isinstance(value, _LITERALS) and getattr(value, "value", ...) is not None
    return Declaration(
        _traits({Trait.DATA: is_data}), None, annotation, ast.unparse(value) if value and is_short else ""
    )


def _function(node: Function, decorators: set[str], scope: Sequence[ast.AST]) -> Declaration:
    returns = annotation_text(node.returns)
    marks: dict[str, object] = {
        Trait.DEPRECATED: is_deprecated(node),
        Trait.OVERRIDE: "override" in decorators,
        Trait.READ_ONLY: "property" in decorators,
        Trait.AWAITABLE: returns.startswith(("Awaitable", "Coroutine")),
        Trait.ITERATOR: returns.startswith(("Iterator", "Generator")) or _returns_iterator(node.body[-1]),
    }
    quoted = _served_names(node, scope) if node.name == "__getattr__" else _decorator_words(node)
    parameters = None if decorators & _COMMAND_DECORATORS else tuple(_parameters(node))
    return Declaration(_traits(marks), parameters, returns, "", tuple(sorted(set(quoted))))


def _returns_iterator(last: ast.stmt) -> bool:
    value = last.value if isinstance(last, ast.Return) else None
    return isinstance(value, ast.GeneratorExp) or (isinstance(value, ast.Call) and last_name(value) in _ITERATOR_MAKERS)


def _served_names(node: Function, scope: Sequence[ast.AST]) -> Iterator[str]:
    yield from quoted_names(node)
    read = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    for table in scope:
        if isinstance(table, ast.Assign | ast.AnnAssign) and read.intersection(_assigned_names(table)):
            yield from quoted_names(table)


def _decorator_words(node: Function) -> Iterator[str]:
    for decorator in node.decorator_list:
        if isinstance(decorator, ast.Call) and any(word in last_name(decorator) for word in ("deprecat", "renam")):
            yield from quoted_names(decorator)
            yield from (keyword.arg for keyword in decorator.keywords if keyword.arg)


def _parameters(node: Function) -> Iterator[DeclaredParameter]:
    given, deprecated = node.args, set(deprecated_parameters(node))
    positional = [(arg, Passing.POSITIONAL) for arg in given.posonlyargs] + [
        (arg, Passing.EITHER) for arg in given.args
    ]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    rows: list[tuple[ast.arg | None, str, ast.expr | None]] = [
        *((arg, passing, default) for (arg, passing), default in zip(positional, defaults, strict=True)),
        (given.vararg, Passing.REST, None),
        *((arg, Passing.KEYWORD, default) for arg, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)),
        (given.kwarg, Passing.REST_BY_KEYWORD, None),
    ]
    for arg, passing, default in rows:
        if arg is not None:
            # The older way to say "positional-only" is two leading underscores.
            how = Passing.POSITIONAL if passing == Passing.EITHER and arg.arg.startswith("__") else passing
            text = ast.unparse(default) if default else ""
            yield DeclaredParameter(arg.arg, how, text, annotation_text(arg.annotation), "", arg.arg in deprecated)


def _class(node: ast.ClassDef) -> Declaration:
    maker = next((found for found in node.decorator_list if last_name(found) in _RECORD_DECORATORS), None)
    options = _options(maker)
    marks: dict[str, object] = {
        Trait.DEPRECATED: is_deprecated(node),
        Trait.RECORD: maker and _text(options.get("init")) != "False",
        Trait.READ_ONLY: _text(options.get("frozen")) == "True" or (maker and last_name(maker) == "frozen"),
    }
    fields = tuple(_fields(node, _text(options.get("kw_only")) == "True"))
    return Declaration(_traits(marks), fields, bases=tuple(map(_text, node.bases)))


def _options(node: ast.expr | None) -> dict[str, ast.expr]:
    return {named.arg: named.value for named in node.keywords if named.arg} if isinstance(node, ast.Call) else {}


def _text(node: ast.expr | None) -> str:
    return "" if node is None else ast.unparse(node)


def _fields(node: ast.ClassDef, is_keyword_only: bool) -> Iterator[DeclaredParameter]:
    """The parameters that a generated constructor would take from the class body."""
    for statement in statements_of(node.body):
        if not isinstance(statement, ast.Assign | ast.AnnAssign):
            continue
        annotation = annotation_text(statement.annotation) if isinstance(statement, ast.AnnAssign) else ""
        value = statement.value
        made = value if isinstance(value, ast.Call) and last_name(value) in _FIELD_MAKERS else None
        options = _options(made)
        if annotation == "KW_ONLY":
            is_keyword_only = True
        elif (annotation or made) and not annotation.startswith("ClassVar") and _text(options.get("init")) != "False":
            by_keyword = _text(options["kw_only"]) == "True" if "kw_only" in options else is_keyword_only
            passing = Passing.KEYWORD if by_keyword else Passing.EITHER
            default = _field_default(made, options) if made else _text(value)
            yield from (DeclaredParameter(name, passing, default, annotation) for name in _assigned_names(statement))


def _field_default(call: ast.Call, options: dict[str, ast.expr]) -> str:
    if factory := options.get("default_factory") or options.get("factory"):
        return f"{_text(factory)}()"
    default = _text(options.get("default") or next(iter(call.args), None))
    return "" if default == "..." else default
