"""From a type, as an annotation spells it, to the values that it describes."""

from functools import lru_cache

from impact_lint.resolve.atoms import CLASS_ATOMS, DATA, OPEN, UNKNOWN, Atom, Is, Value, collection_of, merge

SELF_TYPE: Atom = (Is.FOREIGN, "typing.Self")
_TYPING_MODULES = ("typing", "typing_extensions", "collections", "builtins", "types", "contextlib")
_PLAIN = frozenset({"str", "bytes", "int", "float", "bool", "complex", "bytearray", "LiteralString", "AnyStr"})
_TRANSPARENT = frozenset({"Optional", "Union", "Final", "ClassVar", "Required", "NotRequired", "Awaitable"})
_SEQUENCES = frozenset(
    {"list", "set", "frozenset", "tuple", "deque", "sequence", "mutablesequence", "collection", "abstractset"}
    | {"iterable", "iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"}
)
_MAPPINGS = frozenset({"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict"})
_BUILT_IN = frozenset({"list", "set", "frozenset", "tuple", "dict"})


@lru_cache(maxsize=20_000)
def described_by(annotation: Value) -> Value:
    return merge([_described(atom) for atom in annotation]) or UNKNOWN


def _described(atom: Atom) -> Value:
    kind, payload = atom
    if kind in CLASS_ATOMS:
        return ((Is.INSTANCE, payload),)
    if kind == Is.GENERIC:
        return merge([_generic(generic, payload[1]) for generic in payload[0]])
    return _generic(atom, ()) if kind == Is.EXTERNAL else UNKNOWN


def _generic(generic: Atom, arguments: tuple[Value, ...]) -> Value:
    kind, dotted = generic
    if kind != Is.EXTERNAL:
        return _described(generic)
    name = dotted.rpartition(".")[2]
    if dotted.partition(".")[0] not in _TYPING_MODULES:
        # A wrapper such as `Mapped[User]` hands out its argument.
        return ((Is.FOREIGN, dotted), *(UNKNOWN if arguments else ()))
    if name in _PLAIN or name == "Literal":
        return DATA
    if name == "Self":
        return (SELF_TYPE,)
    held = [described_by(argument) for argument in arguments if argument]
    if name in _TRANSPARENT:
        return merge(held) or UNKNOWN
    if name == "Annotated" and held:
        return held[0]
    folded = name.lower()
    if folded == "type" and held:
        return merge([((Is.SUBCLASS, node),) if sort == Is.INSTANCE else UNKNOWN for sort, node in held[0]])
    if folded in _SEQUENCES or folded in _MAPPINGS:
        elements = merge(held if folded == "tuple" or folded in _MAPPINGS else held[:1]) or UNKNOWN
        return collection_of(elements) + (() if folded in _BUILT_IN - {"dict"} else OPEN)
    return UNKNOWN
