"""Who depends on a symbol, and who depends on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from impact_lint.analysis.evidence import Place, place_of, place_of_use
from impact_lint.graph.adjacency import EdgeFilter
from impact_lint.graph.names import is_guess
from impact_lint.graph.nodes import Link, attribute_of, instances_of, is_code, path_of
from impact_lint.index.guesses import incoming
from impact_lint.index.index import Index
from impact_lint.link.strings import is_telling
from impact_lint.syntax.records import HOLE


class DirectUse(NamedTuple):
    user: str
    via: str
    """The node that the user's own edge ends at: the symbol, or a hub or dispatch before it."""
    is_resolved: bool


class Reached(NamedTuple):
    depth: int
    used: str
    """The symbol one step nearer to the targets."""
    via: str


@dataclass(frozen=True)
class Consumer:
    symbol: str
    path: str
    line: int
    """Of the use."""
    depth: int
    uses: str
    """The dotted name of the symbol one step nearer to the targets."""


def uses_of(index: Index, node: str) -> list[DirectUse]:
    """The code that uses a symbol directly, tests included, in a fixed order."""
    return sorted(_find_uses(index, node, True, set()))


def likely_users(index: Index, node: str) -> set[str]:
    """The code that uses a symbol for certain, or by a distinctive pattern such as `getattr(x, f"on_{event}")`."""
    return {
        user
        for user, via, is_resolved in uses_of(index, node)
        if is_resolved or (HOLE in via and is_telling(attribute_of(via)))
    }


def _find_uses(index: Index, node: str, possible: bool, seen: set[tuple[str, bool]]) -> Iterator[DirectUse]:
    """`seen` holds the hubs and dispatches that were already followed, perhaps from another symbol."""
    pending = [(node, True), (instances_of(node), True)]
    while pending:
        via, is_sure = pending.pop()
        for source, link, _ in incoming(index, via):
            if link & (Link.CONSUMES | Link.FREE) and ((is_resolved := is_sure and not is_guess(link)) or possible):
                if link & Link.CONSUMES:
                    yield DirectUse(source, via, is_resolved)
                if link & Link.FREE and (source, is_resolved) not in seen:
                    seen.add((source, is_resolved))
                    pending.append((source, is_resolved))


def find_consumers(
    index: Index,
    nodes: Iterable[str],
    depth: int | None,
    counts: EdgeFilter | None = None,
    *,
    possible: bool = False,
    most: int | None = None,
) -> dict[str, Reached]:
    """The non-test code within `depth` uses of the nodes (None for any depth), nearest first.

    With `possible`, the last step may be a mere name match; nothing is followed beyond one. With `most`, the search
    ends as soon as it has found that many.
    """
    layout = index.layout
    frontier = sorted(nodes)
    seen, found, level = set(frontier), dict[str, Reached](), 0
    doubtful: dict[str, Reached] = {}
    followed: dict[frozenset[str] | None, set[tuple[str, bool]]] = defaultdict(set)

    def new_uses(node: str) -> Iterator[DirectUse]:
        used = path_of(node)
        # Many overrides can share one hub, so find its users only once.
        proxies = followed[counts.cut_off(used) if counts and counts.cut_off else None]
        for use in _find_uses(index, node, possible, proxies):
            if use.user in seen or (path := path_of(use.user)) in layout.test_files:
                continue
            if not counts or counts.allows(path, used):
                yield use

    while frontier and level != depth:
        level += 1
        following = []
        for node in frontier:
            for user, via, is_resolved in sorted(new_uses(node) if most is None else _of_first(new_uses(node), most)):
                if user in seen:
                    continue
                if not is_resolved or path_of(user) not in layout.modules:
                    doubtful.setdefault(user, Reached(level, node, via))
                    continue
                seen.add(user)
                found[user] = Reached(level, node, via)
                following.append(user)
                if len(found) == most:
                    return found
        frontier = sorted(following)
    return {user: reached for user, reached in doubtful.items() if user not in found} if possible else found


def _of_first(uses: Iterator[DirectUse], most: int) -> Iterator[DirectUse]:
    """The uses, until that many different users were seen."""
    users = set()
    for use in uses:
        yield use
        users.add(use.user)
        if len(users) == most:
            return


def describe_consumers(index: Index, found: dict[str, Reached]) -> list[Consumer]:
    consumers: dict[tuple[str, str], Consumer] = {}
    places = {user: place_of_use(index, user, found[user].via) for user in sorted(found)}
    for user, reached in found.items():
        place = places[user]
        consumer = Consumer(place.symbol, place.path, place.line, reached.depth, index.dotted(reached.used))
        consumers.setdefault((place.path, place.symbol), consumer)
    return sorted(consumers.values(), key=lambda entry: (entry.depth, entry.path, entry.line, entry.symbol))


def consumer_chain(index: Index, found: dict[str, Reached], user: str) -> list[Place]:
    """From a consumer, use by use, to the definition of the target."""
    chain = []
    while user in found:
        chain.append(place_of_use(index, user, found[user].via))
        user = found[user].used
    return [*chain, place_of(index, user)] if is_code(user) else chain
