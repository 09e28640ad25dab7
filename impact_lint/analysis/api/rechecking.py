"""Incremental comparison with a snapshot: only the modules that may have changed are checked again."""

from collections.abc import Collection, Iterator
from typing import Any

from impact_lint.analysis.api.candidates import outline
from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.differences import Difference, Differences
from impact_lint.analysis.api.snapshot import Snapshot
from impact_lint.graph.nodes import breadth_first, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.source.trees import content_key


def snapshot_differences(snapshot: Snapshot, new: Describer, modules: Collection[str] | None) -> list[Difference]:
    """The cache keeps which modules differed, with the key of every file and the outline of those that were read."""
    index, differences = new.index, Differences(snapshot, new)
    row, valid_for = f"snapshot comparison {sorted(modules or ())}", (snapshot.identity, index.layout.modules)
    stored: Any = index.tables.results.get(row) or (None, {}, {}, [])
    stored_for, keys, outlines, differing = stored
    if stored_for != valid_for:
        edited, outlines, exports = list(index.layout.modules), {}, snapshot.exports
    else:
        edited = [path for path in index.layout.modules if keys[path] != index.keys[path]]
        reshaped = [path for path in edited if path not in outlines or outlines[path] != _digest(new, path)]
        candidates = {*differing, *(index.layout.modules[path] for path in _dependents(index, reshaped))}
        exports = [export for export in snapshot.exports if export.module in candidates]
    found = differences.of(exports)
    if edited:
        kept = {path: outlines[path] for path in outlines.keys() - set(edited)}
        kept |= {path: _digest(new, path) for path in new.files_read - kept.keys()}
        index.tables.results.put(row, (valid_for, index.keys, kept, sorted(differences.differing_modules)))
    return found


def _digest(describer: Describer, path: str) -> str:
    return content_key(ascii(outline(describer, path)).encode())


def _dependents(index: Index, paths: list[str]) -> Iterator[str]:
    """The files, and the source files that import them at any depth."""
    sources = index.layout.modules.keys() - index.layout.test_files
    return breadth_first(paths, lambda path: {path_of(user) for user, _, _ in index.users(node_of(path))} & sources)
