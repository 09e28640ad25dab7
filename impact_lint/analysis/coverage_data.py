"""What a real run measured: coverage.py's data file, Cobertura XML or LCOV."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from impact_lint.errors import ConfigurationError
from impact_lint.facts.records import Kind
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import path_of, test_node


@dataclass
class Measurement:
    lines: dict[str, dict[int, list[str]]] = field(default_factory=dict)
    """For each fresh file, the lines that ran, each with the contexts that ran it."""
    stale: dict[str, str] = field(default_factory=dict)
    """Why the data was not used for a file."""


def measurement(index: Index) -> Measurement:
    return index.once("coverage", lambda: _load(index) if index.settings.coverage_data else Measurement())


def measured_verdicts(index: Index, nodes: Iterable[str]) -> dict[str, bool]:
    """Whether each function ran, for those that the data covers."""
    return {node: bool(contexts) for node, contexts in _function_runs(index, nodes)}


def measured_tests(index: Index, nodes: Iterable[str]) -> set[str]:
    """The tests that the data's contexts show running one of the nodes."""
    contexts = {context for _, runs in _function_runs(index, nodes) for line in runs for context in line}
    return {test for context in contexts if (test := _test_of(index, context))}


def _test_of(index: Index, context: str) -> str | None:
    """pytest-cov writes `path::name[parameters]|phase`, and coverage.py's own `dynamic_context` a dotted name."""
    path, separator, name = context.partition("[")[0].partition("::")
    if separator:
        return test_node(path, name.partition("|")[0].replace("::", "."))
    by_name = index.once("tests by dotted name", lambda: _tests_by_dotted_name(index))
    return by_name.get(context)


def _tests_by_dotted_name(index: Index) -> dict[str, str]:
    tests = [test for path in sorted(index.layout.test_files) for test in index.links(path).tests]
    parts = {test: index.dotted(test).split(".") for test in tests}
    return {".".join(parts[test][start:]): test for test in tests for start in range(len(parts[test]) - 1)}


def _function_runs(index: Index, nodes: Iterable[str]) -> Iterator[tuple[str, list[list[str]]]]:
    measured = measurement(index).lines
    for node in nodes if measured else ():
        lines, definition = measured.get(path_of(node)), index.definition(node)
        if lines is not None and definition is not None and definition.kind == Kind.FUNCTION:
            # A `def` line and its decorators run at import, so only the body tells; a one-liner has none.
            bodies = _bodies(index, path_of(node))
            if body := [line for first, _ in definition.spans for line in bodies.get(first, ())]:
                yield node, [lines[line] for line in body if line in lines]


def _bodies(index: Index, path: str) -> dict[int, range]:
    """The lines of each function's body, by the function's first line."""
    import ast

    from impact_lint.facts.extract import parse

    def find() -> dict[int, range]:
        return {
            min(part.lineno for part in (node, *node.decorator_list)): range(node.body[0].lineno, node.end_lineno + 1)
            for node in ast.walk(parse(index.tree.read(path)))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.end_lineno
            if node.body[0].lineno > node.lineno
        }

    return index.once(("bodies", path), find)


def _load(index: Index) -> Measurement:
    from impact_lint.source.coverage_files import read_coverage

    name = index.settings.coverage_data
    file = os.path.join(index.root, name)
    if not os.path.isfile(file):
        return Measurement(stale={name: "does not exist, so coverage is judged statically; run the tests to make it"})
    try:
        reported = read_coverage(file)
    except ValueError as error:
        raise ConfigurationError(f"{name} is not usable coverage data ({error}). Record it again.") from error
    found, written = Measurement(), os.stat(file).st_mtime_ns
    saved = index.tables.state.get("stamps") or {}
    for spelled, lines in reported.items():
        if path := _project_path(index, spelled):
            is_saved = index.is_saved_state or saved.get(path, (None, None))[1] == index.keys[path]
            if is_saved and os.stat(os.path.join(index.root, path)).st_mtime_ns <= written:
                found.lines[path] = lines
            else:
                found.stale[path] = f"is newer than {name}, whose data for it is not used; run the tests again"
    return found


def _project_path(index: Index, spelled: str) -> str | None:
    """Data is often recorded in another folder, so the longest ending that names a file decides."""
    parts = spelled.replace("\\", "/").split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return None if "site-packages" in parts else next((path for path in endings if path in index.layout.modules), None)
