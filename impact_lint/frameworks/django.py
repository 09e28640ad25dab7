"""Django: URLconfs, settings, signals, models, the admin and commands."""

import re

from impact_lint.frameworks.base import Framework, comes_from, is_namesake
from impact_lint.frameworks.django_templates import FOREIGN_VIEWS, GENERIC_VIEW, generic_view_hub
from impact_lint.frameworks.hooks import hook_names
from impact_lint.frameworks.pytest import plugin_fixture
from impact_lint.frameworks.routing import (
    ADMIN_NAME,
    NAMESPACED,
    add_route,
    audience,
    mount,
    prefix_hub,
    request_gate,
)
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, ENTRY, REQUEST, Link, attribute_hub, hub, instances_of, is_hub
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import Call, Linker
from impact_lint.link.references import package_hub
from impact_lint.link.strings import class_hub
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import Hierarchy
from impact_lint.source.layout import folder_of, stem_of
from impact_lint.syntax.records import HOLE, Kind, Op, Use

DJANGO = package_hub("django")
_PACKAGES = ("django",)
_ADMIN_SITE = hub("django", "admin")
_DATABASE = hub("django", "database")
_COMPUTED_URLCONF = hub("django", "computed URLconf")
_USER_MODEL = hub("django", "user model")
_EVERY_MODEL = hub("django", "every model")
_ANY_COMMAND = hub("command", "")
SETTINGS_MARKS = ("INSTALLED_APPS", "ROOT_URLCONF", "MIDDLEWARE", "DATABASES")
_BARE_VIEWS = ("django.views.View", "django.views.generic.View", "django.views.generic.base.View")
_DISPATCHING = hub("django", "dispatch")
_SETTINGS_PATH = re.compile(r"(^|/)(\w*settings\w*(/\w+)?)\.py$")
_DISCOVERED_PATH = re.compile(r"/(admin|models|apps|signals|templatetags/\w+)(/__init__)?\.py$")
_REQUEST_SETTINGS = ("MIDDLEWARE", "ROOT_URLCONF", "WSGI_APPLICATION", "ASGI_APPLICATION")
_MODEL_SIGNALS = re.compile(r"(pre|post)_(save|delete|init)|m2m_changed")
_REQUEST_SIGNALS = re.compile(r"request_(started|finished)|got_request_exception")
_ROLES = {
    "MIDDLEWARE": "django:middleware",
    "AUTHENTICATION_BACKENDS": "django:backend",
    "DATABASE_ROUTERS": "django:router",
    "AUTH_PASSWORD_VALIDATORS": "django:validator",
    "LOGGING": "logging:filter-or-formatter",
}
"""The hook list of the classes that each setting names."""


def _route(linker: Linker, call: Call) -> None:
    view = call.argument(1, "view")
    if not view or "django" not in linker.packages(call.callee):
        return
    found, pattern = linker.scope.expressions[view], linker.text(call.argument(0, "route"))
    if found[0] == Op.CALL and linker.scope.callee_name(found) == "include":
        _include(linker, pattern, view)
        if not is_namesake(linker, found[1], _PACKAGES):
            return
    given = call.argument(3, "name")
    route = add_route(linker, pattern, linker.text(given) if given else "", call.line)
    linker.reach(route, view, line=call.line)
    linker.reach(route, call.argument(2, "kwargs"), line=call.line)
    if linker.resolver.definition(call.owner).kind == Kind.FUNCTION:
        # The view is put together by a function, whose locals the route cannot see.
        linker.add(route, call.owner)
    if found[0] == Op.ATTRIBUTE and found[2] == "urls":
        is_admin = "django" in linker.packages(found[1])
        linker.add(ADMIN_NAME if is_admin else NAMESPACED, route, gate=request_gate(linker))
        if is_admin or not linker.packages(found[1]):
            linker.add(route, _ADMIN_SITE)


def _include(linker: Linker, prefix: str | None, call: int) -> None:
    named = [node for part in linker.parts(call) for node, _ in linker.references.of_value(part)]
    mount(linker, prefix, [node for node in named if not is_hub(node)])
    module = linker.text(linker.call("", call, 0).argument(0)) or HOLE
    if HOLE not in module and all(map(is_hub, named)):
        for source in (prefix_hub(prefix), ANY_ROUTE):
            linker.add(source, FOREIGN_VIEWS, Link.MAY_RUN)


def _hand_over(linker: Linker, source: str, expression: int, role: str) -> None:
    """Django calls the methods of middleware, backends and converters by name, whatever they inherit from."""
    for part in linker.parts(expression):
        for target, _ in linker.references.of_value(part):
            if target.endswith("()"):
                linker.scope.note_every_member(node := target.removesuffix("()"))
                for name, member in linker.resolver.classes.members(node).items():
                    if name in hook_names(role):
                        linker.add(source, member, gate=target)


def _converter(linker: Linker, call: Call) -> None:
    for source in (call.owner, REQUEST, attribute_hub("reverse")):
        linker.reach(source, call.argument(0, "converter"))
        _hand_over(linker, source, call.argument(0, "converter"), "django:converter")


def _connect(linker: Linker, call: Call, signals: int, receivers: list[str]) -> bool:
    """A receiver runs where its signal is sent: by the project's code, or by Django."""
    if call.owner != receivers[0] and linker.is_test and linker.resolver.definition(call.owner).kind == Kind.FUNCTION:
        return False
    sources = []
    for signal in linker.parts(signals):
        sources += holders_of(linker, signal)
        for kind, dotted in linker.scope.denote(signal):
            if kind == Is.EXTERNAL and dotted.startswith("django."):
                sources += _senders(linker, dotted.rpartition(".")[2], call.argument(None, "sender"))
    for receiver in receivers if sources else ():
        linker.start_at(receiver)
        for source in sources:
            linker.add(source, receiver, line=call.line)
    return bool(sources)


def _senders(linker: Linker, signal: str, sender: int) -> list[str]:
    if _REQUEST_SIGNALS.fullmatch(signal):
        return [REQUEST]
    if not _MODEL_SIGNALS.fullmatch(signal):
        return [DJANGO]
    models = [node for kind, node in linker.scope.value(sender) if kind == Is.CLASS]
    return list(map(instances_of, models)) or [_DATABASE]


def _receiver(linker: Linker, call: Call) -> bool:
    return _connect(linker, call, call.argument(0, "signal"), [call.owner]) and comes_from(linker, call, _PACKAGES)


def _connect_call(linker: Linker, call: Call) -> None:
    receivers = linker.symbols(call.argument(0, "receiver"))
    if receivers and _connect(linker, call, linker.receiver(call), receivers):
        linker.placed.add(call.owner)


def _register(linker: Linker, call: Call) -> bool:
    """`@admin.register(Model)`, and the `@register` of a system check."""
    if "django" not in linker.packages(linker.receiver(call) or call.callee):
        return False
    if linker.resolver.definition(call.owner).kind == Kind.CLASS:
        _link_admin(linker, call, call.arguments)
    else:
        for source in (hub("command", "check"), _ANY_COMMAND, attribute_hub("run_checks")):
            linker.add(source, call.owner)
        linker.add(linker.module, call.owner, Link.AT_IMPORT)
    linker.start_at(call.owner)
    return comes_from(linker, call, _PACKAGES)


def _register_call(linker: Linker, call: Call) -> None:
    """`admin.site.register(Model, ModelAdmin)`"""
    is_statement = linker.resolver.definition(call.owner).kind == Kind.STATEMENT
    if is_statement and (Is.EXTERNAL, "django.contrib.admin.site") in linker.scope.value(linker.receiver(call)):
        _link_admin(linker, call, call.arguments[:1])
        linker.placed.add(call.owner)


def _link_admin(linker: Linker, call: Call, models: tuple[int, ...]) -> None:
    """Every page asks each model's admin for its permissions. The model's own pages have its name in their URL."""
    linker.run_symbol(_ADMIN_SITE, call.owner, Link.MAY_RUN)
    for source in (attribute_hub("_registry"), attribute_hub("get_model_admin"), hub("command", "check")):
        linker.add(source, _ADMIN_SITE)
    for node in (node for model in models for part in linker.parts(model) for node in linker.symbols(part)):
        linker.run_symbol(prefix_hub(node.rpartition("|")[2].lower()), call.owner, gate=_ADMIN_SITE)


def _call_command(linker: Linker, call: Call) -> None:
    name = linker.text(call.argument(0, "command_name"))
    linker.add(call.owner, hub("command", name) if name and HOLE not in name else _ANY_COMMAND, line=call.line)
    if name in ("loaddata", "dumpdata"):
        linker.add(call.owner, _EVERY_MODEL, line=call.line)


def _user_model(linker: Linker, call: Call) -> None:
    linker.add(call.owner, attribute_hub("AUTH_USER_MODEL"), line=call.line)
    linker.add(call.owner, _USER_MODEL, line=call.line)


def _model_hub(label: str) -> str:
    return hub("model", label.rpartition(".")[2].lower())


def _get_model(linker: Linker, call: Call) -> None:
    label = linker.text(call.argument(1, "model_name") or call.argument(0, "app_label")) or HOLE
    linker.add(call.owner, _EVERY_MODEL if HOLE in label else _model_hub(label), line=call.line)


def _as_view(linker: Linker, call: Call) -> None:
    linker.add(call.owner, _DISPATCHING, line=call.line)


def _link_bare_view(linker: Linker, node: str) -> None:
    """Django's `View` calls its handlers when it dispatches, and not when a test merely makes one."""
    for source in (REQUEST, ANY_ROUTE, attribute_hub("dispatch"), attribute_hub("func"), attribute_hub("callback")):
        linker.add(source, _DISPATCHING)
    for name in sorted(hook_names(_BARE_VIEWS[0])):
        for hook in linker.scope.lookup((Is.EXACT, node), name):
            linker.add(_DISPATCHING, hook, gate=instances_of(node))
            linker.add(instances_of(node), hook, Link.KEEPS)


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    bases = [base for base in hierarchy.external if base.startswith("django.")]
    if not bases:
        return
    instances = instances_of(node)
    linker.add(instances, DJANGO)
    if not set(bases).isdisjoint(_BARE_VIEWS):
        _link_bare_view(linker, node)
    if any(base.endswith(".AppConfig") for base in bases):
        linker.start_at(node)
        linker.run_symbol(DJANGO, node)
    elif any(base.endswith("TestCase") for base in bases):
        linker.add(instances, _DATABASE if any("Simple" not in base for base in bases) else DJANGO)
        linker.scope.reads.add("fixtures")
        if linker.resolver.classes.lookup(node, "fixtures"):
            linker.add(instances, _EVERY_MODEL)
    elif any(base.endswith((".Model", "User")) for base in bases):
        _link_model(linker, node)
    elif any(base.startswith("django.views.generic.") for base in bases):
        linker.add(instances, GENERIC_VIEW)


def _link_model(linker: Linker, node: str) -> None:
    """Rows reach a test through relations, by names that only the related model's definition shows."""
    linker.start_at(node)
    linker.add(instances_of(node), _DATABASE)
    name = node.rpartition("|")[2]
    linker.add(instances_of(node), generic_view_hub(name.lower()), gate=GENERIC_VIEW)
    linker.run_symbol(_model_hub(name), node)
    linker.run_symbol(_EVERY_MODEL, node, Link.MAY_RUN)
    for accessor in (f"{name.lower()}_set", name.lower()):
        linker.run_symbol(attribute_hub(accessor), node, Link.MAY_RUN, _DATABASE)
    for member in linker.resolver.classes.own_members(node).values():
        for expression, line in linker.resolver.definition(member).calls:
            call = linker.call(member, expression, line)
            if call.name.endswith(("ForeignKey", "OneToOneField", "ManyToManyField")):
                if related_name := linker.text(call.argument(None, "related_name")):
                    related_name = related_name.replace("%(class)s", name.lower())
                    linker.run_symbol(attribute_hub(related_name), node, Link.MAY_RUN, _DATABASE)
                # Deleting the related row cascades to this one.
                linker.run_symbol(attribute_hub("delete"), node, Link.MAY_RUN, _DATABASE)
                for text in linker.texts(call.argument(0, "to")):
                    linker.add(member, class_hub(text.rpartition(".")[2]))


def _link_file(linker: Linker) -> None:
    path, top = linker.path, linker.scope.members.get("", {})
    if path not in linker.layout.modules:
        return
    if any(name in top for name in SETTINGS_MARKS) or (_SETTINGS_PATH.search(path) and _stars_settings(linker)):
        _link_settings(linker, top)
    if "urlpatterns" in top:
        _link_urlconf(linker, top)
    if "/management/commands/" in path and "Command" in top:
        for source in (hub("command", stem_of(path).rpartition("/")[2]), _ANY_COMMAND):
            linker.run_symbol(source, top["Command"])
        linker.start_at(top["Command"])
    if "/migrations/" in path and "Migration" in top:
        linker.start_at(top["Migration"])
        linker.run_symbol(_DATABASE, top["Migration"], Link.MAY_RUN)
    if path.endswith(("wsgi.py", "asgi.py")) and "application" in top:
        linker.start_at(top["application"])
    if (_DISCOVERED_PATH.search(path) and linker.imports_any("django")) or _is_discovered_by_library(linker):
        linker.add(DJANGO, linker.module, Link.MAY_RUN)
    if path.rpartition("/")[2] == "conftest.py" or "INSTALLED_APPS" in top:
        _link_plugin_fixtures(linker)
    for name in ("register", "default_app_config"):
        if name in top and linker.imports_any("django"):
            linker.add(linker.module, top[name], Link.KEEPS)


def _is_discovered_by_library(linker: Linker) -> bool:
    """`autodiscover_modules` imports a module of some name from every app, such as `wagtail_hooks`, to register it."""
    stem = stem_of(linker.path)
    marks = [folder_of(stem) + name for name in ("apps", "models")]
    linker.scope.reads.update(marks)
    if linker.is_test or not any(map(linker.layout.file_of, marks)):
        return False
    scope, definitions = linker.scope, linker.facts.definitions.values()
    statements = (call for found in definitions if found.kind == Kind.STATEMENT for call, _ in found.calls)
    for expression in (*statements, *(decorator for found in definitions for decorator in found.decorators)):
        found = scope.expressions[expression]
        callee = found[1] if found[0] == Op.CALL else expression
        if "register" in str(scope.expressions[callee][-1]) and set(linker.packages(callee)) - set(_PACKAGES):
            return True
    return False


def _stars_settings(linker: Linker) -> bool:
    return any(entry.name == HOLE for entry in linker.facts.imports)


def _link_settings(linker: Linker, top: dict[str, str]) -> None:
    if (urlconf := linker.facts.definitions.get("ROOT_URLCONF")) and HOLE in (linker.text(urlconf.value) or HOLE):
        linker.add(DJANGO, _COMPUTED_URLCONF)
    if user := linker.facts.definitions.get("AUTH_USER_MODEL"):
        linker.add(_USER_MODEL, _model_hub(linker.text(user.value) or HOLE))
    linker.add(DJANGO, linker.module, Link.MAY_RUN)
    for name, node in top.items():
        if name.isupper():
            linker.add(ENTRY, node, Link.KEEPS)
            linker.add(attribute_hub(name), node, Link.RUNS | Link.FREE)
            linker.add(REQUEST if name in _REQUEST_SETTINGS else DJANGO, node)
            for use in linker.resolver.definition(node).uses if name in _ROLES else ():
                _hand_over(linker, node, use // Use.COUNT, _ROLES[name])


def _link_urlconf(linker: Linker, top: dict[str, str]) -> None:
    linker.add(ENTRY, top["urlpatterns"], Link.KEEPS)
    linker.add(ANY_ROUTE, top["urlpatterns"], gate=audience(linker))
    for name in ("urlpatterns", "url_patterns"):
        linker.add(attribute_hub(name), top["urlpatterns"], Link.MAY_RUN, linker.module)
    # A request, or `reverse`, needs the list and its module; the views run only by their routes.
    linker.add(request_gate(linker), top["urlpatterns"], Link.NAMES)
    linker.add(attribute_hub("reverse"), top["urlpatterns"], Link.NAMES)
    if audience(linker):
        # A name with no dots, or a computed one, is not otherwise followed to its module.
        for source in (attribute_hub(stem_of(linker.path).rpartition("/")[2]), _COMPUTED_URLCONF):
            linker.add(source, linker.module, Link.MAY_RUN, REQUEST)
    else:
        linker.add(REQUEST, linker.module, Link.MAY_RUN)
    for name, node in top.items():
        if name == "app_name" or re.fullmatch(r"handler\d{3}", name):
            linker.add(ENTRY, node, Link.KEEPS)
            linker.add(request_gate(linker), node)


def _link_plugin_fixtures(linker: Linker) -> None:
    """pytest-django's fixtures."""
    for name in ("client", "async_client", "admin_client", "live_server"):
        linker.add(plugin_fixture(name), CLIENT)
    for name in ("db", "transactional_db", "admin_user", "admin_client", "django_user_model"):
        linker.add(plugin_fixture(name), _DATABASE)
    for name in ("client", "async_client", "rf", "async_rf", "settings", "mailoutbox"):
        linker.add(plugin_fixture(name), DJANGO)
    for name in ("admin_user", "admin_client", "django_user_model"):
        linker.add(plugin_fixture(name), _USER_MODEL)
    linker.add(_DATABASE, DJANGO)
    linker.add(REQUEST, DJANGO)


def _configure(linker: Linker, call: Call) -> None:
    """`settings.configure(...)` is a settings module in the form of a call."""
    if "INSTALLED_APPS" in call.keywords:
        for name, given in call.keywords.items():
            linker.reach(REQUEST if name in _REQUEST_SETTINGS else DJANGO, given, line=call.line)
        _override_settings(linker, call, DJANGO)


def _override_settings(linker: Linker, call: Call, source: str = "") -> None:
    urlconf = call.argument(None, "ROOT_URLCONF")
    is_own = linker.scope.expressions[urlconf] == (Op.GLOBAL, "__name__")
    if "ROOT_URLCONF" in call.keywords and not is_own and HOLE in (linker.text(urlconf) or HOLE):
        linker.add(source or call.owner, _COMPUTED_URLCONF)
    for name in filter(call.keywords.__contains__, _ROLES):
        _hand_over(linker, source or call.owner, call.keywords[name], _ROLES[name])


def _reverse(linker: Linker, call: Call) -> None:
    linker.add(call.owner, attribute_hub("reverse"), line=call.line)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("path", "re_path", "url"), _route),
        **dict.fromkeys(("reverse", "reverse_lazy", "redirect", "resolve"), _reverse),
        "connect": _connect_call,
        "as_view": _as_view,
        "call_command": _call_command,
        "get_user_model": _user_model,
        **dict.fromkeys(("get_model", "get_models"), _get_model),
        "configure": _configure,
        "register": _register_call,
        "register_converter": _converter,
        **dict.fromkeys(("override_settings", "modify_settings", "settings"), _override_settings),
    },
    decorators={
        "receiver": _receiver,
        "register": _register,
    },
    wrappers=("django.utils.*", "django.views.*", "django.db.*", "django.test.*", "django.contrib.auth.decorators.*"),
    plain_bases=_BARE_VIEWS,
    packages=("django",),
    link_class=_link_class,
    link_file=_link_file,
)
