"""The calls that one symbol makes, inside the project and out of it."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from impact_lint.analysis.targets import Target
from impact_lint.graph.names import BUILTIN_ATTRIBUTES
from impact_lint.graph.nodes import name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.callees import callees
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.records import Kind

_MOST_NAMESAKES = 3
_CONSTRUCTORS = ("__init__", "__new__")


class OutgoingCall(NamedTuple):
    callee: str
    """A node or, with a package, a dotted name."""
    line: int = 0
    is_resolved: bool = True
    package: str = ""

    @property
    def is_third_party(self) -> bool:
        return self.package not in sys.stdlib_module_names


def starting_points(index: Index, target: Target) -> list[str]:
    """A function or variable itself; a class's methods; a module's functions and the code that it runs."""
    own = node_of(target.path) if target.kind == Kind.MODULE else min(target.nodes, key=len)
    inside = [
        node
        for node in target.nodes
        if (found := index.symbol(node))
        and (found.kind == Kind.FUNCTION or (found.kind in (Kind.MODULE, Kind.STATEMENT) and call_sites(index, node)))
    ]
    return inside or [own]


def call_sites(index: Index, node: str) -> list[OutgoingCall]:
    """In source order. A function counts whether it is called, read as a property or passed on."""
    return index.once(("call sites", node), lambda: _call_sites(index, node))


def every_use(index: Index, node: str) -> list[OutgoingCall]:
    """The project's symbols that it uses in any way, with every name match."""
    return [OutgoingCall(callee.node, callee.line, callee.is_resolved) for callee in callees(index, node)]


def _call_sites(index: Index, node: str) -> list[OutgoingCall]:
    functions = [site for site in every_use(index, node) if _is_function(index, site.callee)]
    sure = [*(site for site in functions if site.is_resolved), *_other_calls(index, node)]
    # A name says little when a known callee or a builtin type has it, or many classes do.
    namesakes = Counter(_last_name(site) for site in functions if not site.is_resolved)
    explained = {*map(_last_name, sure), *BUILTIN_ATTRIBUTES}
    telling = {name for name, count in namesakes.items() if count <= _MOST_NAMESAKES and name not in explained}
    possible = [site for site in functions if _last_name(site) in telling]
    first: dict[str, OutgoingCall] = {}
    for site in sorted([*sure, *possible], key=lambda site: (site.line, site.callee)):
        first.setdefault(site.callee, site)
    return list(first.values())


def _is_function(index: Index, node: str) -> bool:
    definition = index.symbol(node)
    return definition is not None and definition.kind == Kind.FUNCTION


def _last_name(site: OutgoingCall) -> str:
    return name_of(site.callee).rpartition(".")[2]


def _other_calls(index: Index, node: str) -> Iterator[OutgoingCall]:
    """Calls of code outside the project, and of classes that have no constructor inside it."""
    scope = index.resolver.scope(path_of(node))
    for call in (Expr(scope, position) for position in scope.facts.bodies[name_of(node)].calls):
        line = call.line
        for kind, name in scope.denote(call.callee.position) or _inherited_or_foreign(index, call):
            if kind == Is.EXTERNAL and (package := name.partition(".")[0]).isidentifier() and package != "builtins":
                yield OutgoingCall(name, line, package=package)
            elif kind == Is.SYMBOL and _is_bare_class(index, name):
                yield OutgoingCall(name, line)


def _is_bare_class(index: Index, node: str) -> bool:
    is_class = index.resolver.definition(node).kind == Kind.CLASS
    return is_class and not any(index.resolver.classes.lookup(node, method) for method in _CONSTRUCTORS)


def _inherited_or_foreign(index: Index, call: Expr) -> Iterator[tuple[int, str]]:
    """A method of a third-party object, or one that a class can only have from its one third-party base."""
    for kind, holder in call.receiver.inferred:
        if kind == Is.FOREIGN:
            yield Is.EXTERNAL, f"{holder}.{call.name}"
        elif Is.CLASS <= kind <= Is.SUPER:
            bases = [
                base
                for base in index.resolver.classes.external_bases(holder)
                if not base.startswith(("typing", "abc."))
            ]
            if len(bases) == 1:
                yield Is.EXTERNAL, f"{bases[0]}.{call.name}"
