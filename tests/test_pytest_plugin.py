"""`pytest --impact`, through pytest itself."""

import re
import shutil

import pytest

CORE = "def price(amount):\n    return amount * 2\n\n\ndef tax(amount):\n    return amount / 5\n"
SHOP = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/__init__.py": "",
    "shop/core.py": CORE,
    "tests/test_core.py": """
        import pytest

        from shop.core import price, tax


        @pytest.mark.parametrize("text", ["a::b", "[c]"])
        def test_price(text):
            assert price(text) == text + text


        class TestTax:
            def test_tax(self):
                assert tax(5) == 1
    """,
    "tests/test_idle.py": "import not_installed\n\n\ndef test_idle():\n    assert not_installed\n",
}
NEW_PRICE = {"shop/core.py": CORE.replace("amount * 2", "2 * amount")}


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def passed(done):
    return sorted(re.findall(r"^PASSED \S+::(test_\w+)", done.stdout, re.M))


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_only_affected_tests_run_and_other_files_are_not_imported(shop, workers):
    done = shop.write(NEW_PRICE).run("pytest", "--impact", "-rp", *workers)
    assert done.returncode == 0, done.stdout
    assert passed(done) == ["test_price", "test_price"]
    assert "impact-lint: the change affects 1 of 3 tests" in done.stdout


@pytest.mark.parametrize("words", [[], ["-n2"], ["tests/test_core.py"]])
def test_nothing_affected_is_a_success(shop, words):
    done = shop.run("pytest", "--impact", "-rp", *words)
    assert (done.returncode, passed(done)) == (0, [])


def test_an_empty_run_that_the_user_caused_still_fails(shop):
    assert shop.write(NEW_PRICE).run("pytest", "--impact", "tests/test_core.py", "-k", "nothing").returncode == 5


def test_a_base_adds_the_commits_and_why_prints_the_chain(shop):
    shop.git("switch", "-qc", "topic")
    done = shop.write(NEW_PRICE).commit().run("pytest", "--impact-base", "main", "--impact-why", "-q")
    assert "shop/core.py:1 shop.core.price" in done.stdout
    assert "2 passed, 1 deselected" in done.stdout


def test_a_test_that_the_index_does_not_know_runs(shop):
    made = "def test_known():\n    assert True\n\n\nfor name in 'ab':\n    globals()[f'test_{name}'] = lambda: None\n"
    done = shop.write({"tests/test_made.py": made}).commit().run("pytest", "--impact", "-rp")
    assert passed(done) == ["test_a", "test_b"]


def test_ci_without_a_base_runs_everything(shop):
    done = shop.run("pytest", "--impact", "-rp", "tests/test_core.py", env={"CI": "true"})
    assert passed(done) == ["test_price", "test_price", "test_tax"]


def test_what_cannot_be_compared_fails_the_run(shop):
    assert shop.run("pytest", "--impact-base", "nope").returncode == pytest.ExitCode.USAGE_ERROR
    shutil.rmtree(shop.root / ".git")
    done = shop.run("pytest", "--impact")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "git init" in done.stderr


def test_unasked_it_loads_nothing(shop):
    loaded = """
        import sys

        def test_loaded():
            ours = {name for name in sys.modules if name.startswith("impact_lint.")}
            assert ours == {"impact_lint.hosts", "impact_lint.hosts.pytest_plugin"}
    """
    assert shop.write({"tests/test_loaded.py": loaded}).run("pytest", "tests/test_loaded.py").returncode == 0
    assert not (shop.root / ".impact_lint_cache").exists()
