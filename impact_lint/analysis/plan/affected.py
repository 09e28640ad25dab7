"""The symbols that an assessment reads: the targets and their consumers, nearest first."""

from dataclasses import dataclass

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.plan.size import is_production
from impact_lint.analysis.targets import node_at
from impact_lint.graph.nodes import node_of, path_of
from impact_lint.index.index import Index

MOST_READ = 1000
"""Reading more symbols than this would take seconds. The answer names the files that were left unread."""


@dataclass(frozen=True)
class Affected:
    targets: list[str]
    """The targets' nodes that exist in this index, with everything defined inside them."""
    consumers: list[tuple[str, Consumer]]
    """Each with its node."""
    read: list[str]
    unread: list[str]
    templates: list[Consumer]
    """Those that have a target's name, which is all that can be known of a template."""


def affected_by(index: Index, blast: Blast) -> Affected:
    modules = index.layout.modules
    targets = list(dict.fromkeys(node for target in blast.targets for node in target.nodes if index.symbol(node)))
    consumers = [(_node_of(index, consumer), consumer) for consumer in blast.consumers if consumer.path in modules]
    nodes = [node for node in targets if path_of(node) not in index.layout.test_files]
    nodes = list(dict.fromkeys([*nodes, *(node for node, _ in consumers)]))
    named = (user for user in blast.possible_consumers if user.depth == 1 and user.path not in modules)
    templates = [user for user in named if is_production(index, user.path)]
    return Affected(targets, consumers, nodes[:MOST_READ], nodes[MOST_READ:], templates)


def _node_of(index: Index, consumer: Consumer) -> str:
    name = consumer.symbol[len(index.layout.modules[consumer.path]) + 1 :]
    return node_of(consumer.path, name) if name else node_at(index, consumer.path, consumer.line)
