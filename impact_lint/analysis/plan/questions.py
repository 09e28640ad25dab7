"""What static analysis cannot settle. Each question can be answered without the rest of the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.plan.affected import Affected
from impact_lint.analysis.plan.code import code_of, display_name, owner_of
from impact_lint.analysis.plan.routes import is_view_class, routes_of
from impact_lint.analysis.targets import Target
from impact_lint.analysis.wording import counted, listed, named
from impact_lint.graph.names import matches_pattern
from impact_lint.graph.nodes import Declares, Registration, path_of
from impact_lint.index.index import Index
from impact_lint.index.routes import route_table
from impact_lint.resolve.dynamic_imports import IMPORT_FUNCTIONS
from impact_lint.resolve.spelling import spelled
from impact_lint.syntax.records import HOLE, Kind

_MOST_QUOTED = 3
_FEW_IMPORTS = 3


@dataclass(frozen=True)
class Question:
    text: str
    path: str
    line: int


def open_questions(index: Index, blast: Blast, affected: Affected) -> list[Question]:
    return [
        *_unreadable(index, blast),
        *_dynamic_imports(index, blast),
        *_name_matches(blast),
        *_unknown_routes(index, affected),
        *_unread(affected),
    ]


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
    for site in index.registrations(Declares.IMPORTER) if targets else ():
        # A relative name starts in a package that is given apart.
        pattern = HOLE + site.key.lstrip(".") if site.key.startswith(".") else site.key
        if index.layout.is_auxiliary(site.path):
            continue
        if not pattern.strip(f".{HOLE}"):
            open_ended.append(site)
        elif loaded := [one for one in targets if _may_load(pattern, one, modules[one.path])]:
            yield _import_question(index, [site], loaded)
    if open_ended and (not blast.consumers or len(open_ended) <= _FEW_IMPORTS):
        yield _import_question(index, open_ended, targets)


def _may_load(pattern: str, target: Target, module: str) -> bool:
    return matches_pattern(pattern, module) or matches_pattern(pattern, target.name)


def _import_question(index: Index, sites: list[Registration], targets: list[Target]) -> Question:
    quoted = (_quoted_import(index, site) if place < _MOST_QUOTED else "" for place, site in enumerate(sites))
    places = listed(
        (f"`{call}` at `{site.path}:{site.line}`" for call, site in zip(quoted, sites, strict=True)), most=2
    )
    modules = named(index.layout.modules[target.path] for target in targets)
    text = f"Can the dynamic import {places} load {modules}? If so, check what uses the result too."
    return Question(text, sites[0].path, sites[0].line)


def _quoted_import(index: Index, site: Registration) -> str:
    calls = [call for call in code_of(index, site.symbol).calls if call.line == site.line]
    return spelled(max(calls, key=lambda call: call.name in IMPORT_FUNCTIONS))


def _unknown_routes(index: Index, affected: Affected) -> Iterator[Question]:
    """Asked about the views that no known route leads to."""
    unknown = [route for route in route_table(index).unknown if not route.view]
    owners = dict.fromkeys(owner_of(index, node) or node for node in affected.read) if unknown else {}
    if views := [node for node in owners if _may_be_view(index, node) and not routes_of(index, node)]:
        places = named(f"{route.path}:{route.line}" for route in unknown)
        text = (
            f"Which URLs lead to {named(display_name(index, view) for view in views)}? "
            f"The routes at {places} are built at run time, and are unknown."
        )
        yield Question(text, unknown[0].path, unknown[0].line)


def _may_be_view(index: Index, node: str) -> bool:
    found = index.definition(node)
    is_function_view = found and found.parameters[:1] == ("request",) and found.decorators
    return bool(is_function_view) or is_view_class(index, node)


def _unread(affected: Affected) -> Iterator[Question]:
    if files := list(dict.fromkeys(map(path_of, affected.unread))):
        text = (
            f"Do {named(files)} have models, routes or behaviours to preserve? The radius is too large to read whole: "
            f"the farthest {counted(len(affected.unread), 'symbol')} were left out. A narrower target covers them."
        )
        yield Question(text, files[0], 1)
