"""Which files git finds to differ between two states of a repository."""

import os
import posixpath
from dataclasses import dataclass, field

from impact_lint.source.git import run_git

_RAW = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", "--end-of-options")
_ABSENT, _SUBMODULE = "000000", "160000"
_MOST_PATHSPECS = 200


@dataclass
class ChangedPaths:
    """Paths start at the project's root."""

    inside: set[str] = field(default_factory=set)
    outside: set[str] = field(default_factory=set)
    modes: set[str] = field(default_factory=set)
    submodules: set[str] = field(default_factory=set)

    def add(self, path: str, old_mode: str = _ABSENT, new_mode: str = _ABSENT) -> None:
        if path.startswith("../"):
            self.outside.add(path)
            return
        self.inside.add(path)
        if _SUBMODULE in (old_mode, new_mode):
            self.submodules.add(path)
        elif old_mode != new_mode and _ABSENT not in (old_mode, new_mode):
            self.modes.add(path)


def committed_differences(root: str, old: str, new: str) -> ChangedPaths:
    return _raw(root, _prefix(root), "diff-tree", *_RAW, old, new)


def staged_differences(root: str, old: str) -> ChangedPaths:
    return _raw(root, _prefix(root), "diff-index", "--cached", *_RAW, old)


def working_differences(root: str, old: str) -> ChangedPaths:
    """An edit that is staged or committed counts even if it is undone on disk, but a mode or a submodule does not."""
    prefix = _prefix(root)
    staged = _raw(root, prefix, "diff-index", "--cached", *_RAW, old)
    found = ChangedPaths(staged.inside, staged.outside)
    top = ["--", "../" * prefix.count("/")] if prefix else []
    for path in _fields(run_git(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard", *top)):
        found.add(path.rstrip("/"))
    has_submodules = os.path.isfile(os.path.join(root, "../" * prefix.count("/"), ".gitmodules"))
    if found.inside or has_submodules:
        # `diff-index` compares only stat data here, so use it for modes and submodules, not for edits.
        few = sorted(found.inside) if len(found.inside) <= _MOST_PATHSPECS and not has_submodules else ["."]
        on_disk = _raw(root, prefix, "diff-index", *_RAW, old, "--", *few)
        found.modes, found.submodules = on_disk.modes, on_disk.submodules
    return found


def _prefix(root: str) -> str:
    is_top = os.path.exists(os.path.join(root, ".git"))
    return "" if is_top else os.fsdecode(run_git(root, "rev-parse", "--show-prefix")).removesuffix("\n")


def _raw(root: str, prefix: str, *arguments: str) -> ChangedPaths:
    found, fields = ChangedPaths(), _fields(run_git(root, *arguments))
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, *_ = header.removeprefix(":").split()
        found.add(posixpath.relpath(f"/{path}", f"/{prefix}") if prefix else path, old_mode, new_mode)
    return found


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
