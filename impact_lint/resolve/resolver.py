"""Follows names from file to file: imports, re-exports, star imports and dotted strings."""

import builtins
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from fnmatch import translate
from functools import cache, cached_property, partial

from impact_lint.resolve.atoms import Is, Value, merge
from impact_lint.resolve.classes import Classes
from impact_lint.resolve.fixtures import Fixtures
from impact_lint.resolve.paths import matcher
from impact_lint.resolve.reads import Reads
from impact_lint.resolve.scope import Cycles, Scope
from impact_lint.source.layout import NOWHERE, Layout, folder_of, stem_of
from impact_lint.syntax.records import HOLE, Definition, FileFacts, Import, Kind, Op

_BUILTINS: dict[str, Value] = {name: ((Is.EXTERNAL, f"builtins.{name}"),) for name in dir(builtins)}


class Resolver:
    """Everything is worked out on demand, from the facts of the few files that a question touches."""

    def __init__(self, layout: Layout, facts: Callable[[str], FileFacts]) -> None:
        self.layout = layout
        self.facts = facts
        self.scope = cache(partial(Scope, self))
        self.definition = cache(self._find_definition)
        self.file_of = cache(layout.file_of)
        self.classes = Classes(self)
        self.fixtures = Fixtures(self)
        self.cycles = Cycles()
        self._folders = layout.folders | {"."}
        roots = layout.import_roots.items()
        self._local_names = {name for name, providers in roots if len(providers) > 1 or providers[0][1]}
        self._modules: dict[tuple[int, str, str], tuple[list[str], list[str]]] = {}
        self._files: dict[str, list[str]] = {}
        self._exports: dict[str, dict[str, tuple[Value, Reads]]] = defaultdict(dict)

    def _find_definition(self, node: str) -> Definition:
        path, _, name = node.rpartition("|")
        return self.scope(path).facts.definitions[name]

    def find(self, dotted: str, *, exactly: bool = False) -> list[str]:
        """The symbols and modules that a dotted name means, through re-exports and inheritance.

        Unless asked `exactly`, an attribute of a function or a variable stands for that function or variable.
        """
        found = self._defined_as(dotted)
        if exactly and found == self._defined_as(dotted.rpartition(".")[0]):
            return []
        nodes = [payload if kind == Is.SYMBOL else self.module_node(payload) for kind, payload in found]
        return [node for node in nodes if node]

    def find_module(self, dotted: str) -> list[str]:
        return self.modules(0, dotted, "", Reads()) or self._stems_by_name.get(dotted, [])

    def _defined_as(self, dotted: str) -> Value:
        """A module goes by its name even if only its neighbours can import it."""
        found, names = self.follow(dotted, "", reads := Reads()), dotted.split(".")
        for count in range(len(names), 0, -1) if not found else ():
            if stems := self._stems_by_name.get(".".join(names[:count])):
                return self._descend(tuple([(Is.MODULE, stem) for stem in stems]), names[count:], reads)
        return found

    @cached_property
    def _stems_by_name(self) -> dict[str, list[str]]:
        return {name: [stem_of(path)] for path, name in reversed(self.layout.modules.items())}

    def module_node(self, stem: str) -> str | None:
        path = self.file_of(stem)
        return path and f"{path}|"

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
        reads.note_modules_below(re.split(r"[*?[]", pattern)[0].rpartition(".")[0])
        tests = self.layout.test_files if pattern.startswith(HOLE) else ()
        names, is_named = self.layout.modules.items(), re.compile(translate(pattern)).match
        return [stem_of(path) for path, name in names if is_named(name) and path not in tests]

    def files_matching(self, pattern: str, reads: Reads) -> list[str]:
        """The Python files that the pattern of a path matches."""
        start = pattern.partition(HOLE)[0].rpartition("/")[0]
        reads.note_modules_below(start[1:] if start.startswith("/") and ".." not in start else "")
        if pattern not in self._files:
            self._files[pattern] = [path[1:] for path in filter(matcher(pattern), self._paths)]
        return self._files[pattern]

    @cached_property
    def _paths(self) -> list[str]:
        return [f"/{path}" for path in self.layout.modules]

    def follow(self, dotted: str, importer: str, reads: Reads) -> Value:
        """What a dotted string names in the project."""
        top, *names = dotted.replace(":", ".").split(".")
        return self._descend(tuple([(Is.MODULE, stem) for stem in self.modules(0, top, importer, reads)]), names, reads)

    def _descend(self, found: Value, names: list[str], reads: Reads) -> Value:
        for name in names:
            found = merge([self._step(kind, payload, name, reads) for kind, payload in found])
        return tuple([atom for atom in found if atom[0] != Is.EXTERNAL])

    def _step(self, kind: int, payload: str, name: str, reads: Reads) -> Value:
        if kind == Is.MODULE:
            return merge([self._submodule(payload, name, reads), self.exported(payload, name, reads)])
        if kind != Is.SYMBOL or self.definition(payload).kind != Kind.CLASS:
            return ((kind, payload),) if kind == Is.SYMBOL else ()
        reads.note_symbols(self.classes.mro(payload))
        reads.add(name)
        return tuple([(Is.SYMBOL, member) for member in self.classes.lookup(payload, name)])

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
        facts = self.scope(path).facts
        bound = facts.imported.get(name, ())
        if len(bound) == 1 and name not in facts.definitions and not facts.star_imports:
            _, level, module, original = facts.expressions[bound[0]]
            return self.imported(path, level, module, original, reads)
        return self._bound(path, name, reads, None) or _BUILTINS.get(name, ())

    def _export(self, stem: str, name: str, reads: Reads, seen: set[tuple[str, str]] | None = None) -> Value:
        reads.add(stem)
        path = self.file_of(stem)
        found = self._bound(path, name, reads, seen) if path else ()
        found = found or self._submodule(stem, name, reads)
        return self._lazy(path, name, reads) if path and not found else found

    def _submodule(self, stem: str, name: str, reads: Reads) -> Value:
        below = self.layout.real(f"{stem}/{name}".removeprefix("./"))
        reads.add(below)
        return ((Is.MODULE, below),) if self.layout.has_module(below) else ()

    def _bound(self, path: str, name: str, reads: Reads, seen: set[tuple[str, str]] | None) -> Value:
        reads.add(name)
        if seen and (path, name) in seen:
            return ()
        facts = self.scope(path).facts
        defined: Value = ((Is.SYMBOL, f"{path}|{name}"),) if name in facts.definitions else ()
        if name not in facts.imported and not facts.star_imports:
            return defined
        seen = seen or set()
        seen.add((path, name))
        found = [defined] if defined else []
        for expression in facts.imported.get(name, ()):
            _, level, module, original = facts.expressions[expression]
            stems = self.modules(level, module, path, reads)
            if stems and original:
                found += [self._export(stem, original, reads, seen) for stem in stems]
            else:
                found.append(self.imported(path, level, module, original, reads))
        for star in reversed(stars_after(facts, name)):
            for stem in self.modules(star.level, star.module, path, reads):
                source = self.file_of(stem)
                if source and is_starred(self.scope(source).facts, name):
                    found.append(self._bound(source, name, reads, seen))
        return found[0] if len(found) == 1 else merge(found)

    def _lazy(self, path: str, name: str, reads: Reads) -> Value:
        """What a module's `__getattr__` serves: a name that it imports, or one that a submodule defines."""
        facts = self.scope(path).facts
        if "__getattr__" not in facts.definitions or name.startswith("__"):
            return ()
        for entry in facts.imports:
            if entry.owner == "__getattr__" and (entry.alias or entry.name) == name:
                stems = self.modules(entry.level, entry.module, path, reads)
                return merge([self._export(stem, entry.name, reads) for stem in stems if stem != stem_of(path)])
        if not path.endswith("/__init__.py") or (Op.TEXT, name) not in facts.expressions:
            return ()
        below = [stem_of(other) for other in self.layout.modules if other.startswith(folder_of(path))]
        reads.note_modules_below(folder_of(path)[:-1])
        reads.update(below)
        owners = (self.file_of(stem) for stem in below)
        return merge([((Is.SYMBOL, f"{own}|{name}"),) for own in owners if own and name in self.facts(own).definitions])

    def module_symbols(self, stem: str, reads: Reads) -> list[str]:
        """The symbols that are attributes of a module, imported ones too."""
        reads.note_every_name(stem)
        path = self.file_of(stem)
        if path is None:
            return []
        scope = self.scope(path)
        imported = [atom for name in scope.facts.imported for atom in self.exported(stem, name, reads)]
        return [*scope.members.get("", {}).values(), *(payload for kind, payload in imported if kind == Is.SYMBOL)]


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
