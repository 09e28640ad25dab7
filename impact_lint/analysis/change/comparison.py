"""Which two states of a project are compared, and which files differ between them."""

import os
from dataclasses import dataclass, replace
from functools import cached_property

from impact_lint.errors import GitError, ImpactLintError
from impact_lint.index.index import Index
from impact_lint.index.loading import index_at
from impact_lint.reach.cache import reuse_reach
from impact_lint.source.ci import default_base
from impact_lint.source.differences import ChangedPaths, committed_differences, staged_differences, working_differences
from impact_lint.source.git import run_git
from impact_lint.source.revisions import merge_base, resolve_commit
from impact_lint.source.trees import BufferTree, GitTree, Tree, commit_tree, content_key, content_of, staged_tree

_SHORT_ID = 10


@dataclass(frozen=True)
class Revisions:
    old: str
    new: str
    old_commit: str
    """Empty before a root commit."""
    same: bool
    """Whether no file of the project differs."""


@dataclass
class Comparison:
    revisions: Revisions
    paths: list[str]
    """Every file that differs, indexed or not."""
    modes: set[str]
    """Those of them that became, or ceased to be, executable or a link."""
    outside: list[str]
    """The files that differ elsewhere in the repository, each from the project's root."""
    old_tree: GitTree
    new_tree: Tree
    _current: Index

    @cached_property
    def new(self) -> Index:
        current = self._current
        return current if self.new_tree is current.tree else index_at(current, self.new_tree)

    @cached_property
    def old(self) -> Index:
        old = index_at(self.new, self.old_tree)
        reuse_reach(old, self.new)
        return old


def compare(index: Index, staged: bool = False, commit: str | None = None, base: str | None = None) -> Comparison:
    """Uncommitted work by default; with `base`, the branch's commits as well."""
    if staged + (commit is not None) + (base is not None) > 1:
        raise ImpactLintError("The staged changes, a commit and a base are three comparisons. Ask for one of them.")
    if commit is not None:
        return _compare_commit(index, commit)
    root = index.root
    base = default_base(root) if base is None and not staged else base
    is_buffered = isinstance(index.tree, BufferTree)
    old = resolve_commit(root, "HEAD") if base is None else merge_base(root, base, has_unsaved_edits=is_buffered)
    name = f"{'HEAD' if base is None else f'the merge base with {base}'} ({old[:_SHORT_ID]})"
    old_tree = commit_tree(root, index.settings, old)
    if staged:
        revisions, new_tree = Revisions(name, "the staged changes", old, False), staged_tree(root, index.settings)
        return _of_revisions(revisions, old_tree, new_tree, staged_differences(root, old), index)
    found = working_differences(root, old)
    paths = set(found.inside)
    if is_buffered:
        paths |= {path for path, key in index.tree.keys.items() if key != old_tree.blobs.get(path)}
    paths = {path for path in paths - index.layout.unlisted if _differs(index, path, old_tree.blobs.get(path))}
    # git sees no change in a link to a changed file, while Python sees another changed module.
    if edited := {old_tree.blobs.get(path) for path in paths} - {None}:
        paths |= {path for path, key in index.keys.items() if old_tree.blobs.get(path, key) in edited - {key}}
    paths |= found.modes | found.submodules
    revisions = Revisions(name, "the working tree", old, not paths)
    return Comparison(revisions, sorted(paths), found.modes, sorted(found.outside), old_tree, index.tree, index)


def _compare_commit(index: Index, ref: str) -> Comparison:
    root, settings = index.root, index.settings
    new = resolve_commit(root, ref)
    new_tree = commit_tree(root, settings, new)
    if parent := _first_parent(root, new):
        name, old_tree = f"its parent ({parent[:_SHORT_ID]})", commit_tree(root, settings, parent)
        found = committed_differences(root, parent, new)
    else:
        name, old_tree, found = "an empty project", GitTree(root, settings, {}), ChangedPaths(set(new_tree.paths))
    return _of_revisions(Revisions(name, f"commit {new[:_SHORT_ID]}", parent, False), old_tree, new_tree, found, index)


def _of_revisions(revisions: Revisions, old: GitTree, new: GitTree, found: ChangedPaths, index: Index) -> Comparison:
    paths = found.inside | {path for path, blob in new.blobs.items() if old.blobs.get(path, blob) != blob}
    return Comparison(
        replace(revisions, same=not paths), sorted(paths), found.modes, sorted(found.outside), old, new, index
    )


def _first_parent(root: str, commit: str) -> str:
    """Parses the commit object, since other git commands show a shallow clone's oldest commit with no parent."""
    _tree, header, _rest = run_git(root, "cat-file", "commit", commit).split(b"\n", 2)
    if not header.startswith(b"parent "):
        return ""
    try:
        return resolve_commit(root, header.removeprefix(b"parent ").decode())
    except GitError as error:
        raise GitError(
            f"The parent of commit {commit[:_SHORT_ID]} is not in this shallow clone. Run `git fetch --deepen=1`."
        ) from error


def _differs(index: Index, path: str, old_key: str | None) -> bool:
    """An edit that is staged or committed may have been undone again on disk."""
    if old_key is None:
        return path in index.keys or os.path.lexists(os.path.join(index.root, path)) or _is_in_head(index.root, path)
    if path in index.keys:
        return index.keys[path] != old_key
    content = content_of(index.tree, path) if os.path.isfile(os.path.join(index.root, path)) else None
    return content is None or content_key(content) != old_key


def _is_in_head(root: str, path: str) -> bool:
    """Links and submodules have no blob in a tree, and yet their removal is a change."""
    return run_git(root, "ls-tree", "HEAD", "--", path).startswith((b"12", b"16"))
