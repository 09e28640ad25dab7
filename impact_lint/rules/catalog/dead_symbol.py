"""Code that nothing reaches."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import Rule, Scope

if TYPE_CHECKING:
    from impact_lint.graph.index import Index

DEAD_SYMBOL = Message(
    "R7809", "dead-symbol", "No public API, entry point, framework or test reaches this code.", is_default=False
)


class DeadSymbol(Rule):
    messages = (DEAD_SYMBOL,)

    def find(self, scope: Scope) -> Iterator[Finding]:
        return dead_findings(scope.index, set(scope.source_files()), DEAD_SYMBOL)


def dead_findings(index: Index, paths: Container[str], message: Message) -> Iterator[Finding]:
    from impact_lint.analysis.dead import dead_code

    advice = "Delete it, or name it in the `entry_points` setting if something outside the project calls it."
    for unused in index.once("dead code for rules", lambda: dead_code(index)).dead if paths else ():
        if unused.path in paths:
            text = f"{unused.symbol} is dead code: {unused.evidence}"
            yield Finding(message.name, unused.symbol, unused.path, unused.line, text, advice, detail="dead code")
