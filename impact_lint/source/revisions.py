"""Turns the revision that a user names into a commit and its files."""

import os
import re

from impact_lint.errors import GitError, did_you_mean
from impact_lint.source.git import run_git

LATEST_TAG = "latest-tag"
_UNSHALLOW = "Run `git fetch --unshallow --tags`; in GitHub Actions set `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`."


def resolve_commit(root: str, ref: str) -> str:
    """The id of the commit that a branch, tag, other revision or `latest-tag` stands for."""
    ref = ref.strip()
    if ref == LATEST_TAG:
        ref = f"refs/tags/{latest_tag(root)}"
    # Two steps, because a suffix would become part of the text in a revision such as `:/fix`.
    named = _verified(root, ref)
    if commit := named and _verified(root, f"{named}^{{commit}}"):
        return commit
    _require_commits(root)
    known = _text(root, "for-each-ref", "--format=%(refname:short)").splitlines()
    if remote := next((name for name in known if name.partition("/")[2] == ref), None):
        raise GitError(f"git knows no revision {ref!r} here. Did you mean {remote!r}?")
    if _is_shallow(root):
        raise GitError(f"This shallow clone has no revision {ref!r}.{did_you_mean(ref, known)} {_UNSHALLOW}")
    remedy = did_you_mean(ref, [*known, LATEST_TAG]) or " Name a branch, tag or commit, or `git fetch` it first."
    raise GitError(f"git knows no revision {ref!r} here.{remedy}")


def merge_base(root: str, ref: str) -> str:
    """The commit at which the current branch left `ref`."""
    commit, head = resolve_commit(root, ref), resolve_commit(root, "HEAD")
    try:
        return _text(root, "merge-base", commit, head)
    except GitError:
        if _is_shallow(root):
            raise GitError(f"This shallow clone lacks the commit where HEAD left {ref!r}. {_UNSHALLOW}") from None
        raise GitError(f"HEAD and {ref!r} have no commit in common. Name a revision of the same history.") from None


def latest_tag(root: str) -> str:
    """The nearest tag in the history of HEAD; one that looks like a version comes before any other."""
    _require_commits(root)
    tags = _text(root, "tag", "--merged", "HEAD").splitlines()
    if not tags:
        if _is_shallow(root):
            raise GitError(f"This shallow clone has no tag for {LATEST_TAG!r} to name. {_UNSHALLOW}")
        raise GitError(f"No tag leads to HEAD for {LATEST_TAG!r} to name. Tag a release, or run `git fetch --tags`.")
    has_versions = any(re.search(r"[0-9]\.[0-9]", tag) for tag in tags)
    return _text(root, "describe", "--tags", "--abbrev=0", "--match", "*[0-9].[0-9]*" if has_versions else "*")


def _text(root: str, *arguments: str) -> str:
    return os.fsdecode(run_git(root, *arguments)).strip()


def _verified(root: str, revision: str) -> str:
    """The object's id, or nothing."""
    if not revision or revision.startswith(("-", "^")) or "\0" in revision:
        return ""
    try:
        return _text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
    except GitError:
        return ""


def _is_shallow(root: str) -> bool:
    return _text(root, "rev-parse", "--is-shallow-repository") == "true"


def require_repository(root: str) -> None:
    try:
        run_git(root, "rev-parse", "--git-dir")
    except GitError as error:
        raise GitError(
            f"Comparing revisions needs a git repository at {root} ({error}). Run it in a clone, or `git init`."
        ) from error


def _require_commits(root: str) -> None:
    require_repository(root)
    if not _verified(root, "HEAD"):
        raise GitError("The repository has no commits yet, so there is nothing to compare with. Commit first.")
