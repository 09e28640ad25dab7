"""`impact-lint trace`."""

import argparse

from impact_lint.cli.options import add_depth, add_format, show
from impact_lint.project import Project
from impact_lint.report.diagrams import DIAGRAM_FORMATS
from impact_lint.report.trace import trace_diagram, trace_document
from impact_lint.source.recursion import deep_recursion


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL", help="the function, class or module to start from")
    parser.add_argument("--to", metavar="SYMBOL", help="show the fewest calls that lead there, at any depth")
    add_depth(parser, 3)
    add_format(parser, *DIAGRAM_FORMATS)


def run(options: argparse.Namespace) -> int:
    trace = Project.open(options.root).trace(options.symbol, options.depth, to=options.to)
    if draw := DIAGRAM_FORMATS.get(options.format):
        print(draw(trace_diagram(trace)))
    else:
        with deep_recursion():
            show(options, trace, lambda: trace_document(trace))
    return 0
