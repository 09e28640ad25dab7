"""`impact-lint plan`: the full assessment of a change, before the first edit."""

import argparse
import sys

from impact_lint.cli.options import add_depth, add_format, html, show
from impact_lint.project import Project
from impact_lint.report.plan import front_matter, plan_document
from impact_lint.report.printable import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="TARGET", help="the files, modules or symbols to be changed")
    add_depth(parser)
    parser.add_argument(
        "--scope", nargs="+", action="extend", default=[], metavar="PLACE", help="fail when impact leaves these"
    )
    parser.add_argument("--allow-edits", action="store_true", help="do not fail when source is already edited")
    add_format(parser, "html")


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    plan = project.plan(options.targets, options.depth, scope=options.scope, allow_edits=options.allow_edits)
    if options.format == "html":
        print(project.ask(lambda index: html(plan, index, plan_document(plan, complete=True))))
    else:
        if options.format == "markdown":
            print(front_matter(plan), end="\n\n")
        show(options, plan, lambda: plan_document(plan, options.all))
    sys.stdout.flush()
    for gate in plan.failed_gates:
        print(f"impact-lint: failed, because {printable(gate)}", file=sys.stderr)
    return 1 if plan.failed_gates else 0
