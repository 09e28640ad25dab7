"""Brings an index from one state of the files to another, doing only the work that the difference needs."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from impact_lint.facts.extract import extract, extract_template, refuse
from impact_lint.facts.records import FileFacts, Kind
from impact_lint.graph.frameworks import registry
from impact_lint.graph.index import Index
from impact_lint.graph.invalidation import files_to_relink
from impact_lint.graph.linking import link_file
from impact_lint.graph.nodes import NO_LINKS, Edge, Links, User, shard_of
from impact_lint.graph.workers import FEWEST_FILES, map_chunks
from impact_lint.source.discovery import is_analysed
from impact_lint.source.layout import Layout, build_layout, shapes_layout
from impact_lint.source.recursion import deep_recursion
from impact_lint.source.trees import DiskTree
from impact_lint.store.database import StaleCacheError
from impact_lint.store.table import encode

_JOURNAL_ENTRIES = 30
_JOURNAL_EDGES = 2000
_SPARE_FACTS = 1000


class _Linked(NamedTuple):
    """One file's rows, encoded by the worker that made them."""

    path: str
    links: bytes | None = None
    symbols: bytes | None = None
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
        state.put("folders", new.layout.folders)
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


def _link(index: Index, path: str) -> tuple[Links, _Linked]:
    links, reads = link_file(index.resolver, index.settings, path)
    plain = links.edges, links.tests, list(map(tuple, links.routes)), links.imports
    facts = index.facts(path)
    symbols = [name for name, found in facts.definitions.items() if found.kind not in (Kind.MODULE, Kind.STATEMENT)]
    return links, _Linked(path, encode(plain), encode(symbols), encode(reads), facts.problem)


def _keep(index: Index, linked: _Linked, problems: dict[str, str]) -> None:
    index.tables.links.put_blob(linked.path, linked.links)
    index.tables.symbols.put_blob(linked.path, linked.symbols)
    index.tables.reads.put_blob(linked.path, linked.reads)
    if linked.problem:
        problems[linked.path] = linked.problem


def _link_everything(index: Index) -> None:
    tables = index.tables
    tables.facts.load_all()
    for table in (tables.links, tables.symbols, tables.reads, tables.users):
        table.clear()
    pieces: dict[str, list[bytes]] = defaultdict(list)
    problems: dict[str, str] = {}
    for files, shards in map_chunks(partial(_link_chunk, index), list(filter(is_analysed, index.keys))):
        for linked in files:
            _keep(index, linked, problems)
        for shard, piece in shards.items():
            pieces[shard].append(piece)
    for shard, gathered in pieces.items():
        tables.users.put(shard, gathered)
    tables.state.put("problems", problems)
    tables.state.put("journal", [])
    _reshape(index)


def _link_chunk(index: Index, paths: Sequence[str]) -> tuple[list[_Linked], dict[str, bytes]]:
    users: dict[str, list[User]] = defaultdict(list)
    files = []
    for path in paths:
        links, linked = _link(index, path)
        files.append(linked)
        for source, target, link, gate, _ in links.edges:
            users[target].append((source, link, gate))
    shards: dict[str, dict[str, list[User]]] = defaultdict(dict)
    for target, found in users.items():
        shards[shard_of(target)][target] = found
    return files, {shard: encode(found) for shard, found in shards.items()}


def _relink(old: Index, new: Index, paths: list[str]) -> None:
    problems = {path: why for path, why in (old.tables.state.get("problems") or {}).items() if path not in paths}
    balance: Counter[tuple[str, str, int, str]] = Counter()
    is_reshaped, has_same_tests = new.layout is not old.layout, True
    for path in paths:
        before = old.links(path)
        after, linked = _link(new, path) if path in new.keys else (NO_LINKS, _Linked(path))
        _keep(new, linked, problems)
        balance.update(edge[:4] for edge in after.edges)
        balance.subtract(edge[:4] for edge in before.edges)
        is_reshaped = is_reshaped or _imported(before) != _imported(after)
        has_same_tests = has_same_tests and sorted(before.tests) == sorted(after.tests)
    removed: list[Edge] = [(*edge, 0) for edge in (-balance).elements()]
    added: list[Edge] = [(*edge, 0) for edge in (+balance).elements()]
    _patch_users(new, removed, added)
    new.tables.state.put("problems", problems)
    if is_reshaped or removed or added:
        is_brief = has_same_tests and len(removed) + len(added) <= _JOURNAL_EDGES
        journal = [*(old.tables.state.get("journal") or ()), (old.shape, removed, added)] if is_brief else []
        new.tables.state.put("journal", journal[-_JOURNAL_ENTRIES:])
        _reshape(new)


def _imported(links: Links) -> set[tuple[str, bool]]:
    return {(path, is_for_types) for path, _, is_for_types in links.imports}


def _patch_users(index: Index, removed: list[Edge], added: list[Edge]) -> None:
    table = index.tables.users
    shards = {name: table.peek(name) or {} for name in {shard_of(edge[1]) for edge in (*removed, *added)}}
    for source, target, link, gate, _ in removed:
        shard = shards[shard_of(target)]
        shard[target].remove((source, link, gate))
        if not shard[target]:
            del shard[target]
    for source, target, link, gate, _ in added:
        shards[shard_of(target)].setdefault(target, []).append((source, link, gate))
    for name, shard in shards.items():
        table.put_blob(name, encode([encode(shard)]) if shard else None)


def _reshape(index: Index) -> None:
    index.tables.state.put("shape", os.urandom(8).hex().encode())


def _drop_old_facts(index: Index, newly_stale: int) -> None:
    """Facts of other revisions speed up branch switches, until there are more of them than current ones."""
    stale = (index.tables.state.get("stale facts") or 0) + newly_stale
    if stale > len(index.keys) + _SPARE_FACTS:
        for key in index.tables.facts.keys() - set(map(index.facts_key, index.keys)):
            index.tables.facts.put_blob(key, None)
        stale = 0
    index.tables.state.put("stale facts", stale)
