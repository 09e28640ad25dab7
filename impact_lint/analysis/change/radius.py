"""The blast radius of a change. Dependents of code that is gone come from the old index."""

from collections.abc import Sequence
from dataclasses import replace

from impact_lint.analysis.blast import Blast, assemble, risk_factors
from impact_lint.analysis.change.changes import ChangeSet
from impact_lint.analysis.change.readers import name_hubs
from impact_lint.analysis.change.records import Affects
from impact_lint.analysis.consumers import Consumer, describe_consumers, find_consumers
from impact_lint.analysis.evidence import place_of
from impact_lint.analysis.radius import radius_files, radius_of
from impact_lint.analysis.targets import Target, target_of
from impact_lint.analysis.testing import AffectedTest, tested_among
from impact_lint.graph.nodes import is_module, path_of
from impact_lint.index.index import Index
from impact_lint.source.file_kinds import is_template


def change_blast(
    found: ChangeSet, depth: int | None, tests: Sequence[AffectedTest], *, stale_uses: int, breaks: int, complexity: int
) -> Blast:
    index, gone = found.comparison.new, found.old_nodes
    targets = _targets(found)
    nodes = {node for target in targets for node in target.nodes}
    reached = find_consumers(index, nodes, depth)
    consumers = describe_consumers(index, reached)
    orphans: set[str] = set()
    if gone:
        old = found.comparison.old
        former = {user: use for user, use in find_consumers(old, gone, depth).items() if index.definition(user)}
        orphans = former.keys() - reached.keys() - nodes
        described = (describe_consumers(old, {user: former[user]})[0] for user in sorted(orphans))
        consumers += [_as_now(found, consumer, user) for user, consumer in zip(sorted(orphans), described, strict=True)]
        consumers.sort(key=lambda entry: (entry.depth, entry.path, entry.line, entry.symbol))
    own, others = radius_files(index, nodes | gone, reached.keys() | orphans)
    radius = radius_of(index, len(own), len(others))
    factors = risk_factors(index, nodes, radius)
    if gone:
        factors = factors.merged(risk_factors(found.comparison.old, gone, radius))
    factors = replace(factors, stale_uses=stale_uses, breaks=breaks, complexity=complexity)
    code = [node for node in (*nodes, *reached, *orphans) if index.definition(node) and not is_module(node)]
    untested = set(map(path_of, code)) & (own | others) - set(map(path_of, tested_among(index, code)))
    return assemble(index, targets, depth, factors, consumers, tests, own | others, untested)


def _targets(found: ChangeSet) -> list[Target]:
    """The changed code that is not a test, and the other files that code names."""
    index = found.comparison.new
    changed = dict.fromkeys(change.node for change in found.meaningful if change.node)
    targets = [target_of(index, node) for node in changed if path_of(node) not in index.layout.test_files]
    inside = {node for target in targets for node in target.nodes[1:]}
    targets = [target for target in targets if target.nodes[0] not in inside]
    named = (file.path for file in found.files if file.affects == Affects.CODE and not file.path.endswith(".py"))
    return targets + [_file_target(index, path) for path in named if path not in index.layout.modules]


def _file_target(index: Index, path: str) -> Target:
    return Target(path, "template" if is_template(path) else "file", path, 1, tuple(sorted(name_hubs(index, path))))


def _as_now(found: ChangeSet, consumer: Consumer, user: str) -> Consumer:
    """Lines of the old version mean nothing in a file that has changed since."""
    if consumer.path not in found.comparison.paths:
        return consumer
    return replace(consumer, line=place_of(found.comparison.new, user).line)
