"""The files that a change can reach."""

from collections.abc import Collection
from dataclasses import dataclass

from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index


@dataclass(frozen=True)
class Radius:
    files: int
    """Those that hold the targets or their consumers."""
    consumer_files: int
    """Those that hold consumers and no target."""
    source_files: int
    """All the project's files that are not tests."""
    percent: float


def radius_of(index: Index, own_files: int, consumer_files: int) -> Radius:
    files, total = own_files + consumer_files, len(index.layout.source_files)
    return Radius(files, consumer_files, total, round(100 * files / max(total, 1), 1))


def radius_files(index: Index, nodes: Collection[str], consumers: Collection[str]) -> tuple[set[str], set[str]]:
    """The source files that hold the targets, and the other files that hold their consumers."""
    layout = index.layout
    own = {path for path in map(path_of, nodes) if path in layout.modules and path not in layout.test_files}
    return own, set(map(path_of, consumers)) - own
