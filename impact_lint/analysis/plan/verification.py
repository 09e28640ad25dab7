"""The tests of each target, and how to run them."""

import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.naming import file_of_test, last_part
from impact_lint.analysis.targets import Target
from impact_lint.analysis.testing import AffectedTest, affected_tests, has_tests
from impact_lint.index.index import Index
from impact_lint.source.file_kinds import PYTEST_FILES
from impact_lint.source.regex import regex

UNKNOWN = "unknown"
_MOST_TARGETS_APART = 10
_MOST_IDS = 2
_MOST_FILES = 6
_PYTEST_SECTION = regex(rb"\[(tool[.:])?pytest[].]")
_PROSE = regex(rb"""#[^\n]*|\"\"\".*?\"\"\"|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)


@dataclass(frozen=True)
class Mention:
    path: str
    line: int


@dataclass(frozen=True)
class TargetTests:
    target: str
    direct: list[str]
    indirect: list[str]
    possible: list[str]
    mentions: list[Mention]
    """Test files that have the target's name only in a comment or a string."""


class Runner(NamedTuple):
    name: str
    command: str
    evidence: str


def tests_by_target(index: Index, blast: Blast) -> list[TargetTests]:
    """Many targets, as a large change has, share one row."""
    targets = blast.targets
    if len(targets) > _MOST_TARGETS_APART:
        return [_row(f"all {len(targets):,} targets", blast.tests, [])]
    found = [blast.tests if len(targets) == 1 else affected_tests(index, set(target.nodes)) for target in targets]
    return [
        _row(target.name, tests, _mentions(index, target, tests)) for target, tests in zip(targets, found, strict=True)
    ]


def _row(name: str, tests: Sequence[AffectedTest], mentions: list[Mention]) -> TargetTests:
    direct, indirect, possible = (
        [test.id for test in tests if test.kind == kind] for kind in ("direct", "indirect", "possible")
    )
    return TargetTests(name, direct, indirect, possible, mentions)


def _mentions(index: Index, target: Target, tests: Sequence[AffectedTest]) -> list[Mention]:
    name = (target.name if target.kind in ("module", "folder", "template") else last_part(target.name)).encode(
        errors="replace"
    )
    word = re.compile(rb"\b%s\b" % re.escape(name))
    affected = {file_of_test(test.id) for test in tests} | {target.path}
    paths = [path for path in sorted(index.layout.test_files - affected) if index.layout.is_collected(path)]
    index.tree.prefetch(paths)
    found = []
    for path in paths:
        with suppress(OSError):
            text = index.tree.read(path)
            hits = (word.search(text, *part.span()) for part in _PROSE.finditer(text)) if name in text else ()
            if hit := next(filter(None, hits), None):
                found.append(Mention(path, text.count(b"\n", 0, hit.start()) + 1))
    return found


def find_runner(index: Index) -> Runner:
    layout = index.layout
    if not has_tests(index):
        return Runner("none", "", "the project has no tests")
    if layout.pytest_configs:
        files = [path for name in PYTEST_FILES if (path := min(layout.pytest_configs) + name) in index.keys]
        file = next((path for path in files if _PYTEST_SECTION.search(index.tree.read(path))), files[0])
        return Runner("pytest", "pytest", f"`{file}` has its settings")
    if conftest := _shallowest(path for path in layout.test_files if path.endswith("conftest.py")):
        return Runner("pytest", "pytest", f"`{conftest}` exists")
    if script := _shallowest(path for path in layout.modules if f"/{path}".endswith("/runtests.py")):
        return Runner("django" if _importer(index, "django") else UNKNOWN, f"python {script}", f"`{script}` exists")
    if importer := _importer(index, "pytest"):
        return Runner("pytest", "pytest", f"`{importer}` imports pytest")
    if manage := _shallowest(path for path in layout.modules if f"/{path}".endswith("/manage.py")):
        return Runner("django", f"python {manage} test", f"`{manage}` exists and nothing mentions pytest")
    if plain := next((path for path in sorted(layout.test_files) if _has_test_function(index, path)), None):
        return Runner("pytest", "pytest", f"`{plain}` has plain test functions")
    if importer := _importer(index, "unittest"):
        return Runner("unittest", "python -m unittest", f"`{importer}` imports unittest, and no test needs pytest")
    return Runner(UNKNOWN, "pytest", "nothing names a runner; pytest runs every style of test")


def _shallowest(paths: Iterable[str]) -> str | None:
    return min(paths, key=lambda path: (path.count("/"), path), default=None)


def _importer(index: Index, package: str) -> str | None:
    def imports(path: str) -> bool:
        return any(entry.module.partition(".")[0] == package for entry in index.facts(path).imports)

    return next(filter(imports, sorted(index.layout.test_files)), None)


def _has_test_function(index: Index, path: str) -> bool:
    return index.layout.is_collected(path) and any(name.startswith("test") for name in index.facts(path).definitions)


def command_for(index: Index, runner: Runner, tests: Sequence[AffectedTest], targets: Sequence[Target]) -> str:
    """Names the tests or their files while they are few."""
    files = sorted({file_of_test(test.id) for test in tests})
    if not files:
        return ""
    if runner.command != "pytest":
        # Django's own runtests.py and its imitators import tests from the script's folder.
        base = runner.command.removeprefix("python ").rpartition("/")[0] if "runtests" in runner.command else ""
        labels = [index.layout.modules.get(path, path).removeprefix(f"{base}.") for path in files]
        return f"{runner.command} {shlex.join(labels)}" if len(files) <= _MOST_FILES else runner.command
    if len(files) <= _MOST_FILES:
        return shlex.join(["pytest", *([test.id for test in tests] if len(tests) <= _MOST_IDS else files)])
    if not targets:
        return "pytest --impact"
    return f"pytest $({shlex.join(['impact-lint', 'tests', *(target.name for target in targets), '--format', 'ids'])})"
