"""The answer of `impact-lint api`: the public API, and its breaks since a revision or a snapshot."""

from dataclasses import dataclass

from impact_lint.analysis.api.breaks import ApiComparison, Break, ContractChange, compare, compare_snapshot
from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.snapshot import read_snapshot
from impact_lint.analysis.api.versions import MAJOR, MINOR, NO_BUMP
from impact_lint.analysis.evidence import Answer, Problem, place_of, unread_files
from impact_lint.analysis.public_modules import entry_points, own_distributions
from impact_lint.analysis.surface import cli_surface, kind_of, public_api
from impact_lint.errors import ImpactLintError
from impact_lint.index.index import Index
from impact_lint.index.loading import index_at
from impact_lint.source.revisions import LATEST_TAG, latest_tag, merge_base
from impact_lint.source.trees import commit_tree


@dataclass(frozen=True)
class PublicSymbol:
    symbol: str
    name: str
    """The name that users import."""
    kind: str
    path: str
    line: int


@dataclass(frozen=True)
class DistributionKind:
    name: str
    folder: str
    version: str
    kind: str
    reason: str


@dataclass(frozen=True)
class EntryPointName:
    group: str
    name: str
    reference: str


@dataclass(frozen=True)
class ApiReport(Answer):
    distributions: list[DistributionKind]
    public: list[PublicSymbol]
    entry_points: list[EntryPointName]
    cli_surface: list[str]
    compared_with: str
    """The revision or snapshot, in words; empty when nothing was compared."""
    is_same: bool
    """Whether the files are those of the revision."""
    breaks: list[Break]
    contract_changes: list[ContractChange]
    bump: str
    """The largest that a break needs."""
    not_compared: list[str]
    """The files whose problem may hide a break."""
    problems: list[Problem]


def api_report(index: Index, base: str | None = None, snapshot: str | None = None) -> ApiReport:
    if base is not None and snapshot is not None:
        raise ImpactLintError("Compare with either a base revision or a snapshot, not both.")
    comparison, compared_with, is_same = ApiComparison([], [], [], []), "", False
    if base is not None:
        commit = merge_base(index.root, base)
        old = index_at(index, commit_tree(index.root, index.settings, commit))
        comparison, is_same = compare(old, index), old.keys == index.keys
        compared_with = f"{latest_tag(index.root) if base.strip() == LATEST_TAG else base} ({commit[:10]})"
    elif snapshot is not None:
        comparison = compare_snapshot(read_snapshot(index.root, snapshot), index)
        compared_with = f"the snapshot {snapshot}"
    bumps = {found.bump for found in comparison.breaks}
    return ApiReport(
        _distributions(index),
        _public_symbols(index),
        [EntryPointName(entry.group, entry.name, entry.reference) for entry in entry_points(index)],
        sorted(index.layout.modules[path] for path in cli_surface(index) if path in index.layout.modules),
        compared_with,
        is_same,
        comparison.breaks,
        comparison.contract_changes,
        next((bump for bump in (MAJOR, MINOR) if bump in bumps), NO_BUMP),
        [problem.path for problem in comparison.problems],
        list({problem.path: problem for problem in (*comparison.problems, *unread_files(index))}.values()),
    )


def _distributions(index: Index) -> list[DistributionKind]:
    describer = Describer(index)
    return [
        DistributionKind(found.name, found.folder, describer.version(found.folder), found.kind, found.kind_reason)
        for found in own_distributions(index)
    ]


def _public_symbols(index: Index) -> list[PublicSymbol]:
    places = {node: place_of(index, node) for node in public_api(index)}
    symbols = [
        PublicSymbol(places[node].symbol, name, kind_of(index, node), places[node].path, places[node].line)
        for node, name in public_api(index).items()
    ]
    return sorted(symbols, key=lambda entry: (entry.name, entry.symbol))
