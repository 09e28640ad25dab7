"""What a CI provider says about the change that a run is for."""

import os

from impact_lint.source.git import run_git
from impact_lint.source.revisions import resolve_commit

_BASE_COMMIT_VARIABLE = "CI_MERGE_REQUEST_DIFF_BASE_SHA"
_BASE_BRANCH_VARIABLES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)


def default_base(root: str) -> str | None:
    """What to compare with when the user names nothing; None for the uncommitted work."""
    return _pull_request_base(root)


def why_all_tests(root: str) -> str:
    """Why no test may be left out when the user names no change; empty when the change is known."""
    is_unknown = _is_ci() and _pull_request_base(root) is None
    return "this CI run is for no pull request, and no base was given" if is_unknown else ""


def _is_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in ("", "0", "false")


def _pull_request_base(root: str) -> str | None:
    """What the CI provider says that this run's pull request will be merged into."""
    if not _is_ci():
        return None
    if commit := os.environ.get(_BASE_COMMIT_VARIABLE):
        return commit
    named = next(filter(None, map(os.environ.get, _BASE_BRANCH_VARIABLES)), None)
    if named is None:
        return None
    branch = named.removeprefix("refs/heads/")
    resolve_commit(root, "HEAD")
    local, remote = f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"
    known = os.fsdecode(run_git(root, "for-each-ref", "--format=%(refname)", local, remote)).split()
    return branch if known == [local] else f"origin/{branch}"
