"""The interface behind which a framework's knowledge sits, and all frameworks merged for lookup."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple, TypeVar

from impact_lint.link.hooks import hook_matcher
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.routes.reader import Routing
from impact_lint.link.vocabulary import Vocabulary
from impact_lint.resolve.atoms import Value
from impact_lint.resolve.classes import Hierarchy
from impact_lint.resolve.scope import Extensions, Scope
from impact_lint.syntax.model import Parameter

Handler = TypeVar("Handler")


class Framework(NamedTuple):
    calls: Mapping[str, Callable[[Linker, CallSite], None]] = {}
    """By the callee's last name."""
    decorators: Mapping[str, Callable[[Linker, CallSite], bool]] = {}
    """By the decorator's last name. True means that it is understood, and the general rule is not needed."""
    wrappers: tuple[str, ...] = ()
    """Patterns of the dotted names of decorators that register nothing."""
    plain_bases: tuple[str, ...] = ()
    """Base classes that call and read nothing but what `link_class` says."""
    packages: tuple[str, ...] = ()
    """Code that uses anything from one of these reaches its `package_hub`."""
    link_class: Callable[[Linker, str, Hierarchy], None] | None = None
    link_file: Callable[[Linker], None] | None = None
    results: Mapping[str, Callable[[Scope, int], Value]] = {}
    provider: Callable[[Scope, Parameter], str | None] | None = None
    temporary_folders: tuple[str, ...] = ()
    """This and the two above extend inference, as `Extensions` says."""
    routing: Routing | None = None
    vocabulary: Vocabulary = Vocabulary()


class Frameworks:
    def __init__(self, frameworks: Sequence[Framework]) -> None:
        self.calls = _by_name(one.calls for one in frameworks)
        self.decorators = _by_name(one.decorators for one in frameworks)
        self.class_linkers = [one.link_class for one in frameworks if one.link_class]
        self.file_linkers = [one.link_file for one in frameworks if one.link_file]
        self.plain_bases = frozenset(base for one in frameworks for base in one.plain_bases)
        self.packages = frozenset(package for one in frameworks for package in one.packages)
        self.routings = [one.routing for one in frameworks if one.routing]
        self.vocabulary = Vocabulary.merged([one.vocabulary for one in frameworks])
        self.extensions = Extensions(
            {name: result for one in frameworks for name, result in one.results.items()},
            [one.provider for one in frameworks if one.provider],
            [name for one in frameworks for name in one.temporary_folders],
        )
        self.only_wraps = cache(self._only_wraps)
        self.hooks_of = cache(self._hooks_of)
        self._wrappers = [pattern for one in frameworks for pattern in one.wrappers]

    def _only_wraps(self, decorator: str) -> bool:
        return any(fnmatchcase(decorator, pattern) for pattern in self._wrappers)

    def _hooks_of(self, bases: tuple[str, ...]) -> Callable[[str], object] | None:
        """Whether one of some base classes outside the project calls a method; None if they are all plain.

        Where nobody knows a base, it may call any.
        """
        calling = [base for base in bases if base not in self.plain_bases]
        return hook_matcher(calling) if calling else None


def _by_name(tables: Iterable[Mapping[str, Handler]]) -> dict[str, list[Handler]]:
    merged: dict[str, list[Handler]] = {}
    for table in tables:
        for name, handler in table.items():
            merged.setdefault(name, []).append(handler)
    return merged
