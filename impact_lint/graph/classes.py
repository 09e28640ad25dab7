"""Class hierarchies: the order in which attributes are looked up, and what lies outside the project."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from impact_lint.facts.records import Flag, Kind, Op
from impact_lint.graph.atoms import CLASS_ATOMS, Is

if TYPE_CHECKING:
    from impact_lint.graph.resolver import Resolver

UNKNOWN_BASE = "?"
_INERT_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing_extensions.Generic")
_PROTOCOLS = ("typing.Protocol", "typing_extensions.Protocol")


class Hierarchy(NamedTuple):
    bases: tuple[str, ...]
    mro: tuple[str, ...]
    """The class and its ancestors in the project."""
    external: tuple[str, ...]
    """Its ancestors elsewhere, with `UNKNOWN_BASE` for one that is computed."""
    metaclasses: tuple[str, ...]
    is_protocol: bool
    is_declarative: bool
    """Whether a metaclass, a decorator or a foreign base may read all its class variables."""
    reflecting: tuple[tuple[str, int], ...]
    """Its methods, inherited too, that use attributes of `self` by computed names, with the flags that say how."""


class Classes:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._hierarchies: dict[str, Hierarchy] = {}
        self._circular: set[str] = set()
        self._found: dict[tuple[str, str, int], tuple[str, ...]] = {}
        self._body_names: dict[str, list[str]] = {}
        self._own: dict[str, dict[str, str]] = {}

    def hierarchy(self, node: str) -> Hierarchy:
        if node not in self._hierarchies:
            # This stands for good where the bases lead round in a circle, whichever class was asked for first.
            self._hierarchies[node] = Hierarchy((), (node,), (UNKNOWN_BASE,), (), False, True, ())
            self._circular.add(node)
            built = self._build(node)
            if self._circular.isdisjoint(built.bases):
                self._circular.remove(node)
                self._hierarchies[node] = built
        return self._hierarchies[node]

    def mro(self, node: str) -> tuple[str, ...]:
        return self.hierarchy(node).mro

    def external_bases(self, node: str) -> tuple[str, ...]:
        return self.hierarchy(node).external

    def own_members(self, node: str) -> dict[str, str]:
        if node not in self._own:
            path, _, name = node.rpartition("|")
            self._own[node] = self._resolver.scope(path).members.get(name, {})
        return self._own[node]

    def body_names(self, node: str) -> list[str]:
        """The names that the class's own body gives a value, and that so hide those of its bases."""
        if node not in self._body_names:
            self._body_names[node] = [name for name, member in self.own_members(node).items() if self._hides(member)]
        return self._body_names[node]

    def _hides(self, member: str) -> bool:
        definition = self._resolver.definition(member)
        return definition.kind != Kind.ATTRIBUTE and not definition.flags & Flag.BARE

    def members(self, node: str) -> dict[str, str]:
        """Every attribute of a class, inherited ones too, under the definition that wins."""
        return {name: member for owner in reversed(self.mro(node)) for name, member in self.own_members(owner).items()}

    def lookup(self, node: str, name: str, skip: int = 0) -> tuple[str, ...]:
        """The definitions that an attribute may mean: those set on `self`, up to the first in a class body."""
        key = node, name, skip
        found = self._found.get(key)
        if found is None:
            found = ()
            for owner in self.mro(node)[skip:]:
                if member := self.own_members(owner).get(name):
                    found += (member,)
                    if self._hides(member):
                        break
            self._found[key] = found
        return found

    def _build(self, node: str) -> Hierarchy:
        resolver = self._resolver
        scope = resolver.scope(node.rpartition("|")[0])
        definition = resolver.definition(node)
        bases, external = [], []
        given = [atom for atom in scope.value(definition.value) if atom != (Is.EXTERNAL, "abc.ABCMeta")]
        for base in definition.bases:
            if (made := scope.expressions[base])[0] == Op.CALL:
                # A computed base, as from `with_metaclass(Meta, Base)`, most likely extends the classes it is given.
                arguments = [scope.value(argument) for argument in made[2]]
                if arguments and "metaclass" in scope.callee_name(made):
                    given += arguments.pop(0)
                bases += [inner for value in arguments for kind, inner in value if kind == Is.CLASS and inner != node]
            for kind, payload in scope.value(base) or [(Is.UNKNOWN, "")]:
                if kind in CLASS_ATOMS and payload != node:
                    bases.append(payload)
                elif kind != Is.GENERIC:
                    external.append(payload if kind == Is.EXTERNAL else UNKNOWN_BASE)
        scope.read_classes.update(bases)
        parents = [self.hierarchy(base) for base in dict.fromkeys(bases)]
        is_protocol = any(name in _PROTOCOLS for name in external)
        external = [name for name in external if name not in _INERT_BASES and name not in _PROTOCOLS]
        external += [name for parent in parents for name in parent.external]
        metaclasses = [payload for kind, payload in given if kind in CLASS_ATOMS]
        is_built = bool(external or definition.decorators or given)
        reflecting = [
            (own, flags)
            for own in self.own_members(node).values()
            if (flags := resolver.definition(own).flags & Flag.ANY_REFLECTION)
        ]
        return Hierarchy(
            tuple(dict.fromkeys(bases)),
            (node, *(ancestor for ancestor in _linearise([parent.mro for parent in parents]) if ancestor != node)),
            tuple(dict.fromkeys(external)),
            tuple(dict.fromkeys(metaclasses + [meta for parent in parents for meta in parent.metaclasses])),
            is_protocol,
            is_built or any(parent.is_declarative for parent in parents),
            tuple(dict.fromkeys(reflecting + [method for parent in parents for method in parent.reflecting])),
        )


def _linearise(orders: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Python's C3 merge. Where that has no solution, the first candidate goes next."""
    if len(orders) < 2:
        return orders[0] if orders else ()
    queues = [list(reversed(order)) for order in (*orders, [order[0] for order in orders])]
    waiting = Counter(ancestor for queue in queues for ancestor in queue[:-1])
    merged: dict[str, None] = {}
    while queues := [queue for queue in queues if queue]:
        head = next((queue[-1] for queue in queues if not waiting[queue[-1]]), queues[0][-1])
        merged[head] = None
        for queue in queues:
            while queue and queue[-1] in merged:
                queue.pop()
                waiting.subtract(queue[-1:])
    return tuple(merged)
