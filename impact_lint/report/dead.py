"""Dead code as a document."""

from impact_lint.analysis.dead import DeadCode
from impact_lint.analysis.wording import counted
from impact_lint.report.blast import problem_blocks
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Paragraph, Strong


def dead_document(found: DeadCode) -> Document:
    if not found.has_entry_points:
        verdict = "The project shows no entry point or public API, so nothing can be called dead."
        return [Paragraph([Strong(verdict), " Name one in the setting ", Code("entry_points"), "."])]
    others = f"; {len(found.uncertain):,} perhaps unused" if found.uncertain else ""
    others += f"; {len(found.test_only):,} used only by tests; {len(found.unused_public):,} public but unused here."
    blocks: list[Block] = [Paragraph([Strong(counted(len(found.dead), "dead symbol")), others])]
    for title, entries in (
        ("Dead: safe to delete", found.dead),
        ("Perhaps unused: check before deleting", found.uncertain),
        ("Used only by tests", found.test_only),
        ("Public but unused here", found.unused_public),
    ):
        items = [Item([Code(f"{one.path}:{one.line}"), "  ", Code(one.symbol), f": {one.evidence}"]) for one in entries]
        blocks += [Heading(title), Bullets(items)] if items else []
    return [*blocks, *problem_blocks(found.problems)]
