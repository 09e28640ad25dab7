"""Writes the tests that a repository's own runner collects, as `path::Class::name`. This imports its code."""

import json
import os
import sys
import unittest
from importlib import import_module
from pathlib import Path

ROOT = Path.cwd()


def from_root(path):
    return Path(os.path.relpath(path, ROOT)).as_posix()


def last_line(message):
    return str(message).strip().rpartition("\n")[2][:200]


class Collection:
    def __init__(self):
        self.tests = set()
        self.unseen = {}
        """Why each file or folder could not be collected."""

    def with_pytest(self, arguments):
        import pytest

        options = ["--collect-only", "-qq", "--continue-on-collection-errors", "-p", "no:cacheprovider"]
        status = pytest.main([*options, *arguments], plugins=[self])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            sys.exit(status)

    def pytest_configure(self, config):
        self._pytest_root = config.rootpath

    def pytest_itemcollected(self, item):
        import pytest

        module = item.getparent(pytest.Module)
        if module and not isinstance(item, pytest.DoctestItem):
            chain = item.listchain()
            inner = chain[chain.index(module) + 1 :]
            classes = [node.name for node in inner if isinstance(node, pytest.Class)]
            # A plugin's collector may stand for the function, with an item for each of its cases.
            function = inner[len(classes)].name.partition("[")[0]
            self.tests.add("::".join([from_root(module.path), *classes, function]))

    def pytest_collectreport(self, report):
        if not report.passed:
            reason = report.longrepr[2] if report.skipped else report.longrepr
            self.unseen[from_root(self._pytest_root / report.nodeid)] = last_line(reason)

    def with_unittest(self, arguments):
        """The arguments are those of `python -m unittest discover`: start folder, pattern, top folder."""
        self._add_suite(unittest.defaultTestLoader.discover(*(arguments or ["."])))

    def with_django(self, labels):
        import django
        from django.conf import settings
        from django.test.utils import get_runner

        django.setup()
        self._add_suite(get_runner(settings)(verbosity=0).build_suite(labels))

    def _add_suite(self, suite):
        for test in suite:
            kind = type(test)
            if isinstance(test, unittest.TestSuite):
                self._add_suite(test)
            elif kind.__module__ == "unittest.loader":
                self._add_unloaded(test._testMethodName, getattr(test, "_exception", "skipped"))
            elif kind.__module__ != "doctest":
                path = from_root(sys.modules[kind.__module__].__file__)
                self.tests.add(f"{path}::{kind.__name__}::{test._testMethodName}")

    def _add_unloaded(self, module, reason):
        stems = [Path(folder, *module.split(".")) for folder in sys.path]
        places = (place for stem in stems for place in (Path(f"{stem}.py"), stem) if place.exists())
        self.unseen[next(map(from_root, places), module)] = last_line(reason)


if __name__ == "__main__":
    question, answer = json.loads(sys.argv[1]), Path(sys.argv[2])
    os.chdir(question["folder"])
    # As `python -m pytest`, `python -m unittest` and `python manage.py` have it.
    sys.path.insert(0, os.getcwd())
    del sys.argv[1:]
    for folder in question["empty_folders"]:
        Path(folder).mkdir(exist_ok=True)
    if question["set_up_by"]:
        import_module(question["set_up_by"])
    found = Collection()
    getattr(found, f"with_{question['runner']}")(question["arguments"])
    answer.write_text(json.dumps({"tests": sorted(found.tests), "unseen": found.unseen}), encoding="utf-8")
