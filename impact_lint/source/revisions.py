"""Turns the revision that a user names into a commit and its files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from impact_lint.errors import GitError, did_you_mean
from impact_lint.source.discovery import indexed_files
from impact_lint.source.file_kinds import inert_kind, is_version_stamp
from impact_lint.source.git import run_git
from impact_lint.source.git_environment import checkout_of

LATEST_TAG = "latest-tag"
UNSHALLOW = "Run `git fetch --unshallow --tags`; in GitHub Actions set `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`."


def resolve_commit(root: str, ref: str) -> str:
    """The id of the commit that a branch, tag, other revision or `latest-tag` stands for."""
    ref = ref.strip()
    if ref == LATEST_TAG:
        ref = f"refs/tags/{nearest_tag(root)}"
    # Two steps, because a suffix would become part of the text in a revision such as `:/fix`.
    named = _verified(root, ref)
    if commit := named and _verified(root, f"{named}^{{commit}}"):
        return commit
    _require_commits(root)
    known = _text(root, "for-each-ref", "--format=%(refname:short)").splitlines()
    if remote := next((name for name in known if name.partition("/")[2] == ref), None):
        raise GitError(f"git knows no revision {ref!r} here. Did you mean {remote!r}?")
    if is_shallow(root):
        raise GitError(f"This shallow clone has no revision {ref!r}.{did_you_mean(ref, known)} {UNSHALLOW}")
    remedy = did_you_mean(ref, [*known, LATEST_TAG]) or " Name a branch, tag or commit, or `git fetch` it first."
    raise GitError(f"git knows no revision {ref!r} here.{remedy}")


def merge_base(root: str, ref: str, *, has_unsaved_edits: bool = False) -> str:
    """The commit at which the current branch left `ref`."""
    if ref.strip() == LATEST_TAG:
        ref = f"refs/tags/{latest_tag(root, has_unsaved_edits=has_unsaved_edits)}"
    commit, head = resolve_commit(root, ref), resolve_commit(root, "HEAD")
    try:
        return _text(root, "merge-base", commit, head)
    except GitError:
        if is_shallow(root):
            raise GitError(f"This shallow clone lacks the commit where HEAD left {ref!r}. {UNSHALLOW}") from None
        raise GitError(f"HEAD and {ref!r} have no commit in common. Name a revision of the same history.") from None


def nearest_tag(root: str) -> str:
    return next(_releases(root))


def latest_tag(root: str, *, has_unsaved_edits: bool = False) -> str:
    """The nearest release from which the project differs, so that a release is not compared with itself."""
    releases = _releases(root)
    nearest = next(releases)
    if has_unsaved_edits or _differs_from_head(root, nearest) or has_edits(root) or _has_new_source(root):
        return nearest
    if earlier := next((tag for tag in releases if _differs_from_head(root, tag)), None):
        return earlier
    if is_shallow(root):
        raise GitError(f"Nothing differs from {nearest}, and this shallow clone has no earlier tag. {UNSHALLOW}")
    return nearest


def _releases(root: str) -> Iterator[str]:
    """One tag for each tagged commit behind HEAD, nearest first. If any look like versions, only those count."""
    _require_commits(root)
    tags = set(_text(root, "tag", "--merged", "HEAD").splitlines())
    if not tags:
        if is_shallow(root):
            raise GitError(f"This shallow clone has no tag for {LATEST_TAG!r} to name. {UNSHALLOW}")
        raise GitError(f"No tag leads to HEAD for {LATEST_TAG!r} to name. Tag a release, or run `git fetch --tags`.")
    versions = {tag for tag in tags if re.search(r"[0-9]\.[0-9]", tag)}
    pattern, passed = "*[0-9].[0-9]*" if versions else "*", set[str]()
    while (versions or tags) - passed:
        tag = _text(root, "describe", "--tags", "--abbrev=0", "--match", pattern, *map("--exclude={}".format, passed))
        yield tag
        passed.update(_text(root, "tag", "--points-at", f"refs/tags/{tag}^{{commit}}").splitlines(), [tag])


def _differs_from_head(root: str, tag: str) -> bool:
    return bool(run_git(root, "diff-tree", "--name-only", f"refs/tags/{tag}", "HEAD", "--", "."))


def has_edits(root: str) -> bool:
    """Whether a tracked file of the project has uncommitted changes, of a kind that a build does not make."""
    _require_commits(root)
    edited = _text(root, "status", "--porcelain=2", "-z", "--no-renames", "--untracked-files=no", "--", ".")
    prefix = _text(root, "rev-parse", "--show-prefix") if edited else ""
    paths = (entry.split(" ", 8)[-1].removeprefix(prefix) for entry in edited.split("\0") if entry)
    return any(not inert_kind(path) and not is_version_stamp(path) for path in paths)


def _has_new_source(root: str) -> bool:
    """Other untracked files, such as a build's output, do not make a release differ from its tag."""
    untracked = _text(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    return any(path.endswith(".py") and not is_version_stamp(path) for path in indexed_files(untracked, ()))


def is_known(root: str, revision: str) -> bool:
    """Whether this clone has the commit. A full id alone is valid to git even when the object is missing."""
    return bool(revision and _verified(root, f"{revision}^{{commit}}"))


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


def is_shallow(root: str) -> bool:
    return _text(root, "rev-parse", "--is-shallow-repository") == "true"


def require_repository(root: str) -> None:
    try:
        run_git(root, "rev-parse", "--git-dir")
    except GitError as error:
        if checkout_of(Path(root)):  # git refuses the one that is there, and says why.
            raise
        raise GitError(
            f"Comparing revisions needs a git repository at {root} ({error}). Run it in a clone, or `git init`."
        ) from error


def _require_commits(root: str) -> None:
    require_repository(root)
    if not _verified(root, "HEAD"):
        raise GitError("The repository has no commits yet, so there is nothing to compare with. Commit first.")
