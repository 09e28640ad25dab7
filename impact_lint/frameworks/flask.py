"""Flask: routes, request hooks and the application factory."""

from functools import partial
from itertools import product

from impact_lint.frameworks.web.hubs import (
    REMOUNTED,
    mount,
    note_if_applied,
    note_routing,
    on_every_request,
    prefix_hub,
    route_by_call,
    route_by_decorator,
    start_application,
)
from impact_lint.frameworks.web.views import (
    View,
    class_strings,
    given_application,
    listed_strings,
    routes_to,
    unknown_router,
    views_of,
)
from impact_lint.graph.nodes import Declares, Link, hub
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.routes.composing import Guard, Mount, Router
from impact_lint.link.routes.reader import RouteReader, Routing
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import GAP, text_of, with_holes
from impact_lint.resolve.expr import Expr
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Subscript
from impact_lint.syntax.records import UNKNOWN, Kind

_PACKAGES = {"flask", "quart", "flask_smorest", "apiflask"}
_RESOURCE_PACKAGES = {"flask_restful", "flask_restx", "flask_restplus"}
_FLASK = "flask"
_ROUTERS = regex(r"(flask|quart|flask_smorest|apiflask)\.(.*\.)?(\w*Flask|Quart|\w*Blueprint)")
_VERBS = ("route", "get", "post", "put", "patch", "delete")
_REQUEST_HOOKS = (
    "before_request", "after_request", "teardown_request", "teardown_appcontext", "errorhandler", "context_processor",
    "before_app_request", "after_app_request", "teardown_app_request", "app_errorhandler", "app_context_processor",
    "template_filter", "app_template_filter", "template_global", "app_template_global", "url_value_preprocessor",
)  # fmt: skip
_FOUND_BY_THE_CLI = ("create_app", "make_app", "app", "application")
_CONFIGURATION = hub("flask", "configuration")
_CONFIGURATION_PATH = regex(r"(configs?|settings)(/\w+)?\.py$")


def _add_url_rule(linker: Linker, call: CallSite) -> None:
    if view := call.argument(2, "view_func"):
        route_by_call(linker, call, view, text_of(call.argument(1, "endpoint")))


def _register_blueprint(linker: Linker, call: CallSite) -> None:
    prefix = call.argument(None, "url_prefix")
    mount(linker, call, text_of(prefix), call.argument(0, "blueprint").symbols)
    if prefix:
        linker.add(prefix_hub(text_of(prefix)), REMOUNTED)


def _load_configuration(linker: Linker, call: CallSite) -> None:
    """Flask copies every upper-case attribute. Which object it is given is often decided at run time."""
    linker.add(call.owner, _CONFIGURATION, Link.MAY_RUN, line=call.line)
    for kind, node in call.argument(0, "obj").inferred:
        if Is.CLASS <= kind <= Is.INSTANCE:
            for name, member in linker.scope.members(node).items():
                if name.isupper():
                    linker.add(call.owner, member, line=call.line)


def _link_file(linker: Linker) -> None:
    for found in linker.facts.definitions.values() if _CONFIGURATION_PATH.search(linker.path) else ():
        owner, _, name = found.name.rpartition(".")
        if name.isupper() and found.kind != Kind.STATEMENT:
            linker.register(Declares.SETTING, name, linker.node(found), found.line)
            linker.add(_CONFIGURATION, linker.node(found))
            linker.add(_CONFIGURATION, linker.module + owner)
    if not linker.is_test and linker.path.endswith(("app.py", "wsgi.py")):
        for name, node in linker.top_level.items():
            if name in _FOUND_BY_THE_CLI:
                linker.start_at(node)


def _routers(reader: RouteReader, expr: Expr) -> list[Router]:
    """Each with what it was made with. An `app` that an unseen caller passes is taken for the application."""
    found = []
    for made in reader.instances(expr, _FLASK, _ROUTERS.fullmatch):
        key, class_name, call, _ = made
        if class_name.endswith("Blueprint"):
            prefix, name = reader.strings(call, 5, "url_prefix")[0], reader.strings(call, 0, "name")[0]
            found.append(Router(key, False, GAP if made.is_reassigned("url_prefix") else prefix, f"{name}."))
        else:
            found.append(Router(key, is_application=True))
    found = found or given_application(reader, expr, _FLASK, _PACKAGES)
    reader.add(*found)
    return found


def _add_rule(reader: RouteReader, call: Expr, routers: list[Router], view: View, endpoint: Expr | None) -> None:
    default = reader.strings(view.made_by, 0, "name")[0] if view.made_by else view.name
    name = default if endpoint is None else reader.evaluator.strings(endpoint)[0]
    given = reader.given(call, None, "methods")
    listed = (
        [call.name] if call.name in _VERBS[1:] else None if given is None else listed_strings(reader, [given]) or []
    )
    listed = (class_strings(reader, view, "methods") or None) if listed is None else listed
    handlers = list(routes_to(reader, view))
    if listed is not None or not handlers[0].action:
        methods = ("GET",) if listed is None else tuple(map(str.upper, listed))
        by_method = [one for one in handlers if one.action and one.methods[0] in methods]
        handlers = by_method or [handlers[-1]._replace(methods=methods, action="")]
    for router, rule, route in product(routers, reader.strings(call, 0, "rule"), handlers):
        reader.add_route(router.key, call, route._replace(pattern=rule, name=name), is_known=view.is_known)


def _read_route(reader: RouteReader, call: Expr, function: Expr) -> None:
    routers = _routers(reader, call.receiver) if call.line else []
    if not routers and call.receiver.packages & _RESOURCE_PACKAGES:
        _add_resource(reader, call, function, call.arguments)
    for view in views_of(reader, function) if routers else ():
        _add_rule(reader, call, routers, view._replace(registered_by=call), reader.given(call, None, "endpoint"))


def _read_resource(reader: RouteReader, call: Expr) -> None:
    _add_resource(reader, call, call.argument(0), call.arguments[1:])


def _add_resource(reader: RouteReader, call: Expr, resource: Expr, rules: list[Expr]) -> None:
    """Flask-RESTful and Flask-RESTX put prefixes before a rule that are not followed."""
    router, texts = unknown_router(call, _FLASK), [text for rule in rules for text in reader.evaluator.strings(rule)]
    reader.add(router._replace(is_application=True))
    for view in views_of(reader, resource):
        for text, route in product(texts, list(routes_to(reader, view))):
            reader.add_route(router.key, call, route._replace(pattern=GAP + text), is_known=False)


def _read_dispatcher(reader: RouteReader, call: Expr) -> None:
    """Werkzeug's `DispatcherMiddleware(app, {"/admin": other})`."""
    parent = unknown_router(call, _FLASK)._replace(is_application=True)
    default = call.argument(0, "app")
    for router in _routers(reader, default.receiver if default.name == "wsgi_app" else default):
        reader.add(parent, Mount(parent.key, router.key, ""))
    for prefix, child in call.argument(1, "mounts").items:
        for text, router in product(reader.evaluator.strings(prefix), _routers(reader, child)):
            reader.add(parent, Mount(parent.key, router.key, text, condition=reader.condition(call)))


def _read_url_rule(reader: RouteReader, call: Expr) -> None:
    routers, function = (
        _routers(reader, call.receiver) or [unknown_router(call, _FLASK)],
        reader.given(call, 2, "view_func"),
    )
    for view in views_of(reader, function) if function is not None else ():
        _add_rule(reader, call, routers, view._replace(registered_by=call), reader.given(call, 1, "endpoint"))


def _read_blueprint(reader: RouteReader, call: Expr) -> None:
    parents = _routers(reader, call.receiver) or [unknown_router(call, _FLASK)]
    blueprint = reader.given(call, 0, "blueprint") or call.at(UNKNOWN)
    children = [child for child in _routers(reader, blueprint) if not child.is_application]
    for parent, child in product(parents, children):
        name = reader.strings(call, None, "name", default=child.namespace[:-1])[0]
        for prefix in reader.strings(call, None, "url_prefix", default=child.prefix):
            reader.add(Mount(parent.key, child.key, prefix, f"{name}.", (), reader.condition(call)))
    for parent in parents if not children and not blueprint.external else ():
        reader.add_unknown(parent.key, call)


def _read_guard(reader: RouteReader, decorator: Expr, function: Expr) -> None:
    """An application's hooks are left out, as middleware is."""
    blueprints = [router for router in _routers(reader, decorator.receiver) if not router.is_application]
    for router, view in product(blueprints, views_of(reader, function)):
        reader.add(Guard(router.key, f"{with_holes(view.name)} (before_request)"))


def _setting_read_by(expr: Expr) -> str | None:
    """`app.config["PREFIX"]`"""
    match expr.record:
        case Subscript(owner, key) if expr.at(owner).name == "config":
            return text_of(expr.at(key))
    return None


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("Flask", "Quart"), partial(start_application, packages=_PACKAGES)),
        **dict.fromkeys(("from_object", "from_pyfile", "from_envvar"), _load_configuration),
        **dict.fromkeys(_VERBS, partial(note_if_applied, packages=_PACKAGES)),
        **dict.fromkeys(("add_resource", "DispatcherMiddleware"), note_routing),
        "add_url_rule": _add_url_rule,
        "register_blueprint": _register_blueprint,
    },
    decorators={
        **dict.fromkeys(_VERBS, partial(route_by_decorator, packages=_PACKAGES)),
        **dict.fromkeys(_REQUEST_HOOKS, partial(on_every_request, packages=_PACKAGES)),
    },
    wrappers=("flask_login.*_required", "flask.stream_with_context", "flask.cli.with_appcontext"),
    link_file=_link_file,
    routing=Routing(
        _FLASK,
        calls={
            "add_url_rule": _read_url_rule,
            "register_blueprint": _read_blueprint,
            "add_resource": _read_resource,
            "DispatcherMiddleware": _read_dispatcher,
        },
        decorators={**dict.fromkeys(_VERBS, _read_route), "before_request": _read_guard},
        setting_read_by=_setting_read_by,
        joins_with_slash=True,
    ),
    vocabulary=Vocabulary(
        caches=words("cached memoize"),
        view_bases=words("flask.views flask_restful.Resource flask_restx.Resource"),
        handlers={"MethodView": ""},
        dispatchers=words("dispatch_request"),
        guard_attributes=words("decorators method_decorators"),
        domains=domains(
            frontend="flask.render_template flask.render_template_string flask_themes2",
            auth="flask_login.login_user flask_login.logout_user flask_jwt_extended.create_access_token "
            "werkzeug.security",
            integrations="flask_mail",
        ),
    ),
)
