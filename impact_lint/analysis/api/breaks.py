"""What a change breaks, for whom, and what to do about it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from impact_lint.analysis.api.candidates import Candidates, changed_files
from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.differences import Difference, Differences
from impact_lint.analysis.api.rechecking import snapshot_differences
from impact_lint.analysis.api.shapes import Release, SymbolRole
from impact_lint.analysis.api.snapshot import Snapshot
from impact_lint.analysis.api.stale import StaleUse, StaleUses
from impact_lint.analysis.api.successors import successor_of
from impact_lint.analysis.api.versions import NO_BUMP, is_bumped, needed_bump, next_version
from impact_lint.analysis.evidence import Problem, place_of
from impact_lint.analysis.exports import module_file
from impact_lint.analysis.public_modules import SCRIPTS, metadata_texts
from impact_lint.errors import ImpactLintError
from impact_lint.graph.nodes import member_of, node_of, path_of
from impact_lint.index.index import Index


@dataclass(frozen=True)
class Break:
    name: str
    """The name that users import."""
    symbol: str
    """The earlier defining name."""
    path: str
    line: int
    """In the new version. A removed symbol is placed at its class, or at the top of its file."""
    reason: str
    migration: str
    bump: str
    """`major`, `minor` before version 1.0, or `none` for a symbol that is not public."""
    stale_uses: list[StaleUse]
    names: list[str]
    """Every name under which it breaks."""
    is_removal: bool = False
    was_deprecated: bool = False
    """Whether the earlier state announced everything that is removed."""
    next_version: str = ""
    """The first version that may carry the break; empty when the code states no version."""
    is_bumped: bool = False
    """Whether the version has already been raised that far."""
    _node: str = ""

    @property
    def node(self) -> str:
        """In the later index where the symbol still exists, and else in the earlier one."""
        return self._node


@dataclass(frozen=True)
class ContractChange:
    """A changed annotation: no break, and yet worth a review."""

    name: str
    symbol: str
    path: str
    line: int
    reason: str


@dataclass(frozen=True)
class ApiComparison:
    breaks: list[Break]
    internal_breaks: list[Break]
    """The changes to symbols that are not public, where they leave stale uses."""
    contract_changes: list[ContractChange]
    problems: list[Problem]
    """The files whose API could not be compared."""


def compare(old: Index, new: Index, modules: Collection[str] | None = None) -> ApiComparison:
    """Reads only the changed files, and those that a difference in them leads to."""
    key = ("api comparison", id(old), None if modules is None else frozenset(modules))
    # The memo keeps `old` alive, so that its id cannot be reused.
    _, comparison = new.once(key, lambda: (old, _compare(old, new, modules)))
    return comparison


def _compare(old: Index, new: Index, modules: Collection[str] | None) -> ApiComparison:
    after = Describer(new, modules)
    before = Describer(old, modules, twin=after)
    changed = changed_files(old, new)
    new.tree.prefetch(changed)
    candidates = Candidates(before, after, changed)
    local = Differences(before, after, private=True).of(candidates.local())
    public = Differences(before, after).of(candidates.public(local))
    builder = _BreakBuilder(before, after, changed)
    breaks, internal = builder.breaks(public, local)
    unread = {path: f"in the earlier state {old.problems[path]}" for path in changed if path in old.problems}
    unread |= {path: new.problems[path] for path in changed if path in new.problems}
    return ApiComparison(breaks, internal, builder.contract_changes(public), _problems(after, unread))


def compare_snapshot(snapshot: Snapshot, new: Index, modules: Collection[str] | None = None) -> ApiComparison:
    after = Describer(new, modules)
    if modules and not any(map(after.surface.modules.covers, snapshot.modules)) and any(after.surface.exports()):
        raise ImpactLintError(
            f"The API snapshot holds nothing of {', '.join(modules)}. Renew it with `impact-lint api --write-snapshot`."
        )
    snapshot = snapshot.within(after.surface.modules.covers)
    public = snapshot_differences(snapshot, after, modules)
    builder = _BreakBuilder(snapshot, after, [])
    return ApiComparison(*builder.breaks(public, []), builder.contract_changes(public), _problems(after, new.problems))


def count_stale_uses(breaks: Sequence[Break]) -> int:
    return len({(use.path, use.line) for found in breaks for use in found.stale_uses})


def _problems(describer: Describer, unread: dict[str, str]) -> list[Problem]:
    layout = describer.index.layout
    in_scope = [path for path in unread if describer.surface.modules.is_in_scope(path)]
    return [Problem(path, unread[path]) for path in sorted(in_scope) if not layout.is_auxiliary(path)]


class _BreakBuilder:
    """Turns differences into breaks and contract changes."""

    def __init__(self, old: Release, new: Describer, changed: list[str]) -> None:
        self._old, self._new, self._changed = old, new, changed
        self._earlier = old.index if isinstance(old, Describer) else None
        self._stale = StaleUses(new, self._earlier, changed)

    def breaks(self, public: Sequence[Difference], local: Sequence[Difference]) -> tuple[list[Break], list[Break]]:
        """The public breaks, and the internal ones that leave stale uses."""
        others = {difference.key: difference for difference in local if difference.faults}
        public = [difference for difference in public if difference.faults]
        twins = {difference.key: others.pop(difference.key, None) for difference in public}
        breaks = list(self._script_breaks({name for difference in public for name in difference.names}))
        for difference in public:
            related = [difference, twins[difference.key], *self._lost_with_bases(difference, others)]
            uses = {(use.path, use.line): use for found in related if found for use in self._stale.of(found)}
            breaks.append(self._versioned(self._break(difference, sorted(uses.values()))))
        internal = [self._break(found, stale) for found in others.values() if (stale := self._stale.of(found))]
        return sorted(breaks, key=_order), sorted(internal, key=_order)

    def _lost_with_bases(self, difference: Difference, others: dict[tuple[str, str], Difference]) -> list[Difference]:
        """Takes from `others` the members that a class lost along with a base."""
        old, new = difference.old, difference.new
        if not (old and new and old.role == SymbolRole.CLASS):
            return []
        bases = tuple(member_of(base, "") for base in old.bases if base not in new.bases)
        keys = [(was, now) for (was, now), one in others.items() if was.startswith(bases) and new.node in one.owners]
        return [others.pop(key) for key in keys]

    def _break(self, difference: Difference, stale_uses: list[StaleUse]) -> Break:
        faults, names = difference.faults, difference.names
        shape = difference.new or difference.old
        is_removal = all(fault.is_removal for fault in faults)
        successor = self._successor(difference)
        return Break(
            names[0],
            earlier.symbol if (earlier := difference.old or difference.new) else names[0],
            *self._place(difference),
            "; ".join(fault.reason for fault in faults),
            f"Use `{successor}` instead." if successor else " ".join(fault.migration for fault in faults),
            NO_BUMP,
            stale_uses,
            names,
            is_removal,
            is_removal and all(fault.was_deprecated for fault in faults),
            _node=shape.node if shape else "",
        )

    def _versioned(self, found: Break) -> Break:
        version = self._old.version(path_of(found.node) or found.path)
        bumped = is_bumped(version, self._new.version(found.path))
        return replace(found, bump=needed_bump(version), next_version=next_version(version), is_bumped=bumped)

    def _place(self, difference: Difference) -> tuple[str, int]:
        index = self._new.index
        node = difference.new.node if difference.new else min(difference.owners, default="")
        if node:
            # If only the class's bases changed, point at the class and not at the inherited member.
            is_moved = difference.old and difference.owners and path_of(node) not in self._changed and self._earlier
            place = place_of(index, min(difference.owners) if is_moved else node)
            return place.path, place.line
        lost = next(export for export in difference.lost if export.dotted == difference.names[0])
        path = module_file(index, lost.module) or (self._earlier and module_file(self._earlier, lost.module))
        path = path or path_of(lost.node) or f"{lost.module.replace('.', '/')}.py"
        return path, place_of(index, node_of(path, lost.name)).line

    def _successor(self, difference: Difference) -> str:
        if difference.new or not difference.old or not isinstance(self._old, Describer):
            return ""
        return successor_of(difference.old, self._old, self._new, self._added)

    @cached_property
    def _added(self) -> list[str]:
        index, earlier = self._new.index, self._earlier
        paths = [path for path in self._changed if path in index.layout.modules and path not in index.layout.test_files]
        return [node for path in paths for node in index.symbols(path) if earlier and not earlier.definition(node)]

    def _script_breaks(self, reported: set[str]) -> Iterator[Break]:
        """Entry points are compared by their own names, whatever function they refer to."""
        index = self._new.index
        now = {(entry.group, entry.name): entry for entry in self._new.surface.entry_points}
        for script in self._old.scripts():
            entry = now.get((script.group, script.name))
            symbol = script.reference.replace(":", ".")
            if entry and (entry.node or entry.module_path in index.problems or not script.node or symbol in reported):
                continue
            what = f"the script `{script.name}`" if script.group == SCRIPTS else f"the `{script.group}` entry point"
            path, line = _declared_at(index, entry.folder if entry else script.folder, entry.reference if entry else "")
            if entry:
                use = StaleUse(path, line, script.name, f"names `{entry.reference}`, which is gone")
                reason, step = f"{what} leads nowhere", "Point the entry point at the code's new name."
                yield self._versioned(Break(symbol, symbol, path, line, reason, step, NO_BUMP, [use], [symbol]))
            elif not index.layout.unreadable:
                reason, names = f"{what} was removed", [script.name]
                yield self._versioned(
                    Break(names[0], symbol, path, 1, reason, "Stop using it.", NO_BUMP, [], names, True)
                )

    def contract_changes(self, public: Sequence[Difference]) -> list[ContractChange]:
        changes = [
            ContractChange(found.names[0], found.new.symbol, *self._place(found), "; ".join(found.annotations))
            for found in public
            if found.annotations and found.new
        ]
        return sorted(changes, key=lambda change: (change.name, change.reason))


def _declared_at(index: Index, folder: str, text: str) -> tuple[str, int]:
    texts = metadata_texts(index, folder).items()
    lines = ((path, at) for path, content in texts for at, line in enumerate(content.split("\n"), 1) if text in line)
    return next(lines, (f"{folder}pyproject.toml", 1))


def _order(found: Break) -> tuple[bool, str, str]:
    return not found.stale_uses, found.name, found.reason
