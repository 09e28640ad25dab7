"""One run of a file-by-file linter. pylint and flake8 differ only in how they show what it finds."""

import atexit
import gc
import io
import os
import tokenize
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from impact_lint.errors import ConfigurationError
from impact_lint.index.index import Index
from impact_lint.index.loading import with_buffers
from impact_lint.project import Project
from impact_lint.report.printable import printable
from impact_lint.rules.baseline import Baseline, read_baseline, unaccepted
from impact_lint.rules.checking import configured_rules, findings_of, unreadable
from impact_lint.rules.configuration import Configuration, find_configuration, read_configuration
from impact_lint.rules.findings import NOT_CHECKED, Finding, Identity, Message, describe_failure
from impact_lint.rules.registry import messages
from impact_lint.rules.rule import CheckScope, Rule
from impact_lint.source.contract_config import CONFIG_FILES
from impact_lint.source.discovery import indexed_files
from impact_lint.source.root import find_root
from impact_lint.store.database import StaleCacheError

_FAILURE = "<failure>"
_MOST_SHOWINGS_OF_A_FAILURE = 10
"""More than one, since a file may disable the message, but few enough not to swamp a large run."""


class Diagnostic(NamedTuple):
    line: int
    message: Message
    text: str


class LintRun:
    """Reads each project once. A long-lived host makes a new run each time, and so sees what has changed."""

    def __init__(self, config_file: str, *, is_worker: bool) -> None:
        self._config_file = config_file
        self._is_worker = is_worker
        self._projects: dict[Path, Project] = {}
        self._checkers: dict[Path, _FolderChecker] = {}
        self._showings = Counter[Identity]()
        self.linted: set[str] = set()
        # Skip the garbage collection at exit, which would free the index object by object while the editor waits.
        atexit.unregister(gc.freeze)
        atexit.register(gc.freeze)

    def lint(self, filename: str, buffer: str | None, enabled: Collection[Message]) -> list[Diagnostic]:
        """The line, kind and text of each message. `buffer` is the unsaved text. This never raises."""
        self.linted.add(filename)
        try:
            findings = self._findings(Path(os.path.abspath(filename)), buffer, enabled)
        except Exception as error:
            findings = [_failure(error, enabled)]
        findings = list(filter(self._is_due, findings))
        shown = (Diagnostic(one.line, messages()[one.rule], printable(one.labelled_message)) for one in findings)
        return list(dict.fromkeys(shown))

    def _findings(self, file: Path, buffer: str | None, enabled: Collection[Message]) -> list[Finding]:
        if file.suffix != ".py" or "site-packages" in file.parts:
            return []
        folder = file.parent.resolve()
        if folder not in self._checkers:
            self._checkers[folder] = self._checker_for(next(filter(Path.exists, (folder, *folder.parents))))
        return self._checkers[folder].check(folder / file.name, buffer, enabled)

    def _is_due(self, finding: Finding) -> bool:
        """A multi-file finding is shown once. Workers share no state, so they show it only at its first place."""
        self._showings[finding.identity] += 1
        if finding.symbol == _FAILURE:
            return self._showings[finding.identity] <= _MOST_SHOWINGS_OF_A_FAILURE
        if finding.is_multi_file:
            return not finding.is_repeat if self._is_worker else self._showings[finding.identity] == 1
        return True

    def _checker_for(self, folder: Path) -> "_FolderChecker":
        if self._config_file:
            configuration: Configuration | None = read_configuration(Path(self._config_file).resolve())
            root = _root_of(folder)
        else:
            configuration = find_configuration(folder)
            root = find_root(configuration.path.parent) if configuration else _root_of(folder)
        project = self._projects.setdefault(root, Project(root))
        same = (known for known in self._checkers.values() if known.serves(project, configuration))
        return next(same, None) or _FolderChecker(project, configuration)


class _FolderChecker:
    """Checks the files that share a project and a configuration."""

    def __init__(self, project: Project, configuration: Configuration | None) -> None:
        self._project = project
        self._configuration = configuration

    def serves(self, project: Project, configuration: Configuration | None) -> bool:
        return project is self._project and configuration == self._configuration

    @cached_property
    def _rules(self) -> list[Rule]:
        return configured_rules(self._configuration, messages().values())

    @cached_property
    def _baseline(self) -> Baseline:
        return read_baseline(str(self._project.root))

    def check(self, file: Path, buffer: str | None, enabled: Collection[Message]) -> list[Finding]:
        path = file.relative_to(self._project.root).as_posix()

        def ask(saved: Index) -> list[Finding]:
            is_new = not file.exists() and indexed_files([path], saved.settings.exclude)
            if path not in saved.keys and not is_new:
                return []
            index = saved if buffer is None else with_buffers(saved, {path: _encoded(buffer)})
            findings = list(self._findings(CheckScope(index, enabled, path)))
            if path in index.problems and NOT_CHECKED in enabled:
                findings = [finding for finding in findings if finding.contract] or [unreadable(index, path)]
            return unaccepted(self._baseline, findings)

        return self._project.ask(ask)

    def _findings(self, scope: CheckScope) -> Iterator[Finding]:
        """One rule's failure does not hide what the others find."""
        try:
            rules = self._rules
        except ConfigurationError as error:
            yield _failure(error, scope.messages)
            rules = configured_rules(None, scope.messages)
        for rule in rules:
            try:
                yield from findings_of(rule, scope)
            except StaleCacheError:
                raise
            except Exception as error:
                yield _failure(error, scope.messages)
        if NOT_CHECKED in scope.messages:
            yield from _doubts(scope)


def _doubts(scope: CheckScope) -> Iterator[Finding]:
    """The unreadable source files that seem to import the linted one."""
    index = scope.index
    for path in index.problems:
        if path in index.layout.source_files and any(file == scope.path for file, _, _ in index.links(path).imports):
            finding = unreadable(index, path)
            yield replace(finding, message=f"Counts here may be wrong, because {finding.message}")


def _root_of(folder: Path) -> Path:
    """The project that the linter was started in, if it holds the folder, as for the other hosts."""
    own, working = find_root(folder), find_root(os.getcwd())
    is_declared = any((working / name).exists() for name in (".git", *CONFIG_FILES))
    return working if is_declared and own.is_relative_to(working) and not (own / ".git").exists() else own


def _failure(error: Exception, enabled: Collection[Message]) -> Finding:
    """If `impact-not-checked` is disabled, the failure is reported under one of the enabled messages."""
    message = NOT_CHECKED if NOT_CHECKED in enabled else min(enabled, key=lambda kind: (kind.is_informational, kind))
    cause = describe_failure(error)
    return Finding(message.name, _FAILURE, "", 1, f"Not checked: {cause}", "", detail=cause)


def _encoded(text: str) -> bytes:
    """As the file will be saved, so that its coding line stays true."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(text.encode("ascii", "ignore")).readline)
    return text.encode(encoding, "backslashreplace")
