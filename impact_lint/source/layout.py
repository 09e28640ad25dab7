"""How the files of a tree make up modules, tests and distributions.

A module is addressed by its *stem*: its path less `.py` or `/__init__.py`. Dotted names can be
ambiguous (two `conftest` modules, a namespace spread over folders); stems are not.
"""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from impact_lint.errors import ConfigurationError
from impact_lint.source.config_files import parse_config
from impact_lint.source.discovery import METADATA_FILES, is_analysed, path_matcher
from impact_lint.source.distributions import Distribution, read_distribution
from impact_lint.source.pytest_config import PytestConfig, read_pytest_config
from impact_lint.source.settings import Settings
from impact_lint.source.trees import Tree

_TEST_FOLDERS = frozenset({"tests", "test", "testing", "unit_tests", "integration_tests", "functional_tests"})
_AUXILIARY_FOLDERS = frozenset({"docs", "doc", "examples", "example", "samples", "benchmarks", "scripts", "tools"})
_CONTAINER_FOLDERS = frozenset({"src", "lib", "libs", "backend", "python", "source", "packages", "services"})
_NO_CONFIG = PytestConfig()


def stem_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


def folder_of(path: str) -> str:
    """The folder with its closing slash; empty for the root."""
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """From the root down to the file's own folder."""
    return list(accumulate([f"{name}/" for name in path.split("/")[:-1]], initial=""))


def shapes_layout(path: str) -> bool:
    """Whether the file's content, and not only its presence, matters to the layout."""
    return not is_analysed(path) or path.rpartition("/")[2] == "setup.py"


class Layout:
    def __init__(
        self,
        modules: dict[str, str],
        folders: set[str],
        test_files: frozenset[str],
        import_roots: dict[str, tuple[tuple[str, bool], ...]],
        distributions: Iterable[tuple[Any, ...]],
        pytest_configs: dict[str, tuple[Any, ...]],
        unreadable: dict[str, str],
    ) -> None:
        self.modules = modules
        """The dotted name of each Python file."""
        self.folders = folders
        """The stem of every folder that has Python files somewhere below it."""
        self.test_files = test_files
        """Test modules with their helpers and fixtures."""
        self.import_roots = import_roots
        """For each top-level name, the folders that provide it and whether to the whole project."""
        self.distributions = [Distribution(*row) for row in distributions]
        self.pytest_configs = {folder: PytestConfig(*row) for folder, row in pytest_configs.items()}
        self.unreadable = unreadable
        """Why each unusable configuration file was passed over."""

    def to_plain(self) -> tuple[Any, ...]:
        configs = {folder: tuple(config) for folder, config in self.pytest_configs.items()}
        distributions = [tuple(distribution) for distribution in self.distributions]
        return self.modules, self.folders, self.test_files, self.import_roots, distributions, configs, self.unreadable

    @cached_property
    def source_files(self) -> list[str]:
        """The Python files that are not tests."""
        return [path for path in self.modules if path not in self.test_files]

    def file_of(self, stem: str) -> str | None:
        if (package := f"{stem}/__init__.py") in self.modules:
            return package
        return module if (module := f"{stem}.py") in self.modules else None

    def has_module(self, stem: str) -> bool:
        return f"{stem}.py" in self.modules or stem in self.folders

    def top_level(self, name: str, importer: str = "") -> list[str]:
        """The stems that `import name` means in the file `importer`; several only for a namespace."""
        visible = [
            folder
            for folder, everywhere in self.import_roots.get(name, ())
            if everywhere or (importer.startswith(folder) and f"{folder}__init__.py" not in self.modules)
        ]
        if len(visible) > 1:
            visible.sort(key=lambda folder: (-len(posixpath.commonprefix([folder, importer])), len(folder)))
        stems = [folder + name for folder in visible]
        return next(([stem] for stem in stems if self.file_of(stem)), stems)

    def distribution_of(self, path: str) -> Distribution:
        owners = (distribution for distribution in self.distributions if path.startswith(distribution.folder))
        return max(owners, key=lambda distribution: len(distribution.folder))

    def pytest_config_of(self, path: str) -> PytestConfig:
        return _nearest_config(self.pytest_configs, path)

    def is_collected(self, path: str) -> bool:
        """Whether a test runner looks for tests in the file."""
        return path in self.test_files and _has_test_name(path, self.pytest_config_of(path))

    def is_auxiliary(self, path: str) -> bool:
        """Whether the file belongs to documentation, examples or tooling, which nobody imports."""
        top, _, below = path.partition("/")
        return top in _AUXILIARY_FOLDERS if below else top in ("setup.py", "noxfile.py", "manage.py", "tasks.py")


def _nearest_config(configs: dict[str, PytestConfig], path: str) -> PytestConfig:
    return configs[max(folders, key=len)] if (folders := list(filter(path.startswith, configs))) else _NO_CONFIG


def _has_test_name(path: str, config: PytestConfig) -> bool:
    by_name, by_path = _test_name_patterns(config.files)
    return bool(by_name.match(path.rpartition("/")[2]) or by_path.match(f"/{path}"))


@cache
def _test_name_patterns(globs: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    # `tests.py` is found by unittest and Django's runner, whatever pytest is told.
    names = "|".join(translate(glob) for glob in (*globs, "tests.py"))
    paths = "|".join(translate(f"*/{glob}") for glob in globs if "/" in glob)
    return re.compile(names), re.compile(paths or "(?!)")


def build_layout(tree: Tree, settings: Settings) -> Layout:
    files = {path for path in tree.keys if path.endswith(".py")}
    packages = {folder_of(path) for path in files if path.endswith("/__init__.py")}
    documents, unreadable = _read_documents(tree)
    configs = {folder: config for folder, found in documents.items() if (config := read_pytest_config(found))}
    distributions = list(_distributions(tree, documents, files, packages, settings))
    roots = {folder for distribution in distributions for folder in distribution.source_folders}
    roots |= {folder_of(path) for path in files if path.endswith("/manage.py")} - packages
    roots = (roots - packages) | {""} | _joined("", settings.source_roots)
    extra_roots = {root for folder, config in configs.items() for root in _joined(folder, config.pythonpath)}
    roots |= extra_roots - packages
    modules, providers = {}, dict[str, dict[str, bool]]()
    for path in sorted(files):
        above = folders_above(path)
        declared = next(folder for folder in reversed(above) if folder in roots)
        package = next((folder for folder in above if folder in packages and len(folder) > len(declared)), None)
        implied = folder_of(package[:-1]) if package else above[-1]
        containers = implied.removeprefix(declared).split("/")[:-1]
        is_aside = not (_TEST_FOLDERS | _AUXILIARY_FOLDERS).isdisjoint(containers)
        is_contained = any(name in _CONTAINER_FOLDERS or not name.isidentifier() for name in containers)
        named_from = implied if package and is_contained else declared
        # A file's name may be no Unicode, which Grimp refuses.
        modules[path] = stem_of(path.removeprefix(named_from)).replace("/", ".").encode(errors="replace").decode()
        for folder in above:
            name = stem_of(path.removeprefix(folder)).partition("/")[0]
            is_root = folder in roots or folder in extra_roots
            if is_root or (folder == implied and name not in sys.stdlib_module_names):
                everywhere = is_root or (package is not None and not is_aside)
                providers.setdefault(name, {})[folder] = everywhere
    return Layout(
        modules,
        {above[:-1] for folder in set(map(folder_of, modules)) for above in folders_above(folder)},
        frozenset(_test_files(files, packages, configs, settings)),
        {name: tuple(sorted(found.items())) for name, found in providers.items()},
        distributions,
        dict(configs),
        unreadable,
    )


def _joined(folder: str, places: Iterable[str]) -> set[str]:
    return {f"{posixpath.normpath(folder + place)}/".removeprefix("./") for place in places}


def _read_documents(tree: Tree) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    paths = [path for path in tree.keys if shapes_layout(path)]
    tree.prefetch(paths)
    documents: dict[str, dict[str, Any]] = {"": {}}
    unreadable = {}
    for path in paths:
        name = path.rpartition("/")[2]
        try:
            with suppress(OSError):
                content = tree.read(path)
                parsed = content.decode(errors="replace") if name == "setup.py" else parse_config(path, content)
                documents.setdefault(folder_of(path), {})[name] = parsed
        except ConfigurationError as error:
            unreadable[path] = str(error).removeprefix(path).strip()
    return documents, unreadable


def _distributions(
    tree: Tree, documents: dict[str, dict[str, Any]], files: set[str], packages: set[str], settings: Settings
) -> Iterator[Distribution]:
    for folder, found in sorted(documents.items()):
        if "setup(" not in found.get("setup.py", "") or folder in packages:
            found.pop("setup.py", None)
        if folder and not any(name in found for name in METADATA_FILES):
            continue
        managed = not files.isdisjoint((f"{folder}manage.py", f"{folder}src/manage.py"))
        distribution = read_distribution(folder, found, tree.read, managed)
        yield (
            distribution._replace(kind=settings.kind, kind_reason="the settings say so")
            if settings.kind
            else distribution
        )


def _test_files(
    files: set[str], packages: set[str], configs: dict[str, PytestConfig], settings: Settings
) -> Iterator[str]:
    is_declared = path_matcher(settings.tests)
    verdicts: dict[str, tuple[bool, PytestConfig]] = {}
    for path in files:
        folder = folder_of(path)
        if folder not in verdicts:
            # Inside a package, `test` and `testing` hold tools for the package's users.
            in_tests = any(
                name == "tests" or (name in _TEST_FOLDERS and packages.isdisjoint(folders_above(parent)))
                for parent, name in zip(folders_above(folder), folder.split("/"), strict=True)
            )
            verdicts[folder] = in_tests, _nearest_config(configs, path)
        in_tests, config = verdicts[folder]
        name = path.removeprefix(folder)
        if in_tests or name == "conftest.py" or is_declared(path) or _has_test_name(path, config):
            yield path
