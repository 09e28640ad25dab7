"""The findings of rules, as a document and as annotations."""

from collections.abc import Sequence
from itertools import groupby

from impact_lint.analysis.wording import counted
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Paragraph, Strong
from impact_lint.report.github import Annotation, Level
from impact_lint.rules.checking import CheckResult
from impact_lint.rules.findings import Finding, Step
from impact_lint.rules.recording import Recorded
from impact_lint.rules.registry import messages


def check_document(result: CheckResult) -> Document:
    blocks: list[Block] = [Paragraph(Strong(_verdict(result)))]
    blocks.append(Bullets([Item(f"{entry.name}: {'kept' if entry.kept else 'BROKEN'}") for entry in result.contracts]))
    for title, findings in groupby(result.findings, key=lambda finding: finding.contract or finding.rule):
        blocks += [Heading(title), *findings_blocks(list(findings))]
    if notes := result.notes():
        blocks += [Heading("Warnings"), Bullets([Item(note) for note in notes])]
    return blocks


def baseline_document(recorded: Recorded) -> Document:
    changes = f"{recorded.added:,} new, {recorded.changed:,} changed, {recorded.dropped:,} dropped"
    total = counted(sum(recorded.entries.values()), "finding")
    return [
        Paragraph([Strong(f"Accepted {total}"), " in ", Code(recorded.path), f" ({changes})."]),
        Bullets([Item(f"{count:,} {rule}") for rule, count in recorded.entries.items()]),
        *(Paragraph([Code(problem.path), f" {problem.reason}."]) for problem in recorded.problems),
        Paragraph("Commit the file. From now on only new or grown findings fail."),
    ]


def findings_blocks(findings: Sequence[Finding]) -> list[Block]:
    """Worst first. Findings with the same advice stand together, and it follows them once."""
    # A stale use is already a line under its break.
    told = {(finding.symbol, step.path, step.line) for finding in findings for step in finding.evidence}
    findings = [finding for finding in findings if (finding.detail, finding.path, finding.line) not in told]
    by_advice: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -max(finding.amounts.values(), default=0)):
        by_advice.setdefault(finding.advice, []).append(finding)
    return [
        block
        for advice, group in by_advice.items()
        for block in (Bullets([_item(finding) for finding in group]), Paragraph(f"What to do: {advice}"))
    ]


def check_annotations(result: CheckResult) -> list[Annotation]:
    placed = [
        Annotation(
            finding.rule,
            _level(finding),
            f"{finding.labelled_message}. {finding.advice}",
            finding.path,
            finding.line,
            tuple((step.path, step.line, step.text) for step in finding.evidence),
            str(finding.identity),
        )
        for finding in result.findings
    ]
    return [*placed, *(Annotation("impact-lint", "warning", note, "", 0) for note in result.notes())]


def _verdict(result: CheckResult) -> str:
    broken = sum(not contract.kept for contract in result.contracts)
    parts = [counted(len(result.findings), "finding") if result.findings else "No findings"]
    if result.contracts:
        parts.append(f"{counted(len(result.contracts) - broken, 'contract')} kept, {broken} broken")
    if result.baselined:
        parts.append(f"{result.baselined:,} accepted by the baseline")
    return "; ".join(parts) + "."


def _item(finding: Finding) -> Item:
    return Item([Code(f"{finding.path}:{finding.line}"), f" {finding.message}"], list(map(_step, finding.evidence)))


def _step(step: Step) -> Item:
    return Item([Code(f"{step.path}:{step.line}"), f" {step.text}"])


def _level(finding: Finding) -> Level:
    return "note" if messages()[finding.rule].is_informational else "error" if finding.contract else "warning"
