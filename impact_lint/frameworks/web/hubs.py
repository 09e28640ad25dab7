"""A route's node, and the hubs at which it meets the URLs and names in tests."""

import re
from collections.abc import Iterable

from impact_lint.frameworks.base import is_namesake, listed_texts
from impact_lint.graph.nodes import (
    ANY_ROUTE,
    CLIENT,
    ENTRY,
    REQUEST,
    Declares,
    Link,
    attribute_hub,
    hub,
    path_of,
)
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Parameter
from impact_lint.syntax.records import HOLE

ANY_URL = hub("url", "")
ANY_METHOD = hub("method", "")
ADMIN_NAME = hub("routes named", "admin:")
ANY_NAME = hub("route", "")
NAMESPACED = hub("routes named", ":")
COMPUTED_NAME = hub("routes named", "")
REMOUNTED = hub("url", "remounted")
"""A URL that may not show a router's own prefix: another has replaced it, or the client holds it."""
_ROUTE_TABLE = hub("url", "table")
_READERS_OF_THE_TABLE = (
    *map(attribute_hub, ("url_map", "view_functions", "routes", "openapi")),
    *(hub("url", f"/{segment}") for segment in ("openapi", "swagger", "apispec", "schema")),
)
_LITERAL_SEGMENT = regex(r"[\w-]+")
_GROUP = regex(r"\([^()]*\)|\[[^\]]*\]")
_ADMIN_NAME = regex(r".*admin.*:.*|.*:.*_(changelist|change|add|delete|history)")


def method_hub(method: str) -> str:
    return hub("method", method.upper())


def route_name_hub(name: str) -> str:
    """Namespaces and blueprints are left out, since a route's own file cannot know them."""
    return hub("route", re.split("[:.]", name)[-1])


def basename_hub(basename: str) -> str:
    """Where a router's view set meets the names made from its basename, such as `book-list`."""
    return hub("routes named", f"{basename}-")


def _ending_hub(name: str) -> str:
    """Where a name meets the routes called `f"{provider}_login"`, by its last word. Empty if that is computed."""
    word = re.split("[:._-]", name)[-1]
    return "" if HOLE in word else hub("routes ending", word)


def name_hubs(name: str) -> list[str]:
    """The hubs of the routes that a name, perhaps with holes, may mean."""
    words = re.split("[:.]", name)[-1].split("-")
    basenames = ["-".join(words[:end]) for end in range(1, len(words))]
    return [
        ANY_NAME,
        *([NAMESPACED] if ":" in name or HOLE in name else []),
        route_name_hub(name),
        _ending_hub(name) or COMPUTED_NAME,
        *([COMPUTED_NAME] if HOLE in name else map(basename_hub, basenames)),
        *([ADMIN_NAME, *map(prefix_hub, name.split("_")[-2:-1])] if _ADMIN_NAME.fullmatch(name) else []),
    ]


def url_hubs(url: str) -> list[str]:
    """The hubs of the routes that a URL may mean; none where a hole could hide any of them."""
    found, before = [ANY_URL], ""
    for segment in filter(None, re.split("[/.]", re.sub(r"^\w+://[^/]*|[?#].*", "", url))):
        if segment == HOLE and before:
            found.append(_below_hub(before))
        elif HOLE in segment:
            return []
        before = segment if _LITERAL_SEGMENT.fullmatch(segment) else ""
        found += [hub("url", f"/{before}")] if before else []
    return found


def _below_hub(segment: str) -> str:
    """A computed segment follows this one. It is usually an id, but may be a route's own word."""
    return hub("url below", segment)


def _routes_in(path: str) -> str:
    return hub("routes in", path.replace("|", "_"))


def _literals(pattern: str | None) -> list[str]:
    bare = pattern or ""
    while (shorter := _GROUP.sub(HOLE, bare)) != bare:
        bare = shorter
    return [part for part in bare.strip("^$?").split("/") if _LITERAL_SEGMENT.fullmatch(part)]


def prefix_hub(pattern: str | None) -> str:
    """Every URL that matches the pattern reaches this."""
    literals = _literals(pattern)
    return hub("url", f"/{literals[-1]}") if literals else ANY_URL


def audience(linker: Linker) -> str:
    """The gate of a test file's routes, which exist only for the tests that import it or name it as their URLconf."""
    return linker.module if linker.layout.is_collected(linker.path) else ""


def request_gate(linker: Linker, method: str = "") -> str:
    """Reached by the tests that send a request, of one method or of any, which this file's routes may answer."""
    sent = method_hub(method) if method else REQUEST
    if not audience(linker):
        return sent
    own = f"{linker.module}>requested {method}".rstrip()
    linker.add(sent, own, gate=linker.module)
    return own


def add_route(
    linker: Linker,
    call: CallSite,
    pattern: str | None,
    name: str | None,
    methods: tuple[str, ...] = (),
    prefix: str | None = None,
) -> str:
    """A route that answers to its name, and to any URL that has the last literal segment of its pattern.

    None stands for a pattern or a name that is computed.
    """
    pattern = HOLE if pattern is None else pattern
    node = f"{linker.module}@{pattern} {name or ''}".rstrip()
    while any(earlier.key == node for earlier in linker.registrations[-50:]):
        node += "'"
    linker.register(Declares.ROUTE, node, call.owner, call.line)
    whole = f"{prefix or ''}/{pattern.lstrip('^')}"
    literals = _literals(whole)
    for method in methods:
        linker.add(ANY_METHOD, method_hub(method))
    for gate in [request_gate(linker, method) for method in methods or ("",)]:
        linker.add(prefix_hub(whole), node, gate=gate)
        if literals:
            computed = _below_hub(literals[-2]) if len(literals) > 1 else _routes_in(linker.path)
            linker.add(computed, node, Link.MAY_RUN, gate)
        if prefix and not _literals(pattern):
            linker.add(REMOUNTED, node, Link.MAY_RUN, gate)
        if name is None or HOLE in name:
            ending = _ending_hub(name or HOLE)
            for source in (ending, COMPUTED_NAME) if ending else (ANY_NAME,):
                linker.add(source, node, gate=gate)
        elif name:
            linker.add(route_name_hub(name), node, gate=gate)
    linker.add(ANY_ROUTE, node, gate=audience(linker))
    if not linker.is_test:
        linker.add(ENTRY, node, Link.KEEPS)
    return node


def mount(linker: Linker, call: CallSite, prefix: str | None, mounted: Iterable[str]) -> None:
    """The routes of the files that hold the `mounted` nodes lie under a prefix. With no node, this file's do."""
    note_routing(linker, call)
    literals = _literals(prefix)
    source = _below_hub(literals[-1]) if literals else _routes_in(linker.path)
    for path in sorted(set(map(path_of, mounted))) or [linker.path]:
        linker.add(source, _routes_in(path), Link.MAY_RUN)


def note_routing(linker: Linker, call: CallSite) -> None:
    """Has the route table read the symbol that holds the call."""
    linker.register(Declares.ROUTING, "", call.owner, call.line)


def note_if_applied(linker: Linker, call: CallSite, packages: set[str]) -> None:
    """For `app.get(...)` that is applied by hand or to a nested function, or that a wrapper returns."""
    receiver = call.receiver
    if receiver and not linker.is_test and not linker.is_decorator(call):
        is_handed_in = type(receiver.record) is Parameter and linker.imports_any(*packages)
        if is_handed_in or not receiver.packages.isdisjoint(packages):
            note_routing(linker, call)


def route_by_decorator(linker: Linker, call: CallSite, packages: set[str]) -> bool:
    """`@app.get("/path")` and its like, where the application comes from one of the packages or is not known."""
    pattern = text_of(call.argument(0, "rule", "path"))
    origins = call.receiver.packages
    if call.receiver and not linker.is_test and (not origins or call.name == "route"):
        note_routing(linker, call)
    if not (origins & packages if origins else (pattern or "").startswith("/") and linker.imports_any(*packages)):
        return False
    name = text_of(call.argument(None, "endpoint", "name")) or re.split(r"[|.]", call.owner)[-1]
    route = add_route(linker, call, pattern, name, _methods(call), _own_prefix(call))
    linker.run_symbol(route, call.owner)
    # Building a URL or listing the routes needs the view to exist, and so does importing its module.
    linker.add(linker.module, call.owner, Link.AT_IMPORT)
    linker.add(attribute_hub(name), call.owner, Link.NAMES)
    linker.add(_ROUTE_TABLE, call.owner, Link.NAMES)
    for reader in _READERS_OF_THE_TABLE:
        linker.add(reader, _ROUTE_TABLE)
    for holder in holders_of(call.callee):
        linker.add(route, holder)
        if linker.is_test or linker.layout.is_auxiliary(linker.path):
            linker.add(holder, call.owner, Link.NAMES)
        else:
            # Whoever has the application at hand may send it requests in ways that we cannot see.
            linker.add(holder, CLIENT)
    return not is_namesake(call.callee, packages)


def _methods(call: CallSite) -> tuple[str, ...]:
    """Empty where they are computed."""
    if call.name not in ("route", "api_route"):
        return (call.name.upper(),)
    if "methods" not in call.keywords:
        return () if "" in call.keywords or len(call.arguments) > 1 else ("GET",)
    return tuple(sorted(map(str.upper, listed_texts(call.keywords["methods"]) or ())))


def _own_prefix(call: CallSite) -> str | None:
    """The prefix that the router or blueprint was made with, where this file makes it."""
    routers = [node for node in call.receiver.symbols if path_of(node) == call.scope.path]
    return (
        text_of(declaration(call.scope, routers[0]).value.argument(None, "prefix", "url_prefix")) if routers else None
    )


def route_by_call(linker: Linker, call: CallSite, view: Expr, name: str | None) -> None:
    route = add_route(linker, call, text_of(call.argument(0, "rule", "path")), name)
    linker.reach(route, view, line=call.line)


def on_every_request(linker: Linker, call: CallSite, packages: set[str]) -> bool:
    """A decorator for middleware, error handlers and the like. The general rule then adds the holder."""
    if call.receiver.packages & packages:
        note_routing(linker, call)
        linker.add(REQUEST, call.owner)
        linker.start_at(call.owner)
    return False


def start_application(linker: Linker, call: CallSite, packages: set[str]) -> None:
    if not linker.is_test and call.callee.packages & packages:
        note_routing(linker, call)
        linker.start_at(call.owner)
