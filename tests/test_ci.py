"""With no base given, a CI run checks the change that it is for, or everything, or fails."""

import json
import re

import pytest
from conftest import Repo
from sample_shop import SHOP

BREAK = {"shop/core.py": SHOP["shop/core.py"].replace("amount", "cents")}
OTHER = {"pytest.ini": "[pytest]\npythonpath = .\n", "tests/test_other.py": "def test_other():\n    assert True\n"}
ZEROS = "0" * 40
TOX = {"TOX_ENV_NAME": "py"}


def head(repo):
    return repo.git("rev-parse", "HEAD").strip()


@pytest.fixture
def origin(repo):
    """`topic` breaks a caller, and then has one more commit, which does not."""
    repo.write(SHOP | OTHER).commit().git("switch", "-qc", "topic")
    repo.write(BREAK).commit().write({"README.md": "Shop\n"}).commit().git("switch", "-q", "main")
    return repo


def checkout(origin, ref, *options):
    """As most providers make it: fetched into an empty repository, with a detached HEAD."""
    clone = Repo(origin.root.parent / "checkout")
    clone.git("fetch", "-q", *options, origin.root.as_uri(), "+refs/heads/*:refs/remotes/origin/*")
    clone.git("switch", "-q", "--detach", f"origin/{ref}")
    return clone


def github(repo, name, **event):
    path = repo.root.parent / "event.json"
    path.write_text(json.dumps(event | {"repository": {"default_branch": "main"}}))
    return {"GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path)}


def ran(repo, env):
    done = repo.run("pytest", "--impact", "-rA", env=env)
    return sorted(re.findall(r"(?m)^(?:PASSED|FAILED) \S+::(\w+)", done.stdout))


def reviewed(repo, env):
    done = repo.run("impact-lint", "diff", "--format", "json", env=env)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)["revisions"]["old_commit"]


def refusal(repo, env):
    done = repo.run("impact-lint", "diff", env=env)
    assert done.returncode == 2, done.stdout
    return done.stderr


@pytest.mark.parametrize(
    "env",
    [
        {"CI": "false", "GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "main"},
        {"GITLAB_CI": "true", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "{main}", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""},
        {"TF_BUILD": "True", "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main"},
        {"EXECUTOR_NUMBER": "0", "CHANGE_TARGET": "main"},
        {"CI": "true", "BITBUCKET_PR_DESTINATION_BRANCH": "unfetched", "BITBUCKET_PR_DESTINATION_COMMIT": "{main:.12}"},
        {"BUILDKITE": "true", "BUILDKITE_PULL_REQUEST_BASE_BRANCH": "main"},
        {"BUILDKITE": "true", "BUILDKITE_MERGE_QUEUE_BASE_COMMIT": "{main}"},
        {"TRAVIS": "true", "TRAVIS_PULL_REQUEST": "7", "TRAVIS_BRANCH": "main"},
        TOX | {"GITHUB_BASE_REF": "main"},
    ],
    ids=lambda env: list(env)[-1],
)
def test_a_pull_request_is_compared_with_its_target(origin, env):
    env = {name: value.format(main=head(origin)) for name, value in env.items()}
    clone = checkout(origin, "topic")
    assert (reviewed(clone, env), ran(clone, env)) == ((1, head(origin)), ["test_page"])


@pytest.mark.parametrize("provider", ["github", "gitlab"])
def test_a_merge_queue_or_train_leaves_out_what_the_target_gained(origin, provider):
    fork = head(origin)
    origin.git("switch", "-qc", "queue")
    ahead = head(origin.write({"tests/test_other.py": "def test_other():\n    assert 1\n"}).commit())
    origin.git("merge", "-q", "--no-edit", "topic")
    clone = checkout(origin, "queue")
    env = {
        "github": github(clone, "merge_group", merge_group={"base_sha": ahead, "base_ref": "refs/heads/main"}),
        "gitlab": {"CI": "true", "CI_MERGE_REQUEST_DIFF_BASE_SHA": fork, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ahead},
    }[provider]
    assert (reviewed(clone, env), ran(clone, env)) == ((1, ahead), ["test_page"])


def test_a_checkout_of_the_target_is_not_the_pull_request(origin):
    clone, env = checkout(origin, "main"), {"CI": "true", "GITHUB_BASE_REF": "main"}
    assert "Check out the pull request" in refusal(clone, env)
    assert ran(clone, env) == ["test_other", "test_page"]


@pytest.mark.parametrize("provider", ["github", "gitlab", "jenkins", "travis"])
def test_a_push_is_reviewed_whole_and_runs_every_test(origin, provider):
    before = head(origin)
    origin.git("merge", "-q", "topic")
    clone = checkout(origin, "main")
    env = {
        "github": github(clone, "push", before=before),
        "gitlab": {"CI": "true", "CI_COMMIT_BEFORE_SHA": before},
        "jenkins": {"JENKINS_URL": "jenkins", "GIT_PREVIOUS_SUCCESSFUL_COMMIT": before},
        "travis": {"TRAVIS": "true", "TRAVIS_PULL_REQUEST": "false", "TRAVIS_BRANCH": "main"}
        | {"TRAVIS_COMMIT_RANGE": f"{before:.12}...{head(clone):.12}"},
    }[provider]
    assert (reviewed(clone, env), ran(clone, env)) == ((1, before), ["test_other", "test_page"])


@pytest.mark.parametrize("before", [ZEROS, "1" * 40], ids=["new", "forced"])
def test_a_new_or_rewritten_branch_is_compared_with_the_default_branch(origin, before):
    clone = checkout(origin, "topic")
    gitlab = {"CI": "true", "CI_COMMIT_BEFORE_SHA": before, "CI_DEFAULT_BRANCH": "main"}
    assert reviewed(clone, github(clone, "push", before=before)) == reviewed(clone, gitlab) == (1, head(origin))


def test_a_forced_push_to_the_default_branch_starts_where_the_histories_part(origin):
    fork = head(origin)
    origin.commit("dropped").git("branch", "dropped")
    before = head(origin)
    origin.git("reset", "-q", "--hard", "topic")
    clone = checkout(origin, "main")
    assert reviewed(clone, github(clone, "push", before=before)) == (1, fork)
    assert "1" * 40 in refusal(clone, github(clone, "push", before="1" * 40))


def test_a_shallow_push_gets_the_remedy(origin):
    clone = checkout(origin, "topic", "--depth=1")
    assert "fetch-depth: 0" in refusal(clone, github(clone, "push", before=head(origin)))


@pytest.mark.parametrize(
    "env",
    [
        {"TF_BUILD": "True"},
        {"CIRCLECI": "true"},
        {"TEAMCITY_VERSION": "2025.3"},
        {"JENKINS_URL": "jenkins"},
        {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": "not-mounted.json"},
        TOX,
    ],
    ids=lambda env: next(iter(env)),
)
def test_with_no_base_every_test_runs_and_diff_does_not_pass(origin, env):
    clone = checkout(origin, "topic").write({"impact-lint.md": "Left by an earlier step.\n"})
    assert ran(clone, env) == ["test_other", "test_page"]
    assert "--base REF" in refusal(clone, env)
    clone.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    assert reviewed(clone, env) == (1, head(origin))


def test_under_tox_a_developers_edits_select(origin):
    assert (ran(origin.write(BREAK), TOX), reviewed(origin, TOX)) == (["test_page"], (1, head(origin)))
    assert ran(origin, TOX | {"__TOX_ENVIRONMENT_VARIABLE_ORIGINAL_CI": "true"}) == ["test_other", "test_page"]
