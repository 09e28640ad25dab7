"""A framework's function under another name, as after `job = app.task` or a re-export with `as`."""

from functools import cache

from impact_lint.link.framework import Frameworks
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.origins import Origin, origins_of


def link_aliases(linker: Linker, frameworks: Frameworks) -> None:
    """Runs the handlers of the original names. Those of the written names, and the general rule, have run by now."""

    @cache
    def originals(callee: int) -> list[Origin]:
        written = linker.scope.last_name(callee)
        return [origin for origin in origins_of(linker.expr(callee)) if origin.name != written]

    for definition in linker.facts.definitions.values():
        eager = linker.facts.bodies[definition.name].eager
        for positions, line in ((eager, 0), (definition.decorators, definition.line)):
            for position in positions:
                for origin in originals(linker.expr(position).callee.position):
                    call = CallSite(linker.scope, position, linker.node(definition), line)
                    call.alias_of = origin.name, origin.expr if origin.expr.scope is linker.scope else call.callee
                    # What a call returns may decorate in the callee's place, but is otherwise something else.
                    handlers = frameworks.decorators if line else {} if origin.calls else frameworks.calls
                    for handler in handlers.get(origin.name, ()):
                        handler(linker, call)
