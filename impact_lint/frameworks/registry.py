"""Every framework, and their knowledge merged for lookup."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import TypeVar

from impact_lint.frameworks import (
    aliases,
    celery,
    click,
    django,
    django_templates,
    fastapi,
    flask,
    http_clients,
    pydantic,
    pytest,
    rest_framework,
    sqlalchemy,
    standard_library,
)
from impact_lint.frameworks.base import Framework
from impact_lint.frameworks.hooks import hook_matcher
from impact_lint.resolve.scope import IMPORT_FUNCTIONS, MODULE_FINDERS

_NAMED = tuple(
    module.FRAMEWORK
    for module in (
        standard_library, pytest, http_clients, django, django_templates, rest_framework, flask, fastapi, celery,
        click, sqlalchemy, pydantic,
    )
)  # fmt: skip

Handler = TypeVar("Handler", bound=Callable[..., object])


def _by_name(tables: Iterable[Mapping[str, Handler]]) -> dict[str, list[Handler]]:
    merged: dict[str, list[Handler]] = {}
    for table in tables:
        for name, handler in table.items():
            merged.setdefault(name, []).append(handler)
    return merged


CALL_HANDLERS = _by_name(framework.calls for framework in _NAMED)
DECORATOR_HANDLERS = _by_name(framework.decorators for framework in _NAMED)
FRAMEWORKS = (Framework(link_file=partial(aliases.link_file, CALL_HANDLERS, DECORATOR_HANDLERS)), *_NAMED)
WATCHED_CALLS = frozenset((*CALL_HANDLERS, *IMPORT_FUNCTIONS, *MODULE_FINDERS))
PLAIN_BASES = frozenset(base for framework in FRAMEWORKS for base in framework.plain_bases)
WATCHED_PACKAGES = frozenset(package for framework in FRAMEWORKS for package in framework.packages)


@cache
def only_wraps(decorator: str) -> bool:
    return any(fnmatchcase(decorator, pattern) for framework in FRAMEWORKS for pattern in framework.wrappers)


@cache
def hooks_of(bases: tuple[str, ...]) -> Callable[[str], object] | None:
    """Whether one of some base classes outside the project calls a method; None if they are all plain.

    Where nobody knows a base, it may call any.
    """
    calling = [base for base in bases if base not in PLAIN_BASES]
    return hook_matcher(calling) if calling else None
