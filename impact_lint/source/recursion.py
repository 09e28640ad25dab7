"""Room for recursion, whose depth the analysed code decides."""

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
    """Types pass along chains of any length. Calls between Python functions use no C stack."""
    return recursion_limit(_DEEPEST)
