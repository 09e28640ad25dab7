"""A state of the project's files: the disk, a git revision, or the disk under unsaved buffers.

Files are identified by content, with git's blob ids, so that all three share cached facts.
"""

import copy
import errno
import hashlib
import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from impact_lint.source.blobs import FOLDER_LINK, committed_blobs, read_blobs, sparse_blobs, staged_blobs
from impact_lint.source.discovery import indexed_files
from impact_lint.source.revisions import require_repository
from impact_lint.source.settings import Settings

Stamp = tuple[int, int, int]


class Scan(NamedTuple):
    listing: str = ""
    """The checksum of the list of all files."""
    indexed: Sequence[str] = ()
    stamps: Mapping[str, tuple[Stamp, str]] = {}
    """The stamp and key of each file that is old enough for its stamp to be trusted."""
    unlisted: Collection[str] = ()


# File systems round their clocks, so a file this young can change again and keep its stamp.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000
_UNREAD = "unread"
_NOT_FETCHED = f"{_UNREAD} not fetched"
_MOST_BYTES_READ = 64_000_000
_SECOND_NS = 1_000_000_000


class Tree(Protocol):
    @property
    def paths(self) -> list[str]:
        """Every file, indexed or not."""

    @property
    def keys(self) -> dict[str, str]:
        """The content key of each indexed file."""

    @property
    def unlisted(self) -> Collection[str]:
        """The indexed modules that git does not list: ignored, behind a link, or in a submodule."""

    def read(self, path: str) -> bytes:
        """Raises OSError when the file cannot be read."""

    def prefetch(self, paths: Iterable[str]) -> None:
        """Announces reads, for trees that serve a batch faster than single files."""


def content_key(content: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


def content_of(tree: Tree, path: str) -> bytes | None:
    try:
        return tree.read(path)
    except OSError:
        return None


class DiskTree:
    """Reuses an earlier scan: an unchanged listing is not filtered again, and an unchanged file is not read."""

    def __init__(
        self,
        root: str,
        settings: Settings,
        earlier: Scan,
        listing: Callable[[], bytes],
        on_change: Callable[[], object],
    ) -> None:
        """`on_change` is called as soon as a known file is seen to differ, before the wait for `listing`."""
        self.root = root
        self._most_bytes = settings.max_file_bytes
        self.keys: dict[str, str] = {}
        self.stamps: dict[str, tuple[Stamp, str]] = {}
        self.unlisted = earlier.unlisted
        self._absent: set[str] = set()
        self._scan([*(indexed := earlier.indexed), *self.unlisted], earlier.stamps)
        if self.stamps != earlier.stamps:
            on_change()
        self._listing = listing()
        checksum = content_key(self._listing + ascii(settings.exclude).encode())
        if checksum != earlier.listing or not self.keys:
            indexed = indexed_files(self.paths, settings.exclude)
            self._scan(set(indexed).difference(earlier.indexed), {})
            self.unlisted = sorted(set(self.unlisted).difference(indexed))
            self._keep_only([*indexed, *self.unlisted])
        self.off_disk = sorted(self._absent.intersection(indexed, self._sparse.blobs)) if self._absent else []
        """The indexed files that a sparse checkout leaves out. They are read from git."""
        if self.off_disk:
            self.keys |= {path: self._sparse.blobs[path] or _NOT_FETCHED for path in self.off_disk}
            self._keep_only(self.keys)
        self.scan = Scan(checksum, indexed, self.stamps, self.unlisted)

    def _keep_only(self, paths: Iterable[str]) -> None:
        self.keys = {path: self.keys[path] for path in sorted(paths) if path in self.keys}
        self.stamps = {path: self.stamps[path] for path in self.keys if path in self.stamps}

    def with_unlisted(self, paths: Collection[str]) -> "DiskTree":
        """The same scan, with these unlisted modules in the place of its own."""
        tree = copy.copy(self)
        tree._keep_only(self.keys.keys() - set(self.unlisted).difference(paths))
        tree._scan(set(paths).difference(self.unlisted), {})
        tree._keep_only(tree.keys)
        tree.unlisted = sorted(paths)
        tree.scan = self.scan._replace(stamps=tree.stamps, unlisted=tree.unlisted)
        return tree

    @cached_property
    def _sparse(self) -> "GitTree":
        return GitTree(self.root, Settings(), sparse_blobs(self.root))

    def _scan(self, indexed: Iterable[str], remembered: Mapping[str, tuple[Stamp, str]]) -> None:
        root, started = self.root, time.time_ns()
        for path in indexed:
            try:
                status = os.stat(f"{root}/{path}")
            except OSError:  # Deleted but still tracked, or a link that leads nowhere.
                self._absent.add(path)
                continue
            stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            known_stamp, key = remembered.get(path) or (None, "")
            if known_stamp != stamp:
                if not stat.S_ISREG(status.st_mode):
                    self._note_link(path)
                    continue
                key = self._key(path, stamp, status.st_size)
            self.keys[path] = key
            if started - status.st_ctime_ns > (_FINE_TICK_NS if status.st_ctime_ns % _SECOND_NS else _COARSE_TICK_NS):
                self.stamps[path] = stamp, key

    def _note_link(self, path: str) -> None:
        target = os.path.relpath(os.path.realpath(f"{self.root}/{path}"), self.root).replace(os.sep, "/")
        if target not in (path, ".") and not f"{target}/".startswith("../") and os.path.isdir(f"{self.root}/{path}"):
            self.keys[path] = FOLDER_LINK + target

    @cached_property
    def paths(self) -> list[str]:
        return os.fsdecode(self._listing).split("\0")[:-1]

    def _key(self, path: str, stamp: Stamp, size: int) -> str:
        try:
            return content_key(self.read(path)) if size <= self._most_bytes else f"{_UNREAD} {stamp}"
        except OSError:
            return f"{_UNREAD} {stamp}"

    def still_has(self, path: str, content: bytes) -> bool:
        """Whether what was read is what the scan saw."""
        return self.keys[path].startswith((_UNREAD, FOLDER_LINK)) or content_key(content) == self.keys[path]

    def read(self, path: str) -> bytes:
        """A file that is over the size limit may be cut."""
        key = self.keys.get(path, "")
        if key.startswith(FOLDER_LINK):
            return b""
        try:
            with open(f"{self.root}/{path}", "rb") as file:
                is_small = key and not key.startswith(_UNREAD)
                size = os.fstat(file.fileno()).st_size
                return file.read(-1 if is_small else min(size, max(self._most_bytes + 1, _MOST_BYTES_READ)))
        except FileNotFoundError:
            if self._sparse.blobs.get(path) == "":
                raise OSError(
                    errno.ENOENT, "it is outside the sparse checkout, and not in this partial clone"
                ) from None
            return self._sparse.read(path)

    def prefetch(self, paths: Iterable[str]) -> None:
        if self.off_disk:
            self._sparse.prefetch(filter(self._sparse.blobs.get, paths))


class GitTree:
    """The files of a commit or of git's index, given as blob ids by path."""

    def __init__(self, root: str, settings: Settings, blobs: dict[str, str]) -> None:
        self.root = root
        self.blobs = blobs
        self.paths = list(blobs)
        self.unlisted: Collection[str] = ()
        self._exclude = settings.exclude
        self._contents: dict[str, bytes] = {}

    @cached_property
    def keys(self) -> dict[str, str]:
        return {path: self.blobs[path] for path in indexed_files(self.paths, self._exclude)}

    def read(self, path: str) -> bytes:
        if path not in self.blobs:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        self.prefetch([path])
        return self._contents.get(self.blobs[path], b"")

    def prefetch(self, paths: Iterable[str]) -> None:
        wanted = {self.blobs[path] for path in paths if path in self.blobs} - self._contents.keys()
        if missing := [blob for blob in wanted if not blob.startswith(FOLDER_LINK)]:
            self._contents |= read_blobs(self.root, missing)


class BufferTree:
    """Another tree, with some files replaced or added by an editor's buffers."""

    def __init__(self, saved: Tree, buffers: Mapping[str, bytes]) -> None:
        self._saved = saved
        self._buffers = buffers
        self.unlisted = saved.unlisted
        self.keys = saved.keys | {path: content_key(content) for path, content in buffers.items()}

    @cached_property
    def paths(self) -> list[str]:
        return self._saved.paths + [path for path in self._buffers if path not in self._saved.keys]

    def read(self, path: str) -> bytes:
        return self._buffers[path] if path in self._buffers else self._saved.read(path)

    def prefetch(self, paths: Iterable[str]) -> None:
        self._saved.prefetch(paths)


class RevisionTree:
    """A revision, with the files that git cannot supply taken to be as they are now, so that they never differ."""

    def __init__(self, revision: GitTree, present: Tree) -> None:
        self._revision = revision
        self._present = present
        self.paths = revision.paths
        self.unlisted = [path for path in present.unlisted if path in present.keys and path not in revision.keys]
        lacking = [path for path, key in present.keys.items() if key == _NOT_FETCHED and path in revision.keys]
        self._from_present = {path: present.keys[path] for path in (*self.unlisted, *lacking)}
        self.keys = dict(sorted((revision.keys | self._from_present).items())) if self._from_present else revision.keys

    def read(self, path: str) -> bytes:
        return (self._present if path in self._from_present else self._revision).read(path)

    def prefetch(self, paths: Iterable[str]) -> None:
        self._revision.prefetch(path for path in paths if path not in self._from_present)


def commit_tree(root: str, settings: Settings, commit: str) -> GitTree:
    return GitTree(root, settings, committed_blobs(root, commit))


def staged_tree(root: str, settings: Settings) -> GitTree:
    require_repository(root)
    return GitTree(root, settings, staged_blobs(root))
