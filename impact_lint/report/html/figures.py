"""What the page's two fixed figures show: the import matrix, and the impact in columns."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from math import log

from impact_lint.analysis.views.cycles import cycle_breakers
from impact_lint.analysis.views.dependencies import Dependencies
from impact_lint.report.diagrams import Diagram


@dataclass(frozen=True)
class Cell:
    imports: int
    shade: float


@dataclass(frozen=True)
class Matrix:
    names: list[str]
    """Importers come before what they import, so that a cell below the diagonal is part of a cycle."""
    cells: dict[tuple[str, str], Cell]


def import_matrix(graph: Dependencies) -> Matrix:
    weights = {(each.importer, each.imported): each.imports for each in graph.package_imports}
    backward = set(cycle_breakers(weights))
    order = TopologicalSorter[str]()
    for importer, imported in weights:
        order.add(imported, *([] if (importer, imported) in backward else [importer]))
        order.add(importer)
    heaviest = max([8, *weights.values()])
    cells = {pair: Cell(count, round(0.18 + 0.45 * log(count, heaviest), 2)) for pair, count in weights.items()}
    return Matrix(list(order.static_order()), cells)


def columns(diagram: Diagram) -> dict[str, tuple[int, float]]:
    """Each box's column, by its distance from the focus, and its row, with the columns centred."""
    distance = {box.key: 0 for box in diagram.boxes if box.tone == "focus"}
    reached = list(distance)
    for key in reached:
        for arrow in diagram.arrows:
            if arrow.source == key and arrow.target not in distance:
                distance[arrow.target] = distance[key] + 1
                reached.append(arrow.target)
    stacks: dict[int, list[str]] = {}
    for key in (*reached, *(box.key for box in diagram.boxes if box.key not in distance)):
        stacks.setdefault(distance.get(key, 1), []).append(key)
    tallest = max(map(len, stacks.values()))
    return {
        key: (column, row + (tallest - len(stack)) / 2)
        for column, stack in enumerate(stacks.values())
        for row, key in enumerate(stack)
    }
