"""Code that nothing reaches."""

from collections.abc import Collection, Iterator

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import CheckScope, Rule

DEAD_SYMBOL = Message(
    "R7809", "dead-symbol", "No public API, entry point, framework or test reaches this code.", is_default=False
)


class DeadSymbol(Rule):
    messages = (DEAD_SYMBOL,)

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        return dead_findings(scope, scope.source_files(), DEAD_SYMBOL)


def dead_findings(scope: CheckScope, paths: Collection[str], message: Message) -> Iterator[Finding]:
    if not paths:
        return
    from impact_lint.analysis.dead import dead_code, dead_in_file

    advice = "Delete it, or name it in the `entry_points` setting if something outside the project calls it."
    wanted = set(paths)
    for unused in dead_in_file(scope.index, scope.path) if scope.path else dead_code(scope.index).dead:
        if unused.path in wanted:
            text = f"{unused.symbol} is dead code: {unused.evidence}"
            yield Finding(message.name, unused.symbol, unused.path, unused.line, text, advice, detail="dead code")
