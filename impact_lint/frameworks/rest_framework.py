"""Django REST framework: routers and their view sets. Its base classes follow the general rule."""

from collections.abc import Iterator
from itertools import product

from impact_lint.frameworks.django.hubs import DJANGO
from impact_lint.frameworks.django.urls import ROUTER_CLASSES, URLCONF
from impact_lint.frameworks.web.hubs import COMPUTED_NAME, add_route, basename_hub, note_routing, request_gate
from impact_lint.frameworks.web.views import View, class_value, handlers_of, listed_strings, routes_to, views_of
from impact_lint.graph.nodes import name_of, path_of
from impact_lint.graph.routes import Route
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.references import package_hub
from impact_lint.link.routes.reader import Made, RouteReader, Routing
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import GAP, text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.frames import function_name
from impact_lint.resolve.spelling import spelled
from impact_lint.syntax.model import Call, Parameter
from impact_lint.syntax.records import HOLE, NONE, UNKNOWN

_LIST_ACTIONS = {"get": "list", "post": "create"}
_DETAIL_ACTIONS = {"get": "retrieve", "put": "update", "patch": "partial_update", "delete": "destroy"}
_RESHAPING = ("routes", "get_urls", "get_routes", "get_lookup_regex", "get_method_map")
"""With one of these, a subclass of a router makes URLs of its own."""


def _register(linker: Linker, call: CallSite) -> None:
    viewset = call.argument(1, "viewset")
    if viewset and "rest_framework" in call.receiver.packages:
        basename = text_of(call.argument(2, "basename")) or HOLE
        name = None if HOLE in basename else f"{basename}-list"
        route = add_route(linker, call, text_of(call.argument(0, "prefix")), name)
        for source in (basename_hub(basename), COMPUTED_NAME) if name else ():
            linker.add(source, route, gate=request_gate(linker))
        linker.reach(route, viewset, line=call.line)
    elif viewset and (_is_handed_in(call.receiver) or "rest_framework_nested" in call.receiver.packages):
        note_routing(linker, call)


def _is_handed_in(router: Expr) -> bool:
    return type(router.record) is Parameter and "router" in router.name


def _link_file(linker: Linker) -> None:
    if linker.imports_any("rest_framework"):
        linker.add(package_hub("rest_framework"), DJANGO)


def _read_registration(reader: RouteReader, call: Expr) -> None:
    viewset = reader.given(call, 1, "viewset")
    for router in reader.instances(call.receiver, URLCONF, ROUTER_CLASSES.fullmatch) if viewset is not None else ():
        own = call.scope.members(router.subclass) if router.subclass else {}
        is_plain = router.class_name.startswith("rest_framework.") and own.keys().isdisjoint(_RESHAPING)
        for view, prefix in product(views_of(reader, viewset or call.at(UNKNOWN)), reader.strings(call, 0, "prefix")):
            if is_plain and view.is_class:
                for route in _routes_of(reader, router, view, prefix, _basename(reader, call, view)):
                    reader.add_route(router.key, call, route)
            elif view.node or not view.is_known:
                unknown = Route(prefix + GAP, (), "", view.node, "", (), "", "", 0)
                reader.add_route(router.key, call, unknown, is_known=False)


def _basename(reader: RouteReader, call: Expr, view: View) -> str:
    """By default the name of the model of its query set."""
    model = next(iter(class_value(reader, view, "queryset")), call.at(UNKNOWN))
    while model.receiver and not any(kind == Is.CLASS for kind, _ in model.inferred):
        model = model.receiver
    is_model = model.name[:1].isupper() and type(model.record) is not Call
    default = (function_name(model) or model.name).lower() if is_model else GAP
    return reader.strings(call, 2, "basename", default=default)[0]


def _routes_of(reader: RouteReader, router: Made, view: View, prefix: str, basename: str) -> Iterator[Route]:
    def setting(*names: str, default: str) -> str:
        values = (value for name in names for value in class_value(reader, view, name) if value.position != NONE)
        return next((reader.evaluator.strings(value)[0] for value in values), default)

    slash = GAP if router.is_reassigned("trailing_slash") else "/" * _is_on(reader, router, 0, "trailing_slash")
    key = setting("lookup_url_kwarg", "lookup_field", default="pk")
    lookup = f"(?P<{key}>{setting('lookup_value_regex', default='[^/.]+')})"
    if not _is_on(reader, router, 1, "use_regex_path"):
        lookup = f"<{setting('lookup_value_converter', 'lookup_value_regex', default='str')}:{key}>"
    has = handlers_of(reader, view)
    plain = [([prefix], "list", _LIST_ACTIONS | _added_actions(reader, router, 0), view)]
    plain += [([prefix, lookup], "detail", _DETAIL_ACTIONS | _added_actions(reader, router, 2), view)]
    for parts, name, actions, guarded in (*plain, *_extra_actions(reader, view, prefix, lookup)):
        pattern = ("/".join(parts) + slash).removeprefix("" if prefix else "/")
        for route in routes_to(reader, guarded, {verb: action for verb, action in actions.items() if action in has}):
            yield route._replace(pattern=pattern, name=f"{basename}-{name}")


def _is_on(reader: RouteReader, router: Made, place: int, option: str) -> bool:
    given = reader.given(router.call, place, option)
    return given is None or reader.evaluator.truth(given) is not False


def _added_actions(reader: RouteReader, router: Made, route: int) -> dict[str, str]:
    """What a subclass's constructor adds by `self.routes[0].mapping.update({...})`."""
    found: dict[str, str] = {}
    for method in router.call.scope.member(router.subclass, "__init__") if router.subclass else ():
        scope = router.call.scope.view(path_of(method))
        for call in (Expr(scope, position) for position in scope.facts.bodies[name_of(method)].calls):
            if spelled(call.callee) == f"self.routes[{route}].mapping.update":
                found |= {text_of(verb) or "": text_of(action) or "" for verb, action in call.argument(0).items}
    return found


def _extra_actions(
    reader: RouteReader, view: View, prefix: str, lookup: str
) -> Iterator[tuple[list[str], str, dict[str, str], View]]:
    """The options of `@action` take the place of the class's attributes, as those of `as_view` do."""
    scope = view.expr.scope
    decorated = {name: declaration(scope, node).decorators for name, node in scope.members(view.node).items()}
    for name, call in ((name, one) for name, written in decorated.items() for one in written if one.name == "action"):
        given, detail = reader.given(call, 0, "methods"), reader.given(call, 1, "detail")
        actions = dict.fromkeys(
            map(str.lower, ["get"] if given is None else listed_strings(reader, [given]) or []), name
        )
        for other, written in decorated.items():
            actions |= {
                one.name: other
                for one in written
                if one.receiver.name == "mapping" and one.receiver.receiver.name == name
            }
        path = reader.strings(call, 2, "url_path")[0] or name
        parts = [prefix, lookup, path] if detail and reader.evaluator.truth(detail) else [prefix, path]
        yield (
            parts,
            reader.strings(call, 3, "url_name")[0] or name.replace("_", "-"),
            actions,
            view._replace(made_by=call),
        )


_GENERIC_VIEWS = {
    "APIView": "", "GenericAPIView": "", "ListAPIView": "get", "RetrieveAPIView": "get", "CreateAPIView": "post",
    "UpdateAPIView": "put patch", "DestroyAPIView": "delete", "ListCreateAPIView": "get post",
    "RetrieveDestroyAPIView": "get delete", "RetrieveUpdateAPIView": "get put patch",
    "RetrieveUpdateDestroyAPIView": "get put patch delete",
    "ListModelMixin": "list", "RetrieveModelMixin": "retrieve", "CreateModelMixin": "create",
    "UpdateModelMixin": "update partial_update", "DestroyModelMixin": "destroy",
    "ReadOnlyModelViewSet": "list retrieve", "ModelViewSet": "list create retrieve update partial_update destroy",
    "perform_create": "create post", "perform_update": "update partial_update put patch",
    "perform_destroy": "destroy delete",
}  # fmt: skip
FRAMEWORK = Framework(
    calls={"register": _register},
    wrappers=(
        "rest_framework.decorators.api_view",
        "rest_framework.decorators.*_classes",
        "drf_spectacular.*",
        "drf_yasg.*",
    ),
    packages=("rest_framework",),
    link_file=_link_file,
    routing=Routing(URLCONF, calls={"register": _read_registration}),
    vocabulary=Vocabulary(
        view_bases=words("rest_framework.views rest_framework.generics rest_framework.viewsets"),
        payload_bases=words("rest_framework.serializers"),
        handlers=_GENERIC_VIEWS,
        method_limits={"api_view": "GET"},
        dispatchers=words("initial check_permissions get_permissions"),
        guard_attributes=words("permission_classes authentication_classes throttle_classes"),
        non_guards=words("action renderer_classes parser_classes extend_schema swagger_auto_schema"),
        domains=domains(auth="rest_framework.authentication rest_framework.permissions.BasePermission"),
    ),
)
