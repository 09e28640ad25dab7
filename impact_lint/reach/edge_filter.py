"""Which uses still count once a contract ignores some imports."""

from collections.abc import Mapping
from functools import cache
from operator import xor

from impact_lint.graph.adjacency import EdgeFilter
from impact_lint.graph.flow import Flow, flow_graph, members
from impact_lint.index.index import Index
from impact_lint.store.table import checksum_of

FileImport = tuple[str, str]
"""The importing file and the imported one."""


def edge_filter(
    index: Index, files: Mapping[str, str], excludes_type_checking: bool, ignored: frozenset[FileImport]
) -> EdgeFilter:
    """Only users among `files` count."""
    if not ignored and not excludes_type_checking:
        return EdgeFilter(files)
    name = f"cut off {excludes_type_checking} {checksum_of(sorted(ignored))}"
    cut = index.cached(name, index.import_shape, lambda: _cut_off(index, excludes_type_checking, ignored))
    files_in = cache(lambda bits: frozenset(members(bits, index.layout.modules)))
    return EdgeFilter(files, lambda used: files_in(cut.get(used, 0)))


def _cut_off(index: Index, excludes_type_checking: bool, ignored: frozenset[FileImport]) -> dict[str, int]:
    """For each module, the bits of its direct and indirect importers that the ignored imports disconnect.

    A use that needs no import, as through a string or a framework, is never cut off.
    """
    numbers = {path: number for number, path in enumerate(index.layout.modules)}
    before, after = set[Flow](), set[Flow]()
    for path, links in index.all_links():
        for imported, _, is_for_typing in links.imports:
            before.add(flow := (numbers[path], numbers[imported], 0))
            if not (is_for_typing and excludes_type_checking) and (path, imported) not in ignored:
                after.add(flow)
    own = {number: 1 << number for number in numbers.values()}
    importers = (flow_graph(len(own), flows).propagate(len(own), own) for flows in (before, after))
    lost = list(map(xor, *importers))
    for source, target, _ in before - after:
        lost[target] |= own[source] if source != target else 0
    distinct: dict[int, int] = {}
    return {path: distinct.setdefault(bits, bits) for path, bits in zip(numbers, lost, strict=True) if bits}
