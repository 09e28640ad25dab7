"""Doctests in docstrings and text files, where pytest is set to run them.

Only the words in them are matched. So they are not among the index's tests, and are never deselected.
"""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from impact_lint.graph.nodes import DOCTEST, Link, breadth_first, instances_of, is_doctest, path_of
from impact_lint.index.guesses import incoming
from impact_lint.index.index import Index
from impact_lint.source.pytest_config import PytestConfig
from impact_lint.source.trees import content_of


def is_doctest_file(index: Index, path: str) -> bool:
    config = index.layout.pytest_config_of(path)
    is_searched = not config.testpaths or any(f"/{place.strip('./')}/" in f"/{path}/" for place in config.testpaths)
    is_named_so = any(fnmatchcase(path.rpartition("/")[2], glob) for glob in _globs(config))
    return is_named_so and is_searched and b">>>" in (content_of(index.tree, path) or b"")


def id_of_file(path: str) -> str:
    return f"{path}::{path.rpartition('/')[2]}"


def doctests_reaching(index: Index, nodes: Collection[str]) -> list[str]:
    """pytest's ids of the doctests that may run one of the nodes. A text file may run any source."""
    is_source = any(path_of(node) and path_of(node) not in index.layout.test_files for node in nodes)
    files = index.once("doctest files", lambda: _doctest_files(index)) if is_source else []
    return [*map(id_of_file, files), *_docstrings_reaching(index, nodes)]


def _globs(config: PytestConfig) -> list[str]:
    return re.findall(r"--doctest-glob[= ]['\"]?([^\s'\"]+)", " ".join(config.addopts)) or ["test*.txt"]


def _doctest_files(index: Index) -> list[str]:
    configs = (PytestConfig(), *index.layout.pytest_configs.values())
    endings = tuple({glob.rpartition("*")[2] for config in configs for glob in _globs(config)})
    return [path for path in index.tree.paths if path.endswith(endings) and is_doctest_file(index, path)]


def _docstrings_reaching(index: Index, nodes: Collection[str]) -> list[str]:
    if not any(index.layout.runs_doctests(path) for path in set(map(path_of, nodes)) if path):
        return []
    reaching = breadth_first(
        [*nodes, *map(instances_of, nodes)],
        lambda node: (source for source, link, _ in incoming(index, node) if link & Link.RUNS),
    )
    symbols = [node.removesuffix(DOCTEST) for node in reaching if is_doctest(node)]
    return [f"{path_of(symbol)}::{index.dotted(symbol)}" for symbol in symbols]
