"""The nodes that evaluating an expression reaches."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from impact_lint.graph.names import BUILTIN_ATTRIBUTES, matches_pattern
from impact_lint.graph.nodes import (
    COMPUTED_IMPORT,
    UNREAD,
    Link,
    Reference,
    attribute_hub,
    binding_hub,
    dispatch,
    hub,
    instances_of,
    name_of,
    path_of,
)
from impact_lint.link.loads import Loads
from impact_lint.link.strings import hubs_named_by, is_telling, program_hub
from impact_lint.link.writes import method_effect, writes_to
from impact_lint.resolve.atoms import CLASS_ATOMS, INSTANCE_ATOMS, OPEN, UNKNOWN, Atom, Is, Value
from impact_lint.resolve.paths import LISTED, NAMED, pattern_in_text, pattern_of
from impact_lint.resolve.scope import IMPORT_FUNCTIONS, MODULE_FINDERS, Scope
from impact_lint.syntax.paths import BUILDING_NAMES
from impact_lint.syntax.records import HOLE, Definition, Expression, Flag, Kind, Op, Use

_IMPLIED_METHODS = {
    Op.ITEM: ("__getitem__",),
    Op.ELEMENT: ("__iter__", "__next__", "__aiter__", "__anext__"),
    Op.ENTERED: ("__enter__", "__exit__", "__aenter__", "__aexit__"),
}
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "__attrs_post_init__")
_INCURIOUS = ("builtins", "typing", "copy", "dataclasses", "pytest", "unittest", "collections", "weakref")
"""Libraries that call no ordinary method of what they are given."""
_IMPORTING = frozenset((*MODULE_FINDERS, *IMPORT_FUNCTIONS))
_RUNNING_UNSEEN_CODE = {
    **dict.fromkeys(("logging.config", "logging.config.fileConfig", "logging.config.dictConfig"), COMPUTED_IMPORT),
    **dict.fromkeys(("hydra.utils", "hydra.utils.instantiate", "hydra.utils.call"), COMPUTED_IMPORT),
    **dict.fromkeys(
        ("pkgutil.resolve_name", "pydoc.locate", "paste.deploy.loadapp", "pyramid.paster.get_app"), COMPUTED_IMPORT
    ),
    **dict.fromkeys(("doctest.testfile", "doctest.DocFileSuite"), UNREAD),
}
"""Parts of libraries that import what configuration names, or run a text file, each with its hub."""
_ONLY_ON_THE_WAY = frozenset({"parent", "parents", "glob", "rglob", "iterdir", "name", "stem", *BUILDING_NAMES})
"""Attributes of a path that read nothing, or whose reading is recorded by itself."""
_ATTRIBUTE_HUB = attribute_hub("")
_MAY_CONSUME = Link.CONSUMES | Link.WEAK
_CHAINED = frozenset({Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT, Op.CALL, Op.ITEM, Op.TEXT, Op.PATH})
"""A longer expression uses a start of these kinds. Others had their uses recorded where they were read."""


def package_hub(package: str) -> str:
    """Reached by any code that uses something of a third-party package."""
    return hub("package", package)


class References:
    def __init__(self, scope: Scope, watched_packages: frozenset[str]) -> None:
        self._scope = scope
        self._resolver = scope.resolver
        self._classes = scope.resolver.classes
        self._watched_packages = watched_packages
        self._is_test = scope.resolver.layout.is_collected(scope.path)
        self._expressions = scope.expressions
        self._known: list[list[Reference] | None] = [None] * len(scope.expressions)
        self._naming_holders: set[int] = set()
        """The evaluated expressions that name a class or a module, whose contents go wherever the value goes."""
        self.loads = Loads(scope, self._escape)
        self._holding_paths: dict[int, list[tuple[Scope, int]]] = {}
        """The evaluated expressions that are paths or name variables with one, each with where that is built."""
        self.unresolved: dict[str, str] = {}
        """The hub of each module-level name that is imported from a module outside the index."""
        self.path_edits: set[str] = set()

    def of_use(self, use: int) -> Sequence[Reference]:
        """For a key of `Definition.uses`."""
        expression, how = use // Use.COUNT, use % Use.COUNT
        if how == Use.EXAMPLE:
            return ()
        found = self._evaluated(expression)
        if how == Use.VALUE:
            is_plain = expression not in self._naming_holders and expression not in self._holding_paths
            return found if is_plain else self.of_value(expression)
        if how == Use.WRITE:
            return writes_to(self._scope, expression)
        if how == Use.TYPE or not found:
            return found
        if how == Use.SEGMENT:
            is_text = self._expressions[expression][0] == Op.TEXT
            return [use for use in found if not use[0].startswith(_ATTRIBUTE_HUB)] if is_text else found
        if how == Use.QUOTED:
            return [(node, link | Link.GUESS if link & Link.CONSUMES else link) for node, link in found]
        if how == Use.PATCH:
            patched = [(node, Link.CONSUMES | Link.NAMES | Link.WEAK) for node, link in found if link & Link.CONSUMES]
            return patched + self._bindings_on_the_way(self._scope.text(expression) or "")
        return [
            (node, link if self._has_metadata(node) else link & ~Link.RUNS)
            for node, link in found
            if link & Link.CONSUMES
        ]

    def _bindings_on_the_way(self, target: str) -> list[Reference]:
        """`patch("shop.core.time.sleep")` needs `shop.core` to have the name `time`, whether or not it uses it."""
        names, found = target.split("."), []
        for count in range(1, len(names) - 1):
            modules = self._resolver.modules(0, ".".join(names[:count]), self._scope.path, self._scope.reads)
            found += [(binding_hub(stem, names[count]), Link.MAY_RUN) for stem in modules]
        return found

    def _has_metadata(self, node: str) -> bool:
        """Whether it is an alias like `Annotated[User, Depends(load)]`, which exists to be read at run time."""
        return ">" not in node and node[0] != "|" and bool(self._resolver.definition(node).flags & Flag.COMPUTED)

    def of_value(self, expression: int) -> list[Reference]:
        """The expression is evaluated, and its value may go anywhere."""
        found = self._evaluated(expression)
        if expression in self._naming_holders:
            for atom in self._scope.denote(expression):
                found = found + self._escape(atom)
        return found + self._read_paths(expression) if expression in self._holding_paths else found

    def _read_paths(self, expression: int) -> list[Reference]:
        patterns = (pattern_of(*built) for built in self._holding_paths[expression])
        return [use for pattern in patterns if pattern for use in self.loads.at_path(NAMED, pattern)]

    def _escape(self, atom: Atom) -> list[Reference]:
        kind, payload = atom
        if kind == Is.MODULE:
            symbols = self._resolver.module_symbols(payload, self._scope.reads)
            fallback = self._named(self._resolver.exported(payload, "__getattr__", self._scope.reads))
            return fallback + [(node, Link.MAY_USE) for symbol in symbols for node, _ in self.of_symbol(symbol)]
        if kind == Is.SYMBOL and self._is_class(payload):
            return [(instances_of(payload), Link.RUNS)]
        return []

    def of_symbol(self, node: str) -> list[Reference]:
        """A symbol handed to code that we cannot see."""
        return [(node, Link.USES), *self._escape((Is.SYMBOL, node))]

    def _evaluated(self, expression: int) -> list[Reference]:
        found = self._known[expression]
        if found is None:
            parts = self._expressions[expression]
            found = self._known[expression] = _EVALUATORS[parts[0]](self, expression, parts)
        return found

    def _of_name(self, expression: int, parts: Expression) -> list[Reference]:
        name = parts[-1]
        if self.unresolved and parts[0] == Op.GLOBAL and name in self.unresolved:
            return [(self.unresolved[name], Link.MAY_RUN)]
        if denoted := self._scope.denote(expression):
            return self._named(denoted, expression)
        # A module that does not spell the name may get it at run time, or have put an object in its own place.
        is_imported = parts[0] == Op.IMPORT or name in self._scope.facts.imported
        return [(attribute_hub(name), Link.MAY_RUN)] if is_imported and name else []

    def _of_path(self, expression: int, parts: Expression) -> list[Reference]:
        self._holding_paths[expression] = [(self._scope, expression)]
        return self._evaluated(parts[3])

    def _of_listing(self, _expression: int, parts: Expression) -> list[Reference]:
        return self.loads.at_path(LISTED, pattern) if (pattern := pattern_of(self._scope, parts[1])) else []

    def _of_import_path(self, _expression: int, parts: Expression) -> list[Reference]:
        self.path_edits.update(filter(None, [pattern_of(self._scope, parts[1])]))
        return []

    def _note_contents(self, expression: int, node: str, definition: Definition) -> None:
        if definition.kind == Kind.CLASS:
            self._naming_holders.add(expression)
        elif definition.flags & Flag.PATH and expression:
            built = self._resolver.scope(path_of(node)), definition.value
            self._holding_paths.setdefault(expression, []).append(built)

    def _of_attribute(self, expression: int, parts: Expression) -> list[Reference]:
        _, start, name = parts
        op = self._expressions[start][0]
        found = [*self._evaluated(start)] if op in _CHAINED else []
        if start in self._holding_paths and name not in _ONLY_ON_THE_WAY:
            found += self._read_paths(start)
        for holder in self._scope.value(start) or UNKNOWN:
            kind, payload = holder
            if Is.CLASS <= kind <= Is.SUPER:
                found += self._member(holder, name, expression)
                if kind == Is.INSTANCE and op != Op.SELF:
                    # Python does not hold an object to its annotation.
                    found.append((attribute_hub(name), Link.MAY_RUN))
            elif kind == Is.UNKNOWN:
                found.append((attribute_hub(name), Link.USES))
            elif kind == Is.MODULE:
                found += self._module_attribute(payload, name, expression)
            elif kind == Is.EXTERNAL and (unseen := _RUNNING_UNSEEN_CODE.get(f"{payload}.{name}")):
                found.append((unseen, Link.MAY_RUN))
            elif kind != Is.DATA and kind != Is.COLLECTION and (kind != Is.EXTERNAL or "." in payload):
                # A test that names something distinctive on a foreign object has put the project's object there.
                is_meant = self._is_test and kind == Is.OPEN and "_" in name
                found.append((attribute_hub(name), Link.USES | Link.GUESS if is_meant else Link.MAY_USE))
        return found

    def _of_call(self, _expression: int, parts: Expression) -> list[Reference]:
        start = parts[1]
        found = [*self._evaluated(start)] if self._expressions[start][0] in _CHAINED else []
        for callee in self._scope.value(start):
            if Is.FUNCTION <= callee[0] <= Is.INSTANCE:
                found += self._called(callee)
        if parts[2] and self._scope.callee_name(parts) in _IMPORTING:
            found += self.loads.dynamic_import(parts)
        return found

    def _of_text(self, expression: int, _parts: Expression) -> list[Reference]:
        text = self._scope.text(expression) or ""
        if text.isidentifier():
            found = hubs_named_by(text)
        else:
            found = self.of_dotted_name(text)
            found = found + hubs_named_by(text) if HOLE in text or not found else found
            if pattern_in_text(text) or (text.endswith(".py") and self.loads.runs_files):
                self._holding_paths[expression] = [(self._scope, expression)]
        may_be_program = self.loads.starts_programs and HOLE not in text[-3:]
        return [*found, (program_hub(text), Link.MAY_RUN)] if may_be_program else found

    def of_dotted_name(self, text: str) -> list[Reference]:
        """`f"shop.tasks.{name}"` may name anything in that module."""
        known = text[:-2] if text.endswith((f".{HOLE}", f":{HOLE}")) else text
        if not ("." in known or ":" in known) or HOLE in known or not text[0].isidentifier() or "/" in text:
            return []
        named = self._resolver.follow(known, self._scope.path, self._scope.reads)
        if known != text:
            named = tuple([atom for atom in named if atom[0] == Is.MODULE and atom[1] != self._scope.stem])
        classes = [(kind, node) for kind, node in named if kind == Is.SYMBOL and self._is_class(node)]
        # Whoever loads a class by its name calls it in ways that its source need not show.
        return self.loads.loaded(named) + [(member, Link.KEEPS) for member, _ in self._handed_out(classes)]

    def _is_class(self, node: str) -> bool:
        return self._resolver.definition(node).kind == Kind.CLASS

    def _of_program(self, _expression: int, parts: Expression) -> list[Reference]:
        return [(program_hub(parts[1]), Link.MAY_RUN)]

    def _of_operator(self, _expression: int, parts: Expression) -> list[Reference]:
        operands = self._scope.value(parts[1])
        if parts[2] == "__init__":
            return [use for operand in operands if operand[0] in CLASS_ATOMS for use in self._called(operand)]
        return self._special(operands, parts[2:])

    def _of_part(self, _expression: int, parts: Expression) -> list[Reference]:
        op, start = parts
        found = self.of_value(start) if self._expressions[start][0] in _CHAINED else []
        return found + self._special(self._scope.value(start), _IMPLIED_METHODS[op])

    def _of_handed(self, _expression: int, parts: Expression) -> list[Reference]:
        passed = [atom for atom in self._scope.value(parts[2]) if atom[0] in (Is.EXACT, Is.CLASS, Is.INSTANCE)]
        if passed and self._is_outside(parts[1]):
            return self._handed_out(passed)
        is_lost = passed and passed[0][0] == Is.CLASS and self._scope.value(parts[1]) == UNKNOWN
        return [(member, Link.KEEPS) for member, _ in self._handed_out(passed)] if is_lost else []

    def _of_setting(self, _expression: int, parts: Expression) -> list[Reference]:
        named = [use for text in parts[2] for use in self._evaluated(text)]
        return [(node, Link.KEEPS) for node, _ in named] if self._scope.settings_classes else named

    def _of_dynamic(self, _expression: int, parts: Expression) -> list[Reference]:
        _, start, pattern = parts
        op, holders = self._expressions[start][0], self._scope.value(start) or UNKNOWN
        found = self._evaluated(start) if op in _CHAINED else []
        return found + [use for holder in holders for use in self._dynamic(holder, pattern, op in (Op.SELF, Op.CLS))]

    def _is_outside(self, callee: int) -> bool:
        """Whether a call goes to a library, or to a function that reflects, which may call methods of its arguments."""
        called = self._scope.expressions[callee]
        holders = self._scope.value(called[1]) if called[0] == Op.ATTRIBUTE else ()
        if holders and holders[0][0] == Is.MODULE and self._is_variable(self._scope.denote(callee)):
            # Its readers expect what its own module put there.
            return True
        if holders == OPEN:
            return called[2] not in BUILTIN_ATTRIBUTES
        return any(
            (kind == Is.FUNCTION and self._resolver.definition(payload).flags & Flag.INSPECTS)
            or (kind in (Is.EXTERNAL, Is.FOREIGN) and payload.partition(".")[0] not in _INCURIOUS)
            or (kind == Is.SUPER and self._classes.external_bases(payload) and not self._scope.denote(callee))
            for kind, payload in (*holders, *self._scope.value(callee))
        )

    def _is_variable(self, denoted: Value) -> bool:
        return any(
            kind == Is.SYMBOL and self._resolver.definition(node).kind == Kind.VARIABLE for kind, node in denoted
        )

    def _handed_out(self, passed: list[Atom]) -> list[Reference]:
        """What a library calls on a class with a base of its own is known from that base."""
        found = []
        for _, node in passed:
            self._scope.read_classes.add(node)
            if not (hierarchy := self._classes.hierarchy(node)).external:
                self._scope.note_every_member(node)
                link = Link.KEEPS if hierarchy.is_declarative else Link.MAY_RUN
                found += [(member, link) for name, member in self._classes.members(node).items() if name[0] != "_"]
        return found

    def _named(self, denoted: Value, expression: int = 0) -> list[Reference]:
        found = []
        for kind, payload in denoted:
            if kind == Is.SYMBOL:
                found.append((payload, Link.USES))
                if (definition := self._resolver.definition(payload)).kind != Kind.FUNCTION:
                    self._note_contents(expression, payload, definition)
            elif kind == Is.MODULE:
                self._naming_holders.add(expression)
            elif (package := payload.partition(".")[0]) in self._watched_packages:
                found.append((package_hub(package), Link.RUNS))
            elif payload in _RUNNING_UNSEEN_CODE:
                found.append((_RUNNING_UNSEEN_CODE[payload], Link.MAY_RUN))
        return found

    def _module_attribute(self, stem: str, name: str, expression: int) -> list[Reference]:
        reads = self._scope.reads
        if denoted := self._resolver.exported(stem, name, reads):
            return self._named(denoted, expression)
        if name.startswith("__"):
            return self._escape((Is.MODULE, stem)) if name == "__dict__" else []
        return [*self._named(self._resolver.exported(stem, "__getattr__", reads)), (attribute_hub(name), Link.USES)]

    def _member(self, holder: Atom, name: str, expression: int = 0) -> list[Reference]:
        kind, node = holder
        members = self._scope.lookup(holder, name)
        hierarchy = self._classes.hierarchy(node)
        found, declared = [], None
        for member in members:
            found.append((member, Link.USES))
            if (declared := self._resolver.definition(member)).kind != Kind.FUNCTION:
                self._note_contents(expression, member, declared)
        if name == "__subclasses__":
            found.append((dispatch(node, name), Link.RUNS))
        elif name == "__dict__" and kind == Is.CLASS:
            found += self._dynamic(holder, HOLE, is_self=False)
        elif declared and (kind == Is.INSTANCE or kind == Is.SUBCLASS):
            if declared.flags & Flag.DECLARATION:
                # The caller depends on the declaration, and an override is what runs.
                found[-1:] = (members[-1], Link.CONSUMES), (members[-1], Link.MAY_RUN)
            found.append((dispatch(node, name), Link.USES if declared.kind == Kind.FUNCTION else Link.CONSUMES))
        elif kind == Is.SUPER:
            # In a subclass with several bases, the next class in line may be one that this one does not know.
            found.append((dispatch(node, f"super.{name}"), Link.USES))
        if kind == Is.CLASS and (not members or hierarchy.is_declarative or self._binds_class(members[-1])):
            found.append((instances_of(node), Link.RUNS))
        if hierarchy.is_protocol:
            found.append((attribute_hub(name), Link.USES))
        elif not members and kind != Is.SUPER and not name.startswith("__"):
            if fallback := self._scope.lookup(holder, "__getattr__"):
                found += [(method, Link.USES) for method in fallback]
                found += [(dispatch(method.rpartition(".")[0], name), Link.RUNS) for method in fallback]
            found.append((attribute_hub(name), Link.MAY_USE if hierarchy.external and not fallback else Link.USES))
        return found

    def _binds_class(self, member: str) -> bool:
        definition = self._resolver.definition(member)
        is_wrapped = definition.decorators and not definition.flags & Flag.STATIC
        return bool(is_wrapped or definition.flags & (Flag.CLASS_METHOD | Flag.COMPUTED))

    def bodies_run_by(self, callee: Atom) -> list[str]:
        """The functions that calling a function or a class starts."""
        kind, node = callee
        if kind == Is.CLASS:
            return [method for name in _CONSTRUCTORS for method in self._scope.lookup(callee, name)]
        return [node] if kind == Is.FUNCTION else []

    def _called(self, callee: Atom) -> list[Reference]:
        kind, node = callee
        if kind == Is.FUNCTION:
            return [] if self._resolver.definition(node).flags & Flag.DECLARATION else [(node, Link.USES)]
        if kind in CLASS_ATOMS:
            made = self._special(((Is.EXACT if kind == Is.CLASS else Is.INSTANCE, node),), _CONSTRUCTORS)
            return [(instances_of(node), Link.RUNS), *made]
        return self._special((callee,), ("__call__",))

    def _special(self, operands: Value, names: tuple[str, ...]) -> list[Reference]:
        """Special methods are no guess by name: every instance in play reaches its own anyway."""
        found = []
        for operand in operands:
            if operand[0] in INSTANCE_ATOMS:
                for name in self._scope.defined(operand[1], names):
                    found += self._member(operand, name)
        return found

    def _dynamic(self, holder: Atom, pattern: str, is_self: bool) -> list[Reference]:
        kind, payload = holder
        link = Link.USES if is_telling(pattern) else Link.MAY_USE
        nodes: list[str] = []
        if kind == Is.MODULE:
            nodes = self._resolver.module_symbols(payload, self._scope.reads)
        elif Is.CLASS <= kind <= Is.INSTANCE and (pattern != HOLE or not is_self):
            self._scope.note_every_member(payload)
            nodes = list(self._classes.members(payload).values())
        matching = [node for node in nodes if matches_pattern(pattern, name_of(node).rpartition(".")[2])]
        found = [(target, link) for node in matching for target, _ in self.of_symbol(node)]
        if (is_telling(pattern) or (self._is_test and not is_self)) and kind not in (Is.MODULE, Is.EXACT, Is.CLASS):
            found.append((attribute_hub(pattern), link if is_telling(pattern) else link | Link.SURVEYS))
        if kind in (Is.INSTANCE, Is.SUBCLASS):
            names = [pattern, *(node.rpartition(".")[2] for node in matching)]
            found += [(dispatch(payload, name), link if is_telling(pattern) else _MAY_CONSUME) for name in names]
        return found


_EVALUATORS: dict[int, Callable[[References, int, Expression], list[Reference]]] = defaultdict(
    lambda: lambda _references, _expression, _parts: [],
    {
        Op.GLOBAL: References._of_name,
        Op.IMPORT: References._of_name,
        Op.ATTRIBUTE: References._of_attribute,
        Op.CALL: References._of_call,
        Op.TEXT: References._of_text,
        Op.PROGRAM: References._of_program,
        Op.OPERATOR: References._of_operator,
        Op.PATH: References._of_path,
        Op.LISTING: References._of_listing,
        Op.IMPORT_PATH: References._of_import_path,
        Op.EFFECT: lambda references, _, parts: method_effect(references._scope, parts[1]),
        Op.HANDED: References._of_handed,
        Op.SETTING: References._of_setting,
        Op.DYNAMIC: References._of_dynamic,
        **dict.fromkeys(_IMPLIED_METHODS, References._of_part),
    },
)
