"""One file's edges as they are gathered, with the helpers that the linking rules and frameworks share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from impact_lint.graph.nodes import ENTRY, Link, Reference, Route, instances_of, path_of
from impact_lint.link.references import References
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.resolver import Resolver
from impact_lint.syntax.records import UNKNOWN, Definition, Expression, Op, Use


class Call(NamedTuple):
    owner: str
    """The node of the symbol that holds the call, or that the call decorates."""
    line: int
    name: str
    callee: int
    arguments: tuple[int, ...]
    keywords: dict[str, int]

    def argument(self, position: int | None, *keywords: str) -> int:
        """The expression given by position or under one of the keywords; `UNKNOWN` if there is none."""
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[keyword] for keyword in keywords if keyword in self.keywords), UNKNOWN)


class Linker:
    def __init__(self, resolver: Resolver, path: str, frameworks: Any) -> None:
        self.frameworks = frameworks
        self.resolver = resolver
        self.layout = resolver.layout
        self.path = path
        self.scope = resolver.scope(path)
        self.facts = self.scope.facts
        self.references = References(self.scope, frameworks.WATCHED_PACKAGES)
        self.module = f"{path}|"
        self.is_test = path in self.layout.test_files
        self.placed: set[str] = set()
        """Module-level statements that a framework has linked to their triggers, and so are no bare side effects."""
        self.tests: list[str] = []
        self.routes: list[Route] = []
        self.imports: list[tuple[str, int, bool]] = []
        self.unresolved: list[tuple[int, str, str]] = []
        self.sought: set[str] = set()
        self._references_of_uses: dict[int, Sequence[Reference]] = {}
        self._packages = {entry.module.partition(".")[0] for entry in self.facts.imports if not entry.level}
        self.edges: dict[tuple[str, str, int, str], int] = {}
        """The line of each edge."""

    def node(self, definition: Definition) -> str:
        return self.module + definition.name

    def add(self, source: str, target: str, link: int = Link.RUNS, gate: str = "", line: int = 0) -> None:
        if source != target:
            self.edges.setdefault((source, target, link, gate), line)

    def add_uses(self, source: str, definition: Definition) -> None:
        edges, known, of_use = self.edges, self._references_of_uses, self.references.of_use
        for use, line in definition.uses.items():
            if (references := known.get(use)) is None:
                references = known[use] = of_use(use)
            for target, link in references:
                if target != source:
                    edges.setdefault((source, target, link, ""), line)

    def reach(self, source: str, expression: int, link: int = Link.RUNS, gate: str = "", line: int = 0) -> None:
        """Links a node to whatever an expression refers to, its parts and arguments included."""
        for part in self.parts(expression):
            for target, own in self.references.of_value(part):
                if own & Link.RUNS and not (link == Link.AT_IMPORT and own & Link.WEAK):
                    self.add(source, target, link & (own | ~Link.USES) | own & Link.WEAK, gate, line)

    def parts(self, expression: int) -> list[int]:
        """The expression, and those that it was put together from."""
        expressions = self.scope.expressions
        if expressions[expression][0] == Op.GLOBAL:
            return [expression]
        parts, pending, seen = [], [expression], {expression}
        while pending:
            parts.append(part := pending.pop())
            found = expressions[part]
            inner: tuple[int, ...] = ()
            if found[0] in (Op.UNION, Op.COLLECTION, Op.LOCAL_CLASS):
                inner = found[1]
            elif found[0] in (Op.ATTRIBUTE, Op.ITEM, Op.ELEMENT):
                inner = (found[1],) if expressions[found[1]][0] not in (Op.GLOBAL, Op.ATTRIBUTE) else ()
            elif found[0] == Op.PATH:
                inner = found[2]
            elif found[0] == Op.CALL:
                inner = (found[1], *found[2], *[argument for _, argument in found[3]])
            for other in inner:
                if other not in seen:
                    seen.add(other)
                    pending.append(other)
        return parts

    def run_symbol(self, source: str, node: str, link: int = Link.RUNS, gate: str = "") -> None:
        """Links a node to a function, or to a class and its instances."""
        for target, _ in self.references.of_symbol(node):
            self.add(source, target, link, gate)

    def run_annotations(self, node: str) -> None:
        """For a symbol of this file whose annotations a framework reads, and so builds or calls what they name."""
        for use, line in self.resolver.definition(node).uses.items():
            if use % Use.COUNT == Use.ANNOTATION:
                self.reach(node, use // Use.COUNT, line=line)

    def start_at(self, node: str) -> None:
        """Marks a symbol that a script or a framework starts from."""
        self.run_symbol(ENTRY, node, Link.KEEPS)

    def on_instances(self, class_node: str, target: str, link: int = Link.RUNS) -> None:
        self.run_symbol(instances_of(class_node), target, link)

    def call(self, owner: str, expression: int, line: int) -> Call:
        """A call, or a bare decorator as a call with no arguments."""
        found: Expression = self.scope.expressions[expression]
        if found[0] != Op.CALL:
            found = (Op.CALL, expression, (), ())
        return Call(owner, line, self.scope.callee_name(found), found[1], found[2], dict(found[3]))

    def text(self, expression: int) -> str | None:
        return self.scope.text(expression)

    def texts(self, expression: int) -> list[str]:
        """The strings in an expression or its parts."""
        return [text for part in self.parts(expression) if (text := self.scope.text(part)) is not None]

    def receiver(self, call: Call) -> int:
        """`app` in `app.route(...)`."""
        callee = self.scope.expressions[call.callee]
        return int(callee[1]) if callee[0] == Op.ATTRIBUTE else UNKNOWN

    def symbols(self, expression: int) -> list[str]:
        """The project's symbols that a name or attribute refers to."""
        return [payload for kind, payload in self.scope.denote(expression) if kind == Is.SYMBOL]

    def packages(self, expression: int) -> set[str]:
        """The top-level packages that a value comes from, whether installed or this very project."""
        found = set()
        for kind, payload in self.scope.value(expression):
            if kind in (Is.EXTERNAL, Is.FOREIGN):
                found.add(payload.partition(".")[0])
            elif Is.FUNCTION <= kind <= Is.INSTANCE:
                found.add(self.layout.modules[path_of(payload)].partition(".")[0])
                if kind != Is.FUNCTION:
                    self.scope.read_classes.add(payload)
                    found.update(base.partition(".")[0] for base in self.resolver.classes.external_bases(payload))
        return found

    def imports_any(self, *packages: str) -> bool:
        return not self._packages.isdisjoint(packages)
