"""`impact-lint baseline`: accepts today's findings."""

import argparse

from impact_lint.cli.check import add_rule_options, chosen_config
from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.findings import baseline_document


def configure(parser: argparse.ArgumentParser) -> None:
    add_rule_options(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    recorded = Project.open(options.root).baseline(config=chosen_config(options), enable=options.enable)
    show(options, recorded, lambda: baseline_document(recorded))
    return 0
