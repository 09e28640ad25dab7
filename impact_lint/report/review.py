"""The review of a change, as a document and as annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence

from impact_lint.analysis.change.actions import Action
from impact_lint.analysis.change.complexity import STANDARD
from impact_lint.analysis.change.records import Affects, Category, Change
from impact_lint.analysis.change.review import FileReview, Review
from impact_lint.analysis.change.selection import ALL, THESE
from impact_lint.analysis.naming import file_of_test
from impact_lint.analysis.wording import counted
from impact_lint.report import plan
from impact_lint.report.api import break_items
from impact_lint.report.blast import consumer_blocks, problem_blocks
from impact_lint.report.document import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Item,
    Line,
    Paragraph,
    Strong,
    TableBlock,
    render_markdown,
)
from impact_lint.report.github import Annotation
from impact_lint.report.prose import with_code
from impact_lint.report.selection import compared, files_section, step

RULES = {
    "stale-use": "A use that the change left behind",
    "public-api-break": "A change that can fail a correct caller or subclass",
    "outside-scope": "Impact outside the declared scope",
    "change-risk": "The risk of the change as a whole",
    "review-action": "Something to do before the change is merged",
    "unreadable-file": "A file that could not be read in full, which widens the answer",
}
COMMENT_MARKER = "<!-- impact-lint diff -->"
"""Lets a CI job find its earlier comment, and replace it."""
_LONGEST_COMMENT = 65_000
"""GitHub refuses more than 65,536 characters."""
_ORDER = (
    Category.REMOVED, Category.SIGNATURE, Category.RENAMED, Category.LOGIC, Category.MOVED, Category.ADDED,
    Category.COSMETIC,
)  # fmt: skip


def review_comment(review: Review, *, complete: bool = False) -> str:
    """Markdown for one pull-request comment: the review, with the details folded away."""
    parts = [COMMENT_MARKER, render_markdown(review_document(review), complete=complete)]
    if details := render_markdown(_details(review), complete=complete):
        parts.append(
            f"<details>\n<summary>Subsystems, facts, risks and open questions</summary>\n\n{details}\n\n</details>"
        )
    comment = "\n\n".join(parts)
    if complete or len(comment) <= _LONGEST_COMMENT:
        return comment
    kept = "\n\n".join(parts[:2])[:_LONGEST_COMMENT].rpartition("\n")[0]
    return f"{kept}\n\nThe rest does not fit in a comment. `impact-lint diff --all` shows it."


def _details(review: Review) -> list[Block]:
    sections = (plan.subsystems_section, plan.facts_section, plan.risks_section, plan.questions_section)
    return [block for section in sections for block in section(review)] if review.affects_anything else []


def review_document(review: Review, *, detailed: bool = False) -> Document:
    """`detailed` adds the sections that a plan has about the code around the change."""
    revisions = review.revisions
    if revisions.same:
        return [Paragraph([Strong("No change"), f": {revisions.old} and {revisions.new} are the same."])]
    if not review.affects_anything:
        verdict = Paragraph([Strong("Nothing is affected"), f": {review.selection_reason}."])
        return [verdict, Paragraph(compared(revisions)), *_changes(review.changes), *files_section(review.files)]
    return [
        *_summary(review),
        *_breaks(review),
        *plan.scope_section(review),
        *_actions(review.actions),
        *_changes(review.changes),
        *files_section(review.files),
        *_complexity(review.complexity),
        *consumer_blocks(review),
        *_tests(review),
        *plan.workflows_section(review),
        *problem_blocks(review.problems),
        *(_details(review) if detailed else ()),
    ]


def _summary(review: Review) -> list[Block]:
    risk, radius = review.risk, review.radius
    categories = Counter(change.category for change in review.changes)
    tally = ", ".join(f"{categories[category]} {category}" for category in _ORDER if categories[category])
    edited = counted(len(review.files), "file") + (f" ({tally})" if tally else "")
    files = f"{radius.files:,} of {counted(radius.source_files, 'source file')}"
    reach = f"{counted(len(review.consumers), 'consumer')}, {files}"
    tests = "every test" if review.selection == ALL else counted(len(review.tests), "test")
    return [
        Paragraph([Strong(f"{risk.level.capitalize()} risk"), f": {risk.reason}."]),
        Paragraph(f"Changes {edited}. Reaches {reach} and {tests}."),
        Paragraph(f"Recommendation: {review.recommendation}; {risk.advice}."),
        plan.size_line(review),
        Paragraph(compared(review.revisions)),
    ]


def _at(path: str, line: int) -> Code:
    return Code(f"{path}:{line}")


def _breaks(review: Review) -> list[Block]:
    public = [entry for entry in review.breaks if entry.name in review.public_breaks]
    internal = [entry for entry in review.breaks if entry.name not in review.public_breaks]
    groups = {"Breaks of public API": public, "Breaks inside the project": internal}
    return [
        block
        for title, breaks in groups.items()
        if breaks
        for block in (Heading(f"{title}: {len(breaks):,}"), Bullets(break_items(breaks)))
    ]


def _actions(actions: Sequence[Action]) -> list[Block]:
    items = []
    for action in actions:
        place = [" (", _at(action.path, action.line), ")"] if action.path else []
        items.append(Item([Strong(action.priority), ": ", *with_code(action.text), *place]))
    return [Heading("Actions"), Bullets(items)] if items else []


def _changes(changes: Sequence[Change]) -> list[Block]:
    ranked = sorted(changes, key=lambda change: _ORDER.index(change.category))
    rows = [[change.category, Code(change.symbol), _at(change.path, change.line), _note(change)] for change in ranked]
    columns = 4 if any(change.previous or change.detail for change in changes) else 3
    table = TableBlock(("Change", "Symbol", "Where", "Note")[:columns], [row[:columns] for row in rows])
    return [Heading(f"Changes: {len(rows):,}"), table] if rows else []


def _note(change: Change) -> Line:
    return ["from ", Code(change.previous), f" {change.detail}".rstrip()] if change.previous else change.detail


def _complexity(files: Sequence[FileReview]) -> list[Block]:
    items = [_complex_file(file) for file in files if file.review != STANDARD]
    return [Heading("Needs a closer review"), Bullets(items)] if items else []


def _complex_file(file: FileReview) -> Item:
    factors = ", ".join(f"{factor.name} +{factor.points} (line {factor.line})" for factor in file.factors)
    chains = [
        Item(["From ", Code(chain[0].symbol)], [Item(step(place)) for place in chain]) for chain in file.chains if chain
    ]
    areas = Item(f"Affected areas: {', '.join(file.areas)}")
    return Item([Code(file.path), f" has complexity {file.score}: {factors}"], [areas, *chains])


def _tests(review: Review) -> list[Block]:
    reason = review.selection_reason
    if review.selection != THESE:
        return [Heading("Tests"), Paragraph(f"Run {'all' if review.selection == ALL else 'none'}: {reason}.")]
    files = Counter(file_of_test(test.id) for test in review.tests)
    kinds = ", ".join(
        f"{count:,} {kind}" for kind, count in sorted(Counter(test.kind for test in review.tests).items())
    )
    return [
        Heading("Tests"),
        Paragraph([f"{reason[0].upper()}{reason[1:]} ({kinds}). ", Code("impact-lint tests"), " lists them."]),
        Bullets([Item([Code(path), f": {count:,}"]) for path, count in files.most_common()]),
    ]


def review_annotations(review: Review) -> Iterator[Annotation]:
    for entry in review.breaks:
        definition = ((entry.path, entry.line, entry.reason),)
        for use in entry.stale_uses:
            message = f"Stale use of {entry.name}: {use.reason}. {entry.migration}"
            yield Annotation(
                "stale-use", "error", message, use.path, use.line, definition, f"{entry.name} {use.symbol}"
            )
        if entry.name in review.public_breaks:
            uses = tuple((use.path, use.line, use.reason) for use in entry.stale_uses)
            message = f"{entry.name}: {entry.reason}. It needs a {entry.bump} release. {entry.migration}"
            yield Annotation("public-api-break", "warning", message, entry.path, entry.line, uses, entry.name)
    for escape in review.outside_scope:
        chain = tuple((place.path, place.line, place.symbol) for place in escape.chain)
        line = next((place.line for place in escape.chain if place.path == escape.path), 1)
        message = f"The change reaches {escape.path}, outside its scope"
        yield Annotation("outside-scope", "error", message, escape.path, line, chain, escape.path)
    for problem in review.problems:
        yield Annotation(
            "unreadable-file", "warning", f"{problem.path} {problem.reason}", problem.path, 1, (), problem.path
        )
    told = {(entry.path, entry.line) for entry in review.breaks}
    told |= {(use.path, use.line) for entry in review.breaks for use in entry.stale_uses}
    for action in review.actions:
        if action.path and (action.path, action.line) not in told and action.path not in review.index.problems:
            message = f"{action.priority.capitalize()}: {action.text}"
            yield Annotation("review-action", "note", message, action.path, action.line, (), action.text)
    if file := next((file for file in review.files if file.affects != Affects.NOTHING), None):
        path, line = next(((target.path, target.line) for target in review.targets), (file.path, 1))
        message = f"{review.risk.level.capitalize()} risk: {review.risk.reason}. Tests: {review.selection_reason}."
        yield Annotation("change-risk", "warning" if review.risk.is_at_least("high") else "note", message, path, line)
