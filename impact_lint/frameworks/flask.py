"""Flask: routes, request hooks and the application factory."""

import re
from functools import partial

from impact_lint.frameworks.base import Framework
from impact_lint.frameworks.routing import (
    REMOUNTED,
    mount,
    on_every_request,
    prefix_hub,
    route_by_call,
    route_by_decorator,
    start_application,
)
from impact_lint.graph.nodes import Link, hub
from impact_lint.link.linker import Call, Linker
from impact_lint.resolve.atoms import Is

_PACKAGES = {"flask", "quart", "flask_smorest", "apiflask"}
_VERBS = ("route", "get", "post", "put", "patch", "delete")
_REQUEST_HOOKS = (
    "before_request", "after_request", "teardown_request", "teardown_appcontext", "errorhandler", "context_processor",
    "before_app_request", "after_app_request", "teardown_app_request", "app_errorhandler", "app_context_processor",
    "template_filter", "app_template_filter", "template_global", "app_template_global", "url_value_preprocessor",
)  # fmt: skip
_FOUND_BY_THE_CLI = ("create_app", "make_app", "app", "application")
_CONFIGURATION = hub("flask", "configuration")
_CONFIGURATION_PATH = re.compile(r"(config|settings)(/\w+)?\.py$")


def _add_url_rule(linker: Linker, call: Call) -> None:
    if view := call.argument(2, "view_func"):
        route_by_call(linker, call, view, linker.text(call.argument(1, "endpoint")))


def _register_blueprint(linker: Linker, call: Call) -> None:
    prefix = call.argument(None, "url_prefix")
    mount(linker, linker.text(prefix), linker.symbols(call.argument(0, "blueprint")))
    if prefix:
        linker.add(prefix_hub(linker.text(prefix)), REMOUNTED)


def _load_configuration(linker: Linker, call: Call) -> None:
    """Flask copies every upper-case attribute. Which object it is given is often decided at run time."""
    linker.add(call.owner, _CONFIGURATION, Link.MAY_RUN, line=call.line)
    for kind, node in linker.scope.value(call.argument(0, "obj")):
        if Is.CLASS <= kind <= Is.INSTANCE:
            linker.scope.note_every_member(node)
            for name, member in linker.resolver.classes.members(node).items():
                if name.isupper():
                    linker.add(call.owner, member, line=call.line)


def _link_file(linker: Linker) -> None:
    for owner, members in linker.scope.members.items() if _CONFIGURATION_PATH.search(linker.path) else ():
        for node in (node for name, node in members.items() if name.isupper()):
            linker.add(_CONFIGURATION, node)
            linker.add(_CONFIGURATION, linker.module + owner)
    if not linker.is_test and linker.path.endswith(("app.py", "wsgi.py")):
        for name, node in linker.scope.members.get("", {}).items():
            if name in _FOUND_BY_THE_CLI:
                linker.start_at(node)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("Flask", "Quart"), partial(start_application, packages=_PACKAGES)),
        **dict.fromkeys(("from_object", "from_pyfile", "from_envvar"), _load_configuration),
        "add_url_rule": _add_url_rule,
        "register_blueprint": _register_blueprint,
    },
    decorators={
        **dict.fromkeys(_VERBS, partial(route_by_decorator, packages=_PACKAGES)),
        **dict.fromkeys(_REQUEST_HOOKS, partial(on_every_request, packages=_PACKAGES)),
    },
    wrappers=("flask_login.*_required", "flask.stream_with_context", "flask.cli.with_appcontext"),
    link_file=_link_file,
)
