"""Which change a CI run is for. A checkout in CI has no uncommitted work, so the usual default would check nothing."""

from contextlib import suppress

from impact_lint.errors import GitError
from impact_lint.source.ci_providers import Job, current_job
from impact_lint.source.revisions import UNSHALLOW, has_edits, is_known, is_shallow, merge_base, resolve_commit

_PASS_ENV = "Under tox, list the provider's variables in `pass_env`."


def default_base(root: str) -> str | None:
    """What to compare with when the user names nothing; None for the uncommitted work."""
    job = _job_at(root)
    if job is None:
        return None
    if target := _target(root, job):
        if _is_checked_out(root, target):
            return target
        raise GitError(
            f"HEAD is part of the pull request's base, {target}, so there is no change to review. "
            "Check out the pull request, or pass `--base REF` or `--commit REV`."
        )
    if start := _start_of_push(root, job):
        return start
    before = f"the commit before the push, {job.commit_before}, is not behind HEAD in this clone"
    raise GitError(
        f"The change that this run is for cannot be told: {before if job.commit_before else 'CI names no base'}, "
        "and HEAD is not known to be ahead of the default branch. Pass `--base REF`, or `--commit HEAD` for the last "
        f"commit, or `--base HEAD` for uncommitted work. {UNSHALLOW if is_shallow(root) else _PASS_ENV}"
    )


def why_all_tests(root: str) -> str:
    """Why no test may be left out when the user names no change; empty when the change is known."""
    job = _job_at(root)
    if job is None:
        return ""
    if target := _target(root, job):
        return "" if _is_checked_out(root, target) else f"HEAD is part of the pull request's base, {target}"
    if job.is_surely_ci:
        return "this CI run is for no pull request, and no base was given"
    return "no tracked file is edited and no base was given, so this may be a CI run"


def _job_at(root: str) -> Job | None:
    """If unsure whether this is CI, edited files suggest a developer. New files do not: builds create them."""
    job = current_job()
    return job if job and (job.is_surely_ci or job.target_commit or job.target_branch or not has_edits(root)) else None


def _target(root: str, job: Job) -> str:
    """What this run's pull request will be merged into."""
    if not job.target_branch or is_known(root, job.target_commit):
        return job.target_commit
    return _branch(root, job.target_branch)


def _is_checked_out(root: str, target: str) -> bool:
    """Some events, such as GitHub's `pull_request_target`, check out the base and not the pull request."""
    return merge_base(root, target) != resolve_commit(root, "HEAD") or has_edits(root)


def _branch(root: str, name: str) -> str:
    is_only_local = not is_known(root, f"refs/remotes/origin/{name}") and is_known(root, f"refs/heads/{name}")
    return name if is_only_local else f"origin/{name}"


def _start_of_push(root: str, job: Job) -> str:
    """A new or rewritten branch is taken whole, from where it left the default branch."""
    before, fork = job.commit_before, _fork_behind_head(root, job.commit_before)
    if fork and fork == resolve_commit(root, before):
        return before
    default = _branch(root, job.default_branch) if job.default_branch else "origin/HEAD"
    return default if _fork_behind_head(root, default) else fork


def _fork_behind_head(root: str, ref: str) -> str:
    """The merge base, if the clone has one and it is not HEAD itself."""
    head = resolve_commit(root, "HEAD")
    with suppress(GitError):
        if is_known(root, ref) and (fork := merge_base(root, ref)) != head:
            return fork
    return ""
