"""Where a file names a private symbol of some other modules."""

from collections.abc import Collection, Container, Iterator
from typing import NamedTuple

from impact_lint.analysis.consumers import uses_of
from impact_lint.analysis.surface import is_public
from impact_lint.graph.names import is_dunder
from impact_lint.graph.nodes import Link, is_code, is_member, node_of, path_of, short_name
from impact_lint.index.index import Index
from impact_lint.reach.callees import callees


class PrivateUse(NamedTuple):
    user: str
    line: int
    used: str


def private_uses(index: Index, path: str, owners: Container[str], modules: Collection[str]) -> list[PrivateUse]:
    """`owners` are the files of `modules`. A call that may resolve to several overrides counts once."""
    found: dict[tuple[int, str], PrivateUse] = {}
    for use in sorted(_uses(index, path)):
        if path_of(use.used) in owners and is_code(use.used) and _is_private(index, use.used, modules):
            found.setdefault((use.line, short_name(use.used)), use)
    return list(found.values())


def possible_users(index: Index, owners: Collection[str], modules: Collection[str]) -> set[str]:
    """Every file for which `private_uses` may find something."""
    private = [node for path in owners for node in index.symbols(path) if _is_private(index, node, modules)]
    users = [use.user for node in private for use in uses_of(index, node)]
    return set(map(path_of, [*users, *(user for node in private for user, _, _ in index.users(node))]))


def _uses(index: Index, path: str) -> Iterator[PrivateUse]:
    for source, target, link, _, line in index.edges(path):
        if link & Link.IMPORTS and path_of(source) == path:
            yield PrivateUse(source, line, target)
    for name in index.outline(path).symbols:
        user = node_of(path, name)
        yield from (PrivateUse(user, found.line, found.node) for found in callees(index, user) if found.is_resolved)


def _is_private(index: Index, node: str, modules: Collection[str]) -> bool:
    """Only a member's own name counts, since a public function may return an instance of a private class."""
    name = short_name(node)
    if is_member(node):
        return name.startswith("_") and not is_dunder(name)
    return name.isidentifier() and not is_dunder(name) and not is_public(index, node, modules)
