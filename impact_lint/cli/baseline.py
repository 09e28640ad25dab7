"""`impact-lint baseline`: accepts today's findings."""

import argparse

from impact_lint.cli.check import add_rule_options, chosen_configuration, chosen_messages
from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.findings import baseline_document
from impact_lint.rules.recording import record_baseline


def configure(parser: argparse.ArgumentParser) -> None:
    add_rule_options(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    configuration, enabled = chosen_configuration(options), chosen_messages(options)
    recorded = project.ask(lambda index: record_baseline(index, configuration, enabled))
    show(options, recorded, lambda: baseline_document(recorded))
    return 0
