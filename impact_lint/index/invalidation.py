"""Which files must be linked again after some have changed.

Linking reads other files only through `resolve/queries.py`, which records each read. Here the same questions are put
to a changed file before and after. The readers of an answer that differs are linked again, and compared in turn.
"""

from collections.abc import Iterator

from impact_lint.index.index import Index
from impact_lint.resolve.expr import comparable_declarations
from impact_lint.resolve.queries import header_of
from impact_lint.resolve.reads import CONTENT, DECLARATION, EVERY_MODULE, EVERY_NAME, needle
from impact_lint.resolve.scope import QUERIES
from impact_lint.source.layout import folders_above, stem_of
from impact_lint.syntax.records import Kind

_EVERYTHING = "**"
"""A change that bears on whoever read anything of the file, such as that of a star import."""


def files_to_relink(old: Index, new: Index, changed: set[str], most: int) -> set[str] | None:
    """The changed files and those that depend on what changed; None when they are more than `most`."""
    dirty = changed | _readers_of_layout(old, new)
    pending = dirty
    while pending and len(dirty) <= most:
        modules = [path for path in pending if path in old.layout.modules and path in new.layout.modules]
        pending = set(_readers(old, {path: _changed_words(old, new, path) for path in modules})) - dirty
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
    words += [stem + CONTENT for stem in stems]
    return moved | {path for path, _ in old.tables.reads.containing(list(map(needle, words)))}


def _readers(old: Index, changes: dict[str, set[str]]) -> Iterator[str]:
    """A changed word is a name, which counts together with the file's stem, or a mark after that stem."""
    watches = []
    for path, words in changes.items():
        stem, names = stem_of(path), words - {CONTENT, EVERY_NAME, _EVERYTHING}
        marks = [stem + mark for mark in words & {CONTENT, EVERY_NAME}] + [stem] * (_EVERYTHING in words)
        watches.append((needle(stem), list(map(needle, names)), list(map(needle, marks))))
    wanted = [word for stem, names, marks in watches for word in (*marks, *([stem] if names else []))]
    for path, reads in old.tables.reads.containing(wanted) if wanted else ():
        has = reads.__contains__
        if any(any(map(has, marks)) or (has(stem) and any(map(has, names))) for stem, names, marks in watches):
            yield path


def _changed_words(old: Index, new: Index, path: str) -> set[str]:
    numbers: dict[object, int] = {}
    before, after = (_answers(index, path, numbers) for index in (old, new))
    words = {
        word for (word, name) in before.keys() | after.keys() if before.get((word, name)) != after.get((word, name))
    }
    is_read_whole = any(stem_of(path) in stems for stems in (old.tables.state.get("read whole") or {}).values())
    return words | {CONTENT} if is_read_whole and old.keys[path] != new.keys[path] else words


def _answers(index: Index, path: str, numbers: dict[object, int]) -> dict[tuple[str, str], object]:
    """All that the queries can learn of a file, each under the word that records it and the name that it is about."""
    scope, answers = index.resolver.scope(path), dict[tuple[str, str], object]()
    for name, binding in index.resolver.bindings(path).items():
        answers[_EVERYTHING if name == EVERY_NAME else name, f"import {name}"] = binding
        answers[EVERY_NAME, f"import {name}"] = True
    for name, declared in comparable_declarations(scope, numbers).items():
        definition, word = scope.facts.definitions[name], name.rpartition(".")[2]
        if definition.kind != Kind.STATEMENT:
            answers[word, name] = header_of(definition), [ask(scope, definition) for ask in QUERIES[definition.kind]]
            answers[word + DECLARATION, name] = declared
            answers[EVERY_NAME, name] = True
    return answers
