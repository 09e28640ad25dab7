"""Which modules a project offers to its users, and which entry points."""

import re
from collections.abc import Collection
from fnmatch import translate
from functools import cached_property
from typing import NamedTuple

from impact_lint.analysis.exports import bound_node, module_file
from impact_lint.graph.nodes import node_of
from impact_lint.index.index import Index
from impact_lint.source.contract_config import guarded_apis
from impact_lint.source.distributions import Distribution
from impact_lint.source.file_kinds import METADATA_FILES
from impact_lint.source.layout import folders_above

SCRIPTS = "scripts"


class EntryPoint(NamedTuple):
    group: str
    name: str
    reference: str
    """As the metadata spells it: `module:attribute`, or a module alone."""
    folder: str
    """The distribution's folder."""
    module_path: str | None
    node: str | None
    """The module's own node where no attribute is named; none when the reference leads nowhere."""


def entry_points(index: Index) -> list[EntryPoint]:
    """Those of every distribution that is no example or test fixture."""
    return index.once("entry points of distributions", lambda: _entry_points(index))


def _entry_points(index: Index) -> list[EntryPoint]:
    found = []
    for distribution in own_distributions(index):
        for group, name, reference in distribution.entry_points:
            module, _, attribute = reference.partition(":")
            path = module_file(index, module)
            node = path and (bound_node(index, path, attribute) if attribute else node_of(path))
            if "." in attribute:
                holder = f"{module}.{attribute.partition('.')[0]}"
                node = next(iter(index.resolver.find(f"{module}.{attribute}") or index.resolver.find(holder)), None)
            found.append(EntryPoint(group, name, reference, distribution.folder, path, node or None))
    return found


def own_distributions(index: Index) -> list[Distribution]:
    layout = index.layout
    return [
        distribution
        for distribution in layout.distributions
        if not layout.is_auxiliary(distribution.folder) and "tests" not in distribution.folder.split("/")
    ]


class PublicModules:
    """The modules of libraries and of `public_api` contracts; with `patterns`, only those that match."""

    def __init__(self, index: Index, patterns: Collection[str] | None) -> None:
        self._index = index
        self._patterns = None if patterns is None else _Patterns(patterns)
        self._declared = _Patterns(index.settings.public_modules) if index.settings.public_modules else None
        self._verdicts: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        if path not in self._verdicts:
            self._verdicts[path] = self.is_in_scope(path) and self._is_public(path)
        return self._verdicts[path]

    def is_in_scope(self, path: str) -> bool:
        layout = self._index.layout
        return path in layout.modules and path not in layout.test_files and self.covers(layout.modules[path])

    def covers(self, module: str) -> bool:
        return self._patterns is None or self._patterns.contain(module)

    def _is_public(self, path: str) -> bool:
        layout = self._index.layout
        module = layout.modules[path]
        if any(entry.node == node_of(path) for entry in entry_points(self._index)):
            return True
        if self._declared and module in self._declared.names:
            return True
        if not all(part.isidentifier() and part[0] != "_" for part in module.split(".")):
            return False
        if self._declared:
            return self._declared.match(module)
        if self._patterns:
            return True
        distribution = layout.distribution_of(path)
        is_in_library = distribution.kind == "library" and self._is_shipped(path, distribution)
        return is_in_library or self._guarded.contain(module)

    @cached_property
    def _guarded(self) -> "_Patterns":
        return _Patterns([pattern for api in guarded_apis(self._index.root) for pattern in api.modules])

    @cached_property
    def may_exist(self) -> bool:
        """False for most applications, which saves the search for re-exports."""
        has_library = any(distribution.kind == "library" for distribution in self._index.layout.distributions)
        return bool(has_library or self._patterns or self._declared or self._guarded.patterns)

    def _is_shipped(self, path: str, distribution: Distribution) -> bool:
        """Scripts and odd folders beside a library's packages are not installed with it."""
        index = self._index
        top = index.layout.modules[path].partition(".")[0]
        if distribution not in own_distributions(index):
            return False
        if top.lower() == re.sub(r"[-.]", "_", distribution.name.lower()):
            return True
        if index.layout.is_auxiliary(path.removeprefix(distribution.folder)):
            return False
        inner = tuple(folder for folder in distribution.source_folders if folder != distribution.folder)
        if any(folder[:-1] in index.layout.folders and f"{folder}__init__.py" not in index.keys for folder in inner):
            return path.startswith(inner)
        if any(f"{folder}__init__.py" in index.keys for folder in folders_above(path)):
            return True
        return top in _listed_modules(index, distribution) or not _has_packages(index, distribution)


class _Patterns:
    def __init__(self, patterns: Collection[str]) -> None:
        self.patterns = patterns
        self.names = {pattern for pattern in patterns if "*" not in pattern}
        self._wild = re.compile("|".join(translate(pattern) for pattern in patterns if "*" in pattern) or "(?!)")

    def match(self, module: str) -> bool:
        return module in self.names or self._wild.match(module) is not None

    def contain(self, module: str) -> bool:
        parts = module.split(".")
        return any(self.match(".".join(parts[:count])) for count in range(len(parts), 0, -1))


def _has_packages(index: Index, distribution: Distribution) -> bool:
    layout, folder = index.layout, distribution.folder
    packages = (path for path in layout.source_files if path.endswith("/__init__.py") and path.startswith(folder))
    return any(not layout.is_auxiliary(path.removeprefix(folder)) for path in packages)


def metadata_texts(index: Index, folder: str) -> dict[str, str]:
    paths = [folder + name for name in METADATA_FILES if folder + name in index.keys]
    return {path: index.tree.read(path).decode(errors="replace") for path in paths}


def _listed_modules(index: Index, distribution: Distribution) -> list[str]:
    """The words of setuptools' `py_modules` option, in any of its three spellings."""
    metadata = "\n".join(metadata_texts(index, distribution.folder).values())
    listed = re.search(r"py[-_]modules\s*=\s*(\[[^\]]*|.*(?:\n[ \t].*)*)", metadata)
    return re.findall(r"\w+", listed[1]) if listed else []
