"""What one module offers to those who import it, whether or not the module itself is public."""

from collections.abc import Iterator

from impact_lint.graph.nodes import is_module, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.source.layout import folder_of
from impact_lint.syntax.facts import FileFacts, imported_at
from impact_lint.syntax.model import Name, Text
from impact_lint.syntax.records import HOLE, Import, Kind

LAZY_HOOK = "__getattr__"
_PUBLIC_DUNDERS = frozenset({"__version__", "__version_info__"})


def is_package(path: str) -> bool:
    return path.endswith("/__init__.py")


def source_module(index: Index, path: str, level: int, module: str) -> str:
    """The absolute name of the module that an import statement in `path` names."""
    if not level:
        return module
    parts = index.layout.modules[path].split(".")
    kept = parts[: max(len(parts) - level + is_package(path), 0)]
    return ".".join([*kept, module] if module else kept)


def module_file(index: Index, module: str) -> str | None:
    return next(filter(None, map(index.layout.file_of, index.resolver.find_module(module))), None)


def star_sources(index: Index, path: str) -> list[str]:
    """The project's files from which a file imports `*`."""
    facts = index.facts(path)
    stars = (imported_at(facts, star) for star in facts.star_imports)
    modules = (source_module(index, path, star.level, star.module) for star in stars)
    return [file for module in modules if (file := module_file(index, module))]


def defined_names(facts: FileFacts) -> list[str]:
    symbols = facts.definitions.values()
    return [
        found.name for found in symbols if "." not in found.name and found.kind not in (Kind.MODULE, Kind.STATEMENT)
    ]


def star_names(index: Index, path: str) -> set[str]:
    """The names that a file gains by its star imports."""
    return index.once(("star names", path), lambda: _star_names(index, path, {path}))


def _star_names(index: Index, path: str, seen: set[str]) -> set[str]:
    names: set[str] = set()
    for source in star_sources(index, path):
        if source not in seen:
            seen.add(source)
            facts = index.facts(source)
            names.update(facts.exports or ())
            if facts.exports is None or HOLE in facts.exports:
                bound = {*defined_names(facts), *facts.imported, *_star_names(index, source, seen)}
                names.update(name for name in bound if name[0] != "_")
    return names - {HOLE}


def reads(facts: FileFacts, name: str) -> bool:
    """Whether the file's own code uses a module-level name. If not, an import of it can only be for others."""
    return Name(name) in facts.expressions


def bound_node(index: Index, path: str, name: str) -> str | None:
    """The project's symbol that is the attribute `name` of a module; none for a module or a foreign object."""
    facts = index.facts(path)
    is_defined = name in facts.definitions
    # Beside an import, an assignment is the fallback for when that import fails.
    if is_defined and (name not in facts.imported or facts.definitions[name].kind != Kind.VARIABLE):
        return node_of(path, name)
    found = [node for node in index.resolver.find(f"{index.layout.modules[path]}.{name}") if not is_module(node)]
    if found or is_defined:
        return min(found or [node_of(path, name)], key=lambda node: (path_of(node) == path, node))
    return _lazily_bound(index, path, name) if LAZY_HOOK in facts.definitions and name not in facts.imported else None


def _lazily_bound(index: Index, path: str, name: str) -> str | None:
    """What the module's `__getattr__` imports by that name, or else finds in a module that the file spells out."""
    facts, package = index.facts(path), index.layout.modules[path]
    imports = [entry for entry in _lazy_imports(facts) if (entry.alias or entry.name) == name]
    dotted = [f"{source_module(index, path, entry.level, entry.module)}.{entry.name}" for entry in imports]
    if name in (facts.exports or ()):
        for text in (found.value for found in facts.expressions if type(found) is Text):
            module = text.partition(":")[0].strip(".").removesuffix(f".{name}")
            dotted += [f"{package}.{module}.{name}", f"{module}.{name}"] if module not in (name, package) else []
    return next((node for text in dotted for node in index.resolver.find(text) if not is_module(node)), None)


def _lazy_imports(facts: FileFacts) -> list[Import]:
    return [entry for entry in facts.imports if entry.owner == LAZY_HOOK and entry.name]


def exported_names(index: Index, path: str) -> frozenset[str]:
    """`__all__`; without one, the definitions and re-exports that have no leading underscore."""
    return index.once(("exported names", path), lambda: frozenset(_exported_names(index, path)))


def _exported_names(index: Index, path: str) -> Iterator[str]:
    facts = index.facts(path)
    yield from (name for name in facts.exports or () if name.isidentifier())
    if facts.exports is not None and HOLE not in facts.exports:
        return
    names = [*defined_names(facts), *(entry.alias or entry.name for entry in _reexports(index, path))]
    if is_package(path) or facts.exports:
        names += [name for name in star_names(index, path) if bound_node(index, path, name)]
    yield from (name for name in names if name[0] != "_" or name in _PUBLIC_DUNDERS)


def _reexports(index: Index, path: str) -> Iterator[Import]:
    facts = index.facts(path)
    is_lazy = LAZY_HOOK in facts.definitions
    for entry in facts.imports:
        name = entry.alias or entry.name
        if entry.owner == LAZY_HOOK and entry.name:
            if bound_node(index, path, name):
                yield entry
        elif entry.owner or name not in facts.imported or (entry.type_checking and not is_lazy):
            continue
        elif entry.alias == (entry.name or entry.module) or (is_package(path) and _is_offered(index, path, entry)):
            yield entry


def _is_offered(index: Index, path: str, entry: Import) -> bool:
    """An `__init__` offers what it imports, less what its own code needs from other public packages."""
    name = entry.alias or entry.name
    source = source_module(index, path, entry.level, entry.module)
    file = module_file(index, source)
    is_foreign = not (file and file.startswith(folder_of(path))) and "._" not in f".{source}"
    return not (is_foreign and reads(index.facts(path), name)) and bound_node(index, path, name) is not None
