"""The code of single symbols, and what frameworks say of them."""

from collections.abc import Iterator
from functools import cached_property

from impact_lint.analysis.consumers import uses_of
from impact_lint.analysis.naming import container_of
from impact_lint.analysis.surface import kind_of
from impact_lint.frameworks.registry import FRAMEWORKS
from impact_lint.graph.nodes import Registration, name_of, path_of
from impact_lint.index.index import Index
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.facts import Region, Site
from impact_lint.syntax.records import Kind

VOCABULARY = FRAMEWORKS.vocabulary


class SymbolCode:
    """A class comes without its members, which are symbols themselves."""

    def __init__(self, index: Index, node: str) -> None:
        self.index = index
        self.node = node
        self.path = path_of(node)
        self.scope = index.resolver.scope(self.path)
        self.definition = self.scope.facts.definitions[name_of(node)]

    def expr(self, position: int) -> Expr:
        return Expr(self.scope, position)

    @cached_property
    def sites(self) -> list[Site]:
        return self.scope.facts.bodies[self.definition.name].sites

    @cached_property
    def calls(self) -> list[Expr]:
        """In the order of their evaluation."""
        return list(map(self.expr, self.scope.facts.bodies[self.definition.name].calls))

    @property
    def decorators(self) -> list[Expr]:
        return list(map(self.expr, self.definition.decorators))

    @property
    def value(self) -> Expr:
        """What a variable is first assigned."""
        return self.expr(next((value for value, _, _ in self.definition.assigned), 0))

    def line_of(self, used: Expr) -> int:
        return next((site.line for site in self.sites if site.expression == used.position), self.definition.line)

    def regions(self, kind: str) -> Iterator[Region]:
        spans = self.definition.spans if self.definition.kind != Kind.CLASS else ()
        inside = (
            one for one in self.scope.facts.regions if any(first <= one.statement <= last for first, last in spans)
        )
        return (region for region in inside if region.kind == kind)


def code_of(index: Index, node: str) -> SymbolCode:
    return index.once(("code", node), lambda: SymbolCode(index, node))


def registered(index: Index, node: str, kind: str) -> list[Registration]:
    """What the symbol's own file registers it as."""
    return [found for found in index.links(path_of(node)).registrations if (found.symbol, found.kind) == (node, kind)]


def owner_of(index: Index, node: str) -> str | None:
    """The class that a symbol is a member of."""
    owner = container_of(node)
    return owner if kind_of(index, owner) == Kind.CLASS else None


def source_users(index: Index, node: str) -> list[str]:
    """The non-test symbols that certainly use one."""
    users = dict.fromkeys(use.user for use in uses_of(index, node) if use.is_resolved)
    return [user for user in users if path_of(user) not in index.layout.test_files and index.definition(user)]


def display_name(index: Index, node: str) -> str:
    """A symbol's name within its file; module-level code goes by its module."""
    return index.dotted(node) if kind_of(index, node) in (Kind.MODULE, Kind.STATEMENT) else name_of(node)
