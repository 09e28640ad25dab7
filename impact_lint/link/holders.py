"""The project's objects that something can be registered with."""

from impact_lint.graph.nodes import instances_of, is_instances, path_of
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.model import NAMED
from impact_lint.syntax.records import Flag, Kind

_APPLYING = ("__new__", "__init__", "__call__")


def holders_of(expr: Expr) -> list[str]:
    """The project's objects that calling or assigning through an expression may put something into."""
    holders, scope = _objects(expr), expr.scope
    for holder in [node for node in holders if path_of(node) == scope.path and not is_instances(node)]:
        # It may be another name for an object.
        holders += _objects(declaration(scope, holder).value)
    # What a method keeps on `self` stays with the one object that it was called on.
    return list(dict.fromkeys(holders + holders_filled_by(expr, only_shared=bool(holders))))


def holders_filled_by(callee: Expr, *, only_shared: bool) -> list[str]:
    """Where a function or a class stores what it is called with. An attribute of `self` is not shared."""
    holders, scope = [], callee.scope
    for kind, node in callee.inferred:
        functions = [node] if kind == Is.FUNCTION else []
        if kind == Is.CLASS:
            functions = [method for name in _APPLYING for method in scope.member(node, name)]
        written = [holder for function in functions for holder in holders_written_by(scope, function)]
        is_own_left_out = only_shared or kind == Is.CLASS
        holders += [holder for holder in written if not (is_own_left_out and _is_instance_attribute(scope, holder))]
    return holders


def _is_instance_attribute(scope: Scope, node: str) -> bool:
    if is_instances(node):
        return False
    found = scope.header(node)
    return found.kind == Kind.ATTRIBUTE or bool("." in found.name and found.flags & Flag.BARE)


def holders_written_by(scope: Scope, function: str) -> list[str]:
    """Where a function stores its arguments, by itself or through the functions that it hands them to."""
    return scope.once(path_of(function), _holders_written_by, function)


def _holders_written_by(scope: Scope, function: str) -> list[str]:
    holders, functions = [], [function]
    for writer in functions:
        for stored in declaration(scope, writer).stores:
            objects = _objects(stored)
            holders += [node for node in objects if writer == function or not _is_instance_attribute(scope, node)]
            functions += [node for node in stored.symbols if node not in functions]
    return holders


def _objects(step: Expr) -> list[str]:
    """The variables, classes and decorated functions along a dotted name."""
    found, is_last = [], True
    while isinstance(step.record, NAMED):
        for node in step.symbols:
            kind = step.scope.header(node).kind
            if kind in (Kind.VARIABLE, Kind.ATTRIBUTE) or (kind == Kind.FUNCTION and not is_last):
                found.append(node)
            elif kind == Kind.CLASS and not is_last:
                found.append(instances_of(node))
        step, is_last = step.receiver, False
    return found
