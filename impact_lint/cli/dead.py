"""`impact-lint dead`."""

import argparse

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.dead import dead_document


def configure(parser: argparse.ArgumentParser) -> None:
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    found = Project.open(options.root).dead()
    show(options, found, lambda: dead_document(found))
    return 0
