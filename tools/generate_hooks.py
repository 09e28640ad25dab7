"""Writes the hook lists from the frameworks' own classes and source.

    python tools/generate_hooks.py

It needs `uv`, and each Python of `ENVIRONMENTS` on the path. The lists are the union over all of them.
"""

import abc
import ast
import importlib
import inspect
import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

OUTPUT = Path(__file__).parent.parent / "impact_lint/link/hook_lists.py"
ENVIRONMENTS = (
    "3.11 django==3.2.* djangorestframework==3.12.* pydantic==1.* sqlalchemy==1.4.* sqlmodel==0.0.11 msgspec==0.18.*",
    "3.12 django==4.2.* djangorestframework==3.14.* pydantic==2.5.* pydantic-settings==2.1.* sqlalchemy==2.0.*",
    "3.13 django==5.2.* djangorestframework==3.16.* typing-extensions",
    "3.14 django djangorestframework pydantic pydantic-settings sqlalchemy sqlmodel msgspec",
)


class Family(NamedTuple):
    """Classes that a framework treats alike. List none whose methods it finds by names that cannot be told."""

    modules: str = ""
    """Where projects import the classes from."""
    root: str = "builtins.object"
    """The classes are this one and those below it."""
    role: str = ""
    """The name of a list for classes that need no base."""
    like: str = ""
    """Classes whose interface other code expects of all of them."""
    callers: str = ""
    """The modules and packages that use their instances."""
    receivers: str = ""
    """A pattern of the names by which those hold an instance."""
    computed: str = ""
    """Patterns of the names that are put together at run time."""


_MODEL_MODULES = "django.db.models django.db.models.base"
_AUTH_MODULES = "django.contrib.auth.models django.contrib.auth.base_user"
_TEST_RUNNERS = "unittest.suite unittest.loader unittest.result unittest.runner"
_TEST_RECEIVERS = "test|testCaseClass|currentClass|previousClass"
FAMILIES = (
    Family("abc builtins collections collections.abc contextlib enum json json.decoder json.encoder threading"),
    Family("types", "types.SimpleNamespace"),
    Family("typing typing_extensions", "collections.abc.Iterable"),
    Family("ast", "ast.NodeVisitor", computed="visit_*"),
    Family(
        "unittest unittest.case unittest.async_case",
        "unittest.TestCase",
        callers=_TEST_RUNNERS,
        receivers=_TEST_RECEIVERS,
    ),
    Family(
        "django.test django.test.testcases django.contrib.staticfiles.testing rest_framework.test",
        "django.test.SimpleTestCase",
        callers=f"{_TEST_RUNNERS} django.test",
        receivers=_TEST_RECEIVERS,
    ),
    Family(
        f"{_MODEL_MODULES} {_AUTH_MODULES}",
        "django.db.models.Model",
        callers="django.core.serializers django.contrib.admin.options django.contrib.contenttypes.views "
        "django.contrib.sessions django.contrib.sitemaps django.contrib.syndication django.db.models.deletion "
        "django.db.models.query django.forms.models django.shortcuts django.views.generic",
        receivers=r"(\w+_)?(obj|object|instance)|[mM]odel|to|item",
        computed="get_*_display get_next_by_* get_previous_by_* get_*_order set_*_order",
    ),
    *(
        Family(
            _AUTH_MODULES,
            f"django.contrib.auth.models.{name}",
            like="django.contrib.auth.models.AbstractUser",
            callers="django.contrib django.test rest_framework",
            receivers="user(_cache)?|UserModel",
        )
        for name in ("AbstractBaseUser", "PermissionsMixin")
    ),
    Family(
        f"{_MODEL_MODULES} django.db.models.manager {_AUTH_MODULES} django.contrib.sites.managers",
        "django.db.models.manager.BaseManager",
        like="django.contrib.auth.models.UserManager",
        callers="django",
        receivers=r"\w*manager|objects",
    ),
    Family(
        f"{_MODEL_MODULES} django.db.models.query",
        "django.db.models.QuerySet",
        callers="django.db.models django.core.paginator django.contrib.admin django.views.generic",
        receivers=r"\w*(queryset|qs)",
    ),
    Family(f"{_MODEL_MODULES} django.db.models.enums", "django.db.models.Choices"),
    Family(
        "django.core.exceptions django.core.management django.core.management.base django.db django.db.utils "
        "django.db.models django.forms django.http django.template django.urls",
        "builtins.Exception",
    ),
    Family("django.views", "django.views.View"),
    Family(
        role="django:middleware",
        callers="django.core.handlers django.utils.decorators",
        receivers="middleware|mw_instance",
    ),
    Family(
        role="django:backend",
        like="django.contrib.auth.backends.BaseBackend",
        callers="django.contrib.auth django.test.client",
        receivers="backend",
    ),
    Family(role="django:router", like="django.db.utils.ConnectionRouter"),
    Family(role="django:validator", callers="django.contrib.auth.password_validation", receivers="validator"),
    Family(role="django:converter", callers="django.urls", receivers="converters?"),
    Family(role="logging:filter-or-formatter", like="logging.Filter logging.Formatter"),
    Family(
        "pydantic pydantic.main pydantic.generics pydantic.root_model pydantic.env_settings pydantic_settings "
        "pydantic_settings.main sqlmodel sqlmodel.main",
        "pydantic.BaseModel",
    ),
    Family("pydantic.v1 pydantic.v1.main pydantic.v1.generics", "pydantic.v1.BaseModel"),
    Family("msgspec", "msgspec.Struct"),
    *(
        Family(
            "sqlalchemy.orm sqlalchemy.orm.decl_api",
            f"sqlalchemy.orm.{name}",
            callers="sqlalchemy.orm.decl_api sqlalchemy.orm.decl_base",
            receivers="cls_?",
        )
        for name in ("DeclarativeBase", "DeclarativeBaseNoMeta")
    ),
)
_MADE_BY_FUNCTIONS = {"NamedTuple": tuple, "TypedDict": dict}
_PROBES = ("getattr", "hasattr")
_TEMPLATE_LOOKUP = re.compile(r"(\w+)\.(?=(\w+))")


def load(dotted: str) -> Any:
    """None for what this environment lacks."""
    with suppress(ImportError):
        return importlib.import_module(dotted)
    module, _, name = dotted.rpartition(".")
    with suppress(ImportError):
        return getattr(load(module), name, None) if module else None
    return None


def last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        return last_name(node.func)
    if isinstance(node, ast.Subscript):
        return last_name(node.value)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def lookups(source: str) -> Iterator[tuple[str, str]]:
    """The receiver and name of each attribute that the code reads."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield last_name(node.value), node.attr
        elif isinstance(node, ast.Call) and last_name(node) in _PROBES and len(node.args) > 1:
            receiver, name = node.args[:2]
            if isinstance(name, ast.Constant):
                yield last_name(receiver), str(name.value)


@cache
def lookups_in(module: str) -> set[tuple[str, str]]:
    """In a module, or in all the code and templates of a package."""
    if (loaded := load(module)) is None:
        return set()
    file = Path(loaded.__file__)
    if file.name != "__init__.py":
        return set(lookups(file.read_text(encoding="utf-8")))
    found: set[tuple[str, str]] = set()
    for path in file.parent.rglob("*"):
        if path.suffix in (".py", ".html"):
            text = path.read_text(encoding="utf-8")
            found.update(lookups(text) if path.suffix == ".py" else _TEMPLATE_LOOKUP.findall(text))
    return found


@cache
def own_names(cls: type) -> set[str]:
    """What the class's body defines, and what it looks up on itself."""
    names = set(vars(cls))
    with suppress(OSError, TypeError):
        source = f"if True:\n{textwrap.indent(inspect.getsource(cls), ' ')}"
        names |= {name for receiver, name in lookups(source) if receiver in ("self", "cls")}
    return names


def interface(cls: type) -> set[str]:
    metaclasses = [meta for meta in inspect.getmro(type(cls)) if meta not in (type, abc.ABCMeta)]
    names = {name for owner in (*inspect.getmro(cls), *metaclasses) for name in own_names(owner)}
    # Django's `View` lists the handlers that it dispatches to.
    return names.union(getattr(cls, "http_method_names", ()))


def public_names(module: Any) -> list[str]:
    """Django's `__all__`, where it has one, leaves out classes that its manual names."""
    is_complete = hasattr(module, "__all__") and not module.__name__.startswith("django")
    return module.__all__ if is_complete else dir(module)


def classes_of(family: Family) -> Iterator[tuple[str, type]]:
    root = load(family.root)
    for module in family.modules.split() if root else ():
        loaded = load(module)
        for name in public_names(loaded) if loaded else ():
            with suppress(ImportError, AttributeError):
                found = getattr(loaded, name)
                found = _MADE_BY_FUNCTIONS.get(name) or getattr(found, "__origin__", found)
                if name[0] != "_" and isinstance(found, type) and issubclass(found, root):
                    yield f"{module}.{name}", found


def probe() -> dict[str, list[str]]:
    """The lists of the running interpreter."""
    if django := load("django"):
        apps = [f"django.contrib.{app}" for app in ("auth", "contenttypes", "sites")]
        load("django.conf").settings.configure(INSTALLED_APPS=apps)
        django.setup()
    lists: dict[str, set[str]] = defaultdict(set)
    for family in FAMILIES:
        used = (lookup for module in family.callers.split() for lookup in lookups_in(module))
        shared = {name for receiver, name in used if re.fullmatch(family.receivers, receiver)}
        shared.update(family.computed.split(), *map(interface, filter(None, map(load, family.like.split()))))
        if family.role:
            lists[family.role] |= shared
        for base, cls in classes_of(family):
            lists[base] |= shared | interface(cls)
    # Special methods always count as called, and a subclass cannot override a mangled name.
    return {base: sorted(name for name in names if "__" not in name) for base, names in lists.items()}


def probe_in(environment: str) -> dict[str, list[str]]:
    python, *requirements = environment.split()
    options = [
        "--quiet",
        "--isolated",
        "--no-project",
        f"--python={python}",
        *(f"--with={one}" for one in requirements),
    ]
    command = ["uv", "run", *options, "python", "-W", "ignore", __file__, "--probe"]
    lists: dict[str, list[str]] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return lists


def quoted(words: list[str]) -> str:
    lines = textwrap.wrap(" ".join(sorted(words)), 110, break_long_words=False)
    return '"""' + "\n     ".join(lines) + '"""' if len(lines) > 1 else f'"{"".join(lines)}"'


def render(lists: dict[str, set[str]]) -> str:
    """Bases with equal lists share a row, which holds only what the longest list within theirs lacks."""
    groups = defaultdict(list)
    for base, names in sorted(lists.items()):
        groups[frozenset(names)].append(base)
    rows = []
    for names, bases in groups.items():
        within = max((other for other in groups if other and other < names), key=len, default=frozenset())
        extended = groups[within][0] if within else ""
        rows.append(f'    ({quoted(bases)},\n     "{extended}",\n     {quoted(list(names - within))}),\n')
    heading = (
        '"""Written by tools/generate_hooks.py. A row has bases, a base whose hooks they share, and more hooks."""'
    )
    return f"{heading}\n\nHOOK_LISTS: tuple[tuple[str, str, str], ...] = (\n{''.join(rows)})  # fmt: skip\n"


def main() -> None:
    if sys.argv[1:] == ["--probe"]:
        json.dump(probe(), sys.stdout)
        return
    lists: dict[str, set[str]] = defaultdict(set)
    for environment in ENVIRONMENTS:
        for base, names in probe_in(environment).items():
            lists[base].update(names)
    OUTPUT.write_text(render(lists), encoding="utf-8")


if __name__ == "__main__":
    main()
