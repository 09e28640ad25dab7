"""pytest's own settings, as far as they decide what is a test and what it can import."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from itertools import chain, pairwise
from typing import Any, NamedTuple

from impact_lint.source.config_files import as_list, table_at
from impact_lint.source.file_kinds import PYTEST_FILES

OWN_FILES = tuple(name for name in PYTEST_FILES if "pytest" in name)
"""pytest takes one of these, and passes over the other files, even when it is empty."""


class PytestConfig(NamedTuple):
    files: tuple[str, ...] = ("test_*.py", "*_test.py")
    classes: tuple[str, ...] = ("Test",)
    functions: tuple[str, ...] = ("test",)
    testpaths: tuple[str, ...] = ()
    pythonpath: tuple[str, ...] = ()
    usefixtures: tuple[str, ...] = ()
    addopts: tuple[str, ...] = ()

    def names_as_test(self, path: str) -> bool:
        """Whether `python_files` takes the file."""
        name = path.rpartition("/")[2]
        return any(
            fnmatchcase(f"/{path}", f"*/{glob}") if "/" in glob else fnmatchcase(name, glob) for glob in self.files
        )

    def plugins(self) -> list[str]:
        """Those of `-p NAME` and `-pNAME`."""
        words = pairwise((*self.addopts, ""))
        return [option[2:] or following for option, following in words if option.startswith("-p")]


_KEYS = ("python_files", "python_classes", "python_functions", "testpaths", "pythonpath", "usefixtures", "addopts")


def pytest_section(name: str, document: Mapping[str, Any]) -> dict[str, Any]:
    if name == "pyproject.toml":
        return table_at(document, "tool", "pytest", "ini_options") or table_at(document, "tool", "pytest")
    return table_at(document, "tool:pytest" if name == "setup.cfg" else "pytest")


def read_pytest_config(documents: Mapping[str, Mapping[str, Any]]) -> PytestConfig | None:
    """The settings among one folder's parsed files, taken in pytest's own order of preference."""
    for name in PYTEST_FILES:
        section = pytest_section(name, documents.get(name, {}))
        if section or (name in OWN_FILES and name in documents):
            given = (tuple(as_list(section.get(key), r"\s")) for key in _KEYS)
            return PytestConfig(*(value or default for value, default in zip(given, PytestConfig(), strict=True)))
    return None


def config_of_any_run(configs: Mapping[str, PytestConfig], path: str) -> PytestConfig:
    """All the settings above a file in one. pytest reads a single file, and which depends on where a run starts."""
    above = [config for folder, config in sorted(configs.items()) if path.startswith(folder)]
    return PytestConfig(*(tuple(chain(*values)) for values in zip(*above, strict=True)))
