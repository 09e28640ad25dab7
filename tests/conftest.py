import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from impact_lint import Project

pytest.register_assert_rewrite("warm_runs")

BIN = Path(sys.executable).parent
# What a CI provider or the outer pytest sets would otherwise change the tools under test.
_OUTER_PREFIXES = (
    *("CI", "GITHUB_", "GITLAB_", "TF_BUILD", "SYSTEM_PULLREQUEST_", "BITBUCKET_", "BUILDKITE", "TRAVIS", "TEAMCITY_"),
    *("CODEBUILD_", "JENKINS_", "EXECUTOR_NUMBER", "CHANGE_TARGET", "TOX_", "__TOX_", "GIT_", "PYTEST_", "COV_"),
)


class Repo:
    """A real git repository in a temporary folder, driven as a user would drive it."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def git(self, *words):
        who = ["-c", "user.name=Tests", "-c", "user.email=tests@example.invalid", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *who, *words], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def run(self, program, *words, stdin=None, env=None, cwd=None):
        """Runs a program of this environment: impact-lint, lint-imports, pylint, flake8 or pytest."""
        return subprocess.run(
            [BIN / program, *words],
            cwd=cwd or self.root,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            check=False,
            timeout=300,
        )

    def json(self, *words):
        done = self.run("impact-lint", *words, "--format", "json")
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def project(self):
        return Project.open(self.root)


@pytest.fixture(autouse=True)
def _outside_ci(monkeypatch):
    for name in [name for name in os.environ if name.startswith(_OUTER_PREFIXES) and name != "PYTEST_CURRENT_TEST"]:
        monkeypatch.delenv(name)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project")
