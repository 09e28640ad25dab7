"""The module-level view of the index, as a Grimp graph."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from impact_lint.index.index import Index
from impact_lint.source.layout import folders_above

if TYPE_CHECKING:
    from grimp import ImportGraph


def import_graph(index: Index, *, type_checking: bool = True, implied: bool = True) -> ImportGraph:
    """Every module, tests included, by its dotted name. The graph is the caller's own to change.

    Without `implied` the edges are Grimp's. With it, `import a.b.c` also imports `a` and `a.b`, whose
    `__init__.py` it runs; not where the importer lies inside them, as they have then run already.
    """
    from grimp import ImportGraph

    modules = index.layout.modules
    graph = ImportGraph()
    for module in modules.values():
        graph.add_module(module)
    for path, links in index.all_links():
        for imported, line, is_for_typing in links.imports if path in modules else ():
            if is_for_typing and not type_checking:
                continue
            for target in (imported, *(_packages_run(imported, path) if implied else ())):
                if target in modules:
                    statement = f"import {modules[imported]}"
                    graph.add_import(
                        importer=modules[path], imported=modules[target], line_number=line, line_contents=statement
                    )
    return graph


def _packages_run(imported: str, importer: str) -> Iterator[str]:
    for folder in folders_above(imported):
        if not importer.startswith(folder) and f"{folder}__init__.py" != imported:
            yield f"{folder}__init__.py"
