"""The code that a file loads by a name or a path in a string, and not by an import statement."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter, itemgetter

from impact_lint.graph.nodes import ANY_MODULE, COMPUTED_IMPORT, SCRIPT, Link, Reference, dispatch, node_of
from impact_lint.resolve.atoms import Atom, Is, Value
from impact_lint.resolve.paths import MODULES, NAMED, is_specific, path_hub, pattern_of
from impact_lint.resolve.scope import MODULE_FINDERS, MODULE_LOADERS, Scope
from impact_lint.source.layout import folder_of, stem_of
from impact_lint.syntax.embedded import LAUNCHERS
from impact_lint.syntax.records import HOLE, Expression, FileFacts, Op

_SIGNS_OF_PROGRAMS = frozenset({"-m", "executable", "system", "script_runner"})
_LOADERS_OF_FILES = frozenset({"spec_from_file_location", "SourceFileLoader", "load_source", "exec", "from_pyfile"})
_MODULE = attrgetter("module")


class Loads:
    def __init__(self, scope: Scope, escape: Callable[[Atom], list[Reference]]) -> None:
        """`escape` gives what is reached when a module or a class is handed to unseen code."""
        self._scope = scope
        self._resolver = scope.resolver
        self._expressions = scope.expressions
        self._escape = escape
        self.starts_programs = _starts_programs(scope.facts, is_test=scope.resolver.layout.is_collected(scope.path))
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
        layout, reads = self._resolver.layout, self._scope.reads
        paths = [path for path in self._resolver.files_matching(pattern, reads) if not layout.is_collected(path)]
        if len(paths) > 1 and HOLE not in pattern[1:] and not has_folder:
            paths = [path for path in paths if folder_of(path) in ("", folder_of(self._scope.path))]
        for path in paths:
            module = node_of(path)
            if len(paths) == 1 or layout.is_auxiliary(path) or (path in layout.test_files and self.runs_files):
                attributes = self.modules[stem_of(path)] = dispatch(module, "")
                found += [(target, Link.MAY_RUN) for target in (module, attributes, dispatch(module, SCRIPT))]
            elif self.runs_files:
                found += [(module, Link.MAY_RUN), (ANY_MODULE, Link.MAY_RUN)]
        return [use for use in found if use[0] != node_of(self._scope.path)]

    def dynamic_import(self, call: Expression) -> list[Reference]:
        scope = self._scope
        function, name = scope.callee_name(call), scope.text(call[2][0]) or HOLE
        if function in MODULE_FINDERS:
            found = self._inspected(self._discovered(call) if self._lists_members else ())
            return [(ANY_MODULE, Link.MAY_RUN), *self._searched_folders(call), *found]
        if function in MODULE_LOADERS and not name.strip(f"{HOLE}."):
            # A whole name comes from a string, and those in the project are followed where they stand.
            return [(ANY_MODULE, Link.KEEPS if name == HOLE else Link.MAY_RUN), (COMPUTED_IMPORT, Link.MAY_RUN)]
        if name == HOLE:
            return [(COMPUTED_IMPORT, Link.MAY_RUN)]
        loaded = scope.dynamic_import(call)
        return self.loaded(loaded) + self._inspected(loaded if loaded and HOLE in name and self._lists_members else ())

    def _searched_folders(self, call: Expression) -> list[Reference]:
        if self._scope.callee_name(call) == "spec_from_file_location":
            return []
        searched = self._expressions[call[2][0]]
        places = (searched[1][:-1] or searched[1]) if searched[0] == Op.COLLECTION else call[2][:1]
        patterns = (pattern_of(self._scope, place) for place in places)
        return [(path_hub(MODULES, pattern), Link.MAY_RUN) for pattern in patterns if pattern]

    def _discovered(self, call: Expression) -> Value:
        """The modules below the package whose `__path__` is searched, or else below this file's own."""
        scope = self._scope
        searched = scope.expressions[call[2][0]]
        packages = scope.value(searched[1]) if searched[0] == Op.ATTRIBUTE else ()
        paths = [self._resolver.file_of(stem) for kind, stem in packages if kind == Is.MODULE]
        names = [self._resolver.layout.modules[path] for path in paths if path] or [scope.package_name]
        stems = [stem for name in names for stem in self._resolver.modules_matching(f"{name}.*", scope.reads)]
        return tuple([(Is.MODULE, stem) for stem in stems])

    def _inspected(self, modules: Value) -> list[Reference]:
        return [use for module in modules if module[0] == Is.MODULE for use in self._escape(module)]

    def loaded(self, loaded: Value) -> list[Reference]:
        """A dynamic import runs the modules. Their symbols are used as the result's attributes are."""
        found = []
        for kind, payload in loaded:
            if kind == Is.SYMBOL:
                found += [(payload, Link.USES), *self._escape((kind, payload))]
            elif kind == Is.MODULE and (module := self._resolver.module_node(payload)):
                attributes = self.modules[payload] = dispatch(module, "")
                found += [(module, Link.USES), (attributes, Link.RUNS)]
        return found

    @cached_property
    def runs_files(self) -> bool:
        names = {*map(itemgetter(-1), self._expressions), *(entry.name for entry in self._scope.facts.imports)}
        return self.starts_programs or not _LOADERS_OF_FILES.isdisjoint(names)

    @cached_property
    def _lists_members(self) -> bool:
        """Whether the file goes through all the attributes of something, which may be a module that it loads."""
        expressions = self._scope.expressions
        return any(found[0] in (Op.DYNAMIC, Op.ATTRIBUTE) and found[2] in (HOLE, "__dict__") for found in expressions)


def _starts_programs(facts: FileFacts, *, is_test: bool) -> bool:
    if any(module in LAUNCHERS or module.endswith("metadata") for module in set(map(_MODULE, facts.imports))):
        return True
    return is_test and not _SIGNS_OF_PROGRAMS.isdisjoint(map(itemgetter(-1), facts.expressions))
