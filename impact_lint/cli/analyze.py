"""`impact-lint analyze`."""

import argparse

from impact_lint.cli.options import add_format, html, show
from impact_lint.project import Project
from impact_lint.report.overview import overview_document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help="a file or folder (default: the whole project)")
    add_format(parser, "html")


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    overview = project.analyze(options.target)
    if options.format == "html":
        print(project.ask(lambda index: html(overview, index)))
    else:
        show(options, overview, lambda: overview_document(overview, complete=options.all))
    return 0
