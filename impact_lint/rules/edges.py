"""Which uses between modules still count, once a contract has taken imports out of the graph.

The imports come from the index. The graph that Grimp hands to a contract has the same ones, except
that its cache keeps stale edges after a module is added or deleted.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from impact_lint.analysis.consumers import EdgeFilter
from impact_lint.rules.options import ImportPattern

if TYPE_CHECKING:
    from grimp import ImportGraph

    from impact_lint.graph.index import Index

Import = tuple[str, str]
"""The importing file and the imported one."""


def matching_imports(index: Index, pattern: ImportPattern) -> set[Import]:
    modules = index.layout.modules

    def find() -> set[Import]:
        is_importer, is_imported = (re.compile(side.expression).fullmatch for side in pattern)
        return {
            (path, imported)
            for path, module in modules.items()
            if is_importer(module)
            for imported, _, _ in index.links(path).imports
            if is_imported(modules.get(imported, ""))
        }

    return index.cached(f"imports {pattern}", index.shape, find)


def edge_filter(
    index: Index, files: Mapping[str, str], excludes_type_checking: bool, ignored: frozenset[Import]
) -> EdgeFilter:
    """Only users among `files` count."""
    if not ignored and not excludes_type_checking:
        return EdgeFilter(files)
    return EdgeFilter(files, cache(_ReducedImports(index, files, excludes_type_checking, ignored).links))


class _ReducedImports:
    def __init__(
        self, index: Index, files: Mapping[str, str], excludes_type_checking: bool, ignored: frozenset[Import]
    ) -> None:
        self._index = index
        self._files = files
        self._excludes_type_checking = excludes_type_checking
        self._ignored = ignored
        self._imports = cache(self._read_imports)

    def links(self, user: str, used: str) -> bool:
        """A use with no import behind it, as through a string or a framework, has none to lose."""
        if user == used or user not in self._files:
            return user in self._files
        imports = self._imports(user)
        if used in imports:
            return imports[used]
        # Most other uses go through one re-export, which spares an editor the whole graph.
        if any(remains and self._imports(between).get(used) for between, remains in imports.items()):
            return True
        before, after = self._graphs
        modules = self._index.layout.modules
        if used not in modules or after.chain_exists(modules[user], modules[used]):
            return True
        return not before.chain_exists(modules[user], modules[used])

    def _read_imports(self, path: str) -> dict[str, bool]:
        """The files that a file imports, and whether each import remains."""
        remaining: dict[str, bool] = {}
        for imported, _, is_for_typing in self._index.links(path).imports:
            is_removed = (is_for_typing and self._excludes_type_checking) or (path, imported) in self._ignored
            remaining[imported] = remaining.get(imported, False) or not is_removed
        return remaining

    @cached_property
    def _graphs(self) -> tuple[ImportGraph, ImportGraph]:
        from impact_lint.graph.imports import import_graph

        modules = self._index.layout.modules
        after = import_graph(self._index, type_checking=not self._excludes_type_checking, implied=False)
        for importer, imported in self._ignored:
            after.remove_import(importer=modules[importer], imported=modules[imported])
        return import_graph(self._index, implied=False), after
