"""The `change_scope` contract: a change keeps to its part of the project, and to a size."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from impact_lint.rules import options
from impact_lint.rules.contract import ContractRule
from impact_lint.rules.findings import CONTRACT_BROKEN, Finding, Step
from impact_lint.rules.options import Option, check
from impact_lint.rules.rule import CheckScope

if TYPE_CHECKING:
    from impact_lint.index.index import Index
    from impact_lint.rules.change import ChangedCode


def _size(raw: object) -> str:
    from impact_lint.analysis.plan.size import SIZES

    return options.one_of(SIZES)(raw)


class ChangeScope(ContractRule):
    """The change since the merge base affects only some modules, and is no larger than a size."""

    messages = (CONTRACT_BROKEN,)

    scope = check(options.entries)
    max_size = check(_size)
    base = Option(options.text, "")

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if not self.base:
            yield "base", "It is required: name the branch that changes are merged into."
        if self.scope == ():
            yield "scope", "It must name at least one module, file or folder."

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        from impact_lint.rules.change import ChangedCode

        change = ChangedCode(scope.index, self.base, self)
        if self.scope:
            yield from self._escapes(scope, change, self.scope)
        if self.max_size:
            yield from self._excess(scope, change, self.max_size)

    def unchecked(self, index: Index) -> Iterator[tuple[str, str]]:
        from impact_lint.analysis.change.changes import changes_since

        yield from super().unchecked(index)
        yield from self.unread_before(index, changes_since(index, self.base).comparison.old, self.base)

    def _escapes(self, scope: CheckScope, change: ChangedCode, allowed: tuple[str, ...]) -> Iterator[Finding]:
        """One finding for each affected file outside the scope, placed at the edit that affects it."""
        from impact_lint.analysis.plan.scope import outside_scope

        index, edited = scope.index, change.first_lines
        consumers = change.consumers(self.radius_query(index, index.settings.depth))
        advice = "Keep the change inside the scope, or widen `scope` if the impact is meant."
        for escape in outside_scope(index, consumers, list(edited), [entry.removesuffix(".**") for entry in allowed]):
            module, outside = index.layout.modules.get(escape.path, escape.path), f"outside {', '.join(allowed)}"
            if escape.path in edited:
                path, line, text = escape.path, edited[escape.path], f"The change edits {escape.path}, {outside}"
            else:
                origin = escape.chain[-1]
                path, line = origin.path, origin.line
                text = f"The change to {origin.symbol} reaches {escape.path}, {outside}"
            steps = [Step(place.path, place.line, place.symbol) for place in escape.chain]
            yield Finding(CONTRACT_BROKEN.name, module, path, line, text, advice, steps, "scope")

    def _excess(self, scope: CheckScope, change: ChangedCode, most: str) -> Iterator[Finding]:
        from impact_lint.analysis.plan.size import SIZES, measure_size
        from impact_lint.rules.change import WHOLE_CHANGE

        changes = change.changes
        edited = {*changes.edited, *(use.path for found in change.breaks for use in found.stale_uses)}
        size = measure_size(scope.index, changes.nodes, edited, changes.added)
        if SIZES.index(size.size) > SIZES.index(most):
            text = (
                f"The change since {self.base} has size {size.size} ({'; '.join(size.reasons)}), over max_size = {most}"
            )
            advice = f"Split the change. `impact-lint diff --base {self.base}` shows its parts."
            places = list(change.first_lines.items()) or [(path, 1) for path in sorted(edited)]
            steps = [Step(path, change.first_lines.get(path, 1), "is part of the change") for path in sorted(edited)]
            amounts = {"size": SIZES.index(size.size)}
            finding = Finding(CONTRACT_BROKEN.name, WHOLE_CHANGE, "", 1, text, advice, steps, "max_size", amounts)
            yield from scope.locate(finding, places)
