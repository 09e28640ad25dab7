"""Every source file's size, risk, consumers and tests: what the project map shows."""

from collections import Counter
from dataclasses import dataclass

from impact_lint.analysis.testing import direct_tests, has_tests
from impact_lint.analysis.views.exposure import Exposure, consumer_files, module_exposure
from impact_lint.analysis.views.measures import function_reach, symbols_in
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index
from impact_lint.reach.cache import reach_of
from impact_lint.syntax.records import Kind


@dataclass(frozen=True)
class MappedFile:
    path: str
    module: str
    lines: int
    exposure: Exposure
    consumers: int
    """A bit for each source file that uses this one directly."""
    further: int
    """The same for those that do so only through others."""
    symbols: dict[str, int]
    """The line of each function and class."""
    tested_functions: int
    gaps: list[str]
    """The functions that no test reaches."""
    direct_tests: dict[str, int]
    """How many tests of each test file refer to this file's symbols."""
    indirect_tests: dict[str, int]
    """How many more reach them through other code."""


def project_map(index: Index) -> list[MappedFile]:
    files = index.layout.source_files
    reach = function_reach(index, files)

    def mapped(path: str) -> MappedFile:
        definitions = symbols_in(index, [path], Kind.FUNCTION, Kind.CLASS)
        symbols = index.symbols(path) if has_tests(index) else []
        direct = Counter(sorted(map(path_of, direct_tests(index, symbols))))
        return MappedFile(
            path,
            index.layout.modules[path],
            index.outline(path).line_count,
            module_exposure(index, path),
            *consumer_files(index, path),
            {found.name: found.line for found in definitions.values()},
            len(reach.tested & definitions.keys()),
            [found.name for node, found in definitions.items() if node in reach.gaps],
            dict(direct.most_common()),
            dict((reach_of(index, surely=True).count_by_file(symbols) - direct).most_common()),
        )

    return list(map(mapped, files))
