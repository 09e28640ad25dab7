"""How the files of a tree make up modules, tests and distributions.

A module is addressed by its *stem*: its path less `.py` or `/__init__.py`. Dotted names can be
ambiguous (two `conftest` modules, a namespace spread over folders); stems are not.
"""

import posixpath
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import accumulate
from typing import Any, Final

from impact_lint.source.distributions import Distribution
from impact_lint.source.pytest_config import PytestConfig

AUXILIARY_FOLDERS = frozenset({"docs", "doc", "examples", "example", "samples", "benchmarks", "scripts", "tools"})
EVERYWHERE: Final = ""
NOWHERE: Final = "/"
"""A prefix that no path has."""
_NO_CONFIG = PytestConfig()


def stem_of(path: str) -> str:
    return "." if path == "__init__.py" else path.removesuffix(".py").removesuffix("/__init__")


def folder_of(path: str) -> str:
    """The folder with its closing slash; empty for the root."""
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """From the root down to the file's own folder."""
    return list(accumulate([f"{name}/" for name in path.split("/")[:-1]], initial=""))


@dataclass
class Layout:
    modules: dict[str, str] = field(default_factory=dict)
    """The dotted name of each Python file. A script or a notebook, which nothing can import, goes by its path."""
    folders: set[str] = field(default_factory=set)
    """The stem of every folder that has modules somewhere below it."""
    test_files: frozenset[str] = frozenset()
    """Test modules with their helpers and fixtures."""
    collected: frozenset[str] = frozenset()
    test_folders: tuple[str, ...] = ()
    standalone: frozenset[str] = frozenset()
    """Scripts, notebooks, the files that a tool loads, and the modules that git does not list."""
    unlisted: frozenset[str] = frozenset()
    roots: tuple[str, ...] = ()
    """The folders that every import searches."""
    import_roots: dict[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)
    """For each top-level name, the folders that provide it, each with the start of the paths that see it."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The real stem behind each link to a folder, and behind each package that is installed under another name."""
    added_roots: frozenset[str] = frozenset()
    """The folders that code puts on `sys.path`."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why each unusable configuration file was passed over."""
    distributions: list[Distribution] = field(default_factory=list)
    pytest_configs: dict[str, PytestConfig] = field(default_factory=dict)

    def to_plain(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)} | {
            "distributions": list(map(tuple, self.distributions)),
            "pytest_configs": {folder: tuple(config) for folder, config in self.pytest_configs.items()},
        }

    @staticmethod
    def from_plain(plain: dict[str, Any]) -> "Layout":
        layout = Layout(**plain)
        layout.distributions = [Distribution(*row) for row in layout.distributions]
        layout.pytest_configs = {folder: PytestConfig(*row) for folder, row in layout.pytest_configs.items()}
        return layout

    @cached_property
    def source_files(self) -> list[str]:
        """The Python files that are not tests."""
        return [path for path in self.modules if path not in self.test_files]

    @cached_property
    def shared_namespaces(self) -> frozenset[str]:
        """The project's top-level names that are part of a dependency's, as in `poetry-core` or `apache-airflow`."""
        parts = {part for name in self.requirements for part in name.split("_")}
        return frozenset(name for name in self.import_roots if name.lower().partition("_")[0] in parts)

    @cached_property
    def requirements(self) -> frozenset[str]:
        """Those from outside the project."""
        own = {found.name.lower().replace("-", "_") for found in self.distributions}
        return frozenset(name for found in self.distributions for name in found.requirements) - own

    def file_of(self, stem: str) -> str | None:
        if (package := f"{stem}/__init__.py" if stem != "." else "__init__.py") in self.modules:
            return package
        if (module := f"{stem}.py") in self.modules:
            return module
        return stem if stem in self.standalone else None  # A script's stem is its path.

    def has_module(self, stem: str) -> bool:
        return f"{stem}.py" in self.modules or stem in self.folders

    def real(self, stem: str) -> str:
        """Where the module that an import looks for at a stem really lies."""
        if self.aliases and not self.file_of(stem):
            for folder in reversed(folders_above(f"{stem}/")):
                if folder[:-1] in self.aliases:
                    return (self.aliases[folder[:-1]] + stem[len(folder) - 1 :]).removeprefix("./")
        return stem

    def top_level(self, name: str, importer: str = "") -> list[str]:
        """The stems that `import name` means in the file `importer`; several for a namespace, or in doubt."""
        visible = [folder for folder, seen_from in self.import_roots.get(name, ()) if importer.startswith(seen_from)]
        if len(visible) > 1:
            visible.sort(key=lambda folder: (-len(folder_of(posixpath.commonprefix([folder, importer]))), len(folder)))
        stems = [folder + name for folder in visible]
        regular = next((stem for stem in stems if self.file_of(self.real(stem))), None)
        if regular is None:
            return stems
        # A folder with no `__init__.py` may be the package, or merely hold a module or package of its own name.
        holders = [stem for stem in stems if regular == f"{stem}/{name}" and not self.file_of(stem)]
        return [regular, *(self._alternatives(regular, stems, importer) if len(stems) > 1 else ()), *holders]

    def _alternatives(self, chosen: str, stems: list[str], importer: str) -> list[str]:
        """The other stems that a name may mean, if two workspace members or two `sys.path` edits provide it."""
        if importer.startswith(folder_of(chosen)) or not importer:
            return []
        if folder_of(chosen) not in self.added_roots and self.distribution_of(chosen) == self.distribution_of(importer):
            return []
        shared = [folder_of(posixpath.commonprefix([stem, importer])) for stem in stems]
        ties = (stem for stem, start in zip(stems, shared, strict=True) if start == shared[stems.index(chosen)])
        return [stem for stem in ties if stem != chosen and self.file_of(self.real(stem))]

    def distribution_of(self, path: str) -> Distribution:
        owners = (distribution for distribution in self.distributions if path.startswith(distribution.folder))
        return max(owners, key=lambda distribution: len(distribution.folder))

    def runs_doctests(self, path: str) -> bool:
        return "--doctest-modules" in self.pytest_config_of(path).addopts

    def pytest_config_of(self, path: str) -> PytestConfig:
        folders = list(filter(path.startswith, self.pytest_configs))
        return self.pytest_configs[max(folders, key=len)] if folders else _NO_CONFIG

    def is_collected(self, path: str) -> bool:
        """Whether a test runner looks for tests in the file."""
        return path in self.collected

    def is_among_tests(self, path: str) -> bool:
        """Whether a file of any kind lies in a folder of tests."""
        return path.startswith(self.test_folders)

    def is_auxiliary(self, path: str) -> bool:
        """Whether the file belongs to documentation, examples or tooling, which nobody imports."""
        top, _, below = path.partition("/")
        if path in self.standalone or "/." in f"/{folder_of(path)}":
            return True
        return top in AUXILIARY_FOLDERS if below else top in ("setup.py", "noxfile.py", "manage.py", "tasks.py")
