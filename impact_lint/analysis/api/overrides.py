"""The subclasses in the project that a difference in a method leaves behind."""

from collections.abc import Iterator

from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.differences import Difference
from impact_lint.analysis.api.faults import kind_faults, parameter_faults
from impact_lint.analysis.api.shapes import Shape, SymbolRole
from impact_lint.analysis.consumers import likely_users
from impact_lint.analysis.evidence import place_of
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.surface import subclasses
from impact_lint.graph.names import is_dunder
from impact_lint.graph.nodes import instances_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import Flag
from impact_lint.syntax.signatures import Trait


def stale_overrides(new: Describer, earlier: Index | None, difference: Difference) -> Iterator[tuple[str, int, str]]:
    """Path, line and reason."""
    index, name = new.index, last_part(difference.names[0])
    if name in ("__init__", "__new__"):
        return
    owners = difference.owners or ({parent_of(difference.new.node)} if difference.new and not difference.old else ())
    for heir in sorted({heir for owner in owners for heir in subclasses(index, owner)}):
        member = index.resolver.classes.members(heir).get(name)
        override = new.shape(member) if member == f"{heir}.{name}" else None
        if (
            override
            and difference.old
            and (reason := _mismatch(index, earlier, difference.old, difference.new, override))
        ):
            yield path_of(heir), place_of(index, override.node).line, reason
        elif difference.new and member == difference.new.node and _is_left_abstract(index, heir, difference):
            yield path_of(heir), place_of(index, heir).line, f"does not implement the abstract `{name}`"


def _mismatch(index: Index, earlier: Index | None, old: Shape, new: Shape | None, override: Shape) -> str:
    if new is None:
        was_there = earlier is not None and earlier.definition(override.node) is not None
        is_hook = old.role in SymbolRole.CALLED and not is_dunder(last_part(old.symbol))
        is_called = likely_users(index, override.node)
        return "overrides a method that is gone" if was_there and is_hook and not is_called else ""
    if _faults(new, override) - _faults(old, override):
        return "overrides it with the old signature"
    return ""


def _faults(base: Shape, override: Shape) -> set[str]:
    """How an override falls short of what callers of the base expect."""
    plain = base._replace(traits=tuple(trait for trait in base.traits if trait != Trait.GENERATOR), value="")
    faults = [*kind_faults(plain, override._replace(traits=(*override.traits, Trait.ITERATOR)))]
    return {fault.reason for fault in (*faults, *parameter_faults(base, override, defaults=False))}


def _is_left_abstract(index: Index, heir: str, difference: Difference) -> bool:
    """Whether this method alone keeps a class that was meant to be complete from being instantiated."""
    new, old = difference.new, difference.old
    if new is None or Trait.ABSTRACT not in new.traits or (old and Trait.ABSTRACT in old.traits):
        return False
    is_leaf = not subclasses(index, heir)
    own = (index.definition(member) for member in index.resolver.classes.own_members(heir).values())
    is_abstract = any(definition and definition.flags & Flag.ABSTRACT for definition in own)
    return not is_abstract and (
        is_leaf or any(path_of(user) for user, _, _ in index.users(instances_of(heir)) if user != heir)
    )
