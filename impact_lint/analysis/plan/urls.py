"""A route's whole URL: its own pattern, behind the prefixes of the routers and URLconfs that include it."""

import ast
from collections.abc import Iterator

from impact_lint.analysis.plan.knowledge import names
from impact_lint.analysis.plan.syntax import (
    Syntax,
    keywords,
    last_name,
    literal,
    receiver,
    source_users,
    syntax_of,
)
from impact_lint.analysis.targets import node_at
from impact_lint.graph.nodes import Route, name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import HOLE

_UNKNOWN_PREFIX = "..."
_URLCONF = "urlpatterns"
_MOST_LEVELS = 8


def declaration_of(index: Index, route: Route) -> Syntax:
    return syntax_of(index, node_at(index, path_of(route.node), route.line))


def url_of(index: Index, route: Route) -> str:
    """A part that is only known at run time is `*`."""
    syntax = declaration_of(index, route)
    calls = (call for call in syntax.calls if call.args and (call.lineno == route.line or call in syntax.decorators))
    call = next((call for call in calls if HOLE in route.pattern or literal(call.args[0]) == route.pattern), None)
    # Where a function builds the patterns or a helper registers them, what stands before them is not known.
    if call is None or (syntax.function and not receiver(call)):
        return _UNKNOWN_PREFIX * bool(syntax.function) + _joined([route.pattern])
    return _joined([*_prefixes(syntax, call, _MOST_LEVELS), syntax.text(call.args[0])])


def mounts_of(index: Index, router: str) -> Iterator[tuple[Syntax, ast.Call]]:
    """The calls that include a router, a blueprint or a list of URL patterns."""
    module = node_of(path_of(router)) if name_of(router) == _URLCONF else router
    for user in dict.fromkeys([*source_users(index, router), *source_users(index, module)]):
        syntax = syntax_of(index, user)
        for call in syntax.calls:
            if last_name(call) in names("mounts") and call.args:
                given = call.args[0].elts[0] if isinstance(call.args[0], ast.Tuple) else call.args[0]
                named = {syntax.resolve(given), syntax.resolve(receiver(given) if last_name(given) == "urls" else None)}
                if not named.isdisjoint((router, module)) or literal(given) == index.dotted(module):
                    yield syntax, call


def _prefixes(syntax: Syntax, call: ast.Call, levels: int) -> list[str]:
    """What stands before the URLs that a call declares or includes."""
    around = [outer for outer in syntax.ancestors(call) if isinstance(outer, ast.Call) and outer.args]
    inline = [syntax.text(outer.args[0]) for outer in around if last_name(outer) in ("path", "re_path")]
    router = syntax.resolve(receiver(call))
    if router is None or not name_of(router):
        router = syntax.node if name_of(syntax.node).isidentifier() else node_of(syntax.path, _URLCONF)
    return [*_router_prefixes(syntax.index, router, levels - 1), *reversed(inline)]


def _router_prefixes(index: Index, router: str, levels: int) -> list[str]:
    syntax = syntax_of(index, router)
    own = _given_prefix(syntax, syntax.value)
    mounts = list(mounts_of(index, router)) if levels else []
    if len(mounts) != 1:
        return own
    user, call = mounts[0]
    given = _given_prefix(user, call)
    # Flask's `url_prefix` replaces the blueprint's own, where FastAPI's `prefix` adds to the router's.
    return [*_prefixes(user, call, levels), *given, *([] if given and "url_prefix" in keywords(call) else own)]


def _given_prefix(syntax: Syntax, call: ast.expr | None) -> list[str]:
    given = keywords(call)
    return [syntax.text(given[name]) for name in ("prefix", "url_prefix") if name in given]


def _joined(parts: list[str]) -> str:
    url = "/"
    for part in parts:
        bare = part.removeprefix("^").removesuffix("$")
        url += bare.removeprefix("/") if url.endswith("/") else bare
    return url
