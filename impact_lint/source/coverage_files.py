"""Readers for the three forms in which coverage.py stores what ran."""

import posixpath
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from coverage import CoverageData

Lines = dict[int, list[str]]
"""The contexts that ran each line. An unnamed context is the empty string."""


class MeasuredFile(NamedTuple):
    spellings: list[str]
    """Where the file may have been: an XML report does not say which of its source folders held it."""
    read: Callable[[], Lines]
    lists_missed: bool
    """Whether lines that did not run are listed too, so that an absent line was left out on purpose."""


def read_coverage(file: str) -> list[MeasuredFile]:
    """The form is told by the name: `.xml`, `.lcov` or `.info`, else coverage.py's own. Raises ValueError."""
    readers = {".xml": _read_xml, ".lcov": _read_lcov, ".info": _read_lcov}
    return list(readers.get(posixpath.splitext(file)[1].lower(), _read_data)(file))


def _read_data(file: str) -> Iterator[MeasuredFile]:
    from coverage import CoverageData, CoverageException

    # coverage.py would write its tables into an empty file, or into some other program's database.
    with open(file, "rb") as data_file:
        if b"coverage_schema" not in data_file.read(1 << 16):
            raise ValueError("it is no coverage.py data file, and its name does not end in .xml, .lcov or .info")
    data = CoverageData(file)
    try:
        data.read()
        paths = sorted(data.measured_files())
    except CoverageException as error:
        raise ValueError(error) from error
    return (MeasuredFile([path], partial(_contexts, data, path), lists_missed=False) for path in paths)


def _contexts(data: "CoverageData", path: str) -> Lines:
    from coverage import CoverageException

    try:
        return data.contexts_by_lineno(path)
    except CoverageException as error:
        raise ValueError(error) from error


def _read_xml(file: str) -> Iterator[MeasuredFile]:
    from xml.etree import ElementTree

    try:
        report = ElementTree.parse(file)
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    sources = [(source.text or "").strip() for source in report.iter("source")] or [""]
    for measured in report.iter("class"):
        lines = {int(line.get("number", "")): _ran(line.get("hits", "")) for line in measured.iter("line")}
        spellings = [posixpath.join(source, measured.get("filename", "")) for source in sources]
        yield MeasuredFile(spellings, lines.copy, lists_missed=True)


def _read_lcov(file: str) -> Iterator[MeasuredFile]:
    path, lines = "", Lines()
    with open(file, encoding="utf-8-sig") as records:
        for record in records:
            tag, _, content = record.strip().partition(":")
            if tag == "SF":
                path, lines = content, {}
            elif tag == "DA":
                number, hits, *_ = content.split(",")
                lines[int(number)] = _ran(hits)
            elif tag == "end_of_record":
                yield MeasuredFile([path], lines.copy, lists_missed=True)


def _ran(hits: str) -> list[str]:
    return [""] if int(hits) else []
