"""A framework's function under another name, as after `job = app.task` or a re-export with `as`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from impact_lint.link.linker import Call, Linker
from impact_lint.resolve.origins import Origin, origins_of
from impact_lint.syntax.records import Op

Handlers = Mapping[str, Sequence[Callable[[Linker, Call], object]]]


def link_file(calls: Handlers, decorators: Handlers, linker: Linker) -> None:
    """Runs the handlers of the original names. Those of the written names, and the general rule, have run by now."""
    scope = linker.scope

    @cache
    def originals(callee: int) -> list[Origin]:
        written = scope.callee_name((Op.CALL, callee))
        return [origin for origin in origins_of(scope, callee, scope.reads) if origin.name != written]

    def handle(handlers: Handlers, owner: str, expression: int, line: int) -> None:
        found = scope.expressions[expression]
        for origin in originals(found[1] if found[0] == Op.CALL else expression):
            # What a call returns may decorate in the callee's place, but is otherwise something else.
            for handler in handlers.get(origin.name, ()) if handlers is decorators or not origin.calls else ():
                call = linker.call(owner, expression, line)
                callee = origin.expression if origin.scope is scope else call.callee
                handler(linker, call._replace(name=origin.name, callee=callee))

    for definition in linker.facts.definitions.values():
        for expression, line in definition.calls:
            handle(calls, linker.node(definition), expression, line)
        for expression in definition.decorators:
            handle(decorators, linker.node(definition), expression, definition.line)
