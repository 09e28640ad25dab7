"""The ways in which a new shape can break users of the old one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from impact_lint.analysis.api.shapes import Shape, SymbolRole
from impact_lint.analysis.wording import first_few
from impact_lint.syntax.signatures import DeclaredParameter, Passing, Trait

_BY_POSITION = (Passing.POSITIONAL, Passing.EITHER)
_BY_KEYWORD = (Passing.EITHER, Passing.KEYWORD)
_VARIADIC = (Passing.REST, Passing.REST_BY_KEYWORD)
_MOST_NAMES = 4
_LITERAL_STARTS = (*"0123456789-'\"([{", "None", "True", "False")


class Fault(NamedTuple):
    reason: str
    migration: str
    is_removal: bool = False
    was_deprecated: bool = False


def positional(parameters: Sequence[DeclaredParameter]) -> list[DeclaredParameter]:
    return [parameter for parameter in parameters if parameter.passing in _BY_POSITION]


def keywords(parameters: Sequence[DeclaredParameter]) -> dict[str, DeclaredParameter]:
    return {parameter.name: parameter for parameter in parameters if parameter.passing in _BY_KEYWORD}


def takes(parameters: Sequence[DeclaredParameter], passing: str) -> bool:
    return any(parameter.passing == passing for parameter in parameters)


def is_required(parameter: DeclaredParameter) -> bool:
    return not parameter.default and parameter.passing not in _VARIADIC


def kind_faults(old: Shape, new: Shape) -> Iterator[Fault]:
    if old.role != new.role and (migration := _role_migration(old, new)):
        yield Fault(f"changed from {_with_article(old.role)} to {_with_article(new.role)}", migration)
        return
    lost, gained = set(old.traits) - set(new.traits), set(new.traits) - set(old.traits)
    if old.role in SymbolRole.CALLED and new.role in SymbolRole.CALLED:
        if Trait.ASYNC in gained and Trait.AWAITABLE not in old.traits:
            yield Fault("became async", "Await each call, and make overrides async.")
        elif Trait.ASYNC in lost and Trait.AWAITABLE not in new.traits:
            yield Fault("is no longer async", "Drop `await` from each call, and `async` from overrides.")
        if Trait.GENERATOR in gained and {Trait.ITERATOR, Trait.ABSTRACT}.isdisjoint(old.traits):
            yield Fault("became a generator", "Iterate over the result once, or wrap the call in `list()`.")
        elif Trait.GENERATOR in lost and Trait.ITERATOR not in new.traits:
            yield Fault("is no longer a generator", "Wrap the call in `iter()` where an iterator is needed.")
    if Trait.SETTER in lost and Trait.READ_ONLY in gained:
        yield Fault("lost its setter", "Stop assigning to it.")
    if old.role == new.role == SymbolRole.CLASS and Trait.READ_ONLY in gained:
        yield Fault("became frozen", "Make a changed copy where a field was assigned.")
    if old.value and new.value and old.value != new.value:
        yield Fault(f"its value changed from {old.value} to {new.value}", "Convert the values that were stored.")
    kept = [name for name in old.order if name in new.order]
    if kept != [name for name in new.order if name in old.order]:
        yield Fault("its members were reordered", "Check code that iterates over the enum or stores its values.")


def _with_article(role: str) -> str:
    return f"{'an' if role[0] in 'ae' else 'a'} {role}"


def _role_migration(old: Shape, new: Shape) -> str:
    """Empty where every old use survives, or where a variable may hold the same sort of thing as before."""
    if old.role == SymbolRole.ENUM_MEMBER:
        return "Use another member of the enum."
    if new.role in SymbolRole.STORED:
        return "Read it without calling it." if Trait.DATA in new.traits and old.role != SymbolRole.PROPERTY else ""
    if old.role in SymbolRole.STORED:
        return "Call it where it was read." if Trait.DATA in old.traits and new.role != SymbolRole.PROPERTY else ""
    if new.role == SymbolRole.PROPERTY:
        return "Drop the parentheses from each call."
    if old.role == SymbolRole.PROPERTY:
        return "Call it where it was read."
    if old.role == SymbolRole.CLASS:
        return "Stop subclassing it and passing it to `isinstance`."
    if new.role == SymbolRole.METHOD:
        return "Call it on an instance."
    return "Stop passing an instance when calling it on the class." if old.role == SymbolRole.METHOD else ""


def counterparts(old: Sequence[DeclaredParameter], new: Sequence[DeclaredParameter]) -> dict[str, DeclaredParameter]:
    """For each old parameter, the new one that takes its place: by name, or else by position."""
    named = {entry.name: entry for entry in new if entry.passing not in _VARIADIC}
    before = {entry.name for entry in old}
    found = {one.name: named[one.name] for one in old if one.name in named and one.passing not in _VARIADIC}
    for earlier, later in zip(positional(old), positional(new), strict=False):
        if earlier.name not in found and later.name not in before:
            found[earlier.name] = later
    lost = [entry for entry in keywords(old).values() if entry.name not in found]
    added = [entry for entry in keywords(new).values() if entry.name not in before and entry not in found.values()]
    match lost, added:
        case [gone], [fresh] if (gone.meaning, gone.annotation) == (fresh.meaning, fresh.annotation):
            found[gone.name] = fresh
    return found


def parameter_faults(old: Shape, new: Shape, *, defaults: bool = True) -> Iterator[Fault]:
    if old.parameters is None or new.parameters is None:
        return
    before, after = old.parameters, new.parameters
    partners = counterparts(before, after)
    moved = []
    for parameter in before:
        partner = partners.get(parameter.name)
        if partner is None:
            yield from _dropped(parameter, before, new)
            continue
        yield from _passing_faults(parameter, partner, new)
        if defaults or is_required(partner):
            yield from _default_faults(parameter, partner)
        is_placed = parameter.passing in _BY_POSITION and partner.passing in _BY_POSITION
        if is_placed and parameter.name[0] != "_" and before.index(parameter) != after.index(partner):
            moved.append(parameter.name)
    if moved:
        order = ", ".join(parameter.name for parameter in positional(after))
        yield Fault(f"{_named(moved)} moved", f"Pass the arguments by keyword, or in the order ({order}).")
    added = [entry for entry in after if entry not in partners.values()]
    if required := [entry.name for entry in added if is_required(entry) and not _was_gathered(entry, before, after)]:
        were = "was" if len(required) == 1 else "were"
        yield Fault(f"required {_named(required)} {were} added", f"Pass {_listed(required)} in each call.")
    if takes(before, Passing.REST) and takes(after, Passing.REST) and positional(before):
        for entry in positional(added):
            if entry.default and not takes(before, Passing.REST_BY_KEYWORD):
                yield Fault(f"parameter `{entry.name}` now takes the first of the extra arguments", "Pass it first.")


def _was_gathered(
    parameter: DeclaredParameter, before: Sequence[DeclaredParameter], after: Sequence[DeclaredParameter]
) -> bool:
    """Replacing `f(*args, **kwargs)` by `f(x)` may only spell out a parameter that was always required."""
    is_pass_through = takes(before, Passing.REST) and takes(before, Passing.REST_BY_KEYWORD)
    return is_pass_through and parameter.passing in _BY_POSITION and after.index(parameter) >= len(positional(before))


def _listed(names: Sequence[str]) -> str:
    return first_few([f"`{name}`" for name in names], _MOST_NAMES)


def _named(names: Sequence[str]) -> str:
    return f"parameter{'s' if len(names) > 1 else ''} {_listed(names)}"


def _dropped(parameter: DeclaredParameter, before: Sequence[DeclaredParameter], new: Shape) -> Iterator[Fault]:
    after, name = new.parameters or (), parameter.name
    if parameter.passing in _VARIADIC:
        if not takes(after, parameter.passing):
            what = "positional" if parameter.passing == Passing.REST else "keyword"
            yield Fault(f"`{parameter.passing}{name}` was removed", f"Stop passing extra {what} arguments.")
        return
    is_slot_free = takes(after, Passing.REST) and before.index(parameter) >= len(positional(after))
    takes_position = parameter.passing == Passing.KEYWORD or is_slot_free
    takes_keyword = parameter.passing == Passing.POSITIONAL or takes(after, Passing.REST_BY_KEYWORD)
    if not (takes_position and (takes_keyword or name in new.quoted)):
        yield Fault(f"parameter `{name}` was removed", f"Stop passing `{name}`.", True, parameter.is_deprecated)


def _passing_faults(old: DeclaredParameter, new: DeclaredParameter, shape: Shape) -> Iterator[Fault]:
    name = old.name
    if old.passing in _BY_KEYWORD and name != new.name and name not in shape.quoted:
        yield Fault(f"parameter `{name}` was renamed to `{new.name}`", f"Write `{new.name}=` for `{name}=`.")
    elif old.passing in _BY_KEYWORD and new.passing == Passing.POSITIONAL:
        yield Fault(f"parameter `{name}` became positional-only", f"Pass `{name}` by position.")
    if old.passing in _BY_POSITION and new.passing == Passing.KEYWORD:
        yield Fault(f"parameter `{new.name}` became keyword-only", f"Pass `{new.name}` by keyword.")


def _default_faults(old: DeclaredParameter, new: DeclaredParameter) -> Iterator[Fault]:
    if not old.default:
        return
    if not new.default:
        yield Fault(f"parameter `{new.name}` became required", f"Pass `{new.name}` (it was {old.meaning}).")
    elif _spelling(old.meaning) != _spelling(new.meaning):
        are_literals = old.meaning.startswith(_LITERAL_STARTS) and new.meaning.startswith(_LITERAL_STARTS)
        if are_literals or old.default != new.default:
            before, after = (old.meaning, new.meaning) if are_literals else (old.default, new.default)
            yield Fault(
                f"the default of `{new.name}` changed from {before} to {after}",
                f"Pass {before} as `{new.name}` to keep the old behaviour.",
            )


def _spelling(value: str) -> str:
    return {"list()": "[]", "dict()": "{}", "tuple()": "()"}.get(value, value.removesuffix(".0"))


def annotation_changes(old: Shape, new: Shape) -> Iterator[str]:
    """Adding or removing an annotation does not count as a change."""
    partners = counterparts(old.parameters or (), new.parameters or ())
    # A class's parameters are reported with its fields or its `__init__`.
    parameters = (old.parameters or ()) if old.role != SymbolRole.CLASS else ()
    pairs = [
        (f"the type of `{entry.name}`", entry.annotation, partners[entry.name].annotation)
        for entry in parameters
        if entry.name in partners
    ]
    pairs.append(("the return type" if old.role in SymbolRole.CALLED else "the type", old.annotation, new.annotation))
    for what, before, after in pairs:
        if before and after and before != after:
            yield f"{what} changed from {before} to {after}"
