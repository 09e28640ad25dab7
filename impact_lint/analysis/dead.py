"""Code that nothing reaches: not the public API, an entry point, a framework or a test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from impact_lint.analysis.evidence import Answer, Problem, is_code, unread_files
from impact_lint.analysis.surface import public_api
from impact_lint.analysis.wording import first_few
from impact_lint.facts.records import Definition, Kind
from impact_lint.graph.doctests import DOCTEST
from impact_lint.graph.flow import FlowGraph
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import ENTRY, Link, dispatch, instances_of, name_of, path_of
from impact_lint.graph.reach import whole_graph
from impact_lint.source.discovery import is_analysed
from impact_lint.source.trees import content_key

_DEAD, _STARTED, _PUBLIC, _TESTED = range(4)
_DEPLOYMENT_FILE = re.compile(r"Procfile.*|Makefile|.*(Dockerfile.*|Containerfile|\.(ya?ml|sh|service|ini|conf))")
_DOTTED_NAME = re.compile(rb"\b[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")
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


def _find(index: Index) -> DeadCode:
    deployed, public = sorted(_deployed(index)), sorted(public_api(index))
    valid_for = content_key(ascii((index.shape, deployed, public)).encode())
    unused = index.cached("dead", valid_for, lambda: _unused(index, deployed, public))

    def listed(wanted: int) -> list[Unused]:
        return [_describe(index, node, mark) for node, mark in unused or () if mark == wanted]

    return DeadCode(unused is not None, listed(_DEAD), listed(_TESTED), listed(_PUBLIC), unread_files(index))


def _unused(index: Index, deployed: list[str], public: list[str]) -> list[tuple[str, int]] | None:
    """Each symbol that the project itself does not use, with what keeps it; None if there is no way in."""
    graph = whole_graph(index, 0)
    if not (graph.outgoing.get(ENTRY) or deployed or public):
        return None
    marks = _marks(index, graph, deployed, public)
    unused_public = {node for node in public if marks[node] == _PUBLIC}
    for source in [node for node, mark in marks.items() if mark != _TESTED] if unused_public else ():
        for target, gate, _ in graph.outgoing.get(source, ()):
            if target in unused_public and (not gate or marks.get(gate, _TESTED) != _TESTED):
                unused_public.remove(target)
    found = []
    for path in index.layout.source_files:
        if path in index.problems or index.layout.is_auxiliary(path):
            continue
        reported: dict[str, int] = {}
        for node in index.symbols(path):
            mark = marks.get(node, _DEAD)
            if mark == _STARTED or (mark == _PUBLIC and node not in unused_public):
                continue
            if _is_exempt(index.facts(path).definitions[name := name_of(node)]):
                continue
            reported[name] = mark
            if reported.get(name.rpartition(".")[0]) != mark:
                found.append((node, mark))
    return found


def _is_exempt(definition: Definition) -> bool:
    """Tools read a module's `__version__` and its like, and deleting `self.x = ...` may lose a side effect."""
    is_metadata = definition.kind == Kind.VARIABLE and definition.name.rpartition(".")[2].startswith("__")
    return is_metadata or definition.kind == Kind.ATTRIBUTE


def _marks(index: Index, graph: FlowGraph, deployed: list[str], public: list[str]) -> dict[str, int]:
    """The first of entry points, public API and tests that reaches each node."""
    layout = index.layout
    auxiliary = [node for path in layout.source_files if layout.is_auxiliary(path) for node in index.symbols(path)]
    # Any module may be run as a script or imported by a tool, so its own code counts as started.
    modules = [f"{path}|" for path in index.keys if is_analysed(path) and path not in layout.test_files]
    in_tests = [node for node in graph.outgoing if path_of(node) in layout.test_files or node.endswith(DOCTEST)]
    marks: dict[str, int] = {}
    graph.flood(
        marks, [ENTRY, *modules, *(root for node in deployed + auxiliary for root in _ways_to_use(node))], _STARTED
    )
    graph.flood(marks, [root for node in public for root in _ways_to_use(node)], _PUBLIC)
    graph.flood(marks, in_tests, _TESTED)
    return marks


def _ways_to_use(node: str) -> list[str]:
    """Outside code may make instances of a class, and call a method on any subclass."""
    owner, dot, name = name_of(node).rpartition(".")
    return [node, instances_of(node), *([dispatch(f"{path_of(node)}|{owner}", name)] if dot else [])]


def _deployed(index: Index) -> Iterator[str]:
    """The symbols that deployment files name, as in `gunicorn shop.wsgi:application`."""
    tops = {name.encode() for name in index.layout.import_roots}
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
    definition = index.facts(path_of(node)).definitions[name_of(node)]
    return Unused(index.dotted(node), path_of(node), definition.line, definition.kind, _evidence(index, node, mark))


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
