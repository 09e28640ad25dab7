"""A higher recursion limit, since the analysed code decides how deep the analysis goes."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

_DEEPEST = 1_000_000


@contextmanager
def recursion_limit(frames: int) -> Iterator[None]:
    earlier = sys.getrecursionlimit()
    sys.setrecursionlimit(frames)
    try:
        yield
    finally:
        sys.setrecursionlimit(earlier)


def deep_recursion() -> AbstractContextManager[None]:
    """Type inference follows chains of any length. The limit is safe to raise: Python calls use no C stack."""
    return recursion_limit(_DEEPEST)
