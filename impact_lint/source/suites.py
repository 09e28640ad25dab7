"""Which files are test code, and which of them a runner collects."""

import re
import warnings
from collections.abc import Callable, Collection
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from impact_lint.source.discovery import path_matcher
from impact_lint.source.layout import folder_of, folders_above
from impact_lint.source.pytest_config import PytestConfig, config_of_any_run
from impact_lint.source.regex import regex

_OUTSIDE_PACKAGES = frozenset({"test", "testing", "unit_tests", "integration_tests", "functional_tests"})
"""Inside a package, `test` and `testing` hold tools for the package's users."""
_WITH_TESTS_IN_IT = regex(r"tests[-_]\w+|\w+[-_]tests|unittests")
_WITH_TESTS_OUTSIDE_PACKAGES = regex(r"test[-_]\w+|\w+[-_]test|e2e")


class Suites(NamedTuple):
    files: frozenset[str]
    collected: frozenset[str]
    folders: tuple[str, ...]


def is_told_by_content(path: str, configs: dict[str, PytestConfig]) -> bool:
    """unittest and Django collect from `test*.py`, which `testing.py` and `testutils.py` match as well."""
    is_named_so = path.endswith(".py") and path.startswith("test", path.rfind("/") + 1)
    return is_named_so and not _has_test_name(path, config_of_any_run(configs, path))


def find_suites(
    files: Collection[str],
    packages: Collection[str],
    configs: dict[str, PytestConfig],
    declared: tuple[str, ...],
    read: Callable[[str], bytes],
) -> Suites:
    config_of = cache(lambda folder: config_of_any_run(configs, folder))
    named = {path for path in files if _has_test_name(path, config_of(folder_of(path)))}
    # A run may be given its own `python_files`, such as `e2e_test_*.py`.
    likely = named | {path for path in files if "_test_" in path.rpartition("/")[2]}
    with_tests = {above for folder in set(map(folder_of, likely)) for above in folders_above(folder)}
    every_folder = {above for folder in set(map(folder_of, files)) for above in folders_above(folder)[1:]}
    folders = tuple(sorted(folder for folder in every_folder if _holds_tests(folder, packages, with_tests)))
    others = [path for path in files if is_told_by_content(path, configs)]
    collected = named | {path for path in others if _has_test_classes(path, read(path), folders)}
    is_declared = path_matcher(declared)
    helpers = (
        path for path in files if path.startswith(folders) or f"/{path}".endswith("/conftest.py") or is_declared(path)
    )
    return Suites(frozenset((*collected, *helpers)), frozenset(collected), folders)


def _holds_tests(folder: str, packages: Collection[str], with_tests: Collection[str]) -> bool:
    parent = folder_of(folder[:-1])
    name = folder[len(parent) : -1]
    if name == "tests" or (folder in with_tests and _WITH_TESTS_IN_IT.fullmatch(name)):
        return True
    # A library of helpers for tests, such as `test_plus`, is a package with no test directly in it.
    has_own = folder in with_tests and (folder not in packages or f"{folder}tests/" not in with_tests)
    is_named_so = name in _OUTSIDE_PACKAGES or (has_own and bool(_WITH_TESTS_OUTSIDE_PACKAGES.fullmatch(name)))
    return is_named_so and not any(above in packages for above in folders_above(parent))


def _has_test_classes(path: str, content: bytes, folders: tuple[str, ...]) -> bool:
    """A library's `test.py` has base classes with no tests, and its `testing.py` may have a mixin with some."""
    import ast

    is_named_so = path.rpartition("/")[2].startswith("tests")
    try:
        with warnings.catch_warnings(action="ignore"):
            classes = [node for node in ast.walk(ast.parse(content)) if isinstance(node, ast.ClassDef) and node.bases]
    except (SyntaxError, ValueError, RecursionError):
        return is_named_so
    for found in classes:
        methods = (node for node in found.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
        has_tests = any(method.name.startswith("test") for method in methods)
        is_case = any("Test" in ast.unparse(base) for base in found.bases)
        if (is_case and (has_tests or is_named_so)) or (has_tests and (is_named_so or path.startswith(folders))):
            return True
    return False


def _has_test_name(path: str, config: PytestConfig) -> bool:
    by_name, by_path = _test_name_patterns(config.files)
    return bool(by_name.match(path.rpartition("/")[2]) or by_path.match(f"/{path}"))


@cache
def _test_name_patterns(globs: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    # `tests.py` is found by unittest and Django's runner, whatever pytest is told.
    names = "|".join(translate(glob) for glob in (*globs, "tests.py"))
    paths = "|".join(translate(f"*/{glob}") for glob in globs if "/" in glob)
    return re.compile(names), re.compile(paths or "(?!)")
