"""The import graph as a document and as a picture."""

from collections import Counter
from collections.abc import Iterator

from impact_lint.analysis.views.dependencies import Cycle, Dependencies, Package, PackageImport
from impact_lint.analysis.wording import counted
from impact_lint.report.blast import problem_blocks
from impact_lint.report.diagrams import MOST_ARROWS, Arrow, Box, Diagram, Tone, mermaid
from impact_lint.report.document import (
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
)

_ARROWS_PER_PACKAGE = 2
_MEASURES = {"ca": "is imported by", "ce": "imports"}


def dependencies_document(graph: Dependencies) -> Document:
    return [
        Paragraph([Strong(graph_verdict(graph))]),
        Listing(mermaid(dependencies_diagram(graph)), "mermaid"),
        *_neighbours_section(graph),
        *coupling_section(graph),
        *_warnings_section(graph),
        *cycles_section(graph),
        *problem_blocks(graph.problems),
    ]


def graph_verdict(graph: Dependencies) -> str:
    size = f"{counted(len(graph.modules), 'module')}, {counted(len(graph.imports), 'import')}"
    return f"{size}, {counted(len(graph.cycles), 'cycle')}, {counted(len(graph.warnings), 'coupling warning')}"


def coupling_section(graph: Dependencies) -> list[Block]:
    ranked = sorted(graph.modules, key=lambda module: -module.ca - module.ce)
    rows = [[Code(each.name), f"{each.ca:,}", f"{each.ce:,}", f"{each.instability:.2f}"] for each in ranked]
    return [
        Heading("Most coupled modules"),
        TableBlock(["Module", "Importers (Ca)", "Imports (Ce)", "Instability"], rows),
    ]


def cycles_section(graph: Dependencies) -> list[Block]:
    return [Heading("Import cycles"), Bullets(list(map(_cycle_item, graph.cycles)))] if graph.cycles else []


def _cycle_item(cycle: Cycle) -> Item:
    among = f", one of the loops among {len(cycle.modules):,} modules" if len(cycle.modules) >= len(cycle.chain) else ""
    remedy = "this import" if len(cycle.breakers) == 1 else f"these {len(cycle.breakers):,} imports"
    breakers = [Item([Code(f"{each.path}:{each.line}"), " imports ", Code(each.imported)]) for each in cycle.breakers]
    return Item([Code(" -> ".join(cycle.chain)), f"{among}. To break it, remove {remedy}:"], breakers)


def _warnings_section(graph: Dependencies) -> list[Block]:
    items = [
        Item([Code(each.module), f" {_MEASURES[each.measure]} {counted(each.value, 'module')}, over {each.limit}"])
        for each in graph.warnings
    ]
    return [Heading("Coupling warnings"), Bullets(items)] if items else []


def _neighbours_section(graph: Dependencies) -> Iterator[Block]:
    """What crosses the border of a file or folder."""
    inside = {module.name for module in graph.modules}
    importers = {each.importer: each for each in reversed(graph.imports) if each.importer not in inside}
    imported = {each.imported: each for each in reversed(graph.imports) if each.imported not in inside}
    for title, found in (("Imported by", importers), ("Imports", imported)):
        if found:
            yield Heading(f"{title} {counted(len(found), 'other module')}")
            yield Bullets(
                [Item([Code(name), " at ", Code(f"{each.path}:{each.line}")]) for name, each in sorted(found.items())]
            )


def dependencies_diagram(graph: Dependencies, *, complete: bool = False) -> Diagram:
    """An arrow leads to what is imported. Imports that would break a cycle are marked."""
    packages, imports = graph.packages, graph.package_imports
    if complete:
        packages = [
            Package(each.name, [each.name], each.ca, each.ce, each.instability, False) for each in graph.modules
        ]
        outside = {name for package in graph.packages if package.is_outside for name in package.modules}
        packages += [Package(name, [name], 0, 0, 0, True) for name in sorted(outside)]
        imports = [PackageImport(each.importer, each.imported, 1) for each in graph.imports]
    package_of = {module: package.name for package in packages for module in package.modules}
    is_folded = len(package_of) > len(packages)
    shown = imports if complete else (_heaviest(imports) if is_folded else imports)[:MOST_ARROWS]
    breakers = {
        (package_of.get(each.importer), package_of.get(each.imported))
        for cycle in graph.cycles
        for each in cycle.breakers
        if not is_folded
    }
    warned = {warning.module for warning in graph.warnings}
    boxes = [_box(package, package.name in warned) for package in packages]
    if len(shown) < len(imports):
        boxes.append(
            Box("", f"The {len(shown):,} heaviest of {len(imports):,} links", "--all draws every one", "faint")
        )
    arrows = []
    for each in shown:
        tone: Tone = "warning" if (each.importer, each.imported) in breakers else "plain"
        arrows.append(Arrow(each.importer, each.imported, f"{each.imports:,}" if each.imports > 1 else "", tone))
    return Diagram(boxes, arrows)


def _box(package: Package, is_warned: bool) -> Box:
    notes = [counted(len(package.modules), "module")] if len(package.modules) > 1 else []
    if not package.is_outside:
        notes.append(f"Ca {package.ca}, Ce {package.ce}, I {package.instability:.2f}")
    tone: Tone = "faint" if package.is_outside else "warning" if is_warned else "plain"
    return Box(package.name, package.name, ", ".join(notes), tone)


def _heaviest(imports: list[PackageImport]) -> list[PackageImport]:
    """Each package's heaviest imports, and the heaviest that leads to it."""
    outgoing, reached, kept = Counter[str](), set(), []
    for each in sorted(imports, key=lambda each: -each.imports):
        if outgoing[each.importer] < _ARROWS_PER_PACKAGE or each.imported not in reached:
            outgoing[each.importer] += 1
            reached.add(each.imported)
            kept.append(each)
    return kept
