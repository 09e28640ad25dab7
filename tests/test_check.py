"""`impact-lint check` in each format."""

import json
from urllib.parse import unquote

import pytest
from sample_shop import SHOP, contract
from sarif_schema import valid_sarif

from impact_lint.cli.main import main

ODD = "shop/100%, a::b [x]*é.py"


@pytest.fixture
def check(repo, capsys):
    """The project lies in a subfolder of its repository, and one of its files has an awkward name."""
    files = SHOP | {"setup.cfg": contract("code_health", max_efferent=0), ODD: SHOP["shop/cart.py"]}
    repo.write({f"backend/{path}": content for path, content in files.items()})

    def run(*words):
        code = main(["check", "--root", str(repo.root / "backend"), *words])
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run


def test_text_starts_with_the_verdict(check):
    code, text = check()
    assert (code, text.splitlines()[0]) == (1, "5 findings; 0 contracts kept, 1 broken.")
    assert f"{ODD}:1" in text


def test_markdown(check):
    assert f"`{ODD}:1`" in check("--format", "markdown")[1]


def test_json_equals_the_python_answer(check, repo):
    answer = json.loads(check("--format", "json")[1])
    assert answer == repo.project().open(repo.root / "backend").check().to_dict()
    assert answer["findings"][0]["evidence"][0]["path"] == ODD


def test_github_annotations_are_escaped_and_relative_to_the_repository(check):
    first, *others = check("--format", "github")[1].splitlines()
    assert first.startswith(
        "::error file=backend/shop/100%25%2C a%3A%3Ab [x]*é.py,line=1,title=impact-contract-broken::"
    )
    assert len(others) == 4


def test_sarif_passes_the_standards_schema(check, repo):
    repo.write({"backend/tests/test_bad.py": "def broken(:\n"})
    log = valid_sarif(check("--format", "sarif", "--enable", "coverage-gap")[1])
    (run,) = log["runs"]
    assert unquote(run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == f"backend/{ODD}"
    assert {result["level"] for result in run["results"]} == {"error", "warning"}
    assert "test_bad.py" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_nothing_to_check_is_no_pass(check, repo):
    (repo.root / "backend/setup.cfg").unlink()
    code, text = check()
    assert (code, "impact-lint init" in text) == (2, True)
    assert "is dead code" in check("--enable", "ILT109")[1]
    assert "Did you mean 'dead-symbol'" in check("--enable", "dead-symbols")[1]
