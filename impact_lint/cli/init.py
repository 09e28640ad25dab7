"""`impact-lint init`: adds a set-up that passes today."""

import argparse

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.set_up import set_up_document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be added, and write nothing")
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    set_up = Project.open(options.root).init(dry_run=options.dry_run)
    show(options, set_up, lambda: set_up_document(set_up))
    return 0
