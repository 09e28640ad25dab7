"""Infers what the expressions of one file may evaluate to."""

import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any

from impact_lint.facts.records import HOLE, OWN_MODULE, OWN_PACKAGE, Expression, Flag, Kind, Op
from impact_lint.graph.annotations import SELF_TYPE, described_by
from impact_lint.graph.atoms import (
    CLASS_ATOMS,
    DATA,
    INSTANCE_ATOMS,
    OPEN,
    UNKNOWN,
    Atom,
    Is,
    Value,
    collection_of,
    merge,
    widened,
)
from impact_lint.graph.reads import Reads
from impact_lint.source.layout import stem_of

if TYPE_CHECKING:
    from impact_lint.graph.resolver import Resolver

MODULE_FINDERS = ("iter_modules", "walk_packages", "spec_from_file_location")
MODULE_LOADERS = ("import_module", "__import__", "run_module")
IMPORT_FUNCTIONS = (*MODULE_LOADERS, "import_string")
_NO_CYCLE = sys.maxsize
_OWN_CLASS = {Op.SELF: Is.INSTANCE, Op.CLS: Is.SUBCLASS, Op.SUPER: Is.SUPER, Op.CLASS: Is.CLASS}
_BOUND_DIFFERENTLY = Flag.PROPERTY | Flag.STATIC | Flag.CLASS_METHOD | Flag.ABSTRACT
_ELEMENT_GETTERS = frozenset({"get", "pop", "popleft", "setdefault"})
_VIEW_GETTERS = frozenset({"values", "keys", "copy"})


class Cycles:
    """Tarjan's stack. Every expression on a cycle is unknown, so no answer depends on what was asked first."""

    def __init__(self) -> None:
        self.stack: list[tuple[list[Any], int]] = []
        self.lowest = _NO_CYCLE


class Scope:
    """Lookups in other files are noted in `reads`, whoever asked for the value."""

    def __init__(self, resolver: "Resolver", path: str) -> None:
        self.resolver = resolver
        self.path = path
        self.facts = resolver.facts(path)
        self.expressions = self.facts.expressions
        self.reads = Reads()
        self.read_classes: set[str] = set()
        self._values: list[Any] = [UNKNOWN, (), DATA] + [None] * (len(self.expressions) - 3)
        self._denoted: dict[int, Value] = {}

    @cached_property
    def members(self) -> dict[str, dict[str, str]]:
        """The nodes defined directly in each class, and under "" in the module."""
        members: dict[str, dict[str, str]] = {}
        for qualified, definition in self.facts.definitions.items():
            if qualified and definition.kind != Kind.STATEMENT:
                owner, _, name = qualified.rpartition(".")
                members.setdefault(owner, {})[name] = f"{self.path}|{qualified}"
        return members

    @cached_property
    def settings_classes(self) -> list[str]:
        """The classes with a `__getattr__`, which serves a dictionary of settings and imports each on first use."""
        return [f"{self.path}|{owner}" for owner, names in self.members.items() if owner and "__getattr__" in names]

    def text(self, expression: int) -> str | None:
        """The string, perhaps with holes, that an expression is or that a constant of this file holds."""
        found = self.expressions[expression]
        if found[0] == Op.GLOBAL and (constant := self.facts.definitions.get(found[1])):
            found = self.expressions[constant.value] if constant.kind == Kind.VARIABLE else found
        if found[0] != Op.TEXT:
            return None
        text: str = found[1]
        if OWN_MODULE in text or OWN_PACKAGE in text:
            return text.replace(OWN_MODULE, self.module_name).replace(OWN_PACKAGE, self.package_name)
        return text

    @property
    def module_name(self) -> str:
        return self.resolver.layout.modules.get(self.path, "")

    @property
    def package_name(self) -> str:
        return self.module_name if self.path.endswith("__init__.py") else self.module_name.rpartition(".")[0]

    def denote(self, expression: int) -> Value:
        """The symbols, modules and outside names that a name, import or attribute refers to."""
        known = self._denoted.get(expression)
        if known is not None:
            return known
        found = self.expressions[expression]
        op = found[0]
        if op == Op.ATTRIBUTE:
            return merge([self.attribute(atom, found[2]) for atom in self.value(found[1])])
        known = ()
        if op == Op.GLOBAL:
            known = self.resolver.global_name(self.path, found[1], self.reads)
        elif op == Op.IMPORT:
            known = self.resolver.imported(self.path, found[1], found[2], found[3], self.reads)
        self._denoted[expression] = known
        return known

    def attribute(self, holder: Atom, name: str) -> Value:
        kind, payload = holder
        if kind == Is.MODULE:
            return self.resolver.exported(payload, name, self.reads)
        if kind == Is.EXTERNAL:
            return ((Is.EXTERNAL, f"{payload}.{name}"),)
        return tuple([(Is.SYMBOL, member) for member in self.lookup(holder, name)])

    def lookup(self, holder: Atom, name: str) -> tuple[str, ...]:
        """The definitions of an attribute of a project class or of its instance."""
        kind, node = holder
        if not Is.CLASS <= kind <= Is.SUPER:
            return ()
        self.read_classes.add(node)
        self.reads.names.add(name)
        return self.resolver.classes.lookup(node, name, kind == Is.SUPER)

    def value(self, expression: int) -> Value:
        values = self._values
        known = values[expression]
        if type(known) is tuple:
            return known
        cycles = self.resolver.cycles
        if known is not None:
            cycles.lowest = min(cycles.lowest, known)
            return UNKNOWN
        position = values[expression] = len(cycles.stack)
        cycles.stack.append((values, expression))
        outer, cycles.lowest = cycles.lowest, _NO_CYCLE
        result = self._evaluate(expression, self.expressions[expression])
        if cycles.lowest > position:
            cycles.stack.pop()
            values[expression], cycles.lowest = result, outer
            return result
        if cycles.lowest == position:
            for table, member in cycles.stack[position:]:
                table[member] = UNKNOWN
            del cycles.stack[position:]
            cycles.lowest = _NO_CYCLE
        cycles.lowest = min(cycles.lowest, outer)
        return UNKNOWN

    def _evaluate(self, expression: int, found: Expression) -> Value:
        op = found[0]
        if op == Op.ATTRIBUTE:
            holders = self.value(found[1])
            if len(holders) == 1:
                return self._attribute_value(holders[0], found[2])
            return merge([self._attribute_value(holder, found[2]) for holder in holders]) or UNKNOWN
        if op in (Op.GLOBAL, Op.IMPORT):
            return self.values_of(self.denote(expression))
        if op == Op.CALL:
            return self._call(found)
        if op in _OWN_CLASS:
            return ((_OWN_CLASS[op], f"{self.path}|{found[1]}"),)
        if op in (Op.TEXT, Op.FLAG):
            return DATA
        if op == Op.TYPED:
            return described_by(self.value(found[1]))
        if op == Op.UNION:
            return merge([self.value(alternative) for alternative in found[1]])
        if op == Op.COLLECTION:
            return collection_of(merge([self.value(element) for element in found[1]]))
        if op == Op.GENERIC:
            return ((Is.GENERIC, (self.value(found[1]), tuple([self.value(argument) for argument in found[2]]))),)
        if op in (Op.ITEM, Op.ELEMENT, Op.ENTERED, Op.TYPE_OF):
            return merge([self._part_of(atom, op) for atom in self.value(found[1])]) or UNKNOWN
        if op == Op.LOCAL_CLASS:
            bases = [atom for base in found[1] for atom in self.value(base)]
            return (*[(Is.SUBCLASS, node) for kind, node in bases if kind in CLASS_ATOMS], *OPEN)
        if op == Op.MODULE:
            if found[1] == OWN_MODULE:
                return ((Is.MODULE, stem_of(self.path)),)
            return self.values_of(self.resolver.follow(found[1], self.path, self.reads))
        if op == Op.PARAMETER:
            return self.resolver.fixtures.value_of(self, found[1], found[2])
        return UNKNOWN

    def values_of(self, denoted: Value) -> Value:
        if len(denoted) == 1:
            return self.symbol_value(denoted[0][1]) if denoted[0][0] == Is.SYMBOL else denoted
        return merge([self.symbol_value(atom[1]) if atom[0] == Is.SYMBOL else (atom,) for atom in denoted]) or UNKNOWN

    def symbol_value(self, node: str) -> Value:
        definition = self.resolver.definition(node)
        if definition.kind == Kind.CLASS:
            return ((Is.CLASS, node),)
        if definition.kind == Kind.FUNCTION and not definition.flags & Flag.PROPERTY:
            return ((Is.FUNCTION, node),)
        return self.result_of(node)

    def result_of(self, node: str) -> Value:
        """What a variable holds or a function returns."""
        definition = self.resolver.definition(node)
        path = node.rpartition("|")[0]
        if path != self.path:
            self.reads.note_classes((node,))
        result = self.resolver.scope(path).value(definition.value)
        if definition.flags & Flag.ANNOTATED:
            # A decorator may make something else of a plain result.
            is_wrapped = definition.decorators and not definition.flags & _BOUND_DIFFERENTLY
            return result + OPEN if is_wrapped and result == DATA else result
        return widened(result) if "." in definition.name or definition.decorators else result

    def _attribute_value(self, holder: Atom, name: str) -> Value:
        kind, payload = holder
        if kind in (Is.MODULE, Is.EXTERNAL):
            return self.values_of(self.attribute(holder, name))
        if kind in (Is.DATA, Is.UNKNOWN):
            return (holder,)
        if not Is.CLASS <= kind <= Is.SUPER:
            return OPEN
        members = self.lookup(holder, name)
        definition = self.resolver.definition
        members = tuple([member for member in members if definition(member).flags & Flag.ANNOTATED][:1]) or members
        if members and definition(members[0]).kind == Kind.VARIABLE and self._is_enum(payload):
            return ((Is.EXACT, payload), *OPEN)
        return merge([self.symbol_value(member) for member in members]) or UNKNOWN

    def _is_enum(self, node: str) -> bool:
        return any(base.endswith(("Enum", "Flag", "Choices")) for base in self.resolver.classes.external_bases(node))

    def _call(self, call: Expression) -> Value:
        callee = self.expressions[call[1]]
        if call[2] and (imported := self.dynamic_import(call)):
            return self.values_of(imported)
        if call[3] and (bound := dict(call[3]).get("bound")) and self.callee_name(call) == "TypeVar":
            return merge([self.value(bound), UNKNOWN])
        if callee[0] != Op.ATTRIBUTE:
            return merge([self._returned_by(atom) for atom in self.value(call[1])]) or UNKNOWN
        holders = self.value(callee[1])
        results = [self._collection_method(payload, callee[2]) for kind, payload in holders if kind == Is.COLLECTION]
        result = merge(results or [self._returned_by(atom) for atom in self.value(call[1])]) or UNKNOWN
        if SELF_TYPE in result:
            same = [(Is.INSTANCE, node) for kind, node in holders if Is.CLASS <= kind <= Is.SUPER]
            return merge([result, tuple(same)])
        return result

    def _collection_method(self, elements: Value, name: str) -> Value:
        if name == "items":
            return collection_of(collection_of(elements))
        if name in _VIEW_GETTERS:
            return collection_of(elements)
        return merge([elements, OPEN]) if name in _ELEMENT_GETTERS else OPEN

    def _returned_by(self, callee: Atom) -> Value:
        kind, payload = callee
        if kind == Is.FUNCTION:
            return self.result_of(payload) or UNKNOWN
        if kind in CLASS_ATOMS:
            made = (Is.EXACT if kind == Is.CLASS else Is.INSTANCE, payload)
            return (made, *UNKNOWN) if self.lookup(callee, "__new__") else (made,)
        if kind == Is.EXTERNAL:
            if payload.startswith(("copy.", "builtins.", "functools.")):
                return UNKNOWN
            return ((Is.FOREIGN, payload),) if payload.rpartition(".")[2][:1].isupper() else OPEN
        if kind in INSTANCE_ATOMS:
            return self._special_result(callee, "__call__")
        return (callee,) if kind == Is.DATA else UNKNOWN if kind == Is.UNKNOWN else OPEN

    def _special_result(self, instance: Atom, *names: str) -> Value:
        results = merge([self.result_of(method) for name in names for method in self.lookup(instance, name)])
        return merge([results, (instance,)]) if SELF_TYPE in results else results or UNKNOWN

    def _part_of(self, whole: Atom, op: int) -> Value:
        kind, payload = whole
        if op == Op.TYPE_OF:
            return ((Is.SUBCLASS, payload),) if kind in INSTANCE_ATOMS else UNKNOWN
        if kind == Is.COLLECTION:
            elements: Value = payload
            return elements
        if kind in INSTANCE_ATOMS:
            if op == Op.ELEMENT:
                iterators = self._special_result(whole, "__iter__", "__aiter__")
                return merge([inner if sort == Is.COLLECTION else UNKNOWN for sort, inner in iterators])
            return self._special_result(whole, *(("__getitem__",) if op == Op.ITEM else ("__enter__", "__aenter__")))
        if kind in CLASS_ATOMS and op == Op.ITEM:
            return (whole, *OPEN)
        return OPEN if kind in (Is.FOREIGN, Is.OPEN, Is.DATA) else UNKNOWN

    def callee_name(self, call: Expression) -> str:
        """The last name of what is called, with an import's alias undone."""
        callee = self.expressions[call[1]]
        if callee[0] == Op.GLOBAL and callee[1] in self.facts.imported:
            callee = self.expressions[self.facts.imported[callee[1]][0]]
        return str(callee[-1]) if callee[0] in (Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT) else ""

    def dynamic_import(self, call: Expression) -> Value:
        """What `import_module` or `import_string` loads, when given a string with or without holes."""
        function = self.callee_name(call)
        text = self.text(call[2][0]) if function in IMPORT_FUNCTIONS and call[2] else None
        if not text or not text.strip(f"{HOLE}.:"):
            return ()
        if text.startswith("."):
            anchor = self.text(call[2][1]) if len(call[2]) > 1 else None
            level = len(text) - len(text.lstrip("."))
            text = f"{(anchor or self.package_name).rsplit('.', level - 1)[0]}.{text[level:]}"
        if HOLE not in text:
            return self.resolver.follow(text, self.path, self.reads)
        module, _, name = text.replace(":", ".").rpartition(".") if function == "import_string" else (text, "", "")
        stems = self.resolver.modules_matching(module, self.reads) if module.strip(f"{HOLE}.") else []
        if name and HOLE not in name:
            return tuple([atom for stem in stems for atom in self.resolver.exported(stem, name, self.reads)])
        return tuple([(Is.MODULE, stem) for stem in stems])

    def note_every_member(self, class_node: str) -> None:
        self.read_classes.add(class_node)
        for owner in self.resolver.classes.mro(class_node):
            self.reads.note_every_name(stem_of(owner.rpartition("|")[0]))
