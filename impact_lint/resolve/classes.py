"""Class hierarchies: the order in which attributes are looked up, and what lies outside the project."""

from collections import Counter
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from impact_lint.resolve.atoms import CLASS_ATOMS, Is
from impact_lint.resolve.reads import Reads
from impact_lint.syntax.records import Definition, Expression, Flag, Kind, Op, Use

if TYPE_CHECKING:
    from impact_lint.resolve.resolver import Resolver

UNKNOWN_BASE = "?"
_INERT_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing_extensions.Generic")
_PROTOCOLS = frozenset({"typing.Protocol", "typing_extensions.Protocol"})
Item = TypeVar("Item")


class Attributes(dict[str, tuple[str, ...]]):
    """For any name, the definitions that it may mean on a class: those set on `self`, up to the first in a body."""

    __slots__ = ("_owners",)

    def __init__(self, owners: list["Body"]) -> None:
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


class Body(NamedTuple):
    members: dict[str, str]
    hiding: dict[str, Definition]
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
    attributes: Attributes
    inherited: Attributes
    """As `super()` sees them."""

    def seen_by(self, holder_kind: int) -> Attributes:
        return self.inherited if holder_kind == Is.SUPER else self.attributes


class Classes:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._hierarchies: dict[str, Hierarchy] = {}
        self._circular: set[str] = set()
        self.body = cache(self._read_body)
        self.lineage = cache(self._read_lineage)

    def hierarchy(self, node: str) -> Hierarchy:
        found = self._hierarchies.get(node)
        if found is None:
            # This stands for good where the bases lead round in a circle, whichever class was asked for first.
            found = Hierarchy((), (node,), (UNKNOWN_BASE,), (), False, True, (), (), *self._attributes((node,)))
            self._hierarchies[node] = found
            self._circular.add(node)
            built = self._build(node)
            if self._circular.isdisjoint(built.bases):
                self._circular.remove(node)
                found = self._hierarchies[node] = built
        return found

    def summary(self, node: str) -> tuple[object, ...]:
        """All that an heir's hierarchy depends on. A circle looks like an unknown base, but is handed down."""
        return *self.hierarchy(node)[:-2], node in self._circular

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
        return self.hierarchy(node).attributes[name]

    def _read_body(self, node: str) -> Body:
        path, _, name = node.rpartition("|")
        members = self._resolver.scope(path).members.get(name, {})
        definitions = zip(members, map(self._resolver.definition, members.values()), strict=True)
        hiding = {
            name: found for name, found in definitions if found.kind != Kind.ATTRIBUTE and not found.flags & Flag.BARE
        }
        return Body(members, hiding)

    def _read_lineage(self, node: str) -> Reads:
        """What one who looks at a class depends on."""
        reads = Reads()
        reads.note_symbols(self.mro(node))
        return reads

    def _attributes(self, mro: tuple[str, ...]) -> tuple[Attributes, Attributes]:
        bodies = list(map(self.body, mro))
        return Attributes(bodies), Attributes(bodies[1:])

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
        is_protocol = not _PROTOCOLS.isdisjoint(external)
        external = [name for name in external if name not in _INERT_BASES and name not in _PROTOCOLS]
        metaclasses = [payload for kind, payload in given if kind in CLASS_ATOMS]
        is_built = bool(external or definition.decorators or given)
        reflecting = [
            (f"{node}.{name}", found.flags & Flag.ANY_REFLECTION)
            for name, found in self.body(node).hiding.items()
            if found.flags & Flag.ANY_REFLECTION
        ]
        picking = [(node, pattern) for pattern in _picked(scope.expressions, self.body(node))]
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
            _distinct(reflecting), _distinct(picking), *self._attributes(mro),
        )  # fmt: skip


def _picked(expressions: list[Expression], body: Body) -> list[str]:
    used = [
        expressions[use // Use.COUNT]
        for found in body.hiding.values()
        if found.flags & Flag.PICKS
        for use in found.uses
    ]
    return [found[2] for found in used if found[0] == Op.DYNAMIC]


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
