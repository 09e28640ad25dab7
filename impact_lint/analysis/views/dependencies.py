"""Who imports what: coupling, cycles, and the packages that a picture shows."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from grimp import ImportGraph

from impact_lint.analysis.evidence import Answer, Problem, unread_files
from impact_lint.analysis.targets import Target
from impact_lint.analysis.views.cycles import Pair, cycle_breakers, shortest_loop, strong_components
from impact_lint.analysis.views.folding import fold
from impact_lint.analysis.views.scope import files_in, scope_name
from impact_lint.index.imports import import_graph
from impact_lint.index.index import Index

_MOST_UNFOLDED = 40
_FOLDED_ROOM = 28
_OUTSIDE_ROOM = 12
_RE_EXPORT_WEIGHT = 4


@dataclass(frozen=True)
class Coupling:
    name: str
    path: str
    ca: int
    """Afferent coupling: the source modules that import it."""
    ce: int
    """Efferent coupling: the project's modules that it imports."""
    instability: float


@dataclass(frozen=True)
class ModuleImport:
    importer: str
    imported: str
    path: str
    line: int


@dataclass(frozen=True)
class CouplingWarning:
    module: str
    path: str
    measure: str
    """`ca` or `ce`."""
    value: int
    limit: int


@dataclass(frozen=True)
class Cycle:
    modules: list[str]
    """Each imports every other, directly or indirectly."""
    chain: list[str]
    """One short cycle, with its first module repeated at the end."""
    breakers: list[ModuleImport]
    """Without these imports, no cycle is left among the modules."""


@dataclass(frozen=True)
class Package:
    """A module, or several folded together."""

    name: str
    modules: list[str]
    ca: int
    ce: int
    instability: float
    is_outside: bool
    """Whether it only borders on the scope."""


@dataclass(frozen=True)
class PackageImport:
    importer: str
    imported: str
    imports: int


@dataclass(frozen=True)
class Dependencies(Answer):
    scope: str
    modules: list[Coupling]
    imports: list[ModuleImport]
    """Those that start or end in the scope."""
    warnings: list[CouplingWarning]
    cycles: list[Cycle]
    packages: list[Package]
    package_imports: list[PackageImport]
    problems: list[Problem]


def dependencies(index: Index, target: Target | None) -> Dependencies:
    return index.once(("dependencies", target), lambda: _dependencies(index, target))


def _dependencies(index: Index, target: Target | None) -> Dependencies:
    layout, files = index.layout, files_in(index, target)
    inside = {layout.modules[path]: path for path in files}
    paths = {layout.modules[path]: path for path in layout.source_files} | inside
    graph = _among(import_graph(index, implied=False), paths)
    pairs = [pair for pair in _pairs(graph, paths) if not inside.keys().isdisjoint(pair)]
    modules = [coupling(graph, name, path) for name, path in sorted(inside.items())]
    at_run_time = _among(import_graph(index, type_checking=False, implied=False), paths)
    cycles = [_cycle(at_run_time, component, paths) for component in strong_components(at_run_time, inside)]
    return Dependencies(
        scope_name(target),
        modules,
        [_module_import(graph, paths, *pair) for pair in pairs],
        sorted(_warnings(modules, index.settings.coupling_warning), key=lambda warning: -warning.value),
        sorted(cycles, key=lambda cycle: -len(cycle.modules)),
        *_packages(inside, pairs),
        unread_files(index),
    )


def coupling(graph: ImportGraph, module: str, path: str) -> Coupling:
    ca = len(graph.find_modules_that_directly_import(module) - {module})
    ce = len(graph.find_modules_directly_imported_by(module) - {module})
    return Coupling(module, path, ca, ce, _instability(ca, ce))


def _instability(ca: int, ce: int) -> float:
    return round(ce / (ca + ce), 2) if ce else 0.0


def _among(graph: ImportGraph, modules: Collection[str]) -> ImportGraph:
    for module in graph.modules.difference(modules):
        graph.remove_module(module)
    return graph


def _pairs(graph: ImportGraph, modules: Collection[str]) -> Iterator[Pair]:
    for importer in sorted(modules):
        for imported in sorted(graph.find_modules_directly_imported_by(importer)):
            if imported != importer and imported in modules:
                yield importer, imported


def _module_import(graph: ImportGraph, paths: dict[str, str], importer: str, imported: str) -> ModuleImport:
    details = graph.get_import_details(importer=importer, imported=imported)
    line = min((detail["line_number"] for detail in details), default=1)
    return ModuleImport(importer, imported, paths[importer], line)


def _warnings(modules: list[Coupling], limit: int) -> Iterator[CouplingWarning]:
    for module in modules:
        for measure, value in (("ca", module.ca), ("ce", module.ce)):
            if value > limit:
                yield CouplingWarning(module.name, module.path, measure, value, limit)


def _cycle(graph: ImportGraph, modules: list[str], paths: dict[str, str]) -> Cycle:
    # A package's imports of its own modules are its interface, and the last ones to give up.
    pairs = _pairs(graph, set(modules))
    breakers = cycle_breakers({(by, of): _RE_EXPORT_WEIGHT if of.startswith(f"{by}.") else 1 for by, of in pairs})
    return Cycle(modules, shortest_loop(graph, breakers), [_module_import(graph, paths, *pair) for pair in breakers])


def _packages(inside: Collection[str], pairs: list[Pair]) -> tuple[list[Package], list[PackageImport]]:
    groups = fold(inside, _MOST_UNFOLDED if len(inside) <= _MOST_UNFOLDED else _FOLDED_ROOM)
    room = max(_MOST_UNFOLDED - len(groups), _OUTSIDE_ROOM)
    bordering = fold({module for pair in pairs for module in pair if module not in inside}, room)
    outside = {f"{name} (outside)" if name in groups else name: members for name, members in bordering.items()}
    groups |= outside
    group_of = {module: name for name, members in groups.items() for module in members}
    crossing = [(importer, imported) for importer, imported in pairs if group_of[importer] != group_of[imported]]
    ca = Counter(group for group, _ in {(group_of[imported], importer) for importer, imported in crossing})
    ce = Counter(group for group, _ in {(group_of[importer], imported) for importer, imported in crossing})
    counts = Counter((group_of[importer], group_of[imported]) for importer, imported in crossing)
    packages = [
        Package(name, members, ca[name], ce[name], _instability(ca[name], ce[name]), name in outside)
        for name, members in groups.items()
    ]
    return packages, [PackageImport(*pair, count) for pair, count in sorted(counts.items())]
