"""`impact-lint blast`."""

import argparse

from impact_lint.cli.options import COMMON_FORMATS, add_depth, add_format, show
from impact_lint.project import Project
from impact_lint.report.blast import blast_document


def configure(parser: argparse.ArgumentParser) -> None:
    help_text = "a file, folder, module, dotted symbol, path::name or path:line"
    parser.add_argument("targets", nargs="+", metavar="TARGET", help=help_text)
    add_depth(parser)
    add_format(parser, "mermaid", "dot")


def run(options: argparse.Namespace) -> int:
    blast = Project.open(options.root).blast(options.targets, options.depth)
    if options.format in COMMON_FORMATS:
        show(options, blast, lambda: blast_document(blast))
    else:
        from impact_lint.report.diagrams import DIAGRAM_FORMATS, blast_diagram

        print(DIAGRAM_FORMATS[options.format](blast_diagram(blast)))
    return 0
