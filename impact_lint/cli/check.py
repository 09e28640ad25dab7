"""`impact-lint check`: the findings of every configured contract."""

import argparse
from pathlib import Path

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.findings import check_annotations, check_document
from impact_lint.report.github import render_github
from impact_lint.rules.registry import messages
from impact_lint.source.contract_config import find_contract_config
from impact_lint.source.git_environment import repository_prefix


def configure(parser: argparse.ArgumentParser) -> None:
    add_rule_options(parser)
    add_format(parser, "sarif", "github")


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="the file with the contracts (default: as lint-imports finds)")
    parser.add_argument(
        "--enable",
        action="append",
        default=[],
        metavar="MESSAGE,...",
        help="also these messages, which need no contract, such as coverage-gap or dead-symbol",
    )


def chosen_config(options: argparse.Namespace) -> str | None:
    """A member of a workspace may have contracts of its own, nearer than the root's."""
    found = None if options.config else find_contract_config(Path(options.root).resolve())
    return str(found.path) if found else options.config


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    result = project.check(config=chosen_config(options), enable=options.enable)
    if options.format == "sarif":
        from impact_lint.report.sarif import render_sarif

        descriptions = {name: message.description for name, message in messages().items()}
        print(render_sarif(check_annotations(result), descriptions, repository_prefix(project.root)))
    elif options.format == "github":
        if commands := render_github(check_annotations(result), repository_prefix(project.root)):
            print(commands)
    else:
        show(options, result, lambda: check_document(result))
    return int(result.fails)
