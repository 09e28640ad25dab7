"""What a changed file affects, when it is not Python source that the index holds."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from impact_lint.analysis.change.comparison import Comparison, content_of
from impact_lint.analysis.change.records import Affects, FileChange, Seeds, Status
from impact_lint.errors import ConfigurationError
from impact_lint.facts.records import HOLE
from impact_lint.graph.index import Index
from impact_lint.graph.names import incoming
from impact_lint.graph.nodes import file_hub, node_of
from impact_lint.graph.strings import file_hubs
from impact_lint.source.config_files import parse_config
from impact_lint.source.discovery import PYTEST_FILES, indexed_files, is_template, path_matcher
from impact_lint.source.layout import folder_of, folders_above
from impact_lint.source.pytest_config import OWN_FILES

_DEPENDENCIES = re.compile(
    r"(^|/)([^/]*\.lock|pylock[^/]*\.toml|Pipfile|environment\.ya?ml|\.python-version"
    r"|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/.*\.(txt|in))$"
)
_PROSE = re.compile(r"\.(md|markdown|rst|adoc)$", re.I)
_INERT = {
    "prose": re.compile(
        r"^(docs?|changelog\.d|changes|newsfragments)/|(^|/)(?i:readme|licen[sc]e|copying|notice|authors|contributors"
        r"|contributing|changelog|changes|history|news|citation|code_of_conduct)([-_][A-Z\d.]+)?(\.(md|rst|txt|cff))?$"
    ),
    "CI or editor settings": re.compile(
        r"(^|/)(\.(github|gitlab|circleci|ci|buildkite|devcontainer|vscode|idea|claude|cursor)/"
        r"|(\.(gitlab-ci|travis|readthedocs|pre-commit-config|pre-commit-hooks)|\.?codecov|azure-pipelines|mkdocs"
        r"|bitbucket-pipelines|\.?appveyor)\.ya?ml$|(Jenkinsfile|CODEOWNERS|renovate\.json)$"
        r"|\.(gitignore|gitattributes|gitkeep|git-blame-ignore-revs|mailmap|editorconfig|dockerignore)$)"
    ),
    "a linter's settings": re.compile(
        r"(^|/)(\.(flake8|importlinter|isort\.cfg|coveragerc)|\.?(pylintrc|mypy\.ini|ruff\.toml)|(importlinter|tach)\.toml"
        r"|pyrightconfig\.json|py\.typed)$"
    ),
    "a cache or a tool's output": re.compile(
        r"(^|/)(\.\w+_cache/|[^/]+\.egg-info/|htmlcov/|\.hypothesis/|\.coverage(\.[^/]+)?$|\.DS_Store$"
        r"|(coverage|junit)\.(xml|json|lcov)$|lcov\.info$)|\.(pyc|swp|orig|sarif)$|~$"
    ),
    "impact-lint's own file": re.compile(r"(^|/)\.?impact[-_]lint[^/]*\.(json|md|html|txt)$"),
}
_HARMLESS_SECTION = re.compile(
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
    if _is_foreign(index, path):
        yield Affects.NOTHING, "lies in an environment, a cache or build output"
    named = readers_of(index, path)
    seeds.new |= named
    is_listed_inert = path_matcher(index.settings.inert)(path)
    inert = "listed in the `inert` setting" if is_listed_inert else _inert_kind(index, path)
    is_settings = path.rpartition("/")[2] in PYTEST_FILES
    # These reach every test through the environment, whatever code may also read them.
    if not inert and _DEPENDENCIES.search(path):
        yield Affects.EVERYTHING, "sets the dependencies"
    if not inert and is_settings and (sections := _sections_that_matter(path, before, after)):
        yield Affects.EVERYTHING, f"changes {', '.join(sections)}"
    if not inert and path.rpartition("/")[2] in OWN_FILES and (before is None) != (after is None):
        yield Affects.EVERYTHING, "decides where pytest finds its settings"
    if _is_doctest_file(index, path):
        seeds.doctests |= set() if after is None else {f"{path}::{path.rpartition('/')[2]}"}
        yield Affects.CODE, "is collected by pytest as a doctest"
    if is_named(index, path):
        yield Affects.CODE, "is named by code"
    if named and inert:
        yield Affects.CODE, "matches a pattern in code"
    if inert:
        yield Affects.NOTHING, f"is {inert}"
    if is_settings:
        yield Affects.NOTHING, "changes only metadata, comments or linters' settings"
    if path.endswith(".py"):
        yield Affects.EVERYTHING, "is Python source that is left out of the analysis"
    kind = "a binary file" if b"\0" in (after or before or b"") else "a template" if is_template(path) else "a file"
    yield Affects.EVERYTHING, f"is {kind} that no code names, so anything may read it"


def readers_of(index: Index, path: str) -> set[str]:
    """The nodes at which code that names a file meets it."""
    nodes = [*file_hubs(path), *([node_of(path)] if is_template(path) else [])]
    return {node for node in nodes if any(user[0] not in nodes for user in incoming(index, node))}


def is_named(index: Index, path: str) -> bool:
    """A pattern as wide as `*.json` may match a file by chance, so it does not tell who reads it."""
    users = (user for node in readers_of(index, path) for user, _, _ in incoming(index, node))
    return any(not user.startswith(file_hub(f"{HOLE}.")) and user not in file_hubs(path) for user in users)


def _is_foreign(index: Index, path: str) -> bool:
    """Whether discovery would pass over source in the file's folder."""
    beside = f"{folder_of(path)}source.py"
    marks = [f"{folder}{name}" for folder in folders_above(path) for name in ("pyvenv.cfg", "__init__.py")]
    present = index.once("all paths", lambda: set(index.tree.paths))
    return beside not in indexed_files([beside, *(mark for mark in marks if mark in present)], ())


def _inert_kind(index: Index, path: str) -> str:
    if kind := next((kind for kind, pattern in _INERT.items() if pattern.search(path)), ""):
        return kind
    # Among tests or inside a package, prose is as likely to be data that something lists and reads.
    homes = index.once("test folders", lambda: set(map(folder_of, index.layout.test_files)) - {""})
    is_amid_code = any(folder in homes or f"{folder}__init__.py" in index.keys for folder in folders_above(path))
    return "prose" if _PROSE.search(path) and not is_amid_code else ""


def _is_doctest_file(index: Index, path: str) -> bool:
    config = index.layout.pytest_config_of(path)
    globs = re.findall(r"--doctest-glob[= ]['\"]?([^\s'\"]+)", " ".join(config.addopts)) or ["test*.txt"]
    is_searched = not config.testpaths or any(f"/{place.strip('./')}/" in f"/{path}/" for place in config.testpaths)
    is_named_so = any(fnmatchcase(path.rpartition("/")[2], glob) for glob in globs)
    return is_named_so and is_searched and b">>>" in (content_of(index.tree, path) or b"")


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
