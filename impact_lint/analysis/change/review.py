"""The review of a change: what it means, breaks and reaches, and what to do about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from impact_lint.analysis.api import breaks as api
from impact_lint.analysis.blast import Blast, subsystem_of
from impact_lint.analysis.change.actions import Action, actions_for
from impact_lint.analysis.change.changes import ChangeSet, find_changes, nodes_of
from impact_lint.analysis.change.comparison import Revisions, compare
from impact_lint.analysis.change.complexity import DEEP, STANDARD, Complexity, score_files
from impact_lint.analysis.change.radius import change_blast
from impact_lint.analysis.change.records import Affects, Change, FileChange
from impact_lint.analysis.change.selection import select_for
from impact_lint.analysis.consumers import find_consumers
from impact_lint.analysis.evidence import Place, Problem
from impact_lint.analysis.plan.assessment import Assessment, assess
from impact_lint.analysis.plan.workflows import find_workflows
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index

_RISKIEST_CHAINS = 3


@dataclass(frozen=True)
class FileReview(Complexity):
    areas: list[str]
    """The subsystems that its changes reach; left out of a standard review."""
    chains: list[list[Place]]
    """From entry points to its changes; only in a deep review."""


@dataclass(frozen=True)
class Review(Assessment):
    revisions: Revisions
    changes: list[Change]
    files: list[FileChange]
    breaks: list[api.Break]
    """Those of public API, and those of other symbols that leave stale uses."""
    public_breaks: list[str]
    contract_changes: list[api.ContractChange]
    complexity: list[FileReview]
    actions: list[Action]
    selection: str
    selection_reason: str
    broken_files: list[Problem]
    """The changed files that Python refuses to run."""
    _index: Index

    @property
    def index(self) -> Index:
        """Of the state after the change."""
        return self._index

    @property
    def affects_anything(self) -> bool:
        return any(file.affects != Affects.NOTHING for file in self.files)

    @property
    def stale_uses(self) -> int:
        return api.count_stale_uses(self.breaks)


def review(
    index: Index, staged: bool, commit: str | None, base: str | None, depth: int | None, scope: Sequence[str] = ()
) -> Review:
    found = find_changes(compare(index, staged, commit, base))
    new = found.comparison.new
    changes_source = bool(found.meaningful) or any(path.endswith((".py", ".toml", ".cfg")) for path in found.edited)
    compared = api.compare(found.comparison.old if changes_source else new, new)
    breaks = [*compared.breaks, *compared.internal_breaks]
    scores, selection = score_files(found), select_for(found)
    blast = change_blast(
        found,
        depth,
        selection.tests,
        stale_uses=api.count_stale_uses(breaks),
        breaks=len(compared.breaks),
        complexity=max((file.score for file in scores), default=0),
    )
    edited = {*found.edited, *(use.path for entry in breaks for use in entry.stale_uses)}
    return Review(
        **vars(assess(new, blast, sorted(edited), scope, added=found.added)),
        revisions=found.comparison.revisions,
        changes=found.changes,
        files=found.files,
        breaks=breaks,
        public_breaks=[entry.name for entry in compared.breaks],
        contract_changes=list(compared.contract_changes),
        complexity=[_review_file(found, blast, file) for file in scores],
        actions=actions_for(found, blast, compared, scores),
        selection=selection.selection,
        selection_reason=selection.reason,
        broken_files=[Problem(*entry) for entry in found.broken.items()],
        _index=new,
    )


def _review_file(found: ChangeSet, blast: Blast, file: Complexity) -> FileReview:
    if file.review == STANDARD:
        return FileReview(**vars(file), areas=[], chains=[])
    index = found.comparison.new
    changed = (change.node for change in found.meaningful if change.node and change.path == file.path)
    nodes = {node for parent in changed for node in nodes_of(index, parent)}
    paths = {file.path, *map(path_of, find_consumers(index, nodes, blast.depth))}
    workflows = find_workflows(index, nodes).found if file.review == DEEP else []
    # The more of a chain that no test reaches, and the longer it is, the likelier a fault along it goes unseen.
    chains = sorted(
        (workflow.chain for workflow in workflows),
        key=lambda chain: (-sum(step.path in blast.untested_files for step in chain), -len(chain), chain),
    )
    distinct: list[list[Place]] = []
    for chain in chains:
        # Skip a chain whose entry point only wraps one that is already shown.
        if len(distinct) < _RISKIEST_CHAINS and not any(
            len(chain) > 2 and set(chain[1:]) <= set(kept) for kept in distinct
        ):
            distinct.append(chain)
    areas = sorted({subsystem_of(index, path) for path in paths})
    return FileReview(**vars(file), areas=areas, chains=distinct)
