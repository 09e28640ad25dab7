"""FastAPI and Starlette: routes, dependencies, and the annotations that are read at run time."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from impact_lint.frameworks.web.hubs import (
    mount,
    note_if_applied,
    note_routing,
    on_every_request,
    route_by_call,
    route_by_decorator,
    start_application,
)
from impact_lint.frameworks.web.views import (
    View,
    given_application,
    listed_strings,
    routes_to,
    unknown_router,
    views_of,
)
from impact_lint.graph.nodes import dispatch, is_member, name_of, node_of, path_of
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.routes.composing import Guard, Mount, Router, RouterKey
from impact_lint.link.routes.reader import RouteReader, Routing, key_of
from impact_lint.link.strings import class_hub
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import GAP, text_of
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.scope import Scope, query
from impact_lint.resolve.spelling import spelled
from impact_lint.source.regex import regex
from impact_lint.syntax.records import UNKNOWN, Definition, Flag, Kind, Role

_PACKAGES = {"fastapi", "starlette"}
_FASTAPI = "fastapi"
_ROUTERS = regex(r"(fastapi\w*|starlette)\.(.*\.)?(FastAPI|Starlette|\w*Router)")
_DEPENDENCIES = ("Depends", "Security")
_RESOURCE = regex(r"(^|_)(db|database|session|service|settings|config|proxy|cache|client|repo|repository)$")
_ADDING = ("add_api_route", "add_route", "add_api_websocket_route", "add_websocket_route")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_DECORATORS = (*_VERBS, "route", "api_route", "websocket", "websocket_route")


def _route(linker: Linker, call: CallSite) -> bool:
    is_route = route_by_decorator(linker, call, _PACKAGES)
    if is_route:
        linker.run_annotations(call.owner)
    return is_route


def _route_call(linker: Linker, call: CallSite) -> None:
    if (view := call.argument(1, "endpoint")) and linker.imports_any(*_PACKAGES):
        route_by_call(linker, call, view, text_of(call.argument(None, "name")))
        _inject(linker, call, view)


def _nested_route(linker: Linker, call: CallSite) -> None:
    """A view that is defined inside a function is part of that function, its annotations too."""
    note_if_applied(linker, call, _PACKAGES)
    is_router = any(
        kind == Is.FOREIGN and dotted.startswith("fastapi") and _ROUTERS.fullmatch(dotted)
        for kind, dotted in call.receiver.inferred
    )
    may_be_router = not linker.is_test and linker.imports_any(*_PACKAGES)
    if is_router or (may_be_router and (text_of(call.argument(0, "path")) or "").startswith("/")):
        linker.run_annotations(call.owner)


def _include_router(linker: Linker, call: CallSite) -> None:
    mount(linker, call, text_of(call.argument(None, "prefix")), call.argument(0, "router").symbols)


def _mount(linker: Linker, call: CallSite) -> None:
    if linker.imports_any(*_PACKAGES) or call.receiver.packages & _PACKAGES:
        note_routing(linker, call)


def _depends(linker: Linker, call: CallSite) -> None:
    """With no argument, the parameter's annotation is the provider."""
    if provider := call.argument(0, "dependency"):
        _inject(linker, call, provider)
    else:
        linker.run_annotations(call.owner)


def _inject(linker: Linker, call: CallSite, provider: Expr) -> None:
    for kind, node in provider.inferred:
        if Is.FUNCTION <= kind <= Is.INSTANCE:
            linker.add(call.owner, _signature(node), line=call.line)
        if kind == Is.FUNCTION:
            _inject_from_afar(linker, call, node)


def _inject_from_afar(linker: Linker, call: CallSite, function: str) -> None:
    """A file that never imports FastAPI does not link its signatures, so their classes are found by name."""
    for name in linker.scope.once(path_of(function), _annotated_names, function):
        linker.add(call.owner, class_hub(name), line=call.line)


def _annotated_names(scope: Scope, function: str) -> list[str]:
    if scope.ask(_imports_fastapi, node_of(scope.path)):
        return []
    sites = scope.whole_file.bodies[name_of(function)].sites
    return [name for site in sites if site.role == Role.ANNOTATION and (name := scope.last_name(site.expression))]


@query(Kind.MODULE)
def _imports_fastapi(scope: Scope, _module: Definition) -> bool:
    return any(entry.module.partition(".")[0] in _PACKAGES for entry in scope.facts.imports)


def _signature(provider: str) -> str:
    """Stands for FastAPI building what the provider's parameters are annotated with."""
    return dispatch(provider, "<signature>")


def _link_file(linker: Linker) -> None:
    """Any function here may be another file's dependency."""
    for definition in linker.facts.definitions.values() if linker.imports_any(*_PACKAGES) else ():
        if definition.kind == Kind.FUNCTION:
            provider = linker.node(definition).removesuffix(".__init__").removesuffix(".__call__")
            for annotation, line in linker.used(linker.node(definition), Role.ANNOTATION):
                linker.reach(_signature(provider), annotation, line=line)


def _routers(reader: RouteReader, expr: Expr) -> list[tuple[RouterKey, str]]:
    """Each with its own prefix, which it puts before all that is registered with it."""
    found = []
    for made in reader.instances(expr, _FASTAPI, _ROUTERS.fullmatch):
        key, class_name, call, _ = made
        reader.add(Router(key, is_application=not class_name.endswith("Router")))
        reader.add(*(Guard(key, guard) for guard in _listed_guards(reader, call)))
        if routes := reader.given(call, 0 if class_name.endswith(".Router") else None, "routes"):
            _read_list(reader, key, routes)
        found += [
            (key, prefix)
            for prefix in ([GAP] if made.is_reassigned("prefix") else reader.strings(call, None, "prefix"))
        ]
    given = [] if found else given_application(reader, expr, _FASTAPI, _PACKAGES)
    reader.add(*given)
    return found + [(router.key, "") for router in given]


def _read_application(reader: RouteReader, call: Expr) -> None:
    _routers(reader, call)


def _read_list(reader: RouteReader, router: RouterKey, routes: Expr) -> None:
    for entry in reader.evaluator.elements(routes) if reader.enter(router, routes) else ():
        for call in reader.evaluator.values(entry):
            if call.name == "Mount":
                _add_mount(reader, call, [(router, "")])
            elif call.name.endswith("Route") and call.callee.packages & _PACKAGES:
                _add_route(reader, call, [(router, "")], reader.given(call, 1, "endpoint") or call.at(UNKNOWN))
            else:
                reader.add_unknown(router, call if call.line else routes)


def _add_route(reader: RouteReader, call: Expr, routers: list[tuple[RouterKey, str]], function: Expr) -> None:
    given, verb = reader.given(call, None, "methods"), call.name.lower()
    listed = ["websocket"] if "websocket" in verb else [verb] if verb in _VERBS else None
    listed = listed or (None if given is None else listed_strings(reader, [given]) or [])
    for view in views_of(reader, function):
        guards = (*_listed_guards(reader, call), *_injected_guards(view._replace(registered_by=call)))
        name = reader.strings(call, None, "name", default=view.name)[0]
        handlers = list(routes_to(reader, view._replace(registered_by=call)))
        if listed is not None or not view.is_class:
            methods = ("GET",) if listed is None else tuple(map(str.upper, listed))
            handlers = [handlers[-1]._replace(methods=methods, action="")]
        for (router, prefix), path, route in product(routers, reader.strings(call, 0, "path"), handlers):
            whole = route._replace(pattern=prefix + path, name=name, guards=(*guards, *route.guards))
            reader.add_route(router, call, whole, is_known=view.is_known)


def _read_decorator(reader: RouteReader, call: Expr, function: Expr) -> None:
    if call.line and (routers := _routers(reader, call.receiver)):
        _add_route(reader, call, routers, function)


def _read_added_route(reader: RouteReader, call: Expr) -> None:
    _read_decorator(reader, call, reader.given(call, 1, "endpoint", "route") or call.at(UNKNOWN))


def _read_inclusion(reader: RouteReader, call: Expr) -> None:
    parents = _routers(reader, call.receiver) or [(unknown_router(call, _FASTAPI).key, "")]
    included = reader.given(call, 0, "router") or call.at(UNKNOWN)
    children, guards = _routers(reader, included), tuple(_listed_guards(reader, call))
    for (parent, own), prefix in product(parents, reader.strings(call, None, "prefix")):
        reader.add(*(Mount(parent, child, own + prefix, "", guards, reader.condition(call)) for child, _ in children))
        if not children:
            reader.add_unknown(parent, call, own + prefix + GAP)


def _read_mount(reader: RouteReader, call: Expr) -> None:
    _add_mount(reader, call, _routers(reader, call.receiver))


def _add_mount(reader: RouteReader, call: Expr, parents: list[tuple[RouterKey, str]]) -> None:
    mounted = reader.given(call, 1, "app") or call.at(UNKNOWN)
    wrapped = [
        one
        for middleware in reader.evaluator.values(mounted)
        for one in _routers(reader, middleware.argument(0, "app"))
    ]
    children = [key for key, _ in _routers(reader, mounted) or wrapped]
    if routes := reader.given(call, 2 if call.name == "Mount" else None, "routes"):
        children.append(key := key_of(_FASTAPI, call))
        _read_list(reader, key, routes)
    name = reader.strings(call, 3 if call.name == "Mount" else 2, "name")[0]
    for (parent, _), child, prefix in product(parents, children, reader.strings(call, 0, "path")):
        reader.add(Mount(parent, child, prefix.rstrip("/"), name and f"{name}:", (), reader.condition(call), False))


def _listed_guards(reader: RouteReader, call: Expr) -> list[str]:
    listed = reader.given(call, None, "dependencies")
    return [spelled(entry) for entry in reader.evaluator.elements(listed) if entry] if listed else []


def _injected_guards(view: View) -> Iterator[str]:
    """The dependencies of its parameters, and those of a controller class's attributes and constructor.

    Left out are those that only supply a resource, such as `get_db`, and never turn a request away.
    """
    if not view.node or view.is_class:
        return
    scope, (owner, _, _) = view.expr.scope, view.node.rpartition(".")
    members = scope.members(owner) if is_member(view.node) else {}
    shared = [node for name, node in members.items() if name == "__init__" or scope.header(node).kind == Kind.VARIABLE]
    code = [*((path_of(node), name_of(node)) for node in shared), (path_of(view.node), view.definition)]
    own = scope.view(path_of(view.node)).facts.bodies[view.definition].calls
    for call in (call for path, name in code for call in _dependencies_in(scope.view(path), name)):
        provider = call.argument(0, "dependency")
        refuses = any(
            provider.scope.view(path_of(node)).facts.definitions[name_of(node)].flags & Flag.RAISES
            for node in provider.symbols
        )
        is_shadowed = call.scope.path == path_of(view.node) and call.position in own and not view.has_line(call.line)
        if provider and not is_shadowed and (refuses or not _RESOURCE.search(provider.name)):
            yield spelled(call)


def _dependencies_in(scope: Scope, name: str, aliases: int = 2) -> Iterator[Expr]:
    """In a signature or an assignment, and in the aliases that its annotations name."""
    body, found = scope.facts.bodies[name], scope.facts.definitions.get(name) or scope.facts.nested[name]
    in_decorators = {part.position for decorator in found.decorators for part in Expr(scope, decorator).walk()}
    calls = (Expr(scope, call) for call in body.calls if call not in in_decorators)
    yield from (call for call in calls if call.name in _DEPENDENCIES)
    for site in body.sites if aliases else ():
        for alias in Expr(scope, site.expression).symbols if site.role == Role.ANNOTATION else ():
            if scope.header(alias).kind == Kind.VARIABLE:
                yield from _dependencies_in(scope.view(path_of(alias)), name_of(alias), aliases - 1)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("Route", "WebSocketRoute", *_ADDING), _route_call),
        **dict.fromkeys(_DEPENDENCIES, _depends),
        **dict.fromkeys(("FastAPI", "Starlette"), partial(start_application, packages=_PACKAGES)),
        **dict.fromkeys(_DECORATORS, _nested_route),
        "include_router": _include_router,
        "mount": _mount,
    },
    decorators={
        **dict.fromkeys(_DECORATORS, _route),
        **dict.fromkeys(("middleware", "exception_handler", "on_event"), partial(on_every_request, packages=_PACKAGES)),
    },
    link_file=_link_file,
    routing=Routing(
        _FASTAPI,
        calls={
            **dict.fromkeys(_ADDING, _read_added_route),
            **dict.fromkeys(("FastAPI", "Starlette"), _read_application),
            "include_router": _read_inclusion,
            "mount": _read_mount,
        },
        decorators=dict.fromkeys(_DECORATORS, _read_decorator),
    ),
    vocabulary=Vocabulary(
        view_bases=words("starlette.endpoints"),
        domains=domains(frontend="fastapi.templating starlette.templating", auth="fastapi.security"),
    ),
)
