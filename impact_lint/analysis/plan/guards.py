"""What stands between a request and a view: decorators, mixins, permission lists and dependencies."""

import ast
import re
from collections.abc import Iterator

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.knowledge import meanings, names
from impact_lint.analysis.plan.syntax import (
    Syntax,
    arguments,
    elements,
    keywords,
    last_name,
    literal,
    receiver,
    short_name,
    source_users,
    spelled,
    syntax_of,
)
from impact_lint.analysis.plan.urls import mounts_of
from impact_lint.analysis.surface import kind_of
from impact_lint.graph.nodes import name_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind

_RESOURCE = re.compile(r"(^|_)(db|database|session|service|settings|config|proxy|cache|client|repo|repository)$")
_ACCESS = re.compile(r"user|auth|perm|staff|role|token|allow|owner|stage|\bcan_", re.IGNORECASE)


def guards_of(index: Index, view: str, handlers: list[str]) -> list[str]:
    """`handlers` are the methods of a class-based view that serve the request. A guard of only some says which."""
    found = list(_class_guards(index, view) if kind_of(index, view) == Kind.CLASS else _function_guards(index, view))
    guarded: dict[str, list[str]] = {}
    for handler in handlers:
        name = last_part(name_of(handler))
        for guard in dict.fromkeys([*_function_guards(index, handler), *_class_decorators(index, view, name)]):
            guarded.setdefault(guard, []).append(name)
    found += [guard if len(on) == len(handlers) else f"{guard} on {', '.join(on)}" for guard, on in guarded.items()]
    return list(dict.fromkeys(found))


def _class_decorators(index: Index, view: str, method: str) -> Iterator[str]:
    """Those of `@method_decorator(guard, name=method)` on a view or its bases."""
    for syntax in (syntax_of(index, ancestor) for ancestor in index.resolver.classes.mro(view)):
        for decorator in syntax.decorators:
            if _decorated_method(decorator) == method:
                yield from _guards_in(syntax, decorator)


def _decorated_method(decorator: ast.expr) -> str:
    given = keywords(decorator).get("name") or next(iter(arguments(decorator)[1:]), None)
    return literal(given) if last_name(decorator) == "method_decorator" else ""


def wrappers_of(syntax: Syntax, view: str) -> Iterator[str]:
    """The calls around a view where it is registered, as in `login_required(Orders.as_view())`."""
    for part in syntax.parents:
        if isinstance(part, ast.Name | ast.Attribute) and syntax.resolve(part) == view:
            inner: ast.AST = part
            for outer in syntax.ancestors(part):
                if isinstance(outer, ast.Call) and outer.args == [inner]:
                    yield from _guards_in(syntax, outer.func)
                elif not (isinstance(outer, ast.Attribute | ast.Call) and last_name(outer) == "as_view"):
                    break
                inner = outer


def _class_guards(index: Index, view: str) -> Iterator[str]:
    classes = index.resolver.classes
    for ancestor in classes.mro(view):
        members = classes.own_members(ancestor)
        dispatchers = [node for name, node in members.items() if name in names("dispatchers")]
        checks = (node for node in dispatchers if _checks_access(syntax_of(index, node)))
        yield from (short_name(index, node if ancestor == view else ancestor) for node in checks)
        for node in (ancestor, *dispatchers):
            yield from _function_guards(index, node)
    yield from (last_part(base) for base in classes.external_bases(view) if last_part(base) in names("guard_mixins"))
    for name, node in classes.members(view).items():
        if name in names("guard_attributes"):
            syntax = syntax_of(index, node)
            yield from (guard for entry in elements(syntax.value) for guard in _guards_in(syntax, entry))


def _checks_access(syntax: Syntax) -> bool:
    """Whether a method that runs before the handler decides by who is asking."""
    if not syntax.node.endswith((".dispatch", ".dispatch_request", ".initial")):
        return True
    branches = (part for part in syntax.parents if isinstance(part, ast.If) and _ACCESS.search(ast.unparse(part.test)))
    return any(isinstance(part, ast.Return | ast.Raise) for branch in branches for part in ast.walk(branch))


def _function_guards(index: Index, node: str) -> Iterator[str]:
    syntax = syntax_of(index, node)
    for decorator in syntax.decorators:
        if _is_registration(decorator):
            yield from _router_guards(syntax, receiver(decorator))
            yield from _declared_guards(decorator)
        elif _decorated_method(decorator) in ("", *names("dispatchers")):
            yield from _declared_guards(decorator)
            yield from _guards_in(syntax, decorator)
    for part in ast.walk(syntax.function.args) if syntax.function else ():
        if isinstance(part, ast.arg) and (alias := syntax.resolve(part.annotation)):
            yield from _dependencies(syntax_of(index, alias), syntax_of(index, alias).calls)
        elif isinstance(part, ast.Call):
            yield from _dependencies(syntax, [part])


def _is_registration(decorator: ast.expr) -> bool:
    return receiver(decorator) is not None and last_name(decorator) in ("route", "api_route", *meanings("handlers"))


def _guards_in(syntax: Syntax, expression: ast.expr) -> Iterator[str]:
    """A decorator or an entry of a list, or what it only adapts or lists."""
    alias = syntax.resolve(expression)
    adapter = syntax_of(syntax.index, alias).value if alias else None
    if alias and adapter and last_name(adapter) == "method_decorator":
        yield from _guards_in(syntax_of(syntax.index, alias), adapter)
    elif last_name(expression) in ("method_decorator", *names("guard_attributes")) and arguments(expression):
        yield from (guard for entry in elements(arguments(expression)[0]) for guard in _guards_in(syntax, entry))
    elif last_name(expression) not in _harmless():
        yield spelled(expression)


def _harmless() -> set[str]:
    known = {*names("non_guards"), *names("transactions"), *names("caches"), *meanings("handlers")}
    return known | {"staticmethod", "classmethod", "override", "wraps"}


def _dependencies(syntax: Syntax, calls: list[ast.Call]) -> Iterator[str]:
    """All but those that only supply a resource, such as `get_db`, and never turn a request away."""
    for call in calls:
        if last_name(call) in names("dependencies") and call.args:
            provider = syntax.resolve(call.args[0])
            parts = syntax_of(syntax.index, provider).parents if provider else {}
            refuses = any(isinstance(part, ast.Raise) and part.exc for part in parts)
            if refuses or not _RESOURCE.search(last_name(call.args[0])):
                yield spelled(call)


def _declared_guards(call: ast.expr | None) -> Iterator[str]:
    for name, value in keywords(call).items():
        if name == "dependencies" or name in names("guard_attributes"):
            yield from map(spelled, elements(value))


def _router_guards(syntax: Syntax, expression: ast.expr | None, seen: tuple[str, ...] = ()) -> Iterator[str]:
    """What a router or blueprint, and those that include it, put before each of its routes."""
    index, router = syntax.index, syntax.resolve(expression)
    if router is None or router in seen:
        return
    yield from _declared_guards(syntax_of(index, router).value)
    for user in (syntax_of(index, node) for node in source_users(index, router)):
        for decorator in user.decorators:
            if last_name(decorator) == "before_request" and user.resolve(receiver(decorator)) == router:
                yield f"{short_name(index, user.node)} (before_request)"
    for user, call in mounts_of(index, router):
        yield from _declared_guards(call)
        yield from _router_guards(user, receiver(call), (*seen, router))
