"""Flask: routes, request hooks and the application factory."""

from functools import partial

from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.frameworks.routing import on_every_request, route_by_call, route_by_decorator
from impact_lint.graph.linker import Call, Linker

_PACKAGES = {"flask", "quart", "flask_smorest", "apiflask"}
_VERBS = ("route", "get", "post", "put", "patch", "delete")
_REQUEST_HOOKS = (
    "before_request", "after_request", "teardown_request", "teardown_appcontext", "errorhandler", "context_processor",
    "before_app_request", "after_app_request", "teardown_app_request", "app_errorhandler", "app_context_processor",
    "template_filter", "app_template_filter", "template_global", "app_template_global", "url_value_preprocessor",
)  # fmt: skip
_FOUND_BY_THE_CLI = ("create_app", "make_app", "app", "application")


def _add_url_rule(linker: Linker, call: Call) -> None:
    if view := call.argument(2, "view_func"):
        route_by_call(linker, call, view, linker.text(call.argument(1, "endpoint")))


def _application(linker: Linker, call: Call) -> None:
    if not linker.is_test and linker.packages(call.callee) & _PACKAGES:
        linker.start_at(call.owner)


def _link_file(linker: Linker) -> None:
    if not linker.is_test and linker.path.endswith(("app.py", "wsgi.py")):
        for name, node in linker.scope.members.get("", {}).items():
            if name in _FOUND_BY_THE_CLI:
                linker.start_at(node)


FRAMEWORK = Framework(
    calls={"add_url_rule": _add_url_rule, "Flask": _application, "Quart": _application},
    decorators={
        **dict.fromkeys(_VERBS, partial(route_by_decorator, packages=_PACKAGES)),
        **dict.fromkeys(_REQUEST_HOOKS, partial(on_every_request, packages=_PACKAGES)),
    },
    wrappers=("flask_login.*_required", "flask.stream_with_context", "flask.cli.with_appcontext"),
    link_file=_link_file,
)
