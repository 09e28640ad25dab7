"""Where a chain of uses leaves the index, so that what lies beyond is not known."""

import re
from typing import NamedTuple

from impact_lint.graph.nodes import UNREAD, node_of, unresolved_hub
from impact_lint.index.index import Index
from impact_lint.source.discovery import path_matcher
from impact_lint.source.file_kinds import METADATA_FILES
from impact_lint.source.regex import regex
from impact_lint.source.trees import content_of
from impact_lint.syntax.records import Flag

_COMPILED = regex(r"(.*?)(\.[\w-]+)?\.(pyi|pyx|pxd|so|pyd|c|cc|cpp|rs|f90)(\.in|\.tp)?")
_MOST_EXCLUDED_READ = 200


class UnresolvedImport(NamedTuple):
    path: str
    line: int
    module: str
    stem: str
    is_excluded: bool


def unresolved_imports(index: Index) -> list[UnresolvedImport]:
    """The imports of modules that look like the project's own, are not in the index, and may use what is."""
    return index.once("unresolved imports", lambda: _unresolved_imports(index))


def _unresolved_imports(index: Index) -> list[UnresolvedImport]:
    unresolved = {path: rows for path, rows in index.unresolved.items() if not _is_sample(index, path)}
    if not unresolved:
        return []
    layout, paths = index.layout, index.tree.paths
    lasts = {stem.rpartition("/")[2] for rows in unresolved.values() for _, _, stem in rows}
    namesakes = (path for path in paths if path.rpartition("/")[2].partition(".")[0] in lasts)
    compiled = {found[1] for found in map(_COMPILED.fullmatch, namesakes) if found}
    build_files = (found.folder + name for found in layout.distributions for name in (*METADATA_FILES, "meson.build"))
    build = b"\n".join(content_of(index.tree, path) or b"" for path in build_files).decode(errors="replace")
    excluded = list(filter(path_matcher(index.settings.exclude), paths))

    def beyond(stem: str) -> list[str]:
        return [
            path for path in excluded if path == f"{stem}.py" or (path.startswith(f"{stem}/") and path.endswith(".py"))
        ]

    return [
        UnresolvedImport(path, line, module, stem, bool(files))
        for path, rows in unresolved.items()
        for line, module, stem in rows
        if stem not in compiled and not _is_extension(build, stem)
        if not (files := beyond(stem)) or _lead_back(index, files)
    ]


def _is_sample(index: Index, path: str) -> bool:
    """Examples and fixtures import what their own projects have."""
    layout = index.layout
    if path not in layout.test_files:
        return layout.is_auxiliary(path) and path not in layout.standalone
    return not (layout.is_collected(path) or path.endswith("conftest.py") or index.users(node_of(path)))


def _is_extension(build: str, stem: str) -> bool:
    """Whether the build's files declare a compiled module of that name."""
    name = re.escape(stem.rpartition("/")[2])
    declares = rf"""(Extension\w*\(|extension_module\(|module-name|target|ext[-_]modules)[^)\]]*?["'.]{name}["']"""
    return re.search(declares, build) is not None


def _lead_back(index: Index, files: list[str]) -> bool:
    """Whether excluded files import anything that is in the index. If not, they are a library like any other."""
    from impact_lint.resolve.reads import Reads
    from impact_lint.syntax.salvage import imports_in

    def is_indexed(path: str, level: int, module: str, name: str) -> bool:
        stems = index.resolver.modules(level, module, path, Reads())
        return any(index.resolver.exported_by(stems, name, Reads())) if name not in ("", "*") and stems else bool(stems)

    return len(files) > _MOST_EXCLUDED_READ or any(
        is_indexed(path, entry.level, entry.module, entry.name)
        for path in files
        for entry in imports_in((content_of(index.tree, path) or b"").decode(errors="replace"))
    )


def unknown_code(index: Index) -> list[str]:
    """The nodes whose tests may run anything."""
    return [UNREAD, *(unresolved_hub(found.stem) for found in unresolved_imports(index))]


def absent_files(index: Index) -> list[str]:
    """The Python files of which nothing could be read, so that they may use anything."""
    outlines = ((path, index.outline(path)) for path in index.problems if path in index.layout.modules)
    return [path for path, outline in outlines if outline.symbols[""].flags & Flag.OPAQUE and not outline.line_count]
