"""The routes that a symbol serves, as a view or as part of one."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.guards import guards_of, wrappers_of
from impact_lint.analysis.plan.knowledge import is_listed, meanings, names
from impact_lint.analysis.plan.syntax import (
    arguments,
    callee,
    elements,
    keywords,
    last_name,
    literal,
    owner_of,
    receiver,
    source_users,
    syntax_of,
)
from impact_lint.analysis.plan.urls import declaration_of, url_of
from impact_lint.analysis.surface import kind_of, subclasses
from impact_lint.graph.nodes import Route, instances_of, is_route, name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind

ANY_METHOD = "ANY"
_METHOD_ORDER = ("GET", "POST", "PUT", "PATCH", "DELETE")
_VIEW_ENDINGS = ("View", "ViewSet", "Mixin")


@dataclass(frozen=True)
class Endpoint:
    method: str
    """`GET`, `GET, POST`, or `ANY` when nothing limits it."""
    pattern: str
    name: str
    view: str
    guards: tuple[str, ...]
    path: str
    line: int
    """Where the route is declared."""

    @property
    def label(self) -> str:
        return f"{self.method.replace(', ', '|')} {self.pattern}"


def routes_of(index: Index, node: str) -> list[Endpoint]:
    def collect() -> list[Endpoint]:
        found = [
            _endpoint(index, node, view, holder, route)
            for view in _views_with(index, node)
            for holder, route in _registrations(index, view)
            if path_of(route.node) not in index.layout.test_files
        ]
        return sorted(set(found), key=lambda endpoint: (endpoint.path, endpoint.line, endpoint.label, endpoint.guards))

    return index.once(("routes", node), collect)


def merged(routes: list[Endpoint]) -> list[Endpoint]:
    """One entry for each route and set of guards, with the methods of all that were found."""
    methods: dict[Endpoint, list[str]] = {}
    for route in routes:
        methods.setdefault(replace(route, method=""), []).extend(route.method.split(", "))
    return [replace(route, method=_joined(found)) for route, found in methods.items()]


def _joined(methods: list[str]) -> str:
    ordered = [*(method for method in _METHOD_ORDER if method in methods), *sorted({*methods} - {*_METHOD_ORDER})]
    return ", ".join(ordered) if ordered and ANY_METHOD not in ordered else ANY_METHOD


def _views_with(index: Index, node: str) -> list[str]:
    """The function itself, or the classes that a class or its member is part of."""
    owner = node if kind_of(index, node) == Kind.CLASS else owner_of(index, node)
    if owner is None:
        return [node] if kind_of(index, node) == Kind.FUNCTION else []
    heirs = subclasses(index, owner) if owner.endswith(_VIEW_ENDINGS) or _is_view_class(index, owner) else []
    heirs = [heir for heir in heirs if path_of(heir) not in index.layout.test_files]
    if node == owner:
        return [owner, *heirs]
    name = last_part(name_of(node))
    return [node, owner, *(heir for heir in heirs if index.resolver.classes.members(heir).get(name) == node)]


def _is_view_class(index: Index, node: str) -> bool:
    bases = index.resolver.classes.external_bases(node) if kind_of(index, node) == Kind.CLASS else ()
    return any(is_listed(base, "view_bases") for base in bases)


def _registrations(index: Index, view: str) -> list[tuple[str, Route]]:
    """Each route with the symbol that it names: the view, or a variable that holds `View.as_view()`."""

    def collect() -> list[tuple[str, Route]]:
        users = source_users(index, view) if _is_view_class(index, view) else []
        aliases = [user for user in users if _is_alias(index, user, view)]
        found = [(holder, route) for holder in (*aliases, view) for route in _linked_routes(index, holder)]
        first = {route.node: (holder, route) for holder, route in reversed(found)}
        return list(first.values()) or [(view, route) for user in users for route in _helper_routes(index, user, view)]

    return index.once(("registrations", view), collect)


def _is_alias(index: Index, node: str, view: str) -> bool:
    syntax = syntax_of(index, node)
    if kind_of(index, node) != Kind.VARIABLE or not isinstance(syntax.value, ast.Call):
        return False
    return any(last_name(call) == "as_view" and syntax.resolve(receiver(call)) == view for call in syntax.calls)


def _linked_routes(index: Index, node: str) -> list[Route]:
    sources = {source for end in (node, instances_of(node)) for source, _, _ in index.users(end) if is_route(source)}
    files = sorted(set(map(path_of, sources)))
    routes = [route for path in files for route in index.links(path).routes if route.node in sources]
    return [route for route in routes if kind_of(index, node) != Kind.FUNCTION or _is_view_of(index, node, route)]


def _is_view_of(index: Index, function: str, route: Route) -> bool:
    """A route also leads to the wrappers around its view, and to the function that makes the application."""
    syntax = declaration_of(index, route)
    if syntax.node == function:
        return any(receiver(decorator) for decorator in syntax.decorators) or bool(route.methods)
    return any(syntax.resolve(part) == function and callee(outer) is not part for part, outer in syntax.parents.items())


def _helper_routes(index: Index, user: str, view: str) -> Iterator[Route]:
    """A project's own helper registers the view: `register(blueprint, ["/orders"], Orders.as_view("orders"))`."""
    syntax = syntax_of(index, user)
    for call in syntax.calls:
        if last_name(call) == "as_view" and syntax.resolve(receiver(call)) == view:
            helper = next((outer for outer in syntax.ancestors(call) if isinstance(outer, ast.Call)), None)
            given = [entry for value in (*arguments(helper), *keywords(helper).values()) for entry in elements(value)]
            name = literal(next(iter(call.args), None))
            for entry in given:
                if literal(entry).startswith("/"):
                    yield Route(node_of(syntax.path, f"@{literal(entry)}"), literal(entry), name, (), entry.lineno)


def _endpoint(index: Index, node: str, view: str, holder: str, route: Route) -> Endpoint:
    path, verbs = path_of(route.node), meanings("handlers")
    handlers = using = _handlers_using(index, node, view) if node != view else []
    if not handlers and kind_of(index, view) == Kind.CLASS:
        handlers = [member for name, member in index.resolver.classes.members(view).items() if name in verbs]
    methods = [method.upper() for method in route.methods] or _methods(index, view, handlers, bool(using))
    guards = [*wrappers_of(declaration_of(index, route), holder)]
    guards += wrappers_of(syntax_of(index, holder), view) if holder != view else ()
    guards += guards_of(index, view, handlers)
    pattern, distinct = url_of(index, route) + _action_suffix(index, using), tuple(dict.fromkeys(guards))
    return Endpoint(_joined(methods), pattern, route.name, index.dotted(view), distinct, path, route.line)


def _handlers_using(index: Index, node: str, view: str) -> list[str]:
    """The handlers of a view class that are a member, or that come to it through other members."""
    members, found, handlers = set(index.resolver.classes.members(view).values()), [node], []
    for member in found:
        if last_part(name_of(member)) in meanings("handlers") or _is_action(index, member):
            handlers.append(member)
        elif last_part(name_of(member)) in names("dispatchers") or kind_of(index, member) != Kind.FUNCTION:
            return []
        else:
            found += [user for user in source_users(index, member) if user in members and user not in found]
    return handlers


def _is_action(index: Index, node: str) -> bool:
    return any(last_name(decorator) == "action" for decorator in syntax_of(index, node).decorators)


def _action_suffix(index: Index, handlers: list[str]) -> str:
    """What Django REST framework's router adds to a view set's prefix for one extra action."""
    decorators = syntax_of(index, handlers[0]).decorators if len(handlers) == 1 else []
    for given in (keywords(decorator) for decorator in decorators if last_name(decorator) == "action"):
        lookup = "/{pk}" if getattr(given.get("detail"), "value", False) is True else ""
        return f"{lookup}/{literal(given.get('url_path')) or last_part(name_of(handlers[0]))}/"
    return ""


def _methods(index: Index, view: str, handlers: list[str], are_chosen: bool) -> list[str]:
    verbs = meanings("handlers")
    words = [last_part(name_of(handler)) for handler in handlers]
    if kind_of(index, view) == Kind.CLASS and not are_chosen:
        words += map(last_part, index.resolver.classes.external_bases(view))
    found = []
    for decorator in syntax_of(index, handlers[0] if are_chosen else view).decorators:
        words.append(last_name(decorator))
        if last_name(decorator) in ("api_view", "require_http_methods", "action"):
            given = keywords(decorator).get("methods") or next(iter(arguments(decorator)), ast.Constant("GET"))
            found += [literal(entry).upper() for entry in elements(given) if literal(entry)]
    return found or [method for word in words for method in verbs.get(word, "").split()]
