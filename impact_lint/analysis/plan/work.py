"""The work that a change takes, in dependency order, and what exists to help with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from impact_lint.analysis.blast import WRITE_TESTS, Blast
from impact_lint.analysis.evidence import Place, place_of
from impact_lint.analysis.naming import briefs, last_part
from impact_lint.analysis.plan.affected import Affected
from impact_lint.analysis.plan.code import display_name, owner_of, source_users
from impact_lint.analysis.plan.domains import BACKEND, DB, FRONTEND, main_domain, signs_of
from impact_lint.analysis.plan.facts import SCHEMA, Contract
from impact_lint.analysis.plan.size import EFFORTS, measure_size, size_by_files
from impact_lint.analysis.plan.subsystems import Subsystem
from impact_lint.analysis.surface import kind_of, subclasses
from impact_lint.analysis.targets import Target
from impact_lint.analysis.testing import coverage_gaps, direct_tests
from impact_lint.analysis.wording import counted, named
from impact_lint.graph.nodes import name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.callees import callees
from impact_lint.syntax.records import Kind

_MOST_SEARCHED_FOR_HELPERS = 20


@dataclass(frozen=True)
class Task:
    text: str
    domain: str
    effort: str
    files: list[str]
    id: int = 0
    after: tuple[int, ...] = ()


@dataclass(frozen=True)
class Reusable:
    kind: str
    """`helper` or `fixture`."""
    symbol: str
    path: str
    line: int
    users: int
    """A helper's users besides the targets; for a fixture, the direct tests that take it."""


def find_gaps(index: Index, affected: Affected) -> list[Place]:
    """The functions in the radius that no test reaches, the targets' first."""
    functions = [node for node in affected.read if kind_of(index, node) == Kind.FUNCTION]
    gaps = set(coverage_gaps(index, functions))
    return [place_of(index, node) for node in functions if node in gaps]


def find_overrides(index: Index, targets: Sequence[Target]) -> list[Place]:
    """The methods that override a target, and so have to keep in step with it."""
    methods = [target.nodes[0] for target in targets if target.kind == Kind.FUNCTION]
    found = (
        index.resolver.classes.own_members(heir).get(last_part(name_of(method)))
        for method in methods
        if (owner := owner_of(index, method)) and not method.endswith(".__init__")
        for heir in subclasses(index, owner)
        if path_of(heir) not in index.layout.test_files
    )
    return sorted({place_of(index, node) for node in found if node and node not in methods})


def find_reusable(index: Index, affected: Affected) -> list[Reusable]:
    own, nodes = set(affected.targets), affected.targets[:_MOST_SEARCHED_FOR_HELPERS]
    used = {callee.node for node in nodes for callee in callees(index, node) if callee.is_resolved} - own
    helpers = [
        _reusable(index, "helper", node, users)
        for node in used
        if kind_of(index, node) == Kind.FUNCTION and not node.endswith("__")
        if (users := len(set(source_users(index, node)) - own))
    ]
    fixtures = Counter(fixture for test in direct_tests(index, nodes) for fixture in _fixtures(index, test))
    shared = [_reusable(index, "fixture", node, count) for node, count in fixtures.items()]
    return [entry for group in (helpers, shared) for entry in sorted(group, key=lambda one: (-one.users, one.symbol))]


def _reusable(index: Index, kind: str, node: str, users: int) -> Reusable:
    place = place_of(index, node)
    return Reusable(kind, place.symbol, place.path, place.line, users)


def _fixtures(index: Index, test: str) -> set[str]:
    function = node_of(path_of(test), name_of(test).lstrip("?"))
    definition = index.definition(function)
    ends = (edge.target for edge in index.edges(path_of(test)) if edge.source in (test, function))
    taken = definition.parameters if definition else ()
    return {node for node in ends if last_part(name_of(node)) in taken and index.symbol(node)}


def break_down(
    index: Index,
    blast: Blast,
    affected: Affected,
    subsystems: Sequence[Subsystem],
    contracts: Sequence[Contract],
    gaps: Sequence[Place],
    overrides: Sequence[Place],
) -> list[Task]:
    """Each stage waits for the one before it, and the tasks of one stage are independent."""
    stages = [
        list(_first_tests(index, blast, affected, gaps)),
        *([task] for task in _edits(index, blast.targets)),
        [*_migrations(contracts), *_override_work(overrides)],
        [task for subsystem in subsystems for task in _call_site_work(index, affected, subsystem)],
        list(_template_work(affected)),
    ]
    tasks: list[Task] = []
    earlier: tuple[int, ...] = ()
    for stage in filter(None, stages):
        numbered = [replace(task, id=number, after=earlier) for number, task in enumerate(stage, len(tasks) + 1)]
        tasks += numbered
        earlier = tuple(task.id for task in numbered)
    return tasks


def _task(text: str, domain: str, files: Sequence[str]) -> Task:
    distinct = sorted(set(files))
    return Task(text, domain, EFFORTS[size_by_files(len(distinct))], distinct)


def _first_tests(index: Index, blast: Blast, affected: Affected, gaps: Sequence[Place]) -> Iterator[Task]:
    own = {index.dotted(node) for node in affected.targets}
    wanted = [gap for gap in gaps if gap.symbol in own or blast.recommendation == WRITE_TESTS]
    if wanted:
        text = f"Pin today's behaviour of {named(briefs(wanted))} with tests"
        yield _task(text, BACKEND, [gap.path for gap in wanted])


def _edits(index: Index, targets: Sequence[Target]) -> Iterator[Task]:
    """A target comes after those that it uses."""
    if len(targets) > _MOST_SEARCHED_FOR_HELPERS:
        yield _task(f"Change {named(target.name for target in targets)}", BACKEND, [one.path for one in targets])
        return
    for target in _used_first(index, targets):
        nodes = [node for node in target.nodes[:_MOST_SEARCHED_FOR_HELPERS] if index.symbol(node)]
        files = sorted({path_of(node) for node in target.nodes})
        signs = [sign for node in nodes for sign in signs_of(index, node)]
        domain = FRONTEND if target.kind == "template" else main_domain(signs)
        name = display_name(index, nodes[0]) if nodes and target.kind != "folder" else target.name
        yield Task(f"Change `{name}`", domain, measure_size(index, target.nodes, files).effort, files)


def _used_first(index: Index, targets: Sequence[Target]) -> list[Target]:
    if len(targets) == 1:
        return list(targets)
    users = {target: {user for node in target.nodes for user in source_users(index, node)} for target in targets}
    waiting, ordered = list(targets), []
    while waiting:
        free = (one for one in waiting if all(other is one or users[other].isdisjoint(one.nodes) for other in waiting))
        ordered.append(next(free, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _migrations(contracts: Sequence[Contract]) -> Iterator[Task]:
    if models := [contract for contract in contracts if contract.kind == SCHEMA and contract.name != contract.path]:
        text = f"Write a migration if the columns of {named(model.name for model in models)} change"
        yield Task(text, DB, EFFORTS["M"], sorted({model.path for model in models}))


def _override_work(overrides: Sequence[Place]) -> Iterator[Task]:
    if overrides:
        names = named(".".join(place.symbol.split(".")[-2:]) for place in overrides)
        yield _task(f"Keep the overrides in step: {names}", BACKEND, [place.path for place in overrides])


def _call_site_work(index: Index, affected: Affected, subsystem: Subsystem) -> Iterator[Task]:
    sites = [site for site in subsystem.call_sites if site.depth == 1]
    if sites:
        wanted, read = set(sites), set(affected.read)
        nodes = [node for node, consumer in affected.consumers if consumer in wanted and node in read]
        text = f"Adapt {counted(len(sites), 'caller')} in `{subsystem.name}`: "
        domain = main_domain([sign for node in nodes for sign in signs_of(index, node)])
        yield _task(text + named(briefs(sites), most=2), domain, [site.path for site in sites])


def _template_work(affected: Affected) -> Iterator[Task]:
    if templates := [user.path for user in affected.templates]:
        yield _task(f"Check the templates that have the name: {named(templates, most=2)}", FRONTEND, templates)
