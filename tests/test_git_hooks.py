"""The variables that git sets for a hook, and repositories that git refuses."""

import json

import pytest
from conftest import BIN, Repo
from sample_shop import SHOP

BREAK = SHOP["shop/core.py"].replace("amount", "cents")
BACKEND = {f"backend/{name}": text for name, text in SHOP.items()}


def stale_uses(printed):
    return [use["path"] for found in json.loads(printed)["breaks"] for use in found["stale_uses"]]


@pytest.mark.parametrize("is_linked", [False, True], ids=["main", "linked"])
@pytest.mark.parametrize("start", ["{} --root backend", "cd backend && {}"], ids=["root", "cd"])
@pytest.mark.parametrize("words", [["commit"], ["commit", "-a"], ["--work-tree=.", "commit", "backend"]], ids=" ".join)
def test_a_hook_reviews_what_is_being_committed(repo, tmp_path, is_linked, start, words):
    answer = tmp_path / "answer.json"
    command = start.format(f"'{BIN}/impact-lint' diff --staged --format json")
    repo.write(BACKEND).commit().write({".git/hooks/pre-commit": f"#!/bin/sh\n{command} > '{answer}'\nexit 0\n"})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    if is_linked:
        repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
        repo.root = tmp_path / "linked"
    repo.write({"backend/shop/core.py": BREAK})
    if words == ["commit"]:
        repo.git("add", "-A")
    repo.git(*words, "-m", "Rename")
    assert stale_uses(answer.read_text()) == ["shop/cart.py"]


@pytest.mark.parametrize("folder", [".", "backend"])
def test_relative_variables_start_at_the_top(repo, folder):
    repo.write(BACKEND).commit().write({"backend/shop/core.py": BREAK}).git("add", "-A")
    env = {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index"}
    words = ("diff", "--staged", "--format", "json", "--root", repo.root / "backend")
    assert stale_uses(repo.run("impact-lint", *words, env=env, cwd=repo.root / folder).stdout) == ["shop/cart.py"]


def test_the_variables_of_another_repository_are_passed_over(repo):
    inner = Repo(repo.commit().root / "inner").write(SHOP).commit().write({"shop/core.py": BREAK})
    inner.git("add", "-A")
    env = {"GIT_DIR": str(repo.root / ".git"), "GIT_INDEX_FILE": ".git/index"}
    done = repo.run("impact-lint", "diff", "--staged", "--format", "json", "--root", "inner", env=env)
    assert stale_uses(done.stdout) == ["shop/cart.py"]


def test_a_repository_apart_from_its_files_is_used(repo, tmp_path):
    repo.write(BACKEND).commit().write({"backend/shop/core.py": BREAK})
    (repo.root / ".git").rename(tmp_path / "apart.git")
    env = {"GIT_DIR": "../apart.git", "GIT_WORK_TREE": "."}
    done = repo.run("impact-lint", "diff", "--format", "json", "--root", "backend", env=env)
    assert stale_uses(done.stdout) == ["shop/cart.py"]


def test_a_repository_of_another_owner_gets_gits_remedy(repo):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
    done = repo.write(SHOP).commit().run("impact-lint", "diff", env=env)
    assert (done.returncode, "--add safe.directory" in done.stderr, "git init" in done.stderr) == (2, True, False)
