"""The version bump that a break needs, by semantic versioning."""

import re

MAJOR, MINOR, NO_BUMP = "major", "minor", "none"


def _release(version: str) -> tuple[int, int] | None:
    found = re.match(r"v?(?:\d+!)?(\d+)(?:\.(\d+))?", version.strip())
    return (int(found[1]), int(found[2] or 0)) if found else None


def needed_bump(version: str) -> str:
    """Before 1.0 the minor version is the one that may break."""
    major, _ = _release(version) or (None, None)
    return MINOR if major == 0 else MAJOR


def next_version(version: str) -> str:
    """The first that may carry a break; empty when the version is unknown."""
    if (release := _release(version)) is None:
        return ""
    major, minor = release
    return f"{major + 1}.0.0" if major else f"0.{minor + 1}.0"


def is_bumped(old: str, new: str) -> bool:
    """Whether `new` may carry a break since `old`. A pre-release of such a version may too."""
    least, release = _release(next_version(old)), _release(new)
    return least is not None and release is not None and release >= least
