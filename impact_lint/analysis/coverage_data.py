"""What a real run measured: coverage.py's data file, Cobertura XML or LCOV."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from impact_lint.analysis.wording import first_few
from impact_lint.errors import ConfigurationError
from impact_lint.graph.nodes import path_of, test_node
from impact_lint.index.index import Index
from impact_lint.source.coverage_files import Lines, MeasuredFile, read_coverage
from impact_lint.source.layout import stem_of
from impact_lint.source.trees import content_key
from impact_lint.syntax.records import Kind

_MOST_NAMED = 3


@dataclass(frozen=True)
class Measurement:
    files: dict[str, list[MeasuredFile]] = field(default_factory=dict)
    """The data of each file that has not changed since. A file may be measured in several environments."""
    has_newer_tests: bool = False
    problem: str = ""
    """Why some or all of the data is not used. The text follows the data file's name."""


def measurement(index: Index) -> Measurement:
    return index.once("coverage", lambda: _load(index) if index.settings.coverage_data else Measurement())


def measured_verdicts(index: Index, nodes: Iterable[str]) -> dict[str, bool]:
    """Whether each function ran, for those that the data can speak for."""
    is_complete = not measurement(index).has_newer_tests
    return {node: bool(contexts) for node, contexts in _function_runs(index, nodes) if contexts or is_complete}


def measured_tests(index: Index, nodes: Iterable[str]) -> set[str]:
    """The tests that the data's contexts show running one of the nodes."""
    contexts = {context for _, contexts in _function_runs(index, nodes) for context in contexts if context}
    return {test for context in contexts for test in _tests_of(index, context)}


def _tests_of(index: Index, context: str) -> list[str]:
    """pytest-cov writes `path::name[parameters]|phase`, and coverage.py's own `dynamic_context` a dotted name.

    Either comes after the name of a static context and a bar, where the run had one.
    """
    path, separator, name = context.partition("::")
    if separator:
        name = name.partition("[")[0].partition("|")[0].replace("::", ".")
        return [test_node(_project_path(index, path.rpartition("|")[2]), name)]
    by_name = index.once("tests by dotted name", lambda: _tests_by_dotted_name(index))
    return by_name.get(context.rpartition("|")[2], [])


def _tests_by_dotted_name(index: Index) -> dict[str, list[str]]:
    """Under every ending of its name, since a test module's name depends on how the runner imported it."""
    found = defaultdict(list)
    for test in (test for path in index.layout.test_files for test in index.links(path).tests):
        parts = index.dotted(test).split(".")
        for start in range(len(parts) - 1):
            found[".".join(parts[start:])].append(test)
    return found


def _function_runs(index: Index, nodes: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
    """Each measured function, with the contexts that ran it."""
    files = measurement(index).files
    for node in nodes if files else ():
        path = path_of(node)
        if path in files and (definition := index.definition(node)) and definition.kind == Kind.FUNCTION:
            bodies, lines = _read(index, path)
            body = [line for first, _ in definition.spans for line in bodies.get(first, ())]
            runs = [lines[line] for line in body if line in lines]
            if runs or (body and not files[path][0].lists_missed):
                yield node, {context for contexts in runs for context in contexts}


def _read(index: Index, path: str) -> tuple[dict[int, range], Lines]:
    def read() -> tuple[dict[int, range], Lines]:
        lines: Lines = {}
        try:
            for measured in measurement(index).files[path]:
                for line, contexts in measured.read().items():
                    lines.setdefault(line, []).extend(contexts)
        except ValueError as error:
            raise ConfigurationError(f"{index.settings.coverage_data} {_unusable(error)}.") from error
        from impact_lint.syntax.metrics import function_bodies

        return dict(function_bodies(index.source(path))), lines

    return index.once(("coverage", path), read)


def _load(index: Index) -> Measurement:
    file = os.path.join(index.root, index.settings.coverage_data)
    if not os.path.isfile(file):
        return Measurement(problem="does not exist, so coverage is judged statically; run the tests to make it")
    try:
        reported = read_coverage(file)
    except (ValueError, OSError) as error:
        return Measurement(problem=_unusable(error))
    files = defaultdict(list)
    for measured in reported:
        paths = {_project_path(index, spelled) for spelled in measured.spellings} - {""}
        if len(paths) == 1:
            files[paths.pop()].append(measured)
    if not files:
        return Measurement(problem="covers no file of this project, so coverage is judged statically; record it again")
    newer = _changed_since(index, {*files, *index.layout.test_files}, os.stat(file).st_mtime_ns)
    fresh = {path: found for path, found in files.items() if path not in newer and path not in index.problems}
    return Measurement(fresh, not index.layout.test_files.isdisjoint(newer), _stale(sorted(newer)))


def _unusable(error: Exception) -> str:
    return f"cannot be used as coverage data ({error}); record it again"


def _stale(paths: list[str]) -> str:
    named = first_few(paths, _MOST_NAMED)
    return f"is stale: it is older than {named}, and is not used there; run the tests again" if paths else ""


def _changed_since(index: Index, paths: Iterable[str], moment_ns: int) -> set[str]:
    """A buffer or a revision counts as changed wherever it differs from the disk."""
    scan = None if index.is_saved_state else index.tables.state.get("scan")
    saved = scan[2] if scan else {}

    def is_unchanged(path: str) -> bool:
        file = os.path.join(index.root, path)
        if not os.path.isfile(file) or os.stat(file).st_mtime_ns > moment_ns:
            return False
        if index.is_saved_state or path in saved:
            return index.is_saved_state or saved[path][1] == index.keys[path]
        with open(file, "rb") as source:
            return content_key(source.read()) == index.keys[path]

    return {path for path in paths if not is_unchanged(path)}


def _project_path(index: Index, spelled: str) -> str:
    """The file that a measured path stands for, or nothing.

    Data is often recorded in another folder, so the longest ending that names a file decides, or on an installed copy.
    """
    from impact_lint.analysis.exports import module_file

    _, installed, path = spelled.replace("\\", "/").rpartition("site-packages/")
    if installed:
        return module_file(index, stem_of(path).replace("/", ".")) or ""
    parts = path.split("/")
    beside_data = os.path.normpath(os.path.join(os.path.dirname(index.settings.coverage_data), path))
    candidates = (beside_data.replace(os.sep, "/"), *("/".join(parts[start:]) for start in range(len(parts))))
    return next((candidate for candidate in candidates if candidate in index.layout.modules), "")
