"""Django's URLconfs and views: their edges, and their routes."""

import re
from collections.abc import Iterator
from itertools import product

from impact_lint.frameworks.base import is_namesake
from impact_lint.frameworks.django.hubs import ADMIN_SITE, COMPUTED_URLCONF, PACKAGES
from impact_lint.frameworks.django.settings import hand_over, setting_read_by
from impact_lint.frameworks.django.templates import FOREIGN_VIEWS
from impact_lint.frameworks.web.hubs import (
    ADMIN_NAME,
    NAMESPACED,
    add_route,
    audience,
    mount,
    prefix_hub,
    request_gate,
)
from impact_lint.frameworks.web.views import routes_to, views_of
from impact_lint.graph.nodes import (
    ANY_ROUTE,
    ENTRY,
    REQUEST,
    Declares,
    Link,
    attribute_hub,
    hub,
    instances_of,
    is_hub,
    path_of,
)
from impact_lint.link.hooks import hook_names
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.routes.composing import Mount, Router, RouterKey
from impact_lint.link.routes.reader import RouteReader, Routing, key_of
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import GAP, text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.scope import Scope
from impact_lint.source.layout import stem_of
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Collection, Form
from impact_lint.syntax.records import HOLE, NONE, UNKNOWN, Kind

BARE_VIEWS = ("django.views.View", "django.views.generic.View", "django.views.generic.base.View")
_DISPATCHING = hub("django", "dispatch")
_PATTERN_MAKERS = ("path", "re_path", "url")
URLCONF = "django"
ROUTER_CLASSES = regex(r"rest_framework\w*\.routers\.\w+")


def _route(linker: Linker, call: CallSite) -> None:
    view = call.argument(1, "view")
    if not view or "django" not in call.callee.packages:
        return
    pattern = text_of(call.argument(0, "route"))
    if view.line and view.name == "include":
        _include(linker, call, pattern, view)
        if not is_namesake(view.callee, PACKAGES):
            return
    given = call.argument(3, "name")
    route = add_route(linker, call, pattern, text_of(given) if given else "")
    linker.reach(route, view, line=call.line)
    linker.reach(route, call.argument(2, "kwargs"), line=call.line)
    if linker.definition(call.owner).kind == Kind.FUNCTION:
        # The view is put together by a function, whose locals the route cannot see.
        linker.add(route, call.owner)
    if view.name == "urls" and not view.line:
        is_admin = "django" in view.receiver.packages
        linker.add(ADMIN_NAME if is_admin else NAMESPACED, route, gate=request_gate(linker))
        if is_admin or not view.receiver.packages:
            linker.add(route, ADMIN_SITE)


def _include(linker: Linker, call: CallSite, prefix: str | None, include: Expr) -> None:
    named = [node for part in linker.parts(include) for node, _ in linker.references.of_value(part.position)]
    is_inline = any(part.name in _PATTERN_MAKERS for part in linker.parts(include))
    mount(linker, call, prefix, [linker.module] if is_inline else [node for node in named if not is_hub(node)])
    module = text_of(include.argument(0)) or HOLE
    if HOLE not in module and all(map(is_hub, named)):
        for source in (prefix_hub(prefix), ANY_ROUTE):
            linker.add(source, FOREIGN_VIEWS, Link.MAY_RUN)


def _converter(linker: Linker, call: CallSite) -> None:
    for source in (call.owner, REQUEST, attribute_hub("reverse")):
        linker.reach(source, call.argument(0, "converter"))
        hand_over(linker, source, call.argument(0, "converter"), "django:converter")


def _as_view(linker: Linker, call: CallSite) -> None:
    linker.add(call.owner, _DISPATCHING, line=call.line)


def link_bare_view(linker: Linker, node: str) -> None:
    """Django's `View` calls its handlers when it dispatches, and not when a test merely makes one."""
    for source in (REQUEST, ANY_ROUTE, attribute_hub("dispatch"), attribute_hub("func"), attribute_hub("callback")):
        linker.add(source, _DISPATCHING)
    for name in sorted(hook_names(BARE_VIEWS[0])):
        for hook in linker.scope.lookup((Is.EXACT, node), name):
            linker.add(_DISPATCHING, hook, gate=instances_of(node))
            linker.add(instances_of(node), hook, Link.KEEPS)


def link_urlconf(linker: Linker, top: dict[str, str]) -> None:
    linker.register(Declares.ROUTING, "", top["urlpatterns"], 0)
    linker.add(ENTRY, top["urlpatterns"], Link.KEEPS)
    linker.add(ANY_ROUTE, top["urlpatterns"], gate=audience(linker))
    for name in ("urlpatterns", "url_patterns"):
        linker.add(attribute_hub(name), top["urlpatterns"], Link.MAY_RUN, linker.module)
    # A request, or `reverse`, needs the list and its module; the views run only by their routes.
    linker.add(request_gate(linker), top["urlpatterns"], Link.NAMES)
    linker.add(attribute_hub("reverse"), top["urlpatterns"], Link.NAMES)
    if audience(linker):
        # A name with no dots, or a computed one, is not otherwise followed to its module.
        for source in (attribute_hub(stem_of(linker.path).rpartition("/")[2]), COMPUTED_URLCONF):
            linker.add(source, linker.module, Link.MAY_RUN, REQUEST)
    else:
        linker.add(REQUEST, linker.module, Link.MAY_RUN)
    for name, node in top.items():
        if name == "app_name" or re.fullmatch(r"handler\d{3}", name):
            linker.add(ENTRY, node, Link.KEEPS)
            linker.add(request_gate(linker), node)


def _reverse(linker: Linker, call: CallSite) -> None:
    if call.arguments or call.keywords.keys() - {"strict"}:
        linker.add(call.owner, attribute_hub("reverse"), line=call.line)


def _read_root(reader: RouteReader, scope: Scope, setting: str) -> None:
    application = Router((URLCONF, setting), is_application=True)
    for value in reader.evaluator.assigned(Expr(scope, UNKNOWN), setting):
        for node in _urlconfs(reader, value):
            reader.add(application, Mount(application.key, (URLCONF, node), ""))


def _read_urlconf(reader: RouteReader, scope: Scope, urlpatterns: str) -> None:
    for value in list(reader.evaluator.assigned(Expr(scope, UNKNOWN), urlpatterns)):
        _read_patterns(reader, (URLCONF, urlpatterns), value)


def _urlconfs(reader: RouteReader, module: Expr) -> list[str]:
    """The `urlpatterns` of a module, or of the one that a string names."""
    found = [atom for value in reader.evaluator.values(module) for atom in value.inferred]
    found += [
        atom for name in reader.evaluator.strings(module) if GAP not in name for atom in module.scope.follow(name)
    ]
    exported = (module.scope.exported(stem, "urlpatterns") for kind, stem in found if kind == Is.MODULE)
    return [node for value in exported for kind, node in value if kind == Is.SYMBOL]


def _read_patterns(reader: RouteReader, urlconf: RouterKey, patterns: Expr, site: Expr | None = None) -> None:
    """`site` is the call that includes them."""
    for entry in reader.evaluator.entries(patterns) if reader.enter(urlconf, patterns) else ():
        _read_entry(reader, urlconf, entry.expr, site or patterns)


def _read_entry(reader: RouteReader, urlconf: RouterKey, entry: Expr, site: Expr) -> None:
    reader.evaluator.renew()
    for value in reader.evaluator.values(entry):
        if value.line and reader.evaluator.is_skipped(value, value.line):
            continue
        if value.line and value.name in _PATTERN_MAKERS:
            _read_pattern(reader, urlconf, value)
        elif value.name == "format_suffix_patterns":
            _read_patterns(reader, urlconf, value.argument(0), value)
        elif value.name == "i18n_patterns":
            is_prefixed = not value.argument(None, "prefix_default_language").is_false
            reader.add(Mount(urlconf, key := key_of(URLCONF, value), "<language>/" * is_prefixed))
            for inner in reader.evaluator.listed(value.arguments):
                _read_entry(reader, key, inner.expr, value)
        elif routers := reader.instances(value.receiver, URLCONF, ROUTER_CLASSES.fullmatch):
            reader.add(*(Mount(urlconf, router.key, "") for router in routers))
        elif not value.callee.external and value.position != NONE:
            reader.add_unknown(urlconf, value if value.line else site)


def _read_pattern(reader: RouteReader, urlconf: RouterKey, call: Expr) -> None:
    patterns = reader.strings(call, 0, "route")
    patterns = patterns if call.name == "path" else [one.removeprefix("^").removesuffix("$") for one in patterns]
    target = reader.given(call, 1, "view") or call.at(UNKNOWN)
    for value in reader.evaluator.values(target, through_calls=False):
        if value.name in ("include", "urls") or type(value.record) is Collection:
            for (child, namespace), prefix in product(_included(reader, call, value), patterns):
                reader.add(Mount(urlconf, child, prefix, namespace and f"{namespace}:", (), reader.condition(call)))
            continue
        for view in views_of(reader, value):
            given = view.made_by.argument(0, "actions").items if view.made_by else []
            actions = {text_of(method) or "": text_of(action) or "" for method, action in given}
            names, routes = reader.strings(call, 3, "name"), list(routes_to(reader, view, actions or None))
            for pattern, name, route in product(patterns, names, routes):
                reader.add_route(urlconf, call, route._replace(pattern=pattern, name=name), is_known=view.is_known)


def _included(reader: RouteReader, call: Expr, include: Expr) -> Iterator[tuple[RouterKey, str]]:
    """What `include(...)` gives, or a tuple like its result: each list of patterns, with its namespace."""
    is_call = include.name == "include"
    given = (reader.given(include, 0, "arg") or include.at(UNKNOWN)) if is_call else include
    namespace = reader.strings(include, 1, "namespace")[0] if is_call else ""
    for value in reader.evaluator.values(given):
        if type(value.record) is Collection and value.record.form == Form.TUPLE and _is_pair(reader, value):
            value, *names = value.entries
            namespace = namespace or reader.evaluator.strings(names[-1])[0]
        modules = _urlconfs(reader, value)
        for node in modules:
            app_names = call.scope.exported(stem_of(path_of(node)), "app_name")
            own = [text_of(declaration(call.scope, name).value) or GAP for kind, name in app_names if kind == Is.SYMBOL]
            yield (URLCONF, node), namespace or "".join(own[:1])
        if not modules and GAP in "".join(reader.evaluator.strings(value)):
            _read_patterns(reader, key := (*key_of(URLCONF, call), value.key), value, call)
            yield key, namespace


def _is_pair(reader: RouteReader, listed: Expr) -> bool:
    return len(listed.entries) > 1 and GAP not in "".join(reader.evaluator.strings(listed.entries[-1]))


CALLS = {
    **dict.fromkeys(_PATTERN_MAKERS, _route),
    **dict.fromkeys(("reverse", "reverse_lazy", "redirect", "resolve"), _reverse),
    "as_view": _as_view,
    "register_converter": _converter,
}
ROUTING = Routing(
    URLCONF, variables={"ROOT_URLCONF": _read_root, "urlpatterns": _read_urlconf}, setting_read_by=setting_read_by
)
