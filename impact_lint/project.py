"""The Python interface: one method for each command.

Each method imports its analysis when called, because start-up is most of a quick command's time.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from impact_lint.errors import ImpactLintError
from impact_lint.index.index import Index
from impact_lint.index.loading import open_index
from impact_lint.source.recursion import deep_recursion
from impact_lint.source.root import find_root
from impact_lint.store.database import StaleCacheError

if TYPE_CHECKING:
    from impact_lint.analysis.api.report import ApiReport
    from impact_lint.analysis.blast import Blast
    from impact_lint.analysis.change.review import Review
    from impact_lint.analysis.change.selection import Selection
    from impact_lint.analysis.dead import DeadCode
    from impact_lint.analysis.plan.assessment import Plan
    from impact_lint.analysis.targets import Target
    from impact_lint.analysis.views.dependencies import Dependencies
    from impact_lint.analysis.views.health import Health
    from impact_lint.analysis.views.overview import Overview
    from impact_lint.analysis.views.trace import Trace
    from impact_lint.rules.checking import CheckResult
    from impact_lint.rules.configuration import Configuration
    from impact_lint.rules.findings import Message
    from impact_lint.rules.recording import Recorded
    from impact_lint.setup.init import SetUp

Result = TypeVar("Result")
Depth = int | Literal["all"] | None
"""None is the `depth` setting."""


class Project:
    """A project's files as they were at the first question, or at the last `refresh`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._index: Index | None = None

    @classmethod
    def open(cls, root: str | os.PathLike[str] = ".") -> Project:
        """The project that a folder or file belongs to."""
        return cls(find_root(root))

    def refresh(self) -> None:
        """Takes in what has changed on disk. Unchanged files are not read again."""
        try:
            self._index = open_index(str(self.root), self._index)
        except StaleCacheError:
            self._index = open_index(str(self.root))

    def ask(self, question: Callable[[Index], Result]) -> Result:
        """Answers from the index. A cache found damaged on the way is rebuilt, and the question put again."""
        # The engine makes millions of small objects and no garbage worth a search.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return self._answer(question)
        except StaleCacheError:
            self._index = None
            return self._answer(question)
        finally:
            if was_collecting:
                gc.enable()

    def _answer(self, question: Callable[[Index], Result]) -> Result:
        index = self._index = self._index or open_index(str(self.root))
        with deep_recursion():
            answer = question(index)
        index.save_results()
        return answer

    def blast(self, targets: Sequence[str], depth: Depth = None) -> Blast:
        from impact_lint.analysis.blast import blast

        return self.ask(lambda index: blast(index, _targets(index, targets), _depth(index, depth)))

    def plan(
        self, targets: Sequence[str], depth: Depth = None, *, scope: Sequence[str] = (), allow_edits: bool = False
    ) -> Plan:
        from impact_lint.analysis.plan.assessment import plan
        from impact_lint.rules.accepted import acceptances

        return self.ask(
            lambda index: plan(
                index, _targets(index, targets), _depth(index, depth), scope, allow_edits, acceptances(index)
            )
        )

    def diff(
        self,
        *,
        staged: bool = False,
        commit: str | None = None,
        base: str | None = None,
        depth: Depth = None,
        scope: Sequence[str] = (),
    ) -> Review:
        from impact_lint.analysis.change.review import review

        return self.ask(lambda index: review(index, staged, commit, base, _depth(index, depth), scope))

    def tests(
        self, targets: Sequence[str] = (), *, staged: bool = False, commit: str | None = None, base: str | None = None
    ) -> Selection:
        from impact_lint.analysis.change.selection import select

        return self.ask(lambda index: select(index, _targets(index, targets), staged, commit, base))

    def api(self, *, base: str | None = None, snapshot: str | None = None) -> ApiReport:
        from impact_lint.analysis.api.report import api_report

        return self.ask(lambda index: api_report(index, base, snapshot))

    def check(self, *, config: str | None = None, enable: Sequence[str] = ()) -> CheckResult:
        from impact_lint.rules.checking import check

        return self.ask(lambda index: check(index, *self._rules(config, enable)))

    def baseline(self, *, config: str | None = None, enable: Sequence[str] = ()) -> Recorded:
        from impact_lint.rules.recording import record_baseline

        return self.ask(lambda index: record_baseline(index, *self._rules(config, enable)))

    def _rules(self, config: str | None, enable: Sequence[str]) -> tuple[Configuration | None, list[Message]]:
        from impact_lint.rules.configuration import find_configuration, read_configuration
        from impact_lint.rules.registry import find_message
        from impact_lint.source.config_files import as_list

        configuration = read_configuration(Path(config).resolve()) if config else find_configuration(self.root)
        return configuration, [find_message(name) for name in as_list(enable)]

    def init(self, *, dry_run: bool = False) -> SetUp:
        from impact_lint.setup.init import set_up

        answer = self.ask(lambda index: set_up(index, dry_run))
        self._index = None  # The configuration that it was built from has changed.
        return answer

    def dead(self) -> DeadCode:
        from impact_lint.analysis.dead import dead_code

        return self.ask(dead_code)

    def graph(self, target: str | None = None) -> Dependencies:
        from impact_lint.analysis.views.dependencies import dependencies

        return self.ask(lambda index: dependencies(index, _target(index, target)))

    def health(self, target: str | None = None) -> Health:
        from impact_lint.analysis.views.health import health

        return self.ask(lambda index: health(index, _target(index, target)))

    def trace(self, symbol: str, depth: Depth = 3, *, to: str | None = None) -> Trace:
        from impact_lint.analysis.views.trace import trace

        return self.ask(
            lambda index: trace(index, _targets(index, [symbol])[0], _depth(index, depth), _target(index, to))
        )

    def analyze(self, target: str | None = None) -> Overview:
        from impact_lint.analysis.views.overview import overview

        return self.ask(lambda index: overview(index, _target(index, target)))


def _targets(index: Index, texts: Sequence[str]) -> list[Target]:
    from impact_lint.analysis.targets import find_target

    return [find_target(index, text) for text in dict.fromkeys([texts] if isinstance(texts, str) else texts)]


def _target(index: Index, text: str | None) -> Target | None:
    return None if text is None else _targets(index, [text])[0]


def _depth(index: Index, depth: Depth) -> int | None:
    if depth is None:
        return index.settings.depth
    if depth == "all":
        return None
    if depth < 1:
        raise ImpactLintError(f"The depth must be 1 or more, or 'all', not {depth}.")
    return depth
