"""The project's objects that something can be registered with."""

from impact_lint.graph.nodes import instances_of, path_of
from impact_lint.link.linker import Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.records import Flag, Kind, Op

_APPLYING = ("__new__", "__init__", "__call__")


def holders_of(linker: Linker, expression: int) -> list[str]:
    """The project's objects that calling or assigning through an expression may put something into."""
    holders = _objects(linker, linker.scope, expression)
    for holder in [node for node in holders if path_of(node) == linker.path and node[-1] != ")"]:
        # It may be another name for an object.
        holders += _objects(linker, linker.scope, linker.resolver.definition(holder).value)
    # What a method keeps on `self` stays with the one object that it was called on.
    return list(dict.fromkeys(holders + holders_filled_by(linker, expression, only_shared=bool(holders))))


def holders_filled_by(linker: Linker, callee: int, *, only_shared: bool) -> list[str]:
    """Where a function or a class stores what it is called with. An attribute of `self` is not shared."""
    holders = []
    for kind, node in linker.scope.value(callee):
        functions = [node] if kind == Is.FUNCTION else []
        if kind == Is.CLASS:
            functions = [method for name in _APPLYING for method in linker.scope.lookup((kind, node), name)]
        written = [holder for function in functions for holder in holders_written_by(linker, function)]
        is_own_left_out = only_shared or kind == Is.CLASS
        holders += [holder for holder in written if not (is_own_left_out and _is_instance_attribute(linker, holder))]
    return holders


def _is_instance_attribute(linker: Linker, node: str) -> bool:
    if node[-1] == ")":
        return False
    found = linker.resolver.definition(node)
    return found.kind == Kind.ATTRIBUTE or bool("." in found.name and found.flags & Flag.BARE)


def holders_written_by(linker: Linker, function: str) -> list[str]:
    """Where a function stores its arguments, by itself or through the functions that it hands them to."""
    holders, functions = [], [function]
    for writer in functions:
        scope = linker.resolver.scope(path_of(writer))
        linker.scope.reads.note_symbols((writer,))
        for stored in linker.resolver.definition(writer).stores:
            objects = _objects(linker, scope, stored)
            holders += [node for node in objects if writer == function or not _is_instance_attribute(linker, node)]
            functions += [node for kind, node in scope.denote(stored) if kind == Is.SYMBOL and node not in functions]
    return holders


def _objects(linker: Linker, scope: Scope, expression: int) -> list[str]:
    """The variables, classes and decorated functions along a dotted name."""
    found, is_last = [], True
    while (step := scope.expressions[expression])[0] in (Op.ATTRIBUTE, Op.GLOBAL, Op.IMPORT):
        for kind, node in scope.denote(expression):
            if kind == Is.SYMBOL:
                linker.scope.reads.note_symbols((node,))
                held = linker.resolver.definition(node)
                if held.kind in (Kind.VARIABLE, Kind.ATTRIBUTE) or (held.kind == Kind.FUNCTION and not is_last):
                    found.append(node)
                elif held.kind == Kind.CLASS and not is_last:
                    found.append(instances_of(node))
        if step[0] != Op.ATTRIBUTE:
            break
        expression, is_last = step[1], False
    return found
