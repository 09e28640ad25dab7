"""Works out a tree's layout from its paths and its configuration."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from impact_lint.errors import ConfigurationError
from impact_lint.source.blobs import FOLDER_LINK
from impact_lint.source.config_files import parse_config
from impact_lint.source.distributions import Distribution, read_distribution
from impact_lint.source.file_kinds import CONFIG_FILES, EXECUTABLE, METADATA_FILES, is_python, kind_of_file
from impact_lint.source.import_roots import ImportRoots, joined
from impact_lint.source.layout import Layout, folder_of, folders_above
from impact_lint.source.pytest_config import read_pytest_config
from impact_lint.source.regex import regex
from impact_lint.source.settings import Settings
from impact_lint.source.suites import find_suites, is_told_by_content
from impact_lint.source.trees import Tree, content_of

_LOADED_BY_A_TOOL = regex(
    r"(gunicorn|hypercorn|jupyter|ipython|superset|webserver|sentry|celery|flower)\w*?_?(conf|config)"
    r"|(fab|nox|locust|conan|snake)file|dodo|pavement|(pdm|hatch)_build|(pelican|publish)?conf"
    r"|(site|user)customize|passenger_wsgi|.*\.(conf|config|cfg|settings)"
)
"""The names, less `.py`, of files that a tool runs for the variables and hooks in them."""


def shapes_layout(layout: Layout, path: str) -> bool:
    """Whether the file's content, and not only its presence, matters to the layout."""
    return (
        path.rpartition("/")[2] in CONFIG_FILES
        or kind_of_file(path) == EXECUTABLE
        or is_told_by_content(path, layout.pytest_configs)
        or any(path in found.metadata_files for found in layout.distributions)
    )


def build_layout(tree: Tree, settings: Settings, path_edits: Mapping[str, Iterable[str]]) -> Layout:
    """`path_edits` holds the patterns of the folders that each file puts on `sys.path`."""
    files = {path for path in tree.keys if path.endswith(".py")}
    packages = {folder_of(path) for path in files if path.endswith("/__init__.py")}
    documents, unreadable = _read_documents(tree)
    configs = {folder: config for folder, found in documents.items() if (config := read_pytest_config(found))}
    distributions = list(_distributions(tree, documents, files, packages, settings))
    read = partial(_read, tree)
    candidates = [path for path in tree.keys if kind_of_file(path) == EXECUTABLE]
    tree.prefetch([*candidates, *(path for path in files if is_told_by_content(path, configs))])
    starts = {path: read(path)[:200] for path in candidates}
    scripts = {path for path in tree.keys.keys() - files if is_python(path, starts.get(path, b""))}
    suites = find_suites((files | scripts).difference(tree.unlisted), packages, configs, settings.tests, read)

    declared = {folder for distribution in distributions for folder in distribution.source_folders}
    declared |= {folder_of(path) for path in files if path.endswith("/manage.py")}
    on_path = {root for folder, config in configs.items() for root in joined(folder, config.pythonpath)}
    declared = (declared | on_path) - packages | {""} | joined("", settings.source_roots)
    roots = ImportRoots(packages, distributions, declared, on_path, suites.folders)
    modules = {
        path: roots.add_module(path) if path in files else _script_name(path) for path in sorted(files | scripts)
    }
    folders = {above[:-1] for folder in set(map(folder_of, files)) for above in folders_above(folder)}
    links = {path: key.removeprefix(FOLDER_LINK) for path, key in tree.keys.items() if key.startswith(FOLDER_LINK)}
    roots.add_links(links, folders)
    folders |= {above[:-1] for stem, real in roots.aliases.items() if real in folders for above in folders_above(stem)}
    added_roots = roots.add_path_edits(path_edits, files)
    return Layout(
        modules,
        folders,
        suites.files,
        suites.collected,
        suites.folders,
        frozenset((*scripts, *tree.unlisted, *_tool_files(files, packages, distributions))),
        frozenset(tree.unlisted),
        tuple(sorted(declared | on_path | added_roots)),
        {name: tuple(sorted(found.items())) for name, found in roots.providers.items()},
        roots.aliases,
        added_roots,
        unreadable,
        distributions,
        configs,
    )


def _read(tree: Tree, path: str) -> bytes:
    return content_of(tree, path) or b""


def _script_name(path: str) -> str:
    """With a slash, it cannot be taken for a module: `shop.wsgi` is a file's name too."""
    return (path if "/" in path else f"./{path}").encode(errors="replace").decode()


def _tool_files(files: set[str], packages: set[str], distributions: list[Distribution]) -> Iterator[str]:
    declared = {path for found in distributions for path in found.tool_files}
    for path in files:
        cut = path.rfind("/") + 1
        if path[:cut] not in packages and (path in declared or _LOADED_BY_A_TOOL.fullmatch(path[cut:-3])):
            yield path


def _read_documents(tree: Tree) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    paths = [path for path in tree.keys if path.rpartition("/")[2] in CONFIG_FILES]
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
    paths = sorted(tree.paths)
    for folder, found in sorted(documents.items()):
        if "setup(" not in found.get("setup.py", "") or folder in packages:
            found.pop("setup.py", None)
        if folder and not any(name in found for name in METADATA_FILES):
            continue
        managed = not files.isdisjoint((f"{folder}manage.py", f"{folder}src/manage.py"))
        distribution = read_distribution(folder, found, tree.read, managed, paths)
        if settings.kind:
            distribution = distribution._replace(kind=settings.kind, kind_reason="the settings say so")
        yield distribution
