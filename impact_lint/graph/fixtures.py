"""Finds the pytest fixture that a name means at some place: the nearest definition wins."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from impact_lint.facts.records import Flag, Kind, Op, Use
from impact_lint.graph.atoms import OPEN, UNKNOWN, Is, Value, merge
from impact_lint.graph.reads import Reads
from impact_lint.source.layout import folders_above, stem_of

if TYPE_CHECKING:
    from impact_lint.graph.resolver import Resolver
    from impact_lint.graph.scope import Scope

_FIXTURE_DECORATORS = ("fixture", "yield_fixture", "async_fixture")


class Fixture(NamedTuple):
    node: str
    name: str
    requests: tuple[str, ...]
    is_autouse: bool


Visible = dict[str, list[Fixture]]
"""For each name, the fixtures that have it, nearest first."""


class Fixtures:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._in_module: dict[str, tuple[list[Fixture], Reads]] = {}
        self._of_class = cache(self._find_in_class)
        self._visible: dict[tuple[str, str], Visible] = {}

    def fixture(self, node: str) -> Fixture | None:
        definition = self._resolver.definition(node)
        if definition.kind != Kind.FUNCTION or not definition.decorators:
            return None
        scope = self._resolver.scope(node.rpartition("|")[0])
        for decorator in definition.decorators:
            found = scope.expressions[decorator]
            call = found if found[0] == Op.CALL else (Op.CALL, decorator, (), ())
            if scope.callee_name(call) in _FIXTURE_DECORATORS:
                options = dict(call[3])
                name = scope.text(options.get("name", 0)) or definition.name.rpartition(".")[2]
                is_autouse = "autouse" in options and scope.expressions[options["autouse"]] != (Op.FLAG, False)
                return Fixture(node, name, definition.parameters, is_autouse)
        return None

    def visible(self, scope: "Scope", class_name: str) -> Visible:
        """The fixtures of a class (or of none), its module, the conftest files above, and plugins."""
        key = scope.path, class_name
        if key not in self._visible:
            if class_name:
                outer = self.visible(scope, class_name.rpartition(".")[0])
                owners = self._resolver.classes.mro(f"{scope.path}|{class_name}")
                nearest = [fixture for owner in owners for fixture in self._of_class(owner)]
                for owner in owners:
                    scope.reads.note_every_change(stem_of(owner.rpartition("|")[0]))
            else:
                outer = {}
                nearest = [fixture for path in self.providers(scope) for fixture in self._of_module(path, scope.reads)]
            visible = dict(outer) if nearest else outer
            for fixture in reversed(nearest):
                visible[fixture.name] = [fixture, *visible.get(fixture.name, ())]
            self._visible[key] = visible
        return self._visible[key]

    def _find_in_class(self, node: str) -> list[Fixture]:
        return list(filter(None, map(self.fixture, self._resolver.classes.own_members(node).values())))

    def providers(self, scope: "Scope") -> list[str]:
        """The file itself, then its conftest files and their plugins, nearest first."""
        layout = self._resolver.layout
        stems = [f"{folder}conftest" for folder in reversed(folders_above(scope.path))]
        scope.reads.update(stems)
        files = [scope.path, *(path for stem in stems if (path := layout.file_of(stem)))]
        options = layout.pytest_config_of(scope.path).addopts
        plugins = [name for flag, name in pairwise(options) if flag == "-p"]
        entry_points = [entry for distribution in layout.distributions for entry in distribution.entry_points]
        plugins += [reference.partition(":")[0] for group, _, reference in entry_points if group == "pytest11"]
        for path in files:  # It grows as plugins are found, and they may name further ones.
            scope.reads.note_every_change(stem_of(path))
            for plugin in (*self._plugins_named_by(path), *(plugins if path == scope.path else ())):
                found = map(layout.file_of, self._resolver.modules(0, plugin, path, scope.reads))
                files += [file for file in found if file and file not in files]
        return list(dict.fromkeys(files))

    def _plugins_named_by(self, path: str) -> Iterator[str]:
        scope = self._resolver.scope(path)
        if listed := scope.facts.definitions.get("pytest_plugins"):
            yield from filter(None, (scope.text(use // Use.COUNT) for use in listed.uses))

    def _of_module(self, path: str, reads: Reads) -> list[Fixture]:
        if path not in self._in_module:
            own = Reads()
            self._in_module[path] = [], own
            nodes = self._resolver.module_symbols(stem_of(path), own)
            fixtures = [fixture for node in nodes if (fixture := self.fixture(node))]
            own.note_signatures([fixture.node for fixture in fixtures])
            scope = self._resolver.scope(path)
            for star in scope.facts.star_imports:
                _, level, module, _ = scope.expressions[star]
                for stem in self._resolver.modules(level, module, path, own):
                    own.note_every_change(stem)
                    if source := self._resolver.layout.file_of(stem):
                        fixtures += self._of_module(source, own)
            self._in_module[path] = fixtures, own
        fixtures, own = self._in_module[path]
        reads.update(own)
        return fixtures

    def value_of(self, scope: "Scope", function: str, name: str) -> Value:
        """What pytest passes for a parameter. Parametrisation or a nearer fixture may pass something else."""
        if scope.path not in self._resolver.layout.test_files:
            return UNKNOWN
        candidates = self.visible(scope, function.rpartition(".")[0]).get(name, ())
        node = next((fixture.node for fixture in candidates if fixture.node != f"{scope.path}|{function}"), None)
        if node is None:
            return UNKNOWN
        result = scope.result_of(node)
        if self._resolver.definition(node).flags & Flag.GENERATOR:
            result = merge([payload if kind == Is.COLLECTION else OPEN for kind, payload in result])
        return result
