"""The state that a function changes: variables of modules and classes, shared fixtures, and that of the process."""

from collections.abc import Iterator

from impact_lint.graph.nodes import FOREIGN_STATE, WRITERS, Link, Reference, attribute_hub
from impact_lint.resolve.atoms import CLASS_ATOMS, INSTANCE_ATOMS, Atom, Is
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.scope import Scope, query
from impact_lint.syntax.model import Attribute, Parameter, Subscript
from impact_lint.syntax.records import Definition, Flag, Kind

_FOREIGN_STATE = frozenset({"os.environ", "sys.path", "sys.modules", "sys.meta_path", "sys.argv", "warnings.filters"})


def writes_to(written: Expr) -> list[Reference]:
    """The edges for an assignment to the expression, or a mutation of it. An object of unsure class gets weak ones."""
    found = list(_states(written))
    return [*found, (WRITERS, Link.WRITES)] if found else []


def method_effect(holder: Expr) -> list[Reference]:
    """For an object that is passed on, or whose method is called for no result.

    A library's object, such as a logger or a client, is taken to keep state only if a few tests share it.
    """
    if any(kind in INSTANCE_ATOMS for kind, _ in holder.inferred):
        return writes_to(holder)
    shared = _shared_fixture(holder, ("function", "session"))
    return [(node, Link.WRITES) for fixture in shared for node in (fixture, WRITERS)]


def _states(step: Expr) -> Iterator[Reference]:
    scope = step.scope
    is_new_attribute = type(step.record) is Attribute and step.name.isidentifier() and not scope.denote(step.position)
    if is_new_attribute and any(kind in (*CLASS_ATOMS, Is.MODULE) for kind, _ in step.receiver.inferred):
        yield attribute_hub(step.name), Link.WRITES
    while True:
        for kind, node in scope.denote(step.position):
            if kind == Is.EXTERNAL and node in _FOREIGN_STATE:
                yield FOREIGN_STATE, Link.WRITES
            elif kind == Is.SYMBOL and _outlasts_instances(node, step.receiver):
                yield node, Link.WRITES | (Link.WEAK if any(map(_is_object, scope.symbol_value(node))) else 0)
        if not isinstance(step.record, Attribute | Subscript):
            break
        step = step.at(step.record.owner)
    yield from ((fixture, Link.WRITES) for fixture in _shared_fixture(step, ("function",)))


def _is_object(atom: Atom) -> bool:
    kind, dotted = atom
    return kind == Is.INSTANCE or (kind == Is.FOREIGN and not dotted.startswith("collections."))


def _outlasts_instances(node: str, holder: Expr) -> bool:
    found = holder.scope.header(node)
    if found.kind == Kind.ATTRIBUTE:
        return holder.scope.ask(_is_set_up_once, node) or any(kind in CLASS_ATOMS for kind, _ in holder.inferred)
    return found.kind == Kind.VARIABLE and not (found.flags & Flag.BARE and "." in found.name)


@query(Kind.ATTRIBUTE)
def _is_set_up_once(scope: Scope, attribute: Definition) -> bool:
    owner, definitions = attribute.name.rpartition(".")[0], scope.facts.definitions
    method = definitions.get(f"{owner}.setUpClass") or definitions.get(f"{owner}.setup_class")
    return method is not None and any(first <= attribute.line <= last for first, last in method.spans)


def _shared_fixture(holder: Expr, other_scopes: tuple[str, ...]) -> list[str]:
    """The fixture behind a parameter, if one value serves several tests."""
    scope, found = holder.scope, holder.record
    fixture = scope.provider_of(found) if type(found) is Parameter and scope.layout.is_collected(scope.path) else None
    lifetimes = (one.argument(None, "scope") for one in declaration(scope, fixture).decorators) if fixture else ()
    return [fixture] if fixture and any(one and text_of(one) not in other_scopes for one in lifetimes) else []
