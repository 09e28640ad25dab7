"""What a symbol calls, level by level, and how it reaches another."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from grimp import ImportGraph

from impact_lint.analysis.evidence import Answer, Problem, place_of, unread_files
from impact_lint.analysis.targets import Target
from impact_lint.analysis.views.calls import OutgoingCall, call_sites, every_use, starting_points
from impact_lint.analysis.views.cycles import strong_components
from impact_lint.errors import ImpactLintError
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Flag


@dataclass
class Call:
    symbol: str
    path: str | None
    """Where it is defined; None outside the project."""
    line: int | None
    called_at: str | None
    """`path:line` of the first call; None where the tree starts."""
    is_async: bool = False
    package: str | None = None
    """The third-party or standard-library package that defines it."""
    is_third_party: bool = False
    is_possible: bool = False
    """Only its name links it to the caller. It is not followed."""
    is_cycle: bool = False
    is_repeat: bool = False
    """Its own calls stand elsewhere in the tree."""
    at_depth_limit: bool = False
    """It makes calls, which lie beyond the depth."""
    calls: list["Call"] = field(default_factory=list)


@dataclass(frozen=True)
class TraceSummary:
    symbols: int
    """The project's symbols that are called."""
    files: int
    levels: int
    async_calls: int
    third_party_packages: list[str]
    cycles: int
    at_depth_limit: int


@dataclass(frozen=True)
class Trace(Answer):
    symbol: str
    depth: int | None
    calls: list[Call]
    """One tree for a function; one for each function of a class or module."""
    summary: TraceSummary
    to: str | None
    chain: list[Call]
    """The fewest calls, at any depth, that lead to `to`. Empty when none do."""
    problems: list[Problem]


def trace(index: Index, start: Target, depth: int | None, goal: Target | None) -> Trace:
    if start.kind in ("folder", "template"):
        raise ImpactLintError(f"{start.name} is a {start.kind}. Name a function, a class or a module to trace.")
    roots = {node: _call(index, OutgoingCall(node), None) for node in starting_points(index, start)}
    levels = _grow(index, roots, depth)
    trees = list(roots.values())
    chain = _chain(index, list(roots), set(goal.nodes)) if goal else []
    return Trace(
        start.name, depth, trees, _summary(trees, levels), goal.name if goal else None, chain, unread_files(index)
    )


def _call(index: Index, site: OutgoingCall, caller: str | None) -> Call:
    called_at = f"{path_of(caller)}:{site.line}" if caller else None
    if site.package:
        return Call(site.callee, None, None, called_at, package=site.package, is_third_party=site.is_third_party)
    place, definition = place_of(index, site.callee), index.symbol(site.callee)
    is_async = bool(definition and definition.flags & Flag.ASYNC)
    return Call(place.symbol, place.path, place.line, called_at, is_async, is_possible=not site.is_resolved)


def _grow(index: Index, roots: dict[str, Call], depth: int | None) -> int:
    """Expands each symbol once, where it is nearest to a root. Returns the number of levels."""
    placed, frontier, level = set(roots), roots, 0
    followed: list[tuple[str, str]] = []
    repeats: list[tuple[str, str, Call]] = []
    while level != depth and any(call_sites(index, node) for node in frontier):
        level += 1
        following = {}
        for caller, parent in frontier.items():
            for site in call_sites(index, caller):
                parent.calls.append(call := _call(index, site, caller))
                if site.package or not site.is_resolved:
                    continue
                followed.append((caller, site.callee))
                if site.callee in placed:
                    repeats.append((caller, site.callee, call))
                else:
                    placed.add(site.callee)
                    following[site.callee] = call
        frontier = following
    for node, call in frontier.items():
        call.at_depth_limit = bool(call_sites(index, node))
    loop_of = _loops(followed)
    for caller, callee, call in repeats:
        call.is_cycle = loop_of.get(caller, caller) == loop_of.get(callee, callee)
        if call_sites(index, callee) and not call.is_cycle:
            call.at_depth_limit, call.is_repeat = callee in frontier, callee not in frontier
    return level


def _loops(calls: list[tuple[str, str]]) -> dict[str, str]:
    """For each symbol in a call cycle, a label for its strongly connected component."""
    nodes = sorted({node for pair in calls for node in pair})
    names = {node: f"n{position}" for position, node in enumerate(nodes)}
    graph = ImportGraph()
    for caller, callee in calls:
        graph.add_import(importer=names[caller], imported=names[callee])
    loops = {name: component[0] for component in strong_components(graph, names.values()) for name in component}
    return {node: loops[name] for node, name in names.items() if name in loops}


def _chain(index: Index, roots: list[str], goals: set[str]) -> list[Call]:
    """The shortest chain of resolved calls; failing that, one that may use matches by name."""
    for follows_names in (False, True):
        steps: dict[str, tuple[OutgoingCall, str | None]] = {node: (OutgoingCall(node), None) for node in roots}
        frontier = list(roots)
        for caller in frontier:
            for site in every_use(index, caller):
                if not (site.is_resolved or follows_names):
                    continue
                if site.callee in goals:
                    return [*reversed(list(_back_from(index, steps, caller))), _call(index, site, caller)]
                if site.callee not in steps:
                    steps[site.callee] = site, caller
                    frontier.append(site.callee)
    return []


def _back_from(index: Index, steps: dict[str, tuple[OutgoingCall, str | None]], node: str | None) -> Iterator[Call]:
    while node:
        site, node = steps[node]
        yield _call(index, site, node)


def _summary(trees: list[Call], levels: int) -> TraceSummary:
    calls = [call for tree in trees for call in tree.calls]
    for call in calls:
        calls.extend(call.calls)
    own = [call for call in calls if call.path and not call.is_possible]
    return TraceSummary(
        len({call.symbol for call in own}),
        len({call.path for call in own}),
        levels,
        len({call.symbol for call in own if call.is_async}),
        sorted({call.package for call in calls if call.package and call.is_third_party}),
        sum(call.is_cycle for call in calls),
        len({call.symbol for call in calls if call.at_depth_limit}),
    )
