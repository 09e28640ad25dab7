"""The pylint checker, loaded by `load-plugins = impact_lint`."""

from __future__ import annotations

import multiprocessing
import sys
from typing import TYPE_CHECKING

from astroid import nodes  # type: ignore[import-untyped]
from pylint.checkers import BaseChecker
from pylint.reporters.json_reporter import JSONReporter

from impact_lint.rules.findings import Message
from impact_lint.rules.registry import messages

if TYPE_CHECKING:
    from pylint.lint import PyLinter

    from impact_lint.hosts.linting import LintRun


def register_checkers(linter: PyLinter) -> None:
    """A worker of `-j` registers plugins again, and pylint 4.0 would then run the checker twice."""
    if not any(isinstance(checker, ImpactChecker) for checker in linter.get_checkers()):
        linter.register_checker(ImpactChecker(linter))


class ImpactChecker(BaseChecker):
    name = "impact-lint"
    options = (
        (
            "impact-config",
            {
                "type": "string",
                "default": "",
                "metavar": "<file>",
                "help": "The file with the import-linter contracts, where lint-imports needs --config to find it.",
            },
        ),
    )

    def __init__(self, linter: PyLinter) -> None:
        self.msgs = {
            message.pylint_id: ("%s", message.name, message.description, {"default_enabled": message.is_default})
            for message in messages().values()
        }
        super().__init__(linter)
        self._run: LintRun | None = None

    def open(self) -> None:
        """pylint calls this once in a run, but for every file in a worker of `-j`."""
        from impact_lint.hosts.linting import LintRun

        is_worker = self.linter.config.jobs != 1 and multiprocessing.parent_process() is not None
        if self._run is None or not is_worker:
            self._run = LintRun(self.linter.config.impact_config, is_worker=is_worker)

    def close(self) -> None:
        if multiprocessing.parent_process() is None:
            self._run = None  # It holds an open database, which pylint could not pickle for a later `-j`.

    def leave_module(self, module: nodes.Module) -> None:
        enabled = [message for message in messages().values() if self._may_show(message, module)]
        if self._run is None or not enabled or not module.file:
            return
        buffer = module.file_bytes.decode() if self.linter.config.from_stdin and module.file_bytes is not None else None
        found = self._run.lint(module.file, buffer, enabled)
        statements = _statements_by_line(module) if found else {}
        for line, message, text in sorted(found, key=lambda entry: (entry.message.is_informational, entry.line)):
            self._show(module, statements.get(line), line, message, text)

    def _may_show(self, message: Message, module: nodes.Module) -> bool:
        """A comment at the top of the file can switch a message on."""
        return any(self.linter.is_message_enabled(message.pylint_id, line) for line in (None, module.tolineno))

    def _show(self, module: nodes.Module, node: nodes.NodeNG | None, line: int, message: Message, text: str) -> None:
        if node is None:
            # A message about the module stands on line 1, and its disable comment often below the docstring.
            if line == 1 and module.body and not self.linter.is_message_enabled(message.name, module.body[0].lineno):
                line = module.body[0].lineno
            self.add_message(message.name, line=line, node=module, args=(text,), col_offset=0)
        else:
            self.add_message(message.name, line=line, node=node, args=(text,))
        if message.is_informational:
            self._spare_python_lsp_server(message)

    def _spare_python_lsp_server(self, message: Message) -> None:
        """python-lsp-server expects the type `information`, and on pylint's `info` loses the file's diagnostics.

        It is told from other readers of pylint's JSON by the way it starts pylint: `python -c`.
        """
        reporter = self.linter.reporter
        if isinstance(reporter, JSONReporter) and sys.argv[:3] == ["-c", "-f", "json"]:
            for shown in reporter.messages[-1:]:
                if shown.msg_id == message.pylint_id:
                    shown.category = "information"


def _statements_by_line(module: nodes.Module) -> dict[int, nodes.NodeNG]:
    """The definition or simple statement that starts on each line. A definition starts below its decorators."""
    found: dict[int, nodes.NodeNG] = {}
    pending = list(module.body)
    while pending:
        node = pending.pop()
        inside = [child for child in node.get_children() if child.is_statement or isinstance(child, nodes.MatchCase)]
        if node.position or (node.lineno and not inside):
            found[node.position.lineno if node.position else node.lineno] = node
        pending += inside
    return found
