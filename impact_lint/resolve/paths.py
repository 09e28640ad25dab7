"""The paths that code builds with `pathlib` and `os.path`."""

from impact_lint.graph.nodes import path_of
from impact_lint.graph.paths import joined_pattern, relative_pattern
from impact_lint.resolve.atoms import Is, Value
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.scope import Scope, query
from impact_lint.syntax.model import (
    NAMED,
    Attribute,
    Call,
    Constant,
    Module,
    Name,
    Operation,
    Parameter,
    Subscript,
    Tag,
    Text,
)
from impact_lint.syntax.records import HOLE, Definition, Kind

_PARENT = ".."
_JOINING = {
    **dict.fromkeys(("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.PurePosixPath"), ()),
    **dict.fromkeys(("os.path.join", "os.path.abspath", "os.path.realpath", "os.path.normpath", "os.fspath"), ()),
    "os.path.dirname": (_PARENT,),
}
"""Functions whose arguments make up a path, with the segments that they add."""
_JOINING_METHODS = {
    **dict.fromkeys(("joinpath", "resolve", "absolute", "as_posix"), ()),
    **dict.fromkeys(("with_name", "with_suffix"), (_PARENT,)),
}
_ONLY_OF_PATHS = ("joinpath", "with_suffix")
_RESOURCES = ("importlib.resources.files", "importlib_resources.files")
BUILDING_NAMES = frozenset(name.rpartition(".")[2] for name in (*_JOINING, *_JOINING_METHODS, *_RESOURCES))
_MOST_VARIABLES_IN_A_ROW = 6
_MOST_PARENTS = 50
_Steps = tuple[Expr, list[Expr | str]]
"""Where a path starts, and the segments that are added."""


def steps_of(path: Expr) -> _Steps | None:
    """None unless the expression builds a path."""
    match path.record:
        case Operation(left, "/", right):
            return path.at(left), [path.at(right)]
        case Attribute(owner, "parent") if _may_be_path(path.at(owner)):
            return path.at(owner), [_PARENT]
        case Subscript(owner, key) if (parents := path.at(owner)).name == "parents" and _may_be_path(parents.receiver):
            level = path.at(key).record
            return (
                (parents.receiver, [_PARENT] * min(level.value + 1, _MOST_PARENTS)) if type(level) is Constant else None
            )
        case Text("*", (converted,)) if steps_of(path.at(converted)):
            return path.at(converted), []
        case Call(keywords=()) if path.name in BUILDING_NAMES:
            return None if any(given.record.tag == Tag.STARRED for given in path.arguments) else _steps_of_call(path)
    return None


def _steps_of_call(call: Expr) -> _Steps | None:
    origin, name, given = call.callee.external, call.name, call.arguments
    if given and (origin in _JOINING or origin in _RESOURCES):
        return given[0], [*given[1:], *_JOINING.get(origin, ())]
    if name not in _JOINING_METHODS or not (name in _ONLY_OF_PATHS or _may_be_path(call.receiver)):
        return None
    if name == "with_suffix" and given:
        return call.receiver, [_PARENT, HOLE + (text_of(given[0]) or "").lstrip(HOLE)]
    return call.receiver, [*_JOINING_METHODS[name], *given]


def _may_be_path(expr: Expr) -> bool:
    """Whether it is built as a path is, or is a constant that may hold one."""
    for _ in range(_MOST_PARENTS):
        if not (
            expr.name == "parent" or (expr.line and expr.name in _JOINING_METHODS and expr.name not in _ONLY_OF_PATHS)
        ):
            return (isinstance(expr.record, NAMED) and expr.record.name.isupper()) or steps_of(expr) is not None
        expr = expr.receiver
    return True


@query(Kind.VARIABLE)
def holds_path(scope: Scope, variable: Definition) -> bool:
    return steps_of(Expr(scope, variable.value)) is not None


def pattern_of(path: Expr, *segments: Expr | str, depth: int = 0) -> str | None:
    """None for a place that is no part of the project."""
    while len(segments) < _MOST_PARENTS and (steps := steps_of(path)):
        is_resource = type(path.record) is Call and path.callee.external in _RESOURCES
        path, segments = steps[0], (*steps[1], *segments)
        if is_resource and (package := text_of(path)):
            base: str | None = _folder_of_modules(path.scope, path.scope.follow(package))
            break
    else:
        base = _start_of(path, depth)
    names = [segment if isinstance(segment, str) else text_of(segment) or HOLE for segment in segments]
    return joined_pattern([base, *names]) if base and names else base


def _start_of(path: Expr, depth: int) -> str | None:
    scope = path.scope
    match path.record:
        case Parameter(name=name) | Name(name) if name in scope.extensions.temporary_folders:
            return None
        case Name("__file__"):
            return f"/{scope.path}"
        case Name("__path__" | "__name__" | "__package__"):
            return joined_pattern([f"/{scope.path}", _PARENT])
        case Attribute(owner, "__file__"):
            return source_of(path.at(owner))
        case Attribute(owner, "__path__"):
            return _folder_of_modules(scope, path.at(owner).inferred)
        case Subscript(owner) if path.at(owner).name == "__path__":
            return _start_of(path.at(owner), depth)
        case Module():
            return _folder_of_modules(scope, path.inferred)
    if (text := text_of(path)) is not None:
        return None if text.startswith(("/", "~")) or "://" in text else relative_pattern(text)
    for variable in path.symbols if depth < _MOST_VARIABLES_IN_A_ROW else ():
        if scope.header(variable).kind == Kind.VARIABLE and scope.ask(holds_path, variable):
            return pattern_of(declaration(scope, variable).value, depth=depth + 1)
    return _folder_of_modules(scope, scope.denote(path.position))


def source_of(code: Expr) -> str:
    """The file that defines a module, a class or a function."""
    for kind, payload in code.inferred:
        if kind in (Is.FUNCTION, Is.CLASS):
            return f"/{path_of(payload)}"
        if kind == Is.MODULE and (file := code.scope.file_of(payload)):
            return f"/{file}"
    return _folder_of_modules(code.scope, code.inferred)


def _folder_of_modules(scope: Scope, value: Value) -> str:
    for stem in (stem for kind, stem in value if kind == Is.MODULE):
        return joined_pattern([f"/{scope.file_of(stem) or stem + '/__init__.py'}", _PARENT])
    return HOLE
