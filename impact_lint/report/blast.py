"""The blast radius as a document: the verdict first, then the evidence."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from impact_lint.analysis.blast import SPLIT, WRITE_TESTS, Blast
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.evidence import Problem
from impact_lint.analysis.testing import DIRECT, INDIRECT, POSSIBLE, AffectedTest
from impact_lint.analysis.wording import counted
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Paragraph, Strong

_KINDS = (DIRECT, INDIRECT, POSSIBLE)


def blast_document(blast: Blast) -> Document:
    names = [piece for target in blast.targets for piece in (", ", Code(target.name))][1:]
    radius, risk = blast.radius, blast.risk
    share = f"{radius.files:,} of {counted(radius.source_files, 'source file')} ({radius.percent:g}%)"
    return [
        Paragraph([Strong(f"{risk.level.capitalize()} risk"), " for ", *names, f": {risk.reason}."]),
        Paragraph(f"Blast radius: {share}. Recommendation: {blast.recommendation}; {risk.advice}."),
        *_recommendation(blast),
        *consumer_blocks(blast),
        *_test_blocks(blast.tests),
        *problem_blocks(blast.problems),
    ]


def _recommendation(blast: Blast) -> list[Block]:
    if blast.recommendation == WRITE_TESTS:
        files = [Item(Code(path)) for path in blast.untested_files]
        return [Heading("No test reaches the affected code in"), Bullets(files)]
    if blast.recommendation == SPLIT:
        parts = [Item([Code(name), f": {counted(files, 'file')}"]) for name, files in blast.parts.items()]
        return [Heading("Parts to split it into"), Bullets(parts)]
    return []


def consumer_blocks(blast: Blast) -> list[Block]:
    """The impact tree: each consumer under the symbol that it uses."""
    by_depth = Counter(consumer.depth for consumer in blast.consumers)
    counts = ", ".join(f"{count:,} at depth {depth}" for depth, count in sorted(by_depth.items()))
    blocks: list[Block] = [Heading(f"Consumers: {counts or 'none'}"), Bullets(_tree(blast.consumers))]
    if blast.possible_consumers:
        heading = f"Possible consumers, matched by name and not counted: {len(blast.possible_consumers):,}"
        blocks += [Heading(heading), Bullets([_consumer_item(found, []) for found in blast.possible_consumers])]
    return blocks


def _tree(consumers: Sequence[Consumer]) -> list[Item]:
    below: dict[tuple[int, str], list[Item]] = defaultdict(list)
    for consumer in sorted(consumers, key=lambda consumer: -consumer.depth):
        item = _consumer_item(consumer, below.pop((consumer.depth + 1, consumer.symbol), []))
        below[consumer.depth, consumer.uses if consumer.depth > 1 else ""].append(item)
    return [item for _, items in sorted(below.items()) for item in items]


def _consumer_item(consumer: Consumer, children: list[Item]) -> Item:
    return Item([Code(consumer.symbol), "  ", Code(f"{consumer.path}:{consumer.line}")], children)


def _test_blocks(tests: Sequence[AffectedTest]) -> list[Block]:
    items = [Item([Code(test.id), f"  {test.kind}"]) for kind in _KINDS for test in tests if test.kind == kind]
    kinds = Counter(test.kind for test in tests)
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in _KINDS if kinds[kind])
    return [Heading(f"Tests: {counts or 'none'}"), Bullets(items)]


def problem_blocks(problems: Sequence[Problem]) -> list[Block]:
    items = [Item([Code(problem.path), f" {problem.reason}"]) for problem in problems]
    return [Heading("Not read in full"), Bullets(items)] if items else []
