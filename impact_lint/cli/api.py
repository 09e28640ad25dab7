"""`impact-lint api`: the public API, or its breaks."""

import argparse
from dataclasses import dataclass

from impact_lint.analysis.api.snapshot import DEFAULT_SNAPSHOT, write_snapshot
from impact_lint.analysis.evidence import Answer
from impact_lint.analysis.wording import counted
from impact_lint.cli.options import add_format, show
from impact_lint.errors import ImpactLintError
from impact_lint.project import Project
from impact_lint.report.api import api_document
from impact_lint.report.document import Code, Paragraph
from impact_lint.source.contract_config import guarded_apis


@dataclass(frozen=True)
class _Written(Answer):
    snapshot: str
    symbols: int
    entry_points: int


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--base", metavar="REF", help="list the breaks since a branch, tag or commit, or latest-tag")
    for flag, purpose in (("--snapshot", "list the breaks since a snapshot"), ("--write-snapshot", "record the API")):
        described = f"{purpose} (default: the contract's, or {DEFAULT_SNAPSHOT})"
        mode.add_argument(flag, nargs="?", const="", metavar="FILE", help=described)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    if options.write_snapshot is not None:
        file = options.write_snapshot or _usual_snapshot(project)
        taken = project.ask(lambda index: write_snapshot(index, file))
        written = _Written(file, len(taken.shapes), len(taken.entry_points))
        amounts = f"{counted(written.symbols, 'symbol')} and {counted(written.entry_points, 'entry point')}"
        show(options, written, lambda: [Paragraph([f"Wrote {amounts} to ", Code(file), "."])])
        return 0
    snapshot = _usual_snapshot(project) if options.snapshot == "" else options.snapshot
    report = project.api(base=options.base, snapshot=snapshot)
    show(options, report, lambda: api_document(report))
    return 1 if report.breaks or report.not_compared else 0


def _usual_snapshot(project: Project) -> str:
    files = sorted({api.snapshot for api in guarded_apis(str(project.root))} - {""})
    if len(files) > 1:
        raise ImpactLintError(f"The contracts have several snapshots. Name one of: {', '.join(files)}.")
    return files[0] if files else DEFAULT_SNAPSHOT
