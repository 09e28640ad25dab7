"""`impact-lint tests`: the tests that a change or some targets affect."""

import argparse

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.selection import selection_document


def add_comparison(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--staged", action="store_true", help="the staged changes, not all uncommitted work")
    group.add_argument("--commit", metavar="REV", help="one commit, against its first parent")
    group.add_argument("--base", metavar="REF", help="everything since the merge base with REF, uncommitted work too")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="files, modules or symbols, in place of a change")
    add_comparison(parser)
    parser.add_argument("--why", action="store_true", help="show the chain from each test to the change")
    add_format(parser, "ids")


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    selection = project.tests(options.targets, staged=options.staged, commit=options.commit, base=options.base)
    if options.format == "ids":
        print("".join(f"{test.id}\n" for test in selection.tests), end="")
    else:
        show(options, selection, lambda: selection_document(selection, why=options.why))
    return 0
