"""Workers and memory: whatever is killed or runs out, the run ends and says what to do."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from conftest import BIN
from sample_shop import SHOP, contract

from impact_lint.index.workers import FEWEST_FILES, map_jobs

WIDE = SHOP | {f"shop/m{number}.py": f"N = {number}\n" for number in range(2 * FEWEST_FILES)}
RUN_WITH_FAULT = """
import os, signal, sys, time
from importlib.metadata import entry_points
from impact_lint.index import update

def fault(*arguments):
    {}

os.sched_getaffinity = lambda process: {{0, 1}}
update.extract = fault
del sys.argv[0]
sys.exit(entry_points(group="console_scripts")[sys.argv[0]].load()())
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Workers and memory caps are those of Linux.")


def with_fault(statement, *words):
    """The command line of a real program, in which reading any Python file runs `statement`."""
    return [sys.executable, "-c", RUN_WITH_FAULT.format(statement), *words]


def test_workers_end_with_a_killed_parent(repo):
    words = with_fault("os.write(1, b'working\\n'); time.sleep(600)", "impact-lint", "dead")
    with subprocess.Popen(words, cwd=repo.write(WIDE).root, stdout=subprocess.PIPE, start_new_session=True) as parent:
        try:
            assert parent.stdout.readline() == b"working\n"
            parent.kill()
            parent.communicate(timeout=30)  # Returns when nothing holds the output open.
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


@pytest.mark.parametrize("fault", ["os.kill(os.getpid(), signal.SIGKILL)", "raise MemoryError"], ids=["kill", "memory"])
@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["impact-lint", "dead"], 2),
        (["lint-imports"], 1),
        (["flake8", "--enable-extensions=ILT", "shop/core.py"], 1),
        (["pytest", "--impact"], 4),
    ],
    ids=["impact-lint", "lint-imports", "flake8", "pytest"],
)
def test_a_worker_that_is_lost_gets_a_remedy(repo, fault, words, code):
    repo.write(WIDE | {"setup.cfg": contract("blast_radius", max_files=9)}).commit()
    done = repo.run(*with_fault(fault, *words))
    printed = " ".join((done.stdout + done.stderr).split())
    assert (done.returncode, "Give it more memory" in printed, "internal error" in printed) == (code, True, False)


def test_a_memory_cap_gets_a_remedy(repo):
    repo.write(SHOP | {"setup.cfg": "[impact-lint]\nmax_file_bytes = 9000000000\n", "shop/huge.py": ""})
    os.truncate(repo.root / "shop/huge.py", 2**31)
    done = repo.run("/bin/sh", "-c", 'ulimit -v 500000 && exec "$0" dead', BIN / "impact-lint")
    assert (done.returncode, "ulimit -v" in done.stderr) == (2, True)


@pytest.mark.parametrize(("platform", "forks"), [("linux", True), ("darwin", False)])
def test_macos_does_not_fork(monkeypatch, platform, forks):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _process: {0, 1})
    monkeypatch.setattr(sys, "platform", platform)
    assert (os.getpid() not in list(map_jobs(lambda _job: os.getpid(), [1, 2], is_large=True))) == forks


def test_a_lack_of_memory_is_not_remembered_as_deep_nesting(repo):
    repo.write(SHOP | {"shop/table.py": "ROWS = [" + "1," * 200_000 + "]\n"})
    done = repo.run("/bin/sh", "-c", 'ulimit -v 120000 && exec "$0" dead', BIN / "impact-lint")
    assert (done.returncode, "ulimit -v" in done.stderr, repo.json("dead")["problems"]) == (2, True, [])
