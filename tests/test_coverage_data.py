"""Coverage data from real runs of coverage.py and pytest-cov."""

import os
import shutil

import pytest
from sample_shop import contract

FILES = {
    "pyproject.toml": '[build-system]\nrequires = []\n[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    "src/shop/__init__.py": "",
    "src/shop/core.py": '''
        def price(amount):
            if amount < 0:
                return refund(amount)
            return amount


        def refund(amount):
            """The graph reaches this, and no run does."""
            return -amount


        def hidden():
            return 7


        def hook():
            """Has no line to run."""
    ''',
    "tests/test_core.py": """
        import pytest

        from shop.core import hook, price


        def test_price():
            assert price(1) == 1
            assert hook() is None


        class TestEval:
            @pytest.mark.parametrize("text", ["a::b|c"])
            def test_hidden(self, text):
                assert eval("__import__('sys').modules['shop.' + 'core'].hid" + "den()") == 7
    """,
}
HIDDEN_TEST = {"id": "tests/test_core.py::TestEval::test_hidden", "kind": "indirect"}


def record(repo, name, *options):
    repo.write(FILES | {"setup.cfg": f"[impact-lint]\ncoverage_data = {name}\n"})
    done = repo.run("pytest", "--cov=shop", *options)
    assert done.returncode == 0, done.stdout
    return repo


def gaps(repo):
    return {found["symbol"] for found in repo.json("check", "--enable", "coverage-gap")["findings"]}


def edit(repo, path, text):
    repo.write({path: (repo.root / path).read_text() + text if (repo.root / path).exists() else text})
    later = (repo.root / path).stat().st_mtime + 5
    os.utime(repo.root / path, (later, later))


def test_without_data_the_graph_decides(repo):
    assert gaps(repo.write(FILES)) == {"shop.core.hidden"}


@pytest.mark.parametrize(
    ("name", "option"),
    [
        (".coverage", "--cov-report="),
        (".coverage", "--cov-branch"),
        ("coverage.xml", "--cov-report=xml"),
        ("out/lcov.info", "--cov-report=lcov:out/lcov.info"),
    ],
)
def test_fresh_data_overrules_the_graph_both_ways(repo, name, option):
    assert gaps(record(repo, name, option)) == {"shop.core.refund"}
    assert repo.json("blast", "hidden")["problems"] == []


def test_contexts_of_pytest_cov_add_tests(repo):
    assert HIDDEN_TEST in record(repo, ".coverage", "--cov-context=test").json("blast", "hidden")["tests"]


def test_contexts_of_coverage_itself_add_tests(repo):
    settings = "[impact-lint]\ncoverage_data = .coverage\n[coverage:run]\ndynamic_context = test_function\ncontext = ci"
    repo.write(FILES | {"setup.cfg": settings}).run("coverage", "run", "-m", "pytest")
    assert HIDDEN_TEST in repo.json("blast", "hidden")["tests"]


def test_data_never_takes_a_test_away(repo):
    tests = record(repo, ".coverage", "--cov-context=test").json("blast", "refund")["tests"]
    assert "tests/test_core.py::test_price" in [test["id"] for test in tests]


def test_data_from_another_folder(repo):
    record(repo, ".coverage")
    repo.root = shutil.move(repo.root, repo.root.with_name("elsewhere"))
    assert gaps(repo) == {"shop.core.refund"}


def test_data_of_an_installed_copy(repo):
    installed = repo.root / ".tox/py/lib/site-packages"
    repo.write(FILES | {"pyproject.toml": "[build-system]\n", "setup.cfg": "[impact-lint]\ncoverage_data = .coverage"})
    shutil.copytree(repo.root / "src", installed)
    repo.run("pytest", "--cov=shop", "tests", env={"PYTHONPATH": str(installed)})
    assert gaps(repo) == {"shop.core.refund"}


def test_stale_data_is_named_and_not_used_and_breaks_no_contract(repo):
    record(repo, ".coverage")
    edit(repo, "setup.cfg", contract("blast_radius", max_files=5))
    edit(repo, "src/shop/core.py", "# edited\n")
    assert gaps(repo) == {"shop.core.hidden"}
    for words in (["blast", "price"], ["plan", "price", "--allow-edits"], ["health"], ["check"]):
        assert "is stale: it is older than src/shop/core.py" in repo.run("impact-lint", *words).stdout
    done = repo.run("lint-imports", env={"PYTHONPATH": "src"})
    assert done.returncode == 0
    assert ".coverage is stale" in done.stdout


def test_a_test_written_since_closes_its_gap(repo):
    record(repo, ".coverage")
    edit(repo, "tests/test_new.py", "from shop.core import refund\n\ndef test_refund():\n    assert refund(1)\n")
    assert gaps(repo) == set()
    assert "tests/test_new.py" in repo.json("blast", "refund")["problems"][0]["reason"]


def test_an_unsaved_buffer_is_judged_statically(repo):
    source = (record(repo, ".coverage").root / "src/shop/core.py").read_text()
    words = ("flake8", "--enable-extensions=ILT", "--select=ILT102", "--stdin-display-name=src/shop/core.py", "-")
    assert "refund" in repo.run(*words, stdin=source).stdout
    assert "refund" not in repo.run(*words, stdin="\n\n" + source).stdout


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (".coverage", None, "does not exist"),
        (".coverage", b"", "cannot be used"),
        (".coverage", b"SQLite format 3\0 coverage_schema, and then cut", "cannot be used"),
        ("coverage.xml", b"<coverage><packages>", "cannot be used"),
        ("lcov.info", b"SF:src/shop/core.py\nDA:x\n", "cannot be used"),
        ("lcov.info", b"SF:other/module.py\nDA:1,1\nend_of_record\n", "covers no file"),
    ],
)
def test_unusable_data_is_named_and_left_alone(repo, name, content, reason):
    repo.write(FILES | {"setup.cfg": f"[impact-lint]\ncoverage_data = {name}\n"})
    repo.write({} if content is None else {name: content})
    (problem,) = repo.json("blast", "price")["problems"]
    assert problem["path"] == name
    assert problem["reason"].startswith(reason)
    assert content is None or (repo.root / name).read_bytes() == content
