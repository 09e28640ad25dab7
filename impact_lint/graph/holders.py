"""The project's objects that something can be registered with."""

from impact_lint.facts.records import Kind, Op
from impact_lint.graph.atoms import Is
from impact_lint.graph.linker import Linker
from impact_lint.graph.nodes import instances_of, path_of
from impact_lint.graph.scope import Scope


def holders_of(linker: Linker, expression: int) -> list[str]:
    """The project's objects that calling or assigning through an expression may put something into."""
    holders = _objects(linker, linker.scope, expression)
    has_object = bool(holders)
    for kind, function in linker.scope.value(expression):
        if kind == Is.FUNCTION:
            # What a method keeps on `self` stays with the one object that it was called on.
            written = holders_written_by(linker, function)
            holders += [node for node in written if not (has_object and _is_instance_attribute(linker, node))]
    return list(dict.fromkeys(holders))


def _is_instance_attribute(linker: Linker, node: str) -> bool:
    return node[-1] != ")" and linker.resolver.definition(node).kind == Kind.ATTRIBUTE


def holders_written_by(linker: Linker, function: str) -> list[str]:
    scope = linker.resolver.scope(path_of(function))
    linker.scope.reads.note_classes((function,))
    return [node for stored in linker.resolver.definition(function).stores for node in _objects(linker, scope, stored)]


def _objects(linker: Linker, scope: Scope, expression: int) -> list[str]:
    """The variables, classes and decorated functions along a dotted name."""
    found, is_last = [], True
    while (step := scope.expressions[expression])[0] in (Op.ATTRIBUTE, Op.GLOBAL, Op.IMPORT):
        for kind, node in scope.denote(expression):
            if kind == Is.SYMBOL:
                linker.scope.reads.note_classes((node,))
                held = linker.resolver.definition(node)
                if held.kind in (Kind.VARIABLE, Kind.ATTRIBUTE) or (held.kind == Kind.FUNCTION and not is_last):
                    found.append(node)
                elif held.kind == Kind.CLASS and not is_last:
                    found.append(instances_of(node))
        if step[0] != Op.ATTRIBUTE:
            break
        expression, is_last = step[1], False
    return found
