"""The nodes that evaluating an expression reaches."""

import re
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from impact_lint.graph.names import BUILTIN_ATTRIBUTES, matches_pattern
from impact_lint.graph.nodes import (
    COMPUTED_IMPORT,
    UNREAD,
    Link,
    Reference,
    attribute_hub,
    dispatch,
    hub,
    instances_of,
    is_hub,
    name_of,
    node_of,
    replaced_hub,
)
from impact_lint.graph.paths import NAMED, pattern_in_text
from impact_lint.link.loads import Loads
from impact_lint.link.strings import hubs_named_by, is_telling, program_hub
from impact_lint.link.writes import method_effect, writes_to
from impact_lint.resolve.atoms import CLASS_ATOMS, INSTANCE_ATOMS, OPEN, UNKNOWN, Atom, Is, Value
from impact_lint.resolve.dynamic_imports import IMPORT_FUNCTIONS, MODULE_FINDERS
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.paths import BUILDING_NAMES, holds_path, pattern_of, steps_of
from impact_lint.resolve.queries import Header
from impact_lint.resolve.scope import Scope
from impact_lint.source.regex import regex
from impact_lint.syntax.builder import is_plain_text
from impact_lint.syntax.embedded import attributes_in, dotted_names_in
from impact_lint.syntax.model import (
    Attribute,
    Call,
    Derived,
    Dynamic,
    Handed,
    Imported,
    Name,
    Operation,
    Setting,
    SpecialMethod,
    Subscript,
    Tag,
    Text,
)
from impact_lint.syntax.records import HOLE, Flag, Kind, Role

_IMPLIED_METHODS = {
    Tag.ITEM: ("__getitem__",),
    **dict.fromkeys((Tag.ELEMENT, Tag.STARRED), ("__iter__", "__next__", "__aiter__", "__anext__")),
    Tag.ENTERED: ("__enter__", "__exit__", "__aenter__", "__aexit__"),
}
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "__attrs_post_init__")
_INCURIOUS = ("builtins", "typing", "copy", "dataclasses", "pytest", "unittest", "collections", "weakref")
"""Libraries that call no ordinary method of what they are given."""
_IMPORTING = frozenset((*MODULE_FINDERS, *IMPORT_FUNCTIONS))
_PROGRAM = regex(r"^[a-z][\w-]*(?= )|(?<=-m )[\w.]+|(?<![\w-])[\w-]+\.py\b")
_IMPORT = regex(r"(?:^|;)[ \t]*(?:from [\w.]+ )?import ", re.MULTILINE)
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
_CHAINED = frozenset({Tag.NAME, Tag.ATTRIBUTE, Tag.IMPORTED, Tag.CALL, Tag.ITEM, Tag.TEXT, Tag.OPERATION})
"""A longer expression uses a start of these kinds. Others had their uses recorded where they were read."""


def package_hub(package: str) -> str:
    """Reached by any code that uses something of a third-party package."""
    return hub("package", package)


class References:
    def __init__(self, scope: Scope, watched_packages: frozenset[str]) -> None:
        self._scope = scope
        self._watched_packages = watched_packages
        self._is_test = scope.layout.is_collected(scope.path)
        self._expressions = scope.expressions
        self._known: list[list[Reference] | None] = [None] * len(scope.expressions)
        self._calling: dict[int, list[Reference]] = {}
        """For each callee whose arguments make no difference."""
        self._naming_holders: set[int] = set()
        """The evaluated expressions that name a class or a module, whose contents go wherever the value goes."""
        self.loads = Loads(scope, weakref.proxy(self))
        self._holding_paths: dict[int, list[str]] = {}
        """The evaluated expressions that are paths, or that name these variables with one."""
        self.unresolved: dict[str, str] = {}
        """The hub of each module-level name that is imported from a module outside the index."""
        self.path_edits: set[str] = set()
        definitions = scope.facts.definitions
        self.settings_classes = [
            node_of(scope.path, name.rpartition(".")[0]) for name in definitions if name.endswith(".__getattr__")
        ]
        """The classes with a `__getattr__`, which serves a dictionary of settings and imports each on first use."""

    def of_use(self, use: int) -> Sequence[Reference]:
        """For an entry of `Body.uses`."""
        expression, role = use // Role.COUNT, use % Role.COUNT
        if role <= Role.STORE:
            found = self._known[expression]
            if found is None:
                record = self._expressions[expression]
                found = self._known[expression] = _EVALUATORS[record.tag](self, expression, record)
            is_plain = expression not in self._naming_holders and expression not in self._holding_paths
            found = found if is_plain else self.of_value(expression)
            return [*found, *self._replaced(expression, role)] if role == Role.STORE else found
        if role == Role.IMPORT_PATH:
            self.note_import_path(Expr(self._scope, expression))
        if role == Role.EXAMPLE or role >= Role.IMPORT_PATH:
            return ()
        if role == Role.WRITE:
            return [*writes_to(Expr(self._scope, expression)), *self._replaced(expression, role)]
        found = self._evaluated(expression)
        if role == Role.TYPE or not found:
            return found
        if role == Role.SEGMENT:
            is_text = type(self._expressions[expression]) is Text
            return [(node, link) for node, link in found if not (is_text and node.startswith(_ATTRIBUTE_HUB))]
        if role == Role.QUOTED:
            return _as_guesses(found)
        return [
            (node, link if self._has_metadata(node) else link & ~Link.RUNS)
            for node, link in found
            if link & Link.CONSUMES
        ]

    def _replaced(self, expression: int, role: int) -> list[Reference]:
        """An assignment from outside, to what the evaluator may have taken for a constant."""
        target = self._expressions[expression]
        if type(target) is not Attribute or (role == Role.STORE and self._expressions[target.owner].tag == Tag.SELF):
            return []
        is_shared = any(kind in (Is.MODULE, *CLASS_ATOMS) for kind, _ in self._scope.value(target.owner))
        is_in_tests = self._scope.path in self._scope.layout.test_files
        return [(replaced_hub(target.name), Link.RUNS)] if is_shared or is_in_tests else []

    def note_import_path(self, added: Expr) -> None:
        """`added` is a path, or a list of them."""
        if type(found := added.record) is Operation and found.operator == "+=":
            added = added.at(found.right)
        self.path_edits.update(filter(None, map(pattern_of, added.entries)))

    def _has_metadata(self, node: str) -> bool:
        """Whether it is an alias like `Annotated[User, Depends(load)]`, which exists to be read at run time."""
        return ">" not in node and not is_hub(node) and bool(self._scope.header(node).flags & Flag.COMPUTED)

    def of_value(self, expression: int) -> list[Reference]:
        """The expression is evaluated, and its value may go anywhere."""
        found = self._evaluated(expression)
        if expression in self._naming_holders:
            for atom in self._scope.denote(expression):
                found = found + self.escape(atom)
        return found + self._read_paths(expression) if expression in self._holding_paths else found

    def _read_paths(self, expression: int) -> list[Reference]:
        scope, variables = self._scope, self._holding_paths[expression]
        paths = [declaration(scope, variable).value for variable in variables] or [Expr(scope, expression)]
        return [use for pattern in map(pattern_of, paths) if pattern for use in self.loads.at_path(NAMED, pattern)]

    def escape(self, atom: Atom) -> list[Reference]:
        kind, payload = atom
        if kind == Is.MODULE:
            symbols = self._scope.module_symbols(payload)
            fallback = self._named(self._scope.exported(payload, "__getattr__"))
            return fallback + [(node, Link.MAY_USE) for symbol in symbols for node, _ in self.of_symbol(symbol)]
        if kind == Is.SYMBOL and self._is_class(payload):
            return [(instances_of(payload), Link.RUNS)]
        return []

    def of_symbol(self, node: str) -> list[Reference]:
        """A symbol handed to code that we cannot see."""
        return [(node, Link.USES), *self.escape((Is.SYMBOL, node))]

    def _evaluated(self, expression: int) -> list[Reference]:
        found = self._known[expression]
        if found is None:
            record = self._expressions[expression]
            found = self._known[expression] = _EVALUATORS[record.tag](self, expression, record)
        return found

    def _chained(self, start: int) -> list[Reference]:
        return [*self._evaluated(start)] if self._expressions[start].tag in _CHAINED else []

    def _of_name(self, expression: int, named: Name | Imported) -> list[Reference]:
        name = named.name
        if self.unresolved and type(named) is Name and name in self.unresolved:
            return [(self.unresolved[name], Link.MAY_RUN)]
        if denoted := self._scope.denote(expression):
            return self._named(denoted, expression)
        # A module that does not spell the name may get it at run time, or have put an object in its own place.
        is_imported = type(named) is Imported or name in self._scope.facts.imported
        return [(attribute_hub(name), Link.MAY_RUN)] if is_imported and name else []

    def _note_if_path(self, expression: int) -> None:
        if steps_of(Expr(self._scope, expression)):
            self._holding_paths[expression] = []

    def _of_operation(self, expression: int, operation: Operation) -> list[Reference]:
        if operation.operator == "/":
            self._holding_paths[expression] = []
        return self.of_value(operation.left) if operation.operator == "[:]" else []

    def _note_contents(self, expression: int, node: str, header: Header) -> None:
        if header.kind == Kind.CLASS:
            self._naming_holders.add(expression)
        elif header.kind == Kind.VARIABLE and expression and self._scope.ask(holds_path, node):
            self._holding_paths.setdefault(expression, []).append(node)

    def of_attribute(self, expression: int, attribute: Attribute) -> list[Reference]:
        start, name, _ = attribute
        tag = self._expressions[start].tag
        found = [*self._evaluated(start)] if tag in _CHAINED else []
        if name == "parent":
            self._note_if_path(expression)
        elif start in self._holding_paths and name not in _ONLY_ON_THE_WAY:
            found += self._read_paths(start)
        for holder in self._scope.value(start) or UNKNOWN:
            kind, payload = holder
            if Is.CLASS <= kind <= Is.SUPER:
                found += self._member(holder, name, expression)
                if kind == Is.INSTANCE and tag != Tag.SELF:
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

    def _of_call(self, expression: int, call: Call) -> list[Reference]:
        if (found := self._calling.get(call.callee)) is not None:
            return found
        found, name = self._chained(call.callee), self._scope.last_name(call.callee)
        for kind, node in self._scope.value(call.callee):
            if Is.FUNCTION <= kind <= Is.INSTANCE:
                found += self._called((kind, node))
        if name in _IMPORTING:
            found += self.loads.dynamic_import(Expr(self._scope, expression)) if call.arguments else []
        elif name in BUILDING_NAMES:
            self._note_if_path(expression)
        else:
            self._calling[call.callee] = found
        return found

    def _of_text(self, expression: int, string: Text) -> list[Reference]:
        if not is_plain_text(string.value):
            return self._of_command(string.value) if self.loads.launches or " -m " in string.value else []
        text = self._scope.with_own_names(string.value)
        if text.isidentifier():
            found = hubs_named_by(text)
        else:
            found = self.named_by(text)
            if pattern_in_text(text) or (text.endswith(".py") and self.loads.runs_files):
                self._holding_paths[expression] = []
        may_be_program = self.loads.starts_programs and HOLE not in text[-3:]
        return [*found, (program_hub(text), Link.MAY_RUN)] if may_be_program else found

    def named_by(self, text: str) -> list[Reference]:
        found = self.of_dotted_name(text)
        return found + hubs_named_by(text) if HOLE in text or not found else found

    def _of_command(self, line: str) -> list[Reference]:
        """The programs that a command line names, and what a script for `python -c` imports."""
        found = [(program_hub(program), Link.MAY_RUN) for program in _PROGRAM.findall(line)]
        if _IMPORT.search(line):
            found += _as_guesses([use for name in dotted_names_in(line) for use in self.named_by(name)])
            found += [(attribute_hub(name), Link.USES | Link.GUESS) for name in attributes_in(line)]
        return found

    def of_dotted_name(self, text: str) -> list[Reference]:
        """`f"shop.tasks.{name}"` may name anything in that module."""
        known = text[:-2] if text.endswith((f".{HOLE}", f":{HOLE}")) else text
        if not ("." in known or ":" in known) or HOLE in known or not text[0].isidentifier() or "/" in text:
            return []
        named = self._scope.follow(known)
        if known != text:
            named = tuple([(kind, stem) for kind, stem in named if kind == Is.MODULE and stem != self._scope.stem])
        classes = [(kind, node) for kind, node in named if kind == Is.SYMBOL and self._is_class(node)]
        # Whoever loads a class by its name calls it in ways that its source need not show.
        return self.loads.loaded(named) + [(member, Link.KEEPS) for member, _ in self._handed_out(classes)]

    def _is_class(self, node: str) -> bool:
        return self._scope.header(node).kind == Kind.CLASS

    def _of_special_method(self, _expression: int, implied: SpecialMethod) -> list[Reference]:
        operands = self._scope.value(implied.owner)
        if implied.method == "__init__":
            return [use for kind, node in operands if kind in CLASS_ATOMS for use in self._called((kind, node))]
        return self._special(operands, (implied.method,))

    def _of_part(self, expression: int, part: Subscript | Derived) -> list[Reference]:
        owner = self._expressions[part.owner]
        if type(owner) is Attribute and owner.name == "parents":
            self._note_if_path(expression)
        found = self.of_value(part.owner) if owner.tag in _CHAINED else []
        return found + self._special(self._scope.value(part.owner), _IMPLIED_METHODS[part.tag])

    def _of_handed(self, _expression: int, handed: Handed) -> list[Reference]:
        if not (passed := self._objects(handed.owner)):
            return []
        if self._is_outside(handed.callee):
            return self._handed_out(passed)
        is_lost = any(kind == Is.CLASS for kind, _ in passed[:1]) and self._scope.value(handed.callee) == UNKNOWN
        return [(member, Link.KEEPS) for member, _ in self._handed_out(passed)] if is_lost else []

    def _objects(self, expression: int) -> list[Atom]:
        return [(kind, node) for kind, node in self._scope.value(expression) if kind in (Is.CLASS, *INSTANCE_ATOMS)]

    def handed_to_library(self, expression: int) -> list[Reference]:
        return self._handed_out(self._objects(expression))

    def _of_setting(self, _expression: int, setting: Setting) -> list[Reference]:
        named = [use for text in setting.parts for use in self._evaluated(text)]
        return [(node, Link.KEEPS) for node, _ in named] if self.settings_classes else named

    def of_dynamic(self, _expression: int, dynamic: Dynamic) -> list[Reference]:
        is_self = self._expressions[dynamic.owner].tag in (Tag.SELF, Tag.CLS)
        holders = self._scope.value(dynamic.owner) or UNKNOWN
        found = [use for holder in holders for use in self.matching_attributes(holder, dynamic.pattern, is_self)]
        return self._chained(dynamic.owner) + found

    def _is_outside(self, callee: int) -> bool:
        """Whether a call goes to a library, or to a function that reflects, which may call methods of its arguments."""
        called = self._expressions[callee]
        holders = self._scope.value(called.owner) if type(called) is Attribute else ()
        if any(kind == Is.MODULE for kind, _ in holders[:1]) and self._is_variable(self._scope.denote(callee)):
            # Its readers expect what its own module put there.
            return True
        if holders == OPEN:
            return self._scope.last_name(callee) not in BUILTIN_ATTRIBUTES
        return any(
            (kind == Is.FUNCTION and self._scope.header(payload).flags & Flag.INSPECTS)
            or (kind in (Is.EXTERNAL, Is.FOREIGN) and payload.partition(".")[0] not in _INCURIOUS)
            or (kind == Is.SUPER and self._scope.hierarchy(payload).external and not self._scope.denote(callee))
            for kind, payload in (*holders, *self._scope.value(callee))
        )

    def _is_variable(self, denoted: Value) -> bool:
        return any(kind == Is.SYMBOL and self._scope.header(node).kind == Kind.VARIABLE for kind, node in denoted)

    def _handed_out(self, passed: list[Atom]) -> list[Reference]:
        """What a library calls on a class with a base of its own is known from that base."""
        found = []
        for _, node in passed:
            if not (hierarchy := self._scope.hierarchy(node)).external:
                link = Link.KEEPS if hierarchy.is_declarative else Link.MAY_RUN
                found += [(member, link) for name, member in self._scope.members(node).items() if name[0] != "_"]
        return found

    def _named(self, denoted: Value, expression: int = 0) -> list[Reference]:
        found = []
        for kind, payload in denoted:
            if kind == Is.SYMBOL:
                found.append((payload, Link.USES))
                if (header := self._scope.header(payload)).kind != Kind.FUNCTION:
                    self._note_contents(expression, payload, header)
            elif kind == Is.MODULE:
                self._naming_holders.add(expression)
            elif (package := payload.partition(".")[0]) in self._watched_packages:
                found.append((package_hub(package), Link.RUNS))
            elif payload in _RUNNING_UNSEEN_CODE:
                found.append((_RUNNING_UNSEEN_CODE[payload], Link.MAY_RUN))
        return found

    def _module_attribute(self, stem: str, name: str, expression: int) -> list[Reference]:
        if denoted := self._scope.exported(stem, name):
            return self._named(denoted, expression)
        if name.startswith("__"):
            return self.escape((Is.MODULE, stem)) if name == "__dict__" else []
        return [*self._named(self._scope.exported(stem, "__getattr__")), (attribute_hub(name), Link.USES)]

    def _member(self, holder: Atom, name: str, expression: int = 0) -> list[Reference]:
        kind, node = holder
        members = self._scope.lookup(holder, name)
        hierarchy = self._scope.hierarchy(node)
        found, declared = [], None
        for member in members:
            found.append((member, Link.USES))
            if (declared := self._scope.header(member)).kind != Kind.FUNCTION:
                self._note_contents(expression, member, declared)
        if name == "__subclasses__":
            found.append((dispatch(node, name), Link.RUNS))
        elif name == "__dict__" and kind == Is.CLASS:
            found += self.matching_attributes(holder, HOLE, is_self=False)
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
        flags = self._scope.header(member).flags
        is_wrapped = flags & Flag.DECORATED and not flags & Flag.STATIC
        return bool(is_wrapped or flags & (Flag.CLASS_METHOD | Flag.COMPUTED))

    def bodies_run_by(self, callee: Atom) -> list[str]:
        """The functions that calling a function or a class starts."""
        kind, node = callee
        if kind == Is.CLASS:
            return [method for name in _CONSTRUCTORS for method in self._scope.lookup(callee, name)]
        return [node] if kind == Is.FUNCTION else []

    def _called(self, callee: Atom) -> list[Reference]:
        kind, node = callee
        if kind == Is.FUNCTION:
            return [] if self._scope.header(node).flags & Flag.DECLARATION else [(node, Link.USES)]
        if kind in CLASS_ATOMS:
            made = self._special(((Is.EXACT if kind == Is.CLASS else Is.INSTANCE, node),), _CONSTRUCTORS)
            return [(instances_of(node), Link.RUNS), *made]
        return self._special((callee,), ("__call__",))

    def _special(self, operands: Value, names: tuple[str, ...]) -> list[Reference]:
        """Special methods are no guess by name: every instance in play reaches its own anyway."""
        found: list[Reference] = []
        for kind, node in operands:
            for name in names if kind in INSTANCE_ATOMS else ():
                found += self._member((kind, node), name) if self._scope.lookup((kind, node), name) else ()
        return found

    def matching_attributes(self, holder: Atom, pattern: str, is_self: bool) -> list[Reference]:
        kind, payload = holder
        link = Link.USES if is_telling(pattern) else Link.MAY_USE
        nodes: list[str] = []
        if kind == Is.MODULE:
            nodes = self._scope.module_symbols(payload)
        elif Is.CLASS <= kind <= Is.INSTANCE and (pattern != HOLE or not is_self):
            nodes = list(self._scope.members(payload).values())
        matching = [node for node in nodes if matches_pattern(pattern, name_of(node).rpartition(".")[2])]
        found = [(target, link) for node in matching for target, _ in self.of_symbol(node)]
        if (is_telling(pattern) or (self._is_test and not is_self)) and kind not in (Is.MODULE, Is.EXACT, Is.CLASS):
            found.append((attribute_hub(pattern), link if is_telling(pattern) else link | Link.SURVEYS))
        if kind in (Is.INSTANCE, Is.SUBCLASS):
            names = [pattern, *(node.rpartition(".")[2] for node in matching)]
            found += [(dispatch(payload, name), link if is_telling(pattern) else _MAY_CONSUME) for name in names]
        return found


def _as_guesses(found: list[Reference]) -> list[Reference]:
    return [(node, link | Link.GUESS if link & Link.CONSUMES else link) for node, link in found]


_EVALUATORS: dict[int, Callable[[References, int, Any], list[Reference]]] = defaultdict(
    lambda: lambda _references, _expression, _record: [],
    {
        **dict.fromkeys((Tag.NAME, Tag.IMPORTED), References._of_name),
        Tag.ATTRIBUTE: References.of_attribute,
        Tag.CALL: References._of_call,
        Tag.TEXT: References._of_text,
        Tag.OPERATION: References._of_operation,
        Tag.SPECIAL_METHOD: References._of_special_method,
        Tag.EFFECT: lambda references, _, effect: method_effect(Expr(references._scope, effect.owner)),
        Tag.HANDED: References._of_handed,
        Tag.SETTING: References._of_setting,
        Tag.DYNAMIC: References.of_dynamic,
        **dict.fromkeys(_IMPLIED_METHODS, References._of_part),
    },
)
