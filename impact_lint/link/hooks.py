"""The methods that a class outside the project may call on its subclasses."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache

from impact_lint.syntax.records import HOLE

_GEOGRAPHIC_MODELS = "django.contrib.gis.db.models."
"""It offers all of `django.db.models`, and the lists' script cannot import it without GDAL."""


@cache
def _rows() -> dict[str, tuple[str, str]]:
    from impact_lint.link.hook_lists import HOOK_LISTS

    return {base: (extended, names) for bases, extended, names in HOOK_LISTS for base in bases.split()}


@cache
def hook_names(base: str) -> frozenset[str]:
    """Names and patterns, for a dotted name or a role such as `django:middleware`. An unlisted base may call any."""
    extended, names = _rows().get(base.replace(_GEOGRAPHIC_MODELS, "django.db.models."), ("", HOLE))
    return frozenset(names.split()).union(hook_names(extended) if extended else ())


def hook_matcher(bases: Iterable[str]) -> Callable[[str], bool]:
    names = frozenset[str]().union(*map(hook_names, bases))
    patterns = [name for name in names if HOLE in name]
    return lambda name: name in names or any(fnmatchcase(name, pattern) for pattern in patterns)
