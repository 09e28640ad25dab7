"""The syntax of single symbols, parsed on demand, and what the names in it mean."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source

from impact_lint.analysis.consumers import uses_of
from impact_lint.analysis.naming import container_of
from impact_lint.analysis.surface import kind_of
from impact_lint.graph.nodes import name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.extract import UnparsableError, parse
from impact_lint.syntax.records import HOLE, Kind

Function = ast.FunctionDef | ast.AsyncFunctionDef
_MOST_CHARACTERS = 70
_MOST_CONSTANTS = 8
_PLACEHOLDER = re.compile(r"%(\(\w+\))?s|\{\w*\}")


class Syntax:
    """A symbol's own statements. A class comes without its members, which are symbols themselves."""

    def __init__(self, index: Index, node: str) -> None:
        self.index = index
        self.node = node
        self.path = path_of(node)
        definition = index.definition(node)
        self._spans = definition.spans if definition and definition.kind != Kind.MODULE else ()

    def mentions(self, words: Collection[str]) -> bool:
        """Whether its text has any of the words, which takes no parsing."""
        texts = ("\n".join(source_lines(self.index, self.path)[first - 1 : last]) for first, last in self._spans)
        return any(word in text for text in texts for word in words)

    @cached_property
    def statements(self) -> list[ast.stmt]:
        statements = [statement for span in self._spans for statement in self._parse(*span)]
        for statement in statements:
            if isinstance(statement, ast.ClassDef):
                statement.body = []
        return statements

    def _parse(self, first: int, last: int) -> list[ast.stmt]:
        lines = source_lines(self.index, self.path)[first - 1 : last]
        is_indented = bool(lines) and lines[0][:1].isspace()
        head = "\n" * (first - 2) + "if 1:\n" if is_indented else "\n" * (first - 1)
        try:
            body = parse((head + "\n".join(lines)).encode()).body
        except UnparsableError:  # The symbol shares a line with other code, or the file is a named problem.
            return []
        return body[0].body if is_indented and body and isinstance(body[0], ast.If) else body

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST | None]:
        """Every node, outer ones first, with the node around it."""
        found: dict[ast.AST, ast.AST | None] = dict.fromkeys(self.statements)
        order: list[ast.AST] = [*self.statements]
        for parent in order:
            children = list(ast.iter_child_nodes(parent))
            found.update(dict.fromkeys(children, parent))
            order += children
        return found

    @cached_property
    def calls(self) -> list[ast.Call]:
        return sorted((part for part in self.parents if isinstance(part, ast.Call)), key=position)

    @cached_property
    def decorators(self) -> list[ast.expr]:
        definitions = (statement for statement in self.statements if isinstance(statement, Function | ast.ClassDef))
        return [decorator for definition in definitions for decorator in definition.decorator_list]

    @cached_property
    def value(self) -> ast.expr | None:
        """What a variable is assigned."""
        assignments = (statement for statement in self.statements if isinstance(statement, ast.Assign | ast.AnnAssign))
        return next((assignment.value for assignment in assignments if assignment.value), None)

    @cached_property
    def function(self) -> Function | None:
        """The implementation, which follows any overload stubs."""
        return next((statement for statement in reversed(self.statements) if isinstance(statement, Function)), None)

    def ancestors(self, part: ast.AST) -> Iterator[ast.AST]:
        while (parent := self.parents.get(part)) is not None:
            yield (part := parent)

    def qualified(self, expression: ast.AST | None) -> str:
        """The absolute dotted name of a chain of attributes that starts at an import or a module-level name."""
        attributes: list[str] = []
        while isinstance(expression, ast.Attribute):
            attributes.insert(0, expression.attr)
            expression = expression.value
        if not isinstance(expression, ast.Name) or expression.id in self._parameters:
            return ""
        start = _global_names(self.index, self.path).get(expression.id)
        return ".".join([start, *attributes]) if start else ""

    @cached_property
    def _parameters(self) -> set[str]:
        return {part.arg for part in self.parents if isinstance(part, ast.arg)}

    def resolve(self, expression: ast.AST | None) -> str | None:
        """The project's symbol that an expression names."""
        dotted = self.qualified(expression)
        if dotted.partition(".")[0] not in self.index.layout.import_roots:
            return None
        return next(iter(self.index.once(("find", dotted), lambda: self.index.resolver.find(dotted))), None)

    def text(self, expression: ast.AST | None, levels: int = _MOST_CONSTANTS) -> str:
        """The string that an expression builds, with a `HOLE` for each part that is only known at run time."""
        match expression:
            case ast.Constant(str() as text):
                return text
            case ast.JoinedStr(parts):
                return "".join(self.text(part, levels) for part in parts)
            case ast.FormattedValue(value):
                return self.text(value, levels)
            case ast.BinOp(left, ast.Add(), right):
                return self.text(left, levels) + self.text(right, levels)
            case ast.BinOp(template, ast.Mod()) | ast.Call(ast.Attribute(template, "format")):
                return _PLACEHOLDER.sub(HOLE, self.text(template, levels))
            case ast.Name("__name__"):
                return self.index.layout.modules[self.path]
        if levels and (node := self.resolve(expression)):
            constant = syntax_of(self.index, node)
            return constant.text(constant.value, levels - 1)
        return HOLE


def syntax_of(index: Index, node: str) -> Syntax:
    return index.once(("syntax", node), lambda: Syntax(index, node))


def source_lines(index: Index, path: str) -> list[str]:
    def read() -> list[str]:
        with suppress(OSError, SyntaxError, ValueError):
            return decode_source(index.source(path)).split("\n")
        return []

    return index.once(("lines", path), read)


def _global_names(index: Index, path: str) -> dict[str, str]:
    def collect() -> dict[str, str]:
        facts, module = index.facts(path), index.layout.modules[path]
        package = module.split(".") + ["__init__"] * path.endswith("/__init__.py")
        found = {}
        for entry in facts.imports:
            parts = [*(package[: -entry.level] if entry.level else ()), entry.module, entry.name]
            bound = entry.alias or entry.name or entry.module.partition(".")[0]
            found[bound] = ".".join(filter(None, parts)) if entry.alias or entry.name else bound
        return {name: f"{module}.{name}" for name in facts.definitions} | found

    return index.once(("global names", path), collect)


def symbols_with(index: Index, words: list[str]) -> list[str]:
    """The non-test symbols whose text has one of some names, found without parsing anything."""
    keys = {key for key, _ in index.tables.facts.containing([word.encode() for word in words])}
    return [
        node_of(path, definition.name)
        for path in index.layout.source_files
        if index.facts_key(path) in keys
        for definition in index.facts(path).definitions.values()
        if definition.kind not in (Kind.MODULE, Kind.CLASS, Kind.ATTRIBUTE)
        for text in ["\n".join(source_lines(index, path)[definition.spans[0][0] - 1 : definition.spans[-1][1]])]
        if any(word in text for word in words)
    ]


def owner_of(index: Index, node: str) -> str | None:
    """The class that a symbol is a member of."""
    owner = container_of(node)
    return owner if kind_of(index, owner) == Kind.CLASS else None


def source_users(index: Index, node: str) -> list[str]:
    """The non-test symbols that certainly use one."""
    users = dict.fromkeys(use.user for use in uses_of(index, node) if use.is_resolved)
    return [user for user in users if path_of(user) not in index.layout.test_files and index.definition(user)]


def short_name(index: Index, node: str) -> str:
    """A symbol's name within its file; module-level code goes by its module."""
    return name_of(node) if name_of(node)[:1] not in ("", "<") else index.dotted(node)


def last_name(expression: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c(x)`."""
    expression = callee(expression)
    if isinstance(expression, ast.Attribute):
        return expression.attr
    return expression.id if isinstance(expression, ast.Name) else ""


def callee(expression: ast.AST | None) -> ast.AST | None:
    """What a decorator or context manager names, whether or not it is called."""
    return expression.func if isinstance(expression, ast.Call) else expression


def receiver(expression: ast.AST | None) -> ast.expr | None:
    """`a.b` for `a.b.c` and `a.b.c(x)`."""
    named = callee(expression)
    return named.value if isinstance(named, ast.Attribute) else None


def arguments(expression: ast.AST | None) -> list[ast.expr]:
    return expression.args if isinstance(expression, ast.Call) else []


def keywords(expression: ast.AST | None) -> dict[str, ast.expr]:
    given = expression.keywords if isinstance(expression, ast.Call) else []
    return {keyword.arg: keyword.value for keyword in given if keyword.arg}


def elements(expression: ast.expr | None) -> list[ast.expr]:
    """The entries of a list, or the one value that stands in place of a list."""
    if isinstance(expression, ast.List | ast.Tuple | ast.Set):
        return expression.elts
    return [expression] if expression else []


def literal(expression: ast.AST | None) -> str:
    return expression.value if isinstance(expression, ast.Constant) and isinstance(expression.value, str) else ""


def spelled(expression: ast.AST) -> str:
    """Source text that is short enough to quote, and free of the backticks that mark it as code."""
    text = ast.unparse(expression).replace("`", "'")
    if len(text) <= _MOST_CHARACTERS:
        return text
    if isinstance(expression, ast.Call):
        first = [last_name(given) for given in expression.args[:1] if isinstance(given, ast.Name)]
        return f"{spelled(expression.func)}({', '.join([*first, '...'])})"
    return f"{text[:_MOST_CHARACTERS]}..."


def position(part: ast.expr | ast.stmt) -> tuple[int, int]:
    """Orders expressions as they finish evaluating."""
    return part.end_lineno or part.lineno, part.end_col_offset or 0
