"""Class hierarchies: the order in which attributes are looked up, and what lies outside the project."""

from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from impact_lint.graph.nodes import split_node
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.modules import Modules
from impact_lint.syntax.model import Dynamic
from impact_lint.syntax.records import Flag, Kind, Role

UNKNOWN_BASE = "?"
_INERT_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing_extensions.Generic")
_PROTOCOLS = frozenset({"typing.Protocol", "typing_extensions.Protocol"})
Item = TypeVar("Item")


class Attributes(dict[str, tuple[str, ...]]):
    """For any name, the definitions that it may mean on a class: those set on `self`, up to the first in a body."""

    __slots__ = ("_owners",)

    def __init__(self, owners: list["Members"]) -> None:
        super().__init__()
        self._owners = owners

    def __missing__(self, name: str) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        for members, hiding in self._owners:
            if name in members:
                found += (members[name],)
                if name in hiding:
                    break
        self[name] = found
        return found


class Members(NamedTuple):
    members: dict[str, str]
    hiding: frozenset[str]
    """The names that the class's own body gives a value, and that so hide those of its bases."""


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
    picking: tuple[tuple[str, str], ...]
    """Each pattern by which it or an ancestor reads attributes, after that class."""


class Ancestry(NamedTuple):
    """What a class statement names."""

    bases: list[str]
    external: list[str]
    metaclasses: list[str]
    has_metaclass: bool


class Classes:
    def __init__(self, modules: Modules, ancestry_of: Callable[[str], Ancestry]) -> None:
        self._modules = modules
        self._ancestry_of = ancestry_of
        self._hierarchies: dict[str, Hierarchy] = {}
        self._attributes: dict[tuple[str, ...], Attributes] = {}
        self.circular: set[str] = set()
        """A circle of bases looks like an unknown base, but is handed down."""
        self.body = cache(self._read_body)

    def hierarchy(self, node: str) -> Hierarchy:
        found = self._hierarchies.get(node)
        if found is None:
            # This stands for good where the bases lead round in a circle, whichever class was asked for first.
            found = self._hierarchies[node] = Hierarchy((), (node,), (UNKNOWN_BASE,), (), False, True, (), ())
            self.circular.add(node)
            built = self._build(node)
            if self.circular.isdisjoint(built.bases):
                self.circular.remove(node)
                found = self._hierarchies[node] = built
        return found

    def attributes(self, node: str, holder_kind: int = Is.EXACT) -> Attributes:
        """As an instance sees them, or as `super()` does."""
        owners = self.hierarchy(node).mro[holder_kind == Is.SUPER :]
        if owners not in self._attributes:
            self._attributes[owners] = Attributes(list(map(self.body, owners)))
        return self._attributes[owners]

    def mro(self, node: str) -> tuple[str, ...]:
        return self.hierarchy(node).mro

    def external_bases(self, node: str) -> tuple[str, ...]:
        return self.hierarchy(node).external

    def own_members(self, node: str) -> dict[str, str]:
        return self.body(node).members

    def members(self, node: str) -> dict[str, str]:
        """Every attribute of a class, inherited ones too, under the definition that wins."""
        members: dict[str, str] = {}
        for owner in reversed(self.mro(node)):
            members |= self.body(owner).members
        return members

    def lookup(self, node: str, name: str) -> tuple[str, ...]:
        return self.attributes(node)[name]

    def _read_body(self, node: str) -> Members:
        path, name = split_node(node)
        members = self._modules.members(path).get(name, {})
        found = zip(members, map(self._modules.definition, members.values()), strict=True)
        hiding = [name for name, one in found if one.kind != Kind.ATTRIBUTE and not one.flags & Flag.BARE]
        return Members(members, frozenset(hiding))

    def _build(self, node: str) -> Hierarchy:
        bases, external, metaclasses, has_metaclass = self._ancestry_of(node)
        parents = [self.hierarchy(base) for base in dict.fromkeys(bases)]
        is_protocol = not _PROTOCOLS.isdisjoint(external)
        external = [name for name in external if name not in _INERT_BASES and name not in _PROTOCOLS]
        is_built = bool(external or self._modules.definition(node).decorators or has_metaclass)
        reflecting, picking = [], []
        for member in self.own_members(node).values():
            if (flags := self._modules.definition(member).flags) & Flag.ANY_REFLECTION:
                reflecting.append((member, flags & Flag.ANY_REFLECTION))
            if flags & Flag.PICKS:
                picking += [(node, pattern) for pattern in self._picked_by(member)]
        for parent in parents:
            picking += parent.picking
            external += parent.external
            metaclasses += parent.metaclasses
            reflecting += parent.reflecting
            is_built |= parent.is_declarative
        ancestors = _linearise([parent.mro for parent in parents])
        mro = (node, *(filter(node.__ne__, ancestors) if node in ancestors else ancestors))
        return Hierarchy(
            _distinct(bases), mro, _distinct(external), _distinct(metaclasses), is_protocol, is_built,
            _distinct(reflecting), _distinct(picking),
        )  # fmt: skip

    def _picked_by(self, method: str) -> list[str]:
        path, name = split_node(method)
        facts = self._modules.facts(path)
        used = [facts.expressions[use // Role.COUNT] for use in facts.bodies[name].uses]
        return [found.pattern for found in used if type(found) is Dynamic]


def _distinct(items: list[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items) if len(items) > 1 else items)


def _linearise(orders: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Python's C3 merge. Where that has no solution, the first candidate goes next."""
    if len(orders) < 2:
        return orders[0] if orders else ()
    return _merge(tuple(orders))


@lru_cache(maxsize=4096)
def _merge(orders: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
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
