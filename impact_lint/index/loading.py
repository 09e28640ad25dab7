"""Opens the index of the disk, and derives those of revisions and buffers from it."""

import os
import sys
import zlib
from collections.abc import Callable, Mapping
from functools import cache

from impact_lint.index.index import Index, Tables
from impact_lint.index.unlisted import imported_unlisted
from impact_lint.source.discovery import listing_files
from impact_lint.source.root import CACHE_FOLDER
from impact_lint.source.settings import Settings, load_settings
from impact_lint.source.trees import BufferTree, DiskTree, GitTree, RevisionTree, Scan, Tree
from impact_lint.store.database import Database
from impact_lint.store.table import checksum_of

_MOST_ROUNDS = 5
_ENGINE_PACKAGES = (
    "source", "syntax", "store", "graph", "resolve", "link", "frameworks", "index", "reach", "analysis", "rules",
)  # fmt: skip
"""Those whose results the cache holds."""


def open_index(root: str, previous: Index | None = None) -> Index:
    """The index of the files as they are now. `previous` is handed back if nothing has changed."""
    settings = load_settings(root)
    with listing_files(root) as listing:
        if previous is not None and previous.settings == settings and isinstance(previous.tree, DiskTree):
            tree = DiskTree(root, settings, previous.tree.scan, listing, _load_updater)
            if (
                tree.keys == previous.tree.keys
                and tree.scan.listing == previous.tree.scan.listing
                and _is_whole(previous)
            ):
                return previous
        database = _open_cache(root, settings)
        tables = Tables.of(database)
        scan, keys = Scan(*tables.state.get("scan") or ()), tables.state.get("keys")
        tree = DiskTree(root, settings, scan, listing, _load_updater)
    index = Index(root, settings, tree, database, tables, is_saved_state=True)
    if keys == tree.keys and scan == tree.scan and _is_whole(index):
        return index
    # Whoever gets the lock first does the work; parallel runs wait, and then find it done.
    with database.writing(wait=keys != tree.keys or not _is_whole(index)) as writer:
        if database.refresh():
            index = Index(root, settings, tree, database, Tables.of(database), is_saved_state=True)
        index = _advance(index, tree, index.settings, is_saved_state=True)
        tried = [list(tree.unlisted)]
        while (unlisted := imported_unlisted(index)) not in tried:
            tried.append(unlisted)
            tree = tree.with_unlisted(unlisted)
            index = _settled(_stepped(index, tree))
        index.tables.state.put("scan", tuple(tree.scan))
        for table in vars(index.tables).values():
            table.save(writer)
    return index


def _is_whole(index: Index) -> bool:
    return imported_unlisted(index) == list(index.tree.unlisted)


def _open_cache(root: str, settings: Settings) -> Database:
    return Database(os.path.join(root, CACHE_FOLDER), _cache_name(settings))


def index_at(index: Index, tree: Tree, settings: Settings | None = None) -> Index:
    """The index of another state of the project. Only what differs is read, and only facts are saved."""
    tree = RevisionTree(tree, index.tree) if isinstance(tree, GitTree) else tree
    derived = _advance(index, tree, settings or index.settings, is_saved_state=False)
    if not isinstance(tree, BufferTree) and derived.tables.facts.has_unsaved:
        with index.database.writing(wait=False) as writer:
            derived.tables.facts.save(writer)
    return derived


def with_buffers(index: Index, buffers: Mapping[str, bytes]) -> Index:
    tree = BufferTree(index.tree, buffers)
    return index if tree.keys == index.keys else index_at(index, tree)


def _advance(index: Index, tree: Tree, settings: Settings, *, is_saved_state: bool) -> Index:
    advanced = Index(index.root, settings, tree, index.database, index.tables.fork(), is_saved_state)
    is_same = tree.keys == index.keys and index.layout.unlisted == set(tree.unlisted) and settings == index.settings
    if not is_same or not index.shape:
        _load_updater()(index, advanced)
    return _settled(advanced)


def _settled(index: Index) -> Index:
    """An edit of `sys.path` changes what imports mean, which may reveal another."""
    for _ in range(_MOST_ROUNDS):
        if index.is_laid_out:
            break
        index = _stepped(index, index.tree)
    return index


def _stepped(index: Index, tree: Tree) -> Index:
    """Goes on with the same tables, whose unsaved changes so add up."""
    old = Index(index.root, index.settings, index.tree, index.database, index.tables.fork(), is_saved_state=False)
    new = Index(index.root, index.settings, tree, index.database, index.tables, index.is_saved_state)
    _load_updater()(old, new)
    new.relinked = {*index.relinked, *new.relinked}
    return new


def _load_updater() -> Callable[[Index, Index], None]:
    """The parser, the linker and the frameworks, which a warm run does without."""
    from impact_lint.index.update import update

    return update


def _cache_name(settings: Settings) -> str:
    """Another interpreter, release or set of settings has a file of its own."""
    shaping = (settings.source_roots, settings.tests, settings.kind, settings.entry_points, settings.edges)
    checksum = checksum_of((shaping, settings.max_file_bytes), _engine_checksum())
    return f"py{sys.version_info.major}{sys.version_info.minor}-{checksum:08x}"


@cache
def _engine_checksum() -> int:
    """Of the engine's own source, so that no upgrade or local patch meets an older cache."""
    package = os.path.dirname(os.path.dirname(__file__))
    checksum = 0
    for name in _ENGINE_PACKAGES:
        for folder, inner, files in os.walk(os.path.join(package, name)):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            for path in sorted(f"{folder}/{file}" for file in files if file.endswith(".py")):
                with open(path, "rb", buffering=0) as file:
                    checksum = zlib.crc32(file.readall(), checksum)
    return checksum
