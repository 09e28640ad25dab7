"""Brings an index from one state of the files to another, doing only the work that the difference needs."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from impact_lint.frameworks.registry import FRAMEWORKS
from impact_lint.graph.adjacency import Batch
from impact_lint.graph.nodes import FIXED_NODES, Link, node_of
from impact_lint.index.index import Index
from impact_lint.index.invalidation import files_to_relink
from impact_lint.index.workers import FEWEST_FILES, map_chunks
from impact_lint.link.files import link_file
from impact_lint.link.linker import Linker
from impact_lint.source.file_kinds import NOTEBOOK, PYTHON, TEMPLATE, is_python, kind_of_file
from impact_lint.source.layout import Layout
from impact_lint.source.layout_building import build_layout, shapes_layout
from impact_lint.source.recursion import deep_recursion
from impact_lint.source.trees import DiskTree
from impact_lint.store.database import StaleCacheError
from impact_lint.store.table import encode
from impact_lint.syntax.builder import PlainFacts, may_edit_import_path
from impact_lint.syntax.extract import extract, extract_text, refuse
from impact_lint.syntax.notebooks import notebook_source

_FILES_KEPT = 25
_SUMMED_UP = {
    "problems": "problem", "unresolved": "unresolved", "path edits": "path_edits", "read whole": "read_whole",
    "registrations": "registrations",
}  # fmt: skip
"""The row of the state that holds each field of all files' notes."""
_SPARE_FACTS = 1000


class _Notes(NamedTuple):
    problem: str = ""
    unresolved: Sequence[tuple[int, str, str]] = ()
    sought: Sequence[str] = ()
    path_edits: Sequence[str] = ()
    read_whole: Sequence[str] = ()
    registrations: Sequence[str] = ()
    """Their kinds, outside the tests."""


class _Linked(NamedTuple):
    """One file's rows, encoded by the worker that made them."""

    path: str
    links: bytes | None = None
    outline: bytes | None = None
    reads: bytes | None = None
    notes: _Notes = _Notes()


def update(old: Index, new: Index) -> None:
    """`new` starts as a copy of `old`'s tables, with a tree of its own. Its layout has `old`'s edits of `sys.path`."""
    keys, state = new.tree.keys, new.tables.state
    changed = {path for path, key in keys.items() if old.keys.get(path) != key} | (old.keys.keys() - keys.keys())
    state.put("keys", keys)
    new.keys = keys
    is_settled = old.shape and old.settings == new.settings and old.is_laid_out and keys.keys() == old.keys.keys()
    if (
        is_settled
        and old.layout.unlisted == set(new.tree.unlisted)
        and not any(map(partial(shapes_layout, old.layout), changed))
    ):
        new.layout = old.layout
    else:
        _lay_out(new, old.path_edits)
    editors = _extract_missing(new, sorted(changed & keys.keys()))
    with deep_recursion():
        if editors and not old.shape:
            # Finding these edits first spares a second round of linking.
            probe = Index(new.root, new.settings, new.tree, new.database, new.tables.fork(), is_saved_state=False)
            edits = {
                path: link_file(probe.resolver.scope(path), new.settings, FRAMEWORKS).references.path_edits
                for path in editors
            }
            _lay_out(new, {path: sorted(patterns) for path, patterns in edits.items() if patterns})
        is_comparable = old.shape and _same_configuration(old.layout, new.layout)
        dirty = files_to_relink(old, new, changed, max(len(keys) // 5, FEWEST_FILES)) if is_comparable else None
        if dirty is None:
            _link_everything(new)
        else:
            _relink(old, new, sorted(dirty))
    if new.is_saved_state:
        _drop_old_facts(new, len(changed) if old.shape else 0)


def _lay_out(index: Index, path_edits: dict[str, list[str]]) -> None:
    index.layout = build_layout(index.tree, index.settings, path_edits)
    index.tables.state.put("layout", index.layout.to_plain())
    index.tables.state.put("path edits of the layout", path_edits)


def _same_configuration(before: Layout, after: Layout) -> bool:
    def shaping(layout: Layout) -> tuple[object, ...]:
        named = [(found.entry_points, found.build_symbols) for found in layout.distributions]
        libraries = layout.requirements & layout.import_roots.keys()
        return named, layout.pytest_configs, layout.aliases, layout.shared_namespaces, libraries

    return shaping(before) == shaping(after)


def _extract_missing(index: Index, paths: list[str]) -> list[str]:
    """Gives those of the newly read files that may edit `sys.path`."""
    facts = index.tables.facts
    if len(paths) >= FEWEST_FILES:
        facts.load_all()
    missing = list({index.facts_key(path): path for path in paths if not facts.blob(index.facts_key(path))}.values())
    index.tree.prefetch(missing)
    editors = []
    for extracted in map_chunks(partial(_extract_chunk, index), missing):
        for path, blob, edits_path in extracted:
            facts.put_blob(index.facts_key(path), blob)
            editors += [path] if edits_path else []
    return sorted(editors)


def _extract_chunk(index: Index, paths: Sequence[str]) -> list[tuple[str, bytes, bool]]:
    read = ((path, _extract(index, path)) for path in paths)
    return [(path, encode(facts), may_edit_import_path(facts)) for path, facts in read]


def _extract(index: Index, path: str) -> PlainFacts:
    kind, limit = kind_of_file(path), index.settings.max_file_bytes
    try:
        content = index.tree.read(path)
    except OSError as error:
        problem = f"cannot be read ({error.strerror}); make it readable, or add it to `exclude`"
        return refuse(b"", problem) if kind in (PYTHON, NOTEBOOK, TEMPLATE) else extract_text(b"", is_template=False)
    if isinstance(index.tree, DiskTree) and not index.tree.still_has(path, content):
        # Kept under the old content's key, these facts would come back whenever that content does.
        raise StaleCacheError(f"{path} keeps changing while it is read. Run again when it is saved.")
    if kind != TEMPLATE and not is_python(path, content):
        return extract_text(content if len(content) <= limit else b"", is_template=False)
    try:
        content = notebook_source(content) if kind == NOTEBOOK else content
    except ValueError as error:
        return refuse(content, f"cannot be read as a notebook ({error}); save it again, or add it to `exclude`")
    if len(content) > limit:
        return refuse(content, f"is over the limit of {limit:,} bytes; raise `max_file_bytes`, or add it to `exclude`")
    return extract_text(content, is_template=True) if kind == TEMPLATE else extract(content)


def _link_chunk(index: Index, paths: Sequence[str]) -> tuple[Batch, list[_Linked]]:
    files = []

    def edges_of(path: str) -> Mapping[tuple[str, str, int, str], int]:
        linker = link_file(index.resolver.scope(path), index.settings, FRAMEWORKS) if path in index.keys else None
        files.append(_rows_of(linker) if linker else _Linked(path))
        if len(files) % _FILES_KEPT == 0:
            # Few files are needed again once their neighbours are linked.
            for linked in files[-2 * _FILES_KEPT : -_FILES_KEPT]:
                index.release(linked.path)
        return linker.edges if linker else {}

    return Batch.of((path, edges_of(path)) for path in paths), files


def _rows_of(linker: Linker) -> _Linked:
    own = linker.unresolved, sorted(linker.sought), sorted(linker.references.path_edits)
    kinds = sorted({found.kind for found in linker.registrations if not linker.is_test})
    notes = _Notes(linker.facts.problem, *own, linker.scope.reads.read_whole(), kinds)
    links = linker.tests, list(map(tuple, linker.registrations)), linker.imports, *own
    outline = linker.facts.symbol_columns(), linker.facts.line_count
    reads = linker.scope.reads.encode()
    return _Linked(linker.path, encode(links), encode(outline), encode(reads), notes)


def _keep(index: Index, files: list[_Linked], notes: dict[str, _Notes]) -> None:
    for linked in files:
        index.tables.links.put_blob(linked.path, linked.links)
        index.tables.outlines.put_blob(linked.path, linked.outline)
        index.tables.reads.put_blob(linked.path, linked.reads)
        notes[linked.path] = linked.notes


def _sum_up(old: Index | None, new: Index, notes: dict[str, _Notes]) -> None:
    """Keeps in one row each what every question needs to know of all files."""
    for row, field in _SUMMED_UP.items():
        earlier = (old.tables.state.get(row) or {}) if old else {}
        fresh = {path: getattr(found, field) for path, found in notes.items()}
        if not old or any((earlier.get(path) or None) != (value or None) for path, value in fresh.items()):
            new.tables.state.put(row, {path: value for path, value in sorted((earlier | fresh).items()) if value})
    sought = Counter(old.sought if old else {})
    for path, found in notes.items():
        sought.subtract(old.links(path).sought if old and path not in old.layout.unlisted else ())
        sought.update(found.sought if path not in new.layout.unlisted else ())
    if not old or +sought != old.sought:
        new.tables.state.put("sought", dict(+sought))


def _link_everything(index: Index) -> None:
    tables = index.tables
    tables.facts.load_all()
    for name in vars(tables).keys() - {"state", "facts", "results"}:
        getattr(tables, name).clear()
    index.numbering.take(FIXED_NODES)
    index.relinked = paths = list(index.keys)
    notes: dict[str, _Notes] = {}

    def batches() -> Iterator[Batch]:
        for batch, files in map_chunks(partial(_link_chunk, index), paths):
            _keep(index, files, notes)
            yield batch

    index.adjacency.fill(batches())
    _sum_up(None, index, notes)
    index.journal.clear()
    _reshape(index, has_other_imports=True)


def _relink(old: Index, new: Index, paths: list[str]) -> None:
    new.relinked = set(paths)
    notes: dict[str, _Notes] = {}
    batch, files = _link_chunk(new, paths)
    _keep(new, files, notes)
    arcs = new.adjacency.replace(batch)
    _sum_up(old, new, notes)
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


def add_imports(old: Index, new: Index, imports: list[tuple[str, str, int]]) -> None:
    """Takes another tool's word that some files import others at some lines, and so may use all that those define."""
    linkers = {path: link_file(new.resolver.scope(path), new.settings, FRAMEWORKS) for path, _, _ in imports}
    for path, imported, line in imports:
        linker = linkers[path]
        linker.imports.append((imported, line, False))
        linker.add(linker.module, node_of(imported), Link.IMPORTS | Link.RUNS, line=line)
        for node in new.symbols(imported):
            linker.add(linker.module, node, Link.USES, line=line)
    _keep(new, list(map(_rows_of, linkers.values())), {})
    new.journal.note(old.shape, new.adjacency.replace(Batch.of((path, one.edges) for path, one in linkers.items())))
    _reshape(new, has_other_imports=True)
