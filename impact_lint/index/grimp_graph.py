"""Holds the index to the graph that Grimp built, which knows how Python really finds the root packages."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from impact_lint.index.index import Index
from impact_lint.index.loading import index_at
from impact_lint.source.discovery import path_matcher
from impact_lint.source.trees import DiskTree

if TYPE_CHECKING:
    from grimp import ImportGraph


def agreeing_with(index: Index, graph: ImportGraph, locations: Mapping[str, Sequence[str]]) -> Index:
    """An index with every module and import of the graph. `locations` are the folders of each root package.

    Grimp's cache keeps a deleted module, and the imports of a file whose neighbours came or went. Those are left out.
    """
    homes = {root: found for root, places in locations.items() if (found := tuple(_inside(index.root, places)))}
    files = dict(_files(index, graph, homes))
    if lacking := {path for module, path in files.items() if index.layout.modules.get(path) != module}:
        index = _with_modules(index, lacking, homes)
    index.package_folders = homes
    paths = {module: path for module, path in files.items() if path in index.layout.modules}
    valid_for = f"{index.import_shape} {graph.count_imports()} {len(paths)}"
    if unknown := index.cached(
        f"imports only Grimp has {sorted(homes)}", valid_for, lambda: _unknown(index, graph, paths)
    ):
        index = _with_imports(index, unknown)
    return index


def _inside(root: str, places: Sequence[str]) -> Iterator[str]:
    """A copy that is installed elsewhere says nothing of the project's files."""
    for place in places:
        parent, name = os.path.split(os.path.abspath(place))
        folder = os.path.relpath(os.path.join(os.path.realpath(parent), name), root).replace(os.sep, "/")
        if not folder.startswith("..") and "site-packages" not in folder.split("/"):
            yield f"{folder}/".removeprefix("./")


def _files(index: Index, graph: ImportGraph, homes: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    known, is_excluded = index.layout.modules, path_matcher(index.settings.exclude)
    for root, folders in homes.items():
        for module in (name for name in graph.modules if f"{name}.".startswith(f"{root}.")):
            stems = [(folder + module[len(root) + 1 :].replace(".", "/")).rstrip("/") for folder in folders]
            paths = [f"{stem}{ending}".lstrip("/") for stem in stems for ending in ("/__init__.py", ".py")]
            on_disk = (path for path in paths if os.path.isfile(f"{index.root}/{path}") and not is_excluded(path))
            if path := next(filter(known.__contains__, paths), None) or next(on_disk, None):
                yield module, path


def _with_modules(index: Index, paths: set[str], homes: Mapping[str, Sequence[str]]) -> Index:
    tails = {root: f"/{root.replace('.', '/')}/" for root in homes}
    roots = [
        f"/{folder}".removesuffix(tails[root])[1:] or "."
        for root, folders in homes.items()
        for folder in folders
        if f"/{folder}".endswith(tails[root])
    ]
    settings = replace(index.settings, source_roots=(*index.settings.source_roots, *roots))
    tree = index.tree
    if isinstance(tree, DiskTree):
        tree = tree.with_unlisted({*tree.unlisted, *paths.difference(tree.keys)})
    return index_at(index, tree, settings)


def _unknown(index: Index, graph: ImportGraph, paths: Mapping[str, str]) -> list[tuple[str, str, int]]:
    """Grimp's imports on lines where the index has none, if the file still says there what Grimp saw."""
    index.tables.links.load_all()
    found = []
    for module, path in sorted(paths.items()):
        own = index.links(path).imports
        imported, lines = {index.layout.modules[file] for file, _, _ in own}, {line for _, line, _ in own}
        for other in sorted((graph.find_modules_directly_imported_by(module) - imported) & paths.keys()):
            for details in graph.get_import_details(importer=module, imported=other):
                if (line := details["line_number"]) not in lines and _still_says(
                    index, path, line, details["line_contents"]
                ):
                    found.append((path, paths[other], line))
    return found


def _still_says(index: Index, path: str, line: int, text: str) -> bool:
    with suppress(OSError, IndexError):
        return index.tree.read(path).splitlines()[line - 1].decode(errors="replace").strip() == text.strip()
    return False


def _with_imports(index: Index, imports: list[tuple[str, str, int]]) -> Index:
    from impact_lint.index.update import add_imports

    derived = index_at(index, index.tree)
    derived.package_folders = index.package_folders
    add_imports(index, derived, imports)
    return derived
