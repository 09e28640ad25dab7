"""Which files belong to a project, and which of them the index reads."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from impact_lint.errors import GitError
from impact_lint.source.git import WORKING_FILES, started_git
from impact_lint.source.root import CACHE_FOLDER

METADATA_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_TEMPLATE_ENDINGS = (".html", ".htm", ".txt", ".xml", ".jinja", ".jinja2", ".j2")
_CONFIG_FILES = frozenset((*METADATA_FILES, *PYTEST_FILES))
_INDEXED_ENDINGS = (".py", ".toml", ".cfg", ".ini", *_TEMPLATE_ENDINGS)
_FOREIGN_FOLDERS = frozenset(
    {".git", ".hg", ".tox", ".nox", ".venv", ".eggs", "node_modules", "site-packages", "__pycache__", CACHE_FOLDER}
)
_FOREIGN_PATH = re.compile("|".join(f"/{re.escape(folder)}/" for folder in sorted(_FOREIGN_FOLDERS)))
_BUILD_OUTPUT = re.compile(r"(.*/)?(build/(lib[^/]*|bdist[^/]*)|dist)/")


@contextmanager
def listing_files(root: str) -> Iterator[Callable[[], bytes]]:
    """Gives a way to get every file that is not ignored, as a path relative to `root` and ended by a null.

    Meanwhile git is at work on it.
    """
    with started_git(root, *WORKING_FILES) as output:

        def listing() -> bytes:
            with suppress(GitError):
                # git lists nothing when the project lies in an ignored folder of some other repository.
                if listed := output():
                    return listed
            return os.fsencode("".join(f"{path}\0" for path in _walk(root, "", ())))

        yield cache(listing)


def _walk(root: str, folder: str, ignores: Sequence[Callable[[str], bool | None]]) -> Iterator[str]:
    try:
        entries = list(os.scandir(os.path.join(root, folder)))
    except PermissionError:
        return
    names = {entry.name for entry in entries}
    if folder and "pyvenv.cfg" in names:
        return
    if ".gitignore" in names:
        ignores = (_gitignore(root, folder), *ignores)
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        path = f"{folder}{entry.name}/" if is_folder else folder + entry.name
        verdicts = (ignore(path) for ignore in ignores)
        if next((verdict for verdict in verdicts if verdict is not None), False):
            continue
        if not is_folder:
            yield path
        elif entry.name not in _FOREIGN_FOLDERS:
            yield from _walk(root, path, ignores)


def _gitignore(root: str, folder: str) -> Callable[[str], bool | None]:
    from pathspec import GitIgnoreSpec

    with open(os.path.join(root, folder, ".gitignore"), encoding="utf-8-sig", errors="replace") as file:
        spec = GitIgnoreSpec.from_lines(file.read().splitlines())
    return lambda path: spec.check_file(path.removeprefix(folder)).include


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path matches any of some patterns in the syntax of .gitignore."""
    if not patterns:
        return lambda _path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns).match_file


def is_template(path: str) -> bool:
    return path.endswith(_TEMPLATE_ENDINGS) and ("templates/" in path or "jinja2/" in path)


def is_analysed(path: str) -> bool:
    """Whether the file has facts and links, unlike the configuration that is indexed beside it."""
    return path.endswith(".py") or is_template(path)


def indexed_files(paths: Iterable[str], exclude: Sequence[str]) -> list[str]:
    """Source, templates and configuration, less virtual environments, build output and `exclude`."""
    candidates = [path for path in paths if path.endswith(_INDEXED_ENDINGS)]
    environments = tuple(path.removesuffix("pyvenv.cfg") for path in candidates if path.endswith("/pyvenv.cfg"))
    packages = {path.removesuffix("__init__.py") for path in candidates if path.endswith("/__init__.py")}
    is_excluded = path_matcher(exclude)
    verdicts: dict[str, bool] = {}

    def is_foreign(folder: str) -> bool:
        built = _BUILD_OUTPUT.match(folder)
        is_build_output = built is not None and not {built[0], built[1]} & packages
        return is_build_output or folder.startswith(environments) or bool(_FOREIGN_PATH.search(f"/{folder}"))

    kept = set()
    for path in candidates:
        cut = path.rfind("/") + 1
        folder = path[:cut]
        if folder not in verdicts:
            verdicts[folder] = is_foreign(folder)
        if not verdicts[folder] and (is_analysed(path) or path[cut:] in _CONFIG_FILES) and not is_excluded(path):
            kept.add(path)
    return sorted(kept)
