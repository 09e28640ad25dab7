"""The side effects of edited imports, which load other modules, or the same ones in another order."""

import sys
from collections.abc import Iterator
from operator import itemgetter

from impact_lint.analysis.change.mentions import definitions_spelling
from impact_lint.analysis.change.names import is_missing, stems_of
from impact_lint.analysis.change.records import Seeds
from impact_lint.analysis.change.versions import Version, import_key, may_register
from impact_lint.graph.nodes import Link, breadth_first, is_code, is_module, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.import_time import at_import
from impact_lint.source.layout import folders_above, stem_of
from impact_lint.syntax.records import MAIN, Definition, Flag, Import, Kind


def import_effect(old: Version, new: Version, seeds: Seeds) -> str:
    """Why edited imports affect everything that imports the file, if they do."""
    before, after = _run_at_import(old), _run_at_import(new)
    added = [entry for key, entry in after.items() if key not in before]
    if added:
        seeds.loaded.add(new.path)
    if broken := next((entry for entry in added if is_missing(new.index, new.path, entry)), None):
        return f"imports {broken.name or broken.module}, which does not exist"
    unbound = new.outline.unbound - old.outline.unbound
    if undefined := sorted(name for name in unbound if not _is_starred(new, name)):
        return f"reads {undefined[0]} at import, before anything defines it"
    for version, other, verb in ((new, old, "now"), (old, new, "no longer")):
        kept = {module for entry in _run_at_import(other).values() for module in _loads(other, entry)}
        for entry in _run_at_import(version).values():
            for module in sorted(_loads(version, entry) - kept):
                if _is_for_effect(version, entry, module, is_lost=version is old) and not _imports(other, module):
                    return f"{verb} imports {version.index.layout.modules.get(module, module)}, which acts at import"
                if _has_statements(version.index, module) and not _imports(other, module):
                    seeds.new.add(new.module.node)
                if version is old and module in new.index.layout.modules:
                    seeds.new.update(_users_that_do_not_import(new.index, module))
    return _reordered(old, new)


def _users_that_do_not_import(index: Index, module: str) -> Iterator[str]:
    """`import shop` is enough for `shop.tax.vat()` only while something else imports `shop.tax`."""
    last = stem_of(module).rpartition("/")[2]
    for path in {path_of(user) for node in index.symbols(module) for user, _, _ in index.users(node)} - {module}:
        if path in index.layout.modules and all(imported != module for imported, _, _ in index.links(path).imports):
            yield from (node_of(path, name) for name in definitions_spelling(index.facts(path), [last]))


def _reordered(old: Version, new: Version) -> str:
    """Describes a change in the order of import-time side effects; empty if there is none."""
    was, now = (_steps(version) for version in (old, new))
    if [key for key in was if key in now] == [key for key in now if key in was]:
        return ""
    before, after = (list(dict.fromkeys(_effects(version))) for version in (old, new))
    common = set(before) & set(after)
    pairs = zip(*([effect for effect in side if effect in common] for side in (before, after)), strict=True)
    moved = next((sorted((first, second)) for first, second in pairs if first != second), None)
    names = [new.index.layout.modules.get(effect, effect) for effect in moved or ()]
    return f"changes the order of {' and '.join(names)}, which act at import" if moved else ""


def _steps(version: Version) -> list[object]:
    """The file's imports and its statements that bind no name, by line."""
    imports = [(entry.line, key) for key, entry in _run_at_import(version).items()]
    statements = [(found.line, found.name) for found in version.facts.definitions.values() if _is_statement(found)]
    return [step for _line, step in sorted([*imports, *statements], key=itemgetter(0))]


def _effects(version: Version) -> Iterator[str]:
    """The import-time side effects, in order. A library counts only if its position may matter."""
    index, imports, seen = version.index, _run_at_import(version), {version.path}
    has_statements = _has_statements(index, version.path)

    def load(path: str) -> Iterator[str]:
        for file in (*(f"{folder}__init__.py" for folder in folders_above(path)), path):
            if file in index.layout.modules and file not in seen:
                seen.add(file)
                facts = index.facts(file)
                eager = {entry.line for entry in facts.imports if not entry.owner and not entry.type_checking}
                for imported, line, _ in index.links(file).imports:
                    yield from load(imported) if line in eager else ()
                if _acts_at_import(index, file):
                    yield file

    for step in _steps(version):
        if isinstance(step, str):
            yield "the file's own code"
        elif isinstance(step, tuple):
            for module in sorted(_loads(version, imports[step])):
                if module in index.layout.modules:
                    yield from load(module)
                    yield from [module] if has_statements else []
                elif has_statements or _is_for_effect(version, imports[step], module, is_lost=False):
                    yield from [module] if module.partition(".")[0] not in sys.stdlib_module_names else []


def _acts_at_import(index: Index, path: str) -> bool:
    """Whether it has a statement, or puts something of its own into an object of another module."""
    module = node_of(path)
    return (
        _has_statements(index, path)
        or any(
            link & Link.RUNS and path_of(target) == path and path_of(source) not in ("", path) and is_code(source)
            for source, target, link, _, _ in index.edges(path)
            if target != module
        )
        or bool(at_import(index, _computed(index, path)).state)
    )


def _computed(index: Index, path: str) -> list[str]:
    symbols = index.outline(path).symbols.values()
    return [node_of(path, one.name) for one in symbols if one.kind == Kind.VARIABLE and one.flags & Flag.COMPUTED]


def _is_statement(definition: Definition) -> bool:
    return definition.kind == Kind.STATEMENT and definition.name != MAIN


def _run_at_import(version: Version) -> dict[tuple[object, ...], Import]:
    return {import_key(one): one for one in version.facts.imports if not one.owner and not one.type_checking}


def _is_starred(version: Version, name: str) -> bool:
    stars = (entry for entry in version.facts.imports if entry.name == "*")
    return any(not is_missing(version.index, version.path, star._replace(name=name)) for star in stars)


def _loads(version: Version, entry: Import) -> set[str]:
    """The project's files that an import runs, or else the name of the foreign module."""
    layout, stems = version.index.layout, stems_of(version.index, version.path, entry)
    files = {layout.file_of(f"{stem}/{entry.name}") or layout.file_of(stem) for stem in stems}
    return {file for file in files if file} if stems else {entry.module}


def _is_for_effect(version: Version, entry: Import, module: str, *, is_lost: bool) -> bool:
    """Whether an import looks made for its side effects, as in `import shop.signals  # noqa: F401`."""
    index, name = version.index, entry.alias or entry.name or entry.module.partition(".")[0]
    if name in (version.facts.exports or ()) or definitions_spelling(version.facts, [name], bare=True):
        return False
    names_module = not entry.name or stem_of(module).endswith(f"/{entry.name}")
    if module not in index.layout.modules:
        return names_module and module.partition(".")[0] not in sys.stdlib_module_names
    registers = any(may_register(found) or found.bases for found in index.facts(module).definitions.values())
    return (names_module or is_lost) and (registers or _has_statements(index, module))


def _has_statements(index: Index, module: str) -> bool:
    definitions = index.facts(module).definitions.values() if module in index.layout.modules else ()
    return any(map(_is_statement, definitions))


def _imports(version: Version, module: str) -> bool:
    """Whether importing the file runs another of the project's, at any depth."""

    def importers(node: str) -> Iterator[str]:
        return (user for user, link, _ in version.index.users(node) if link & Link.RUNS and is_module(user))

    return version.module.node in breadth_first([node_of(module)], importers)
