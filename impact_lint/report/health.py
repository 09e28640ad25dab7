"""The health grade as a document."""

from impact_lint.analysis.views.health import Health, Issue
from impact_lint.analysis.wording import counted
from impact_lint.report.blast import problem_blocks
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Paragraph, Strong, TableBlock

_FILES_PER_ISSUE = 3


def health_document(health: Health, *, complete: bool = False) -> Document:
    return [
        Paragraph([Strong(health_verdict(health))]),
        parts_table(health),
        *issues_section(health, complete=complete),
        *problem_blocks(health.problems),
    ]


def health_verdict(health: Health) -> str:
    return f"Grade {health.grade}: {health.score:g} of 100"


def part_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def parts_table(health: Health) -> TableBlock:
    rows = [
        [part_title(name), f"{part.score:.1f}", f"{part.weight}%", part.summary] for name, part in health.parts.items()
    ]
    return TableBlock(["Part", "Score", "Weight", "Measure"], rows)


def issues_section(health: Health, *, complete: bool) -> list[Block]:
    items = [_issue_item(issue, complete) for issue in health.issues]
    return [Heading("Top issues"), Bullets(items)] if items else []


def _issue_item(issue: Issue, complete: bool) -> Item:
    shown = issue.files if complete else issue.files[:_FILES_PER_ISSUE]
    files = [Item([Code(f"{each.path}:{each.line}"), f" {each.detail}"]) for each in shown]
    if hidden := len(issue.files) - len(shown):
        files.append(Item(f"... and {counted(hidden, 'more file')} (--all shows them)"))
    title = Strong(f"{part_title(issue.part)} costs {issue.points:g} points:")
    return Item([title, f" {issue.summary}. {issue.advice}"], files)
