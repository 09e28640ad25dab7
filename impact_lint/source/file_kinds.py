"""What a file is, as far as its path tells."""

import re
from typing import Final

from impact_lint.source.regex import regex

METADATA_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
CONFIG_FILES = frozenset((*METADATA_FILES, *PYTEST_FILES))

PYTHON: Final = "python"
NOTEBOOK: Final = "notebook"
EXECUTABLE: Final = "executable"
"""Its first line tells whether it is Python."""
TEMPLATE: Final = "template"
DATA: Final = "data"
"""Configuration, markup and other text that may name code or further files."""

_KINDS = {
    **dict.fromkeys(("py", "pyw", "wsgi", "tac"), PYTHON),
    "ipynb": NOTEBOOK,
    **dict.fromkeys(("", "cgi", "fcgi"), EXECUTABLE),
    **dict.fromkeys(("json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "env"), DATA),
    **dict.fromkeys(("tmpl", "mako"), DATA),
    **dict.fromkeys(("xml", "zcml", "txt", "sh", "html", "htm", "jinja", "jinja2", "j2", "tpl", "mjml", "in"), DATA),
}
_BINARY = regex(
    r"\.(png|jpe?g|gif|ico|webp|avif|bmp|tiff?|pdf|woff2?|[ot]tf|eot|zip|whl|t?gz|bz2|xz|zst|tar|jar|mo|py[cd]|so|dll"
    r"|dylib|exe|wasm|mp[34]|wav|ogg|webm|sqlite3?|db|parquet|np[yz]|pkl|h5|onnx|docx?|xlsx?|pptx?)$",
    re.I,
)
_SHEBANG = regex(rb"(\xef\xbb\xbf)?#![^\r\n]*?\b(python|pypy|uv run|pipx run)")
_FOR_PEOPLE = regex(r"(^|/)(translations?|locales?|i18n|l10n|lang|[A-Z_]+_TEMPLATE)/|\.(pot?|svg|s?css|map)$")
DEPENDENCIES = regex(
    r"(^|/)([^/]*\.lock|pylock[^/]*\.toml|Pipfile|environment\.ya?ml|\.python-version"
    r"|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/.*\.(txt|in))$"
)
_VERSION_STAMP = regex(r"_*(\w+_)?version(_\w*)?\.py")
_BUILDS_DOCS = regex(r"(/Makefile|\.(ya?ml|toml|ini|cfg|sh|bat))$")
_FOREIGN_LOCK = regex(r"-lock\.(json|yaml)$")
MARKUP_PROSE = regex(r"\.(md|markdown|rst|adoc)$", re.I)
PROSE: Final = "prose"
CI_SETTINGS: Final = "CI or editor settings"
TOOL_OUTPUT: Final = "a cache or a tool's output"
_INERT = {
    TOOL_OUTPUT: regex(
        r"(^|/)(\.\w+_cache/|__pycache__/|\.ipynb_checkpoints/|[^/]+\.egg-info/|htmlcov/|\.hypothesis/"
        r"|\.coverage(\.[^/]+)?$|\.DS_Store$|(coverage|junit)\.(xml|json|lcov)$|lcov\.info$)|\.(pyc|swp|orig|sarif)$|~$"
    ),
    PROSE: regex(
        r"^(docs?|changelog\.d|changes|newsfragments)/|(^|/)(?i:readme|licen[sc]e|copying|notice|authors|contributors"
        r"|contributing|changelog|changes|history|news|citation|code_of_conduct)([-_][A-Z\d.]+)?(\.(md|rst|txt|cff))?$"
    ),
    CI_SETTINGS: regex(
        r"(^|/)(\.(github|gitlab|circleci|ci|buildkite|devcontainer|vscode|idea|claude|cursor)/"
        r"|(\.(gitlab-ci|travis|readthedocs|pre-commit-config|pre-commit-hooks)|\.?codecov|azure-pipelines|mkdocs"
        r"|bitbucket-pipelines|\.?appveyor)\.ya?ml$|(Jenkinsfile|CODEOWNERS|renovate\.json)$"
        r"|\.(gitignore|gitattributes|gitkeep|git-blame-ignore-revs|mailmap|editorconfig|dockerignore)$)"
    ),
    "a linter's settings": regex(
        r"(^|/)(\.(flake8|importlinter|isort\.cfg|coveragerc)|\.?(pylintrc|mypy\.ini|ruff\.toml)|(importlinter|tach)\.toml"
        r"|pyrightconfig\.json|py\.typed)$"
    ),
    "impact-lint's own file": regex(r"(^|/)\.?impact[-_]lint[^/]*\.(json|md|html|txt)$"),
}
_MIGRATION = regex(
    r"(^|/)(migrations|alembic)/((.*/)?versions/(?!.*__init__).*\.py|\d[^/]*\.py|(.*/)?[^/]*\d[^/]*\.sql)$"
)


def kind_of_file(path: str) -> str:
    """Empty for a file that the index does not read."""
    if path.endswith(".py"):
        return PYTHON
    name = path[path.rfind("/") + 1 :]
    kind = _KINDS.get(name.rpartition(".")[2].lower(), "") if "." in name else EXECUTABLE
    if kind in (PYTHON, NOTEBOOK) or name in CONFIG_FILES:
        return kind
    return TEMPLATE if ("templates/" in path or "jinja2/" in path) and not _BINARY.search(name) else kind


def is_template(path: str) -> bool:
    return kind_of_file(path) == TEMPLATE


def is_python(path: str, content: bytes) -> bool:
    kind = kind_of_file(path)
    return kind in (PYTHON, NOTEBOOK) or (kind == EXECUTABLE and _SHEBANG.match(content) is not None)


def is_version_stamp(path: str) -> bool:
    """Whether it is named as the modules are that a build writes the version into."""
    return _VERSION_STAMP.fullmatch(path.rpartition("/")[2]) is not None


def inert_kind(path: str) -> str:
    """What the file is, if no test run depends on a file of its name."""
    return next((kind for kind, pattern in _INERT.items() if pattern.search(path)), "")


def may_name_code(path: str) -> bool:
    """Whether it is text that a program may act on: not prose, a translation, a lock file or a tool's own notes."""
    if _FOR_PEOPLE.search(path) or _BINARY.search(path) or path.endswith(".pyi"):
        return False
    if MARKUP_PROSE.search(path) or DEPENDENCIES.search(path) or _FOREIGN_LOCK.search(path):
        return False
    kind = inert_kind(path)
    return kind in ("", CI_SETTINGS) or (kind == PROSE and _BUILDS_DOCS.search(path) is not None)


def is_migration(path: str) -> bool:
    """By its place, and by its numbered name, which tells it from the code of a migration tool."""
    return _MIGRATION.search(path) is not None
