"""The places in a file that name something, each with what it refers to."""

from collections import defaultdict
from typing import NamedTuple

from impact_lint.analysis.exports import source_module, star_sources
from impact_lint.index.index import Index
from impact_lint.resolve.atoms import UNKNOWN, Is, Value
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.facts import Block
from impact_lint.syntax.model import Attribute, Imported, Name, Text
from impact_lint.syntax.records import Role

_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError", "AttributeError"})


class Occurrence(NamedTuple):
    expr: Expr
    line: int


class Sites:
    def __init__(self, index: Index, path: str) -> None:
        self.index, self.path, self.facts = index, path, index.facts(path)
        self.scope = index.resolver.scope(path)
        self.attributes: dict[str, list[Occurrence]] = defaultdict(list)
        """Those that are read."""
        self.names: dict[str, list[Occurrence]] = defaultdict(list)
        self.strings: dict[str, list[int]] = defaultdict(list)
        for position, line in self.facts.mentions:
            match (expr := Expr(self.scope, position)).record:
                case Attribute(_, name):
                    self.attributes[name].append(Occurrence(expr, line))
                case Name(name) | Imported(name=name):
                    self.names[name].append(Occurrence(expr, line))
                case Text(text, ()):
                    self.strings[text].append(line)
        bodies = [self.facts.bodies[name] for name in self.facts.definitions if not self.facts.problem]
        self.calls = [Expr(self.scope, call) for body in bodies for call in body.calls]
        self.roles = {(site.expression, site.role) for body in bodies for site in body.sites}
        stored = (site for body in bodies for site in body.sites if site.role == Role.STORE)
        self.stores = [Occurrence(Expr(self.scope, site.expression), site.line) for site in stored]

    def holders(self, attribute: Expr) -> Value:
        return attribute.receiver.inferred or UNKNOWN

    def spelled(self, named: Expr) -> set[str]:
        """The `module.name` that an expression asks for, going by the imports, whether or not that exists."""
        index, facts = self.index, self.facts
        match named.record:
            case Attribute(_, name):
                files = (index.layout.file_of(stem) for kind, stem in self.holders(named) if kind == Is.MODULE)
                holders = {index.layout.modules[file] for file in files if file} | self.spelled(named.receiver)
                return {f"{holder}.{name}" for holder in holders}
            case Imported(level, module, name):
                return {".".join(filter(None, (source_module(index, self.path, level, module), name)))}
            case Name(name) if name in facts.imported and name not in facts.definitions:
                return self.spelled(named.at(facts.imported[name][-1]))
            case Name(name) if name not in facts.definitions and not self.scope.denote(named.position):
                return {f"{index.layout.modules[file]}.{name}" for file in (self.path, *star_sources(index, self.path))}
        return set()

    def is_unbound(self, named: Expr) -> bool:
        return type(named.record) is Name and named.record.name not in self.facts.imported

    def is_guarded(self, line: int) -> bool:
        """Whether the code is ready for a name to be missing."""
        tries = {region.statement for region in self.facts.regions_at(line) if region.kind == Block.TRY}
        handlers = (one for one in self.facts.regions if one.kind == Block.HANDLER and one.statement in tries)
        return any(kind.name in _IMPORT_ERRORS for one in handlers for kind in Expr(self.scope, one.expression).entries)


def sites_of(index: Index, path: str) -> Sites:
    return index.once(("sites", path), lambda: Sites(index, path))
