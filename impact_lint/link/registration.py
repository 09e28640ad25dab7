"""Code that runs at import and hands a function to something else: decorators and module-level statements.

Whoever later reaches the holder (a registry, an application, a signal) may run what it was given.
"""

from impact_lint.graph.nodes import ENTRY, Link, is_instances
from impact_lint.link.framework import Frameworks
from impact_lint.link.holders import holders_filled_by, holders_of, holders_written_by
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.atoms import CLASS_ATOMS, Is
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.syntax.model import Call
from impact_lint.syntax.records import Definition, Flag

_HARMLESS_CALLEES = frozenset(
    (Is.EXTERNAL, name)
    for name in ("re.compile", "decimal.Decimal", "datetime.timedelta", "collections.namedtuple", "builtins.dict")
)
"""A variable that only these make can be deleted when nothing reads it."""


def link_decorators(linker: Linker, frameworks: Frameworks, definition: Definition) -> None:
    node = linker.node(definition)
    for decorator in definition.decorators:
        call = CallSite(linker.scope, decorator, node, definition.line)
        callee, name = call.callee, call.name
        linker.reach(linker.module, callee, Link.AT_IMPORT)
        linker.reach(node, callee, Link.USES, line=definition.spans[0][0])
        is_known = [handler(linker, call) for handler in frameworks.decorators.get(name, ())]
        if not any(is_known) and not _only_wraps(frameworks, callee):
            _register(linker, definition, callee)


def _only_wraps(frameworks: Frameworks, decorator: Expr) -> bool:
    """Whether the decorated function runs only when it is called by name."""
    value = decorator.inferred
    if decorator.name in ("setter", "getter", "deleter") and all(kind != Is.FUNCTION for kind, _ in value):
        return True
    return all(_is_wrapper(frameworks, decorator, *atom) for atom in value)


def _is_wrapper(frameworks: Frameworks, decorator: Expr, kind: int, payload: str) -> bool:
    scope = decorator.scope
    if kind == Is.EXTERNAL:
        return frameworks.only_wraps(payload)
    if kind == Is.FUNCTION:
        wraps = scope.header(payload).flags & (Flag.WRAPS | Flag.KEEPS) == Flag.WRAPS
        return wraps and not holders_written_by(scope, payload)
    if kind in CLASS_ATOMS:
        externals = scope.hierarchy(payload).external
        if not externals and scope.member(payload, "__call__") and not holders_of(decorator):
            return True
        return bool(scope.member(payload, "__get__")) or any(map(frameworks.only_wraps, externals))
    return False


def _register(linker: Linker, definition: Definition, decorator: Expr) -> None:
    node = linker.node(definition)
    holders = holders_of(decorator)
    owner = definition.name.rpartition(".")[0]
    for holder in holders:
        linker.run_symbol(holder, node)
    if owner:
        linker.on_instances(linker.module + owner, node)
    elif not holders and not linker.is_test:
        # Nobody knows who will call it. A decorator of the project's own would have shown where it stores it.
        scope, own = linker.scope, [function for kind, function in decorator.inferred if kind == Is.FUNCTION]
        is_lost = not own or any(
            declaration(scope, one).stores and not scope.header(one).flags & Flag.WRAPS for one in own
        )
        linker.run_symbol(linker.module, node, Link.MAY_RUN if is_lost else Link.KEEPS)
    if not owner and not linker.is_test and any(_is_foreign_object(linker, holder) for holder in holders):
        linker.start_at(node)


def _is_foreign_object(linker: Linker, holder: str) -> bool:
    return not is_instances(holder) and any(kind == Is.FOREIGN for kind, _ in linker.scope.symbol_value(holder))


def link_computed_variable(linker: Linker, definition: Definition) -> None:
    """`ADD = register("add", add)` registers as much as the bare call does."""
    node, call = linker.node(definition), linker.expr(definition.value)
    callees = [linker.expr(made).callee.inferred for made in linker.facts.bodies[definition.name].eager]
    if callees and all(len(callee) == 1 and callee[0] in _HARMLESS_CALLEES for callee in callees):
        return
    linker.add(linker.module, node, Link.AT_IMPORT)
    if type(call.record) is Call and "." not in definition.name and not linker.is_test:
        for holder in holders_filled_by(call.callee, only_shared=True):
            linker.add(holder, node, Link.MAY_RUN)


def link_statement(linker: Linker, definition: Definition) -> None:
    """A statement with no holder in the project is a bare side effect, which every importer gets."""
    node = linker.node(definition)
    holders = holders_of(linker.expr(definition.stores[0]))
    linker.add(linker.module, node, Link.AT_IMPORT if holders or node in linker.placed else Link.RUNS | Link.AT_IMPORT)
    for holder in holders:
        linker.add(holder, node)
    if linker.layout.is_auxiliary(linker.path):
        linker.add(ENTRY, linker.module, Link.KEEPS)
