"""Which tests to run: none, these or all, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

from impact_lint.analysis.change.changes import ChangeSet, find_changes
from impact_lint.analysis.change.comparison import Revisions, compare
from impact_lint.analysis.change.records import Affects, FileChange
from impact_lint.analysis.change.seeding import relinked_code
from impact_lint.analysis.evidence import Answer, Place, Problem, problems_of
from impact_lint.analysis.targets import Target
from impact_lint.analysis.testing import DIRECT, INDIRECT, POSSIBLE, AffectedTest, affected_tests, all_tests, test_chain
from impact_lint.analysis.wording import counted
from impact_lint.errors import ImpactLintError
from impact_lint.graph.nodes import is_route, node_of, test_id
from impact_lint.index.index import Index
from impact_lint.source.ci import why_all_tests

NONE: Final = "none"
THESE: Final = "these"
ALL: Final = "all"
_KINDS = (DIRECT, INDIRECT, POSSIBLE)


@dataclass(frozen=True)
class Selection(Answer):
    selection: str
    reason: str
    tests: list[AffectedTest]
    """The whole list, even when all are affected."""
    known_tests: int
    revisions: Revisions | None
    files: list[FileChange]
    problems: list[Problem]
    _chain: Callable[[str], list[Place]]

    def chain(self, test: str) -> list[Place]:
        """From a test, step by step, to the change or target that selects it."""
        return self._chain(test)


def select(
    index: Index, targets: Sequence[Target], staged: bool = False, commit: str | None = None, base: str | None = None
) -> Selection:
    asks_for_change = staged or commit is not None or base is not None
    if targets and asks_for_change:
        raise ImpactLintError("Name targets or a change (--staged, --commit or --base), not both.")
    if targets:
        nodes = {node for target in targets for node in target.nodes}
        subject = ", ".join(target.name for target in targets)
        return _selection(
            index, affected_tests(index, nodes), subject, None, lambda test: test_chain(index, test, nodes)
        )
    if not asks_for_change and (reason := why_all_tests(index.root)):
        return _everything(index, reason, None, [])
    return select_for(find_changes(compare(index, staged, commit, base)))


def select_for(found: ChangeSet) -> Selection:
    comparison, seeds = found.comparison, found.seeds
    index = comparison.new
    relinked = (
        relinked_code(comparison) if found.meaningful or any(path.endswith(".py") for path in found.edited) else set()
    )
    nodes, old_nodes = seeds.new | relinked, seeds.old | set(filter(is_route, relinked))
    tests = affected_tests(index, nodes) if nodes else []
    if old_nodes:
        surviving = set(map(test_id, all_tests(index)))
        tests += [test for test in affected_tests(comparison.old, old_nodes) if test.id in surviving]
    tests += [AffectedTest(test, DIRECT) for test in seeds.doctests]
    if wide := next((file for file in found.files if file.affects == Affects.EVERYTHING), None):
        return _everything(index, f"{wide.path} {wide.reason}", found, tests)
    modules = [node_of(path) for path in found.edited if path in index.layout.modules]
    for path in sorted(seeds.loaded):
        importers = affected_tests(index, [node_of(path)])
        if importers and {test.id for test in importers}.isdisjoint(test.id for test in tests):
            tests.append(AffectedTest(importers[0].id, POSSIBLE))

    def chain(test: str) -> list[Place]:
        steps = test_chain(index, test, nodes) or (test_chain(comparison.old, test, old_nodes) if old_nodes else [])
        return steps or test_chain(index, test, modules)

    return _selection(index, tests, "the change", found, chain)


def _surest_first(test: AffectedTest) -> tuple[int, str]:
    return _KINDS.index(test.kind), test.id


def _merged(tests: Sequence[AffectedTest]) -> list[AffectedTest]:
    surest = {test.id: test for test in sorted(tests, key=_surest_first, reverse=True)}
    return [surest[name] for name in sorted(surest)]


def _selection(
    index: Index,
    tests: Sequence[AffectedTest],
    subject: str,
    found: ChangeSet | None,
    chain: Callable[[str], list[Place]],
) -> Selection:
    merged, known = _merged(tests), len(all_tests(index))
    revisions = found.comparison.revisions if found else None
    if merged:
        reason = f"{subject} affects {len(merged):,} of {counted(max(known, len(merged)), 'test')}"
    elif revisions and revisions.same and found and not found.files:
        reason = f"{revisions.old} and {revisions.new} are the same"
    elif found and not found.edited:
        reason = "the change is only cosmetic, or to files that nothing reads"
    else:
        reason = f"no test reaches {subject}" if known else "the project has no tests"
    files = found.files if found else []
    return Selection(THESE if merged else NONE, reason, merged, known, revisions, files, problems_of(index), chain)


def _everything(index: Index, reason: str, found: ChangeSet | None, reached: Sequence[AffectedTest]) -> Selection:
    known = [AffectedTest(test_id(node), POSSIBLE) for node in all_tests(index)]
    revisions, files = (found.comparison.revisions, found.files) if found else (None, [])
    tests = _merged([*known, *reached])
    return Selection(ALL, reason, tests, len(known), revisions, files, problems_of(index), lambda _test: [])
