"""The `blast_radius` contract: a module, a symbol or a change may reach only so far."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from impact_lint.errors import ConfigurationError
from impact_lint.rules import options
from impact_lint.rules.contract import ModulesRule
from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.options import ImportPattern, Option, check
from impact_lint.rules.rule import CheckScope, finding_at

if TYPE_CHECKING:
    from impact_lint.analysis.radius import Radius
    from impact_lint.analysis.risk import Risk
    from impact_lint.index.index import Index
    from impact_lint.reach.edge_filter import FileImport
    from impact_lint.rules.radii import RadiusQuery

EXCEEDED = Message("W7803", "blast-radius-exceeded", "A blast radius is over a limit of a blast_radius contract.")
_ADVICE = (
    "Split what has many consumers, or put a narrower interface before it. `impact-lint blast TARGET` shows "
    "the whole tree, and `impact-lint baseline` accepts today's figures."
)
_CHANGE_ADVICE = "Split the change. `impact-lint diff --base {base}` shows what each part reaches."


class BlastRadius(ModulesRule):
    """A module, a symbol or a change stays within limits of files, share and risk."""

    messages = (EXCEEDED,)

    max_files = check(options.whole_number)
    max_percent = check(options.percent)
    max_risk = check(options.risk_level)
    depth = Option(options.depth, None)
    level = Option(options.one_of(("module", "symbol")), "module")
    base = Option(options.text, "")
    ignored_imports = Option[tuple[ImportPattern, ...]](options.import_patterns, ())
    unmatched_ignored_imports_alerting = Option(options.one_of(("error", "warn", "none")), "error")

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        index = scope.index
        if self.unmatched_ignored_imports_alerting == "error" and (unmatched := self._unmatched(index)):
            raise ConfigurationError(f"Contract '{self.name}': {' '.join(unmatched)}")
        if paths := scope.among(self.files(index)):
            depth = self.depth if self.is_given("depth") else index.settings.depth
            query = self.radius_query(index, depth)
            yield from self._check_change(scope, query) if self.base else self._check_code(paths, query)

    def _check_code(self, paths: list[str], query: RadiusQuery) -> Iterator[Finding]:
        from impact_lint.analysis.risk import LEVELS

        radii = query.of_modules(paths) if self.level == "module" else query.of_symbols(paths)
        too_high = LEVELS[LEVELS.index(self.max_risk) + 1 :] if self.max_risk else ()
        risks = {risky.node: risky.risk for risky in query.risky(radii, too_high[0])} if too_high else {}
        for node, radius in radii.items():
            if excess := self._excess(radius, risks.get(node)):
                predicate, amounts = excess
                evidence = query.evidence_for(node)
                yield finding_at(query.index, node, EXCEEDED, predicate, _ADVICE, evidence, amounts=amounts)

    def _check_change(self, scope: CheckScope, query: RadiusQuery) -> Iterator[Finding]:
        from impact_lint.rules.change import WHOLE_CHANGE, ChangedCode

        change = ChangedCode(scope.index, self.base, self)
        if scope.among(change.first_lines) and (excess := self._excess(*change.assess(query))):
            predicate, amounts = excess
            text, advice = f"The change since {self.base} {predicate}", _CHANGE_ADVICE.format(base=self.base)
            finding = Finding(EXCEEDED.name, WHOLE_CHANGE, "", 1, text, advice, change.evidence(query), "", amounts)
            yield from scope.locate(finding, list(change.first_lines.items()))

    def _excess(self, radius: Radius, risk: Risk | None) -> tuple[str, dict[str, float]] | None:
        """What is over which limit, in words and as amounts for the baseline."""
        limits = []
        if self.max_files is not None and radius.files > self.max_files:
            limits.append(f"max_files = {self.max_files}")
        if self.max_percent is not None and 100 * radius.files > self.max_percent * radius.source_files:
            limits.append(f"max_percent = {self.max_percent:g}")
        if not (limits or risk):
            return None
        from impact_lint.analysis.risk import LEVELS
        from impact_lint.rules.radii import describe_radius

        text = f"reaches {describe_radius(radius)}" + (f", over {' and '.join(limits)}" if limits else "")
        amounts: dict[str, float] = {"files": radius.files}
        if risk and self.max_risk and LEVELS.index(risk.level) > LEVELS.index(self.max_risk):
            text += f", and has {risk.level} risk ({risk.reason}), over max_risk = {self.max_risk}"
            return text, amounts | {"risk level": LEVELS.index(risk.level)}
        return (text, amounts) if limits else None

    def unchecked(self, index: Index) -> Iterator[tuple[str, str]]:
        yield from super().unchecked(index)
        if self.base:
            from impact_lint.analysis.change.changes import changes_since

            yield from self.unread_before(index, changes_since(index, self.base).comparison.old, self.base)

    def ignored(self, index: Index) -> frozenset[FileImport]:
        return frozenset(found for imports in self._matches(index).values() for found in imports)

    def warnings(self, index: Index) -> list[str]:
        return self._unmatched(index) if self.unmatched_ignored_imports_alerting == "warn" else []

    def _unmatched(self, index: Index) -> list[str]:
        unmatched = (pattern for pattern, imports in self._matches(index).items() if not imports)
        return [f"No matches for ignored import {pattern}. Correct or remove it." for pattern in unmatched]

    def _matches(self, index: Index) -> dict[ImportPattern, set[FileImport]]:
        return {pattern: _matching_imports(index, pattern) for pattern in self.ignored_imports}


def _matching_imports(index: Index, pattern: ImportPattern) -> set[FileImport]:
    modules = index.layout.modules

    def find() -> set[FileImport]:
        is_importer, is_imported = (re.compile(side.expression).fullmatch for side in pattern)
        return {
            (path, imported)
            for path, module in modules.items()
            if is_importer(module)
            for imported, _, _ in index.links(path).imports
            if is_imported(modules.get(imported, ""))
        }

    return index.cached(f"imports {pattern}", index.import_shape, find)
