"""The whole project as one document."""

from collections import Counter
from collections.abc import Iterator

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.dead import DeadCode
from impact_lint.analysis.views.overview import Overview
from impact_lint.analysis.views.recommendations import Recommendation
from impact_lint.analysis.views.scope import WHOLE_PROJECT
from impact_lint.analysis.wording import counted
from impact_lint.report.blast import problem_blocks
from impact_lint.report.dependencies import coupling_section, cycles_section, dependencies_diagram, graph_verdict
from impact_lint.report.diagrams import mermaid
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Listing, Paragraph, Strong
from impact_lint.report.health import health_verdict, parts_table
from impact_lint.report.trace import call_item, trace_verdict

_FILES_PER_SYMBOL = 3


def overview_document(overview: Overview, *, complete: bool = False) -> Document:
    graph = overview.graph
    return [
        Heading(overview_title(overview), 1),
        Paragraph([Strong(f"{health_verdict(overview.health)}."), f" {summary_line(overview)}"]),
        Heading("Health"),
        parts_table(overview.health),
        Heading("Imports"),
        Paragraph(graph_verdict(graph)),
        Listing(mermaid(dependencies_diagram(graph)), "mermaid"),
        *detail_sections(overview, complete=complete),
        *recommendations_section(overview),
    ]


def recommendations_section(overview: Overview) -> Document:
    items = [_recommendation_item(rank, each) for rank, each in enumerate(overview.recommendations, 1)]
    return [Heading("Recommendations"), Bullets(items or [Item("Nothing stands out.")])]


def detail_sections(overview: Overview, *, complete: bool) -> Document:
    return [
        *coupling_section(overview.graph),
        *cycles_section(overview.graph),
        Heading("Riskiest symbols"),
        Bullets([_blast_item(blast, complete) for blast in overview.riskiest] or [Item("There are no symbols.")]),
        *_traces_section(overview, complete),
        *_dead_section(overview.dead_code),
        *problem_blocks(overview.problems),
    ]


def overview_title(overview: Overview) -> str:
    return overview.summary.name + ("" if overview.scope == WHOLE_PROJECT else f": {overview.scope}")


def summary_line(overview: Overview) -> str:
    summary = overview.summary
    classes = f"{summary.classes:,} class{'' if summary.classes == 1 else 'es'}"
    return (
        f"{summary.kind.capitalize()} code: {counted(summary.files, 'source file')}, {counted(summary.lines, 'line')}, "
        f"{classes} and {counted(summary.functions, 'function')}. The project has {counted(summary.tests, 'test')}."
    )


def _blast_item(blast: Blast, complete: bool) -> Item:
    target = blast.targets[0]
    files = Counter(consumer.path for consumer in blast.consumers).most_common(None if complete else _FILES_PER_SYMBOL)
    reach = f"{counted(len(blast.consumers), 'consumer')}, {counted(blast.radius.files, 'file')} in all"
    return Item(
        [Code(target.name), "  ", Code(f"{target.path}:{target.line}")],
        [
            Item([Strong(f"{blast.risk.level} risk:"), f" {blast.risk.reason}"]),
            Item(f"{counted(len(blast.tests), 'affected test')}; recommendation: {blast.recommendation}"),
            Item(reach, [Item([Code(path), f" {counted(count, 'consumer')}"]) for path, count in files]),
        ],
    )


def _traces_section(overview: Overview, complete: bool) -> Iterator[Block]:
    yield Heading("Entry points")
    for trace in overview.traces:
        trees = [call_item(call) for call in trace.calls]
        first_calls = [Item(tree.text, [Item(call.text) for call in tree.children]) for tree in trees]
        yield Paragraph(trace_verdict(trace))
        yield Bullets(trees if complete else first_calls)
    if not overview.traces:
        yield Paragraph("No script, route, task or public function starts here.")


def _dead_section(found: DeadCode) -> Iterator[Block]:
    yield Heading("Dead code")
    if not found.has_entry_points:
        yield Paragraph("The project shows no entry point, so nothing can be called dead.")
        return
    yield Paragraph(
        f"{counted(len(found.dead), 'dead symbol')}. Not dead: {len(found.test_only):,} used only by tests, "
        f"{len(found.unused_public):,} public but unused here."
    )
    yield Bullets([Item([Code(each.symbol), "  ", Code(f"{each.path}:{each.line}")]) for each in found.dead])


def _recommendation_item(rank: int, advice: Recommendation) -> Item:
    places = [piece for place in advice.places for piece in (", ", Code(place))][1:]
    reasons = [Item(f"Why: {advice.reason}"), Item(["Start at ", *places])]
    return Item([Strong(f"{rank}. ({advice.priority})"), f" {advice.action}"], reasons)
