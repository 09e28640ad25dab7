"""Prints the routes that an application's own framework resolves, as JSON. This imports its code.

    INTERPRETER routes_ask_framework.py (--django SETTINGS_MODULE | --app MODULE:EXPRESSION)

Run it with the application's interpreter, in the folder that the application is imported from.
"""

import argparse
import functools
import inspect
import json
import os
import sys
from importlib import import_module
from pathlib import Path

ROOT = Path.cwd().resolve()


def unwrapped(view):
    """The function or class that the programmer wrote."""
    while not inspect.isclass(view):
        if isinstance(view, functools.partial):
            view = view.func
        elif inspect.ismethod(view):
            view = view.__func__
        elif inner := next(filter(None, (getattr(view, key, None) for key in ("view_class", "cls"))), None):
            view = inner
        elif hasattr(view, "__wrapped__"):
            view = view.__wrapped__
        else:
            return view if inspect.isfunction(view) else type(view)
    return view


def enclosed(view):
    """What a nested function may stand for, as a decorator without `functools.wraps` leaves no other trace."""
    values = inspect.getclosurevars(view).nonlocals.values() if inspect.isfunction(view) else ()
    return [unwrapped(value) for value in values if inspect.isfunction(value) and value is not view]


def is_defined_here(view):
    file = getattr(sys.modules.get(view.__module__), "__file__", None)
    if not file or not (path := Path(file).resolve()).is_relative_to(ROOT):
        return False
    return "site-packages" not in path.relative_to(ROOT).parts


def dotted(view):
    # DRF's `api_view` gives its class the function's name, but not its qualified name.
    name = view.__name__ if view.__qualname__.endswith("WrappedAPIView") else view.__qualname__
    return ".".join(filter(None, (view.__module__, name.partition("<")[0].rstrip("."))))


def route(pattern, name, view, methods=(), action="", may_be_own=True):
    """`view` is null where it cannot be told, and `methods` is empty where the view decides."""
    view = unwrapped(view)
    hidden = enclosed(view)
    return {
        "pattern": pattern,
        "methods": sorted({method.upper() for method in methods}),
        "name": name,
        "view": None if hidden else dotted(view),
        "action": action,
        "own": may_be_own and any(map(is_defined_here, [view, *hidden])),
    }


def without_implied_head(methods):
    """Once a route has GET, nothing tells whether its HEAD was written or added."""
    return set(methods) - ({"HEAD"} if "GET" in methods else set())


def django_routes(entries, prefix="/", namespaces=(), is_admin=False):
    from django.urls.resolvers import RegexPattern, URLResolver

    for entry in entries:
        part = str(entry.pattern)
        pattern = prefix + (
            part.removeprefix("^").removesuffix("$") if isinstance(entry.pattern, RegexPattern) else part
        )
        if isinstance(entry, URLResolver):
            inner = (*namespaces, entry.namespace) if entry.namespace else namespaces
            yield from django_routes(entry.url_patterns, pattern, inner, is_admin or entry.app_name == "admin")
            continue
        name, view = ":".join((*namespaces, entry.name)) if entry.name else "", entry.callback
        is_format_suffix = r"\.(?P<format>[a-z0-9]+)/?" in part or "<drf_format_suffix" in part
        may_be_own = not (is_admin or is_format_suffix or "api_root_dict" in getattr(view, "initkwargs", ()))
        actions = getattr(view, "actions", None) or {}
        for action in dict.fromkeys(actions.values()) or [""]:
            methods = without_implied_head([method.upper() for method in actions if actions[method] == action])
            yield route(pattern, name, view, methods, action, may_be_own)


def flask_routes(app):
    for rule in app.url_map.iter_rules():
        added = {"OPTIONS"} if getattr(rule, "provide_automatic_options", False) else set()
        methods = ["WEBSOCKET"] if rule.websocket else without_implied_head(rule.methods or ()) - added
        yield route(rule.rule, rule.endpoint, app.view_functions.get(rule.endpoint), methods)


def starlette_routes(entries, prefix="", namespaces=()):
    from starlette.routing import Host, Mount, WebSocketRoute

    # A newer FastAPI keeps an included router as one entry, and works out its routes on demand.
    expand = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)
    for entry in expand(entries):
        original = getattr(entry, "original_route", entry)
        pattern = prefix + (getattr(entry, "path", None) or "")
        name = ":".join((*namespaces, entry.name)) if entry.name else ""
        if not isinstance(original, (Mount, Host)):
            methods = ["WEBSOCKET"] if isinstance(original, WebSocketRoute) else entry.methods or ()
            yield route(pattern, name, entry.endpoint, without_implied_head(methods))
        elif entry.routes:
            yield from starlette_routes(entry.routes, pattern, (*namespaces, entry.name) if entry.name else namespaces)
        else:
            yield route(pattern or "/", name, entry.app, may_be_own=False)


def real_routes(options):
    if options.django:
        os.environ["DJANGO_SETTINGS_MODULE"] = options.django
        import django
        from django.urls import get_resolver

        django.setup()
        return django_routes(get_resolver().url_patterns)
    module, _, expression = options.app.partition(":")
    app = eval(expression, vars(import_module(module)))
    return flask_routes(app) if hasattr(app, "url_map") else starlette_routes(app.routes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--django", metavar="SETTINGS_MODULE")
    source.add_argument("--app", metavar="MODULE:EXPRESSION")
    options = parser.parse_args()
    sys.path[0] = str(ROOT)
    del sys.argv[1:]
    with os.fdopen(os.dup(1), "w") as answer:
        # What the application prints or logs must not mix with the answer.
        os.dup2(2, 1)
        answer.write("[\n" + ",\n".join(map(json.dumps, real_routes(options))) + "\n]\n")


if __name__ == "__main__":
    main()
