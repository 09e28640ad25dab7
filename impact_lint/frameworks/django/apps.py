"""What Django finds in an app: the admin, checks, commands, migrations and the classes that extend its own."""

from impact_lint.frameworks.base import comes_from
from impact_lint.frameworks.django.hubs import (
    ADMIN_SITE,
    ANY_COMMAND,
    DATABASE,
    DJANGO,
    EVERY_MODEL,
    PACKAGES,
    USER_MODEL,
)
from impact_lint.frameworks.django.models import link_model
from impact_lint.frameworks.django.settings import link_settings
from impact_lint.frameworks.django.templates import GENERIC_VIEW, link_template
from impact_lint.frameworks.django.urls import BARE_VIEWS, link_bare_view, link_urlconf
from impact_lint.frameworks.pytest.fixtures import plugin_fixture
from impact_lint.frameworks.web.hubs import (
    prefix_hub,
)
from impact_lint.graph.nodes import CLIENT, REQUEST, Declares, Link, attribute_hub, hub, instances_of, name_of
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import Hierarchy
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.source.layout import folder_of, stem_of
from impact_lint.source.regex import regex
from impact_lint.syntax.records import HOLE, Kind

_DISCOVERED_PATH = regex(r"/(admin|models|apps|signals|templatetags/\w+)(/__init__)?\.py$")


def _register(linker: Linker, call: CallSite) -> bool:
    """`@admin.register(Model)`, and the `@register` of a system check."""
    if "django" not in (call.receiver or call.callee).packages:
        return False
    if linker.definition(call.owner).kind == Kind.CLASS:
        _link_admin(linker, call, call.arguments)
    else:
        for source in (hub("command", "check"), ANY_COMMAND, attribute_hub("run_checks")):
            linker.add(source, call.owner)
        linker.add(linker.module, call.owner, Link.AT_IMPORT)
    linker.start_at(call.owner)
    return comes_from(call, PACKAGES)


def _register_call(linker: Linker, call: CallSite) -> None:
    """`admin.site.register(Model, ModelAdmin)`"""
    is_statement = linker.definition(call.owner).kind == Kind.STATEMENT
    if is_statement and (Is.EXTERNAL, "django.contrib.admin.site") in call.receiver.inferred:
        _link_admin(linker, call, call.arguments[:1])
        linker.placed.add(call.owner)


def _link_admin(linker: Linker, call: CallSite, models: list[Expr]) -> None:
    """Every page asks each model's admin for its permissions. The model's own pages have its name in their URL."""
    linker.run_symbol(ADMIN_SITE, call.owner, Link.MAY_RUN)
    for source in (attribute_hub("_registry"), attribute_hub("get_model_admin"), hub("command", "check")):
        linker.add(source, ADMIN_SITE)
    for node in (node for model in models for part in linker.parts(model) for node in part.symbols):
        linker.run_symbol(prefix_hub(name_of(node).lower()), call.owner, gate=ADMIN_SITE)


def _call_command(linker: Linker, call: CallSite) -> None:
    name = text_of(call.argument(0, "command_name"))
    linker.add(call.owner, hub("command", name) if name and HOLE not in name else ANY_COMMAND, line=call.line)
    if name in ("loaddata", "dumpdata"):
        linker.add(call.owner, EVERY_MODEL, line=call.line)


def link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    bases = [base for base in hierarchy.external if base.startswith("django.")]
    if not bases:
        return
    instances = instances_of(node)
    linker.add(instances, DJANGO)
    if not set(bases).isdisjoint(BARE_VIEWS):
        link_bare_view(linker, node)
    if any(base.endswith(".AppConfig") for base in bases):
        linker.start_at(node)
        linker.run_symbol(DJANGO, node)
    elif any(base.endswith("TestCase") for base in bases):
        linker.add(instances, DATABASE if any("Simple" not in base for base in bases) else DJANGO)
        if linker.scope.member(node, "fixtures"):
            linker.add(instances, EVERY_MODEL)
    elif any(base.endswith((".Model", "User")) for base in bases):
        link_model(linker, node)
    elif any(base.startswith("django.views.generic.") for base in bases):
        linker.add(instances, GENERIC_VIEW)


def link_file(linker: Linker) -> None:
    path, top = linker.path, linker.top_level
    if path not in linker.layout.modules:
        link_template(linker)
        return
    link_settings(linker)
    if "urlpatterns" in top:
        link_urlconf(linker, top)
    if "/management/commands/" in path and "Command" in top:
        command = stem_of(path).rpartition("/")[2]
        linker.register(Declares.COMMAND, f"manage.py {command}", top["Command"], 0)
        for source in (hub("command", command), ANY_COMMAND):
            linker.run_symbol(source, top["Command"])
        linker.start_at(top["Command"])
    if "/migrations/" in path and "Migration" in top:
        linker.start_at(top["Migration"])
        linker.run_symbol(DATABASE, top["Migration"], Link.MAY_RUN)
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
    if linker.is_test or not any(map(linker.scope.file_of, marks)):
        return False
    definitions = linker.facts.definitions.values()
    statements = (
        call for one in definitions if one.kind == Kind.STATEMENT for call in linker.facts.bodies[one.name].calls
    )
    written = map(linker.expr, (*statements, *(decorator for one in definitions for decorator in one.decorators)))
    return any("register" in one.name and one.callee.packages.difference(PACKAGES) for one in written)


def _link_plugin_fixtures(linker: Linker) -> None:
    """pytest-django's fixtures."""
    for name in ("client", "async_client", "admin_client", "live_server"):
        linker.add(plugin_fixture(name), CLIENT)
    for name in ("db", "transactional_db", "admin_user", "admin_client", "django_user_model"):
        linker.add(plugin_fixture(name), DATABASE)
    for name in ("client", "async_client", "rf", "async_rf", "settings", "mailoutbox"):
        linker.add(plugin_fixture(name), DJANGO)
    for name in ("admin_user", "admin_client", "django_user_model"):
        linker.add(plugin_fixture(name), USER_MODEL)
    linker.add(DATABASE, DJANGO)
    linker.add(REQUEST, DJANGO)


CALLS = {"call_command": _call_command, "register": _register_call}
DECORATORS = {"register": _register}
