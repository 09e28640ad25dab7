"""What the web frameworks share: a route, and the ways in which a test names it."""

import re

from impact_lint.facts.records import HOLE
from impact_lint.graph.holders import holders_of
from impact_lint.graph.linker import Call, Linker
from impact_lint.graph.nodes import ANY_ROUTE, ENTRY, NAMED_ROUTE, REQUEST, Link, Route, hub

ANY_URL = hub("url", "")
_LITERAL_SEGMENT = re.compile(r"[\w-]+")
_GROUP = re.compile(r"\([^()]*\)|\[[^\]]*\]")


def route_name_hub(name: str) -> str:
    """Namespaces and blueprints are left out, since a route's own file cannot know them."""
    return hub("route", re.split("[:.]", name)[-1])


def url_hubs(url: str) -> list[str]:
    segments = re.split("[/.]", re.sub(r"^\w+://[^/]*|[?#].*", "", url))
    return [ANY_URL, *(hub("url", f"/{segment}") for segment in segments if _LITERAL_SEGMENT.fullmatch(segment))]


def add_route(linker: Linker, pattern: str | None, name: str | None, line: int, methods: tuple[str, ...] = ()) -> str:
    """A route that answers to its name, and to any URL that has the last literal segment of its pattern.

    None stands for a pattern or a name that is computed.
    """
    pattern = HOLE if pattern is None else pattern
    node = f"{linker.module}@{pattern} {name or ''}".rstrip()
    while any(route.node == node for route in linker.routes[-50:]):
        node += "'"
    linker.routes.append(Route(node, pattern, name or "", methods, line))
    bare = pattern
    while (shorter := _GROUP.sub(HOLE, bare)) != bare:
        bare = shorter
    literals = [part for part in bare.strip("^$?").split("/") if _LITERAL_SEGMENT.fullmatch(part)]
    linker.add(hub("url", f"/{literals[-1]}") if literals else ANY_URL, node, gate=REQUEST)
    if name is None or HOLE in name:
        linker.add(NAMED_ROUTE, node, gate=REQUEST)
    elif name:
        linker.add(route_name_hub(name), node, gate=REQUEST)
    linker.add(ANY_ROUTE, node)
    if not linker.is_test:
        linker.add(ENTRY, node, Link.KEEPS)
    return node


def route_by_decorator(linker: Linker, call: Call, packages: set[str]) -> bool:
    """`@app.get("/path")` and its like, where the application comes from one of the packages or is not known."""
    pattern = linker.text(call.argument(0, "rule", "path"))
    origins = linker.packages(linker.receiver(call))
    if not (origins & packages if origins else (pattern or "").startswith("/") and linker.imports_any(*packages)):
        return False
    listed = tuple(sorted(text.upper() for text in linker.texts(call.argument(None, "methods"))))
    methods = listed or (("GET",) if call.name in ("route", "api_route") else (call.name.upper(),))
    name = linker.text(call.argument(None, "endpoint", "name")) or re.split(r"[|.]", call.owner)[-1]
    route = add_route(linker, pattern, name, call.line, methods)
    linker.run_symbol(route, call.owner)
    for holder in holders_of(linker, call.callee):
        # The application needs the view to exist. A request needs the application's own set-up.
        linker.add(holder, call.owner, Link.NAMES)
        linker.add(route, holder)
    return True


def route_by_call(linker: Linker, call: Call, view: int, name: str | None) -> None:
    route = add_route(linker, linker.text(call.argument(0, "rule", "path")), name, call.line)
    linker.reach(route, view, line=call.line)


def on_every_request(linker: Linker, call: Call, packages: set[str]) -> bool:
    """A decorator for middleware, error handlers and the like. The general rule then adds the holder."""
    if linker.packages(linker.receiver(call)) & packages:
        linker.add(REQUEST, call.owner)
        linker.start_at(call.owner)
    return False
