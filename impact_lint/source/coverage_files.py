"""Readers for the three forms in which coverage.py stores what ran."""

import posixpath

Lines = dict[str, dict[int, list[str]]]
"""For each measured file, the lines that ran, each with the contexts that ran it."""


def read_coverage(file: str) -> Lines:
    """The form is told by the name: `.xml`, `.lcov` or `.info`, else coverage.py's own. Raises ValueError."""
    ending = posixpath.splitext(file)[1].lower()
    return (
        _read_xml(file) if ending == ".xml" else _read_lcov(file) if ending in (".lcov", ".info") else _read_data(file)
    )


def _read_data(file: str) -> Lines:
    from coverage import CoverageData, CoverageException

    data = CoverageData(file)
    try:
        data.read()
        return {path: data.contexts_by_lineno(path) for path in data.measured_files()}
    except CoverageException as error:
        raise ValueError(error) from error


def _read_xml(file: str) -> Lines:
    from xml.etree import ElementTree

    try:
        report = ElementTree.parse(file)
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    sources = [source.text or "" for source in report.iter("source")] or [""]
    return {
        posixpath.join(source, measured.get("filename", "")): {
            int(line.get("number", "")): [""] for line in measured.iter("line") if line.get("hits") != "0"
        }
        for measured in report.iter("class")
        for source in sources
    }


def _read_lcov(file: str) -> Lines:
    found: Lines = {}
    lines: dict[int, list[str]] = {}
    with open(file, encoding="utf-8-sig") as records:
        for record in records:
            tag, _, content = record.strip().partition(":")
            if tag == "SF":
                lines = found.setdefault(content, {})
            elif tag == "DA":
                number, hits, *_ = content.split(",")
                if int(hits):
                    lines[int(number)] = [""]
    if not found:
        raise ValueError("it has no SF record")
    return found
