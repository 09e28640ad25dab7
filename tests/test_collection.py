"""Which tests the runners find in a file, and which files may be left out of a run."""

import pytest

from impact_lint.analysis.change.collection import idle_files
from impact_lint.analysis.testing import all_tests
from impact_lint.frameworks.pytest.suites import Collector
from impact_lint.graph import nodes

BOTH_STYLES = """
import unittest

def test_function():
    pass

class TestPlain:
    def test_plain(self):
        pass

class Checks(unittest.TestCase):
    def test_case(self):
        pass
"""
OWN_DECORATOR = "def tag(cls):\n    cls.test_more = cls.test_one\n    return cls\n"
SUITE = "class TestCart:\n    def test_one(self):\n        pass\n"


def collected(repo, path):
    return repo.project().ask(lambda index: sorted(Collector(index.resolver.scope(path), path).module().test_names()))


@pytest.mark.parametrize(
    ("name", "python_files", "expected"),
    [
        ("tests_cart.py", "test_*.py", ["Checks.test_case"]),
        ("tests_cart.py", "tests_*.py", ["Checks.test_case", "TestPlain.test_plain", "test_function"]),
        ("tests.py", "test_*.py", ["Checks.test_case", "TestPlain.test_plain", "test_function"]),
    ],
)
def test_a_file_that_pytest_passes_over_has_only_test_cases(repo, name, python_files, expected):
    repo.write({"pytest.ini": f"[pytest]\npython_files = {python_files}\n", f"tests/{name}": BOTH_STYLES}).commit()
    assert collected(repo, f"tests/{name}") == expected


def test_an_imported_variable_is_a_test_only_where_a_function_made_it(repo):
    helpers = "def make():\n    return lambda: None\ntest_made = make()\ntest_file = __file__\n"
    repo.write({"tests/helpers.py": helpers, "tests/test_cart.py": "from helpers import *\n"}).commit()
    assert collected(repo, "tests/test_cart.py") == ["test_made"]


@pytest.mark.parametrize(
    ("source", "is_idle"),
    [
        (f"from django.test import tag\n@tag\n{SUITE}", True),
        (f"from helpers import tag\n@tag\n{SUITE}", False),
        ("from helpers import TestCart\n", False),
    ],
)
def test_a_file_whose_class_may_gain_tests_is_not_left_out(repo, source, is_idle):
    repo.write({"tests/helpers.py": f"{OWN_DECORATOR}@tag\n{SUITE}", "tests/test_cart.py": source}).commit()
    idle = repo.project().ask(lambda index: idle_files(index, map(nodes.test_id, all_tests(index)), ["test", "Test"]))
    assert idle == (["tests/test_cart.py"] if is_idle else [])


def test_a_class_says_whether_it_is_a_test(repo):
    source = f"{SUITE}    __test__ = False\nclass Cash(TestCart):\n    __test__ = True\n"
    repo.write({"tests/test_cart.py": source}).commit()
    assert collected(repo, "tests/test_cart.py") == ["Cash.test_one"]
