"""The code that a file loads by a name or a path in a string, and not by an import statement."""

from functools import cached_property
from typing import Protocol

from impact_lint.graph.nodes import ANY_MODULE, COMPUTED_IMPORT, SCRIPT, Link, Reference, dispatch, node_of
from impact_lint.graph.paths import MODULES, NAMED, is_specific, path_hub
from impact_lint.resolve.atoms import Atom, Is, Value
from impact_lint.resolve.dynamic_imports import MODULE_FINDERS, MODULE_LOADERS, dynamic_import, imported_name
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.paths import pattern_of
from impact_lint.resolve.scope import Scope
from impact_lint.source.layout import folder_of, stem_of
from impact_lint.syntax.model import Dynamic
from impact_lint.syntax.records import HOLE

_LAUNCHERS = frozenset({"subprocess", "runpy", "pexpect"})
_SIGNS_OF_PROGRAMS = frozenset({"-m", "executable", "system", "script_runner"})
_LOADERS_OF_FILES = frozenset({"spec_from_file_location", "SourceFileLoader", "load_source", "exec", "from_pyfile"})


class Escapes(Protocol):
    def escape(self, atom: Atom) -> list[Reference]:
        """What is reached when a module or a class is handed to unseen code."""


class Loads:
    def __init__(self, scope: Scope, escapes: Escapes) -> None:
        self._scope = scope
        self._escapes = escapes
        imported = {entry.module for entry in scope.facts.imports}
        self.launches = not _LAUNCHERS.isdisjoint(imported)
        """Whether any of the file's strings may be a command line."""
        self.starts_programs = (
            self.launches
            or any(module.endswith("metadata") for module in imported)
            or (scope.layout.is_collected(scope.path) and not _SIGNS_OF_PROGRAMS.isdisjoint(scope.facts.words))
        )
        self.modules: dict[str, str] = {}
        """The stem of each module that a string names, with the node that stands for its attributes."""

    def at_path(self, use: str, pattern: str) -> list[Reference]:
        """Python that is reached by its path may be read as text, or be run."""
        if not pattern.strip(f"{HOLE}/") and use == NAMED:
            return []
        found = [(path_hub(use, pattern), Link.MAY_RUN)] if pattern != HOLE else []
        is_source, has_folder = (
            pattern.endswith((".py", ".ipynb")),
            "/" in pattern.removeprefix(f"{HOLE}/").removeprefix("./"),
        )
        if not (is_source and has_folder) and not (self.runs_files and is_specific(pattern)):
            return found
        layout = self._scope.layout
        paths = [path for path in self._scope.files_matching(pattern) if not layout.is_collected(path)]
        if len(paths) > 1 and HOLE not in pattern[1:] and not has_folder:
            paths = [path for path in paths if folder_of(path) in ("", folder_of(self._scope.path))]
        for path in paths:
            module = node_of(path)
            if len(paths) == 1 or layout.is_auxiliary(path) or (path in layout.test_files and self.runs_files):
                attributes = self.modules[stem_of(path)] = dispatch(module, "")
                found += [(target, Link.MAY_RUN) for target in (module, attributes, dispatch(module, SCRIPT))]
            elif self.runs_files:
                found += [(module, Link.MAY_RUN), (ANY_MODULE, Link.MAY_RUN)]
        return [(node, link) for node, link in found if node != node_of(self._scope.path)]

    def dynamic_import(self, call: Expr) -> list[Reference]:
        function, name = call.name, imported_name(call)
        if function in MODULE_FINDERS:
            found = self._inspected(self._discovered(call) if self._lists_members else ())
            return [(ANY_MODULE, Link.MAY_RUN), *self._searched_folders(call), *found]
        if function in MODULE_LOADERS and not name.strip(f"{HOLE}."):
            # A whole name comes from a string, and those in the project are followed where they stand.
            return [(ANY_MODULE, Link.KEEPS if name == HOLE else Link.MAY_RUN), (COMPUTED_IMPORT, Link.MAY_RUN)]
        if name == HOLE:
            return [(COMPUTED_IMPORT, Link.MAY_RUN)]
        loaded = dynamic_import(call)
        return self.loaded(loaded) + self._inspected(loaded if loaded and HOLE in name and self._lists_members else ())

    def _searched_folders(self, call: Expr) -> list[Reference]:
        patterns = map(pattern_of, call.argument(0).entries) if call.name != "spec_from_file_location" else ()
        return [(path_hub(MODULES, pattern), Link.MAY_RUN) for pattern in patterns if pattern]

    def _discovered(self, call: Expr) -> Value:
        """The modules below the package whose `__path__` is searched, or else below this file's own."""
        scope = self._scope
        paths = [scope.file_of(stem) for kind, stem in call.argument(0).receiver.inferred if kind == Is.MODULE]
        names = [scope.layout.modules[path] for path in paths if path] or [scope.package_name]
        return tuple([(Is.MODULE, stem) for name in names for stem in scope.modules_matching(f"{name}.*")])

    def _inspected(self, modules: Value) -> list[Reference]:
        return [use for kind, stem in modules if kind == Is.MODULE for use in self._escapes.escape((kind, stem))]

    def loaded(self, loaded: Value) -> list[Reference]:
        """A dynamic import runs the modules. Their symbols are used as the result's attributes are."""
        found = []
        for kind, payload in loaded:
            if kind == Is.SYMBOL:
                found += [(payload, Link.USES), *self._escapes.escape((kind, payload))]
            elif kind == Is.MODULE and (module := self._scope.module_node(payload)):
                attributes = self.modules[payload] = dispatch(module, "")
                found += [(module, Link.USES), (attributes, Link.RUNS)]
        return found

    @cached_property
    def runs_files(self) -> bool:
        return self.starts_programs or not _LOADERS_OF_FILES.isdisjoint(self._scope.facts.words)

    @cached_property
    def _lists_members(self) -> bool:
        """Whether the file goes through all the attributes of something, which may be a module that it loads."""
        facts = self._scope.facts
        is_listed = any(type(found) is Dynamic and found.pattern == HOLE for found in facts.expressions)
        return is_listed or "__dict__" in facts.words
