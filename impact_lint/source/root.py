"""Where a project begins."""

import os
from pathlib import Path

from impact_lint.errors import ImpactLintError

CACHE_FOLDER = ".impact_lint_cache"
_MARKERS = ("pyproject.toml", "setup.cfg", "setup.py", ".importlinter", "importlinter.toml")


def find_root(start: str | os.PathLike[str]) -> Path:
    """The nearest folder with project metadata, or the workspace that it is a member of.

    With no metadata it is the repository, and with no repository the folder that holds the package.
    """
    place = Path(start).resolve()
    if not place.exists():
        raise ImpactLintError(f"{start} does not exist. Name a project folder.")
    place = place if place.is_dir() else place.parent
    nearest = None
    for folder in (place, *place.parents):
        if nearest is None:
            nearest = folder if any((folder / marker).is_file() for marker in _MARKERS) else None
        elif _is_workspace(folder):
            return folder
        if (folder / ".git").exists():
            return nearest or folder
    if nearest:
        return nearest
    while (place / "__init__.py").is_file():
        place = place.parent
    return place


def _is_workspace(folder: Path) -> bool:
    manifest = folder / "pyproject.toml"
    return manifest.is_file() and b".workspace]" in manifest.read_bytes()
