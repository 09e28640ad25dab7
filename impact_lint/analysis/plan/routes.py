"""The routes that a symbol serves, as a view or as part of one."""

from collections import defaultdict
from dataclasses import dataclass, replace

from impact_lint.analysis.plan.code import VOCABULARY, owner_of, source_users
from impact_lint.analysis.surface import kind_of, subclasses
from impact_lint.graph.nodes import path_of, short_name
from impact_lint.graph.routes import Route
from impact_lint.index.index import Index
from impact_lint.index.routes import route_table
from impact_lint.link.vocabulary import is_listed
from impact_lint.source.regex import regex
from impact_lint.syntax.records import Kind

ANY_METHOD = "ANY"
_METHOD_ORDER = ("GET", "POST", "PUT", "PATCH", "DELETE")
_ANY_SEGMENT = regex(r"\(\?P<(\w+)>\[\^/\.\]\+\)")
"""A group that a router writes for an object's key."""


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
    condition: str = ""
    """The test without which it is not registered."""

    @property
    def label(self) -> str:
        return f"{self.method.replace(', ', '|')} {self.pattern}"


def routes_of(index: Index, node: str) -> list[Endpoint]:
    def collect() -> list[Endpoint]:
        by_view, handlers = _routes_by_view(index), defaultdict(list)
        for view in _views_with(index, node) if by_view else ():
            actions = _actions_using(index, node, view, {route.action for route in by_view.get(view, ())})
            for route in by_view.get(view, ()):
                if not actions or route.action in actions:
                    handlers[route._replace(methods=(), action="", guards=())].append(route)
        found = [_endpoint(index, routes) for routes in handlers.values()]
        return sorted(set(found), key=lambda endpoint: (endpoint.path, endpoint.line, endpoint.label, endpoint.guards))

    return index.once(("routes", node), collect)


def merged(routes: list[Endpoint]) -> list[Endpoint]:
    """One entry for each route and set of guards, with the methods of all that were found."""
    methods: dict[Endpoint, list[str]] = {}
    for route in routes:
        methods.setdefault(replace(route, method=""), []).extend(route.method.split(", "))
    return [replace(route, method=_joined(found)) for route, found in methods.items()]


def is_view_class(index: Index, node: str) -> bool:
    bases = index.resolver.classes.external_bases(node) if kind_of(index, node) == Kind.CLASS else ()
    return any(is_listed(base, VOCABULARY.view_bases) for base in bases)


def _routes_by_view(index: Index) -> dict[str, list[Route]]:
    def group() -> dict[str, list[Route]]:
        table, by_view = route_table(index), dict[str, list[Route]]()
        for route in (*table.routes, *table.unknown):
            by_view.setdefault(route.view, []).append(route)
        return by_view

    return index.once("routes by view", group)


def _joined(methods: list[str]) -> str:
    ordered = [*(method for method in _METHOD_ORDER if method in methods), *sorted({*methods} - {*_METHOD_ORDER})]
    return ", ".join(ordered) if ordered and ANY_METHOD not in ordered else ANY_METHOD


def _views_with(index: Index, node: str) -> list[str]:
    """The function itself, or the classes that a class or its member is part of."""
    owner = node if kind_of(index, node) == Kind.CLASS else owner_of(index, node)
    if owner is None:
        return [node]
    heirs = [heir for heir in subclasses(index, owner) if path_of(heir) not in index.layout.test_files]
    heirs = [heir for heir in heirs if heir in _routes_by_view(index)]
    if node == owner:
        return [owner, *heirs]
    return [
        node,
        owner,
        *(heir for heir in heirs if index.resolver.classes.members(heir).get(short_name(node)) == node),
    ]


def _actions_using(index: Index, node: str, view: str, actions: set[str]) -> set[str]:
    """The handlers of a view class that are a member, or that come to it through other members; none for all."""
    if node == view or not actions:
        return set()
    members, found, using = set(index.resolver.classes.members(view).values()), [node], set[str]()
    for member in found:
        if handlers := actions & {short_name(member), *VOCABULARY.handlers.get(short_name(member), "").split()}:
            using |= handlers
        elif short_name(member) in VOCABULARY.dispatchers or kind_of(index, member) != Kind.FUNCTION:
            return set()
        else:
            found += [user for user in source_users(index, member) if user in members and user not in found]
    return using


def _endpoint(index: Index, handlers: list[Route]) -> Endpoint:
    """A guard of only some of the handlers says which."""
    guarded: dict[str, list[str]] = {}
    for handler in handlers:
        for guard in handler.guards:
            guarded.setdefault(guard, []).append(handler.action)
    guards = tuple(
        guard if len(on) == len(handlers) else f"{guard} on {', '.join(on)}" for guard, on in guarded.items()
    )
    method, route = _joined([method for one in handlers for method in one.methods or [ANY_METHOD]]), handlers[0]
    pattern = _ANY_SEGMENT.sub(r"{\1}", route.pattern)
    return Endpoint(
        method, pattern, route.name, index.dotted(route.view), guards, route.path, route.line, route.condition
    )
