"""Which tests a symbol affects, and which symbols no test reaches."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import compress, pairwise
from operator import add

from impact_lint.analysis.blind_spots import unknown_code
from impact_lint.analysis.evidence import Place, place_of, place_of_use
from impact_lint.graph.nodes import Link, instances_of, is_code, is_hub, is_module, is_test, name_of, path_of, test_id
from impact_lint.index.guesses import incoming
from impact_lint.index.index import Index
from impact_lint.reach import tests as reaching
from impact_lint.reach.cache import reach_of, surely_reached
from impact_lint.reach.doctests import doctests_reaching
from impact_lint.reach.import_time import at_import
from impact_lint.reach.tests import Reach
from impact_lint.syntax.records import Flag, Kind

DIRECT, INDIRECT, POSSIBLE = "direct", "indirect", "possible"
_KINDS = {"00": "", "10": POSSIBLE, "11": INDIRECT}


@dataclass(unsafe_hash=True)  # Frozen, it would cost three times as much to make tens of thousands.
class AffectedTest:
    id: str
    kind: str


def all_tests(index: Index) -> list[str]:
    return index.once("all tests", lambda: index.cached("tests", index.shape, lambda: reaching.all_tests(index)))


def has_tests(index: Index) -> bool:
    layout = index.layout
    return index.once(
        "has tests", lambda: any(index.links(path).tests for path in layout.test_files if layout.is_collected(path))
    )


def affected_tests(index: Index, nodes: Collection[str]) -> list[AffectedTest]:
    """In the order of their ids. A module's node selects every test that imports the module."""
    tests = _affected_functions(index, nodes) if has_tests(index) else []
    if doctests := [AffectedTest(name, POSSIBLE) for name in doctests_reaching(index, nodes)]:
        return sorted([*tests, *doctests], key=lambda test: test.id)
    return tests


def _affected_functions(index: Index, nodes: Collection[str]) -> list[AffectedTest]:
    reach = reach_of(index)
    maybe, surely = _reaching(index, nodes)
    measured = _measured(index, reach, nodes)
    effects = at_import(index, nodes)
    is_source = any(path_of(node) and path_of(node) not in index.layout.test_files for node in nodes)
    maybe |= reach.bits([*effects.state, *(unknown_code(index) if is_source else ())]) | measured
    maybe |= _one_importer_each(reach, effects.modules, maybe)
    digits = (f"{bits:b}"[::-1].ljust(len(reach.tests), "0") for bits in (maybe, surely | measured))
    kinds = list(map(_KINDS.__getitem__, map(add, *digits)))
    for test in direct_tests(index, nodes):
        if reach.tests[(position := bisect_left(reach.tests, test)) : position + 1] == [test]:
            kinds[position] = DIRECT
    return list(map(AffectedTest, map(test_id, compress(reach.tests, kinds)), filter(None, kinds)))


def _reaching(index: Index, nodes: Collection[str]) -> tuple[int, int]:
    """The bits of the tests that may reach any of the nodes, and of those that surely do."""
    # Importing a module is no evidence that its code is tested.
    bare = {node for node in nodes if is_module(node) and path_of(node) in index.layout.modules}
    surely = [node for node in nodes if node not in bare or _has_own_code(index, node)]
    maybe = list(nodes)
    for node in nodes:
        for source, link, _ in incoming(index, node):
            if link & Link.NAMES or (is_hub(node) and link & Link.RUNS):
                maybe.append(source)
                surely += [] if link & (Link.NAMES | Link.WEAK) else [source]
    return reach_of(index).bits(maybe), reach_of(index, surely=True).bits(surely)


def _has_own_code(index: Index, module: str) -> bool:
    return any(found.kind == Kind.STATEMENT for found in index.outline(path_of(module)).symbols.values())


def _one_importer_each(reach: Reach, modules: Collection[str], selected: int) -> int:
    """Code that runs at import can break the import, which any one test that imports the module will show."""
    added = 0
    for module in sorted(modules):
        importers = reach.bits([module])
        if not importers & (selected | added):
            added |= importers & -importers
    return added


def _measured(index: Index, reach: Reach, nodes: Collection[str]) -> int:
    from impact_lint.analysis.coverage_data import measured_tests

    return reach.bits(measured_tests(index, nodes))


def direct_tests(index: Index, nodes: Iterable[str]) -> set[str]:
    """The tests whose own code refers to one of the nodes, or that are one of them."""
    test_files = index.layout.test_files
    code = set()
    for node in nodes:
        code.add(node)
        code.update(
            source
            for source, link, _ in index.users(node)
            if link & (Link.USES | Link.WEAK) == Link.USES and path_of(source) in test_files
        )
    return {
        source
        for function in code
        if path_of(function) in test_files
        for source, link, _ in index.users(function)
        if link & Link.FREE and is_test(source)
    }


def tested_among(index: Index, nodes: Iterable[str]) -> set[str]:
    """Those of the nodes that have a direct or indirect test. Fresh coverage data overrules the graph."""
    from impact_lint.analysis.coverage_data import measured_verdicts

    asked = set(nodes)
    verdicts = measured_verdicts(index, asked)
    unsettled = asked - verdicts.keys()
    reached = surely_reached(index, unsettled) if unsettled and has_tests(index) else set()
    return reached | {node for node, has_run in verdicts.items() if has_run}


def coverage_gaps(index: Index, nodes: Iterable[str]) -> list[str]:
    """The symbols with no direct or indirect test, in the order given, less those that have nothing to run."""
    candidates = [node for node in nodes if _can_be_tested(index, node)]
    tested = tested_among(index, candidates)
    return [node for node in candidates if node not in tested]


def _can_be_tested(index: Index, node: str) -> bool:
    definition = index.symbol(node)
    if definition is None or definition.flags & (Flag.ABSTRACT | Flag.OVERLOAD):
        return False
    owner = node if definition.kind == Kind.CLASS else node.rpartition(".")[0] if "." in definition.name else None
    if owner is None or (definition.kind == Kind.FUNCTION and not definition.flags & Flag.STUB):
        return True
    if definition.kind == Kind.FUNCTION:
        return False
    facts = index.facts(path_of(node))
    return not any(
        getattr(facts.expressions[base], "name", "") == "Protocol" for base in facts.definitions[name_of(owner)].bases
    )


def test_chain(index: Index, identifier: str, nodes: Collection[str]) -> list[Place]:
    """The shortest way from a test to one of the nodes, by resolved links where there is one."""
    reach = reach_of(index)
    test = index.once("tests by id", lambda: {test_id(test): test for test in reach.tests}).get(identifier)
    if test is None:
        return []
    for surely in (True, False):
        is_reached = reach_of(index, surely=surely).reached_by(test)
        if steps := _steps(index, test, nodes, is_reached, is_cautious=not surely):
            pairs = pairwise(steps)
            chain = [place_of_use(index, user, used) for user, used in pairs if is_code(user)]
            return [*chain, place_of(index, steps[-1])] if is_code(steps[-1]) else chain
    is_reached = reach.reached_by(test)
    for beyond in filter(is_reached, [*sorted(at_import(index, nodes).state), *unknown_code(index)]):
        steps = _steps(index, test, [beyond], is_reached, is_cautious=True)
        return [place_of_use(index, user, used) for user, used in pairwise(steps) if is_code(user)]
    return []


def _steps(
    index: Index, test: str, nodes: Collection[str], is_reached: Callable[[str], bool], *, is_cautious: bool
) -> list[str]:
    queue = sorted(nodes)
    towards = dict.fromkeys(queue, "")
    for node in queue:
        if node == test:
            steps = [node]
            while towards[steps[-1]]:
                steps.append(towards[steps[-1]])
            return steps
        users = [*incoming(index, node), *([] if towards[node] else index.users(instances_of(node)))]
        for source, link, gate in sorted(users):
            is_usable = link & (Link.RUNS | Link.NAMES) and (is_cautious or not link & Link.WEAK)
            if is_usable and source not in towards and is_reached(source) and (not gate or is_reached(gate)):
                towards[source] = node
                queue.append(source)
    return []
