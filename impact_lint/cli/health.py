"""`impact-lint health`."""

import argparse

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.health import health_document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help="a file or folder (default: the whole project)")
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    health = Project.open(options.root).health(options.target)
    show(options, health, lambda: health_document(health, complete=options.all))
    return 0
