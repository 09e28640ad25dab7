"""`impact-lint api`: the public API, or its breaks."""

import argparse
from dataclasses import dataclass

from impact_lint.analysis.api.snapshot import DEFAULT_SNAPSHOT, write_snapshot
from impact_lint.analysis.evidence import Answer
from impact_lint.analysis.risk import counted
from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.api import api_document
from impact_lint.report.document import Code, Paragraph


@dataclass(frozen=True)
class _Written(Answer):
    snapshot: str
    symbols: int


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--base", metavar="REF", help="list the breaks since a branch, tag or commit, or latest-tag")
    for flag, purpose in (("--snapshot", "list the breaks since a snapshot"), ("--write-snapshot", "record the API")):
        described = f"{purpose} (default: {DEFAULT_SNAPSHOT} in the project's root)"
        mode.add_argument(flag, nargs="?", const=DEFAULT_SNAPSHOT, metavar="FILE", help=described)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    if (file := options.write_snapshot) is not None:
        written = _Written(file, len(project.ask(lambda index: write_snapshot(index, file)).shapes))
        show(
            options, written, lambda: [Paragraph([f"Wrote {counted(written.symbols, 'symbol')} to ", Code(file), "."])]
        )
        return 0
    report = project.api(base=options.base, snapshot=options.snapshot)
    show(options, report, lambda: api_document(report))
    return 1 if report.breaks or report.not_compared else 0
