"""FastAPI and Starlette: routes, dependencies, and the annotations that are read at run time."""

from functools import partial

from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.frameworks.routing import on_every_request, route_by_call, route_by_decorator
from impact_lint.graph.linker import Call, Linker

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


def _depends(linker: Linker, call: Call) -> None:
    """With no argument, the parameter's annotation is the provider."""
    if not call.argument(0, "dependency"):
        linker.run_annotations(call.owner)


def _application(linker: Linker, call: Call) -> None:
    if not linker.is_test and linker.packages(call.callee) & _PACKAGES:
        linker.start_at(call.owner)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("Route", "WebSocketRoute", "add_api_route", "add_route"), _route_call),
        **dict.fromkeys(("Depends", "Security"), _depends),
        **dict.fromkeys(("FastAPI", "Starlette"), _application),
    },
    decorators={
        **dict.fromkeys(_VERBS, _route),
        **dict.fromkeys(("middleware", "exception_handler", "on_event"), partial(on_every_request, packages=_PACKAGES)),
    },
)
