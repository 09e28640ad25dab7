"""Joins routes and mounts into whole paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from impact_lint.graph.routes import UNKNOWN_PREFIX, Route, RouteTable
from impact_lint.resolve.evaluator import GAP, with_holes

RouterKey = tuple[object, ...]
"""A framework, the place that makes the router, and the calls that led there. A shorter key stands for all longer."""
_MOST_ROUTES = 100_000


class Router(NamedTuple):
    """How a router serves its routes when nothing mounts it."""

    key: RouterKey
    is_application: bool
    prefix: str = ""
    namespace: str = ""


class Registered(NamedTuple):
    router: RouterKey
    route: Route
    is_known: bool


class Mount(NamedTuple):
    parent: RouterKey
    child: RouterKey
    prefix: str
    namespace: str = ""
    """With the mark that parts it from a name."""
    guards: tuple[str, ...] = ()
    condition: str = ""
    is_guarded: bool = True
    """Whether the parent's guards stand before the child's routes."""


class Guard(NamedTuple):
    """It stands before all of a router's routes."""

    router: RouterKey
    text: str


Record = Router | Registered | Mount | Guard


def compose(records: Iterable[Record], joining_with_slash: Iterable[str]) -> RouteTable:
    """`joining_with_slash` are the frameworks that put exactly one slash between a prefix and a pattern."""
    return _Composer(list(dict.fromkeys(records)), set(joining_with_slash)).table()


class _Composer:
    def __init__(self, records: list[Record], joining_with_slash: set[str]) -> None:
        self._joining_with_slash = joining_with_slash
        self._routers = {found.key: found for found in records if isinstance(found, Router)}
        self._mounted = {key for found in records if isinstance(found, Mount) for key in _shorter(found.child)}
        self._contents: dict[RouterKey, list[Record]] = defaultdict(list)
        for found in records:
            if not isinstance(found, Router):
                self._contents[found.parent if isinstance(found, Mount) else found.router].append(found)
        self._below: dict[RouterKey, list[Registered]] = {}

    def table(self) -> RouteTable:
        keys = [key for key in self._contents if key not in self._mounted]
        tops = [self._routers.get(key, Router(key, is_application=False)) for key in keys]
        served = {framework for (framework, *_), is_application, _, _ in tops if is_application}
        known, unknown, placed = dict[Route, None](), dict[Route, None](), set[tuple[object, ...]]()
        for top in sorted(tops, key=lambda top: (not top.is_application, -len(self._routes_of(top.key)))):
            found = list(self._under(Mount((), top.key, top.prefix, top.namespace)))
            # A list may be read both by itself and as a part of another.
            fresh = [one for one in found if top.is_application or _place(one.route) not in placed]
            placed.update(_place(one.route) for one in found)
            start = UNKNOWN_PREFIX if not top.is_application and top.key[0] in served else ""
            for _, route, is_known in fresh:
                pattern = start + ("" if route.pattern.startswith("/") else "/") + route.pattern
                is_whole = is_known and not start and GAP not in pattern + route.name
                route = route._replace(pattern=with_holes(pattern), name=with_holes(route.name))
                (known if is_whole else unknown)[route] = None
        # A prefix that a deployment may choose to add makes no further route.
        listed = set(map(_place, known))
        twins = (route for route in unknown if not route.condition or route._replace(condition="") not in unknown)
        others = [route for route in twins if not (route.condition and route.view and _place(route) in listed)]
        always = [route for route in known if not route.condition or route._replace(condition="") not in known]
        return RouteTable(sorted(always, key=_order), sorted(others, key=_order))

    def _routes_of(self, key: RouterKey) -> list[Registered]:
        if key not in self._below:
            self._below[key] = []
            contents = [found for shorter in _shorter(key) for found in self._contents.get(shorter, ())]
            guards = tuple(found.text for found in contents if isinstance(found, Guard))
            routes = [found for found in contents if isinstance(found, Registered)]
            mounts = [found for found in contents if isinstance(found, Mount)]
            routes += [one for mount in mounts if mount.is_guarded for one in self._under(mount)]
            routes = [one._replace(route=one.route._replace(guards=guards + one.route.guards)) for one in routes]
            routes += [one for mount in mounts if not mount.is_guarded for one in self._under(mount)]
            self._below[key] = list(dict.fromkeys(routes))[:_MOST_ROUTES]
        return self._below[key]

    def _under(self, mount: Mount) -> Iterator[Registered]:
        for found in self._routes_of(mount.child):
            route, pattern = found.route, mount.prefix + found.route.pattern
            if mount.prefix and route.pattern and mount.child[0] in self._joining_with_slash:
                pattern = f"{mount.prefix.rstrip('/')}/{route.pattern.lstrip('/')}"
            yield found._replace(
                route=route._replace(
                    pattern=pattern,
                    name=route.name and mount.namespace + route.name,
                    guards=tuple(dict.fromkeys(mount.guards + route.guards)),
                    condition=" and ".join(dict.fromkeys(filter(None, (mount.condition, route.condition)))),
                )
            )


def _shorter(key: RouterKey) -> list[RouterKey]:
    return [key[:length] for length in range(2, len(key) + 1)]


def _place(route: Route) -> tuple[object, ...]:
    return route.path, route.line, route.view


def _order(route: Route) -> tuple[object, ...]:
    return route.path, route.line, route
