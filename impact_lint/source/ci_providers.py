"""What each CI provider tells a job about itself."""

import os
from typing import NamedTuple

from impact_lint.source.config_files import table_at

_SIGNS_OF_CI = (
    "CI",
    "__TOX_ENVIRONMENT_VARIABLE_ORIGINAL_CI",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "TF_BUILD",  # Azure Pipelines
    "BITBUCKET_BUILD_NUMBER",
    "BUILDKITE",
    "CIRCLECI",
    "TRAVIS",
    "TEAMCITY_VERSION",
    "CODEBUILD_BUILD_ID",
)
_JENKINS_EXECUTOR = "EXECUTOR_NUMBER"
"""A number that may be 0, and so no switch like the others."""
_HINTS_OF_CI = ("TOX_ENV_NAME", "JENKINS_URL")
"""tox hides the provider's variables, and developers set the second for Jenkins's command line."""
_TARGET_COMMITS = (
    # Set for merged results and merge trains, where the diff's base is older than what HEAD was merged with.
    "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "BUILDKITE_MERGE_QUEUE_BASE_COMMIT",
    "BITBUCKET_PR_DESTINATION_COMMIT",
)
_TARGET_BRANCHES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
_COMMITS_BEFORE = ("CI_COMMIT_BEFORE_SHA", "GIT_PREVIOUS_SUCCESSFUL_COMMIT", "GIT_PREVIOUS_COMMIT")
_DEFAULT_BRANCHES = ("CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH")


class Job(NamedTuple):
    """Whatever the provider does not say is empty."""

    is_surely_ci: bool
    target_commit: str
    """What a pull request, or an entry of a merge queue, is merged onto."""
    target_branch: str
    commit_before: str
    """Where the branch stood before a push."""
    default_branch: str


def current_job() -> Job | None:
    """None when nothing suggests CI."""
    is_surely_ci = any(map(_is_on, _SIGNS_OF_CI)) or _JENKINS_EXECUTOR in os.environ
    if not is_surely_ci and not _first(_HINTS_OF_CI):
        return None
    event = _github_event()
    pushed = event.get("before") if os.environ.get("GITHUB_EVENT_NAME") == "push" else None
    travis_target = os.environ.get("TRAVIS_BRANCH", "") if _is_on("TRAVIS_PULL_REQUEST") else ""
    before = str(pushed or _first(_COMMITS_BEFORE) or _first(("TRAVIS_COMMIT_RANGE",)).partition("..")[0])
    return Job(
        is_surely_ci,
        table_at(event, "merge_group").get("base_sha") or _first(_TARGET_COMMITS),
        (_first(_TARGET_BRANCHES) or travis_target).removeprefix("refs/heads/"),
        before if before.strip("0") else "",
        table_at(event, "repository").get("default_branch") or _first(_DEFAULT_BRANCHES),
    )


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() not in ("", "0", "false")


def _first(variables: tuple[str, ...]) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")


def _github_event() -> dict[str, object]:
    """Empty where the file cannot be read, as in a container that is given only the variables."""
    import json

    try:
        with open(os.environ.get("GITHUB_EVENT_PATH", ""), "rb") as file:
            return table_at(json.load(file))
    except (OSError, ValueError):
        return {}
