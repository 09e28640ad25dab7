"""What differs between two states of a project, by symbol and by file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from impact_lint.analysis.change.comparison import Comparison, compare, content_of
from impact_lint.analysis.change.files import is_named, judge_file, readers_of
from impact_lint.analysis.change.matching import pair_up
from impact_lint.analysis.change.names import import_effect, reexport_changes, seed_outside_users
from impact_lint.analysis.change.records import ONLY_IMPORTS, Affects, Category, Change, FileChange, Seeds, Status
from impact_lint.analysis.change.seeding import seed_change, why_everything
from impact_lint.analysis.change.symbols import SymbolComparer, describe
from impact_lint.analysis.change.versions import Version
from impact_lint.analysis.targets import target_of
from impact_lint.facts.records import Kind
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import node_of, path_of

Pair = tuple[Version | None, Version | None]


@dataclass(frozen=True)
class ChangeSet:
    comparison: Comparison
    changes: list[Change]
    files: list[FileChange]
    seeds: Seeds
    versions: list[Pair]
    """Each changed Python file that parses, before and after."""

    @property
    def nodes(self) -> set[str]:
        """The symbols whose meaning changed or that are new, with their members, in the new index."""
        return {
            node for change in self.meaningful if change.node for node in nodes_of(self.comparison.new, change.node)
        }

    @property
    def old_nodes(self) -> set[str]:
        """The symbols that are gone or stand elsewhere now, in the old index."""
        gone = (change.old_node for change in self.meaningful if change.old_node not in ("", change.node))
        return {node for parent in gone for node in nodes_of(self.comparison.old, parent)}

    @property
    def meaningful(self) -> list[Change]:
        return [change for change in self.changes if change.category != Category.COSMETIC]

    @property
    def edited(self) -> list[str]:
        """The files whose change is more than cosmetic."""
        return [file.path for file in self.files if file.affects != Affects.NOTHING]

    @property
    def added(self) -> list[str]:
        return [file.path for file in self.files if file.status == Status.ADDED]


def nodes_of(index: Index, node: str) -> tuple[str, ...]:
    return target_of(index, node).nodes


def changes_since(index: Index, base: str) -> ChangeSet:
    """From the merge base to the files as the index has them."""
    return index.once(("changes since", base), lambda: find_changes(compare(index, base=base)))


def find_changes(comparison: Comparison) -> ChangeSet:
    seeds = Seeds()
    indexed = comparison.old_tree.keys.keys() | comparison.new_tree.keys.keys()
    sources = {path for path in comparison.paths if path.endswith(".py") and path in indexed}
    comparison.old_tree.prefetch(comparison.paths)
    comparison.new_tree.prefetch(comparison.paths)
    files = _join_moves(
        comparison, [judge_file(comparison, path, seeds) for path in comparison.paths if path not in sources]
    )
    unparsable = {path for path in sources if path in comparison.new.problems or path in comparison.old.problems}
    pairs = _pair_files(comparison, sorted(sources - unparsable))
    changes = list(SymbolComparer(seeds).compare(pairs))
    for old, new in pairs:
        if old:
            seed_outside_users(old, new if new and new.path == old.path else None, comparison.new, seeds)
        if old and new and (effect := import_effect(old, new, seeds)):
            changes = [
                change for change in changes if change.node != new.module.node or change.category == Category.MOVED
            ]
            changes.append(describe(old.module, new.module, Category.LOGIC, effect))
    by_path: dict[str, list[Change]] = {}
    for change in changes:
        for path in {path_of(change.node), path_of(change.old_node)}:
            by_path.setdefault(path, []).append(change)
        if change.category != Category.COSMETIC:
            seed_change(comparison, change, seeds)
    for old, new in pairs:
        version = new or old
        assert version is not None
        files.append(_judge_source(comparison, old, new, by_path.get(version.path, []), seeds))
        if files[-1].affects == Affects.NOTHING and version.path not in by_path:
            changes.append(
                describe(old.module if old else None, version.module, Category.COSMETIC, "comments or layout")
            )
    changes += [change for old, new in pairs if old and new for change in reexport_changes(old, new)]
    for path in sorted(unparsable):
        change, file = _judge_unparsable(comparison, path, seeds)
        changes.append(change)
        files.append(file)
    changes = sorted(dict.fromkeys(changes), key=lambda change: (change.path, change.line, change.symbol))
    return ChangeSet(comparison, changes, sorted(files, key=lambda file: file.path), seeds, pairs)


def _pair_files(comparison: Comparison, paths: list[str]) -> list[Pair]:
    olds = {path: Version.read(comparison.old, path) for path in paths if path in comparison.old.keys}
    news = {path: Version.read(comparison.new, path) for path in paths if path in comparison.new.keys}
    removed = [version.module for path, version in olds.items() if path not in news]
    added = [version.module for path, version in news.items() if path not in olds]
    for old, new in pair_up(removed, added).items():
        olds[new.version.path] = olds.pop(old.version.path)
    return [(olds.get(path), news.get(path)) for path in paths if path in olds or path in news]


def _judge_source(
    comparison: Comparison, old: Version | None, new: Version | None, changes: Iterable[Change], seeds: Seeds
) -> FileChange:
    version = new or old
    assert version is not None
    path, previous = version.path, old.path if old and old.path != version.path else ""
    status = Status.MOVED if previous else Status.MODIFIED if old and new else Status.ADDED if new else Status.REMOVED
    meaningful = [change for change in changes if change.category != Category.COSMETIC]
    if not meaningful and old and new and _links_of(old) == _links_of(new):
        return FileChange(path, status, Affects.NOTHING, "changes only comments, docstrings or layout")
    seeds.new |= readers_of(comparison.new, path) if is_named(comparison.new, path) else set()
    if reason := next(filter(None, (why_everything(comparison, change) for change in meaningful)), ""):
        return FileChange(path, status, Affects.EVERYTHING, reason, previous)
    if path.rpartition("/")[2] == "setup.py" and version.index.layout.is_auxiliary(path):
        return FileChange(path, status, Affects.EVERYTHING, "may set the dependencies", previous)
    return FileChange(path, status, Affects.CODE, "changes code" if meaningful else ONLY_IMPORTS, previous)


def _links_of(version: Version) -> tuple[object, ...]:
    return version.outline.bindings, version.outline.exports, {entry[2:] for entry in version.facts.imports}


def _judge_unparsable(comparison: Comparison, path: str, seeds: Seeds) -> tuple[Change, FileChange]:
    old, new = comparison.old, comparison.new
    nodes = []
    for index, side in ((new, seeds.new), (old, seeds.old)):
        nodes.append(node_of(path) if path in index.keys else "")
        side.update(nodes_of(index, nodes[-1]) if nodes[-1] else ())
    status = Status.MODIFIED if all(nodes) else Status.ADDED if nodes[0] else Status.REMOVED
    reason = new.problems.get(path) or "did not parse before"
    category = Category.LOGIC if all(nodes) else status
    module = (new if nodes[0] else old).dotted(node_of(path))
    return Change(module, category, Kind.MODULE, path, 1, "", reason, *nodes), FileChange(
        path, status, Affects.CODE, reason
    )


def _join_moves(comparison: Comparison, files: list[FileChange]) -> list[FileChange]:
    """A file that is gone and an equal one that is new are told as one move, with the wider effect of the two."""
    width = (Affects.NOTHING, Affects.CODE, Affects.EVERYTHING)
    gone = {content_of(comparison.old_tree, file.path): file for file in files if file.status == Status.REMOVED}
    joined = {file.path: file for file in files}
    for file in files:
        content = content_of(comparison.new_tree, file.path) if gone and file.status == Status.ADDED else None
        if content and (source := gone.pop(content, None)):
            wider = max(file, joined.pop(source.path), key=lambda side: width.index(side.affects))
            joined[file.path] = replace(wider, path=file.path, status=Status.MOVED, previous=source.path)
    return list(joined.values())
