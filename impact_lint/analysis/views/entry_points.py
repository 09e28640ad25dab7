"""The places from which to start reading a project."""

from collections.abc import Iterator, Sequence

from impact_lint.analysis.naming import container_of
from impact_lint.analysis.public_modules import SCRIPTS, entry_points
from impact_lint.analysis.surface import is_public
from impact_lint.analysis.views.calls import call_sites
from impact_lint.analysis.views.measures import symbols_in
from impact_lint.graph.nodes import ENTRY, Declares, is_member, name_of, path_of, without_instances
from impact_lint.index.index import Index
from impact_lint.reach.callees import callees, targets_of
from impact_lint.syntax.records import MAIN, Kind

_MOST_COMPARED = 100


def main_entry_points(index: Index, files: Sequence[str], count: int) -> list[str]:
    """Scripts first, then routes, then what else a framework starts, then public API; the busiest of each."""
    product = [path for path in files if not index.layout.is_auxiliary(path)] or files
    runnable = symbols_in(index, product, Kind.FUNCTION, Kind.STATEMENT)
    chosen: list[str] = []
    for tier in _tiers(index, product):
        nodes = sorted(
            runnable.keys() & set(tier).difference(chosen), key=lambda node: (-runnable[node].use_count, node)
        )
        calling = [node for node in nodes[:_MOST_COMPARED] if call_sites(index, node)]
        chosen += sorted(calling, key=lambda node: -len(_called_by(index, _called_by(index, {node}))))
        if len(chosen) >= count:
            break
    return chosen[:count]


def _called_by(index: Index, nodes: set[str]) -> set[str]:
    """The nodes, and the project's symbols that they call."""
    sites = (site for node in nodes for site in call_sites(index, node))
    return nodes | {site.callee for site in sites if site.is_resolved and not site.package}


def _tiers(index: Index, files: Sequence[str]) -> Iterator[list[str]]:
    scripts = [entry.node for entry in entry_points(index) if entry.group == SCRIPTS and entry.node]
    yield scripts
    mains = [node for node in symbols_in(index, files, Kind.STATEMENT) if _starts_program(node)]
    yield [node for node in mains if not any(callee.node in scripts for callee in callees(index, node))]
    routes = {route.key for route in index.registrations(Declares.ROUTE)}
    yield _with_methods(index, targets_of(index, routes))
    yield _with_methods(index, targets_of(index, {ENTRY}))
    yield [node for node in symbols_in(index, files, Kind.FUNCTION) if is_public(index, node)]


def _starts_program(node: str) -> bool:
    return name_of(node) == MAIN or f"/{path_of(node)}".endswith("/__main__.py")


def _with_methods(index: Index, nodes: set[str]) -> list[str]:
    named = set(map(without_instances, nodes))
    paths = sorted(index.layout.modules.keys() & set(map(path_of, named)))
    functions = symbols_in(index, paths, Kind.FUNCTION)
    return [node for node in functions if node in named or (is_member(node) and container_of(node) in named)]
