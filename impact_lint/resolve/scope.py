"""Infers what the expressions of one file may evaluate to."""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from collections.abc import Collection as Several
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from impact_lint.graph.nodes import node_of, path_of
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
from impact_lint.resolve.classes import UNKNOWN_BASE, Ancestry, Classes
from impact_lint.resolve.modules import Modules
from impact_lint.resolve.queries import Queries
from impact_lint.resolve.reads import CONTENT, Reads
from impact_lint.source.layout import stem_of
from impact_lint.syntax.facts import FileFacts
from impact_lint.syntax.model import (
    NAMED,
    Attribute,
    Call,
    Collection,
    Constant,
    Derived,
    Expression,
    Form,
    Generic,
    Imported,
    LocalClass,
    Module,
    Name,
    Operation,
    OwnClass,
    Parameter,
    Subscript,
    Tag,
    Text,
    Typed,
    Union,
)
from impact_lint.syntax.records import OWN_MODULE, OWN_PACKAGE, Definition, Flag, Kind

Answer = TypeVar("Answer")
Query = Callable[["Scope", Definition], Answer]
QUERIES: dict[str, list[Query[object]]] = defaultdict(list)
"""What `Scope.ask` may ask of each kind of definition."""
_NO_CYCLE = sys.maxsize
_OWN_CLASS = {Tag.SELF: Is.INSTANCE, Tag.CLS: Is.SUBCLASS, Tag.SUPER: Is.SUPER, Tag.CLASS: Is.CLASS}
_EITHER_SIDE = frozenset({"+=", "?=", "and", "or", "else"})
_GIVING_DATA = frozenset({"is", "is not", "in", "not in"})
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


def query(*kinds: str) -> Callable[[Query[Answer]], Query[Answer]]:
    """Declares a question about a definition. Its own file works out the answer, and an edit compares it."""

    def register(question: Query[Answer]) -> Query[Answer]:
        for kind in kinds:
            QUERIES[kind].append(question)
        return question

    return register


class Extensions(NamedTuple):
    """What frameworks add to inference."""

    results: Mapping[str, Callable[["Scope", int], Value]]
    """By the callee's last name: what a call gives, or nothing where the general rule applies."""
    providers: list[Callable[["Scope", Parameter], str | None]]
    """Each may name the function whose result a framework passes for a parameter."""
    temporary_folders: Several[str]
    """The parameters that it fills with a folder outside the project."""


class Scopes:
    """What the scopes of one state of a project share."""

    def __init__(self, modules: Modules, load_extensions: Callable[[], Extensions]) -> None:
        self.modules = modules
        self.classes = Classes(modules, lambda node: self.of(path_of(node)).ancestry(node))
        self.load_extensions = load_extensions
        self.cycles = Cycles()
        self.memo: dict[Hashable, tuple[Any, Reads]] = {}
        self._scopes: dict[str, Scope] = {}

    def forget(self, path: str) -> None:
        self._scopes.pop(path, None)

    def of(self, path: str) -> "Scope":
        return self._scopes.get(path) or self._scopes.setdefault(path, Scope(self, path, Reads(), path))


class Scope(Queries):
    """A file's own scope answers for it to all others. A *view* reads the file on behalf of one other."""

    def __init__(self, scopes: Scopes, path: str, reads: Reads, reader: str) -> None:
        super().__init__(scopes.modules, scopes.classes, path, reads, reader)
        self.stem = stem_of(path)
        self.facts = scopes.modules.facts(path)
        self.expressions = self.facts.expressions
        self.views: dict[str, Scope] = {}
        """Shared with each of them. The collector is off, so whoever is done with a scope clears this."""
        self._scopes = scopes
        self._values: list[Any] = [UNKNOWN, (), (), DATA] + [None] * (len(self.expressions) - 4)
        self._denoted: dict[int, Value] = {}
        self._answers: dict[Hashable, Any] = {}

    def ask(self, question: Query[Answer], node: str) -> Answer:
        self._note(node)
        home, key = self._scopes.of(path_of(node)), (question, node)
        if key not in home._answers:
            home._answers[key] = question(home, self._modules.definition(node))
        answer: Answer = home._answers[key]
        return answer

    def view(self, path: str) -> "Scope":
        """For `expr.py`, which records the part of the file that it hands out."""
        if path == self.path:
            return self
        if path not in self.views:
            self.reads.add(stem_of(path))
            self.views[path] = Scope(self._scopes, path, self.reads, self.reader)
            self.views[path].views = self.views
        return self.views[path]

    @property
    def whole_file(self) -> FileFacts:
        """Its reader then depends on every edit."""
        if self.path != self.reader:
            self.reads.add(self.stem + CONTENT)
        return self.facts

    @property
    def lines(self) -> list[str]:
        """The source text, which linking does without."""
        return self._modules.lines(self.path)

    def once(self, path: str, compute: Callable[..., Answer], *arguments: Hashable) -> Answer:
        """Works out `compute(view of path, *arguments)` once for all readers, each of whom gets what that read."""
        key, memo = (path, compute, arguments), self._scopes.memo
        if key not in self._answers and path == self.reader:
            self._answers[key] = compute(self.view(path), *arguments)
        elif key not in self._answers:
            if key not in memo:
                view = Scope(self._scopes, path, Reads([stem_of(path)]), "|")
                memo[key] = compute(view, *arguments), view.reads
                view.views.clear()
            self._answers[key], reads = memo[key]
            self.reads |= reads
        answer: Answer = self._answers[key]
        return answer

    @cached_property
    def extensions(self) -> Extensions:
        return self._scopes.load_extensions()

    @property
    def module_name(self) -> str:
        return self.layout.modules.get(self.path, "")

    @property
    def package_name(self) -> str:
        return self.module_name if self.path.endswith("__init__.py") else self.module_name.rpartition(".")[0]

    def with_own_names(self, text: str) -> str:
        """Fills in `__name__` and `__package__`."""
        if OWN_MODULE in text or OWN_PACKAGE in text:
            return text.replace(OWN_MODULE, self.module_name).replace(OWN_PACKAGE, self.package_name)
        return text

    def last_name(self, expression: int) -> str:
        """`c` for `c` and `a.b.c`, with an import's alias undone."""
        found = self.expressions[expression]
        if type(found) is Name and found.name in self.facts.imported:
            self.reads.add(found.name)
            found = self.expressions[self.facts.imported[found.name][0]]
        return found.name if isinstance(found, NAMED) else ""

    def denote(self, expression: int) -> Value:
        """The symbols, modules and outside names that a name, import or attribute refers to."""
        found = self.expressions[expression]
        if type(found) is Attribute:
            holders = self.value(found.owner)
            if len(holders) == 1:
                return self.attribute(holders[0], found.name)
            return merge([self.attribute(holder, found.name) for holder in holders])
        known = self._denoted.get(expression)
        if known is None:
            if type(found) is Name:
                known = self._denoted[expression] = self.global_name(found.name)
            elif type(found) is Imported:
                known = self._modules.imported(self.path, found.level, found.module, found.name, self.reads)
                self._denoted[expression] = known
        return known or ()

    def global_name(self, name: str) -> Value:
        return self._modules.global_name(self.path, name, self.reads)

    def attribute(self, holder: Atom, name: str) -> Value:
        kind, payload = holder
        if kind == Is.MODULE:
            return self.exported(payload, name)
        if kind == Is.EXTERNAL:
            return ((Is.EXTERNAL, f"{payload}.{name}"),)
        return tuple([(Is.SYMBOL, member) for member in self.lookup(holder, name)])

    def value(self, expression: int) -> Value:
        values = self._values
        known = values[expression]
        if type(known) is tuple:
            return known
        cycles = self._scopes.cycles
        if known is not None:
            cycles.lowest = min(cycles.lowest, known)
            return UNKNOWN
        values[expression] = cycles.count = cycles.count + 1
        outer, cycles.lowest = cycles.lowest, _NO_CYCLE
        found = self.expressions[expression]
        if type(found) is Name or type(found) is Imported:
            result = self.values_of(self.denote(expression))
        elif type(found) is Attribute and len(holders := self.value(found.owner)) == 1:
            result = self._attribute_value(holders[0], found.name)
        elif type(found) is Parameter:
            result = self._parameter(found)
        else:
            result = self._call(expression, found) if type(found) is Call else self._evaluate(found)
        if cycles.lowest == _NO_CYCLE:
            values[expression], cycles.lowest = result, outer
            return result
        cycles.close(values, expression, outer)
        return UNKNOWN

    def _evaluate(self, found: Expression) -> Value:
        match found:
            case Text() | Constant() | Derived(_, Tag.NOT):
                return DATA
            case OwnClass(class_name, tag):
                return ((_OWN_CLASS[tag], node_of(self.path, class_name)),)
            case Union(alternatives):
                return merge([self.value(alternative) for alternative in alternatives])
            case Typed(annotation):
                return described_by(self.value(annotation))
            case Attribute(owner, name):
                return merge([self._attribute_value(holder, name) for holder in self.value(owner)]) or UNKNOWN
            case Derived(owner, tag) | Subscript(owner, _, tag):
                parts = merge([self._part_of(atom, tag) for atom in self.value(owner)]) or UNKNOWN
                return merge([parts, UNKNOWN]) if tag == Tag.UNPACKED else parts
            case Collection(elements, _, form):
                others = [] if form in (Form.TUPLE, Form.YIELDED) else [UNKNOWN]
                return collection_of(merge([*map(self.value, elements), *others]))
            case Generic(owner, arguments):
                return ((Is.GENERIC, (self.value(owner), tuple([self.value(argument) for argument in arguments]))),)
            case Operation(left, operator, right):
                if operator in _EITHER_SIDE:
                    return merge([self.value(left), self.value(right)])
                if operator in ("[:]", "if"):
                    return self.value(left if operator == "[:]" else right)
                return DATA if operator in _GIVING_DATA else UNKNOWN
            case LocalClass(bases):
                classes = [atom for base in bases for atom in self.value(base)]
                return (*[(Is.SUBCLASS, node) for kind, node in classes if kind in CLASS_ATOMS], *OPEN)
            case Module(module):
                return ((Is.MODULE, self.stem),) if module == OWN_MODULE else self.values_of(self.follow(module))
        return UNKNOWN

    def _parameter(self, parameter: Parameter) -> Value:
        declared = described_by(self.value(parameter.annotation)) if parameter.annotation else UNKNOWN
        if parameter.stars:
            return collection_of(merge([declared, UNKNOWN]))
        if parameter.annotation or not (provider := self.provider_of(parameter)):
            return declared
        result = self.result_of(provider)
        if self.header(provider).flags & Flag.GENERATOR:
            return merge([payload if kind == Is.COLLECTION else OPEN for kind, payload in result])
        return result

    def provider_of(self, parameter: Parameter) -> str | None:
        """The function whose result a test runner passes. Parametrisation may pass something else."""
        for provider in self.extensions.providers if self.path in self.layout.test_files else ():
            if function := provider(self, parameter):
                return function
        return None

    def values_of(self, denoted: Value) -> Value:
        if len(denoted) == 1:
            ((kind, node),) = denoted
            return self.symbol_value(node) if kind == Is.SYMBOL else denoted
        return merge([self.values_of((atom,)) for atom in denoted]) or UNKNOWN

    def symbol_value(self, node: str) -> Value:
        header = self.header(node)
        kind = header.kind
        if kind == Kind.CLASS:
            return ((Is.CLASS, node),)
        if kind == Kind.FUNCTION and not header.flags & Flag.PROPERTY:
            return ((Is.FUNCTION, node),)
        return self.result_of(node)

    def result_of(self, node: str) -> Value:
        """What a variable holds or a function returns."""
        self._note(node)
        return _result(self._scopes.of(path_of(node)), self._modules.definition(node))

    def _attribute_value(self, holder: Atom, name: str) -> Value:
        kind, payload = holder
        if not Is.CLASS <= kind <= Is.SUPER:
            if kind == Is.MODULE or kind == Is.EXTERNAL:
                return self.values_of(self.attribute(holder, name))
            return (holder,) if kind == Is.DATA or kind == Is.UNKNOWN else OPEN
        members, header = self.lookup(holder, name), self.header
        if len(members) > 1:
            members = tuple([member for member in members if header(member).flags & Flag.ANNOTATED][:1]) or members
        if not members:
            return UNKNOWN
        if header(members[0]).kind == Kind.VARIABLE and self._is_enum(payload):
            return ((Is.EXACT, payload), *OPEN)
        return merge([self.symbol_value(member) for member in members]) or UNKNOWN

    def _is_enum(self, node: str) -> bool:
        external = self.hierarchy(node).external
        return bool(external) and any(base.endswith(("Enum", "Flag", "Choices")) for base in external)

    def _call(self, expression: int, call: Call) -> Value:
        callee = self.expressions[call.callee]
        known = self.extensions.results.get(self.last_name(call.callee)) if call.arguments else None
        if known and (result := known(self, expression)):
            return result
        if type(callee) is not Attribute:
            return merge([self.returned_by(atom) for atom in self.value(call.callee)]) or UNKNOWN
        holders = self.value(callee.owner)
        results = [self._collection_method(payload, callee.name) for kind, payload in holders if kind == Is.COLLECTION]
        result = merge(results or [self.returned_by(atom) for atom in self.value(call.callee)]) or UNKNOWN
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

    def returned_by(self, callee: Atom) -> Value:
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

    def _part_of(self, whole: Atom, tag: int) -> Value:
        kind, payload = whole
        if tag == Tag.TYPE_OF:
            return ((Is.SUBCLASS, payload),) if kind in INSTANCE_ATOMS else UNKNOWN
        if kind == Is.COLLECTION:
            elements: Value = payload
            return elements
        if kind in INSTANCE_ATOMS:
            if tag != Tag.ITEM and tag != Tag.ENTERED:
                iterators = self._special_result(whole, "__iter__", "__aiter__")
                return merge([inner if sort == Is.COLLECTION else UNKNOWN for sort, inner in iterators])
            return self._special_result(whole, *(("__getitem__",) if tag == Tag.ITEM else ("__enter__", "__aenter__")))
        if kind in CLASS_ATOMS and tag == Tag.ITEM:
            return (whole, *OPEN)
        return OPEN if kind in (Is.FOREIGN, Is.OPEN, Is.DATA) else UNKNOWN

    def ancestry(self, node: str) -> Ancestry:
        definition = self._modules.definition(node)
        bases, external = [], []
        given = [atom for atom in self.value(definition.value) if atom != (Is.EXTERNAL, "abc.ABCMeta")]
        for base in definition.bases:
            if type(made := self.expressions[base]) is Call:
                # A computed base, as from `with_metaclass(Meta, Base)`, most likely extends the classes it is given.
                arguments = list(map(self.value, made.arguments))
                if arguments and "metaclass" in self.last_name(made.callee):
                    given += arguments.pop(0)
                bases += [inner for value in arguments for kind, inner in value if kind == Is.CLASS and inner != node]
            for kind, payload in self.value(base) or UNKNOWN:
                if kind in CLASS_ATOMS and payload != node:
                    bases.append(payload)
                elif kind != Is.GENERIC:
                    external.append(payload if kind == Is.EXTERNAL else UNKNOWN_BASE)
        for parent in bases:
            self.hierarchy(parent)
        return Ancestry(bases, external, [payload for kind, payload in given if kind in CLASS_ATOMS], bool(given))


@query(Kind.FUNCTION, Kind.VARIABLE, Kind.ATTRIBUTE)
def _result(scope: Scope, definition: Definition) -> Value:
    result = scope.value(definition.value)
    if definition.flags & Flag.ANNOTATED:
        # A decorator may make something else of a plain result.
        is_wrapped = definition.decorators and not definition.flags & _BOUND_DIFFERENTLY
        return result + OPEN if is_wrapped and result == DATA else result
    return widened(result) if "." in definition.name or definition.decorators else result


@query(Kind.CLASS)
def _hierarchy(scope: Scope, definition: Definition) -> object:
    node = node_of(scope.path, definition.name)
    return scope.hierarchy(node), node in scope._classes.circular
