"""Code that nothing reaches: not the public API, an entry point, a framework or a test."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter

from impact_lint.analysis.evidence import Answer, Problem, is_code, unread_files
from impact_lint.analysis.surface import is_public, public_api
from impact_lint.analysis.wording import first_few
from impact_lint.facts.records import Kind
from impact_lint.graph.backward_search import BackwardSearch
from impact_lint.graph.doctests import DOCTEST, runs_doctests
from impact_lint.graph.index import Index
from impact_lint.graph.liveness import IDLE_LINKS, liveness
from impact_lint.graph.nodes import ENTRY, FIXED_NODES, Link, dispatch, instances_of, name_of, node_of, path_of
from impact_lint.source.discovery import is_analysed
from impact_lint.source.trees import content_key

_DEAD, _STARTED, _PUBLIC, _TESTED = range(4)
_IN_USE = frozenset({_STARTED, _PUBLIC})
_DEPLOYMENT_FILE = re.compile(r"Procfile.*|Makefile|.*(Dockerfile.*|Containerfile|\.(ya?ml|sh|service|ini|conf))")
_DOTTED_NAME = re.compile(rb"\b[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")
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
    problems: list[Problem]


def dead_code(index: Index) -> DeadCode:
    return index.once("dead code", lambda: _find(index))


def dead_in_file(index: Index, path: str) -> list[Unused]:
    """The file's part of `dead_code`. An editor cannot wait for the whole, so this looks back from its symbols."""
    symbols = _candidates(index, path)
    search = BackwardSearch(index, partial(_is_root, index), lambda link: link not in IDLE_LINKS, roots_add_up=True)
    alive = None if "dead code" in index.memo else search.reached_among(symbols)
    if alive is None:
        return index.once("dead by file", lambda: _by_file(dead_code(index).dead)).get(path, [])
    dead = _outermost({node: _DEAD for node in symbols if node not in alive})
    has_way_in = dead and (_deployed(index) or _has_entry_points(index) or public_api(index))
    return [_describe(index, node, _DEAD) for node, _ in dead] if has_way_in else []


def _by_file(entries: list[Unused]) -> dict[str, list[Unused]]:
    return {path: list(group) for path, group in groupby(entries, attrgetter("path"))}


def _is_root(index: Index, node: str) -> bool:
    """Whether `_roots` has it."""
    layout, path = index.layout, path_of(node)
    if not path or path in layout.test_files or node.endswith(DOCTEST) or node[-1] == "|":
        return bool(path) or node == ENTRY
    owner, is_dispatch, name = name_of(node).removesuffix("()").partition(">")
    symbol = node_of(path, f"{owner}.{name}" if is_dispatch else owner)
    if layout.is_auxiliary(path):
        return (found := index.symbol(symbol)) is not None and found.kind != Kind.STATEMENT
    return symbol in _deployed(index) or is_public(index, symbol)


def _find(index: Index) -> DeadCode:
    deployed, public = sorted(_deployed(index)), sorted(public_api(index))
    valid_for = content_key(ascii((index.shape, deployed, public)).encode())
    unused = index.cached("dead", valid_for, lambda: _unused(index, deployed, public))

    def listed(wanted: int) -> list[Unused]:
        return [_describe(index, node, mark) for node, mark in unused or () if mark == wanted]

    return DeadCode(unused is not None, listed(_DEAD), listed(_TESTED), listed(_PUBLIC), unread_files(index))


def _unused(index: Index, deployed: list[str], public: list[str]) -> list[tuple[str, int]] | None:
    """Each symbol that the project itself does not use, with what keeps it; None if there is no way in."""
    find = index.numbering.find
    if not (deployed or public or _has_entry_points(index)):
        return None
    marks, named = liveness(index, _roots(index, deployed, public)), set(deployed)

    def is_used_here(number: int) -> bool:
        """By the project's entry points, or by other public code."""
        users = index.adjacency.users(number)
        is_asked = (link not in IDLE_LINKS and {marks[source], marks[gate]} <= _IN_USE for source, link, gate in users)
        return bool(number) and (marks[number] == _STARTED or any(is_asked))

    unused_public = {node for node in public if not is_used_here(find(node))} - named
    found = []
    for path in index.layout.source_files:
        numbers, unused = index.numbering.shard(path), {}
        for node in _candidates(index, path):
            mark = marks[numbers[node]] if node in numbers else _DEAD
            if node in unused_public:
                unused[node] = _PUBLIC
            elif mark not in _IN_USE and node not in named:
                unused[node] = mark
        found += _outermost(unused)
    return found


def _candidates(index: Index, path: str) -> list[str]:
    if path in index.problems or index.layout.is_auxiliary(path):
        return []
    return [f"{path}|{name}" for name, found in index.outline(path).symbols.items() if not _is_exempt(name, found.kind)]


def _outermost(marks: dict[str, int]) -> list[tuple[str, int]]:
    """A class stands for the members that share its fate."""
    return [(node, mark) for node, mark in marks.items() if marks.get(node.rpartition(".")[0]) != mark]


def _has_entry_points(index: Index) -> bool:
    return any(FIXED_NODES.index(ENTRY) in index.adjacency.of_file(path).sources for path in index.keys)


def _is_exempt(name: str, kind: str) -> bool:
    """Tools read a module's `__version__` and its like, and deleting `self.x = ...` may lose a side effect."""
    return name.rpartition(".")[2].startswith("__") if kind == Kind.VARIABLE else kind not in _REPORTED


def _roots(index: Index, deployed: list[str], public: list[str]) -> list[Iterable[int]]:
    """The entry points, the public API and the tests."""
    layout, numbering = index.layout, index.numbering
    auxiliary = [node for path in layout.source_files if layout.is_auxiliary(path) for node in index.symbols(path)]
    # Any module may be run as a script or imported by a tool, so its own code counts as started.
    modules = [f"{path}|" for path in index.keys if is_analysed(path) and path not in layout.test_files]
    started = [ENTRY, *modules, *(root for node in deployed + auxiliary for root in _ways_to_use(node))]
    offered = [root for node in public for root in _ways_to_use(node)]
    in_tests = [number for path in layout.test_files for number in numbering.shard(path).values()]
    for path in [path for path in layout.source_files if runs_doctests(layout, path)]:
        in_tests += [number for node, number in numbering.shard(path).items() if node.endswith(DOCTEST)]
    return [map(numbering.find, started), map(numbering.find, offered), in_tests]


def _ways_to_use(node: str) -> list[str]:
    """Outside code may make instances of a class, and call a method on any subclass."""
    owner, dot, name = name_of(node).rpartition(".")
    return [node, instances_of(node), *([dispatch(f"{path_of(node)}|{owner}", name)] if dot else [])]


def _deployed(index: Index) -> set[str]:
    return index.once("deployed", lambda: set(_named_for_deployment(index)))


def _named_for_deployment(index: Index) -> Iterator[str]:
    """The symbols that deployment files name, as in `gunicorn shop.wsgi:application`."""
    tops = set(map(os.fsencode, index.layout.import_roots))
    names = set()
    for path in [path for path in index.tree.paths if _DEPLOYMENT_FILE.fullmatch(path, path.rfind("/") + 1)]:
        try:
            words = _DOTTED_NAME.findall(index.tree.read(path))
        except OSError:
            continue
        names |= {word.decode() for word in words if re.split(rb"[.:]", word)[0] in tops}
    for name in names:
        for node in index.resolver.find(name):
            yield from index.symbols(path_of(node)) if node[-1] == "|" else [node]


def _describe(index: Index, node: str, mark: int) -> Unused:
    found = index.outline(path_of(node)).symbols[name_of(node)]
    return Unused(index.dotted(node), path_of(node), found.line, found.kind, _evidence(index, node, mark))


def _evidence(index: Index, node: str, mark: int) -> str:
    users = [user for via in (node, instances_of(node)) for user in index.users(via) if is_code(user[0])]
    callers = sorted({index.dotted(source) for source, link, _ in users if link & (Link.CONSUMES | Link.NAMES)})
    importers = sorted({path_of(source) for source, link, _ in users if link == Link.IMPORTS})
    named = first_few(callers, _MOST_NAMED_USERS)
    if mark == _PUBLIC:
        return f"public, and used here only by {named}" if callers else "public, and not used here"
    if mark == _TESTED:
        return f"reached only from tests, through {named}" if callers else "reached only from tests"
    cause = f"used only by dead code: {named}" if callers else "nothing uses it"
    return f"{cause}; still imported in {first_few(importers, _MOST_NAMED_USERS)}" if importers else cause
