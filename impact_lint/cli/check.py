"""`impact-lint check`: the findings of every configured contract."""

import argparse
from pathlib import Path

from impact_lint.cli.options import add_format, show
from impact_lint.project import Project
from impact_lint.report.findings import check_annotations, check_document
from impact_lint.report.github import render_github, repository_prefix
from impact_lint.rules.checking import check
from impact_lint.rules.configuration import Configuration, find_configuration, read_configuration
from impact_lint.rules.findings import Message
from impact_lint.rules.registry import find_message, messages
from impact_lint.source.config_files import as_list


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


def chosen_configuration(options: argparse.Namespace) -> Configuration | None:
    if options.config:
        return read_configuration(Path(options.config).resolve())
    return find_configuration(Path(options.root).resolve())


def chosen_messages(options: argparse.Namespace) -> list[Message]:
    return [find_message(name) for name in as_list(options.enable)]


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    configuration, enabled = chosen_configuration(options), chosen_messages(options)
    result = project.ask(lambda index: check(index, configuration, enabled))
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
