"""The blast radius of some targets: consumers, tests, risk and what to do."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from impact_lint.analysis.consumers import Consumer, describe_consumers, find_consumers
from impact_lint.analysis.evidence import Answer, Problem, problems_of
from impact_lint.analysis.naming import parent_of
from impact_lint.analysis.radius import Radius, radius_files, radius_of
from impact_lint.analysis.risk import Risk, RiskFactors, assess_risk
from impact_lint.analysis.surface import counts_as_public
from impact_lint.analysis.targets import Target, matches
from impact_lint.analysis.testing import AffectedTest, affected_tests, direct_tests, tested_among
from impact_lint.graph.nodes import is_module, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Kind

PROCEED, SPLIT, WRITE_TESTS = "proceed", "split", "write tests first"


@dataclass(frozen=True)
class Blast(Answer):
    targets: list[Target]
    depth: int | None
    public: bool
    risk: Risk
    recommendation: str
    radius: Radius
    consumers: list[Consumer]
    possible_consumers: list[Consumer]
    tests: list[AffectedTest]
    untested_files: list[str]
    """The radius's files in which no test reaches the affected code."""
    parts: dict[str, int]
    """How many of the radius's files each subsystem has: the lines along which to split."""
    problems: list[Problem]


def blast(index: Index, targets: Sequence[Target], depth: int | None) -> Blast:
    nodes = {node for target in targets for node in target.nodes}
    found = find_consumers(index, nodes, depth)
    own, others = radius_files(index, nodes, found)
    factors = risk_factors(index, nodes, radius_of(index, len(own), len(others)))
    tests = affected_tests(index, nodes)
    tested = tested_among(index, [node for node in (*nodes, *found) if not is_module(node)])
    untested = (own | others) - set(map(path_of, tested))
    return assemble(index, targets, depth, factors, describe_consumers(index, found), tests, own | others, untested)


def assemble(
    index: Index,
    targets: Sequence[Target],
    depth: int | None,
    factors: RiskFactors,
    consumers: list[Consumer],
    tests: Sequence[AffectedTest],
    files: set[str],
    untested: set[str],
) -> Blast:
    """Derives the rest of the answer. `files` are those of the radius, and `untested` some of them."""
    risk, nodes = assess_risk(factors, index.settings), {node for target in targets for node in target.nodes}
    possible = describe_consumers(index, find_consumers(index, nodes, depth, possible=True))
    parts = dict(Counter(subsystem_of(index, path) for path in sorted(files)).most_common())
    return Blast(
        list(targets), depth, factors.is_public, risk, _recommend(index, factors, risk, len(untested)), factors.radius,
        consumers, possible, list(tests), sorted(untested), parts, problems_of(index),
    )  # fmt: skip


def risk_factors(index: Index, nodes: Collection[str], radius: Radius) -> RiskFactors:
    """What bears on the risk of changing some symbols, whatever the change is."""
    settings = index.settings

    def matching(patterns: Sequence[str]) -> list[str]:
        return sorted(node for node in nodes if patterns and matches(index.dotted(node), patterns))

    def lacks_direct_test(node: str) -> bool:
        definition = index.symbol(node)
        return definition is not None and definition.kind == Kind.FUNCTION and not direct_tests(index, [node])

    return RiskFactors(
        radius,
        any(counts_as_public(index, node) for node in nodes),
        [index.dotted(node) for node in matching(settings.protected)],
        [index.dotted(node) for node in matching(settings.guarded) if lacks_direct_test(node)],
    )


def _recommend(index: Index, factors: RiskFactors, risk: Risk, untested_files: int) -> str:
    files = factors.radius.files
    is_undertested = 100 * (files - untested_files) < index.settings.tested_percent * files
    if factors.is_public and risk.is_at_least("high") and is_undertested:
        return WRITE_TESTS
    return SPLIT if files > index.settings.split_files else PROCEED


def subsystem_of(index: Index, path: str) -> str:
    """The one named in the settings, else the package one level under the root package."""
    module = index.layout.modules.get(path) or path.rpartition("/")[0].replace("/", ".")
    if named := [name for name in index.settings.subsystems if matches(module, [name])]:
        return max(named, key=len)
    package = module if path.endswith("/__init__.py") or not path.endswith(".py") else parent_of(module)
    return ".".join(package.split(".")[:2]) or module
