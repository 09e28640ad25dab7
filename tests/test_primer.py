"""The primer finds the differences that it is meant to, on a repository made for the purpose."""

import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

FILES = {
    "lib/__init__.py": "",
    "lib/core.py": "def price(): ...",
    "lib/web.py": "from .core import price\nfrom .generated import version",
    "tests/__init__.py": "",
    "tests/test_broken.py": "import not_installed\ndef test_unseen(): ...",
    "tests/test_core.py": """
        import unittest
        class Prices(unittest.TestCase):
            def test_price(self): ...
        setattr(Prices, "test_" + "added", lambda self: None)
        def test_for_pytest(): ...
    """,
}


@pytest.fixture
def primer(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parent / "benchmarks")
    monkeypatch.setattr("primer_runs.PRIMER_STORE", tmp_path / "store")
    return import_module("primer")


def examined(primer, repo, **entry):
    commit = repo.write(FILES).commit().commit().git("rev-parse", "HEAD").strip()
    repository = import_module("primer_runs").Repository("shop", f"owner/{repo.root.name}", commit, **entry)
    pythons = dict.fromkeys(("build", "against", "python"), sys.executable)
    return primer.examine(
        repository, SimpleNamespace(clones=str(repo.root.parent), commits=1, allow_network=True, **pythons)
    )


def test_each_check_names_its_differences(primer, repo):
    found = examined(primer, repo, packages=["shop"], renamed={"shop": "lib"}, requires=[], runner="unittest")
    assert found["Failures"] == found["Changed answers"] == found["Missed imports"] == []
    assert found["Imports"] == ["shop.web -> shop.core"]
    assert "shop.core is called lib.core" in found["Misnamed modules"]
    assert found["Unresolved"] == ["lib/web.py:2 .generated"]
    assert found["Missed tests"] == ["tests/test_core.py::Prices::test_added"]
    assert not [test for test in found["Extra tests"] if "test_broken" in test]
    assert [line.partition(":")[0] for line in found["Not collected"]] == ["tests/test_broken.py"]


def test_a_check_that_cannot_run_is_a_failure_and_no_agreement(primer, repo):
    found = examined(primer, repo, packages=["misspelled"])
    assert len(found["Failures"]) == 1
    assert "Missed imports" not in found


def test_changed_answers_are_signed(primer):
    assert primer.answer_differences(["a", "b"], ["b", "c"]) == ["- a", "+ c"]


def test_every_listed_repository_is_pinned(primer):
    assert {len(repository.commit) for repository in primer.repositories().values()} == {40}
