"""The steps of a chain of evidence, and the JSON form of every answer."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from impact_lint.analysis.wording import counted
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index
from impact_lint.source.trees import DiskTree

SCHEMA_VERSION = 1
_SCALARS = (str, int, float, type(None))
_FILES_AT_HAND = 200
_INITIAL = itemgetter(0)


@dataclass(frozen=True, order=True)
class Place:
    """A symbol, and a line that matters to it: where it is defined, or where it uses another."""

    path: str
    line: int
    symbol: str


@dataclass(frozen=True)
class Problem:
    """A file that could not be read in full, or one of whose imports leads out of the index."""

    path: str
    reason: str


class Answer:
    """Base of the dataclasses that a command prints. A field that starts with `_` is left out of JSON."""

    def to_dict(self) -> dict[str, Any]:
        return {"schema_version": SCHEMA_VERSION, **to_plain(self)}

    def to_json(self, indent: int | None = None) -> str:
        """The same data as `to_dict`, with no copy made of it."""
        return json.dumps(
            {"schema_version": SCHEMA_VERSION, **_shown_fields(self)}, indent=indent, default=_shown_fields
        )


def to_plain(value: Any) -> Any:
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return {key: to_plain(item) for key, item in (value if isinstance(value, dict) else _shown_fields(value)).items()}


def _shown_fields(record: object) -> dict[str, Any]:
    held = vars(record)
    return {name: item for name, item in held.items() if name[0] != "_"} if "_" in map(_INITIAL, held) else held


def unread_files(index: Index) -> list[Problem]:
    off_disk = index.tree.off_disk if isinstance(index.tree, DiskTree) else []
    lacking = [path for path in off_disk if path in index.problems and not index.outline(path).line_count]
    problems = [Problem(path, index.problems[path]) for path in sorted(index.problems.keys() - set(lacking))]
    if off_disk:
        others = f"is, with {counted(len(off_disk) - 1, 'other file')}," if len(off_disk) > 1 else "is"
        result = "this partial clone lacks their content" if lacking else "git's copy was read, but no test can run it"
        reason = f"{others} outside the sparse checkout: {result}; `git sparse-checkout disable` brings all files"
        problems.append(Problem((lacking or off_disk)[0], reason))
    if index.unresolved:
        problems += _unresolved(index)
    return problems


def _unresolved(index: Index) -> Iterator[Problem]:
    """One problem for each module, at its first import."""
    from impact_lint.analysis.blind_spots import unresolved_imports

    by_stem = defaultdict(list)
    for found in unresolved_imports(index):
        by_stem[found.stem].append(found)
    for first, *others in by_stem.values():
        more = {found.path for found in others} - {first.path}
        place = f"line {first.line}" + (f", and {counted(len(more), 'other file')}" if more else "")
        cause, remedy = (
            ("`exclude` leaves out", "take it off that list") if first.is_excluded
            else ("is not in the project", "generate it, or correct the import")
        )  # fmt: skip
        effect = "so the tests that use it count as affected by any change"
        yield Problem(first.path, f"imports {first.module} ({place}), which {cause}, {effect}; {remedy}")


def problems_of(index: Index) -> list[Problem]:
    """The files that could not be read, and coverage data that is missing or stale."""
    problems = unread_files(index)
    if data_file := index.settings.coverage_data:
        from impact_lint.analysis.coverage_data import measurement

        if reason := measurement(index).problem:
            problems.append(Problem(data_file, reason))
    return problems


def place_of(index: Index, node: str) -> Place:
    """Where a symbol is defined."""
    definition = index.symbol(node)
    return Place(path_of(node), definition.line if definition else 1, index.dotted(node))


def place_of_use(index: Index, user: str, used: str) -> Place:
    """Where `user` has its edge to `used`; failing that, where `user` is defined."""
    find = index.numbering.find
    lines = index.once("use lines", lambda: lru_cache(_FILES_AT_HAND)(partial(_use_lines, index)))
    line = lines(path_of(user)).get((find(user), find(used)))
    return Place(path_of(user), line, index.dotted(user)) if line else place_of(index, user)


def _use_lines(index: Index, path: str) -> dict[tuple[int, int], int]:
    made = index.adjacency.of_file(path)
    return dict(zip(zip(made.sources, made.targets, strict=True), made.lines, strict=True))
