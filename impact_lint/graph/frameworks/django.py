"""Django: URLconfs, settings, signals, models, the admin, commands and templates."""

import re

from impact_lint.facts.records import HOLE, Kind, Op
from impact_lint.graph.atoms import Is
from impact_lint.graph.classes import Hierarchy
from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.frameworks.pytest import plugin_fixture
from impact_lint.graph.frameworks.routing import add_route
from impact_lint.graph.holders import holders_of
from impact_lint.graph.linker import Call, Linker
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, ENTRY, REQUEST, Link, attribute_hub, hub, instances_of
from impact_lint.graph.references import package_hub
from impact_lint.graph.strings import class_hub
from impact_lint.source.layout import stem_of

DJANGO = package_hub("django")
_ADMIN_SITE = hub("django", "admin")
_DATABASE = hub("django", "database")
_ANY_COMMAND = hub("command", "")
_SETTINGS_MARKS = ("INSTALLED_APPS", "ROOT_URLCONF", "MIDDLEWARE", "DATABASES")
_SETTINGS_PATH = re.compile(r"(^|/)(\w*settings\w*(/\w+)?)\.py$")
_CONVENTIONAL_TEMPLATE = re.compile(r"(/\d{3}\w*|_list|_detail|_form|_delete)\.html$|/(admin|registration|django)/")
"""Error pages, the templates of generic views and overrides of Django's own, which no code names."""
_REQUEST_SETTINGS = ("MIDDLEWARE", "ROOT_URLCONF", "WSGI_APPLICATION", "ASGI_APPLICATION")
_MODEL_SIGNALS = re.compile(r"(pre|post)_(save|delete|init)|m2m_changed")
_REQUEST_SIGNALS = re.compile(r"request_(started|finished)|got_request_exception")
_MODEL_HOOKS = (
    "save", "save_base", "delete", "clean", "clean_fields", "full_clean", "validate_*", "from_db", "refresh_from_db",
    "get_absolute_url", "natural_key", "asave", "adelete", "check", "get_*_display",
)  # fmt: skip
_AUTH_HOOKS = ("get_*", "has_*", "is_*", "*_password", "email_user", "normalize_*")
_MANAGER_HOOKS = (
    "get_queryset",
    "get_by_natural_key",
    "create*",
    "*update*",
    "delete",
    "get",
    "filter",
    "all",
    "bulk_*",
)


def _route(linker: Linker, call: Call) -> None:
    view = call.argument(1, "view")
    if not view or "django" not in linker.packages(call.callee):
        return
    found = linker.scope.expressions[view]
    if found[0] == Op.CALL and linker.scope.callee_name(found) == "include":
        return
    given = call.argument(3, "name")
    route = add_route(linker, linker.text(call.argument(0, "route")), linker.text(given) if given else "", call.line)
    linker.reach(route, view, line=call.line)
    linker.reach(route, call.argument(2, "kwargs"), line=call.line)
    if linker.resolver.definition(call.owner).kind == Kind.FUNCTION:
        # The view is put together by a function, whose locals the route cannot see.
        linker.add(route, call.owner)
    if found[0] == Op.ATTRIBUTE and found[2] == "urls":
        linker.add(route, _ADMIN_SITE)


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
    return _connect(linker, call, call.argument(0, "signal"), [call.owner])


def _connect_call(linker: Linker, call: Call) -> None:
    if receivers := linker.symbols(call.argument(0, "receiver")):
        _connect(linker, call, linker.receiver(call), receivers)


def _register(linker: Linker, call: Call) -> bool:
    """`@admin.register(Model)`, and the `@register` of a system check."""
    if "django" not in linker.packages(linker.receiver(call) or call.callee):
        return False
    if linker.resolver.definition(call.owner).kind == Kind.CLASS:
        linker.run_symbol(_ADMIN_SITE, call.owner)
    else:
        for source in (hub("command", "check"), _ANY_COMMAND, attribute_hub("run_checks")):
            linker.add(source, call.owner)
        linker.add(linker.module, call.owner, Link.AT_IMPORT)
    linker.start_at(call.owner)
    return True


def _template_tag(linker: Linker, call: Call) -> bool:
    if "django" not in linker.packages(linker.receiver(call)):
        return False
    given = linker.text(call.argument(None if call.name == "inclusion_tag" else 0, "name"))
    linker.add(attribute_hub(given or call.owner.rpartition("|")[2]), call.owner, gate=hub("django", "templates"))
    linker.start_at(call.owner)
    return True


def _call_command(linker: Linker, call: Call) -> None:
    name = linker.text(call.argument(0, "command_name"))
    linker.add(call.owner, hub("command", name) if name and HOLE not in name else _ANY_COMMAND, line=call.line)


def _user_model(linker: Linker, call: Call) -> None:
    linker.add(call.owner, attribute_hub("AUTH_USER_MODEL"), line=call.line)


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    bases = [base for base in hierarchy.external if base.startswith("django.")]
    if not bases:
        return
    instances = instances_of(node)
    linker.add(instances, DJANGO)
    if any(base.endswith(".AppConfig") for base in bases):
        linker.start_at(node)
        linker.run_symbol(DJANGO, node)
    elif any(base.endswith("TestCase") for base in bases):
        linker.add(instances, _DATABASE if any("Simple" not in base for base in bases) else DJANGO)
    elif any(base.endswith((".Model", "User")) for base in bases):
        _link_model(linker, node)


def _link_model(linker: Linker, node: str) -> None:
    """Rows reach a test through relations, by names that only the related model's definition shows."""
    linker.start_at(node)
    linker.add(instances_of(node), _DATABASE)
    name = node.rpartition("|")[2]
    for accessor in (f"{name.lower()}_set", name.lower()):
        linker.run_symbol(attribute_hub(accessor), node, Link.MAY_RUN, _DATABASE)
    for member in linker.resolver.classes.own_members(node).values():
        for expression, line in linker.resolver.definition(member).calls:
            call = linker.call(member, expression, line)
            if call.name.endswith(("ForeignKey", "OneToOneField", "ManyToManyField")):
                if related_name := linker.text(call.argument(None, "related_name")):
                    linker.run_symbol(attribute_hub(related_name), node, Link.MAY_RUN, _DATABASE)
                # Deleting the related row cascades to this one.
                linker.run_symbol(attribute_hub("delete"), node, Link.MAY_RUN, _DATABASE)
                for text in linker.texts(call.argument(0, "to")):
                    linker.add(member, class_hub(text.rpartition(".")[2]))


def _link_file(linker: Linker) -> None:
    path, top = linker.path, linker.scope.members.get("", {})
    if not path.endswith(".py"):
        linker.add(linker.module, hub("django", "templates"))
        if _CONVENTIONAL_TEMPLATE.search(path):
            linker.add(REQUEST, linker.module, Link.MAY_RUN)
        return
    if any(name in top for name in _SETTINGS_MARKS) or (_SETTINGS_PATH.search(path) and _stars_settings(linker)):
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
    if re.search(r"/(admin|models|apps|signals|templatetags/\w+)(/__init__)?\.py$", path) and linker.imports_any(
        "django"
    ):
        linker.add(DJANGO, linker.module, Link.MAY_RUN)
    if path.rpartition("/")[2] == "conftest.py" or "INSTALLED_APPS" in top:
        _link_plugin_fixtures(linker)
    for name in ("register", "default_app_config"):
        if name in top and linker.imports_any("django"):
            linker.add(linker.module, top[name], Link.KEEPS)


def _stars_settings(linker: Linker) -> bool:
    return any(entry.name == HOLE for entry in linker.facts.imports)


def _link_settings(linker: Linker, top: dict[str, str]) -> None:
    linker.add(DJANGO, linker.module, Link.MAY_RUN)
    for name, node in top.items():
        if name.isupper():
            linker.add(ENTRY, node, Link.KEEPS)
            linker.add(attribute_hub(name), node, Link.RUNS | Link.FREE)
            linker.add(REQUEST if name in _REQUEST_SETTINGS else DJANGO, node)


def _link_urlconf(linker: Linker, top: dict[str, str]) -> None:
    linker.add(ENTRY, top["urlpatterns"], Link.KEEPS)
    linker.add(ANY_ROUTE, top["urlpatterns"])
    for name in ("urlpatterns", "url_patterns"):
        linker.add(attribute_hub(name), top["urlpatterns"], Link.MAY_RUN, linker.module)
    # A request, or `reverse`, needs the list and its module; the views run only by their routes.
    linker.add(REQUEST, top["urlpatterns"], Link.NAMES)
    linker.add(attribute_hub("reverse"), top["urlpatterns"], Link.NAMES)
    linker.add(REQUEST, linker.module, Link.MAY_RUN)
    for name, node in top.items():
        if name == "app_name" or re.fullmatch(r"handler\d{3}", name):
            linker.add(ENTRY, node, Link.KEEPS)
            linker.add(REQUEST, node)


def _link_plugin_fixtures(linker: Linker) -> None:
    """pytest-django's fixtures."""
    for name in ("client", "async_client", "admin_client", "live_server"):
        linker.add(plugin_fixture(name), CLIENT)
    for name in ("db", "transactional_db", "admin_user", "admin_client", "django_user_model"):
        linker.add(plugin_fixture(name), _DATABASE)
    for name in ("client", "async_client", "rf", "async_rf", "settings", "mailoutbox"):
        linker.add(plugin_fixture(name), DJANGO)
    linker.add(_DATABASE, DJANGO)
    linker.add(REQUEST, DJANGO)


def _configure(linker: Linker, call: Call) -> None:
    """`settings.configure(...)` is a settings module in the form of a call."""
    if "INSTALLED_APPS" in call.keywords:
        for name, given in call.keywords.items():
            linker.reach(REQUEST if name in _REQUEST_SETTINGS else DJANGO, given, line=call.line)


def _reverse(linker: Linker, call: Call) -> None:
    linker.add(call.owner, attribute_hub("reverse"), line=call.line)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("path", "re_path", "url"), _route),
        **dict.fromkeys(("reverse", "reverse_lazy", "redirect", "resolve"), _reverse),
        "connect": _connect_call,
        "call_command": _call_command,
        "get_user_model": _user_model,
        "configure": _configure,
    },
    decorators={
        "receiver": _receiver,
        "register": _register,
        **dict.fromkeys(("filter", "simple_tag", "inclusion_tag", "simple_block_tag", "tag"), _template_tag),
    },
    wrappers=("django.utils.*", "django.views.*", "django.db.*", "django.test.*", "django.contrib.auth.decorators.*"),
    hooks={
        "django.*.Model": _MODEL_HOOKS,
        "django.contrib.auth.*User": _MODEL_HOOKS + _AUTH_HOOKS,
        "django.*Manager": _MANAGER_HOOKS,
        "django.*.QuerySet": _MANAGER_HOOKS,
        "django.*Choices": (),
        "django.*Error": (),
    },
    packages=("django",),
    link_class=_link_class,
    link_file=_link_file,
)
