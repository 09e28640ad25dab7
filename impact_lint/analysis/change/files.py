"""What a changed file affects, when it is not Python source that the index holds."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from impact_lint.analysis.change.comparison import Comparison
from impact_lint.analysis.change.readers import is_named, name_hubs, readers_of
from impact_lint.analysis.change.records import Affects, FileChange, Seeds, Status
from impact_lint.errors import ConfigurationError
from impact_lint.graph.nodes import ANY_ROOT
from impact_lint.index.index import Index
from impact_lint.reach.doctests import id_of_file, is_doctest_file
from impact_lint.source.config_files import parse_config
from impact_lint.source.discovery import foreign_folders, path_matcher
from impact_lint.source.file_kinds import (
    DEPENDENCIES,
    MARKUP_PROSE,
    PROSE,
    PYTEST_FILES,
    TOOL_OUTPUT,
    inert_kind,
    is_template,
)
from impact_lint.source.layout import folder_of, folders_above
from impact_lint.source.pytest_config import OWN_FILES
from impact_lint.source.regex import regex
from impact_lint.source.trees import content_of

_ENVIRONMENT = regex(r"(^|/)(node_modules|site-packages|__pycache__|\.tox|\.nox|\.?venv)/")
_RUN_OUTPUT = regex(r"(^|/)(\.\w+_cache/|__pycache__/|\.hypothesis/|\.DS_Store$|\.coverage$)|\.swp$")
"""What a run or an editor leaves among the tests."""
_HARMLESS_SECTION = regex(
    r"(tool[.:])?(black|ruff|isort|mypy|pyright|basedpyright|ty|pylint|flake8|pycodestyle|pydocstyle|codespell|typos"
    r"|bandit|vulture|coverage|towncrier|bumpversion|commitizen|importlinter|impact[-_]lint)([-.:].*)?"
    r"|(project|metadata|tool\.poetry)\.(version|description|long_description\w*|readme|(author|maintainer)\w*"
    r"|license[-\w]*|keywords|classifiers|urls?|project_urls|homepage|repository|documentation)",
    re.I,
)
_TABLES_OF_SECTIONS = ("project", "metadata", "tool", "tool.poetry")


def judge_file(comparison: Comparison, path: str, seeds: Seeds) -> FileChange:
    before, after = content_of(comparison.old_tree, path), content_of(comparison.new_tree, path)
    status = (
        Status.MODIFIED if (before is None) == (after is None) else Status.ADDED if before is None else Status.REMOVED
    )
    affects, reason = next(_verdicts(comparison.new, path, before, after, seeds))
    return FileChange(path, status, affects, reason)


def _verdicts(
    index: Index, path: str, before: bytes | None, after: bytes | None, seeds: Seeds
) -> Iterator[tuple[str, str]]:
    is_listed_inert = path_matcher(index.settings.inert)(path)
    inert = "listed in the `inert` setting" if is_listed_inert else _inert_kind(index, path)
    is_sample = index.layout.is_among_tests(path) and not inert
    if not is_sample and _is_foreign(index, path) and (_ENVIRONMENT.search(path) or not is_named(index, path)):
        yield Affects.NOTHING, "lies in an environment, a cache or build output"
    is_settings = path.rpartition("/")[2] in PYTEST_FILES
    is_served_by_name = is_template(path) or "/static/" in f"/{path}"
    named = readers_of(index, path, is_data=is_sample or not (inert or is_settings or is_served_by_name))
    seeds.new |= named
    # These reach every test through the environment, whatever code may also read them.
    if not inert and DEPENDENCIES.search(path):
        yield Affects.EVERYTHING, "sets the dependencies"
    if not inert and is_settings and (sections := _sections_that_matter(path, before, after)):
        yield Affects.EVERYTHING, f"changes {', '.join(sections)}"
    if not inert and path.rpartition("/")[2] in OWN_FILES and (before is None) != (after is None):
        yield Affects.EVERYTHING, "decides where pytest finds its settings"
    if is_doctest_file(index, path):
        seeds.doctests |= set() if after is None else {id_of_file(path)}
        yield Affects.CODE, "is collected by pytest as a doctest"
    if path.endswith(".py") and not inert:
        yield Affects.EVERYTHING, "is Python source that is left out of the analysis"
    if is_named(index, path) and not os.path.isdir(os.path.join(index.root, path)):
        yield Affects.CODE, "is named by code"
    if named and (inert or (is_settings and not is_sample)):
        yield Affects.CODE, "matches a pattern in code"
    if inert:
        yield Affects.NOTHING, f"is {inert}"
    if is_settings and not is_sample:
        yield Affects.NOTHING, "changes only metadata, comments or linters' settings"
    if os.path.isdir(os.path.join(index.root, path)):
        yield Affects.EVERYTHING, "is a submodule or a linked folder, which anything may import or read"
    kind = "a binary file" if b"\0" in (after or before or b"") else "a template" if is_template(path) else "a file"
    yield Affects.EVERYTHING, f"is {kind} that no code names, so anything may read it"


def judge_outside(comparison: Comparison, path: str, seeds: Seeds) -> FileChange | None:
    """A file elsewhere in the repository counts only if the project imports, links to or names it."""
    index, place = comparison.new, os.path.normpath(os.path.join(comparison.new.root, path))
    status = Status.MODIFIED if os.path.lexists(place) else Status.REMOVED
    if place.startswith(_link_targets(index)) or _is_imported(index, place):
        return FileChange(path, status, Affects.EVERYTHING, "lies outside the project, which imports it or links to it")
    named = readers_of(index, path, is_data=False) - (set() if is_named(index, path) else name_hubs(index, path))
    seeds.new |= named
    return FileChange(path, status, Affects.CODE, "lies outside the project, and is named by code") if named else None


def _link_targets(index: Index) -> tuple[str, ...]:
    def find() -> tuple[str, ...]:
        links = filter(os.path.islink, (os.path.join(index.root, path) for path in index.tree.paths))
        return tuple(target + os.sep * os.path.isdir(target) for target in map(os.path.realpath, links))

    return index.once("link targets", find)


def _is_imported(index: Index, file: str) -> bool:
    """Whether it is a module of a package whose name the project imports and does not have."""
    top = file.removesuffix(".py")
    while os.path.isfile(os.path.join(os.path.dirname(top), "__init__.py")):
        top = os.path.dirname(top)
    imported = index.once(
        "foreign names", lambda: {stem.split("/")[1] for stem in index.sought if stem.startswith(ANY_ROOT)}
    )
    is_relative = any(
        os.path.normpath(os.path.join(index.root, stem)) in file for stem in index.sought if stem.startswith("..")
    )
    return file.endswith(".py") and (os.path.basename(top) in imported or is_relative)


def _is_foreign(index: Index, path: str) -> bool:
    """Whether it lies in an environment or in build output."""
    return index.once("foreign folders", lambda: foreign_folders(index.tree.paths))(folder_of(path))


def _inert_kind(index: Index, path: str) -> str:
    kind = inert_kind(path)
    if index.layout.is_among_tests(path) or (kind == PROSE and is_template(path)):
        return kind if kind == TOOL_OUTPUT and _RUN_OUTPUT.search(path) else ""
    # Next to tests or inside a package, a prose file may well be data that code reads.
    homes = index.once("test folders", lambda: set(map(folder_of, index.layout.test_files)) - {""})
    is_amid_code = any(folder in homes or f"{folder}__init__.py" in index.keys for folder in folders_above(path))
    return kind or (PROSE if MARKUP_PROSE.search(path) and not is_amid_code else "")


def _sections_that_matter(path: str, before: bytes | None, after: bytes | None) -> list[str]:
    try:
        old, new = (dict(_sections(parse_config(path, content or b""))) for content in (before, after))
    except ConfigurationError:
        return ["settings that cannot be read"]
    changed = (name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    return sorted(name for name in changed if not _HARMLESS_SECTION.fullmatch(name))


def _sections(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if prefix + key in _TABLES_OF_SECTIONS and isinstance(value, Mapping):
            yield from _sections(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
