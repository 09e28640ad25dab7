"""The public API and its breaks, as a document."""

from collections import defaultdict
from collections.abc import Sequence

from impact_lint.analysis.api.breaks import Break, ContractChange, count_stale_uses
from impact_lint.analysis.api.report import ApiReport, PublicSymbol
from impact_lint.analysis.api.versions import NO_BUMP
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.wording import counted
from impact_lint.report.blast import problem_blocks
from impact_lint.report.document import Block, Bullets, Code, Document, Heading, Item, Paragraph, Strong
from impact_lint.report.prose import with_code


def api_document(report: ApiReport) -> Document:
    blocks = _comparison(report) if report.compared_with else _listing(report)
    return [*blocks, *problem_blocks(report.problems)]


def break_items(breaks: Sequence[Break]) -> list[Item]:
    return [
        Item(
            [Code(found.name), ": ", *with_code(found.reason), " (", Code(f"{found.path}:{found.line}"), ")"],
            [Item(["Migration: ", *with_code(found.migration)]), *_stale_items(found)],
        )
        for found in breaks
    ]


def _stale_items(found: Break) -> list[Item]:
    uses = [Item([Code(f"{use.path}:{use.line}"), " ", *with_code(use.reason)]) for use in found.stale_uses]
    return [Item(f"{counted(len(uses), 'stale use')}:", uses)] if uses else []


def contract_change_items(changes: Sequence[ContractChange]) -> list[Item]:
    return [
        Item([Code(change.name), f": {change.reason} (", Code(f"{change.path}:{change.line}"), ")"])
        for change in changes
    ]


def _comparison(report: ApiReport) -> list[Block]:
    breaks, since = report.breaks, f"since {report.compared_with}"
    stale = count_stale_uses(breaks)
    if breaks:
        verdict, rest = f"{counted(len(breaks), 'break')} of public API", f", with {counted(stale, 'stale use')}."
    elif report.not_compared:
        verdict, rest = f"{counted(len(report.not_compared), 'file')} could not be compared", "; the rest has no break."
    else:
        verdict, rest = "No break of public API", ": the files are the same." if report.is_same else "."
    blocks: list[Block] = [Paragraph([Strong(verdict), f" {since}{rest}"]), *_bump(report), *_kinds(report)]
    if breaks:
        blocks += [Heading("Breaks"), Bullets(break_items(breaks))]
    if report.contract_changes:
        blocks += [Heading("Changed annotations, to review"), Bullets(contract_change_items(report.contract_changes))]
    return blocks


def _bump(report: ApiReport) -> list[Block]:
    if report.bump == NO_BUMP:
        return []
    versions = " and ".join(sorted({found.next_version for found in report.breaks} - {""}))
    done = ", which it has had" if all(found.is_bumped for found in report.breaks) else ""
    return [Paragraph(f"The version needs a {report.bump} bump{f' to {versions}' if versions else ''}{done}.")]


def _kinds(report: ApiReport) -> list[Block]:
    items = [
        [
            Code(entry.name or entry.folder) if entry.name or entry.folder else "The project",
            f" is taken as {'a library' if entry.kind == 'library' else 'an application'}: {entry.reason}.",
        ]
        for entry in report.distributions
    ]
    return [Paragraph(items[0])] if len(items) == 1 else [Heading("Distributions"), Bullets(list(map(Item, items)))]


def _listing(report: ApiReport) -> list[Block]:
    names = {entry.name for entry in report.public}
    modules: dict[str, list[PublicSymbol]] = defaultdict(list)
    members: dict[str, list[PublicSymbol]] = defaultdict(list)
    for entry in report.public:
        holder = parent_of(entry.name)
        (members if holder in names else modules)[holder].append(entry)

    def item(entry: PublicSymbol) -> Item:
        inside = f", {counted(len(members[entry.name]), 'member')}" if entry.name in members else ""
        return Item([Code(last_part(entry.name)), f" ({entry.kind}{inside})"])

    verdict = [Strong(counted(len(report.public), "public symbol")), f" in {counted(len(modules), 'module')}."]
    blocks: list[Block] = [Paragraph(verdict), *_kinds(report)]
    if modules:
        items = [Item(Code(module), list(map(item, entries))) for module, entries in sorted(modules.items())]
        blocks += [Heading("Modules"), Bullets(items)]
    else:
        blocks.append(Paragraph(with_code("The settings `kind = library` and `public_modules` make modules public.")))
    if report.entry_points:
        items = [
            Item([Code(entry.name), f" ({entry.group}): ", Code(entry.reference)]) for entry in report.entry_points
        ]
        blocks += [Heading("Entry points"), Bullets(items)]
    if report.cli_surface:
        blocks += [
            Heading("CLI surface, public for risk only"),
            Bullets([Item(Code(name)) for name in report.cli_surface]),
        ]
    return blocks
