"""One file's edges as they are gathered, with the helpers that the linking rules and frameworks share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from impact_lint.graph.nodes import ENTRY, Link, Reference, Registration, instances_of, name_of, node_of
from impact_lint.link.references import References
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.model import Attribute, Call, Collection, Derived, LocalClass, Name, Operation, Subscript, Union
from impact_lint.syntax.records import Definition, Role


class CallSite(Expr):
    """A call in the file that is being linked, or a bare decorator as a call with no arguments."""

    __slots__ = ("alias_of", "decorated_line", "owner")

    def __init__(self, scope: Scope, position: int, owner: str, decorated_line: int = 0) -> None:
        super().__init__(scope, position)
        self.owner = owner
        """The node of the symbol that holds the call, or that the call decorates."""
        self.decorated_line = decorated_line
        self.alias_of: tuple[str, Expr] | None = None
        """The original name and callee, where the one that is written is another name for them."""

    @property
    def line(self) -> int:
        return self.decorated_line or super().line

    @property
    def name(self) -> str:
        return self.alias_of[0] if self.alias_of else super().name

    @property
    def callee(self) -> Expr:
        return self.alias_of[1] if self.alias_of else super().callee

    @property
    def receiver(self) -> Expr:
        return self.callee.receiver


class Linker:
    def __init__(self, scope: Scope, watched_packages: frozenset[str]) -> None:
        self.scope = scope
        self.layout = scope.layout
        self.path = scope.path
        self.facts = scope.facts
        self.references = References(scope, watched_packages)
        self.module = node_of(scope.path)
        self.is_test = scope.path in self.layout.test_files
        self.top_level = scope.own_members(self.module)
        self.placed: set[str] = set()
        """Module-level statements that a framework has linked to their triggers, and so are no bare side effects."""
        self.postponed: list[CallSite] = []
        """The requests of test clients, which are linked once all are known."""
        self.tests: list[str] = []
        self.registrations: list[Registration] = []
        self.imports: list[tuple[str, int, bool]] = []
        self.unresolved: list[tuple[int, str, str]] = []
        self.sought: set[str] = set()
        self.edges: dict[tuple[str, str, int, str], int] = {}
        """The line of each edge."""
        self._references_of_uses: dict[int, Sequence[Reference]] = {}
        self.claiming: set[int] = set()
        """The calls whose arguments a handler has linked itself."""
        self._claimed: list[tuple[int, int]] = []
        self._packages = {entry.module.partition(".")[0] for entry in self.facts.imports if not entry.level}

    def node(self, definition: Definition) -> str:
        return self.module + definition.name

    def definition(self, node: str) -> Definition:
        """Of a symbol of this file."""
        return self.facts.definitions[node[len(self.module) :]]

    def expr(self, position: int) -> Expr:
        return Expr(self.scope, position)

    def calls(self, node: str) -> list[CallSite]:
        return [CallSite(self.scope, call, node) for call in self.facts.bodies[name_of(node)].calls]

    def used(self, node: str, role: int | None = None) -> Iterator[tuple[Expr, int]]:
        """The expressions that a symbol of this file uses, in some role or in any, each with its line."""
        body = self.facts.bodies[name_of(node)]
        for use, line in zip(body.uses, body.lines, strict=True):
            if role is None or use % Role.COUNT == role:
                yield Expr(self.scope, use // Role.COUNT), line

    def add(self, source: str, target: str, link: int = Link.RUNS, gate: str = "", line: int = 0) -> None:
        if source != target:
            self.edges.setdefault((source, target, link, gate), line)

    def add_all(self, source: str, references: Iterable[Reference], line: int) -> None:
        for target, link in references:
            self.add(source, target, link, line=line)

    def register(self, kind: str, key: str, symbol: str, line: int, detail: str = "", subject: str = "") -> None:
        self.registrations.append(Registration(kind, key, symbol, self.path, line, detail, subject))

    def claim(self, call: CallSite, argument: Expr, role: int | None = None) -> None:
        """For a handler whose callee does not take an argument as a plain value: it has another role, or none."""
        self.claiming.add(call.position)
        self._claimed.append((argument.position * Role.COUNT + Role.VALUE, call.line))
        if role is not None:
            self.add_all(call.owner, self.references.of_use(argument.position * Role.COUNT + role), call.line)

    def add_uses(self, source: str, uses: list[int], lines: list[int]) -> None:
        if self._claimed:
            uses, lines = self._without_claimed(uses, lines)
        edges, known, of_use = self.edges, self._references_of_uses, self.references.of_use
        for use, line in zip(uses, lines):  # noqa: B905  (the check costs a third of this loop)
            if (references := known.get(use)) is None:
                references = known[use] = of_use(use)
            for target, link in references:
                if target != source:
                    edges.setdefault((source, target, link, ""), line)

    def _without_claimed(self, uses: list[int], lines: list[int]) -> tuple[list[int], list[int]]:
        """Each claim takes the first site of its expression from the call's line on."""
        claims: dict[int, list[int]] = {}
        for use, line in sorted(self._claimed, reverse=True):
            claims.setdefault(use, []).append(line)
        self._claimed.clear()
        kept = [
            not (claims.get(use) and claims[use][-1] <= line and claims[use].pop())
            for use, line in zip(uses, lines, strict=True)
        ]
        return list(compress(uses, kept)), list(compress(lines, kept))

    def reach(self, source: str, expr: Expr, link: int = Link.RUNS, gate: str = "", line: int = 0) -> None:
        """Links a node to whatever an expression refers to, its parts and arguments included."""
        for part in self.parts(expr):
            for target, own in self.references.of_value(part.position):
                if own & Link.RUNS and not (link == Link.AT_IMPORT and own & Link.WEAK):
                    self.add(source, target, link & (own | ~Link.USES) | own & Link.WEAK, gate, line)

    def parts(self, expr: Expr) -> list[Expr]:
        """The expression, and the values that it was put together from."""
        expressions = self.scope.expressions
        parts, pending, seen = [], [expr.position], {expr.position}
        while pending:
            parts.append(part := Expr(self.scope, pending.pop()))
            found = part.record
            inner: tuple[int, ...] = ()
            if type(found) is Call:
                inner = (
                    (found.callee,)
                    if part.position in self.claiming
                    else (found.callee, *found.arguments, *found.values)
                )
            elif type(found) is Attribute or type(found) is Subscript or type(found) is Derived:
                inner = (found.owner,) if type(expressions[found.owner]) not in (Name, Attribute) else ()
            elif type(found) is Union or type(found) is Collection:
                inner = found.parts
            elif type(found) is Operation:
                inner = (found.right,) if found.operator in ("/", "if") else (found.left, found.right)
            elif type(found) is LocalClass:
                inner = found.bases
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
        for annotation, line in self.used(node, Role.ANNOTATION):
            self.reach(node, annotation, line=line)

    def start_at(self, node: str) -> None:
        """Marks a symbol that a script or a framework starts from."""
        self.run_symbol(ENTRY, node, Link.KEEPS)

    def on_instances(self, class_node: str, target: str, link: int = Link.RUNS) -> None:
        self.run_symbol(instances_of(class_node), target, link)

    def texts(self, expr: Expr) -> list[str]:
        """The strings in an expression or its parts."""
        return [text for part in self.parts(expr) if (text := text_of(part)) is not None]

    def is_decorator(self, call: CallSite) -> bool:
        """Whether the call decorates the symbol that holds it."""
        return call.position in self.definition(call.owner).decorators

    def imports_any(self, *packages: str) -> bool:
        return not self._packages.isdisjoint(packages)
