"""The route table of an index, kept for as long as the files that it was read from stay the same."""

from impact_lint.graph.nodes import Declares, Link, is_code, path_of
from impact_lint.graph.routes import Route, RouteTable
from impact_lint.index.guesses import incoming
from impact_lint.index.index import Index

_ROUTING = (Declares.ROUTE, Declares.ROUTING)


def route_table(index: Index) -> RouteTable:
    """Without the routes that only tests declare."""
    return index.once("route table", lambda: _stored_table(index))


def _stored_table(index: Index) -> RouteTable:
    seeds = sorted({found.symbol for found in index.registrations(*_ROUTING)})
    if not seeds:
        return RouteTable([], [])
    state, read, lists = index.tables.results.get("routes") or (None, {}, [])
    if state != (index.shape, seeds) or not read.items() <= index.keys.items():
        read = {}
        lists = [list(map(tuple, routes)) for routes in _read_table(index, read)]
        index.tables.results.put("routes", ((index.shape, seeds), read, lists))
    return RouteTable(*([Route(*row) for row in rows] for rows in lists))


def _read_table(index: Index, read: dict[str, str]) -> RouteTable:
    """`read` gets the key of each file whose facts are looked at."""
    from impact_lint.frameworks.registry import FRAMEWORKS
    from impact_lint.link.routes.reader import RouteReader
    from impact_lint.resolve.resolver import Resolver
    from impact_lint.source.recursion import deep_recursion
    from impact_lint.syntax.facts import FileFacts

    def facts(path: str) -> FileFacts:
        read[path] = index.keys[path]
        return index.facts(path)

    def users_of(node: str) -> list[str]:
        found = (source for source, link, _ in incoming(index, node) if link & Link.CONSUMES and is_code(source))
        return [user for user in found if index.symbol(user) and path_of(user) not in index.layout.test_files]

    resolver = Resolver(index.layout, facts, index.lines, lambda: FRAMEWORKS.extensions)
    registrations = index.registrations(*_ROUTING, Declares.SETTING)
    with deep_recursion():
        return RouteReader(resolver.scope, FRAMEWORKS.routings, FRAMEWORKS.vocabulary, registrations, users_of).table()
