"""The examples in docstrings, where pytest is set to run them.

They are read by their words alone. So they are not among the index's tests, which a run may leave out.
"""

from collections.abc import Collection

from impact_lint.graph.index import Index
from impact_lint.graph.names import incoming
from impact_lint.graph.nodes import Link, instances_of, path_of
from impact_lint.source.layout import Layout

DOCTEST = ">doctest"
"""After a symbol's node, the node of its examples."""


def runs_doctests(layout: Layout, path: str) -> bool:
    return "--doctest-modules" in layout.pytest_config_of(path).addopts


def doctests_reaching(index: Index, nodes: Collection[str]) -> list[str]:
    """pytest's ids of the doctests that may run one of the nodes."""
    if not any(runs_doctests(index.layout, path) for path in set(map(path_of, nodes)) if path):
        return []
    pending = [*nodes, *map(instances_of, nodes)]
    seen = set(pending)
    while pending:
        for source, link, _ in incoming(index, pending.pop()):
            if link & Link.RUNS and source not in seen:
                seen.add(source)
                pending.append(source)
    symbols = [node.removesuffix(DOCTEST) for node in seen if node.endswith(DOCTEST)]
    return [f"{path_of(symbol)}::{index.dotted(symbol)}" for symbol in symbols]
