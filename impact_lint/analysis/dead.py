"""Code that nothing reaches: not the public API, an entry point, a framework or a test."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from impact_lint.analysis.evidence import Answer, Problem, is_code, problems_of
from impact_lint.analysis.surface import public_api
from impact_lint.facts.records import Kind
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import ENTRY, Link, dispatch, instances_of, is_test, name_of, path_of
from impact_lint.graph.reach import whole_graph
from impact_lint.source.discovery import is_template

_STARTED, _PUBLIC, _TESTED, _INTERNAL = 1, 2, 4, 8
_NO_USE = (Link.IMPORTS, Link.FAMILY)
_DEPLOYMENT_FILE = re.compile(
    r"(^|/)(Procfile[^/]*|[^/]*(Docker|Container)file[^/]*|Makefile|[^/]+\.(ya?ml|sh|service|ini|conf))$"
)
_DOTTED_NAME = re.compile(rb"\b[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")
_MOST_NAMED_USERS = 3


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
    deployed = sorted(_deployed(index))
    public = public_api(index)
    valid_for = ascii((index.shape, deployed, sorted(public)))
    found = index.cached("dead", _digest(valid_for), lambda: _unused_marks(index, deployed, public))
    lists: tuple[list[Unused], ...] = [], [], []
    has_entry_points, used = found
    for path in index.layout.source_files if has_entry_points else ():
        if path in index.problems or index.layout.is_auxiliary(path):
            continue
        reported: dict[str, int] = {}
        for name, definition in index.facts(path).definitions.items():
            node = f"{path}|{name}"
            if definition.kind in (Kind.MODULE, Kind.STATEMENT, Kind.ATTRIBUTE) or used.get(node, 0) & _STARTED:
                continue
            marks = used.get(node, 0)
            which = (2 if node in public and not marks & _INTERNAL else None) if marks & _PUBLIC else 1 if marks else 0
            if which is not None:
                reported[name] = which
                if reported.get(name.rpartition(".")[0]) != which:
                    evidence = _evidence(index, node, which)
                    lists[which].append(Unused(index.dotted(node), path, definition.line, definition.kind, evidence))
    return DeadCode(has_entry_points, *lists, problems_of(index))


def _digest(text: str) -> str:
    from impact_lint.source.trees import content_key

    return content_key(text.encode())


def _unused_marks(index: Index, deployed: list[str], public: Iterable[str]) -> tuple[bool, dict[str, int]]:
    """Whether the project shows a way in, and what reaches each symbol."""
    graph = whole_graph(index, 0, _NO_USE)
    exposed = [root for node in public for root in _ways_to_use(index, node)]
    has_entry_points = bool(graph.outgoing.get(ENTRY) or deployed or exposed)
    layout = index.layout
    seeds = dict.fromkeys(exposed, _PUBLIC)
    # Any module may be run as a script or imported by a tool, so its own code counts as started.
    modules = [f"{path}|" for path in index.keys if path in layout.modules or is_template(path)]
    auxiliary = [node for path in layout.source_files if layout.is_auxiliary(path) for node in index.symbols(path)]
    for node in (ENTRY, *modules, *(root for node in deployed + auxiliary for root in _ways_to_use(index, node))):
        seeds[node] = seeds.get(node, 0) | _STARTED
    for node in list(graph.outgoing):
        if path_of(node) in layout.test_files and (is_code(node) or is_test(node) or node[-1] == ")"):
            seeds[node] = _TESTED
    marks: dict[str, int] = {}
    # What a user's instance of a public class meets in a script's code is as alive as the script.
    graph.flood(marks, {node: mark for node, mark in seeds.items() if mark & _STARTED}, _STARTED)
    graph.flood(marks, {node: mark for node, mark in seeds.items() if mark & _PUBLIC}, _PUBLIC)
    inner = [target for source in marks if source[-1] != ")" for target, _, _ in graph.outgoing.get(source, ())]
    for node in inner:
        if node in marks:
            marks[node] |= _INTERNAL
    graph.flood(marks, seeds, _TESTED)
    return has_entry_points, marks


def _ways_to_use(index: Index, node: str) -> list[str]:
    """Outside code may make instances of a class, and call a method on any subclass."""
    owner, dot, name = name_of(node).rpartition(".")
    return [node, instances_of(node), *([dispatch(f"{path_of(node)}|{owner}", name)] if dot else [])]


def _deployed(index: Index) -> Iterator[str]:
    """The symbols that deployment files name, as in `gunicorn shop.wsgi:application`."""
    tops = {name.encode() for name in index.layout.import_roots}
    names = set()
    for path in filter(_DEPLOYMENT_FILE.search, index.tree.paths):
        try:
            words = _DOTTED_NAME.findall(index.tree.read(path))
        except OSError:
            continue
        names |= {word.decode() for word in words if re.split(rb"[.:]", word)[0] in tops}
    for name in names:
        for node in index.resolver.find(name):
            yield from index.symbols(path_of(node)) if node[-1] == "|" else [node]


def _evidence(index: Index, node: str, which: int) -> str:
    users = [user for via in (node, instances_of(node)) for user in index.users(via) if is_code(user[0])]
    callers = sorted({index.dotted(source) for source, link, _ in users if link & (Link.CONSUMES | Link.NAMES)})
    importers = sorted({path_of(source) for source, link, _ in users if link == Link.IMPORTS})
    if which == 2:
        return f"public, and used here only by {_some(callers)}" if callers else "public, and not used here"
    if which == 1:
        return f"reached only from tests, through {_some(callers)}" if callers else "reached only from tests"
    cause = f"used only by dead code: {_some(callers)}" if callers else "nothing uses it"
    return f"{cause}; still imported in {_some(importers)}" if importers else cause


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED_USERS
    return ", ".join(names[:_MOST_NAMED_USERS]) + (f" and {more} more" if more > 0 else "")
