"""What health and the project map count in each file."""

from collections.abc import Sequence
from dataclasses import dataclass

from impact_lint.analysis.surface import is_public
from impact_lint.analysis.testing import coverage_gaps, tested_among
from impact_lint.graph.nodes import node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.consumer_graph import consumer_graph
from impact_lint.syntax.records import Flag, Kind, Symbol

_CODE = (Kind.FUNCTION, Kind.CLASS)


@dataclass(frozen=True)
class TestedFunctions:
    """Abstract methods and other stubs, which no test can run, are in neither set."""

    tested: set[str]
    gaps: set[str]


def symbols_in(index: Index, files: Sequence[str], *kinds: str) -> dict[str, Symbol]:
    return {
        node_of(path, name): definition
        for path in files
        for name, definition in index.outline(path).symbols.items()
        if definition.kind in kinds
    }


def function_reach(index: Index, files: Sequence[str]) -> TestedFunctions:
    def measure() -> TestedFunctions:
        functions = list(symbols_in(index, files, Kind.FUNCTION))
        gaps = set(coverage_gaps(index, functions))
        return TestedFunctions(tested_among(index, functions) - gaps, gaps)

    return index.once(("function reach", *files), measure)


def references_to_exports(index: Index, files: Sequence[str]) -> dict[str, int]:
    """For each module-level name without an underscore, the symbols of other source files that use it."""
    graph = consumer_graph(index)

    def references(node: str) -> int:
        paths = list(map(path_of, graph.direct_users(node)))
        return len(paths) - paths.count(path_of(node))

    named = symbols_in(index, files, *_CODE, Kind.VARIABLE)
    return {node: references(node) for node, found in named.items() if "." not in found.name and found.name[0] != "_"}


def documentation(index: Index, files: Sequence[str]) -> dict[str, bool]:
    """Whether each public function and class has a docstring. An application's names count as a library's would."""
    applications = {path for path in files if index.layout.distribution_of(path).kind != "library"}
    return {
        node: bool(definition.flags & Flag.DOCUMENTED)
        for node, definition in symbols_in(index, files, *_CODE).items()
        if "._" not in f".{definition.name}" and (path_of(node) in applications or is_public(index, node))
    }
