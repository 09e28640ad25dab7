"""What differs between two states of a project, by symbol and by file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from impact_lint.analysis.change.comparison import Comparison, compare
from impact_lint.analysis.change.files import judge_file, judge_outside
from impact_lint.analysis.change.import_effects import import_effect
from impact_lint.analysis.change.matching import pair_up
from impact_lint.analysis.change.names import reexport_changes, seed_outside_users
from impact_lint.analysis.change.readers import is_named, module_listers, readers_of
from impact_lint.analysis.change.records import Affects, Category, Change, FileChange, Seeds, Status
from impact_lint.analysis.change.seeding import seed_change, why_everything
from impact_lint.analysis.change.symbols import SymbolComparer, describe
from impact_lint.analysis.change.versions import Version, import_key
from impact_lint.analysis.targets import target_of
from impact_lint.graph.nodes import Link, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.link.strings import program_hub
from impact_lint.source.file_kinds import NOTEBOOK, is_python, kind_of_file
from impact_lint.source.regex import regex
from impact_lint.source.trees import content_of
from impact_lint.syntax.extract import UNPARSABLE, warns_on_compiling, why_uncompilable
from impact_lint.syntax.records import Kind

VersionPair = tuple[Version | None, Version | None]
_TEXT_IN_PYTHON = regex(r"\{\{|\{%|(^|/)(docs?|\w*templates?)/")


@dataclass(frozen=True)
class ChangeSet:
    comparison: Comparison
    changes: list[Change]
    files: list[FileChange]
    seeds: Seeds
    versions: list[VersionPair]
    """Each changed Python file that parses, before and after."""
    broken: dict[str, str]
    """The syntax error of each changed file that Python cannot compile, except sample files for tests."""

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
    comparison.old_tree.prefetch(comparison.paths)
    comparison.new_tree.prefetch(comparison.paths)
    sources = {path for path in comparison.paths if _is_source(comparison, path)}
    files = _join_moves(
        comparison, [judge_file(comparison, path, seeds) for path in comparison.paths if path not in sources]
    )
    files += filter(None, (judge_outside(comparison, path, seeds) for path in comparison.outside))
    refused = {path: reason for path in sources if (reason := _why_refused(comparison.new, path))}
    unparsable = {path for path in sources if path in refused or _is_unread(comparison, path)}
    pairs = _pair_files(comparison, sorted(sources - unparsable))
    changes = list(SymbolComparer(seeds).compare(pairs))
    for old, new in pairs:
        if old:
            seed_outside_users(old, new if new and new.path == old.path else None, comparison.new, seeds)
        if old and new and (effect := import_effect(old, new, seeds) or _new_warning(old, new)):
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
        if old and new and version.path not in by_path and _links_of(old) == _links_of(new):
            changes.append(describe(old.module, new.module, Category.COSMETIC, "comments or layout"))
    changes += [change for old, new in pairs if old and new for change in reexport_changes(old, new)]
    for path in sorted(unparsable):
        change, file = _judge_unparsable(comparison, path, refused.get(path, ""), seeds)
        changes.append(change)
        files.append(file)
    changes = sorted(dict.fromkeys(changes), key=lambda change: (change.path, change.line, change.symbol))
    broken = {path: reason for path, reason in sorted(refused.items()) if _is_meant_to_run(comparison, path)}
    return ChangeSet(comparison, changes, sorted(files, key=lambda file: file.path), seeds, pairs, broken)


def _is_source(comparison: Comparison, path: str) -> bool:
    trees = [tree for tree in (comparison.old_tree, comparison.new_tree) if path in tree.keys]
    return bool(trees) and all(path.endswith(".py") or is_python(path, content_of(tree, path) or b"") for tree in trees)


def _is_unread(comparison: Comparison, path: str) -> bool:
    return path in comparison.new.problems or path in comparison.old.problems


def _why_refused(index: Index, path: str) -> str:
    """Why Python cannot compile a file. Files over a size limit, and notebooks (top-level `await`), pass."""
    if path not in index.keys or kind_of_file(path) == NOTEBOOK:
        return ""
    if problem := index.problems.get(path):
        return problem if problem.startswith(UNPARSABLE) else ""
    return why_uncompilable(index.source(path))


def _is_sample(index: Index, path: str) -> bool:
    """A Python file among the tests that is neither collected nor imported is test data."""
    layout = index.layout
    if path not in layout.test_files or layout.is_collected(path) or path.endswith(("conftest.py", "__init__.py")):
        return False
    return not _is_imported(index, path)


def _is_meant_to_run(comparison: Comparison, path: str) -> bool:
    """False for a template, a documentation snippet or a file that never compiled, unless it is imported."""
    is_text = _TEXT_IN_PYTHON.search(path) or _why_refused(comparison.old, path)
    return _is_imported(comparison.new, path) if is_text else not _is_sample(comparison.new, path)


def _is_imported(index: Index, path: str) -> bool:
    return any(link & Link.IMPORTS for _, link, _ in index.users(node_of(path)))


def _new_warning(old: Version, new: Version) -> str:
    is_new = warns_on_compiling(new.index.source(new.path)) and not warns_on_compiling(old.index.source(old.path))
    return "now compiles with a warning, which a test run may take for an error" if is_new else ""


def _readers(comparison: Comparison, path: str, status: str) -> set[str]:
    """The code that reads, lists or executes a Python file without importing it."""
    index = comparison.new
    known = index if path in index.keys else comparison.old
    found = readers_of(index, path, is_data=_is_sample(known, path))
    if path in comparison.modes and index.users(hub := program_hub(path)):
        found.add(hub)
    return found if status == Status.MODIFIED else found | module_listers(index, path)


def _pair_files(comparison: Comparison, paths: list[str]) -> list[VersionPair]:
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
    readers = set[str]().union(*(_readers(comparison, one, status) for one in (path, previous) if one))
    seeds.new |= readers
    is_program = path in comparison.modes and version.index.source(path).startswith(b"#!")
    if is_program and not is_named(comparison.new, path) and program_hub(path) not in readers:
        return FileChange(path, status, Affects.EVERYTHING, "changes its mode, and anything may run it", previous)
    if not meaningful and old and new and _links_of(old) == _links_of(new):
        edit = "its mode" if path in comparison.modes else "comments, docstrings or layout"
        if readers:
            reason = f"changes only {edit}, but code has it at hand as a file"
            return FileChange(path, status, Affects.CODE, reason, _has_no_changed_symbol=True)
        return FileChange(path, status, Affects.NOTHING, f"changes only {edit}")
    if reason := next(filter(None, (why_everything(comparison, change) for change in meaningful)), ""):
        return FileChange(path, status, Affects.EVERYTHING, reason, previous)
    if path.rpartition("/")[2] == "setup.py" and version.index.layout.is_auxiliary(path):
        return FileChange(path, status, Affects.EVERYTHING, "may set the dependencies", previous)
    reason = "changes code" if meaningful else "changes only what it imports or exports"
    return FileChange(path, status, Affects.CODE, reason, previous, _has_no_changed_symbol=not meaningful)


def _links_of(version: Version) -> tuple[object, ...]:
    return version.outline.bindings, version.outline.exports, set(map(import_key, version.facts.imports))


def _judge_unparsable(comparison: Comparison, path: str, refusal: str, seeds: Seeds) -> tuple[Change, FileChange]:
    old, new = comparison.old, comparison.new
    node, old_node = (node_of(path) if path in index.keys else "" for index in (new, old))
    seeds.new.update(nodes_of(new, node) if node else ())
    seeds.old.update(nodes_of(old, old_node) if old_node else ())
    status = Status.MODIFIED if node and old_node else Status.ADDED if node else Status.REMOVED
    seeds.new |= _readers(comparison, path, status)
    reason = refusal or new.problems.get(path) or "did not parse before"
    category = Category.LOGIC if status == Status.MODIFIED else status
    module = (new if node else old).dotted(node_of(path))
    change = Change(module, category, Kind.MODULE, path, 1, "", reason, node, old_node)
    return change, FileChange(path, status, Affects.CODE, reason)


def _join_moves(comparison: Comparison, files: list[FileChange]) -> list[FileChange]:
    """Reports a removed file and an identical added one as one move, with the wider effect of the two."""
    width = (Affects.NOTHING, Affects.CODE, Affects.EVERYTHING)
    gone = {content_of(comparison.old_tree, file.path): file for file in files if file.status == Status.REMOVED}
    joined = {file.path: file for file in files}
    for file in files:
        content = content_of(comparison.new_tree, file.path) if gone and file.status == Status.ADDED else None
        if content and (source := gone.pop(content, None)):
            wider = max(file, joined.pop(source.path), key=lambda side: width.index(side.affects))
            joined[file.path] = replace(wider, path=file.path, status=Status.MOVED, previous=source.path)
    return list(joined.values())
