"""Every source file's size, risk, consumers and tests: what the project map shows."""

from collections import Counter
from dataclasses import dataclass

from impact_lint.analysis.testing import direct_tests
from impact_lint.analysis.views.exposure import Exposure, module_exposure
from impact_lint.analysis.views.measures import definitions_in, function_reach
from impact_lint.facts.records import Kind
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import path_of


@dataclass(frozen=True)
class MappedFile:
    path: str
    module: str
    lines: int
    exposure: Exposure
    symbols: dict[str, int]
    """The line of each function and class."""
    tested_functions: int
    gaps: list[str]
    """The functions that no test reaches."""
    tests: dict[str, int]
    """How many tests of each test file refer to this file's symbols."""


def atlas(index: Index) -> list[MappedFile]:
    files = sorted(index.layout.source_files)
    reach = function_reach(index, files)

    def mapped(path: str) -> MappedFile:
        definitions = definitions_in(index, [path], Kind.FUNCTION, Kind.CLASS)
        return MappedFile(
            path,
            index.layout.modules[path],
            index.facts(path).line_count,
            module_exposure(index, path),
            {found.name: found.line for found in definitions.values()},
            len(reach.tested & definitions.keys()),
            [found.name for node, found in definitions.items() if node in reach.gaps],
            dict(Counter(sorted(map(path_of, direct_tests(index, index.symbols(path))))).most_common()),
        )

    return list(map(mapped, files))
