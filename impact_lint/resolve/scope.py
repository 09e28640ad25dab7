"""Infers what the expressions of one file may evaluate to."""

import sys
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from impact_lint.resolve.annotations import SELF_TYPE, described_by
from impact_lint.resolve.atoms import (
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
from impact_lint.resolve.reads import Reads
from impact_lint.source.layout import stem_of
from impact_lint.syntax.records import HOLE, OWN_MODULE, OWN_PACKAGE, Expression, Flag, Kind, Op

if TYPE_CHECKING:
    from impact_lint.resolve.resolver import Resolver

MODULE_FINDERS = ("iter_modules", "walk_packages", "spec_from_file_location")
MODULE_LOADERS = ("import_module", "__import__", "run_module")
IMPORT_FUNCTIONS = (*MODULE_LOADERS, "import_string")
_NO_CYCLE = sys.maxsize
_OWN_CLASS = {Op.SELF: Is.INSTANCE, Op.CLS: Is.SUBCLASS, Op.SUPER: Is.SUPER, Op.CLASS: Is.CLASS}
_PARTS = frozenset({Op.ITEM, Op.ELEMENT, Op.ENTERED, Op.TYPE_OF})
_NAMING = frozenset({Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT})
_BOUND_DIFFERENTLY = Flag.PROPERTY | Flag.STATIC | Flag.CLASS_METHOD | Flag.ABSTRACT
_ELEMENT_GETTERS = frozenset({"get", "pop", "popleft", "setdefault"})
_VIEW_GETTERS = frozenset({"values", "keys", "copy"})


class Cycles:
    """Tarjan's numbers. Every expression on a cycle is unknown, so no answer depends on what was asked first."""

    __slots__ = ("count", "lowest", "unsettled")

    def __init__(self) -> None:
        self.count = 0
        self.lowest = _NO_CYCLE
        self.unsettled: list[tuple[list[Any], int]] = []

    def close(self, values: list[Any], expression: int, outer: int) -> None:
        """For an expression that led back to itself or to one that is still being worked out."""
        number = values[expression]
        self.unsettled.append((values, expression))
        if self.lowest == number:
            while self.unsettled and (last := self.unsettled[-1])[0][last[1]] >= number:
                last[0][last[1]] = UNKNOWN
                self.unsettled.pop()
            self.lowest = _NO_CYCLE
        self.lowest = min(self.lowest, outer)


class Scope:
    """Lookups in other files are noted in `reads`, whoever asked for the value."""

    def __init__(self, resolver: "Resolver", path: str) -> None:
        self.resolver = resolver
        self.path = path
        self.stem = stem_of(path)
        self.facts = resolver.facts(path)
        self.expressions = self.facts.expressions
        self.reads = Reads()
        self.read_classes: set[str] = set()
        self.members: dict[str, dict[str, str]] = {}
        """The nodes defined directly in each class, and under "" in the module."""
        for qualified, definition in self.facts.definitions.items():
            if qualified and definition.kind != Kind.STATEMENT:
                owner, _, name = qualified.rpartition(".")
                self.members.setdefault(owner, {})[name] = f"{path}|{qualified}"
        self.settings_classes = [
            f"{path}|{owner}" for owner, names in self.members.items() if owner and "__getattr__" in names
        ]
        """The classes with a `__getattr__`, which serves a dictionary of settings and imports each on first use."""
        self._values: list[Any] = [UNKNOWN, (), DATA] + [None] * (len(self.expressions) - 3)
        self._denoted: dict[int, Value] = {}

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

    @cached_property
    def asked_of_super(self) -> dict[str, list[str]]:
        """For each class, the names that it looks up on `super()`."""
        names: dict[str, list[str]] = {}
        for found in self.expressions:
            if found[0] == Op.ATTRIBUTE and (holder := self.expressions[found[1]])[0] == Op.SUPER:
                names.setdefault(holder[1], []).append(found[2])
        return names

    def denote(self, expression: int) -> Value:
        """The symbols, modules and outside names that a name, import or attribute refers to."""
        found = self.expressions[expression]
        op = found[0]
        if op == Op.ATTRIBUTE:
            holders = self.value(found[1])
            if len(holders) == 1:
                return self.attribute(holders[0], found[2])
            return merge([self.attribute(holder, found[2]) for holder in holders])
        known = self._denoted.get(expression)
        if known is None:
            if op == Op.GLOBAL:
                known = self._denoted[expression] = self.resolver.global_name(self.path, found[1], self.reads)
            elif op == Op.IMPORT:
                known = self._denoted[expression] = self.resolver.imported(
                    self.path, found[1], found[2], found[3], self.reads
                )
        return known or ()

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
        self.reads.add(name)
        return self.resolver.classes.hierarchy(node).seen_by(kind)[name]

    def defined(self, class_node: str, names: tuple[str, ...]) -> Iterator[str]:
        """Those of some names that a class has."""
        self.read_classes.add(class_node)
        self.reads.update(names)
        return filter(self.resolver.classes.hierarchy(class_node).attributes.__getitem__, names)

    def value(self, expression: int) -> Value:
        values = self._values
        known = values[expression]
        if type(known) is tuple:
            return known
        cycles = self.resolver.cycles
        if known is not None:
            cycles.lowest = min(cycles.lowest, known)
            return UNKNOWN
        values[expression] = cycles.count = cycles.count + 1
        outer, cycles.lowest = cycles.lowest, _NO_CYCLE
        found = self.expressions[expression]
        op = found[0]
        if op == Op.GLOBAL or op == Op.IMPORT:
            result = self.values_of(self.denote(expression))
        elif op == Op.ATTRIBUTE and len(holders := self.value(found[1])) == 1:
            result = self._attribute_value(holders[0], found[2])
        else:
            result = self._call(found) if op == Op.CALL else self._evaluate(found)
        if cycles.lowest == _NO_CYCLE:
            values[expression], cycles.lowest = result, outer
            return result
        cycles.close(values, expression, outer)
        return UNKNOWN

    def _evaluate(self, found: Expression) -> Value:
        op = found[0]
        if op == Op.TYPED:
            return described_by(self.value(found[1]))
        if op in _OWN_CLASS:
            return ((_OWN_CLASS[op], f"{self.path}|{found[1]}"),)
        if op == Op.TEXT or op == Op.FLAG:
            return DATA
        if op == Op.ATTRIBUTE:
            return merge([self._attribute_value(holder, found[2]) for holder in self.value(found[1])]) or UNKNOWN
        if op in _PARTS:
            return merge([self._part_of(atom, op) for atom in self.value(found[1])]) or UNKNOWN
        if op == Op.PATH:
            return self.value(found[3])
        if op == Op.UNION:
            return merge([self.value(alternative) for alternative in found[1]])
        if op == Op.COLLECTION:
            return collection_of(merge([self.value(element) for element in found[1]]))
        if op == Op.GENERIC:
            return ((Is.GENERIC, (self.value(found[1]), tuple([self.value(argument) for argument in found[2]]))),)
        if op == Op.LOCAL_CLASS:
            bases = [atom for base in found[1] for atom in self.value(base)]
            return (*[(Is.SUBCLASS, node) for kind, node in bases if kind in CLASS_ATOMS], *OPEN)
        if op == Op.MODULE:
            if found[1] == OWN_MODULE:
                return ((Is.MODULE, self.stem),)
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
        kind = definition.kind
        if kind == Kind.CLASS:
            return ((Is.CLASS, node),)
        if kind == Kind.FUNCTION and not definition.flags & Flag.PROPERTY:
            return ((Is.FUNCTION, node),)
        return self.result_of(node)

    def result_of(self, node: str) -> Value:
        """What a variable holds or a function returns."""
        path, _, name = node.rpartition("|")
        home = self.resolver.scope(path)
        if home is not self:
            self.reads.update((home.stem, name.rpartition(".")[2]))
        definition = home.facts.definitions[name]
        result = home.value(definition.value)
        if definition.flags & Flag.ANNOTATED:
            # A decorator may make something else of a plain result.
            is_wrapped = definition.decorators and not definition.flags & _BOUND_DIFFERENTLY
            return result + OPEN if is_wrapped and result == DATA else result
        return widened(result) if "." in name or definition.decorators else result

    def _attribute_value(self, holder: Atom, name: str) -> Value:
        kind, payload = holder
        if not Is.CLASS <= kind <= Is.SUPER:
            if kind == Is.MODULE or kind == Is.EXTERNAL:
                return self.values_of(self.attribute(holder, name))
            return (holder,) if kind == Is.DATA or kind == Is.UNKNOWN else OPEN
        members, definition = self.lookup(holder, name), self.resolver.definition
        if len(members) > 1:
            members = tuple([member for member in members if definition(member).flags & Flag.ANNOTATED][:1]) or members
        if not members:
            return UNKNOWN
        if definition(members[0]).kind == Kind.VARIABLE and self._is_enum(payload):
            return ((Is.EXACT, payload), *OPEN)
        return merge([self.symbol_value(member) for member in members]) or UNKNOWN

    def _is_enum(self, node: str) -> bool:
        external = self.resolver.classes.hierarchy(node).external
        return bool(external) and any(base.endswith(("Enum", "Flag", "Choices")) for base in external)

    def _call(self, call: Expression) -> Value:
        callee = self.expressions[call[1]]
        if call[2] and (imported := self.dynamic_import(call)):
            # A project's own function of that name is likely to do the same, but may return anything.
            own = [self._returned_by(atom) for atom in self.value(call[1]) if atom[0] != Is.EXTERNAL]
            return merge([self.values_of(imported), *own])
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
        return str(callee[-1]) if callee[0] in _NAMING else ""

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
