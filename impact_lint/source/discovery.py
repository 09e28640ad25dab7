"""Which files belong to a project, and which of them the index reads."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import filterfalse

from impact_lint.errors import GitError
from impact_lint.source import file_kinds
from impact_lint.source.file_kinds import kind_of_file
from impact_lint.source.git import WORKING_FILES, started_git
from impact_lint.source.regex import regex
from impact_lint.source.root import CACHE_FOLDER

MOST_DATA_FILES = 10_000
_FOREIGN_FOLDERS = frozenset(
    {".git", ".hg", ".tox", ".nox", ".venv", ".eggs", "node_modules", "site-packages", "__pycache__", CACHE_FOLDER}
    | {".ipynb_checkpoints"}
)
_FOREIGN_PATH = regex("|".join(f"/{re.escape(folder)}/" for folder in sorted(_FOREIGN_FOLDERS)))
_BUILD_OUTPUT = regex(r"(.*/)?(build/(lib[^/]*|bdist[^/]*)|dist)/")


@contextmanager
def listing_files(root: str) -> Iterator[Callable[[], bytes]]:
    """Starts git in the background. Call the result for the unignored paths below `root`, each ended by a null."""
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


def foreign_folders(paths: Collection[str]) -> Callable[[str], bool]:
    """Whether a folder, among those of some files, is a virtual environment or holds build output."""
    marks = [path for path in paths if path.endswith(("/pyvenv.cfg", "/__init__.py"))]
    environments = tuple(path.removesuffix("pyvenv.cfg") for path in marks if path.endswith(".cfg"))
    packages = {path.removesuffix("__init__.py") for path in marks}

    @cache
    def is_foreign(folder: str) -> bool:
        built = _BUILD_OUTPUT.match(folder)
        is_build_output = built is not None and not {built[0], built[1]} & packages
        return is_build_output or folder.startswith(environments) or bool(_FOREIGN_PATH.search(f"/{folder}"))

    return is_foreign


def indexed_files(paths: Collection[str], exclude: Sequence[str]) -> list[str]:
    """Python, templates, configuration and data, less virtual environments, build output and `exclude`."""
    is_foreign, is_excluded = foreign_folders(paths), path_matcher(exclude)
    kept, data = set(), defaultdict(set)
    for path in paths:
        cut = path.rfind("/") + 1
        if not (kind := kind_of_file(path)) or is_foreign(path[:cut]):
            continue
        if kind not in (file_kinds.DATA, file_kinds.EXECUTABLE) or path[cut:] in file_kinds.CONFIG_FILES:
            kept.add(path)
        elif path.endswith((".txt", ".in")) and file_kinds.DEPENDENCIES.search(path):
            kept.add(path)  # The layout takes the names of libraries from it.
        elif file_kinds.may_name_code(path) and (kind != file_kinds.DATA or not file_kinds.inert_kind(path)):
            data[path[:cut]].add(path)
    # Keep configuration rather than data sets, by dropping the fullest folders first.
    room = MOST_DATA_FILES
    for _, _, files in sorted((len(files), folder, files) for folder, files in data.items()):
        room -= len(files)
        kept.update(files if room >= 0 else ())
    return sorted(filterfalse(is_excluded, kept))
