"""The places in a file that name something, each with what it refers to.

The index keeps only the first line of each use and no arguments, so a file is walked again when that matters.
"""

import ast
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from impact_lint.analysis.exports import source_module, star_sources
from impact_lint.frameworks.registry import WATCHED_CALLS
from impact_lint.index.index import Index
from impact_lint.resolve import atoms
from impact_lint.resolve.atoms import Is, Value
from impact_lint.syntax.definitions import DefinitionReader
from impact_lint.syntax.expressions import last_name
from impact_lint.syntax.extract import UnparsableError, parse
from impact_lint.syntax.records import UNKNOWN, Op

_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError", "AttributeError"})


class _NotingReader(DefinitionReader):
    """The walk that made the facts, which gives each syntax node the same position in their table again."""

    def __init__(self) -> None:
        super().__init__(WATCHED_CALLS)
        self.noted: dict[ast.AST, int] = {}
        self.readers = dict.fromkeys(self.READERS, _NotingReader._note)

    def _note(self, node: ast.AST) -> int:
        position = self.noted[node] = self.READERS[type(node)](self, node)
        return position


class Sites:
    def __init__(self, index: Index, path: str) -> None:
        self.index, self.path, self.facts = index, path, index.facts(path)
        self.module = ast.Module([], [])
        with suppress(OSError, UnparsableError):
            if not self.facts.problem:
                self.module = parse(index.source(path))
        self.parents: dict[ast.AST, ast.AST] = {}
        self.attributes: dict[str, list[ast.Attribute]] = defaultdict(list)
        self.names: dict[str, list[ast.Name]] = defaultdict(list)
        self.calls: list[ast.Call] = []
        self.imports: list[ast.Import | ast.ImportFrom] = []
        self.strings: list[ast.Constant] = []
        for node in ast.walk(self.module):
            self.parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
            if isinstance(node, ast.Attribute):
                self.attributes[node.attr].append(node)
            elif isinstance(node, ast.Name):
                self.names[node.id].append(node)
            elif isinstance(node, ast.Call):
                self.calls.append(node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.imports.append(node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings.append(node)

    @cached_property
    def _expressions(self) -> dict[ast.AST, int]:
        reader = _NotingReader()
        reader.read_module(self.module)
        # The file can be saved again between the scan and this read.
        return reader.noted if reader.expressions == self.facts.expressions else {}

    def value(self, node: ast.expr) -> Value:
        return self.index.resolver.scope(self.path).value(self._expressions.get(node, UNKNOWN)) or atoms.UNKNOWN

    def call_of(self, node: ast.expr) -> ast.Call | None:
        parent = self.parents.get(node)
        return parent if isinstance(parent, ast.Call) and parent.func is node else None

    def spelled(self, node: ast.Name | ast.Attribute) -> set[str]:
        """The `module.name` that the node asks for, going by the imports, whether or not that exists."""
        if isinstance(node, ast.Name):
            return self._origins(self._expressions.get(node, UNKNOWN))
        layout = self.index.layout
        files = (layout.file_of(stem) for kind, stem in self.value(node.value) if kind == Is.MODULE)
        holders = {layout.modules[file] for file in files if file}
        if isinstance(node.value, ast.Name | ast.Attribute):
            holders |= self.spelled(node.value)
        return {f"{holder}.{node.attr}" for holder in holders}

    def _origins(self, position: int) -> set[str]:
        index, facts = self.index, self.facts
        expression = facts.expressions[position]
        if expression[0] == Op.IMPORT:
            return {".".join(filter(None, (source_module(index, self.path, *expression[1:3]), expression[3])))}
        if expression[0] != Op.GLOBAL or expression[1] in facts.definitions:
            return set()
        if expression[1] in facts.imported:
            return {origin for imported in facts.imported[expression[1]][-1:] for origin in self._origins(imported)}
        if index.resolver.scope(self.path).denote(position):
            return set()
        files = (self.path, *star_sources(index, self.path))
        return {f"{index.layout.modules[file]}.{expression[1]}" for file in files}

    def is_unbound(self, node: ast.Name) -> bool:
        return node.id not in self.facts.imported and self.facts.expressions[self._expressions[node]][0] == Op.GLOBAL

    def is_guarded(self, node: ast.AST) -> bool:
        """Whether the code is ready for the name to be missing."""
        while (parent := self.parents.get(node)) is not None:
            if isinstance(parent, ast.Try) and node in parent.body:
                caught = (part for handler in parent.handlers if handler.type for part in ast.walk(handler.type))
                if any(isinstance(part, ast.Name) and last_name(part) in _IMPORT_ERRORS for part in caught):
                    return True
            node = parent
        return False


def sites_of(index: Index, path: str) -> Sites:
    return index.once(("sites", path), lambda: Sites(index, path))
