"""What packaging metadata says: names, versions, source folders, entry points, library or application."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from impact_lint.source.config_files import as_list, table_at

_SETUP_PY_ENTRY = re.compile(r"""["']\s*([\w.-]+)\s*=\s*([\w.]+:[\w.]+)""")
_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")


class Distribution(NamedTuple):
    folder: str
    """Empty for the root, else with a closing slash."""
    name: str
    version: str
    kind: str
    kind_reason: str
    source_folders: tuple[str, ...]
    entry_points: tuple[tuple[str, str, str], ...]
    """Group, name and `module:attribute`. Scripts of either sort are in the group `scripts`."""
    package_folders: tuple[tuple[str, str], ...] = ()
    """Each dotted package that is installed from a folder of another name, with that folder from the root."""
    requirements: tuple[str, ...] = ()
    """The distributions that it depends on, in lower case and with `_` for each run of `-`, `_` and `.`."""
    tool_files: tuple[str, ...] = ()
    """The Python files, from the root, that its build runs or installs as scripts."""
    metadata_files: tuple[str, ...] = ()
    """The further files, from the root, that its metadata was read from or would be if they existed."""


def read_distribution(
    folder: str, documents: Mapping[str, Any], read: Callable[[str], bytes], has_manage_py: bool
) -> Distribution:
    """`documents` are the folder's parsed files by name. `read` takes a path from the root, and raises OSError."""
    pyproject, setup_cfg = documents.get("pyproject.toml", {}), documents.get("setup.cfg", {})
    setup_py = documents.get("setup.py", "")
    described = table_at(setup_cfg, "metadata") | table_at(pyproject, "tool", "poetry") | table_at(pyproject, "project")
    kind, reason = _guess_kind(pyproject, setup_cfg, setup_py, as_list(described.get("classifiers")), has_manage_py)
    folders = (posixpath.normpath(folder + place) for place in _source_folders(pyproject, setup_cfg, setup_py))
    return Distribution(
        folder,
        str(described.get("name") or _keyword(setup_py, "name")),
        str(described.get("version") or _keyword(setup_py, "version")),
        kind,
        reason,
        tuple(dict.fromkeys("" if place == "." else f"{place}/" for place in folders)),
        tuple(_entry_points(pyproject, setup_cfg, setup_py)),
    )


def _keyword(setup_py: str, name: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*["']([^"']+)["']""", setup_py)
    return found[1] if found else ""


def _guess_kind(
    pyproject: Mapping[str, Any], setup_cfg: Mapping[str, Any], setup_py: str, classifiers: list[str], managed: bool
) -> tuple[str, str]:
    if table_at(pyproject, "tool", "poetry").get("package-mode") is False:
        return "application", "it sets package-mode = false"
    if table_at(pyproject, "tool", "uv").get("package") is False:
        return "application", "it sets package = false"
    if "Private ::" in "".join(classifiers) + setup_py:
        return "application", "it has a Private classifier"
    if managed and not classifiers and "classifiers" not in setup_py:
        return "application", "it has a manage.py and no classifiers"
    if "build-system" in pyproject:
        return "library", "it has a [build-system] table"
    if setup_py or "metadata" in setup_cfg:
        return "library", "it has setup.py or setup.cfg metadata"
    return "application", "it has no packaging metadata"


def _source_folders(pyproject: Mapping[str, Any], setup_cfg: Mapping[str, Any], setup_py: str) -> Iterator[str]:
    tool = table_at(pyproject, "tool")
    yield from (".", "src")
    yield from as_list(table_at(tool, "setuptools", "package-dir").get(""))
    yield from as_list(table_at(tool, "setuptools", "packages", "find").get("where"))
    yield from as_list(table_at(tool, "pdm", "build").get("package-dir"))
    yield from as_list(table_at(tool, "maturin").get("python-source"))
    yield from as_list(table_at(tool, "uv", "build-backend").get("module-root"))
    yield from as_list(table_at(setup_cfg, "options.packages.find").get("where"))
    for package in as_list(table_at(tool, "hatch", "build", "targets", "wheel").get("packages")):
        yield posixpath.dirname(package.rstrip("/")) or "."
    for package in table_at(tool, "poetry").get("packages", ()):
        yield from as_list(table_at({"package": package}, "package").get("from"))
    for entry in as_list(table_at(setup_cfg, "options").get("package_dir")):
        if entry.startswith("="):
            yield entry[1:].strip()
    yield from re.findall(r"""package_dir\s*=\s*\{\s*["']{2}\s*:\s*["']([^"']+)""", setup_py)


def _entry_points(
    pyproject: Mapping[str, Any], setup_cfg: Mapping[str, Any], setup_py: str
) -> Iterator[tuple[str, str, str]]:
    project, poetry = table_at(pyproject, "project"), table_at(pyproject, "tool", "poetry")
    groups = table_at(project, "entry-points") | table_at(poetry, "plugins")
    groups["scripts"] = table_at(project, "scripts") | table_at(project, "gui-scripts") | table_at(poetry, "scripts")
    for group, lines in table_at(setup_cfg, "options.entry_points").items():
        groups[group] = dict(line.partition("=")[::2] for line in as_list(lines))
    for group in groups:
        for name, reference in table_at(groups, group).items():
            if isinstance(reference, str):
                kind = "scripts" if group in _SCRIPT_GROUPS else group
                yield kind, name.strip(), reference.partition("[")[0].replace(" ", "")
    for name, reference in _SETUP_PY_ENTRY.findall(setup_py):
        yield "scripts", name, reference
