"""A symbol as its users see it: plain data that an index and a snapshot can both supply."""

from typing import Final, NamedTuple, Protocol

from impact_lint.syntax.signatures import DeclaredParameter


class SymbolRole:
    FUNCTION: Final = "function"
    METHOD: Final = "method"
    CLASS_METHOD: Final = "class method"
    STATIC_METHOD: Final = "static method"
    PROPERTY: Final = "property"
    CLASS: Final = "class"
    VARIABLE: Final = "variable"
    ATTRIBUTE: Final = "attribute"
    ENUM_MEMBER: Final = "enum member"

    CALLED: Final = (FUNCTION, METHOD, CLASS_METHOD, STATIC_METHOD)
    STORED: Final = (VARIABLE, ATTRIBUTE, ENUM_MEMBER)


class Shape(NamedTuple):
    node: str
    symbol: str
    role: str
    traits: tuple[str, ...] = ()
    parameters: tuple[DeclaredParameter, ...] | None = None
    """What a caller passes, so without `self`; for a class, to its constructor. None when unknown."""
    annotation: str = ""
    value: str = ""
    """The value of an enum member."""
    quoted: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    """All ancestors: the project's as nodes, others as dotted names."""
    members: dict[str, str] = {}  # noqa: RUF012  (never changed)
    """The node of each visible member, inherited ones too."""
    order: tuple[str, ...] = ()
    """An enum's members."""
    hidden: dict[str, str] = {}  # noqa: RUF012
    """The other members. Snapshots leave them out."""


class Export(NamedTuple):
    """A name that users import from a module."""

    module: str
    name: str
    node: str
    """Empty for a submodule, and for an object from outside the project."""

    @property
    def dotted(self) -> str:
        return f"{self.module}.{self.name}"


class Script(NamedTuple):
    """An entry point."""

    group: str
    name: str
    reference: str
    folder: str
    node: str
    """Empty when the reference leads nowhere."""


class Release(Protocol):
    """The earlier side of a comparison."""

    def shape(self, node: str) -> Shape | None: ...

    def exports_of(self, node: str) -> list[Export]:
        """The public names of a module-level symbol."""

    def scripts(self) -> list[Script]: ...

    def version(self, path: str) -> str:
        """Of the distribution that holds a file; empty when unknown."""
