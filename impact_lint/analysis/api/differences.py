"""Compares the old and new shapes of some names, and reports each difference once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from impact_lint.analysis.api import foreign
from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.faults import Fault, annotation_changes, is_required, kind_faults, parameter_faults
from impact_lint.analysis.api.lookup import look_up
from impact_lint.analysis.api.shapes import Export, Release, Shape, SymbolRole
from impact_lint.analysis.naming import last_part
from impact_lint.analysis.public_modules import SCRIPTS
from impact_lint.analysis.surface import name_rank
from impact_lint.graph.nodes import is_node, member_of, name_of, path_of
from impact_lint.syntax.signatures import Trait

_CONSTRUCTORS = ("__init__", "__new__")


@dataclass
class Difference:
    old: Shape | None
    """None for a new abstract method, and for a name that was no symbol of the project."""
    new: Shape | None
    faults: list[Fault]
    annotations: list[str] = field(default_factory=list)
    ranked_names: list[tuple[tuple[bool, int, bool, str], str]] = field(default_factory=list)
    owners: set[str] = field(default_factory=set)
    """For a member, the classes that have or lack it now."""
    lost: list[Export] = field(default_factory=list)
    """For a module-level name, where it can no longer be imported from, or only unofficially."""

    @property
    def key(self) -> tuple[str, str]:
        """The same for the same pair of definitions, under whatever name."""
        unnamed = self.lost[0].dotted if self.lost else ""
        return self.old.node if self.old else unnamed, self.new.node if self.new else ""

    @property
    def names(self) -> list[str]:
        """Every name under which it differs, the preferred one first."""
        return list(dict.fromkeys(name for _, name in sorted(self.ranked_names)))


class Differences:
    """With `private`, members with a leading underscore count too, and a name need not be exported to be kept."""

    def __init__(self, old: Release, new: Describer, *, private: bool = False) -> None:
        self._old, self._new, self._private = old, new, private
        self._found: dict[tuple[str, str], Difference] = {}
        self._entered: set[tuple[str, str]] = set()
        self._notes = 0
        self.differing_modules: set[str] = set()

    def of(self, exports: Iterable[Export]) -> list[Difference]:
        for export in sorted(set(exports)):
            notes = self._notes
            self._entered.clear()
            self._export(export)
            if self._notes > notes:
                self.differing_modules.add(export.module)
        if not self._private:
            self._entry_points()
        for difference in self._found.values():
            if difference.old and difference.old.role == SymbolRole.CLASS and difference.new:
                inherited = self._inherited_faults(difference.old)
                difference.faults = [fault for fault in difference.faults if fault not in inherited]
        return [difference for difference in self._found.values() if difference.faults or difference.annotations]

    def _entry_points(self) -> None:
        now = {(script.group, script.name): script.node for script in self._new.scripts()}
        for script in self._old.scripts():
            node = now.get((script.group, script.name), "")
            if name_of(script.node) and name_of(node):
                old, new = self._old.shape(script.node), self._new.shape(node)
                if old and new and (script.group != SCRIPTS or _needs_arguments(new)):
                    self._pair(old, new, script.reference.replace(":", "."))

    def _inherited_faults(self, old: Shape) -> set[Fault]:
        above = (found for (node, _), found in self._found.items() if node in old.bases and found.new)
        return {fault for difference in above for fault in difference.faults}

    def _note(self, difference: Difference, name: str, *, is_inherited: bool = False) -> Difference:
        self._notes += 1
        noted = self._found.setdefault(difference.key, difference)
        noted.lost += [export for export in difference.lost if export not in noted.lost]
        shape = noted.old or noted.new
        noted.ranked_names.append(((is_inherited, *name_rank(name, shape.symbol if shape else "")), name))
        return noted

    def _export(self, export: Export) -> None:
        old = self._old.shape(export.node) if export.node else None
        found = look_up(self._new, export.module, export.name)
        new = self._new.shape(found.node) if found.node else None
        if not (found.is_bound if self._private else found.is_exported):
            difference = Difference(old, None, [_removal(old, is_unexported=found.is_bound)], lost=[export])
            self._note(difference, export.dotted)
        if old and new:
            self._pair(old, new, export.dotted)

    def _pair(self, old: Shape, new: Shape, name: str, owner: str = "", *, is_inherited: bool = False) -> None:
        if (old.role != SymbolRole.CLASS and old == new) or path_of(new.node) in self._new.index.problems:
            return
        faults = [*kind_faults(old, new)]
        is_class = old.role == new.role == SymbolRole.CLASS
        if not (is_class and self._has_written_constructor(old, new)):
            faults += parameter_faults(old, new)
        if is_class:
            faults += self._lost_bases(old, new)
        if Trait.ABSTRACT in new.traits and Trait.ABSTRACT not in old.traits:
            faults.append(Fault("became abstract", f"Implement `{last_part(name)}` in each subclass."))
        annotations = [*annotation_changes(old, new)]
        if faults or annotations:
            difference = Difference(old, new, faults, annotations)
            self._note(difference, name, is_inherited=is_inherited).owners.update(filter(None, [owner]))
        if is_class and (old.node, new.node) not in self._entered:
            self._entered.add((old.node, new.node))
            self._members(old, new, name)

    def _has_written_constructor(self, old: Shape, new: Shape) -> bool:
        """A hand-written `__init__` or `__new__` is compared as a method, and not as part of the class."""
        is_generated = Trait.RECORD in (*old.traits, *new.traits)
        return not is_generated and any(name in old.members and name in new.members for name in _CONSTRUCTORS)

    def _members(self, old: Shape, new: Shape, class_name: str) -> None:
        before, after = (
            (old.hidden | old.members, new.hidden | new.members) if self._private else (old.members, new.members)
        )
        lost = [] if self._private else [base for base in old.bases if self._is_lost(base, old, new)]
        in_old, in_new, *in_lost = (member_of(node, "") for node in (old.node, new.node, *lost))
        for name in sorted({*before, *after}):
            dotted = f"{class_name}.{name}"
            earlier = self._old.shape(before[name]) if name in before else None
            later = self._new.shape(after[name]) if name in after else None
            if earlier and later:
                is_inherited = not (earlier.node.startswith(in_old) or later.node.startswith(in_new))
                if not (is_inherited and self._private and earlier.node == later.node):
                    self._pair(earlier, later, dotted, new.node, is_inherited=is_inherited)
            elif later and Trait.ABSTRACT in later.traits:
                fault = Fault("is a new abstract method", f"Implement `{name}` in each subclass.")
                self._note(Difference(None, later, [fault]), dotted, is_inherited=not later.node.startswith(in_new))
            elif earlier and not earlier.node.startswith(tuple(in_lost)) and not self._survives(earlier, new, name):
                is_inherited = not earlier.node.startswith(in_old)
                difference = Difference(earlier, None, [_removal(earlier, is_unexported=False)])
                self._note(difference, dotted, is_inherited=is_inherited).owners.add(new.node)

    def _survives(self, member: Shape, owner: Shape, name: str) -> bool:
        """Whether a removed member may still exist, through `__getattr__` or a base that was not analysed."""
        fallback = self._new.shape(owner.members.get("__getattr__", ""))
        if (fallback and name in fallback.quoted) or any(
            path_of(base) in self._new.index.problems for base in owner.bases
        ):
            return True
        # An attribute that was set on `self` of a third party's class is most often that class's own.
        was_override = Trait.OVERRIDE in member.traits or Trait.SET_ON_SELF in member.traits
        return foreign.provides(_foreign_bases(owner), name, was_override=was_override)

    def _lost_bases(self, old: Shape, new: Shape) -> Iterator[Fault]:
        lost = [base for base in old.bases if self._is_lost(base, old, new)]
        shapes = [shape for base in lost if is_node(base) and (shape := self._old.shape(base))]
        for base in lost:
            if not any(base in shape.bases for shape in shapes):
                name = name_of(base).removeprefix("builtins.")
                yield Fault(f"no longer inherits from `{name}`", f"Stop using it as `{name}`, or inherit from both.")

    def _is_lost(self, base: str, old: Shape, new: Shape) -> bool:
        if base in new.bases or "?" in (base, *new.bases):
            return False
        if not is_node(base):
            return not foreign.descends(_foreign_bases(new), base) and not any(
                last_part(name_of(other)) == last_part(base) for other in new.bases
            )
        if any(path_of(other) in self._new.index.problems for other in (base, *new.bases)):
            return False
        exports = self._old.exports_of(base)
        now = [look_up(self._new, export.module, export.name).node for export in exports]
        if targets := {self._new.followed(node) for node in now if node}:
            return targets.isdisjoint((new.node, *new.bases))
        # Losing a private base is no break, and a moved or renamed one is reported by itself.
        return bool(exports) and all(other in old.bases for other in new.bases)


def _needs_arguments(shape: Shape) -> bool:
    """A script is called with none, so nothing else about its signature matters."""
    return any(map(is_required, shape.parameters or ()))


def _foreign_bases(shape: Shape) -> list[str]:
    return [base for base in shape.bases if not is_node(base)]


def _removal(old: Shape | None, *, is_unexported: bool) -> Fault:
    was_deprecated = old is not None and Trait.DEPRECATED in old.traits
    if is_unexported:
        advice = "Stop importing it from there, or export it again (`__all__`, or `import x as x`)."
        return Fault("is no longer exported", advice, True, was_deprecated)
    return Fault("was removed", "Stop using it.", True, was_deprecated)
