"""Read-only access to git. Nothing here touches the working tree or git's index."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from subprocess import PIPE

from impact_lint.errors import GitError
from impact_lint.source.git_environment import git_environment

# A repository's own configuration may name a file-system monitor, which git would execute.
_COMMAND = ("git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")
WORKING_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
"""Lists tracked files and untracked ones that are not ignored, each ended by a null."""


def run_git(root: str, *arguments: str, feed: bytes = b"") -> bytes:
    with started_git(root, *arguments, feed=feed) as output:
        return output()


@contextmanager
def started_git(root: str, *arguments: str, feed: bytes = b"") -> Iterator[Callable[[], bytes]]:
    """Runs git in the background during the block. Call the result to wait for its output or its error."""
    try:
        process = subprocess.Popen(
            [*_COMMAND, *arguments], cwd=root, env=git_environment(root), stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
    except FileNotFoundError:
        yield _not_installed
        return

    def finish() -> bytes:
        output, complaint = process.communicate(feed)
        if process.returncode:
            raise GitError(f"git {arguments[0]} failed: {complaint.decode(errors='replace').strip()}")
        return output

    with process:
        yield finish


def _not_installed() -> bytes:
    raise GitError("git is not installed. Install it to compare revisions.")
