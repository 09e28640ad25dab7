"""The state that a function changes: variables of modules and classes, shared fixtures, and that of the process."""

from collections.abc import Iterator

from impact_lint.graph.nodes import FOREIGN_STATE, WRITERS, Link, Reference, attribute_hub, path_of
from impact_lint.resolve.atoms import CLASS_ATOMS, INSTANCE_ATOMS, Atom, Is
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.records import Flag, Kind, Op

_FOREIGN_STATE = frozenset({"os.environ", "sys.path", "sys.modules", "sys.meta_path", "sys.argv", "warnings.filters"})


def writes_to(scope: Scope, expression: int) -> list[Reference]:
    """The edges for an assignment to the expression, or a mutation of it. An object of unsure class gets weak ones."""
    found = list(_states(scope, expression))
    return [*found, (WRITERS, Link.WRITES)] if found else []


def method_effect(scope: Scope, holder: int) -> list[Reference]:
    """For an object that is passed on, or whose method is called for no result.

    A library's object, such as a logger or a client, is taken to keep state only if a few tests share it.
    """
    if any(kind in INSTANCE_ATOMS for kind, _ in scope.value(holder)):
        return writes_to(scope, holder)
    step = scope.expressions[holder]
    is_parameter = step[0] == Op.PARAMETER and scope.resolver.layout.is_collected(scope.path)
    shared = _shared_fixture(scope, step[1], step[2], ("function", "session")) if is_parameter else ()
    return [(node, Link.WRITES) for fixture in shared for node in (fixture, WRITERS)]


def _states(scope: Scope, expression: int) -> Iterator[Reference]:
    step = scope.expressions[expression]
    is_new_attribute = step[0] == Op.ATTRIBUTE and not scope.denote(expression)
    if is_new_attribute and any(kind in (*CLASS_ATOMS, Is.MODULE) for kind, _ in scope.value(step[1])):
        yield attribute_hub(step[2]), Link.WRITES
    while (step := scope.expressions[expression])[0] in (Op.ATTRIBUTE, Op.ITEM, Op.GLOBAL, Op.IMPORT):
        for kind, node in scope.denote(expression):
            if kind == Is.EXTERNAL and node in _FOREIGN_STATE:
                yield FOREIGN_STATE, Link.WRITES
            elif kind == Is.SYMBOL and _outlasts_instances(scope, node, step[1]):
                yield node, Link.WRITES | (Link.WEAK if any(map(_is_object, scope.symbol_value(node))) else 0)
        if step[0] in (Op.GLOBAL, Op.IMPORT):
            return
        expression = step[1]
    if step[0] == Op.PARAMETER and scope.resolver.layout.is_collected(scope.path):
        yield from ((fixture, Link.WRITES) for fixture in _shared_fixture(scope, step[1], step[2], ("function",)))


def _is_object(atom: Atom) -> bool:
    return atom[0] == Is.INSTANCE or (atom[0] == Is.FOREIGN and not atom[1].startswith("collections."))


def _outlasts_instances(scope: Scope, node: str, holder: int) -> bool:
    found = scope.resolver.definition(node)
    if found.kind == Kind.ATTRIBUTE:
        owner, definitions = found.name.rpartition(".")[0], scope.resolver.facts(path_of(node)).definitions
        set_ups = filter(None, (definitions.get(f"{owner}.{name}") for name in ("setUpClass", "setup_class")))
        is_shared = any(first <= found.line <= last for method in set_ups for first, last in method.spans)
        return is_shared or any(kind in CLASS_ATOMS for kind, _ in scope.value(holder))
    return found.kind == Kind.VARIABLE and not (found.flags & Flag.BARE and "." in found.name)


def _shared_fixture(scope: Scope, function: str, name: str, other_scopes: tuple[str, ...]) -> Iterator[str]:
    """The fixture behind a parameter, if one value serves several tests."""
    for fixture in scope.resolver.fixtures.visible(scope, function.rpartition(".")[0]).get(name, [])[:1]:
        home = scope.resolver.scope(path_of(fixture.node))
        for decorator in (home.expressions[one] for one in scope.resolver.definition(fixture.node).decorators):
            lifetime = dict(decorator[3]).get("scope") if decorator[0] == Op.CALL else None
            if lifetime is not None and home.text(lifetime) not in other_scopes:
                yield fixture.node
