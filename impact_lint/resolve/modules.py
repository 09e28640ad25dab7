"""Follows names from module to module: imports, re-exports and star imports."""

import builtins
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from fnmatch import translate
from functools import cache, cached_property

from impact_lint.graph.nodes import node_of, split_node
from impact_lint.graph.paths import path_matcher
from impact_lint.resolve.atoms import Is, Value, merge
from impact_lint.resolve.reads import EVERY_MODULE, EVERY_NAME, Reads
from impact_lint.source.layout import NOWHERE, Layout, folder_of, stem_of
from impact_lint.syntax.facts import FileFacts, imported_at
from impact_lint.syntax.model import Text
from impact_lint.syntax.records import HOLE, Definition, Import, Kind

_BUILTINS: dict[str, Value] = {name: ((Is.EXTERNAL, f"builtins.{name}"),) for name in dir(builtins)}


class Modules:
    """Everything is worked out on demand, from the facts of the few files that a question touches."""

    def __init__(self, layout: Layout, facts: Callable[[str], FileFacts], lines: Callable[[str], list[str]]) -> None:
        self.lines = lines
        self.layout = layout
        self.facts = facts
        self.definition = cache(self._find_definition)
        self.members = cache(self._find_members)
        self.file_of = cache(layout.file_of)
        self._folders = layout.folders | {"."}
        roots = layout.import_roots.items()
        self._local_names = {name for name, providers in roots if len(providers) > 1 or providers[0][1]}
        self._modules: dict[tuple[int, str, str], tuple[list[str], list[str]]] = {}
        self._files: dict[str, list[str]] = {}
        self._exports: dict[str, dict[str, tuple[Value, Reads]]] = defaultdict(dict)

    def _find_definition(self, node: str) -> Definition:
        path, name = split_node(node)
        return self.facts(path).definitions[name]

    def _find_members(self, path: str) -> dict[str, dict[str, str]]:
        """The nodes defined directly in each class of a file, and under "" in the module."""
        members: dict[str, dict[str, str]] = {}
        for qualified, definition in self.facts(path).definitions.items():
            if qualified and definition.kind != Kind.STATEMENT:
                owner, _, name = qualified.rpartition(".")
                members.setdefault(owner, {})[name] = node_of(path, qualified)
        return members

    def modules(self, level: int, dotted: str, importer: str, reads: Reads) -> list[str]:
        """The stems that an import names: none for a module outside the project, or a missing one."""
        top = "" if level else dotted.partition(".")[0]
        # Where a name leads seldom depends on the importer.
        key = level, dotted, importer if top in self._local_names else folder_of(importer) if level else ""
        if (known := self._modules.get(key)) is None:
            stems = self.places(level, dotted, importer)
            existing = [stem for stem in stems if stem == "." or self.layout.has_module(stem)]
            known = self._modules[key] = [*stems, top], existing
        reads.update(known[0])
        return known[1]

    def places(self, level: int, dotted: str, importer: str) -> list[str]:
        """The stems at which an import looks in the project, whether or not a module is there."""
        if level:
            start = f"./{folder_of(importer)}{'../' * (level - 1)}"
            return [self.layout.real(posixpath.normpath(start + dotted.replace(".", "/")))]
        top, dot, below = dotted.partition(".")
        stems = self.layout.top_level(top, importer)
        if not stems and importer in self.layout.test_files:
            # Folders get on a test's `sys.path` in ways that only a run would show, such as by `PYTHONPATH`.
            stems = [
                folder + top
                for folder, audience in self.layout.import_roots.get(top, ())
                if (file := self.file_of(folder + top))
                if file in self.layout.test_files or (audience != NOWHERE and top not in self.layout.requirements)
            ]
        return [self.layout.real(stem + (dot + below).replace(".", "/")) for stem in stems]

    def modules_matching(self, pattern: str, reads: Reads) -> list[str]:
        reads.add(re.split(r"[*?[]", pattern)[0].rpartition(".")[0] + EVERY_MODULE)
        tests = self.layout.test_files if pattern.startswith(HOLE) else ()
        names, is_named = self.layout.modules.items(), re.compile(translate(pattern)).match
        return [stem_of(path) for path, name in names if is_named(name) and path not in tests]

    def files_matching(self, pattern: str) -> list[str]:
        if pattern not in self._files:
            self._files[pattern] = [path[1:] for path in filter(path_matcher(pattern), self._slashed_paths)]
        return self._files[pattern]

    @cached_property
    def _slashed_paths(self) -> list[str]:
        return [f"/{path}" for path in self.layout.modules]

    def imported(self, importer: str, level: int, module: str, name: str, reads: Reads) -> Value:
        """What one import statement binds."""
        stems = self.modules(level, module, importer, reads)
        if not stems:
            return ((Is.EXTERNAL, f"{module}.{name}" if module and name else module or name),)
        if not name:
            return tuple([(Is.MODULE, stem) for stem in stems])
        found = self.exported_by(stems, name, reads)
        # Another distribution may add to a namespace.
        return found if found or level or any(map(self.file_of, stems)) else ((Is.EXTERNAL, f"{module}.{name}"),)

    def submodule_files(self, stems: list[str], name: str, reads: Reads) -> list[str]:
        files = []
        for stem in stems:
            reads.add(below := self.layout.real(f"{stem}/{name}".removeprefix("./")))
            if stem in self._folders and (path := self.layout.file_of(below)):
                files.append(path)
        return files

    def exported_by(self, stems: list[str], name: str, reads: Reads) -> Value:
        if len(stems) == 1:
            return self.exported(stems[0], name, reads)
        return merge([self.exported(stem, name, reads) for stem in stems])

    def exported(self, stem: str, name: str, reads: Reads) -> Value:
        """What `module.name` denotes."""
        known = self._exports[stem].get(name)
        if known is None:
            own = Reads()
            known = self._exports[stem][name] = self._export(stem, name, own), own
        reads |= known[1]
        return known[0]

    def global_name(self, path: str, name: str, reads: Reads) -> Value:
        facts = self.facts(path)
        bound = facts.imported.get(name, ())
        if len(bound) == 1 and name not in facts.definitions and not facts.star_imports:
            level, module, original, _ = imported_at(facts, bound[0])
            reads.add(name)
            return self.imported(path, level, module, original, reads)
        return self._bound(path, name, reads, None) or _BUILTINS.get(name, ())

    def _export(self, stem: str, name: str, reads: Reads, seen: set[tuple[str, str]] | None = None) -> Value:
        reads.add(stem)
        path = self.file_of(stem)
        found = self._bound(path, name, reads, seen) if path else ()
        found = found or self.submodule(stem, name, reads)
        return self._lazy(path, name, reads) if path and not found else found

    def submodule(self, stem: str, name: str, reads: Reads) -> Value:
        below = self.layout.real(f"{stem}/{name}".removeprefix("./"))
        reads.add(below)
        return ((Is.MODULE, below),) if self.layout.has_module(below) else ()

    def _bound(self, path: str, name: str, reads: Reads, seen: set[tuple[str, str]] | None) -> Value:
        reads.add(name)
        if seen and (path, name) in seen:
            return ()
        facts = self.facts(path)
        defined: Value = ((Is.SYMBOL, node_of(path, name)),) if name in facts.definitions else ()
        if name not in facts.imported and not facts.star_imports:
            return defined
        seen = seen or set()
        seen.add((path, name))
        found = [defined] if defined else []
        for expression in facts.imported.get(name, ()):
            level, module, original, _ = imported_at(facts, expression)
            stems = self.modules(level, module, path, reads)
            if stems and original:
                found += [self._export(stem, original, reads, seen) for stem in stems]
            else:
                found.append(self.imported(path, level, module, original, reads))
        for star in reversed(stars_after(facts, name)):
            for stem in self.modules(star.level, star.module, path, reads):
                source = self.file_of(stem)
                if source and is_starred(self.facts(source), name):
                    found.append(self._bound(source, name, reads, seen))
        return found[0] if len(found) == 1 else merge(found)

    def _lazy(self, path: str, name: str, reads: Reads) -> Value:
        """What a module's `__getattr__` serves: a name that it imports, or one that a submodule defines."""
        facts = self.facts(path)
        if "__getattr__" not in facts.definitions or name.startswith("__"):
            return ()
        for entry in facts.imports:
            if entry.owner == "__getattr__" and (entry.alias or entry.name) == name:
                stems = self.modules(entry.level, entry.module, path, reads)
                return merge([self._export(stem, entry.name, reads) for stem in stems if stem != stem_of(path)])
        if not path.endswith("/__init__.py") or Text(name) not in facts.expressions:
            return ()
        below = [stem_of(other) for other in self.layout.modules if other.startswith(folder_of(path))]
        reads.add(folder_of(path)[:-1] + EVERY_MODULE)
        reads.update(below)
        owners = (self.file_of(stem) for stem in below)
        return merge(
            [((Is.SYMBOL, node_of(own, name)),) for own in owners if own and name in self.facts(own).definitions]
        )

    def module_symbols(self, stem: str, reads: Reads) -> list[str]:
        """The symbols that are attributes of a module, imported ones too."""
        reads.add(stem + EVERY_NAME)
        path = self.file_of(stem)
        if path is None:
            return []
        own = self.members(path).get("", {}).values()
        imported = [atom for name in self.facts(path).imported for atom in self.exported(stem, name, reads)]
        return [*own, *(payload for kind, payload in imported if kind == Is.SYMBOL)]

    def bindings(self, path: str) -> dict[str, object]:
        """All that the methods above read of a file, by name. What bears on every name stands under `EVERY_NAME`."""
        facts = self.facts(path)
        lazy = [entry._replace(line=0, name_line=0) for entry in facts.imports if entry.owner == "__getattr__"]
        is_lazy = "__getattr__" in facts.definitions
        served = {found.value for found in facts.expressions if type(found) is Text} if is_lazy else None
        found: dict[str, object] = {
            name: (
                [facts.expressions[bound] for bound in facts.imported.get(name, ())],
                name in facts.imported and self.exported(stem_of(path), name, Reads()),
                len(stars_after(facts, name)),
            )
            for name in (*facts.imported, *self.members(path).get("", ()))
        }
        stars = [facts.expressions[star] for star in facts.star_imports]
        return found | {EVERY_NAME: (stars, facts.exports, lazy, served)}


def stars_after(facts: FileFacts, name: str) -> list[Import]:
    """The star imports that may give a module-level name its last value."""
    if not facts.star_imports:
        return []
    lines = [entry.line for entry in facts.imports if (entry.alias or entry.name or entry.module) == name]
    if name in facts.definitions:
        lines += [first for first, _ in facts.definitions[name].spans]
    return [entry for entry in facts.imports if entry.name == "*" and entry.line >= max(lines, default=0)]


def is_starred(facts: FileFacts, name: str) -> bool:
    """Whether `from module import *` may bring the name."""
    if facts.exports is None or HOLE in facts.exports:
        return name[0] != "_" or name in (facts.exports or ())
    return name in facts.exports
