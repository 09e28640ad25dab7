"""Tests that need others to run first: pytest-dependency, pytest-depends and pytest-order.

A test and its prerequisite are selected together, since one is skipped without the other and affected by it.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from impact_lint.frameworks.base import listed_texts
from impact_lint.frameworks.pytest.marks import Mark, names_in
from impact_lint.frameworks.pytest.suites import Collector
from impact_lint.graph.nodes import Link, hub, name_of, test_node
from impact_lint.link.linker import Linker
from impact_lint.resolve.evaluator import text_of
from impact_lint.syntax.records import HOLE

ORDERING_MARKS = {"dependency": ("depends",), "depends": ("on", "other"), "order": ("after", "before")}
"""The keywords by which each names other tests. `depends` is a function of pytest-dependency too."""


def link_prerequisites(linker: Linker, test: str, mark: Mark) -> None:
    """For one of the `ORDERING_MARKS`, once all the file's tests are known."""
    for name in names_in([mark.call.argument(None, "name")]):
        for place in ("", linker.path):
            _link_by_name(linker, test, place, name, "given", "asked")
    is_global = mark.name == "depends" or text_of(mark.call.argument(None, "scope")) in ("session", "package")
    for label in _labels(mark):
        _link_by_name(linker, test, "" if is_global else linker.path, label, "asked", "given")
        for other in _tests_labelled(linker, test, label):
            linker.add(test, other, Link.MAY_RUN)
            linker.add(other, test, Link.MAY_RUN)


def _link_by_name(linker: Linker, test: str, place: str, name: str, own: str, other: str) -> None:
    """A hub for each direction, so that tests which are merely given the same name stay apart."""
    if HOLE not in name:
        key = f"{place} {name}".replace("|", "_")
        linker.add(test, hub(f"test name {own}", key), Link.MAY_RUN)
        linker.add(hub(f"test name {other}", key), test, Link.MAY_RUN)


def _labels(mark: Mark) -> Iterator[str]:
    """A hole stands for a list that is computed."""
    given = [mark.call.keywords[keyword] for keyword in ORDERING_MARKS[mark.name] if keyword in mark.call.keywords]
    for expression in (*given, *(mark.call.arguments[1:2] if mark.name == "depends" else ())):
        text = text_of(expression)
        listed = [text] if text else listed_texts(expression)
        yield from [HOLE] if listed is None else listed


def _tests_labelled(linker: Linker, test: str, label: str) -> list[str]:
    """A label is a node id or its end, and may stop at a class or a file."""
    parts = label.partition("[")[0].split("::")
    if parts[0].endswith(".py"):
        tests, prefixes = list(_tests_in(linker, parts.pop(0))), [""]
    else:
        owner, dot, _ = name_of(test)[1:].rpartition(".")
        tests, prefixes = linker.tests, ["", owner + dot]
    patterns = [prefix + (".".join(parts) or HOLE) + below for prefix in prefixes for below in ("", ".*")]
    return [other for other in tests if any(fnmatchcase(name_of(other)[1:], pattern) for pattern in patterns)]


def _tests_in(linker: Linker, ending: str) -> Iterator[str]:
    for path in linker.scope.files_matching(f"{HOLE}/{ending}"):
        if linker.layout.is_collected(path):
            yield from (test_node(path, name) for name in Collector(linker.scope, path).module().test_names())
