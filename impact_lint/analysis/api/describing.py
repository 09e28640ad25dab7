"""Reads the shapes of symbols from an index."""

import re
from collections.abc import Collection
from contextlib import suppress

from impact_lint.analysis.api.shapes import Export, Script, Shape, SymbolRole
from impact_lint.analysis.exports import bound_node
from impact_lint.analysis.naming import container_of, last_part, parent_of
from impact_lint.analysis.surface import kind_of, surface_of, visible_members
from impact_lint.graph.nodes import is_member, is_module, member_of, name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.source.regex import regex
from impact_lint.syntax.extract import UnparsableError, parse
from impact_lint.syntax.records import Definition, Flag, Kind
from impact_lint.syntax.signatures import Declaration, DeclaredParameter, Passing, Trait, read_declarations

_DOTTED_NAME = regex(r"[^\W\d]\w*(\.\w+)*").fullmatch
_ENUM_BASE = regex(r"(Enum|\bFlag|IntFlag|Choices)$").search
_KEYWORD_RECORDS = ("BaseModel", "BaseSettings")
_PLAIN_EXCEPTIONS = {"Exception", "KeyError", "LookupError", "RuntimeError", "TypeError", "ValueError"}
_MOST_ALIAS_STEPS = 8


class Describer:
    """A `Release` read from an index. Files that are equal in `twin`, the other version, are parsed only once."""

    def __init__(self, index: Index, modules: Collection[str] | None = None, twin: "Describer | None" = None) -> None:
        self.index = index
        self.surface = surface_of(index, modules)
        self._twin = twin
        self.files_read: set[str] = set()

    def declarations(self, path: str) -> dict[str, Declaration]:
        index, twin = self.index, self._twin
        self.files_read.add(path)
        if twin and twin.index.keys.get(path) == index.keys[path]:
            return twin.declarations(path)

        def read() -> dict[str, tuple[object, ...]]:
            with suppress(OSError, UnparsableError, RecursionError):
                if path not in index.problems:
                    declared = read_declarations(parse(index.source(path)))
                    return {name: declaration.to_plain() for name, declaration in declared.items()}
            return {}

        def load() -> dict[str, Declaration]:
            stored = index.cached(f"declarations {path}", index.keys[path], read)
            return {name: Declaration.from_plain(plain) for name, plain in stored.items()}

        return index.once(("declarations", path), load)

    def declaration(self, node: str) -> Declaration:
        return self.declarations(path_of(node)).get(name_of(node)) or Declaration()

    def exports_of(self, node: str) -> list[Export]:
        modules = self.index.layout.modules
        return [Export(modules[path], name, node) for path, name in self.surface.export_sites(node)]

    def scripts(self) -> list[Script]:
        return [
            Script(one.group, one.name, one.reference, one.folder, one.node or "") for one in self.surface.entry_points
        ]

    def version(self, path: str) -> str:
        """What the metadata states, or else the `__version__` of the package."""
        layout = self.index.layout
        distribution = layout.distribution_of(path)
        if distribution.version[:1].isdigit():
            return distribution.version
        top = layout.modules.get(path, distribution.name.replace("-", "_")).partition(".")[0]
        for file in filter(None, map(layout.file_of, layout.top_level(top, path))):
            for name in ("__version__", "VERSION", "__about__.__version__", "_version.__version__"):
                if found := re.match(r"""['"(]v?(\d+(?:(?:\.|, )\d+)+[\w.+-]*)""", self._meaning(node_of(file), name)):
                    return found[1].replace(", ", ".")
        return ""

    def shape(self, node: str) -> Shape | None:
        return self.index.once(("shape", node), lambda: self._shape(node))

    def _shape(self, node: str) -> Shape | None:
        index = self.index
        definition = index.definition(node)
        if definition is None:
            return None
        declared = self.declaration(node)
        owner = container_of(node)
        traits = {*declared.traits, *_flag_traits(definition)}
        if any(Trait.DEPRECATED in self.declaration(outer).traits for outer in (owner, node_of(path_of(node)))):
            traits.add(Trait.DEPRECATED)
        role = _role(definition)
        shape = Shape(node, index.dotted(node), role, tuple(sorted(traits)), None, declared.annotation)
        if role == SymbolRole.CLASS:
            return self._class(shape)
        if role in SymbolRole.CALLED:
            return shape._replace(parameters=self._called_with(node, definition), quoted=declared.quoted)
        if (
            role == SymbolRole.ATTRIBUTE
            and (value := self._enum_values(owner).get(last_part(definition.name))) is not None
        ):
            return shape._replace(role=SymbolRole.ENUM_MEMBER, value=value)
        return self._through_alias(shape)

    def _through_alias(self, shape: Shape) -> Shape:
        """An alias, `old_name = new_name`, has the shape of its target."""
        target = self.followed(shape.node)
        if target == shape.node or kind_of(self.index, target) not in (Kind.FUNCTION, Kind.CLASS):
            return shape
        aliased = self.shape(target)
        # A function that moves into or out of a class gains or loses a bound first argument.
        if aliased is None or (aliased.role in SymbolRole.CALLED and is_member(shape.node) != is_member(target)):
            return shape
        return aliased._replace(node=shape.node, symbol=shape.symbol)

    def followed(self, node: str) -> str:
        for _ in range(_MOST_ALIAS_STEPS):
            if kind_of(self.index, node) != Kind.VARIABLE:
                break
            target = self._named(node, self.declaration(node).value)
            if target is None:
                break
            node = target
        return node

    def _named(self, scope: str, text: str) -> str | None:
        """The symbol that a dotted name stands for where `scope` is defined."""
        if not _DOTTED_NAME(text) or text in ("None", "True", "False"):
            return None
        index, path = self.index, path_of(scope)
        sibling = node_of(path, f"{parent_of(name_of(scope))}.{text}")
        if sibling != scope and index.definition(sibling):
            return sibling
        if "." not in text:
            return bound_node(index, path, text)
        found = index.resolver.find(f"{index.layout.modules[path]}.{text}")
        return next((node for node in found if not is_module(node)), None)

    def _meaning(self, scope: str, text: str) -> str:
        """An expression, with a constant replaced by its value and any other name by its last part."""
        node = self._named(scope, text)
        if node is not None:
            node = self.followed(node)
            is_enum_member = bool(self._enum_values(container_of(node)))
            text = (not is_enum_member and self.declaration(node).value) or name_of(node)
        return last_part(text) if _DOTTED_NAME(text) else text

    def _resolved(self, scope: str, parameters: Collection[DeclaredParameter]) -> tuple[DeclaredParameter, ...]:
        return tuple(entry._replace(meaning=self._meaning(scope, entry.default)) for entry in parameters)

    def _called_with(self, node: str, definition: Definition) -> tuple[DeclaredParameter, ...] | None:
        parameters = self.declaration(node).parameters
        if parameters is None:
            return None
        is_bound = _role(definition) in (SymbolRole.METHOD, SymbolRole.CLASS_METHOD)
        skipped = is_bound and bool(parameters) and parameters[0].passing in (Passing.POSITIONAL, Passing.EITHER)
        return self._resolved(node, parameters[skipped:])

    def _class(self, shape: Shape) -> Shape:
        classes, node = self.index.resolver.classes, shape.node
        visible = visible_members(self.index, node)
        return shape._replace(
            parameters=self._constructor(node),
            bases=(*(base for base in classes.mro(node) if base != node), *sorted(classes.external_bases(node))),
            members=dict(sorted(visible.items())),
            hidden={name: member for name, member in classes.members(node).items() if name not in visible},
            order=tuple(self._enum_values(node)),
        )

    def _constructor(self, node: str) -> tuple[DeclaredParameter, ...] | None:
        lineage = self.index.resolver.classes.mro(node)
        foreign = set(map(last_part, self.index.resolver.classes.external_bases(node)))
        for at, ancestor in enumerate(lineage):
            init, new = member_of(ancestor, "__init__"), member_of(ancestor, "__new__")
            if Trait.RECORD in self.declaration(ancestor).traits and not self.index.definition(init):
                return self._fields([base for base in lineage[at:] if Trait.RECORD in self.declaration(base).traits])
            for method in (init, new):
                if definition := self.index.definition(method):
                    return self._called_with(method, definition)
        if "NamedTuple" in foreign:
            return self._fields(lineage[-1:])
        if foreign.intersection(_KEYWORD_RECORDS):
            fields = (field for field in self._fields(lineage) if field.name[0] != "_" and field.name != "model_config")
            return tuple(field._replace(passing=Passing.KEYWORD) for field in fields)
        if foreign and foreign <= _PLAIN_EXCEPTIONS:
            return (DeclaredParameter("args", Passing.REST),)
        return None if foreign else ()

    def _fields(self, lineage: Collection[str]) -> tuple[DeclaredParameter, ...]:
        fields: dict[str, DeclaredParameter] = {}
        for owner in reversed(list(lineage)):
            own = self._resolved(owner, self.declaration(owner).parameters or ())
            fields |= {field.name: field for field in own}
        return tuple(sorted(fields.values(), key=lambda field: field.passing == Passing.KEYWORD))

    def _enum_values(self, node: str) -> dict[str, str]:
        """Empty unless the node is an enum."""
        return self.index.once(("enum values", node), lambda: self._read_enum(node))

    def _read_enum(self, node: str) -> dict[str, str]:
        bases = self.index.resolver.classes.external_bases(node) if kind_of(self.index, node) == Kind.CLASS else ()
        if not any(map(_ENUM_BASE, bases)):
            return {}
        values: dict[str, str] = {}
        for qualified, declared in self.declarations(path_of(node)).items():
            owner, _, name = qualified.rpartition(".")
            is_member_name = owner == name_of(node) and name[0] != "_"
            if is_member_name and kind_of(self.index, member_of(node, name)) == Kind.VARIABLE:
                values[name] = _enum_value(declared.value, list(values.values()), bases)
        return values


def _enum_value(text: str, earlier: list[str], bases: Collection[str]) -> str:
    """Empty where it is computed, so that only values that are known get compared."""
    if last_part(text) != "auto()":
        return text if re.fullmatch(r"-?\d+|'[^']*'", text) else ""
    counts = all(last_part(base) in ("Enum", "IntEnum") for base in bases)
    previous = earlier[-1] if earlier else "0"
    return str(int(previous) + 1) if counts and previous.isdecimal() else ""


def _role(definition: Definition) -> str:
    is_in_class = "." in definition.name
    if definition.kind == Kind.CLASS:
        return SymbolRole.CLASS
    if definition.kind != Kind.FUNCTION:
        return SymbolRole.ATTRIBUTE if is_in_class else SymbolRole.VARIABLE
    if not is_in_class:
        return SymbolRole.FUNCTION
    roles = {
        Flag.PROPERTY: SymbolRole.PROPERTY,
        Flag.STATIC: SymbolRole.STATIC_METHOD,
        Flag.CLASS_METHOD: SymbolRole.CLASS_METHOD,
    }
    return next((role for flag, role in roles.items() if definition.flags & flag), SymbolRole.METHOD)


def _flag_traits(definition: Definition) -> list[str]:
    flags = definition.flags
    if flags & Flag.CONTEXT_MANAGER:
        flags &= ~Flag.GENERATOR
    traits = {
        Flag.ASYNC: Trait.ASYNC,
        Flag.GENERATOR: Trait.GENERATOR,
        Flag.ABSTRACT: Trait.ABSTRACT,
        Flag.CALLS_SUPER: Trait.OVERRIDE,
    }
    found = [trait for flag, trait in traits.items() if flags & flag]
    return [*found, Trait.SET_ON_SELF] if definition.kind == Kind.ATTRIBUTE else found
