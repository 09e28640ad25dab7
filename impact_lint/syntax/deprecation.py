"""The marks by which code tells its users that it is going away."""

import ast
import re
from collections.abc import Iterator, Sequence

from impact_lint.source.regex import regex
from impact_lint.syntax.expressions import last_name

_CATEGORY = regex(r"deprecat|^RemovedIn|^FutureWarning$", re.I)
_ABOUT_PARAMETERS = regex(r"arg|param|keyword|positional", re.I)
_IN_DOCSTRING = regex(r"^\s*(\.\. deprecated::|@?deprecated\b)", re.I | re.M)
_CONSTRUCTORS = ("__init__", "__new__", "__init_subclass__")

Function = ast.FunctionDef | ast.AsyncFunctionDef


def is_deprecated(node: Function | ast.ClassDef | ast.Module) -> bool:
    """A decorator, a docstring note, or a warning that every use triggers."""
    decorators = map(last_name, getattr(node, "decorator_list", ()))
    if any(_CATEGORY.search(name) and not _ABOUT_PARAMETERS.search(name) for name in decorators):
        return True
    if _IN_DOCSTRING.search(ast.get_docstring(node, clean=False) or "") or _warns(node.body):
        return True
    methods = [inner for inner in node.body if isinstance(inner, Function)] if isinstance(node, ast.ClassDef) else []
    return any(method.name in _CONSTRUCTORS and is_deprecated(method) for method in methods)


def deprecated_parameters(node: Function) -> Iterator[str]:
    """The names in the conditions under which a function warns, and those that a deprecating decorator quotes."""
    for statement in node.body:
        if isinstance(statement, ast.If) and (_warns(statement.body) or _warns(statement.orelse)):
            yield from (part.id for part in ast.walk(statement.test) if isinstance(part, ast.Name))
    for decorator in node.decorator_list:
        if _CATEGORY.search(last_name(decorator)):
            yield from quoted_names(decorator)


def quoted_names(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, str) and part.value.isidentifier():
            yield part.value


def _warns(body: Sequence[ast.stmt]) -> bool:
    calls = (node.value for node in body if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call))
    return any(_is_deprecation_warning(call) for call in calls)


def _is_deprecation_warning(call: ast.Call) -> bool:
    if last_name(call) != "warn":
        return "deprecat" in last_name(call).lower()
    return any(_CATEGORY.search(last_name(part)) for part in (*call.args, *(named.value for named in call.keywords)))
