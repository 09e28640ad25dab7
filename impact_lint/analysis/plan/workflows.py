"""The entry points that reach some symbols: routes, commands, tasks and scripts."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from impact_lint.analysis.consumers import Reached, consumer_chain, uses_of
from impact_lint.analysis.evidence import Place, place_of
from impact_lint.analysis.naming import container_of
from impact_lint.analysis.plan.code import code_of, owner_of, registered
from impact_lint.analysis.plan.models import schema_model
from impact_lint.analysis.plan.routes import routes_of
from impact_lint.analysis.public_modules import SCRIPTS, entry_points
from impact_lint.analysis.surface import kind_of
from impact_lint.graph.nodes import Declares, Link, instances_of, is_dispatch, name_of, path_of, symbol_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import MAIN, Kind

MOST_SEARCHED = 1500
"""Beyond this many callers a symbol is reached from nearly everywhere, and more search says nothing new."""


@dataclass(frozen=True)
class Workflow:
    kind: str
    """`route`, `command`, `task` or `script`."""
    name: str
    symbol: str
    path: str
    line: int
    chain: list[Place]
    """From the entry point, use by use, to the target."""
    only_for: str
    """Where the chain calls a base class's method, the subclass whose override it needs; else empty."""


class Workflows(NamedTuple):
    found: list[Workflow]
    """The certain ones first, and then the nearest."""
    is_complete: bool


def find_workflows(index: Index, nodes: Collection[str]) -> Workflows:
    order = sorted(node for node in nodes if index.symbol(node) and path_of(node) not in index.layout.test_files)
    seen, reached = set(order), dict[str, Reached]()
    found: dict[tuple[str, str, str], Workflow] = {}
    for count, node in enumerate(order):
        if count == MOST_SEARCHED:
            return Workflows(_certain_first(found.values()), False)
        entries = list(_entries(index, node))
        for kind, name, place in entries:
            if (kind, name, place.symbol) not in found:
                chain, needed = consumer_chain(index, reached, node), _needed_subclass(index, reached, node)
                found[kind, name, place.symbol] = Workflow(
                    kind, name, place.symbol, place.path, place.line, chain, needed
                )
        # A view's method is called by the code that all views share, which would lead to every route.
        if not (entries and owner_of(index, node)):
            for user, via in _callers(index, node):
                if user not in seen and path_of(user) not in index.layout.test_files and index.symbol(user):
                    seen.add(user)
                    reached[user] = Reached(reached[node].depth + 1 if node in reached else 1, node, via)
                    order.append(user)
    return Workflows(_certain_first(found.values()), True)


def _certain_first(workflows: Iterable[Workflow]) -> list[Workflow]:
    return sorted(workflows, key=lambda workflow: bool(workflow.only_for))


def _needed_subclass(index: Index, reached: dict[str, Reached], node: str) -> str:
    while node in reached:
        _, node, via = reached[node]
        owner = owner_of(index, node)
        if owner and is_dispatch(via) and container_of(symbol_of(via)) in index.resolver.classes.mro(owner)[1:]:
            return name_of(owner)
    return ""


def _callers(index: Index, node: str) -> Iterator[tuple[str, str]]:
    uses = [use for use in uses_of(index, node) if use.is_resolved]
    # What a framework calls, such as a form's `clean`, runs wherever its class is put to use.
    owner = owner_of(index, node)
    if owner and not uses and not schema_model(index, node) and index.resolver.classes.external_bases(owner):
        instances = instances_of(owner)
        if any(source == instances and link & Link.RUNS for source, link, _ in index.users(node)):
            yield from ((source, instances) for source, link, _ in sorted(index.users(instances)) if link & Link.RUNS)
    yield from ((use.user, use.via) for use in uses if not _is_registered_on(index, use.user, node))


def _is_registered_on(index: Index, user: str, node: str) -> bool:
    """`@app.get(...)` puts a view on an application, and does not run what the application is made of."""
    if kind_of(index, node) != Kind.VARIABLE or not (found := index.definition(user)) or not found.decorators:
        return False
    return any(node in decorator.receiver.symbols for decorator in code_of(index, user).decorators)


def _entries(index: Index, node: str) -> Iterator[tuple[str, str, Place]]:
    for endpoint in routes_of(index, node):
        yield "route", endpoint.label, Place(endpoint.path, endpoint.line, endpoint.view)
    place, owner = place_of(index, node), owner_of(index, node)
    yield from (("task", task.key, place) for task in registered(index, node, Declares.TASK))
    for command in registered(index, node, Declares.COMMAND) or registered(index, owner or node, Declares.COMMAND):
        yield "command", command.key, place_of(index, owner or node)
    for entry in entry_points(index):
        if entry.group == SCRIPTS and entry.node == node:
            yield "script", entry.name, place
    if name_of(node) == MAIN or (
        path_of(node).endswith("/__main__.py") and kind_of(index, node) in (Kind.MODULE, Kind.STATEMENT)
    ):
        yield "script", f"python -m {place.symbol.removesuffix('.__main__')}", place
