"""What static analysis cannot settle. Each question can be answered without the rest of the report."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from impact_lint.analysis.blast import Blast, subsystem_of
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.plan.reach import Reach
from impact_lint.analysis.plan.syntax import last_name, last_part, literal, spelled, symbols_with, syntax_of
from impact_lint.analysis.plan.wording import named
from impact_lint.analysis.risk import counted
from impact_lint.facts.records import HOLE, Kind
from impact_lint.graph.index import Index
from impact_lint.graph.names import matches_pattern
from impact_lint.graph.nodes import path_of

_IMPORTERS = ["import_module", "__import__", "import_string"]


@dataclass(frozen=True)
class Question:
    text: str
    path: str
    line: int


def open_questions(index: Index, blast: Blast, reach: Reach) -> list[Question]:
    return [*_unreadable(blast), *_dynamic_imports(index, blast), *_name_matches(blast), *_unread(reach)]


def _unreadable(blast: Blast) -> Iterator[Question]:
    targets = named(target.name for target in blast.targets) or "the changed code"
    for problem in blast.problems:
        yield Question(f"Does `{problem.path}` use {targets}? It {problem.reason}.", problem.path, 1)


def _name_matches(blast: Blast) -> Iterator[Question]:
    doubts: dict[str, list[Consumer]] = {}
    for user in blast.possible_consumers:
        if user.depth == 1:
            doubts.setdefault(user.uses, []).append(user)
    for used, users in doubts.items():
        places = named(f"{user.path}:{user.line}" for user in users)
        text = (
            f"Does the code at {places} reach `{used}`? Only the name `{last_part(used)}` or dynamic code links them."
        )
        yield Question(text, users[0].path, users[0].line)


def _dynamic_imports(index: Index, blast: Blast) -> Iterator[Question]:
    """A name that is wholly computed could be anything, so it is asked about only where that is likely."""
    modules = index.layout.modules
    targets = [
        target
        for target in blast.targets
        if target.path in modules
        and (target.kind == Kind.MODULE or target.name.rpartition(".")[0] == modules[target.path])
    ]
    for node in symbols_with(index, _IMPORTERS) if targets else ():
        path = path_of(node)
        for call in syntax_of(index, node).calls:
            pattern = _pattern(call.args[0]) if last_name(call) in _IMPORTERS and call.args else ""
            if HOLE not in pattern or index.layout.is_auxiliary(path):
                continue
            if pattern == HOLE:
                home = subsystem_of(index, path)
                likely = [one for one in targets if not blast.consumers or subsystem_of(index, one.path) == home]
            else:
                likely = [
                    one
                    for one in targets
                    if any(matches_pattern(pattern, name) for name in (one.name, modules[one.path]))
                ]
            if likely:
                names = named(modules[target.path] for target in likely)
                text = f"Can the dynamic import `{spelled(call)}` at `{path}:{call.lineno}` load {names}?"
                yield Question(f"{text} If so, check what uses its result too.", path, call.lineno)


def _pattern(name: ast.expr) -> str:
    """The start and end of a computed module name, as far as they are written out."""
    if isinstance(name, ast.JoinedStr):
        text = "".join(literal(part) or HOLE for part in name.values)
    elif isinstance(name, ast.BinOp):
        text = _pattern(name.left) + _pattern(name.right) if isinstance(name.op, ast.Add) else _pattern(name.left)
    else:
        text = literal(name.func.value if isinstance(name, ast.Call) and isinstance(name.func, ast.Attribute) else name)
    text = text.replace("%s", HOLE).replace("{}", HOLE) or HOLE
    start, hole, _ = text.partition(HOLE)
    ends = start.lstrip("."), text.rpartition(HOLE)[2] if hole else ""
    return hole.join(ends) if not start.startswith(".") else hole + ends[1]


def _unread(reach: Reach) -> Iterator[Question]:
    if files := list(dict.fromkeys(map(path_of, reach.unread))):
        text = (
            f"Do {named(files)} have models, routes or behaviours to preserve? The radius is too large to read whole: "
            f"the farthest {counted(len(reach.unread), 'symbol')} were left out. A narrower target covers them."
        )
        yield Question(text, files[0], 1)
