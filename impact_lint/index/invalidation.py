"""Which files must be linked again after some have changed.

A file's *interface* is all that other files can learn from it. An edit that leaves the interface
alone relinks that file only; otherwise its readers are relinked, and their interfaces compared in turn.
"""

from collections.abc import Iterator
from typing import Any

from impact_lint.index.index import Index
from impact_lint.link.import_links import extends_its_path, makes_names
from impact_lint.resolve.paths import pattern_of
from impact_lint.resolve.reads import EVERY_CHANGE, EVERY_MODULE, EVERY_NAME, PARAMETERS, Reads, needle
from impact_lint.resolve.resolver import stars_after
from impact_lint.resolve.scope import Scope
from impact_lint.source.layout import folders_above, stem_of
from impact_lint.syntax.records import Definition, Flag, Kind, Op, Use

_STARS = "*"
_COMPUTED_NAMES = "?"
_LOCAL_FLAGS = Flag.DOCUMENTED | Flag.STUB


def files_to_relink(old: Index, new: Index, changed: set[str], most: int) -> set[str] | None:
    """The changed files and those that depend on what changed; None when they are more than `most`."""
    dirty = changed | _readers_of_layout(old, new)
    pending = dirty
    while pending and len(dirty) <= most:
        changes = {path: _changed_names(old, new, path) for path in pending if path in old.keys and path in new.keys}
        pending = set(_readers(old, {path: names for path, names in changes.items() if names[0]})) - dirty
        dirty = dirty | pending
    return dirty if len(dirty) <= most else None


def _readers_of_layout(old: Index, new: Index) -> set[str]:
    before, after = old.layout, new.layout
    moved = {path for path, _ in before.modules.items() ^ after.modules.items()}
    moved |= before.test_files ^ after.test_files | before.collected ^ after.collected
    moved |= before.standalone ^ after.standalone
    if not moved and before.import_roots == after.import_roots:
        return set()
    stems = set(map(stem_of, moved))
    stems |= {folder[:-1] for path in moved for folder in folders_above(path)} & (before.folders ^ after.folders)
    tops = {name for name, _ in before.import_roots.items() ^ after.import_roots.items()}
    tops |= {stem.rpartition("/")[2] for stem in stems} & after.import_roots.keys()
    names = {name for path in moved for name in (before.modules.get(path), after.modules.get(path)) if name}
    packages = {name.rsplit(".", parts)[0] for name in names for parts in range(name.count(".") + 1)}
    packages |= {folder[:-1] for path in moved for folder in folders_above(path)}
    words = [*stems, *tops, *(stem + EVERY_NAME for stem in stems), *(package + EVERY_MODULE for package in packages)]
    return moved | {path for path, _ in old.tables.reads.containing(list(map(needle, words)))}


def _readers(old: Index, changes: dict[str, tuple[set[str], bool]]) -> Iterator[str]:
    watches = [
        (needle(stem), [] if _STARS in names else list(map(needle, names)), marks)
        for path, (names, is_resized) in changes.items()
        for stem in [stem_of(path)]
        for marks in [[needle(stem + EVERY_CHANGE), *([needle(stem + EVERY_NAME)] if is_resized else [])]]
    ]
    for path, reads in old.tables.reads.containing([word for stem, _, marks in watches for word in (stem, *marks)]):
        for stem_read, names_read, marks in watches:
            is_named = stem_read in reads and (not names_read or any(name in reads for name in names_read))
            if is_named or any(mark in reads for mark in marks):
                yield path
                break


def _changed_names(old: Index, new: Index, path: str) -> tuple[set[str], bool]:
    """The last components of the names whose meaning differs, and whether any came, went or changed in kind."""
    if path not in old.layout.modules or path not in new.layout.modules:
        return set(), False
    before, after = _interface(old.resolver.scope(path)), _interface(new.resolver.scope(path))
    differing = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    is_resized = any(before.get(name, [None])[0] != after.get(name, [None])[0] for name in differing)
    return {name.rpartition(".")[2].removeprefix("import ") for name in differing}, is_resized


def _interface(scope: Scope) -> dict[str, tuple[Any, ...]]:
    """For each name, first what one who lists all the names depends on, then the rest."""
    facts, expressions = scope.facts, scope.expressions
    interface: dict[str, tuple[Any, ...]] = {
        f"import {name}": (
            scope.resolver.exported(stem_of(scope.path), name, Reads()),
            [expressions[one] for one in bound],
        )
        for name, bound in facts.imported.items()
    }
    lazy = [entry[2:] for entry in facts.imports if entry.owner == "__getattr__"]
    served = [found for found in expressions if found[0] == Op.TEXT] if "__getattr__" in facts.definitions else None
    interface[_STARS] = ([expressions[star] for star in facts.star_imports], facts.exports, lazy, served)
    interface[_COMPUTED_NAMES] = (None, makes_names(facts), extends_its_path(facts))
    for name, definition in facts.definitions.items():
        if name and definition.kind != Kind.STATEMENT:
            interface[name] = _declaration(scope, definition)
            interface[name + PARAMETERS] = (Kind.FUNCTION, definition.parameters)
    return interface


def _declaration(scope: Scope, definition: Definition) -> tuple[Any, ...]:
    node = f"{scope.path}|{definition.name}"
    is_class = definition.kind == Kind.CLASS
    is_alias = definition.kind == Kind.VARIABLE and scope.expressions[definition.value][0] != Op.TEXT
    is_read_by_pytest = definition.name.rpartition(".")[2].startswith("pytest")
    return (
        (definition.kind, definition.flags & Flag.CALLS_SUPER),
        definition.flags & ~_LOCAL_FLAGS,
        scope.value(definition.value),
        pattern_of(scope, definition.value) if definition.flags & Flag.PATH else None,
        len(stars_after(scope.facts, definition.name)),
        [_spelling(scope, stored) for stored in definition.stores],
        [_spelling(scope, decorator) for decorator in definition.decorators],
        _spelling(scope, definition.value) if is_alias else None,
        [_spelling(scope, use // Use.COUNT) for use in definition.uses] if is_read_by_pytest else None,
        scope.resolver.classes.summary(node) if is_class else None,
        set(scope.asked_of_super.get(definition.name, ())),
    )


def _spelling(scope: Scope, expression: int) -> tuple[Any, ...]:
    """An expression in a form that does not depend on positions in the file's table."""
    found = scope.expressions[expression]
    if found[0] == Op.CALL:
        arguments = [_spelling(scope, argument) for argument in found[2]]
        return _spelling(scope, found[1]), arguments, [(name, _spelling(scope, given)) for name, given in found[3]]
    if found[0] == Op.ATTRIBUTE:
        return _spelling(scope, found[1]), found[2], scope.denote(expression)
    if found[0] == Op.PATH:
        return (pattern_of(scope, expression),)
    if found[0] in (Op.COLLECTION, Op.UNION):
        return tuple([_spelling(scope, part) for part in found[1]])
    return (found, scope.text(expression), scope.denote(expression)) if found[0] != Op.TYPED else ()
