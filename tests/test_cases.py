"""Small whole projects, each a kind of fault, with what every answer must include and exclude."""

import sys
import tomllib
from pathlib import Path

import pytest


def as_parameter(path):
    needed = tuple(tomllib.loads(path.read_text(encoding="utf-8")).get("python", ()))
    return pytest.param(path, id=path.stem, marks=pytest.mark.skipif(sys.version_info < needed, reason="newer syntax"))


CASES = [as_parameter(path) for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))]
QUESTIONS = {
    "consumers": (lambda project, target: project.blast([target], "all"), "consumers", "path"),
    "tests": (lambda project, target: project.blast([target]), "tests", "id"),
    "dead": (lambda project, _: project.dead(), "dead", "symbol"),
    "public": (lambda project, _: project.api(), "public", "symbol"),
    "api": (lambda project, _: project.api(base="main"), "breaks", "name"),
    "changed-tests": (lambda project, _: project.diff(), "tests", "id"),
    "stale": (lambda project, _: project.diff(), "breaks", "path"),
}
ABOUT_THE_CHANGE = ("api", "changed-tests", "stale")


def encoded(files):
    return {name: text.encode() for name, text in files.items()}


def faults(repo, expectations):
    project = repo.project()
    for expect in expectations:
        question, key, field = QUESTIONS[expect["ask"]]
        entries = question(project, expect.get("target")).to_dict()[key]
        if expect["ask"] == "stale":
            entries = [use for entry in entries for use in entry["stale_uses"]]
        got = {entry[field] for entry in entries}
        about = f"{expect['ask']} {expect.get('target', '')}"
        yield from (f"{about} lacks {name}" for name in expect["includes"] if name not in got)
        yield from (f"{about} wrongly has {name}" for name in expect["excludes"] if name in got)


@pytest.mark.parametrize("path", CASES)
def test_case(repo, path):
    case = tomllib.loads(path.read_text(encoding="utf-8"))
    repo.write(encoded(case["files"])).commit()
    assert list(faults(repo, [expect for expect in case["expect"] if expect["ask"] not in ABOUT_THE_CHANGE])) == []
    repo.write(encoded(case.get("after", {})))
    for name in case.get("deleted", []):
        (repo.root / name).unlink()
    assert list(faults(repo, [expect for expect in case["expect"] if expect["ask"] in ABOUT_THE_CHANGE])) == []
