"""The tests to run, for `impact-lint tests` and the top of a pytest run."""

from collections.abc import Sequence

from impact_lint.analysis.change.comparison import Revisions
from impact_lint.analysis.change.records import Affects, FileChange
from impact_lint.analysis.change.selection import ALL, NONE, THESE, Selection
from impact_lint.analysis.evidence import Place
from impact_lint.report.blast import problem_blocks
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Line, Paragraph, Strong

_VERDICTS = {NONE: "Run no tests", THESE: "Run these tests", ALL: "Run all tests"}


def selection_document(selection: Selection, *, why: bool = False) -> Document:
    blocks: list[Block] = [Paragraph([Strong(_VERDICTS[selection.selection]), f": {selection.reason}."])]
    if selection.revisions and not selection.revisions.same:
        blocks.append(Paragraph(compared(selection.revisions)))
    if selection.selection == THESE:
        blocks.append(_tests(selection, why))
    return [*blocks, *files_section(selection.files), *problem_blocks(selection.problems)]


def run_header(selection: Selection, *, why: bool) -> Document:
    verdict = f"running every test, because {selection.reason}" if selection.selection == ALL else selection.reason
    blocks: list[Block] = [Paragraph(f"impact-lint: {verdict}")]
    if selection.revisions and not selection.revisions.same:
        blocks.append(Paragraph(f"impact-lint: {compared(selection.revisions)}"))
    blocks += [Paragraph(f"impact-lint: {problem.path} {problem.reason}") for problem in selection.problems]
    if why and selection.selection == THESE:
        blocks += [_tests(selection, why), *files_section(selection.files)]
    return blocks


def compared(revisions: Revisions) -> str:
    return f"Compared {revisions.new} with {revisions.old}."


def _tests(selection: Selection, why: bool) -> Bullets:
    def chain(test: str) -> list[Item]:
        return [Item(step(place)) for place in selection.chain(test)] if why else []

    return Bullets([Item([Code(test.id), f" ({test.kind})"], chain(test.id)) for test in selection.tests])


def step(place: Place) -> Line:
    return [Code(f"{place.path}:{place.line}"), " ", Code(place.symbol)]


def files_section(files: Sequence[FileChange]) -> list[Block]:
    """The files that no changed symbol explains, the widest effect first."""
    effects = {
        Affects.EVERYTHING: "affects every test",
        Affects.CODE: "affects that code",
        Affects.NOTHING: "affects nothing",
    }
    others = sorted((file for file in files if file.is_unexplained), key=lambda file: list(effects).index(file.affects))
    items = [Item([Code(file.path), f" ({_status(file)}) {file.reason}: {effects[file.affects]}"]) for file in others]
    return [Heading("Files", 3), Bullets(items)] if items else []


def _status(file: FileChange) -> str:
    return f"moved from {file.previous}" if file.previous else file.status
