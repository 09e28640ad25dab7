"""Puts the whole assessment together: for a change that is planned, or for one that is made."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from impact_lint.analysis.blast import PROCEED, Blast, blast
from impact_lint.analysis.evidence import Place
from impact_lint.analysis.plan import risks
from impact_lint.analysis.plan.affected import affected_by
from impact_lint.analysis.plan.domains import Sign, find_signs
from impact_lint.analysis.plan.edits import edited_sources
from impact_lint.analysis.plan.facts import Facts, find_facts
from impact_lint.analysis.plan.questions import Question, open_questions
from impact_lint.analysis.plan.risks import Acceptance, RiskEntry
from impact_lint.analysis.plan.scope import Escape, outside_scope
from impact_lint.analysis.plan.size import is_production, measure_size
from impact_lint.analysis.plan.subsystems import Subsystem, SubsystemCall, calls_between, find_subsystems
from impact_lint.analysis.plan.verification import TargetTests, command_for, find_runner, tests_by_target
from impact_lint.analysis.plan.work import Reusable, Task, break_down, find_gaps, find_overrides, find_reusable
from impact_lint.analysis.plan.workflows import Workflow, find_workflows
from impact_lint.analysis.targets import Target
from impact_lint.analysis.wording import named
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index
from impact_lint.source.config_files import as_list


@dataclass(frozen=True)
class Assessment(Blast):
    size: str
    effort: str
    size_reasons: list[str]
    domains: dict[str, list[str]]
    domain_evidence: list[Sign]
    facts: Facts
    scope: list[str]
    outside_scope: list[Escape]
    subsystems: list[Subsystem]
    subsystem_calls: list[SubsystemCall]
    workflows: list[Workflow]
    workflows_complete: bool
    target_tests: list[TargetTests]
    test_command: str
    overrides: list[Place]
    work: list[Task]
    reuse: list[Reusable]
    gaps: list[Place]
    risks: list[RiskEntry]
    questions: list[Question]


@dataclass(frozen=True)
class Plan(Assessment):
    edited_files: list[str] | None
    """The source files that differ from the last commit; None where there is no commit."""
    failed_gates: list[str]


def plan(
    index: Index,
    targets: Sequence[Target],
    depth: int | None,
    scope: Sequence[str] = (),
    allow_edits: bool = False,
    accepted: Sequence[Acceptance] = (),
) -> Plan:
    files = {path_of(node) for target in targets for node in target.nodes}
    assessment = assess(index, blast(index, targets, depth), files, scope, accepted=accepted, is_planned=True)
    edited = edited_sources(index)
    gates = list(_failed_gates(assessment, [] if allow_edits else edited or []))
    return Plan(**vars(assessment), edited_files=edited, failed_gates=gates)


def assess(
    index: Index,
    found: Blast,
    edited: Collection[str],
    scope: Sequence[str] = (),
    *,
    added: Collection[str] = (),
    accepted: Sequence[Acceptance] = (),
    is_planned: bool = False,
) -> Assessment:
    """`edited` are the files that change, of any kind, and `added` the new ones among them."""
    entries = as_list(scope if isinstance(scope, str) else list(scope))
    escapes = outside_scope(index, found.consumers, edited, entries)
    affected, runner = affected_by(index, found), find_runner(index)
    production = sorted(path for path in edited if is_production(index, path))
    own = set(affected.targets)
    changed, symbols = [node for node in affected.read if node in own], {index.dotted(node) for node in own}
    size = measure_size(index, affected.targets, edited, added)
    signs = find_signs(
        index, affected.read, [*production, *(user.path for user in found.consumers)], affected.templates
    )
    facts = find_facts(index, changed, edited, runner)
    subsystems = find_subsystems(index, found, affected)
    workflows = find_workflows(index, affected.targets)
    gaps, overrides = find_gaps(index, affected), find_overrides(index, found.targets)
    contracts = facts.contract_change.contracts
    behaviours = [one for subsystem in subsystems for one in subsystem.behaviours if one.symbol in symbols]
    findings = [
        *risks.reach_risks(found, escapes),
        *risks.test_risks(index, found, symbols, gaps),
        *risks.contract_risks(contracts),
        *risks.behaviour_risks(behaviours, find_signs(index, changed, ())),
    ]
    return Assessment(
        **vars(found),
        size=size.size,
        effort=size.effort,
        size_reasons=size.reasons,
        domains=_files_by_domain(signs),
        domain_evidence=signs,
        facts=facts,
        scope=entries,
        outside_scope=escapes,
        subsystems=subsystems,
        subsystem_calls=calls_between(index, found, affected),
        workflows=workflows.found,
        workflows_complete=workflows.is_complete,
        target_tests=tests_by_target(index, found),
        test_command=command_for(index, runner, found.tests, found.targets if is_planned else ()),
        overrides=overrides,
        work=break_down(index, found, affected, subsystems, contracts, gaps, overrides),
        reuse=find_reusable(index, affected),
        gaps=gaps,
        risks=risks.register(findings, accepted),
        questions=open_questions(index, found, affected),
    )


def _files_by_domain(signs: Sequence[Sign]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for sign in signs:
        files.setdefault(sign.domain, []).append(sign.path)
    return files


def _failed_gates(assessment: Assessment, edited: Sequence[str]) -> Iterator[str]:
    if edited:
        yield (
            f"source is already edited ({named(edited)}). "
            "Review that work with `impact-lint diff`, or pass `--allow-edits`."
        )
    if escapes := assessment.outside_scope:
        files = named(escape.path for escape in escapes)
        yield f"the impact leaves the scope ({named(assessment.scope)}), into {files}."
    if assessment.recommendation != PROCEED:
        yield f"the recommendation is to {assessment.recommendation}."
