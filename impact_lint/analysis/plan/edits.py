"""Which source files differ from the last commit."""

import os

from impact_lint.analysis.plan.size import is_source
from impact_lint.errors import GitError
from impact_lint.index.index import Index
from impact_lint.source.discovery import indexed_files
from impact_lint.source.file_kinds import is_template
from impact_lint.source.git import run_git

_STATUS_WIDTH = 3


def edited_sources(index: Index) -> list[str] | None:
    """Staged, unstaged and new files; None where there is no commit to compare with."""
    try:
        prefix = os.fsdecode(run_git(index.root, "rev-parse", "--show-prefix", "HEAD")).split("\n")[0]
    except GitError:
        return None
    status = run_git(index.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    paths = {row[_STATUS_WIDTH:].removeprefix(prefix) for row in os.fsdecode(status).split("\0") if row}
    indexed = set(indexed_files([*index.tree.paths, *paths], index.settings.exclude)) if paths else set()
    own = (
        path
        for path in paths
        if path in indexed or not (path.endswith(".py") or is_template(path) or "node_modules/" in path)
    )
    return sorted(path for path in own if is_source(index, path))
