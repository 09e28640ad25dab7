"""What base classes outside the project provide. Only some standard-library classes can be inspected."""

import pkgutil
from collections.abc import Iterable
from contextlib import suppress

from impact_lint.analysis.naming import last_part

# Importing these has no side effect, and they hold the classes that libraries commonly extend.
_INSPECTED = frozenset(
    {"argparse", "ast", "asyncio", "builtins", "collections", "configparser", "contextlib", "datetime", "decimal"}
    | {"enum", "io", "json", "logging", "pathlib", "queue", "threading", "typing", "unittest"}
)


def _standard_class(dotted: str) -> type | None:
    if dotted.partition(".")[0] in _INSPECTED and "__" not in dotted:
        with suppress(ImportError, AttributeError, ValueError):
            found = pkgutil.resolve_name(dotted)
            found = getattr(found, "__origin__", found)
            return found if isinstance(found, type) else None
    return None


def provides(bases: Iterable[str], name: str, *, was_override: bool) -> bool:
    """Whether the bases provide a member. A third-party base is taken to if the member was an override."""
    classes = [_standard_class(base) for base in bases]
    return name in dir(object) or any(name in dir(found) if found else was_override for found in classes)


def descends(bases: Iterable[str], ancestor: str) -> bool:
    wanted = _standard_class(ancestor)
    return any(
        last_part(base) == last_part(ancestor)
        or (wanted is not None and wanted in getattr(_standard_class(base), "__mro__", ()))
        for base in bases
    )
