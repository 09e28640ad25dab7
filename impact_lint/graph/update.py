"""Brings an index from one state of the files to another, doing only the work that the difference needs."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from impact_lint.facts.extract import extract, extract_template, refuse
from impact_lint.facts.records import FileFacts
from impact_lint.graph.adjacency import Batch
from impact_lint.graph.frameworks import registry
from impact_lint.graph.index import Index
from impact_lint.graph.invalidation import files_to_relink
from impact_lint.graph.linker import Linker
from impact_lint.graph.linking import link_file
from impact_lint.graph.nodes import FIXED_NODES
from impact_lint.graph.workers import FEWEST_FILES, map_chunks
from impact_lint.source.discovery import is_analysed
from impact_lint.source.layout import Layout, build_layout, shapes_layout
from impact_lint.source.recursion import deep_recursion
from impact_lint.source.trees import DiskTree
from impact_lint.store.database import StaleCacheError
from impact_lint.store.table import encode

_SPARE_FACTS = 1000


class _Linked(NamedTuple):
    """One file's rows, encoded by the worker that made them."""

    path: str
    links: bytes | None = None
    outline: bytes | None = None
    reads: bytes | None = None
    problem: str = ""


def update(old: Index, new: Index) -> None:
    """`new` starts as a copy of `old`'s tables, with a tree of its own."""
    keys, state = new.tree.keys, new.tables.state
    changed = {path for path, key in keys.items() if old.keys.get(path) != key} | (old.keys.keys() - keys.keys())
    state.put("keys", keys)
    new.keys = keys
    if keys.keys() != old.keys.keys() or any(map(shapes_layout, changed)) or not old.shape:
        new.layout = build_layout(new.tree, new.settings)
        state.put("layout", new.layout.to_plain())
    else:
        new.layout = old.layout
    changed = set(filter(is_analysed, changed))
    _extract_missing(new, sorted(changed & keys.keys()))
    with deep_recursion():
        is_comparable = old.shape and _same_configuration(old.layout, new.layout)
        dirty = files_to_relink(old, new, changed, max(len(keys) // 5, FEWEST_FILES)) if is_comparable else None
        if dirty is None:
            _link_everything(new)
        else:
            _relink(old, new, sorted(dirty))
    if new.is_saved_state:
        _drop_old_facts(new, len(changed) if old.shape else 0)


def _same_configuration(before: Layout, after: Layout) -> bool:
    entry_points = [[found.entry_points for found in layout.distributions] for layout in (before, after)]
    return before.pytest_configs == after.pytest_configs and entry_points[0] == entry_points[1]


def _extract_missing(index: Index, paths: list[str]) -> None:
    facts = index.tables.facts
    if len(paths) >= FEWEST_FILES:
        facts.load_all()
    missing = list({index.facts_key(path): path for path in paths if not facts.blob(index.facts_key(path))}.values())
    index.tree.prefetch(missing)
    for extracted in map_chunks(partial(_extract_chunk, index), missing):
        for path, blob in extracted:
            facts.put_blob(index.facts_key(path), blob)


def _extract_chunk(index: Index, paths: Sequence[str]) -> list[tuple[str, bytes]]:
    return [(path, encode(_extract(index, path).to_plain())) for path in paths]


def _extract(index: Index, path: str) -> FileFacts:
    try:
        content = index.tree.read(path)
    except OSError as error:
        return refuse(b"", f"cannot be read ({error.strerror}); fix its permissions, or add it to `exclude`")
    if isinstance(index.tree, DiskTree) and not index.tree.still_has(path, content):
        # Kept under the old content's key, these facts would come back whenever that content does.
        raise StaleCacheError(f"{path} keeps changing while it is read. Run again when it is saved.")
    if len(content) > (limit := index.settings.max_file_bytes):
        return refuse(content, f"is over the limit of {limit:,} bytes; raise `max_file_bytes`, or add it to `exclude`")
    return extract(content, registry.WATCHED_CALLS) if path.endswith(".py") else extract_template(content)


def _link_chunk(index: Index, paths: Sequence[str]) -> tuple[Batch, list[_Linked]]:
    files = []

    def edges_of(path: str) -> Mapping[tuple[str, str, int, str], int]:
        linker = link_file(index.resolver, index.settings, path) if path in index.keys else None
        files.append(_rows_of(linker) if linker else _Linked(path))
        return linker.edges if linker else {}

    return Batch.of((path, edges_of(path)) for path in paths), files


def _rows_of(linker: Linker) -> _Linked:
    links = linker.tests, list(map(tuple, linker.routes)), linker.imports
    outline = linker.facts.symbol_columns(), linker.facts.line_count
    reads = linker.scope.reads.encode()
    return _Linked(linker.path, encode(links), encode(outline), encode(reads), linker.facts.problem)


def _keep(index: Index, files: list[_Linked], problems: dict[str, str]) -> None:
    for linked in files:
        index.tables.links.put_blob(linked.path, linked.links)
        index.tables.outlines.put_blob(linked.path, linked.outline)
        index.tables.reads.put_blob(linked.path, linked.reads)
        if linked.problem:
            problems[linked.path] = linked.problem


def _link_everything(index: Index) -> None:
    tables = index.tables
    tables.facts.load_all()
    for name in vars(tables).keys() - {"state", "facts", "results"}:
        getattr(tables, name).clear()
    index.numbering.take(FIXED_NODES)
    index.relinked = paths = list(filter(is_analysed, index.keys))
    problems: dict[str, str] = {}

    def batches() -> Iterator[Batch]:
        for batch, files in map_chunks(partial(_link_chunk, index), paths):
            _keep(index, files, problems)
            yield batch

    index.adjacency.fill(batches())
    tables.state.put("problems", problems)
    index.journal.clear()
    _reshape(index, has_other_imports=True)


def _relink(old: Index, new: Index, paths: list[str]) -> None:
    new.relinked = relinked = set(paths)
    problems = {path: why for path, why in (old.tables.state.get("problems") or {}).items() if path not in relinked}
    batch, files = _link_chunk(new, paths)
    _keep(new, files, problems)
    arcs = new.adjacency.replace(batch)
    new.tables.state.put("problems", problems)
    has_other_imports = new.layout is not old.layout or _imports(old, paths) != _imports(new, paths)
    if arcs or has_other_imports or _declared(old, paths) != _declared(new, paths):
        new.journal.note(old.shape, arcs)
        _reshape(new, has_other_imports=has_other_imports)


def _imports(index: Index, paths: list[str]) -> set[tuple[str, str, bool]]:
    return {(path, imported, is_for_types) for path in paths for imported, _, is_for_types in index.links(path).imports}


def _declared(index: Index, paths: list[str]) -> list[object]:
    """A symbol may come or go with no edge, and so may a file's problem."""
    unread = (index.tables.state.get("problems") or {}).keys()
    return [(path in unread, [symbol[:2] for symbol in index.outline(path).symbols.values()]) for path in paths]


def _reshape(index: Index, *, has_other_imports: bool) -> None:
    index.tables.state.put("shape", shape := os.urandom(8).hex())
    if has_other_imports:
        index.tables.state.put("import shape", shape)


def _drop_old_facts(index: Index, newly_stale: int) -> None:
    """Facts of other revisions speed up branch switches, until there are more of them than current ones."""
    stale = (index.tables.state.get("stale facts") or 0) + newly_stale
    if stale > len(index.keys) + _SPARE_FACTS:
        for key in index.tables.facts.keys() - set(map(index.facts_key, index.keys)):
            index.tables.facts.put_blob(key, None)
        stale = 0
    index.tables.state.put("stale facts", stale)
