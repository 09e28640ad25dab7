"""`impact-lint diff`: the review of a change."""

import argparse
import sys
from collections.abc import Iterator

from impact_lint.analysis.change.review import Review
from impact_lint.analysis.risk import LEVELS
from impact_lint.analysis.wording import counted, first_few
from impact_lint.cli.options import add_depth, add_format, html, show
from impact_lint.cli.tests import add_comparison
from impact_lint.project import Project
from impact_lint.report.github import render_github
from impact_lint.report.printable import printable
from impact_lint.report.review import RULES, review_annotations, review_comment, review_document
from impact_lint.source.config_files import as_list
from impact_lint.source.git_environment import repository_prefix


def configure(parser: argparse.ArgumentParser) -> None:
    add_comparison(parser)
    add_depth(parser)
    parser.add_argument(
        "--scope", nargs="+", action="extend", default=[], metavar="PLACE", help="fail when impact leaves these"
    )
    parser.add_argument("--fail-on", type=str.lower, choices=LEVELS, help="fail at this risk or a higher one")
    add_format(parser, "github", "sarif", "mermaid", "dot", "html")


def run(options: argparse.Namespace) -> int:
    project = Project.open(options.root)
    review = project.diff(
        staged=options.staged,
        commit=options.commit,
        base=options.base,
        depth=options.depth,
        scope=as_list(options.scope),
    )
    if options.format in ("text", "json"):
        show(options, review, lambda: review_document(review, detailed=options.all))
    elif text := project.ask(lambda _index: _render(review, options, repository_prefix(project.root))):
        print(text)
    failures = list(_failed_gates(review, options.fail_on))
    if failures and options.format != "json":
        sys.stdout.flush()
        print(f"impact-lint: failed, because {' and '.join(failures)}.", file=sys.stderr)
    return 1 if failures else 0


def _render(review: Review, options: argparse.Namespace, prefix: str) -> str:
    if options.format == "markdown":
        return review_comment(review, complete=options.all)
    if options.format == "github":
        return render_github(review_annotations(review), prefix)
    if options.format == "sarif":
        from impact_lint.report.sarif import render_sarif

        return render_sarif(list(review_annotations(review)), RULES, prefix)
    if options.format == "html":
        return html(review, review.index, review_document(review, detailed=True))
    from impact_lint.report.diagrams import DIAGRAM_FORMATS, blast_diagram

    return DIAGRAM_FORMATS[options.format](blast_diagram(review))


def _failed_gates(review: Review, level: str | None) -> Iterator[str]:
    if broken := review.broken_files:
        yield f"Python refuses {first_few([printable(problem.path) for problem in broken], 3)}"
    if review.stale_uses:
        yield f"the change leaves {counted(review.stale_uses, 'stale use')}"
    if review.outside_scope:
        yield f"its impact leaves the scope in {counted(len(review.outside_scope), 'file')}"
    if level and review.affects_anything and review.risk.is_at_least(level):
        yield f"the risk is {review.risk.level} and --fail-on is {level}"
