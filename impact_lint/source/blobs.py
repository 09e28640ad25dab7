"""The files that git holds for a commit or in its index, and their contents."""

import os
import posixpath
from collections.abc import Iterable

from impact_lint.errors import GitError
from impact_lint.source.git import run_git

FOLDER_LINK = "link to "
"""The prefix of the key of a symlink to a project folder. The rest of the key is that folder."""
_REGULAR_FILE, _LINK = "100", "120"
_MOST_LINKS_IN_A_ROW = 8


def committed_blobs(root: str, commit: str) -> dict[str, str]:
    """The blob id of each file below `root` in a commit. A link to another of them has that one's."""
    return _blobs(root, run_git(root, "ls-tree", "-r", "-z", "--end-of-options", commit), id_column=2)


def staged_blobs(root: str) -> dict[str, str]:
    return _blobs(root, run_git(root, "ls-files", "-z", "--stage"), id_column=1)


def sparse_blobs(root: str) -> dict[str, str]:
    """The files that a sparse checkout leaves off the disk. The id is empty where a partial clone lacks the content."""
    try:
        rows = _rows(run_git(root, "ls-files", "-z", "--stage", "-t"), f"S {_REGULAR_FILE}", id_column=2)
        # Unlike `cat-file`, this does not fetch what is missing.
        objects = run_git(root, "rev-list", "--objects", "--no-walk", "--missing=print", "HEAD") if rows else b""
    except GitError:
        return {}
    lacking = {line[1:].decode() for line in objects.splitlines() if line.startswith(b"?")}
    return {path: "" if blob in lacking else blob for path, blob in rows.items()}


def _rows(listing: bytes, start: str, id_column: int) -> dict[str, str]:
    rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0") if row.startswith(start))
    return {path: header.split()[id_column] for header, _, path in rows}


def _blobs(root: str, listing: bytes, id_column: int) -> dict[str, str]:
    blobs, links = _rows(listing, _REGULAR_FILE, id_column), _rows(listing, _LINK, id_column)
    contents = read_blobs(root, set(links.values())) if links else {}
    targets = {
        path: posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(contents[blob])))
        for path, blob in links.items()
    }
    followed = {}
    for path, target in targets.items():
        for _ in range(_MOST_LINKS_IN_A_ROW):
            target = targets.get(target, target)
        if target in blobs:
            followed[path] = blobs[target]
        elif any(other.startswith(f"{target}/") for other in blobs):
            followed[path] = FOLDER_LINK + target
    return blobs | followed


def read_blobs(root: str, blob_ids: Iterable[str]) -> dict[str, bytes]:
    output = run_git(root, "cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blob_ids).encode())
    contents, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        blob, *description = output[position:start].decode().split()
        if description == ["missing"]:
            raise GitError(f"git object {blob} is missing from this clone. Run `git fetch --refetch`.")
        _, size = description
        end = start + int(size)
        contents[blob] = output[start:end]
        position = end + 1
    return contents
