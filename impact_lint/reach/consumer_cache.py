"""Keeps the stored radii of many targets in step with the graph.

An edge that comes or goes can change only whether the few files behind it consume the few targets ahead of it. Those
pairs are measured again, in the part of the graph that those files lead to.
"""

from collections import Counter
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from impact_lint.graph.nodes import Arc, Link, attribute_hub, attribute_of, family_hub, path_of
from impact_lint.index.index import Index
from impact_lint.reach.consumer_graph import ConsumerGraph, file_positions
from impact_lint.reach.edge_filter import EdgeFilter
from impact_lint.reach.forward_search import ForwardSearch, surely_consumes

_LEAST_EFFORT = 3000
"""Radii that took fewer nodes than this are measured again, and not stored."""


class _Radii(NamedTuple):
    shape: str
    imports: str
    """The imports' shape, where that decides which uses count."""
    effort: int
    positions: dict[str, int]
    files: dict[str, int]
    """For each target, the bits of its consumer files."""


def count_consumer_files(
    index: Index, name: str, targets: Collection[str], depth: int | None, counts: EdgeFilter | None = None
) -> dict[str, int]:
    """A target is a symbol or a module, with all that is defined inside it. One with no consumer file is left out.

    What is stored under `name` must be for the same depth, and for uses that count by the same rule.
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
    """Each hub or dispatch, with a definition that may have begun or ceased to answer it for certain."""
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
