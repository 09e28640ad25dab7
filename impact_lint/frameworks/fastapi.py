"""FastAPI and Starlette: routes, dependencies, and the annotations that are read at run time."""

from functools import partial

from impact_lint.frameworks.base import Framework
from impact_lint.frameworks.routing import (
    mount,
    on_every_request,
    route_by_call,
    route_by_decorator,
    start_application,
)
from impact_lint.graph.nodes import dispatch, path_of
from impact_lint.link.linker import Call, Linker
from impact_lint.link.strings import class_hub
from impact_lint.resolve.atoms import Is
from impact_lint.source.layout import stem_of
from impact_lint.syntax.records import Kind, Op, Use

_PACKAGES = {"fastapi", "starlette"}
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "route", "api_route", "websocket")


def _route(linker: Linker, call: Call) -> bool:
    is_route = route_by_decorator(linker, call, _PACKAGES)
    if is_route:
        linker.run_annotations(call.owner)
    return is_route


def _route_call(linker: Linker, call: Call) -> None:
    if (view := call.argument(1, "endpoint")) and linker.imports_any(*_PACKAGES):
        route_by_call(linker, call, view, linker.text(call.argument(None, "name")))
        _inject(linker, call, view)


def _nested_route(linker: Linker, call: Call) -> None:
    """A view that is defined inside a function is part of that function, its annotations too."""
    made = [dotted for kind, dotted in linker.scope.value(linker.receiver(call)) if kind == Is.FOREIGN]
    is_router = any(dotted.endswith((".APIRouter", ".FastAPI")) for dotted in made)
    is_url = (linker.text(call.argument(0, "path")) or "").startswith("/")
    if is_router or (is_url and not linker.is_test and linker.imports_any(*_PACKAGES)):
        linker.run_annotations(call.owner)


def _include_router(linker: Linker, call: Call) -> None:
    mount(linker, linker.text(call.argument(None, "prefix")), linker.symbols(call.argument(0, "router")))


def _depends(linker: Linker, call: Call) -> None:
    """With no argument, the parameter's annotation is the provider."""
    if provider := call.argument(0, "dependency"):
        _inject(linker, call, provider)
    else:
        linker.run_annotations(call.owner)


def _inject(linker: Linker, call: Call, provider: int) -> None:
    for kind, node in linker.scope.value(provider):
        if Is.FUNCTION <= kind <= Is.INSTANCE:
            linker.add(call.owner, _signature(node), line=call.line)
        if kind == Is.FUNCTION:
            _inject_from_afar(linker, call, node)


def _inject_from_afar(linker: Linker, call: Call, function: str) -> None:
    """A file that never imports FastAPI does not link its signatures, so their classes are found by name."""
    scope = linker.resolver.scope(path_of(function))
    linker.scope.reads.note_every_change(stem_of(scope.path))
    if not any(entry.module.partition(".")[0] in _PACKAGES for entry in scope.facts.imports):
        for use in linker.resolver.definition(function).uses:
            if use % Use.COUNT == Use.ANNOTATION and (name := scope.callee_name((Op.CALL, use // Use.COUNT))):
                linker.add(call.owner, class_hub(name), line=call.line)


def _signature(provider: str) -> str:
    """Stands for FastAPI building what the provider's parameters are annotated with."""
    return dispatch(provider, "<signature>")


def _link_file(linker: Linker) -> None:
    """Any function here may be another file's dependency."""
    for definition in linker.facts.definitions.values() if linker.imports_any(*_PACKAGES) else ():
        if definition.kind == Kind.FUNCTION:
            provider = linker.node(definition).removesuffix(".__init__").removesuffix(".__call__")
            for use, line in definition.uses.items():
                if use % Use.COUNT == Use.ANNOTATION:
                    linker.reach(_signature(provider), use // Use.COUNT, line=line)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("Route", "WebSocketRoute", "add_api_route", "add_route"), _route_call),
        **dict.fromkeys(("Depends", "Security"), _depends),
        **dict.fromkeys(("FastAPI", "Starlette"), partial(start_application, packages=_PACKAGES)),
        **dict.fromkeys(_VERBS, _nested_route),
        "include_router": _include_router,
    },
    decorators={
        **dict.fromkeys(_VERBS, _route),
        **dict.fromkeys(("middleware", "exception_handler", "on_event"), partial(on_every_request, packages=_PACKAGES)),
    },
    link_file=_link_file,
)
