"""What packaging metadata says: names, versions, source folders, entry points, library or application."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from impact_lint.source.config_files import as_list, table_at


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
    build_symbols: tuple[str, ...] = ()
    """Each `module:attribute` that its build or task runner uses. These are alive, but no public API."""


def read_distribution(
    folder: str,
    documents: Mapping[str, Any],
    read: Callable[[str], bytes],
    has_manage_py: bool,
    sorted_paths: Sequence[str] = (),
) -> Distribution:
    """`documents` are the folder's parsed files by name. `read` takes a path from the root, and raises OSError.

    `sorted_paths` are all files of the tree. Without them, folders of scripts and requirements files of unusual
    names are not found.
    """
    # Every warm run loads the record, and few read metadata.
    from impact_lint.source.metadata.reading import read_declarations

    pyproject, setup_cfg = documents.get("pyproject.toml", {}), documents.get("setup.cfg", {})
    setup_py = documents.get("setup.py", "")
    found = read_declarations(folder, pyproject, setup_cfg, setup_py, read, sorted_paths)
    classifiers = as_list(found.described.get("classifiers"))
    return Distribution(
        folder,
        found.name,
        str(found.described.get("version", "")),
        *_guess_kind(pyproject, setup_cfg, setup_py, classifiers, has_manage_py),
        tuple(dict.fromkeys(found.source_folders)),
        tuple(dict.fromkeys(found.entry_points)),
        tuple(sorted(found.package_folders)),
        tuple(sorted(found.requirements)),
        tuple(sorted(found.tool_files)),
        tuple(sorted(found.files.consulted)),
        tuple(sorted(found.build_symbols)),
    )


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
