"""Code that nothing reaches: not the public API, an entry point, a framework or a test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import attrgetter

from impact_lint.analysis.blind_spots import absent_files, unresolved_imports
from impact_lint.analysis.doubts import doubt_about
from impact_lint.analysis.evidence import Answer, Problem, unread_files
from impact_lint.analysis.naming import container_of, last_part
from impact_lint.analysis.outside_mentions import outside_mentions
from impact_lint.analysis.surface import is_public, public_api
from impact_lint.analysis.wording import first_few
from impact_lint.graph.nodes import (
    ENTRY,
    Link,
    dispatch,
    instances_of,
    is_code,
    is_doctest,
    is_member,
    is_module,
    name_of,
    node_of,
    path_of,
    short_name,
    symbol_of,
)
from impact_lint.index.index import Index
from impact_lint.reach.backward_search import BackwardSearch
from impact_lint.reach.liveness import IDLE_LINKS, Liveness, has_entry_points
from impact_lint.source.file_kinds import is_template
from impact_lint.source.trees import content_key
from impact_lint.syntax.records import Kind

_DEAD, _STARTED, _PUBLIC, _MENTIONED, _TESTED = range(5)
_IN_USE = frozenset({_STARTED, _PUBLIC})
_REPORTED = (Kind.FUNCTION, Kind.CLASS)
_MOST_NAMED_USERS = 2


@dataclass(frozen=True)
class Unused:
    symbol: str
    path: str
    line: int
    kind: str
    evidence: str


@dataclass(frozen=True)
class DeadCode(Answer):
    has_entry_points: bool
    """Without any, nothing can be told, and the lists are empty."""
    dead: list[Unused]
    test_only: list[Unused]
    unused_public: list[Unused]
    uncertain: list[Unused]
    """Nothing that was read uses them, but another file or a string has their names, or unread code may use them."""
    problems: list[Problem]


def dead_code(index: Index) -> DeadCode:
    return index.once("dead code", lambda: _find(index))


def dead_in_file(index: Index, path: str) -> list[Unused]:
    """One file's part of `dead_code`. Searches backwards from its symbols, which is fast enough for an editor."""
    symbols = _candidates(index, path)
    # Non-Python files are read only if something is still unreached after the first search.
    for is_root in (_is_root, _is_mentioned_or_root):
        search = BackwardSearch(index, partial(is_root, index), lambda link: link not in IDLE_LINKS, roots_add_up=True)
        alive = None if "dead code" in index.memo else search.reached_among(symbols)
        if alive is None:
            return index.once("dead by file", lambda: _by_file(dead_code(index).dead)).get(path, [])
        if not (symbols := [node for node in symbols if node not in alive]):
            return []
    dead = [] if _unknown_user(index) else _outermost(dict.fromkeys(symbols, _DEAD))
    return [_describe(index, node, _DEAD) for node, _ in dead] if dead and _has_roots(index) else []


def why_undecidable(index: Index) -> str:
    """Why nothing can be called dead, with the remedy; empty if something can."""
    if not _has_roots(index):
        return "the project shows no entry point or public API; name one in the `entry_points` setting"
    unknown = _unknown_user(index)
    return unknown and f"{unknown} may use anything; generate or fetch it, or correct the import"


def _has_roots(index: Index) -> bool:
    return bool(has_entry_points(index) or public_api(index) or _deployed(index))


def _by_file(entries: list[Unused]) -> dict[str, list[Unused]]:
    return {path: list(group) for path, group in groupby(entries, attrgetter("path"))}


def _is_root(index: Index, node: str) -> bool:
    """Whether `_liveness` starts from it."""
    layout, path = index.layout, path_of(node)
    if not path or path in layout.test_files or is_doctest(node) or is_module(node):
        return node == ENTRY or (bool(path) and (path in layout.modules or is_template(path)))
    symbol = symbol_of(node)
    if layout.is_auxiliary(path):
        return (found := index.symbol(symbol)) is not None and found.kind != Kind.STATEMENT
    return is_public(index, symbol)


def _is_mentioned_or_root(index: Index, node: str) -> bool:
    if _is_root(index, node) or symbol_of(node) in _deployed(index):
        return True
    path, found = path_of(node), index.symbol(node)
    is_candidate = found and path not in index.problems and not _is_exempt(found.name, found.kind)
    return bool(is_candidate and doubt_about(index, node))


def _find(index: Index) -> DeadCode:
    deployed, public = sorted(_deployed(index)), sorted(public_api(index))
    valid_for = content_key(ascii((index.shape, deployed, public, sorted(outside_mentions(index).words))).encode())
    unused = index.cached("dead", valid_for, lambda: _unused(index, deployed, public))

    def listed(wanted: int) -> list[Unused]:
        return [_describe(index, node, mark) for node, mark in unused or () if mark == wanted]

    dead, tested = listed(_DEAD), listed(_TESTED)
    uncertain = listed(_MENTIONED)
    if unknown := _unknown_user(index):
        uncertain += [replace(found, evidence=f"{found.evidence}, but {unknown} may") for found in dead]
        dead = []
    uncertain.sort(key=attrgetter("path", "line"))
    return DeadCode(unused is not None, dead, tested, listed(_PUBLIC), uncertain, unread_files(index))


def _unused(index: Index, deployed: list[str], public: list[str]) -> list[tuple[str, int]] | None:
    """Each symbol that the project itself does not use, with its mark; None if there are no roots at all."""
    if not _has_roots(index):
        return None
    liveness, named = _liveness(index, deployed, public), set(deployed)
    used = {node for node in public if liveness.mark_of(node) == _STARTED or liveness.has_user(node, _IN_USE)}
    unused_public = set(public) - used - named
    found = []
    for path in index.layout.source_files:
        unused = {}
        for node in _candidates(index, path):
            if (mark := liveness.mark_of(node)) is None:
                mark = _MENTIONED if doubt_about(index, node) else _DEAD
            if node in unused_public:
                unused[node] = _PUBLIC
            elif mark not in _IN_USE and node not in named:
                unused[node] = mark
        found += _outermost(unused)
    return found


def _candidates(index: Index, path: str) -> list[str]:
    if path in index.problems or index.layout.is_auxiliary(path):
        return []
    symbols = index.outline(path).symbols.items()
    return [node_of(path, name) for name, found in symbols if not _is_exempt(name, found.kind)]


def _outermost(marks: dict[str, int]) -> list[tuple[str, int]]:
    """Leaves out the members of a class that is dead or has the same mark, and merely mentioned members."""

    def stands_for(owner: int | None, mark: int) -> bool:
        return owner in (mark, _DEAD) or (owner is not None and mark == _MENTIONED)

    return [(node, mark) for node, mark in marks.items() if not stands_for(marks.get(container_of(node)), mark)]


def _is_exempt(name: str, kind: str) -> bool:
    """Tools read a module's `__version__` and its like, and deleting `self.x = ...` may lose a side effect."""
    return last_part(name).startswith("__") if kind == Kind.VARIABLE else kind not in _REPORTED


def _liveness(index: Index, deployed: list[str], public: list[str]) -> Liveness:
    """Marks each node by the first to reach it: entry points, public API, mentioned names, then tests."""
    layout = index.layout
    auxiliary = [node for path in layout.source_files if layout.is_auxiliary(path) for node in index.symbols(path)]
    # Any module may be run as a script or imported by a tool, so its own code counts as started.
    modules = map(node_of, [*filter(is_template, index.keys), *layout.source_files])
    liveness = Liveness(index, [ENTRY, *modules, *_ways_to_use(deployed + auxiliary)])
    liveness.extend(_ways_to_use(public), _PUBLIC)
    candidates = (node for path in layout.source_files for node in _candidates(index, path))
    doubted = (node for node in candidates if liveness.mark_of(node) == _DEAD and doubt_about(index, node))
    liveness.extend(doubted, _MENTIONED)
    doctested = (index.numbering.shard(path) for path in layout.source_files if layout.runs_doctests(path))
    liveness.extend((node for nodes in doctested for node in nodes if is_doctest(node)), _TESTED, layout.test_files)
    return liveness


def _ways_to_use(nodes: list[str]) -> Iterator[str]:
    """Outside code may make instances of a class, and call a method on any subclass."""
    for node in nodes:
        yield from (node, instances_of(node))
        if is_member(node):
            yield dispatch(container_of(node), short_name(node))


def _deployed(index: Index) -> set[str]:
    return outside_mentions(index).deployed


def _unknown_user(index: Index) -> str:
    """Names code that the project runs but that could not be read, and so may use anything."""
    missing = [found.module for found in unresolved_imports(index) if not found.is_excluded]
    if missing:
        return f"the missing module {missing[0]}"
    return next((f"the unread file {path}" for path in absent_files(index)), "")


def _describe(index: Index, node: str, mark: int) -> Unused:
    found = index.outline(path_of(node)).symbols[name_of(node)]
    return Unused(index.dotted(node), path_of(node), found.line, found.kind, _evidence(index, node, mark))


def _evidence(index: Index, node: str, mark: int) -> str:
    users = [(user, link) for via in (node, instances_of(node)) for user, link, _ in index.users(via) if is_code(user)]
    callers = sorted({index.dotted(user) for user, link in users if link & (Link.CONSUMES | Link.NAMES)})
    importers = sorted({path_of(user) for user, link in users if link == Link.IMPORTS})
    named = first_few(callers, _MOST_NAMED_USERS)
    if mark == _PUBLIC:
        return f"public, and used here only by {named}" if callers else "public, and not used here"
    if mark == _MENTIONED:
        return doubt_about(index, node) or f"used only by code that is perhaps unused: {named}".removesuffix(": ")
    if mark == _TESTED:
        return f"reached only from tests, through {named}" if callers else "reached only from tests"
    cause = f"used only by dead code: {named}" if callers else "nothing uses it"
    return f"{cause}; still imported in {first_few(importers, _MOST_NAMED_USERS)}" if importers else cause
