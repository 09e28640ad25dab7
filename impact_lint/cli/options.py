"""Options and output that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from impact_lint.analysis.evidence import Answer
from impact_lint.index.index import Index
from impact_lint.report.document import Document, render_markdown, render_text

if TYPE_CHECKING:
    from impact_lint.analysis.blast import Blast
    from impact_lint.analysis.views.overview import Overview

COMMON_FORMATS = ("text", "json", "markdown")


def add_format(parser: argparse.ArgumentParser, *further: str) -> None:
    parser.add_argument("--format", type=str.lower, choices=(*COMMON_FORMATS, *further), default="text")
    parser.add_argument("--all", action="store_true", help="do not cut long lists")


def add_depth(parser: argparse.ArgumentParser, default: int | None = None) -> None:
    parser.add_argument("--depth", type=_depth, default=default, metavar="N|all", help="how many steps to follow")


def _depth(text: str) -> int | Literal["all"]:
    if text.lower() == "all":
        return "all"
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, or 'all', not {text!r}")
    return int(text)


def show(options: argparse.Namespace, answer: Answer, document: Callable[[], Document]) -> None:
    """Prints an answer in one of the common formats."""
    if options.format == "json":
        print(answer.to_json(indent=2 if sys.stdout.isatty() else None))
    else:
        render = render_markdown if options.format == "markdown" else render_text
        print(render(document(), complete=options.all))


def html(answer: "Overview | Blast", index: Index, document: Document = ()) -> str:
    from impact_lint.analysis.views.project_map import project_map
    from impact_lint.report.html.page import render_html

    return render_html(answer, project_map(index), os.path.basename(index.root), document)
