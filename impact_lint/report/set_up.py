"""What `init` added, and what is left to do."""

from impact_lint.report.blast import problem_blocks
from impact_lint.report.document import Bullets, Document, Item, Paragraph
from impact_lint.setup.init import SetUp


def set_up_document(set_up: SetUp) -> Document:
    if not set_up.added:
        verdict = "Nothing was changed." if set_up.next_steps else "impact-lint is set up already; nothing was changed."
        return [*map(Paragraph, [verdict, *set_up.next_steps])]
    return [
        Paragraph("Would add:" if set_up.is_dry_run else "Added:"),
        Bullets([Item(entry) for entry in set_up.added]),
        *map(Paragraph, set_up.next_steps),
        *problem_blocks(set_up.problems),
    ]
