"""The steps of a chain of evidence, and the JSON form of every answer."""

import json
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from impact_lint.graph.index import Index
from impact_lint.graph.nodes import path_of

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
    """A file that could not be read in full. Whatever it names counts as used by it."""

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
    return [Problem(path, reason) for path, reason in index.problems.items()]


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


def is_code(node: str) -> bool:
    """Whether a node is a symbol or module-level code, and not a hub, a test or other scaffolding."""
    path, _, name = node.rpartition("|")
    return bool(path) and (name[:1] == "<" or (">" not in name and name[:1] not in ("?", "@"))) and node[-1] != ")"
