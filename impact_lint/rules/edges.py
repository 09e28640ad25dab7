"""Which uses between modules still count, once a contract has taken imports out of the graph."""

import re
from collections.abc import Mapping
from functools import cache
from operator import xor

from impact_lint.analysis.consumers import EdgeFilter
from impact_lint.graph.flow import Flow, flow_graph, members
from impact_lint.index.index import Index
from impact_lint.rules.options import ImportPattern
from impact_lint.store.table import checksum_of

Import = tuple[str, str]
"""The importing file and the imported one."""


def matching_imports(index: Index, pattern: ImportPattern) -> set[Import]:
    modules = index.layout.modules

    def find() -> set[Import]:
        is_importer, is_imported = (re.compile(side.expression).fullmatch for side in pattern)
        return {
            (path, imported)
            for path, module in modules.items()
            if is_importer(module)
            for imported, _, _ in index.links(path).imports
            if is_imported(modules.get(imported, ""))
        }

    return index.cached(f"imports {pattern}", index.import_shape, find)


def edge_filter(
    index: Index, files: Mapping[str, str], excludes_type_checking: bool, ignored: frozenset[Import]
) -> EdgeFilter:
    """Only users among `files` count."""
    if not ignored and not excludes_type_checking:
        return EdgeFilter(files)
    name = f"cut off {excludes_type_checking} {checksum_of(sorted(ignored))}"
    cut = index.cached(name, index.import_shape, lambda: _cut_off(index, excludes_type_checking, ignored))
    files_in = cache(lambda bits: frozenset(members(bits, index.layout.modules)))
    return EdgeFilter(files, lambda used: files_in(cut.get(used, 0)))


def _cut_off(index: Index, excludes_type_checking: bool, ignored: frozenset[Import]) -> dict[str, int]:
    """For each module, the bits of those that imported it, directly or by a chain, and no longer do.

    A use with no import behind it, as through a string or a framework, has none to lose.
    """
    numbers = {path: number for number, path in enumerate(index.layout.modules)}
    before, after = set[Flow](), set[Flow]()
    for path, links in index.all_links():
        for imported, _, is_for_typing in links.imports:
            before.add(flow := (numbers[path], numbers[imported], 0))
            if not (is_for_typing and excludes_type_checking) and (path, imported) not in ignored:
                after.add(flow)
    own = {number: 1 << number for number in numbers.values()}
    importers = (flow_graph(len(own), flows).spread(len(own), own) for flows in (before, after))
    lost = list(map(xor, *importers))
    for source, target, _ in before - after:
        lost[target] |= own[source] if source != target else 0
    distinct: dict[int, int] = {}
    return {path: distinct.setdefault(bits, bits) for path, bits in zip(numbers, lost, strict=True) if bits}
