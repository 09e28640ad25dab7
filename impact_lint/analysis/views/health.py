"""A grade from five measures, and the issues that cost it most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from impact_lint.analysis.dead import dead_code
from impact_lint.analysis.evidence import Answer, Problem, problems_of
from impact_lint.analysis.targets import Target
from impact_lint.analysis.views.measures import documentation, function_reach, references_to_exports, symbols_in
from impact_lint.analysis.views.scope import files_in, scope_name
from impact_lint.analysis.wording import counted
from impact_lint.graph.nodes import name_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind

GRADES = {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0}
"""The least score of each, best first."""
_WEIGHTS = {"coupling": 25, "complexity": 25, "dead_code": 20, "tests": 15, "documentation": 15}
_MANY_BRANCHES = 10


@dataclass(frozen=True)
class Part:
    score: float
    weight: int
    """Percent of the whole."""
    measure: float
    """The mean or the percentage that the score comes from."""
    summary: str


@dataclass(frozen=True)
class Offender:
    path: str
    line: int
    count: int
    detail: str


@dataclass(frozen=True)
class Issue:
    part: str
    points: float
    """What the part costs the overall score."""
    summary: str
    advice: str
    files: list[Offender]
    """Worst first."""


@dataclass(frozen=True)
class Health(Answer):
    scope: str
    grade: str
    score: float
    parts: dict[str, Part]
    test_file_ratio: float
    """The project's test files for each source file."""
    issues: list[Issue]
    problems: list[Problem]

    def is_at_least(self, grade: str) -> bool:
        return self.score >= GRADES[grade]


@dataclass(frozen=True)
class _Measured:
    score: float
    measure: float
    summary: str
    issue: str
    advice: str
    files: list[Offender]


def health(index: Index, target: Target | None) -> Health:
    return health_of(index, files_in(index, target), scope_name(target))


def health_of(index: Index, files: Sequence[str], scope: str) -> Health:
    layout = index.layout
    ratio = round(sum(map(layout.is_collected, layout.test_files)) / max(len(layout.source_files), 1), 2)
    measured = {
        "coupling": _coupling(index, files),
        "complexity": _complexity(index, files),
        "dead_code": _dead_code(index, files),
        "tests": _tests(index, files, ratio),
        "documentation": _documentation(index, files),
    }
    parts = {
        name: Part(round(min(max(found.score, 0.0), 100.0), 1), _WEIGHTS[name], round(found.measure, 2), found.summary)
        for name, found in measured.items()
    }
    issues = [
        Issue(name, round((100 - parts[name].score) * _WEIGHTS[name] / 100, 2), found.issue, found.advice, found.files)
        for name, found in measured.items()
        if found.files
    ]
    issues.sort(key=lambda issue: -issue.points)
    score = round(sum(part.score * part.weight for part in parts.values()) / 100, 1)
    grade = next(grade for grade, least in GRADES.items() if score >= least)
    return Health(scope, grade, score, parts, ratio, issues, problems_of(index))


def _coupling(index: Index, files: Sequence[str]) -> _Measured:
    references, limit = references_to_exports(index, files), index.settings.coupling_warning
    mean = sum(references.values()) / max(len(references), 1)
    hubs = {node: count for node, count in references.items() if count > limit}
    return _Measured(
        100 - 5 * mean,
        mean,
        f"{mean:.1f} references per export",
        f"{counted(len(hubs), 'export')} with over {limit} references",
        "Keep the most used exports stable and directly tested, and split any that serves unrelated callers.",
        _worst_in_each_file(index, hubs, "reference"),
    )


def _complexity(index: Index, files: Sequence[str]) -> _Measured:
    branches = {node: found.branches for node, found in symbols_in(index, files, Kind.FUNCTION).items()}
    mean = sum(branches.values()) / max(len(branches), 1)
    branchy = {node: count for node, count in branches.items() if count > _MANY_BRANCHES}
    return _Measured(
        100 - 3 * mean,
        mean,
        f"{mean:.1f} branches per function",
        f"{counted(len(branchy), 'function')} with over {_MANY_BRANCHES} branches",
        "Split the most branching functions into named steps, and return early.",
        _worst_in_each_file(index, branchy, "branch point"),
    )


def _dead_code(index: Index, files: Sequence[str]) -> _Measured:
    found, inside = dead_code(index), set(files)
    names = {(unused.path, unused.symbol) for unused in found.dead if unused.path in inside}
    symbols = [node for path in files for node in index.symbols(path)]

    def is_dead(node: str) -> bool:
        dotted = index.dotted(node).split(".")
        return any((path_of(node), ".".join(dotted[:end])) in names for end in range(1, len(dotted) + 1))

    holders = {path for path, _ in names}
    dead = [node for node in symbols if path_of(node) in holders and is_dead(node)]
    percent = 100 * len(dead) / max(len(symbols), 1)
    share = f"{len(dead):,} of {counted(len(symbols), 'symbol')} dead"
    return _Measured(
        100 - percent,
        percent,
        share if found.has_entry_points else "not measured: the project shows no entry point",
        counted(len(names), "dead symbol") + (f", {len(dead):,} with their members" if len(dead) > len(names) else ""),
        "Delete the dead code; the dead command gives the evidence.",
        _count_in_each_file(index, dead, "dead"),
    )


def _tests(index: Index, files: Sequence[str], ratio: float) -> _Measured:
    reach = function_reach(index, files)
    total = len(reach.tested) + len(reach.gaps)
    percent = 100 * len(reach.tested) / total if total else 100.0
    return _Measured(
        percent,
        percent,
        f"{len(reach.tested):,} of {counted(total, 'function')} reached; {ratio:g} test files per source file",
        f"{counted(len(reach.gaps), 'function')} that no test reaches",
        "Test the unreached functions, starting with those that are public or that other files use.",
        _count_in_each_file(index, reach.gaps, "untested"),
    )


def _documentation(index: Index, files: Sequence[str]) -> _Measured:
    documented = documentation(index, files)
    bare = [node for node, has_docstring in documented.items() if not has_docstring]
    percent = 100 - 100 * len(bare) / max(len(documented), 1)
    return _Measured(
        percent,
        percent,
        f"{len(documented) - len(bare):,} of {counted(len(documented), 'public symbol')} documented",
        f"{counted(len(bare), 'public symbol')} without a docstring",
        "Add docstrings to the public symbols, or make private those not meant for others.",
        _count_in_each_file(index, bare, "undocumented"),
    )


def _line(index: Index, node: str) -> int:
    return index.outline(path_of(node)).symbols[name_of(node)].line


def _worst_in_each_file(index: Index, counts: dict[str, int], noun: str) -> list[Offender]:
    per_file = Counter(map(path_of, counts))
    worst: dict[str, Offender] = {}
    for node in sorted(counts, key=lambda node: (-counts[node], node)):
        if (path := path_of(node)) not in worst:
            more = f", and {per_file[path] - 1:,} more over the limit" if per_file[path] > 1 else ""
            detail = f"{name_of(node)} has {counted(counts[node], noun)}{more}"
            worst[path] = Offender(path, _line(index, node), per_file[path], detail)
    return list(worst.values())


def _count_in_each_file(index: Index, nodes: Iterable[str], adjective: str) -> list[Offender]:
    ordered = sorted(nodes, key=lambda node: (_line(index, node), node), reverse=True)
    first = {path_of(node): node for node in ordered}
    offenders = [
        Offender(path, _line(index, first[path]), count, f"{count:,} {adjective}, such as {name_of(first[path])}")
        for path, count in Counter(map(path_of, ordered)).items()
    ]
    return sorted(offenders, key=lambda offender: (-offender.count, offender.path))
