"""Narrows a pytest run to the affected tests. Whatever the index does not know still runs."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from impact_lint.errors import ImpactLintError

_HANDOVER = "impact_lint"


class Verdict(NamedTuple):
    """Plain data, which xdist can hand from the controller to its workers."""

    root: str
    unaffected: list[str]
    """The ids of the known tests that need not run."""
    idle_files: list[str]
    """Those that hold no other test, and need not be imported."""
    report: list[str]


class Selector:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._root = Path(verdict.root)
        self._unaffected = frozenset(verdict.unaffected)
        self._idle_files = frozenset(verdict.idle_files)
        self._has_left_out = False

    @staticmethod
    def for_run(config: pytest.Config) -> "Selector":
        handed = getattr(config, "workerinput", {}).get(_HANDOVER)
        return Selector(Verdict(*handed) if handed else _decide(config))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_HANDOVER] = tuple(self._verdict._replace(report=[]))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._has_left_out |= getattr(node, "workeroutput", {}).get(_HANDOVER, False)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if reporter := session.config.pluginmanager.get_plugin("terminalreporter"):
            for line in self._verdict.report:
                reporter.write_line(line)

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        if collection_path.suffix == ".py" and self._relative(collection_path) in self._idle_files:
            # pytest also looks at the neighbours of a file that it is given.
            asked = (Path(os.path.abspath(config.invocation_params.dir / argument)) for argument in config.args)
            self._has_left_out |= config.option.pyargs or any(map(collection_path.is_relative_to, asked))
            return True
        return None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        """Runs last, so that a test which `-k` or `-m` drops is not counted as left out here."""
        yield
        files = {path: self._relative(path) for path in {item.path for item in items}}
        left_out = {item for item in items if _test_id(item, files[item.path]) in self._unaffected}
        if left_out:
            self._has_left_out = True
            config.hook.pytest_deselected(items=[item for item in items if item in left_out])
            items[:] = [item for item in items if item not in left_out]

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput[_HANDOVER] = self._has_left_out
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self._has_left_out:
            session.exitstatus = pytest.ExitCode.OK

    def _relative(self, path: Path) -> str:
        """A link is a file of its own to pytest, so only its folder is resolved."""
        place = path if path.is_relative_to(self._root) else path.parent.resolve() / path.name
        return place.relative_to(self._root).as_posix() if place.is_relative_to(self._root) else ""


def _test_id(item: pytest.Item, path: str) -> str:
    return f"{path}::{item.nodeid.partition('::')[2].partition('[')[0]}"


def _decide(config: pytest.Config) -> Verdict:
    from impact_lint.analysis.change.collection import idle_files, unaffected_tests
    from impact_lint.project import Project
    from impact_lint.report.document import render_text
    from impact_lint.report.printable import printable
    from impact_lint.report.selection import run_header
    from impact_lint.rules.findings import describe_failure
    from impact_lint.source.siblings import unread_siblings_note

    try:
        project = Project.open(config.rootpath)
        selection = project.tests(base=config.option.impact_base)
        unaffected = project.ask(lambda index: unaffected_tests(index, selection))
        collects_doctests = config.getoption("doctestmodules", False)
        patterns = (*config.getini("python_functions"), *config.getini("python_classes"))
        idle = [] if collects_doctests else project.ask(lambda index: idle_files(index, unaffected, patterns))
        report = render_text(run_header(selection, why=config.option.impact_why), complete=config.option.impact_why)
    except (ImpactLintError, OSError, MemoryError) as error:
        raise pytest.UsageError(f"impact-lint: {describe_failure(error)}") from error
    notes = [f"impact-lint: {printable(note)}"] if (note := unread_siblings_note(project.root)) else []
    return Verdict(str(project.root), unaffected, idle, [*report.splitlines(), *notes])
