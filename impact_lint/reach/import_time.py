"""The side effects of some code: the imports that run it, and the state that it writes."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from impact_lint.graph.nodes import FOREIGN_STATE, WRITERS, Link, breadth_first, node_of, path_of, short_name
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind


class ImportTime(NamedTuple):
    modules: set[str]
    """The modules whose import runs the code."""
    state: set[str]
    """The variables that it may write. For a library's state, the modules whose import runs the code instead."""


def at_import(index: Index, nodes: Collection[str]) -> ImportTime:
    defined = (node for node in nodes if (found := index.symbol(node)) and found.kind in (Kind.CLASS, Kind.VARIABLE))
    modules, names = {node_of(path_of(node)) for node in defined}, index.numbering.names
    pending = list(map(index.numbering.find, nodes))
    own, seen, test_files = set(pending), set(pending), index.layout.test_files
    used: dict[int, list[int]] = defaultdict(list)
    started: dict[int, list[str]] = defaultdict(list)
    called: list[int] = []
    for node in pending:
        for source, link, gate in index.adjacency.users(node):
            if link & Link.AT_IMPORT:
                modules.add(names[source])
                started[node].append(names[source])
                called += [node] if link & Link.CALLS else []
            elif link == Link.USES and not gate:
                used[source].append(node)
                if source not in seen:
                    seen.add(source)
                    # pytest calls a test function, and no import does.
                    if not (path_of(user := names[source]) in test_files and short_name(user).startswith("test")):
                        pending.append(source)
    running = set(breadth_first(called, used.__getitem__))
    # Decorating a function at import does not run its body.
    evaluated = {node for node in own & started.keys() if not _is_function(index, names[node])}
    state = _written(index, own, running | evaluated)
    if FOREIGN_STATE in state:
        state = state - {FOREIGN_STATE} | {module for node in (*called, *own) for module in started.get(node, ())}
    return ImportTime(modules, state)


def _is_function(index: Index, node: str) -> bool:
    found = index.symbol(node)
    return found is not None and found.kind == Kind.FUNCTION


def _written(index: Index, own: set[int], early_code: set[int]) -> set[str]:
    """What `early_code` writes at import, directly or through a setter, and the project variables `own` writes."""
    adjacency, names, test_files = index.adjacency, index.numbering.names, index.layout.test_files
    writers = {writer for writer, _, _ in adjacency.users(index.numbering.find(WRITERS))}
    early = writers & early_code
    early |= {one for one in writers if early_code and any(user in early_code for user, _, _ in adjacency.users(one))}
    # A test's own writes matter only to the tests after it, which have edges to it.
    late = {writer for writer in writers & own if path_of(names[writer]) not in test_files}
    arcs = (arc for path in {path_of(names[node]) for node in early | late} for arc in adjacency.of_file(path).arcs())
    return {
        names[target]
        for source, target, link, _ in arcs
        if (link & Link.WRITES and source in early) or (link == Link.WRITES and source in late)
    } - {WRITERS}
