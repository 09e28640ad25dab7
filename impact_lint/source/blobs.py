"""The files that git holds for a commit or in its index, and their contents."""

import os
from collections.abc import Iterable

from impact_lint.errors import GitError
from impact_lint.source.git import run_git

_REGULAR_FILE = "100"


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
