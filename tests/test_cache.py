"""Whatever happens to the cache, the answer is that of a cold run."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from conftest import BIN
from sample_shop import SHOP, caller

import impact_lint

QUESTION = ("blast", "shop.core.price")
NEWCOMER = {"shop/offers.py": caller("offer", "core", "price", "1")}
# Dies as a killed process does, with its rows handed to SQLite and not yet committed.
KILLED_IN_MID_WRITE = """
import os, signal
from impact_lint import Project
from impact_lint.store.database import Writer

def die(writer):
    writer.write([("facts", "spill", os.urandom(8_000_000))])
    os.kill(os.getpid(), signal.SIGKILL)

Writer.commit = die
Project.open().blast(["price"])
"""


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def folder(shop):
    return shop.root / ".impact_lint_cache"


def cache_file(shop):
    (file,) = folder(shop).glob("*.sqlite")
    return file


def cold(shop):
    shutil.rmtree(folder(shop), ignore_errors=True)
    return shop.json(*QUESTION)


def ask_with(shop, *prefix, **options):
    command = [*prefix, BIN / "impact-lint", *QUESTION, "--format", "json"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, check=False, timeout=120, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


def test_it_hides_from_git(shop):
    shop.json(*QUESTION)
    assert cache_file(shop).stat().st_size
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("start", ["cold", "edited", "damaged"])
def test_eight_concurrent_runs(shop, start):
    if start != "cold":
        shop.json(*QUESTION)
        shop.write(NEWCOMER)
    if start == "damaged":
        cache_file(shop).write_bytes(b"junk" * 5000)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: ask_with(shop), range(8)))
    assert answers == [cold(shop)] * 8


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_kill_in_mid_write(shop, is_warm):
    if is_warm:
        shop.json(*QUESTION)
    assert shop.write(NEWCOMER).run("python", "-c", KILLED_IN_MID_WRITE).returncode == -9
    assert shop.json(*QUESTION) == cold(shop)


def _run_sql(file, script):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)


DAMAGE = {
    "empty": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "noise": lambda file: file.write_bytes(os.urandom(40_000)),
    "altered": lambda file: file.write_bytes(file.read_bytes().replace(b"shop/cart.py", b"shop/cort.py")),
    "foreign": lambda file: _run_sql(file, "DROP TABLE entries; CREATE TABLE entries (name TEXT)"),
    "facts lost": lambda file: _run_sql(file, "DELETE FROM entries WHERE kind = 'facts'"),
    "folder": lambda file: (file.unlink(), file.mkdir()),
    "file for the folder": lambda file: (shutil.rmtree(file.parent), file.parent.write_text("")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file(shop, damage):
    expected = shop.json(*QUESTION)
    DAMAGE[damage](cache_file(shop))
    assert [shop.json(*QUESTION), shop.json(*QUESTION)] == [expected, expected]


def test_an_edit_that_keeps_the_size_and_the_time(shop):
    shop.write({"shop/core.py": SHOP["shop/core.py"] + "def prize(amount):\n    return 1\n"})
    project, file = shop.project(), shop.root / "shop/report.py"
    before = file.stat()
    for name in ("prize", "price") * 5:
        file.write_text(caller("summary", "core", name, "1"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        project.refresh()
        for asked in (project, shop.project()):
            assert "shop.report.summary" in [found.symbol for found in asked.blast([name]).consumers]


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_read_only_checkout(shop, is_warm):
    expected = cold(shop.write(NEWCOMER))
    shutil.rmtree(folder(shop))
    if is_warm:
        shop.write({"shop/offers.py": ""}).json(*QUESTION)
    shop.write(NEWCOMER)
    # Root writes anywhere until it gives up that right.
    prefix = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    subprocess.run(["chmod", "-R", "a-w", shop.root], check=True)
    try:
        assert ask_with(shop, *prefix) == expected
        assert folder(shop).exists() == is_warm
    finally:
        subprocess.run(["chmod", "-R", "u+w", shop.root], check=True)


@pytest.mark.parametrize("room", [0, 20_000, 60_000])
@pytest.mark.parametrize("is_warm", [False, True])
def test_a_disk_that_takes_no_more(shop, room, is_warm):
    if is_warm:
        shop.json(*QUESTION)
    shop.write(NEWCOMER)
    answer = ask_with(shop, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert answer == shop.json(*QUESTION)
    assert ".impact_lint_cache" not in shop.git("status", "--porcelain")
    assert answer == cold(shop)


def test_an_upgrade_starts_afresh_and_clears_the_old_file(shop, tmp_path):
    expected, old = shop.json(*QUESTION), cache_file(shop)
    release = shutil.copytree(Path(impact_lint.__file__).parent, tmp_path / "release/impact_lint")
    with (release / "syntax/records.py").open("a") as file:
        file.write("# another release\n")
    assert ask_with(shop, sys.executable, env=os.environ | {"PYTHONPATH": str(release.parent)}) == expected
    assert cache_file(shop) != old


def test_a_cache_from_another_folder(shop, tmp_path):
    shop.json(*QUESTION)
    saved = folder(shop)
    shop.git("clone", "-q", ".", str(tmp_path / "clone"))
    shop.root = tmp_path / "clone"
    shutil.copytree(saved, folder(shop))
    shop.write(NEWCOMER | {"shop/report.py": ""})
    assert shop.json(*QUESTION) == cold(shop)


def test_a_link_in_a_cloned_cache_leads_no_write_elsewhere(shop, tmp_path):
    expected, file = shop.json(*QUESTION), cache_file(shop)
    other = tmp_path / "other"
    other.write_text("mine")
    file.unlink()
    file.symlink_to(other)
    assert shop.json(*QUESTION) == expected
    assert other.read_text() == "mine"
