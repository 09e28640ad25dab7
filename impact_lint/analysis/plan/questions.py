"""What static analysis cannot settle. Each question can be answered without the rest of the report."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.plan.affected import Affected
from impact_lint.analysis.plan.syntax import Syntax, last_name, spelled, symbols_with, syntax_of
from impact_lint.analysis.targets import Target
from impact_lint.analysis.wording import counted, listed, named
from impact_lint.graph.names import matches_pattern
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import HOLE, Kind

_FEW_IMPORTS = 3
_IMPORTERS = ["import_module", "__import__", "import_string"]


@dataclass(frozen=True)
class Question:
    text: str
    path: str
    line: int


def open_questions(index: Index, blast: Blast, affected: Affected) -> list[Question]:
    return [*_unreadable(index, blast), *_dynamic_imports(index, blast), *_name_matches(blast), *_unread(affected)]


def _unreadable(index: Index, blast: Blast) -> Iterator[Question]:
    targets = named(target.name for target in blast.targets) or "the changed code"
    for problem in blast.problems:
        if problem.path == index.settings.coverage_data:
            place = blast.targets[0] if blast.targets else None
            text = f"Which tests really run {targets}? `{problem.path}` {problem.reason}."
            yield from [Question(text, place.path, place.line)] if place else []
        else:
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
    """A name that is wholly computed could be anything, so it is asked about while there are few or no other users."""
    modules = index.layout.modules
    targets = [
        target
        for target in blast.targets
        if target.path in modules and (target.kind == Kind.MODULE or parent_of(target.name) == modules[target.path])
    ]
    open_ended = []
    for node in symbols_with(index, _IMPORTERS) if targets else ():
        path = path_of(node)
        for call in syntax_of(index, node).calls if not index.layout.is_auxiliary(path) else ():
            pattern = (
                _pattern(syntax_of(index, node), call.args[0]) if last_name(call) in _IMPORTERS and call.args else ""
            )
            if pattern and not pattern.strip(f".{HOLE}"):
                open_ended.append((path, call))
            elif HOLE in pattern and (loaded := [one for one in targets if _may_load(pattern, one, modules[one.path])]):
                yield _import_question(index, [(path, call)], loaded)
    if open_ended and (not blast.consumers or len(open_ended) <= _FEW_IMPORTS):
        yield _import_question(index, open_ended, targets)


def _may_load(pattern: str, target: Target, module: str) -> bool:
    return matches_pattern(pattern, module) or matches_pattern(pattern, target.name)


def _import_question(index: Index, imports: list[tuple[str, ast.Call]], targets: list[Target]) -> Question:
    places = listed((f"`{spelled(call)}` at `{path}:{call.lineno}`" for path, call in imports), most=2)
    modules = named(index.layout.modules[target.path] for target in targets)
    text = f"Can the dynamic import {places} load {modules}? If so, check what uses the result too."
    return Question(text, imports[0][0], imports[0][1].lineno)


def _pattern(syntax: Syntax, name: ast.expr) -> str:
    """A relative name starts in a package that is given apart."""
    text = syntax.text(name)
    return HOLE + text.lstrip(".") if text.startswith(".") and HOLE in text else text


def _unread(affected: Affected) -> Iterator[Question]:
    if files := list(dict.fromkeys(map(path_of, affected.unread))):
        text = (
            f"Do {named(files)} have models, routes or behaviours to preserve? The radius is too large to read whole: "
            f"the farthest {counted(len(affected.unread), 'symbol')} were left out. A narrower target covers them."
        )
        yield Question(text, files[0], 1)
