"""Small whole projects, each a kind of fault, with what every answer must include and exclude."""

import ast
import random
import sys
import tomllib
from pathlib import Path

import pytest
from warm_runs import Folder, assert_same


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


def without_a_line(chance, text):
    lines = text.splitlines(keepends=True)
    dropped = chance.choice([number for number, line in enumerate(lines) if line.strip()] or [0])
    return "".join(lines[:dropped] + lines[dropped + 1 :])


def without_a_statement(chance, text):
    try:
        dropped = chance.choice(ast.parse(text).body)
    except (SyntaxError, IndexError):
        return without_a_line(chance, text)
    first = min(node.lineno for node in (dropped, *getattr(dropped, "decorator_list", ())))
    lines = text.splitlines(keepends=True)
    return "".join(lines[: first - 1] + lines[dropped.end_lineno :])


def earlier_states(chance, files):
    """Few files differ at a time, since a file that is read again hides what the cache would have kept of it."""
    code = [path for path in files if path.endswith(".py") and files[path].strip()]
    missing = chance.sample(list(files), chance.randint(1, min(2, len(files))))
    yield {path: text for path, text in files.items() if path not in missing}
    yield files | {chance.choice([path for path in files if files[path].strip()]): ""}
    for shorten in (without_a_statement, without_a_line):
        path = chance.choice(code)
        yield files | {path: shorten(chance, files[path])}


@pytest.mark.parametrize("path", CASES)
def test_case_is_the_same_warm_as_cold(tmp_path, path):
    case = tomllib.loads(path.read_text(encoding="utf-8"))
    files, kept = case["files"], Folder(tmp_path / "project")
    cold = kept.become(files).cold_answers()
    for earlier in earlier_states(random.Random(path.stem), files):
        kept.become(earlier).answers()
        assert_same(kept.become(files).answers(), cold, earlier, files)
    after = {
        name: text for name, text in (files | case.get("after", {})).items() if name not in case.get("deleted", ())
    }
    if after != files:
        assert_same(kept.become(after).answers(), kept.cold_answers(), files, after)
