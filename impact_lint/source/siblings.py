"""The other projects of a repository, which a run inside one project does not read."""

import os
from pathlib import Path

from impact_lint.errors import GitError
from impact_lint.source.file_kinds import METADATA_FILES
from impact_lint.source.git import WORKING_FILES, run_git
from impact_lint.source.git_environment import checkout_of, repository_prefix


def unread_siblings_note(root: Path) -> str:
    """Empty unless the root is a subfolder of a repository that holds another Python project."""
    if not (own := repository_prefix(root)):
        return ""
    top = checkout_of(root)
    try:
        paths = os.fsdecode(run_git(str(top), *WORKING_FILES)).split("\0")
    except GitError:
        return ""
    folders = {folder for folder, _, name in (path.rpartition("/") for path in paths) if name in METADATA_FILES}
    others = sorted(folder for folder in folders if folder and not f"{folder}/".startswith(own))
    if not others or not any(path.startswith(own) for path in paths):
        return ""
    return (
        f"only {own} was read, so uses and changes in the repository's other projects, such as {others[0]}/, "
        f"are not seen. Run from {top} to include them."
    )
