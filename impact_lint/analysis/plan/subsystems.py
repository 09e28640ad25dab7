"""What a change touches in each subsystem."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from impact_lint.analysis.blast import Blast, subsystem_of
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.naming import file_of_test, last_part
from impact_lint.analysis.plan.affected import Affected
from impact_lint.analysis.plan.behaviours import Behaviour, behaviours_of, exceptions_caught
from impact_lint.analysis.plan.models import ModelAccess, accesses_of
from impact_lint.analysis.plan.routes import Endpoint, merged, routes_of
from impact_lint.analysis.testing import AffectedTest
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index


@dataclass(frozen=True)
class TestSurface:
    path: str
    tests: int
    """How many of the affected tests the file has."""
    direct: int


@dataclass(frozen=True)
class Subsystem:
    name: str
    files: list[str] = field(default_factory=list)
    call_sites: list[Consumer] = field(default_factory=list)
    models: list[ModelAccess] = field(default_factory=list)
    routes: list[Endpoint] = field(default_factory=list)
    tests: list[TestSurface] = field(default_factory=list)
    behaviours: list[Behaviour] = field(default_factory=list)


@dataclass(frozen=True)
class SubsystemCall:
    caller: str
    callee: str
    uses: int


def find_subsystems(index: Index, blast: Blast, affected: Affected) -> list[Subsystem]:
    """Those with a target first, then by their number of call sites."""
    found: dict[str, Subsystem] = {}
    placed: set[str] = set()

    def at(path: str) -> Subsystem:
        name = subsystem_of(index, path)
        subsystem = found.setdefault(name, Subsystem(name))
        if path not in placed:
            placed.add(path)
            subsystem.files.append(path)
        return subsystem

    own = {
        at(path).name for path in dict.fromkeys(map(path_of, affected.targets)) if path not in index.layout.test_files
    }
    for consumer in blast.consumers:
        at(consumer.path).call_sites.append(consumer)
    consumers = dict(affected.consumers)
    for node in affected.read:
        subsystem = at(path_of(node))
        subsystem.models.extend(accesses_of(index, node))
        subsystem.behaviours.extend(behaviours_of(index, node))
        if user := consumers.get(node):
            subsystem.behaviours.extend(exceptions_caught(index, node, user.uses, user.line))
        subsystem.routes.extend(routes_of(index, node))
    for subsystem in found.values():
        subsystem.routes[:] = merged(subsystem.routes)
    _place_tests(index, blast.tests, found)
    return sorted(found.values(), key=lambda entry: (entry.name not in own, -len(entry.call_sites), entry.name))


def _place_tests(index: Index, tests: list[AffectedTest], subsystems: dict[str, Subsystem]) -> None:
    """A test file belongs where its path points, else to the subsystems that it imports, else to the targets'."""
    by_file: dict[str, list[AffectedTest]] = defaultdict(list)
    for test in tests:
        if test.kind != "possible":
            by_file[file_of_test(test.id)].append(test)
    surfaces = [
        TestSurface(path, len(inside), sum(test.kind == "direct" for test in inside))
        for path, inside in by_file.items()
    ]
    by_word = {last_part(name): name for name in subsystems if "." in name}
    for surface in sorted(surfaces, key=lambda surface: (-surface.direct, -surface.tests, surface.path)):
        words = (part.removeprefix("test_") for part in surface.path.removesuffix(".py").split("/"))
        owners = [by_word[word] for word in words if word in by_word][:1]
        imported = (subsystem_of(index, path) for path, _, _ in index.links(surface.path).imports)
        for name in owners or sorted(subsystems.keys() & imported) or list(subsystems)[:1]:
            subsystems[name].tests.append(surface)


def calls_between(index: Index, blast: Blast, affected: Affected) -> list[SubsystemCall]:
    homes = {consumer.symbol: consumer.path for consumer in blast.consumers}
    homes |= {index.dotted(node): path_of(node) for node in affected.targets}
    pairs = Counter(
        (subsystem_of(index, consumer.path), subsystem_of(index, homes[consumer.uses]))
        for consumer in blast.consumers
        if consumer.uses in homes
    )
    return [SubsystemCall(*pair, uses) for pair, uses in sorted(pairs.items()) if pair[0] != pair[1]]
