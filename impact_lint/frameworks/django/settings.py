"""Django's settings: in a module, in `configure`, and overridden by a test."""

from impact_lint.frameworks.django.hubs import COMPUTED_URLCONF, DJANGO, USER_MODEL, model_hub
from impact_lint.graph.nodes import ENTRY, REQUEST, Declares, Link, attribute_hub, is_instances, without_instances
from impact_lint.link.hooks import hook_names
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.source.regex import regex
from impact_lint.syntax.records import HOLE

SETTINGS_MARKS = ("INSTALLED_APPS", "ROOT_URLCONF", "MIDDLEWARE", "DATABASES")
_SETTINGS_PATH = regex(r"(^|/)(\w*settings\w*(/\w+)?)\.py$")
_REQUEST_SETTINGS = ("MIDDLEWARE", "ROOT_URLCONF", "WSGI_APPLICATION", "ASGI_APPLICATION")
_ROLES = {
    "MIDDLEWARE": "django:middleware",
    "AUTHENTICATION_BACKENDS": "django:backend",
    "DATABASE_ROUTERS": "django:router",
    "AUTH_PASSWORD_VALIDATORS": "django:validator",
    "LOGGING": "logging:filter-or-formatter",
}
"""The hook list of the classes that each setting names."""


def hand_over(linker: Linker, source: str, given: Expr, role: str) -> None:
    """Django calls the methods of middleware, backends and converters by name, whatever they inherit from."""
    for part in linker.parts(given):
        for target, _ in linker.references.of_value(part.position):
            if is_instances(target):
                for name, member in linker.scope.members(without_instances(target)).items():
                    if name in hook_names(role):
                        linker.add(source, member, gate=target)


def link_settings(linker: Linker) -> None:
    top = linker.top_level
    if top.keys().isdisjoint(SETTINGS_MARKS) and not (linker.facts.star_imports and _SETTINGS_PATH.search(linker.path)):
        return
    if (urlconf := linker.facts.definitions.get("ROOT_URLCONF")) and HOLE in (
        text_of(linker.expr(urlconf.value)) or HOLE
    ):
        linker.add(DJANGO, COMPUTED_URLCONF)
    if user := linker.facts.definitions.get("AUTH_USER_MODEL"):
        linker.add(USER_MODEL, model_hub(text_of(linker.expr(user.value)) or HOLE))
    linker.add(DJANGO, linker.module, Link.MAY_RUN)
    for name, node in top.items():
        if name.isupper():
            linker.add(ENTRY, node, Link.KEEPS)
            linker.add(attribute_hub(name), node, Link.RUNS | Link.FREE)
            linker.add(REQUEST if name in _REQUEST_SETTINGS else DJANGO, node)
            linker.register(Declares.ROUTING if name == "ROOT_URLCONF" else Declares.SETTING, name, node, 0)
            for used, _ in linker.used(node) if name in _ROLES else ():
                hand_over(linker, node, used, _ROLES[name])


def _configure(linker: Linker, call: CallSite) -> None:
    """`settings.configure(...)` is a settings module in the form of a call."""
    if "INSTALLED_APPS" in call.keywords:
        for name, given in call.keywords.items():
            linker.reach(REQUEST if name in _REQUEST_SETTINGS else DJANGO, given, line=call.line)
        _override_settings(linker, call, DJANGO)


def _override_settings(linker: Linker, call: CallSite, source: str = "") -> None:
    urlconf = call.argument(None, "ROOT_URLCONF")
    if "ROOT_URLCONF" in call.keywords and HOLE in (text_of(urlconf) or HOLE):
        linker.add(source or call.owner, COMPUTED_URLCONF)
    for name in filter(call.keywords.__contains__, _ROLES):
        hand_over(linker, source or call.owner, call.keywords[name], _ROLES[name])


def setting_read_by(expr: Expr) -> str | None:
    return expr.name if expr.receiver.external == "django.conf.settings" else None


CALLS = {
    "configure": _configure,
    **dict.fromkeys(("override_settings", "modify_settings", "settings"), _override_settings),
}
