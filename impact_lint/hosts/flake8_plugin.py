"""The flake8 plugin, switched on by `enable-extensions = ILT`.

Every flake8 run imports this module, so it imports nothing until it has a file to check.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from argparse import Namespace
    from collections.abc import Iterator
    from typing import Any, ClassVar

    from impact_lint.hosts.linting import LintRun
    from impact_lint.rules.findings import Message

PREFIX = "ILT"


class ImpactLintPlugin:
    off_by_default = True

    _options: ClassVar[Namespace]
    _run: ClassVar[LintRun | None] = None

    def __init__(self, tree: ast.AST, filename: str, lines: list[str]) -> None:
        """Asking for `tree` makes flake8 call the plugin once for each file."""
        self._filename = filename
        self._lines = lines

    @staticmethod
    def add_options(parser: Any) -> None:
        parser.add_option(
            "--impact-config",
            default="",
            metavar="FILE",
            parse_from_config=True,
            help="The file with the import-linter contracts, where lint-imports needs --config to find it.",
        )

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        """Starts a run. Workers are forked after this, so the project is opened later, in each of them."""
        ImpactLintPlugin._options = options
        ImpactLintPlugin._run = None

    def run(self) -> Iterator[tuple[int, int, str, type[ImpactLintPlugin]]]:
        if not (enabled := _enabled_messages(self._options)):
            return
        is_piped = "-" in self._options.filenames and self._filename == self._options.stdin_display_name
        buffer = "".join(self._lines) if is_piped else None
        for line, message, text in self._current_run().lint(self._filename, buffer, enabled):
            source = "".join(self._lines[line - 1 : line])
            column = len(source) - len(source.lstrip(" \t"))
            yield line, column, f"{message.flake8_code} {text}", type(self)

    def _current_run(self) -> LintRun:
        import multiprocessing

        from impact_lint.hosts.linting import LintRun

        # flake8's Python interface checks again without parsing options again: a file seen twice is a new run.
        if self._run is not None and self._filename not in self._run.linted:
            return self._run
        run = LintRun(self._options.impact_config, is_worker=multiprocessing.current_process().daemon)
        ImpactLintPlugin._run = run
        return run


def _enabled_messages(options: Namespace) -> list[Message]:
    """A message that is off by default needs more than the bare prefix to select it."""
    from flake8.style_guide import Decision, DecisionEngine  # type: ignore[import-untyped]

    from impact_lint.rules.registry import messages

    decide = DecisionEngine(options).decision_for
    named = tuple(code for code in (*(options.select or ()), *(options.extend_select or ())) if len(code) > len(PREFIX))
    return [
        message
        for message in messages().values()
        if (message.can_fail_by_default or message.flake8_code.startswith(named))
        and decide(message.flake8_code) is Decision.Selected
    ]
