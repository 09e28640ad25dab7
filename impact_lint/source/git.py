"""Read-only access to git. Nothing here touches the working tree or git's index."""

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from subprocess import PIPE

from impact_lint.errors import GitError

# A repository's own configuration may name a file-system monitor, which git would execute.
_COMMAND = ("git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")
_REGULAR_FILE = "100"
WORKING_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
"""Lists tracked files and untracked ones that are not ignored, each ended by a null."""


def run_git(root: str, *arguments: str, feed: bytes = b"") -> bytes:
    with started_git(root, *arguments, feed=feed) as output:
        return output()


@contextmanager
def started_git(root: str, *arguments: str, feed: bytes = b"") -> Iterator[Callable[[], bytes]]:
    """git works while the block does. Calling what it is given waits for the output, or raises."""
    try:
        process = subprocess.Popen([*_COMMAND, *arguments], cwd=root, stdin=PIPE, stdout=PIPE, stderr=PIPE)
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


def committed_blobs(root: str, commit: str) -> dict[str, str]:
    """The blob id of each regular file below `root` in a commit."""
    return _blobs(run_git(root, "ls-tree", "-r", "-z", "--end-of-options", commit), id_column=2)


def staged_blobs(root: str) -> dict[str, str]:
    return _blobs(run_git(root, "ls-files", "-z", "--stage"), id_column=1)


def _blobs(listing: bytes, id_column: int) -> dict[str, str]:
    rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0") if row.startswith(_REGULAR_FILE))
    return {path: header.split()[id_column] for header, _, path in rows}


def read_blobs(root: str, blob_ids: Iterable[str]) -> dict[str, bytes]:
    output = run_git(root, "cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blob_ids).encode())
    contents, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        blob, *description = output[position:start].decode().split()
        if description == ["missing"]:
            raise GitError(f"git object {blob} is missing from this clone. Run `git fetch --refetch`.")
        end = start + int(description[1])
        contents[blob] = output[start:end]
        position = end + 1
    return contents
