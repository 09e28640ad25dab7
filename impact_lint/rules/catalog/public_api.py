"""The `public_api` contract: no unaccepted break, no risky public code without tests, no use of private names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from impact_lint.rules import options
from impact_lint.rules.contract import ModulesRule
from impact_lint.rules.findings import CONTRACT_BROKEN, Finding, Message, Step
from impact_lint.rules.options import Option, check
from impact_lint.rules.rule import CheckScope, finding_at

if TYPE_CHECKING:
    from impact_lint.analysis.api.breaks import Break
    from impact_lint.index.index import Index

API_BREAK = Message("W7804", "public-api-break", "This definition breaks the API that a public_api contract guards.")
STALE_USE = Message("E7805", "stale-use", "A break of public API has left this use behind.")
PRIVATE_USE = Message("W7806", "private-api-use", "This uses a private symbol of another part of the project.")


class PublicApi(ModulesRule):
    """The public API of some modules does not break, has tests, and is all that other code uses of them."""

    messages = (API_BREAK, STALE_USE, PRIVATE_USE, CONTRACT_BROKEN)

    base = check(options.text)
    snapshot = check(options.text)
    min_tested_percent = check(options.percent)
    forbid_private_use = check(options.boolean)
    accepted_breaks = Option[tuple[str, ...]](options.entries, ())
    allow_deprecated_removal = Option(options.boolean, False)
    allow_major_bump = Option(options.boolean, False)

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.base and self.snapshot:
            yield "snapshot", "Give either base or snapshot, not both."
        for option in ("accepted_breaks", "allow_deprecated_removal", "allow_major_bump"):
            if getattr(self, option) and not (self.base or self.snapshot):
                yield option, "It needs base or snapshot, to compare the API with."

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        if API_BREAK in scope.messages or STALE_USE in scope.messages:
            for found in self._breaks(scope.index):
                if not self._is_accepted(found):
                    yield from self._describe_break(found)
        if self.forbid_private_use and PRIVATE_USE in scope.messages:
            for path in self._outsiders(scope):
                yield from self._private_uses(scope.index, path)
        if self.min_tested_percent and CONTRACT_BROKEN in scope.messages:
            yield from self._undertested(scope, self.min_tested_percent)

    def unchecked(self, index: Index) -> Iterator[tuple[str, str]]:
        yield from super().unchecked(index)
        for module, (path, reason) in self._unread_before(index).items():
            if not _matches(module, self.accepted_breaks):
                yield path, f"{reason}, or add {module} to accepted_breaks"

    def _unread_before(self, index: Index) -> dict[str, tuple[str, str]]:
        from impact_lint.rules.base import index_at_base

        if not self.base:
            return {}
        old = index_at_base(index, self.base)
        return {old.layout.modules[path]: (path, why) for path, why in self.unread_before(index, old, self.base)}

    def warnings(self, index: Index) -> list[str]:
        breaks = self._breaks(index)
        spent = [name for name in self.accepted_breaks if not any(_is_named(found, (name,)) for found in breaks)]
        spent = [name for name in spent if not any(_matches(module, (name,)) for module in self._unread_before(index))]
        return [f"accepted_breaks: {name} matches no break. Remove it." for name in spent] + [
            f"{use.path}:{use.line} still uses {found.name}, whose break is accepted: {use.reason}."
            for found in filter(self._is_accepted, breaks)
            for use in found.stale_uses
        ]

    def api_modules(self) -> list[str]:
        return [pattern.text.removesuffix(".**") for pattern in self.patterns()]

    def _breaks(self, index: Index) -> list[Break]:
        return index.once(("breaks", self), lambda: self._compare(index)) if self.base or self.snapshot else []

    def _compare(self, index: Index) -> list[Break]:
        from impact_lint.analysis.api.breaks import compare, compare_snapshot
        from impact_lint.analysis.api.snapshot import read_snapshot
        from impact_lint.rules.base import index_at_base, is_bumped_by_tag

        if not self.base:
            return compare_snapshot(read_snapshot(index.root, self.snapshot or ""), index, self.api_modules()).breaks
        breaks = compare(index_at_base(index, self.base), index, self.api_modules()).breaks
        if breaks and self.allow_major_bump and is_bumped_by_tag(index, self.base):
            return [found if found.next_version else replace(found, is_bumped=True) for found in breaks]
        return breaks

    def _is_accepted(self, found: Break) -> bool:
        return (
            _is_named(found, self.accepted_breaks)
            or (self.allow_deprecated_removal and found.is_removal and found.was_deprecated)
            or (self.allow_major_bump and found.is_bumped)
        )

    def _describe_break(self, found: Break) -> Iterator[Finding]:
        from impact_lint.analysis.wording import counted

        uses = f"; {counted(len(found.stale_uses), 'stale use')}" if found.stale_uses else ""
        text = f"{found.name} breaks the API of {self.base or self.snapshot}: {found.reason}{uses}"
        text += f"; needs a {found.bump} version bump"
        advice = f"Undo the break, or add {found.name} to accepted_breaks and migrate: {found.migration}"
        steps = [Step(use.path, use.line, f"stale use in {use.symbol}: {use.reason}") for use in found.stale_uses]
        yield Finding(API_BREAK.name, found.name, found.path, found.line, text, advice, steps, found.reason)
        cause = [Step(found.path, found.line, f"{found.name}: {found.reason}")]
        for use in found.stale_uses:
            text = f"Stale use of {found.name}: {use.reason}"
            yield Finding(STALE_USE.name, use.symbol, use.path, use.line, text, found.migration, cause, found.name)

    def _outsiders(self, scope: CheckScope) -> list[str]:
        """The files that may use something private. Searches backwards if the contract covers few modules."""
        from impact_lint.analysis.private_use import possible_users

        inside = self.files(scope.index)
        outside = scope.among(self.root_files(scope.index).keys() - inside.keys())
        if len(outside) <= len(inside):
            return outside
        return sorted(possible_users(scope.index, inside, self.api_modules()).intersection(outside))

    def _private_uses(self, index: Index, path: str) -> Iterator[Finding]:
        from impact_lint.analysis.evidence import place_of
        from impact_lint.analysis.private_use import private_uses

        advice = "Use the public API, or make the symbol part of it."
        for user, line, used in private_uses(index, path, self.files(index), self.api_modules()):
            symbol, target = index.dotted(user), place_of(index, used)
            text = f"{symbol} uses the private {target.symbol}"
            steps = [Step(target.path, target.line, f"{target.symbol} is defined here")]
            yield Finding(PRIVATE_USE.name, symbol, path, line, text, advice, steps, target.symbol)

    def _undertested(self, scope: CheckScope, least: float) -> Iterator[Finding]:
        from impact_lint.analysis.surface import counts_as_public, is_public
        from impact_lint.analysis.testing import tested_among
        from impact_lint.graph.nodes import name_of, path_of
        from impact_lint.reach.consumer_graph import ConsumerGraph
        from impact_lint.rules.radii import describe_risk

        index, modules = scope.index, self.api_modules()
        query = self.radius_query(index, index.settings.depth)
        found = [
            risky
            for risky in query.risky(query.of_symbols(scope.among(self.files(index))), "high")
            if is_public(index, risky.node, modules) or counts_as_public(index, risky.node)
        ]

        def reached(nodes: Iterable[str]) -> set[str]:
            # Importing a module is no test of it.
            return tested_among(index, filter(name_of, nodes))

        own = reached(node for risky in found for node in risky.nodes)
        further = ConsumerGraph(index, query.counts).files_with([risky.node for risky in found], query.depth, reached)
        for risky in found:
            tested = set(further(risky.node))
            tested.update(map(path_of, own.intersection(risky.nodes)))
            if 100 * len(tested) < least * (files := risky.radius.files):
                predicate = (
                    f"has {describe_risk(risky)}, and tests reach the affected code in {len(tested)} of {files} files "
                    f"({100 * len(tested) // files}%), under min_tested_percent = {least:g}"
                )
                advice, amounts = "Add tests for the uses that are listed.", {"untested files": files - len(tested)}
                evidence = query.evidence(risky.nodes, tested)
                yield finding_at(index, risky.node, CONTRACT_BROKEN, predicate, advice, evidence, amounts=amounts)


def _is_named(found: Break, patterns: tuple[str, ...]) -> bool:
    return any(_matches(name, patterns) for name in (found.name, found.symbol, *found.names))


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    from impact_lint.analysis.targets import matches

    return matches(name, patterns)
