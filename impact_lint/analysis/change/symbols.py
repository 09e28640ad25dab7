"""Classifies each changed symbol by comparing syntax trees."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from impact_lint.analysis.change.docstrings import note_doctest, why_read
from impact_lint.analysis.change.matching import code_of, pair_up
from impact_lint.analysis.change.mentions import definitions_spelling
from impact_lint.analysis.change.names import rebound_names
from impact_lint.analysis.change.records import Category, Change, Seeds
from impact_lint.analysis.change.versions import SymbolVersion, Version, may_register
from impact_lint.analysis.naming import parent_of
from impact_lint.syntax.records import Flag, Kind


def describe(old: SymbolVersion | None, new: SymbolVersion | None, category: str, detail: str = "") -> Change:
    shown = new or old
    assert shown is not None
    previous = (
        old.dotted if old and category in (Category.MOVED, Category.RENAMED) and old.dotted != shown.dotted else ""
    )
    definition, nodes = shown.definition, (new.node if new else "", old.node if old else "")
    return Change(
        shown.dotted, category, definition.kind, shown.version.path, definition.line, previous, detail, *nodes
    )


class SymbolComparer:
    def __init__(self, seeds: Seeds) -> None:
        self._seeds = seeds
        self._removed: list[SymbolVersion] = []
        self._added: list[SymbolVersion] = []
        self._rebound: dict[str, str] = {}

    def compare(self, pairs: Sequence[tuple[Version | None, Version | None]]) -> Iterator[Change]:
        """Each pair is one file before and after, perhaps under another path."""
        for old, new in pairs:
            if old and new:
                yield from self._compare_files(old, new)
            elif old:
                yield describe(old.module, None, Category.REMOVED)
                self._removed += _named(old.module.members().values())
            elif new:
                yield describe(None, new.module, Category.ADDED)
                self._added += _named(new.module.members().values())
        yield from self._settle_removed_and_added()

    def _compare_files(self, old: Version, new: Version) -> Iterator[Change]:
        rebound = rebound_names(old, new)
        self._rebound = {user: name for name in rebound for user in definitions_spelling(new.facts, [name], bare=True)}
        if old.path != new.path:
            yield describe(old.module, new.module, Category.MOVED)
        yield from self._compare(old.module, new.module)
        self._rebound = {}

    def _compare(self, old: SymbolVersion, new: SymbolVersion) -> Iterator[Change]:
        if verdict := next(self._verdicts(old, new), None):
            yield describe(old, new, *verdict)
        yield from self._compare_members(old, new)

    def _compare_members(self, old: SymbolVersion, new: SymbolVersion) -> Iterator[Change]:
        olds, news = old.members(), new.members()
        displaced = set() if new.name else _displaced(olds, news)
        for name, member in news.items():
            if name not in olds:
                self._added.append(member)
                continue
            changes = list(self._compare(olds[name], member))
            if name in displaced and all(change.category == Category.COSMETIC for change in changes):
                changes = [describe(olds[name], member, Category.MOVED, "runs in another order at import")]
            yield from changes
        self._removed += [member for name, member in olds.items() if name not in news]

    def _verdicts(self, old: SymbolVersion, new: SymbolVersion) -> Iterator[tuple[str, str]]:
        before, after, kind = old.fingerprint, new.fingerprint, new.definition.kind
        if old.definition.kind != kind:
            yield Category.SIGNATURE, f"was a {old.definition.kind}"
        if before.signature != after.signature:
            yield Category.SIGNATURE, {Kind.CLASS: "bases", Kind.VARIABLE: "annotation"}.get(kind, "")
        if kind == Kind.CLASS and (displaced := _displaced(old.members(), new.members())):
            are_fields = any(new.members()[name].definition.flags & Flag.FIELD for name in displaced)
            yield Category.SIGNATURE if are_fields else Category.LOGIC, "members in another order"
        if before.decorators != after.decorators:
            yield Category.LOGIC, "decorators"
        if before.body != after.body:
            yield Category.LOGIC, "runs at import" if kind in (Kind.MODULE, Kind.STATEMENT) else ""
        if before.context != after.context:
            yield Category.LOGIC, "defined under another condition, or from another value"
        if new.name in self._rebound:
            yield Category.LOGIC, f"{self._rebound[new.name]} now means something else"
        if before.docstring != after.docstring:
            reason = why_read(old, new, self._seeds)
            yield (Category.LOGIC, reason) if reason else (Category.COSMETIC, "docstring")
        if before.text != after.text:
            yield Category.COSMETIC, "comments or layout"

    def _settle_removed_and_added(self) -> Iterator[Change]:
        while self._removed or self._added:
            removed, added, self._removed, self._added = self._removed, self._added, [], []
            successors = pair_up(_named(removed), _named(added))
            for old, new in successors.items():
                is_in_place = (old.version.path, parent_of(old.name)) == (new.version.path, parent_of(new.name))
                is_edited = code_of(old) != code_of(new)
                category = Category.MOVED if old.short_name == new.short_name and not is_in_place else Category.RENAMED
                yield describe(old, new, category, "and edited" if is_edited else "")
                if is_edited:
                    yield from self._compare_members(old, new)
            yield from (_lone(old, None) for old in removed if old not in successors)
            arrived = set(successors.values())
            for new in added:
                if new not in arrived:
                    note_doctest(new, self._seeds)
                    yield _lone(None, new)


def _lone(old: SymbolVersion | None, new: SymbolVersion | None) -> Change:
    """An added or removed symbol. A bare statement is reported as a change of its module's logic."""
    change = describe(old, new, Category.ADDED if new else Category.REMOVED)
    return (
        replace(change, category=Category.LOGIC, detail="runs at import") if change.kind == Kind.STATEMENT else change
    )


def _named(symbols: Iterable[SymbolVersion]) -> list[SymbolVersion]:
    return [symbol for symbol in symbols if symbol.definition.kind != Kind.STATEMENT]


def _displaced(olds: Mapping[str, SymbolVersion], news: Mapping[str, SymbolVersion]) -> set[str]:
    """Of the members whose order matters, the fewest that explain a new order."""
    common = [
        name
        for name in olds.keys() & news.keys()
        if _is_order_bound(news[name])
        and len(olds[name].fingerprint.statements) == len(news[name].fingerprint.statements)
    ]
    before, after = (_in_order({name: side[name] for name in common}) for side in (olds, news))
    if before == after:
        return set()
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return {name for tag, _, _, first, last in edits if tag != "equal" for name in after[first:last]}


def _in_order(members: Mapping[str, SymbolVersion]) -> list[str]:
    placed = ((node.lineno, name) for name, member in members.items() for node in member.fingerprint.statements)
    return [name for _, name in sorted(placed)]


def _is_order_bound(symbol: SymbolVersion) -> bool:
    definition = symbol.definition
    if definition.kind == Kind.VARIABLE:
        return bool(parent_of(symbol.name) or definition.flags & Flag.COMPUTED)
    return definition.kind == Kind.STATEMENT or may_register(definition)
