"""Code that nothing reaches: not the public API, an entry point, a framework or a test."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import attrgetter

from impact_lint.analysis.blind_spots import absent_files, unresolved_imports
from impact_lint.analysis.doubts import doubt_about
from impact_lint.analysis.evidence import Answer, Problem, is_code, unread_files
from impact_lint.analysis.outside_mentions import outside_mentions
from impact_lint.analysis.surface import is_public, public_api
from impact_lint.analysis.wording import first_few
from impact_lint.graph.nodes import DOCTEST, ENTRY, FIXED_NODES, Link, dispatch, instances_of, name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.backward_search import BackwardSearch
from impact_lint.reach.liveness import IDLE_LINKS, Liveness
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
    """The file's part of `dead_code`. An editor cannot wait for the whole, so this looks back from its symbols."""
    symbols = _candidates(index, path)
    # The other files are read only for what nothing in the index keeps alive.
    for is_root in (_is_root, _is_mentioned_or_root):
        search = BackwardSearch(index, partial(is_root, index), lambda link: link not in IDLE_LINKS, roots_add_up=True)
        alive = None if "dead code" in index.memo else search.reached_among(symbols)
        if alive is None:
            return index.once("dead by file", lambda: _by_file(dead_code(index).dead)).get(path, [])
        if not (symbols := [node for node in symbols if node not in alive]):
            return []
    dead = [] if _unknown_user(index) else _outermost(dict.fromkeys(symbols, _DEAD))
    return [_describe(index, node, _DEAD) for node, _ in dead] if dead and _has_way_in(index) else []


def why_undecidable(index: Index) -> str:
    """Why nothing can be called dead, with the remedy; empty if something can."""
    if not _has_way_in(index):
        return "the project shows no entry point or public API; name one in the `entry_points` setting"
    unknown = _unknown_user(index)
    return unknown and f"{unknown} may use anything; generate or fetch it, or correct the import"


def _has_way_in(index: Index) -> bool:
    return bool(_has_entry_points(index) or public_api(index) or _deployed(index))


def _by_file(entries: list[Unused]) -> dict[str, list[Unused]]:
    return {path: list(group) for path, group in groupby(entries, attrgetter("path"))}


def _is_root(index: Index, node: str) -> bool:
    """Whether `_marks` starts from it."""
    layout, path = index.layout, path_of(node)
    if not path or path in layout.test_files or node.endswith(DOCTEST) or node[-1] == "|":
        return node == ENTRY or (bool(path) and (path in layout.modules or is_template(path)))
    symbol = _symbol_of(node)
    if layout.is_auxiliary(path):
        return (found := index.symbol(symbol)) is not None and found.kind != Kind.STATEMENT
    return is_public(index, symbol)


def _is_mentioned_or_root(index: Index, node: str) -> bool:
    if _is_root(index, node) or _symbol_of(node) in _deployed(index):
        return True
    path, found = path_of(node), index.symbol(node)
    is_candidate = found and path not in index.problems and not _is_exempt(found.name, found.kind)
    return bool(is_candidate and doubt_about(index, node))


def _symbol_of(node: str) -> str:
    owner, is_dispatch, name = name_of(node).removesuffix("()").partition(">")
    return node_of(path_of(node), f"{owner}.{name}" if is_dispatch else owner)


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
    """Each symbol that the project itself does not use, with what keeps it; None if there is no way in."""
    find = index.numbering.find
    if not _has_way_in(index):
        return None
    marks, named = _marks(index, deployed, public), set(deployed)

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
            mark = marks[numbers[node]] if node in numbers else _MENTIONED if doubt_about(index, node) else _DEAD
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
    """A class stands for the members that share its fate, and a word that is a member's name does not save that."""

    def stands_for(owner: int | None, mark: int) -> bool:
        return owner in (mark, _DEAD) or (owner is not None and mark == _MENTIONED)

    return [(node, mark) for node, mark in marks.items() if not stands_for(marks.get(node.rpartition(".")[0]), mark)]


def _has_entry_points(index: Index) -> bool:
    return any(FIXED_NODES.index(ENTRY) in index.adjacency.of_file(path).sources for path in index.keys)


def _is_exempt(name: str, kind: str) -> bool:
    """Tools read a module's `__version__` and its like, and deleting `self.x = ...` may lose a side effect."""
    return name.rpartition(".")[2].startswith("__") if kind == Kind.VARIABLE else kind not in _REPORTED


def _marks(index: Index, deployed: list[str], public: list[str]) -> bytearray:
    """The first to lead to each node: the entry points, the public API, what is in doubt, or the tests."""
    layout, numbering = index.layout, index.numbering
    auxiliary = [node for path in layout.source_files if layout.is_auxiliary(path) for node in index.symbols(path)]
    # Any module may be run as a script or imported by a tool, so its own code counts as started.
    modules = [f"{path}|" for path in index.keys if is_template(path)] + [f"{path}|" for path in layout.source_files]
    started = [ENTRY, *modules, *(root for node in deployed + auxiliary for root in _ways_to_use(node))]
    offered = [root for node in public for root in _ways_to_use(node)]
    in_tests = [number for path in layout.test_files for number in numbering.shard(path).values()]
    for path in [path for path in layout.source_files if layout.runs_doctests(path)]:
        in_tests += [number for node, number in numbering.shard(path).items() if node.endswith(DOCTEST)]
    liveness = Liveness(index, map(numbering.find, started))
    liveness.extend(map(numbering.find, offered), _PUBLIC)
    candidates = ((node, numbering.find(node)) for path in layout.source_files for node in _candidates(index, path))
    unreached = (found for found in candidates if found[1] and not liveness.marks[found[1]])
    liveness.extend((number for node, number in unreached if doubt_about(index, node)), _MENTIONED)
    liveness.extend(in_tests, _TESTED)
    return liveness.marks


def _ways_to_use(node: str) -> list[str]:
    """Outside code may make instances of a class, and call a method on any subclass."""
    owner, dot, name = name_of(node).rpartition(".")
    return [node, instances_of(node), *([dispatch(f"{path_of(node)}|{owner}", name)] if dot else [])]


def _deployed(index: Index) -> set[str]:
    return outside_mentions(index).deployed


def _unknown_user(index: Index) -> str:
    """Code that the project runs and that nobody could read."""
    missing = [found.module for found in unresolved_imports(index) if not found.is_excluded]
    if missing:
        return f"the missing module {missing[0]}"
    return next((f"the unread file {path}" for path in absent_files(index)), "")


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
    if mark == _MENTIONED:
        return doubt_about(index, node) or f"used only by code that is perhaps unused: {named}".removesuffix(": ")
    if mark == _TESTED:
        return f"reached only from tests, through {named}" if callers else "reached only from tests"
    cause = f"used only by dead code: {named}" if callers else "nothing uses it"
    return f"{cause}; still imported in {first_few(importers, _MOST_NAMED_USERS)}" if importers else cause
