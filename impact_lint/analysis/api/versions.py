"""The version bump that a break needs, by semantic versioning."""

import re

MAJOR, MINOR, NO_BUMP = "major", "minor", "none"


def _release(version: str) -> tuple[int, int] | None:
    found = re.match(r"v?(?:\d+!)?(\d+)(?:\.(\d+))?", version.strip())
    return (int(found[1]), int(found[2] or 0)) if found else None


def needed_bump(version: str) -> str:
    """Before 1.0 the minor version is the one that may break."""
    release = _release(version)
    return MINOR if release and release[0] == 0 else MAJOR


def next_version(version: str) -> str:
    """The first that may carry a break; empty when the version is unknown."""
    release = _release(version)
    if release is None:
        return ""
    return f"{release[0] + 1}.0.0" if release[0] else f"0.{release[1] + 1}.0"


def is_bumped(old: str, new: str) -> bool:
    """Whether `new` may carry a break since `old`. A pre-release of such a version may too."""
    least, release = _release(next_version(old)), _release(new)
    return least is not None and release is not None and release >= least
