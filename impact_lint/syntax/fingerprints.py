"""What each symbol of a file says, without its layout, so that two versions can be compared."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from impact_lint.syntax.expressions import last_name
from impact_lint.syntax.extract import parse
from impact_lint.syntax.facts import FileFacts
from impact_lint.syntax.records import MAIN, Flag, Kind

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Compound = ast.If | ast.Try | ast.TryStar | ast.For | ast.While | ast.With | ast.Match
_CALLING_CONVENTION = Flag.ASYNC | Flag.GENERATOR | Flag.PROPERTY | Flag.STATIC | Flag.CLASS_METHOD | Flag.ABSTRACT
_NOT_MEANING = ("kind", "type_comment")
_ALWAYS_BOUND = {*dir(builtins), "__file__", "__path__", "__module__", "__qualname__", "__annotations__"}


@dataclass
class Fingerprint:
    """The parts of one symbol, each in a form that is equal exactly when the meaning is."""

    signature: list[object] = field(default_factory=list)
    """Parameters and their annotations, bases, or a variable's annotation."""
    decorators: list[object] = field(default_factory=list)
    body: list[object] = field(default_factory=list)
    """For a class or the module, only the code that belongs to no member."""
    context: list[object] = field(default_factory=list)
    """The conditions around it, and which bindings of its names it sees at import."""
    docstring: str = ""
    text: list[bytes] = field(default_factory=list)
    statements: list[ast.stmt] = field(default_factory=list)


class ImportBinding(NamedTuple):
    guards: tuple[object, ...]
    source: tuple[int, str | None] | None
    """The level and module of a `from` import."""
    name: str


@dataclass
class FileFingerprint:
    symbols: dict[str, Fingerprint] = field(default_factory=lambda: {"": Fingerprint()})
    """Under the names that the file's facts use, in source order."""
    bindings: dict[str, list[ImportBinding]] = field(default_factory=dict)
    """Where each imported module-level name comes from. Star imports stand under `*`."""
    exports: list[object] = field(default_factory=list)
    unbound: set[str] = field(default_factory=set)
    """Names that are read at import before anything binds them."""


def outline(content: bytes, facts: FileFacts) -> FileFingerprint:
    """Raises UnparsableError."""
    reader = _OutlineReader(content, facts)
    reader.read(parse(content).body, "", ())
    return reader.outline


def meaning(root: object) -> tuple[object, ...]:
    """A syntax tree without positions, docstrings or spelling. It is flat, so depth costs no recursion."""
    flat: list[object] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            flat.append((type(node.value), node.value))
        elif isinstance(node, ast.AST):
            flat.append(type(node))
            pending += [getattr(node, name, None) for name in node._fields if name not in _NOT_MEANING]
        elif isinstance(node, list):
            kept = [entry for entry in node if not _does_nothing(entry)]
            flat.append(len(kept))
            pending += kept
        else:
            flat.append(node)
    return tuple(flat)


def _does_nothing(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


class _OutlineReader:
    def __init__(self, content: bytes, facts: FileFacts) -> None:
        self.outline = FileFingerprint()
        self._facts = facts
        self._lines = content.splitlines()
        self._bound = Counter[str]()
        self._has_lazy_annotations = "annotations" in facts.imported
        self._owners: dict[int, list[str]] = {}
        for definition in facts.definitions.values():
            if definition.kind != Kind.ATTRIBUTE:
                for first, _ in definition.spans:
                    self._owners.setdefault(first, []).append(definition.name)

    def read(self, body: Sequence[ast.stmt], scope: str, guards: tuple[object, ...]) -> None:
        for node in body:
            if _does_nothing(node):
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and node is body[0]:
                    self.outline.symbols[scope].docstring += str(node.value.value)
            elif isinstance(node, _Function):
                self._function(node, scope, guards)
            elif isinstance(node, ast.ClassDef):
                self._class(node, scope, guards)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, scope, guards)
            elif isinstance(node, _Compound) and MAIN not in self._owners.get(node.lineno, ()):
                self._compound(node, scope, guards)
            else:
                self._simple(node, scope, guards)

    def _open(self, name: str, node: ast.stmt, context: object) -> Fingerprint:
        found = self.outline.symbols.setdefault(name, Fingerprint())
        found.context.append(context)
        found.statements.append(node)
        if not isinstance(node, ast.ClassDef):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.text += self._lines[first - 1 : node.end_lineno]
        return found

    def _sees(self, expressions: Iterable[ast.AST | None], scope: str) -> tuple[tuple[str, int], ...]:
        """The names that code reads at import and that have been bound several times by then."""
        parts = [part for expression in expressions if expression for part in _eager_parts(expression)]
        names = [part for part in parts if isinstance(part, ast.Name)]
        own = {part.id for part in names if not isinstance(part.ctx, ast.Load)}
        read = {part.id for part in names if isinstance(part.ctx, ast.Load)}
        counts = {name: self._bound[_qualified(scope, name)] or self._bound[name] for name in read}
        self.outline.unbound |= {name for name in read - own - _ALWAYS_BOUND if not counts[name]}
        self._bound.update(_qualified(scope, name) for name in own)
        return tuple(sorted((name, count) for name, count in counts.items() if count > 1))

    def _function(self, node: _Function, scope: str, guards: tuple[object, ...]) -> None:
        name, parameters = _qualified(scope, node.name), getattr(node, "type_params", [])
        self._bound.update(parameter.name for parameter in parameters if not self._bound[parameter.name])
        arguments = node.args
        eager: list[ast.AST | None] = [*node.decorator_list, *arguments.defaults, *arguments.kw_defaults]
        if not self._has_lazy_annotations:
            eager += [node.returns, *(part.annotation for part in ast.walk(arguments) if isinstance(part, ast.arg))]
        found = self._open(name, node, (guards, self._sees(eager, scope)))
        definition = self._facts.definitions.get(name)
        convention = definition.flags & _CALLING_CONVENTION if definition else 0
        found.signature.append((convention, meaning([arguments, node.returns, parameters])))
        found.decorators.append(meaning(node.decorator_list))
        found.body.append(meaning(node.body))
        found.docstring += "".join(_docstrings(node))
        self._bound[name] = 1

    def _class(self, node: ast.ClassDef, scope: str, guards: tuple[object, ...]) -> None:
        name, parameters = _qualified(scope, node.name), getattr(node, "type_params", [])
        self._bound.update(parameter.name for parameter in parameters if not self._bound[parameter.name])
        found = self._open(name, node, (guards, self._sees([*node.decorator_list, *node.bases, *node.keywords], scope)))
        found.signature.append(meaning([node.bases, node.keywords, parameters]))
        found.decorators.append(meaning(node.decorator_list))
        self.read(node.body, name, ())
        self._bound[name] += 1

    def _import(self, node: ast.Import | ast.ImportFrom, scope: str, guards: tuple[object, ...]) -> None:
        source = (node.level, node.module) if isinstance(node, ast.ImportFrom) else None
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if "TYPE_CHECKING" not in guards:
                self._bound[_qualified(scope, name)] = 1
            binding = ImportBinding(guards, source, alias.name if source or alias.asname else name)
            if scope or source == (0, "__future__"):
                self.outline.symbols[scope].body.append((name, binding))
            elif binding not in (known := self.outline.bindings.setdefault(name, [])):
                known.append(binding)

    def _compound(self, node: _Compound, scope: str, guards: tuple[object, ...]) -> None:
        if isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
            self._sees([node.test], scope)
            unbound = set(self.outline.unbound)
            self.read(node.body, scope, (*guards, "TYPE_CHECKING"))
            self.outline.unbound = unbound
            return self.read(node.orelse, scope, guards)
        clauses: list[ast.AST] = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
        for clause in clauses:
            header = [part for part in ast.iter_child_nodes(clause) if not isinstance(part, ast.stmt)]
            header = [part for part in header if part not in clauses]
            self._bound.update(filter(None, [getattr(clause, "name", None)]))
            condition = (type(clause), meaning(header), self._sees(header, scope))
            if header and not isinstance(clause, ast.ExceptHandler):
                self.outline.symbols[scope].body.append((guards, condition))
            for block in ("body", "orelse", "finalbody"):
                self.read(getattr(clause, block, ()), scope, (*guards, (condition, block)))
        return None

    def _simple(self, node: ast.stmt, scope: str, guards: tuple[object, ...]) -> None:
        owners = [name for name in self._owners.get(node.lineno, ()) if name != scope]
        annotation = node.annotation if isinstance(node, ast.AnnAssign) else None
        code: list[ast.AST | None] = [part for part in ast.iter_child_nodes(node) if part is not annotation]
        is_lazy = MAIN in owners or type(node).__name__ == "TypeAlias"
        eager = code[:1] if is_lazy else [*code, None if self._has_lazy_annotations else annotation]
        context = guards, self._sees(eager, scope)
        # Without the name that it binds, a renamed variable keeps its fingerprint.
        is_plain = isinstance(node, ast.Assign | ast.AnnAssign) and len(code) == 2 and isinstance(code[0], ast.Name)
        body = meaning(code[1]) if is_plain else (type(node), meaning(code))
        if not owners and not scope and any(last_name(part) == "__all__" for part in _subjects(node)):
            self.outline.exports.append((guards, body))
        elif not owners:
            self.outline.symbols[scope].body.append((context, meaning(node)))
        for name in owners:
            found = self._open(name, node, context)
            found.signature += [meaning(annotation)] if annotation else []
            found.body.append(body)


def _qualified(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def _subjects(node: ast.stmt) -> list[ast.Name]:
    return [part for part in ast.walk(node) if isinstance(part, ast.Name)]


def _eager_parts(root: ast.AST) -> Iterator[ast.AST]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += [] if isinstance(node, ast.Lambda) else ast.iter_child_nodes(node)


def _docstrings(function: _Function) -> Iterator[str]:
    """The function's own, then those of the decorated functions and the classes inside it."""
    pending: list[ast.AST] = [function]
    while pending:
        node = pending.pop()
        if isinstance(node, _Function | ast.ClassDef):
            yield ast.get_docstring(node) or ""
        pending += [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr)]
