"""The plan report, and the sections that the review of a change shares with it."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from impact_lint.analysis.blast import SPLIT, WRITE_TESTS
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.evidence import Place
from impact_lint.analysis.naming import brief, briefs, file_of_test, last_part
from impact_lint.analysis.plan.assessment import Assessment, Plan
from impact_lint.analysis.plan.domains import BACKEND
from impact_lint.analysis.plan.models import READ, WRITE, ModelAccess
from impact_lint.analysis.plan.risks import OPEN
from impact_lint.analysis.plan.routes import Endpoint
from impact_lint.analysis.plan.subsystems import Subsystem
from impact_lint.analysis.plan.workflows import Workflow
from impact_lint.analysis.risk import LEVELS
from impact_lint.analysis.wording import counted, listed, named
from impact_lint.report.diagrams import MOST_ARROWS, MOST_BOXES, Arrow, Box, Diagram, mermaid
from impact_lint.report.document import (
    MOST_ENTRIES,
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Item,
    Listing,
    Paragraph,
    Strong,
    TableBlock,
    render_text,
)
from impact_lint.report.prose import with_code

_SCREEN_LINES = 24
_SMALL_SIZES = ("XS", "S")
_MOST_STEPS = 4
_MOST_SURFACES = 3
_MOST_PRESSING = 3
_TEST_KINDS = ("direct", "indirect", "possible")
_DEGREES = {1: "First degree", 2: "Second degree"}


def plan_document(plan: Plan, complete: bool = False) -> Document:
    """Unless it is `complete`, a small change of low risk gets one screen."""
    if not complete and plan.risk.level == "low" and plan.size in _SMALL_SIZES and not plan.outside_scope:
        short = _one_screen(plan)
        if render_text(short).count("\n") < _SCREEN_LINES:
            return short
    return [
        *_summary(plan),
        *_attention(plan),
        *scope_section(plan),
        *_targets(plan),
        *consumers_section(plan),
        *tests_section(plan),
        *subsystems_section(plan, complete),
        *workflows_section(plan),
        *facts_section(plan),
        *work_section(plan),
        *risks_section(plan),
        *questions_section(plan),
    ]


def front_matter(assessment: Assessment) -> str:
    """Values are written as JSON, which YAML reads unchanged."""
    facts, levels = assessment.facts, Counter(entry.level for entry in assessment.risks)
    values = {
        "targets": [target.name for target in assessment.targets],
        "size": assessment.size,
        "effort": assessment.effort,
        "risk": assessment.risk.level,
        "risk_counts": {level: levels[level] for level in reversed(LEVELS)},
        "recommendation": assessment.recommendation,
        "domains": list(assessment.domains),
        "test_suite": facts.test_suite.value,
        "test_command": assessment.test_command,
        "contract_change": facts.contract_change.value,
        "change_kind": facts.change_kind.value,
    }
    return "\n".join(["---", *(f"{key}: {_yaml(value)}" for key, value in values.items()), "---"])


def _yaml(value: object) -> str:
    # The report's own words need no quotes, and none of them is one that YAML takes for a boolean.
    return value if isinstance(value, str) and value.isidentifier() else json.dumps(value)


def _item(text: str, children: Iterable[str] = ()) -> Item:
    return Item(with_code(text), [Item(with_code(child)) for child in children])


def _at(place: Place | Consumer | ModelAccess | Endpoint | Workflow) -> str:
    return f"`{place.path}:{place.line}`"


def _section(title: str, *blocks: Block, items: Sequence[Item] = ()) -> list[Block]:
    body = [*blocks, *([Bullets(items)] if items else [])]
    return [Heading(title), *body] if body else []


def _labelled(label: str, text: str) -> Paragraph:
    return Paragraph([Strong(f"{label}:"), " ", *with_code(text)])


def _summary(plan: Plan) -> list[Block]:
    radius = plan.radius
    touched = "no known consumer"
    if plan.possible_consumers:
        touched += f", and {len(plan.possible_consumers):,} possible"
    if plan.consumers:
        touched = (
            f"{counted(len(plan.consumers), 'consumer')} and {radius.files:,} of {radius.source_files:,} source files"
        )
        touched += f", in {len(plan.subsystems)} subsystems" * (len(plan.subsystems) > 1)
    if kinds := Counter(workflow.kind for workflow in plan.workflows if not workflow.only_for):
        reached = listed(counted(count, kind) for kind, count in kinds.items())
        touched += f"; reached from {'' if plan.workflows_complete else 'at least '}{reached}"
    return [
        Heading(with_code(f"Plan for {named(target.name for target in plan.targets)}"), level=1),
        _labelled("Recommendation", _recommendation(plan)),
        _labelled("Risk", f"{plan.risk.level} - {plan.risk.reason}."),
        size_line(plan),
        _labelled("Touches", f"{touched}."),
        *(_labelled("Gate failed", gate) for gate in plan.failed_gates),
    ]


def _attention(plan: Plan) -> list[Block]:
    """The open risks that the summary does not already state."""
    pressing = [one for one in plan.risks if one.disposition == OPEN and one.level != "low" and one.kind != "reach"]
    items = [_item(f"{entry.impact} ({entry.id}).") for entry in pressing[:_MOST_PRESSING]]
    return [Paragraph(Strong("Needs attention:")), Bullets(items)] if items else []


def _recommendation(plan: Plan) -> str:
    if plan.recommendation == SPLIT and len(plan.parts) > 1:
        parts = listed((f"`{name}` ({counted(files, 'file')})" for name, files in plan.parts.items()), most=5)
        return f"split. Keep today's behaviour available, and move these over in turn: {parts}."
    if plan.recommendation == SPLIT:
        return f"split. Keep today's behaviour available, and move the {plan.radius.files:,} files over in batches."
    if plan.recommendation == WRITE_TESTS:
        untested = f"No test reaches the affected code in {len(plan.untested_files):,} of {plan.radius.files:,} files"
        first = named(briefs(plan.gaps) or plan.untested_files)
        return f"write tests first. {untested}; start with {first}."
    return f"{plan.recommendation}."


def size_line(assessment: Assessment) -> Paragraph:
    return _labelled("Size", f"{assessment.size}, effort `{assessment.effort}`: {'; '.join(assessment.size_reasons)}.")


def _one_screen(plan: Plan) -> list[Block]:
    subsystems = plan.subsystems
    kinds = Counter(test.kind for test in plan.tests)
    tests = ", ".join(f"{kinds[kind]:,} {kind}" for kind in _TEST_KINDS if kinds[kind]) or "none"
    behaviours = [behaviour.located for one in subsystems for behaviour in one.behaviours]
    domains = [domain for domain in plan.domains if domain != BACKEND]
    lines = [
        *(f"Target: {target.kind} at `{target.path}:{target.line}`" for target in plan.targets),
        *(f"{'Used by' if user.depth == 1 else 'Then by'} {_call_site(user)}" for user in plan.consumers),
        *([f"Overridden by {named(briefs(plan.overrides))}"] if plan.overrides else []),
        f"Tests: {tests}{_mentions(plan, '; ')}",
        *([f"Run: `{plan.test_command}`"] if plan.test_command else []),
        *(f"Model {text}" for text in _models([access for one in subsystems for access in one.models])),
        *(f"Route {_route(route)}" for one in subsystems for route in one.routes),
        *(f"Preserve: {text}" for text in behaviours if all(text != entry.impact for entry in plan.risks)),
        *([f"Workflows: {named(flow.name for flow in plan.workflows)}"] if plan.workflows else []),
        *([f"Domains: {listed([BACKEND, *domains], most=5)}"] if domains else []),
        *(f"Risk {entry.id} ({_standing(entry.level, entry.accepted_by)}): {entry.impact}" for entry in plan.risks),
        *(f"Question: {question.text}" for question in plan.questions),
    ]
    groups = (lines[start : start + MOST_ENTRIES] for start in range(0, len(lines), MOST_ENTRIES))
    graph = _subsystem_graph(plan) if any(one.models or one.routes for one in subsystems) else []
    return [*_summary(plan), *(Bullets([_item(line) for line in group]) for group in groups), *graph]


def _mentions(assessment: Assessment, lead: str) -> str:
    places = [f"{mention.path}:{mention.line}" for row in assessment.target_tests for mention in row.mentions]
    return f"{lead}only mentioned at {named(places, most=2)}" if places else ""


def _standing(level: str, accepted_by: str) -> str:
    return f"{level}, accepted by {accepted_by}" if accepted_by else f"{level}, {OPEN}"


def _targets(plan: Plan) -> list[Block]:
    items = [_item(f"`{target.name}`: {target.kind} at `{target.path}:{target.line}`") for target in plan.targets]
    overrides = [f"`{brief(place)}` at {_at(place)}" for place in plan.overrides]
    return _section("Targets", items=[*items, *([_item("Overridden by", overrides)] if overrides else [])])


def scope_section(assessment: Assessment) -> list[Block]:
    items = []
    for escape in assessment.outside_scope:
        steps = (f"`{brief(step)}` ({_at(step)})" for step in escape.chain)
        items.append(_item(" -> ".join(steps) or f"`{escape.path}` is edited"))
    return _section(f"Outside the scope ({len(items):,})", items=items)


def consumers_section(assessment: Assessment) -> list[Block]:
    items = []
    for depth in sorted({consumer.depth for consumer in assessment.consumers}):
        users = [consumer for consumer in assessment.consumers if consumer.depth == depth]
        files: dict[str, list[str]] = {}
        for user in users:
            files.setdefault(user.path, []).append(brief(user))
        ranked = sorted(files, key=lambda path: -len(files[path]))
        title = f"{_DEGREES.get(depth, f'Degree {depth}')}: {len(users):,} in {counted(len(files), 'file')}"
        items.append(_item(title, (f"`{path}`: {named(files[path], most=2)}" for path in ranked)))
    if possible := assessment.possible_consumers:
        files_named = named((user.path for user in possible), most=2)
        items.append(_item(f"Possible, by name only and not counted: {len(possible):,} in {files_named}"))
    return _section("Consumers", items=items)


def tests_section(assessment: Assessment) -> list[Block]:
    rows = [
        [Code(row.target), *(f"{len(group):,}" for group in (row.direct, row.indirect, row.possible, row.mentions))]
        for row in assessment.target_tests
    ]
    blocks: list[Block] = [TableBlock(("Target", "Direct", "Indirect", "Possible", "Mentions"), rows)]
    if assessment.test_command:
        blocks.append(Paragraph(["Run: ", Code(assessment.test_command)]))
    if mentions := _mentions(assessment, "Not counted: "):
        blocks.append(Paragraph(with_code(mentions)))
    return _section("Tests", *blocks)


def subsystems_section(assessment: Assessment, complete: bool = False) -> list[Block]:
    subsystems = assessment.subsystems
    shown = subsystems if complete else subsystems[:MOST_ENTRIES]
    blocks = [block for subsystem in shown for block in _subsystem(subsystem, complete)]
    if rest := [subsystem.name for subsystem in subsystems[len(shown) :]]:
        blocks.append(Paragraph(with_code(f"Also touched (--all shows them): {named(rest)}")))
    return _section("Subsystems", *blocks, *_subsystem_graph(assessment))


def _subsystem(subsystem: Subsystem, complete: bool) -> list[Block]:
    surfaces = [
        f"`{surface.path}`: {counted(surface.tests, 'test')}" + f", {surface.direct} direct" * bool(surface.direct)
        for surface in subsystem.tests
    ]
    if not complete and len(surfaces) > _MOST_SURFACES + 1:
        rest = subsystem.tests[_MOST_SURFACES:]
        surfaces[_MOST_SURFACES:] = [f"{sum(surface.tests for surface in rest):,} tests in {len(rest):,} more files"]
    groups = {
        "Call sites": [_call_site(site) for site in subsystem.call_sites],
        "Models": _models(subsystem.models),
        "Routes": [_route(route) for route in subsystem.routes],
        "Test surfaces": surfaces,
        "Behaviours to preserve": [behaviour.located for behaviour in subsystem.behaviours],
    }
    items = [_item(title, lines) for title, lines in groups.items() if lines]
    return [Heading(Code(subsystem.name), level=3), Bullets(items)] if items else []


def _call_site(site: Consumer) -> str:
    through = f", through `{last_part(site.uses.removesuffix('.__init__'))}`" if site.depth > 1 else ""
    return f"`{brief(site)}` at {_at(site)}{through}"


def _models(accesses: Sequence[ModelAccess]) -> list[str]:
    lines = []
    for model in dict.fromkeys(access.model for access in accesses):
        own = [access for access in accesses if access.model == model]
        sides = (("written", WRITE), ("read", READ))
        places = {word: [_at(access) for access in own if access.access == side] for word, side in sides}
        uses = "; ".join(f"{word} at {listed(found, most=1)}" for word, found in places.items() if found)
        lines.append(f"`{own[0].name}`: {uses}")
    return lines


def _route(route: Endpoint) -> str:
    guards = f"guarded by {named(route.guards, most=4)}" if route.guards else "no guard of its own"
    condition = f", if `{route.condition}`" if route.condition else ""
    return f"`{route.label}` to `{last_part(route.view)}` ({_at(route)}{condition}), {guards}"


def _subsystem_graph(assessment: Assessment) -> list[Block]:
    homes = {target.path for target in assessment.targets}
    boxes = [
        Box(one.name, one.name, counted(len(one.files), "file"), "plain" if homes.isdisjoint(one.files) else "focus")
        for one in assessment.subsystems[:MOST_BOXES]
    ]
    shown = {box.key for box in boxes}
    calls = (call for call in assessment.subsystem_calls if {call.caller, call.callee} <= shown)
    arrows = [Arrow(call.caller, call.callee, counted(call.uses, "use")) for call in calls][:MOST_ARROWS]
    return [Listing(mermaid(Diagram(boxes, arrows)), "mermaid")] if arrows else []


def workflows_section(assessment: Assessment) -> list[Block]:
    items = [_item(f"{flow.kind} `{flow.name}` ({_at(flow)}): {_steps(flow)}") for flow in assessment.workflows]
    count = f"{'' if assessment.workflows_complete else 'the nearest '}{len(items):,}"
    return _section(f"Workflows ({count})", items=items)


def _steps(workflow: Workflow) -> str:
    steps = [f"`{brief(place)}`" for place in workflow.chain]
    shown = steps if len(steps) <= _MOST_STEPS else [steps[0], f"{len(steps) - 3} more", *steps[-2:]]
    return " -> ".join(shown) + (f", only for instances of `{workflow.only_for}`" if workflow.only_for else "")


def facts_section(assessment: Assessment) -> list[Block]:
    items = []
    for domain, files in assessment.domains.items():
        sign = next(sign for sign in assessment.domain_evidence if sign.domain == domain)
        evidence = named(files, most=1) if domain == BACKEND else f"{sign.reason} at `{sign.path}:{sign.line}`"
        others = f", and {counted(len(files) - 1, 'more file')}" * (domain != BACKEND and len(files) > 1)
        items.append(_item(f"{domain}: {evidence}{others}"))
    facts = vars(assessment.facts).items()
    items += [_item(f"`{name}`: {str(fact.value).lower()} ({fact.evidence})") for name, fact in facts]
    return _section("Domains and facts", items=items)


def work_section(assessment: Assessment) -> list[Block]:
    tasks = [_item(f"T{task.id}: {task.text} ({task.domain}, `{task.effort}`)") for task in assessment.work]
    direct = Counter(file_of_test(test.id) for test in assessment.tests if test.kind == "direct")
    groups = {
        "Helpers to reuse": [one.symbol for one in assessment.reuse if one.kind == "helper"],
        "Fixtures to reuse": [one.symbol for one in assessment.reuse if one.kind == "fixture"],
        "Keep green": [path for path, _ in direct.most_common()],
        "Gaps, which no test reaches": briefs(assessment.gaps),
    }
    notes = [_labelled(label, named(names)) for label, names in groups.items() if names]
    return _section("Work breakdown", Bullets(tasks), *notes) if tasks else []


def risks_section(assessment: Assessment) -> list[Block]:
    items = [
        _item(f"{one.id} ({_standing(one.level, one.accepted_by)}): {one.impact}.", [f"Mitigation: {one.mitigation}."])
        for one in assessment.risks
    ]
    return _section("Risks", items=items)


def questions_section(assessment: Assessment) -> list[Block]:
    return _section("Open questions", items=[_item(question.text) for question in assessment.questions])
