"""Makes the variables that git gives a hook hold in any folder.

They describe one repository as seen from its top. In a folder below, `GIT_DIR` alone makes that folder the top.
"""

import os
from pathlib import Path

_GIT_DIR, _WORK_TREE, _INDEX = _LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def checkout_of(folder: Path) -> Path | None:
    """The top of the working tree that holds a folder."""
    return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), None)


def repository_prefix(root: Path) -> str:
    """The project's folder within its repository, such as `backend/`. CI providers expect paths to start with it."""
    return "".join(f"{part}/" for part in root.relative_to(checkout_of(root) or root).parts)


def git_environment(root: str) -> dict[str, str] | None:
    """The environment for running git in `root`; None when this process's own will do."""
    if not any(map(os.environ.get, _LOCATING)):
        return None
    folder = Path(root).resolve()
    top = checkout_of(folder)
    git_dir, index = _locate(_GIT_DIR), _locate(_INDEX)
    work_tree = Path(os.environ.get(_WORK_TREE) or ".").resolve()
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    own_dir = _git_dir_of(top) if top else None
    is_nearest = top is None or (_WORK_TREE in os.environ and work_tree.is_relative_to(top))
    if git_dir and git_dir != own_dir and is_nearest and folder.is_relative_to(work_tree):
        # A repository that is kept apart from its files, which git cannot find unaided.
        own_dir = git_dir
        environment |= {_GIT_DIR: str(git_dir), _WORK_TREE: str(work_tree)}
    # `git commit -a` stages into a temporary index. Only another repository's index is left out.
    if index and (index.parent == own_dir or not (index.parent / "HEAD").exists()):
        environment[_INDEX] = str(index)
    return environment


def _locate(variable: str) -> Path | None:
    """A relative path starts at the top of the working tree, which the hook may have left for a folder below."""
    if not (value := os.environ.get(variable)):
        return None
    places = (folder / value for folder in (Path.cwd(), *Path.cwd().parents))
    found = next((place for place in places if place.exists()), None)
    return found and (_git_dir_of(found.parent) if found.name == ".git" else found.resolve())


def _git_dir_of(top: Path) -> Path:
    """In a linked worktree or a submodule, `.git` is a file that names the folder."""
    entry = top / ".git"
    named = os.fsdecode(entry.read_bytes()).removeprefix("gitdir:").strip() if entry.is_file() else ".git"
    return (top / named).resolve()
