"""`impact-lint graph`."""

import argparse

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.dependencies import dependencies_diagram, dependencies_document
from impact_lint.report.diagrams import DIAGRAM_FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help="a file or folder (default: the whole project)")
    add_format(parser, *DIAGRAM_FORMATS)


def run(options: argparse.Namespace) -> int:
    graph = Project.open(options.root).graph(options.target)
    if draw := DIAGRAM_FORMATS.get(options.format):
        print(draw(dependencies_diagram(graph, complete=options.all)))
    else:
        show(options, graph, lambda: dependencies_document(graph))
    return 0
