"""Lays out the project map: one nested treemap for each folder that a reader can zoom into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import squarify

from impact_lint.source.layout import folders_above

WIDTH, HEIGHT = 900, 560
_HEADER, _MARGIN = 18, 3
_LEAST_FRAME = 58
_LEAST_AREA_PER_CHILD = 150
_MOST_FRAMES_DEEP = 4


class Tile(NamedTuple):
    label: str
    folder: str | None
    """None for a file."""
    first: int
    end: int
    """It stands for `paths[first:end]`."""
    is_frame: bool
    """Whether later tiles are drawn inside it."""
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class _Branch:
    path: str
    first: int
    end: int
    size: int
    children: Sequence["_Branch"] = ()


def treemaps(paths: Sequence[str], sizes: Sequence[int]) -> dict[str, list[Tile]]:
    """The tiles of each folder, the outermost folder first. The paths are sorted."""
    folders = [_folder(paths, sizes, 0, len(paths))] if paths else []
    for folder in folders:
        folders.extend(child for child in folder.children if child.children)
    return {folder.path: list(_tiles(folder, 0, 0, WIDTH, HEIGHT, 0)) for folder in folders}


def _folder(paths: Sequence[str], sizes: Sequence[int], first: int, end: int) -> _Branch:
    path = next(folder for folder in reversed(folders_above(paths[first])) if paths[end - 1].startswith(folder))
    children = []
    for _, run in groupby(range(first, end), key=lambda position: paths[position][len(path) :].partition("/")[0]):
        start, *others = run
        file = _Branch(paths[start], start, start + 1, max(sizes[start], 1))
        children.append(_folder(paths, sizes, start, others[-1] + 1) if others else file)
    children.sort(key=lambda child: -child.size)
    return _Branch(path, first, end, sum(child.size for child in children), children)


def _tiles(folder: _Branch, x: float, y: float, width: float, height: float, level: int) -> Iterator[Tile]:
    areas = squarify.normalize_sizes([child.size for child in folder.children], width, height)
    for child, box in zip(folder.children, squarify.squarify(areas, x, y, width, height), strict=True):
        left, top, across, down = (round(box[side], 1) for side in ("x", "y", "dx", "dy"))
        has_room = min(across, down) >= _LEAST_FRAME and across * down >= _LEAST_AREA_PER_CHILD * len(child.children)
        is_frame = bool(child.children) and has_room and level < _MOST_FRAMES_DEEP
        label, zooms_to = child.path.removeprefix(folder.path), child.path if child.children else None
        yield Tile(label, zooms_to, child.first, child.end, is_frame, left, top, across, down)
        if is_frame:
            inner = left + _MARGIN, top + _HEADER, across - 2 * _MARGIN, down - _HEADER - _MARGIN
            yield from _tiles(child, *inner, level + 1)
