"""Impact outside the part of the project that a change is declared to stay in."""

import posixpath
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from impact_lint.analysis.blast import subsystem_of
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.evidence import Place, place_of
from impact_lint.analysis.plan.size import is_source
from impact_lint.analysis.targets import matches
from impact_lint.errors import ConfigurationError, did_you_mean
from impact_lint.index.index import Index
from impact_lint.source.config_files import as_list


@dataclass(frozen=True)
class Escape:
    path: str
    chain: list[Place]
    """From a use in that file to the changed symbol; empty when the file itself is edited."""


def outside_scope(
    index: Index, consumers: Sequence[Consumer], edited: Collection[str], scope: Sequence[str]
) -> list[Escape]:
    """An entry of the scope is a file, a folder, a module, a subsystem or a pattern of any of them."""
    tests = [_matcher(index, entry, edited) for entry in as_list(list(scope))]
    if not tests:
        return []
    by_symbol = {consumer.symbol: consumer for consumer in reversed(consumers)}
    found: dict[str, Escape] = {}
    for consumer in consumers:
        if consumer.path not in found and not any(test(consumer.path) for test in tests):
            found[consumer.path] = Escape(consumer.path, _chain(index, by_symbol, consumer))
    strays = (path for path in sorted(edited) if path not in found and not any(test(path) for test in tests))
    return [*(Escape(path, []) for path in strays if is_source(index, path)), *found.values()]


def _chain(index: Index, by_symbol: dict[str, Consumer], consumer: Consumer) -> list[Place]:
    chain = [Place(consumer.path, consumer.line, consumer.symbol)]
    while (nearer := by_symbol.get(consumer.uses)) and nearer.depth < consumer.depth:
        consumer = nearer
        chain.append(Place(consumer.path, consumer.line, consumer.symbol))
    return chain + [place_of(index, node) for node in index.resolver.find(consumer.uses)[:1]]


def _matcher(index: Index, entry: str, edited: Collection[str]) -> Callable[[str], bool]:
    modules = index.layout.modules
    spelled = posixpath.normpath(entry.replace("\\", "/"))
    nearby = Path(spelled).resolve()
    places = {spelled, nearby.relative_to(index.root).as_posix() if nearby.is_relative_to(index.root) else spelled}
    dotted = [spelled, spelled.removesuffix(".**")]

    def by_name(path: str) -> bool:
        if any(place == "." or fnmatchcase(path, place) or fnmatchcase(path, f"{place}/*") for place in places):
            return True
        return path in modules and matches(modules[path], dotted)

    def by_subsystem(path: str) -> bool:
        return subsystem_of(index, path).endswith(f".{spelled}")

    for test in (by_name, by_subsystem):
        if any(map(test, (*edited, *index.tree.paths))):
            return test
    hint = did_you_mean(spelled, [*modules.values(), *index.layout.folders], most=2)
    raise ConfigurationError(f"The scope {entry!r} matches no file.{hint or ' Name a file, a folder or a module.'}")
