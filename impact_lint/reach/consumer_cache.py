"""Caches the consumer files of many targets, and updates them incrementally.

A changed edge can only affect whether the few files upstream of it consume the few targets downstream of it. Only
those pairs are measured again.
"""

from collections import Counter
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from impact_lint.graph.adjacency import EdgeFilter
from impact_lint.graph.nodes import Arc, Link, attribute_hub, attribute_of, family_hub, path_of
from impact_lint.index.index import Index
from impact_lint.reach.consumer_graph import ConsumerGraph, file_positions
from impact_lint.reach.forward_search import ForwardSearch, surely_consumes

_LEAST_EFFORT = 3000
"""A result that read fewer nodes than this is not worth caching."""


class _Radii(NamedTuple):
    shape: str
    imports: str
    """`Index.import_shape`, if the edge filter depends on it."""
    effort: int
    positions: dict[str, int]
    files: dict[str, int]
    """For each target, the bits of its consumer files."""


def count_consumer_files(
    index: Index, name: str, targets: Collection[str], depth: int | None, counts: EdgeFilter | None = None
) -> dict[str, int]:
    """Counts each target's consumer files, leaving out zeros. A target is a symbol or module with its members.

    Callers that share a cache `name` must use the same depth and the same edge filter.
    """
    imports = index.import_shape if counts and counts.cut_off else ""
    stored = (plain := index.tables.results.peek(name)) and _Radii(*plain)
    radii = _updated(index, stored, depth, counts) if stored and stored.imports == imports else None
    radii = radii or _Radii(index.shape, imports, 0, file_positions(index, counts), {})
    graph = ConsumerGraph(index, counts, radii.positions)
    known = radii.files | graph.files_of([target for target in targets if target not in radii.files], depth)
    files = {target: known.get(target, 0) for target in targets}
    if (effort := max(radii.effort, graph.effort)) >= _LEAST_EFFORT and index.is_saved_state:
        index.tables.results.put(name, tuple(radii._replace(effort=effort, files=files)))
    return {target: bits.bit_count() for target, bits in files.items() if bits}


def _updated(index: Index, radii: _Radii, depth: int | None, counts: EdgeFilter | None) -> _Radii | None:
    changed = set[Arc]() if radii.shape == index.shape else index.journal.since(radii.shape)
    if changed is None:
        return None
    old, further = radii.positions, depth and depth - 1
    # A file keeps its bit while it counts.
    unused = count(max(old.values(), default=0) + 1)
    positions = {path: old[path] if path in old else next(unused) for path in file_positions(index, counts)}
    moved, every_position = old.keys() ^ positions.keys(), old | positions
    changed |= {arc for path in moved for arc in index.adjacency.of_file(path).arcs()}
    uses = [(user, used) for user, used, link, _ in changed if surely_consumes(link)]
    answers = _changed_answers(index, changed)

    ahead = ForwardSearch(index, radii.effort).from_used({used for _, used in uses + answers}, further)
    if ahead is None:
        return None
    homes = set(map(path_of, map(index.numbering.names.__getitem__, ahead)))
    targets = [target for target in radii.files if path_of(target) in homes]
    graph = ConsumerGraph(index, counts, every_position)
    behind = graph.files_behind({user for user, _ in uses}, {proxy for proxy, _ in answers}, further)

    among = ForwardSearch(index, radii.effort).from_files(behind, depth)
    found = ConsumerGraph(index, counts, positions, among).files_of(targets, depth)
    redone = sum(1 << every_position[path] for path in behind)
    files = {target: radii.files[target] & ~redone | found.get(target, 0) & redone for target in targets}
    return radii._replace(shape=index.shape, positions=positions, files=radii.files | files)


def _changed_answers(index: Index, changed: set[Arc]) -> list[tuple[int, int]]:
    """Pairs of a hub or dispatch and a definition that it may have begun or ceased to resolve to for certain."""
    names, find = index.numbering.names, index.numbering.find
    families = Counter(target for _, target, link, _ in changed if link & Link.FAMILY)

    def is_or_was_sure(hub: int) -> bool:
        family = find(family_hub(attribute_of(names[hub])))
        return index.adjacency.count_users(family) - families[family] <= 1

    hubs = [find(attribute_hub(attribute_of(names[family]))) for family in families]
    answers = [(hub, target) for hub in hubs if is_or_was_sure(hub) for target, _ in index.adjacency.answers(hub)]
    return answers + [
        (proxy, target)
        for proxy, target, link, _ in changed
        if link & Link.FREE and (not link & Link.GUESS or is_or_was_sure(proxy))
    ]
