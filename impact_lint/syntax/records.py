"""The records that describe one file.

Expressions are kept as far as they bear on what a name refers to. Each distinct one stands once in
the file's table, as a tuple that starts with an `Op`, and is referred to by its position there.
"""

from typing import Any, Final, NamedTuple

from impact_lint.syntax.constants import constants

Expression = tuple[Any, ...]

UNKNOWN: Final = 0
NOTHING: Final = 1
"""`None`, or a branch that yields no value."""
DATA: Final = 2
"""An instance of a builtin type that holds no project object."""

HOLE: Final = "*"
"""Stands in a string for a part that is only known at run time."""
OWN_MODULE: Final = "\1"
OWN_PACKAGE: Final = "\2"
MAIN: Final = "<main>"
"""The name of the code under `if __name__ == "__main__"`."""


@constants
class Op:
    """Plain integers, because the cache holds no enum members and the linker compares millions."""

    CONSTANT: Final = 0
    GLOBAL: Final = 1  # name
    ATTRIBUTE: Final = 2  # object, name
    CALL: Final = 3  # callee, arguments, (keyword, argument) pairs; arguments only where they were asked for
    TEXT: Final = 4  # a string with no white space, perhaps with holes
    SELF: Final = 5  # class
    CLS: Final = 6  # class
    SUPER: Final = 7  # class
    CLASS: Final = 8  # class, for a name of its own body
    IMPORT: Final = 9  # level, module, name or ""
    TYPED: Final = 10  # annotation: any value that it describes
    GENERIC: Final = 11  # annotation, arguments
    UNION: Final = 12  # alternatives
    COLLECTION: Final = 13  # elements
    ITEM: Final = 14  # subscripted object
    ELEMENT: Final = 15  # iterated object
    ENTERED: Final = 16  # context manager
    OPERATOR: Final = 17  # operand, special method
    TYPE_OF: Final = 18  # object
    DYNAMIC: Final = 19  # object, pattern of the attribute's name
    PARAMETER: Final = 20  # function, name: what pytest may fill with a fixture
    LOCAL_CLASS: Final = 21  # bases
    FLAG: Final = 22  # True or False
    HANDED: Final = 23  # callee, argument: an instance that is made here and passed on
    SETTING: Final = 24  # upper-case key of a dictionary, the dotted strings that it holds
    MODULE: Final = 25  # dotted name, or `OWN_MODULE`: an entry of `sys.modules`
    PROGRAM: Final = 26  # a command, module or script that a command line names
    PATH: Final = 27  # base, segments, and the same expression read as any other
    LISTING: Final = 28  # path: the files that match it are listed
    IMPORT_PATH: Final = 29  # path: it is put on `sys.path`
    EFFECT: Final = 30  # object: a method of it is called for no result


@constants
class Use:
    """How an expression is used. A key of `Definition.uses` is `expression * Use.COUNT + use`."""

    VALUE: Final = 0
    TYPE: Final = 1  # As a base class, or in isinstance or except: no instance is made.
    ANNOTATION: Final = 2
    PATCH: Final = 3  # Replaced by a mock, and so not run.
    QUOTED: Final = 4  # In a template inside a string: it may run, and makes no certain consumer.
    EXAMPLE: Final = 5  # In a doctest of the docstring, which the symbol itself does not run.
    SEGMENT: Final = 6  # As a part of a longer path, so that a folder is not read as a whole.
    WRITE: Final = 7  # Assigned or mutated by a function, which it outlives.
    COUNT: Final = 8


@constants
class Kind:
    MODULE: Final = "module"
    CLASS: Final = "class"
    FUNCTION: Final = "function"
    VARIABLE: Final = "variable"
    ATTRIBUTE: Final = "attribute"  # Set on `self` and not in the class body.
    STATEMENT: Final = "statement"  # Module-level code that binds no name.


@constants
class Flag:
    ASYNC: Final = 1
    GENERATOR: Final = 1 << 1
    DOCUMENTED: Final = 1 << 2
    ABSTRACT: Final = 1 << 3
    STUB: Final = 1 << 4  # The body is only `...`, `pass` or `raise NotImplementedError`.
    PROPERTY: Final = 1 << 5
    STATIC: Final = 1 << 6
    CLASS_METHOD: Final = 1 << 7
    ANNOTATED: Final = 1 << 8  # `value` comes from an annotation.
    COMPUTED: Final = 1 << 9  # A variable whose value calls something at import.
    CALLS_SUPER: Final = 1 << 10  # It calls the method that it overrides.
    WRAPS: Final = 1 << 11  # A nested function calls one of its parameters.
    REFLECTS: Final = 1 << 12  # It reads an attribute of `self` by a computed name.
    CONTEXT_MANAGER: Final = 1 << 13
    KEEPS: Final = 1 << 14  # It stores or marks one of its parameters.
    FIELD: Final = 1 << 15  # A class variable with an annotation.
    OVERLOAD: Final = 1 << 16  # Only overload stubs were seen.
    UNIMPLEMENTED: Final = 1 << 17  # A stub that raises NotImplementedError.
    BARE: Final = 1 << 18  # An annotation with no value, which hides nothing that a base class defines.
    INSPECTS: Final = 1 << 19  # It reads an attribute of a parameter by a computed name.
    REFLECTS_PRIVATELY: Final = 1 << 20  # As REFLECTS, with an underscore before the computed name.
    ASSIGNS: Final = 1 << 21  # It sets an attribute of `self` by a computed name.
    PICKS: Final = 1 << 22  # It reads an attribute by a name that is largely known, as a visitor does.
    PATH: Final = 1 << 23  # A variable that was given a path.
    OPAQUE: Final = 1 << 24  # A module of which some or all was not read.

    ANY_REFLECTION: Final = REFLECTS | REFLECTS_PRIVATELY | ASSIGNS
    DECLARATION: Final = ABSTRACT | UNIMPLEMENTED  # Either: an override is what runs.


class Definition(NamedTuple):
    """A symbol. Several statements that bind one name (branches, overloads, setters) make one."""

    name: str
    """Qualified within the file; empty for the module's own code."""
    kind: str
    line: int
    spans: tuple[tuple[int, int], ...]
    """First and last line of each statement, decorators included."""
    flags: int
    value: int
    """What a variable holds, a function returns, or a class has as its metaclass."""
    bases: tuple[int, ...]
    decorators: tuple[int, ...]
    parameters: tuple[str, ...]
    """Those with no default."""
    stores: tuple[int, ...]
    """The objects outside it that it writes into."""
    branches: int
    uses: dict[int, int]
    """The first line of each use."""
    calls: list[tuple[int, int]]
    """The calls whose arguments were kept, each with its line."""
    eager: list[int]
    """The calls that run at import."""


class Symbol(NamedTuple):
    """What most questions ask of a definition. A file's symbols take a tenth of the memory of its facts."""

    name: str
    kind: str
    line: int
    flags: int
    branches: int
    use_count: int


class Import(NamedTuple):
    owner: str
    line: int
    level: int
    module: str
    name: str
    """Empty for `import module`."""
    alias: str
    """Empty without `as`."""
    type_checking: bool
    is_optional: bool
    """Whether the file may do without it: it stands in a `try`, or under a condition of the module."""


class FileFacts(NamedTuple):
    definitions: dict[str, Definition]
    expressions: list[Expression]
    imports: list[Import]
    imported: dict[str, tuple[int, ...]]
    """The module-level names that imports bind."""
    star_imports: tuple[int, ...]
    exports: tuple[str, ...] | None
    """`__all__`, with a `HOLE` entry when part of it is computed."""
    line_count: int
    problem: str
    """Why the file could not be parsed. Its facts are then a cautious reading of its words."""

    def symbol_columns(self) -> list[tuple[Any, ...]]:
        """For each field of `Symbol`, its value for every definition."""
        columns = dict(zip(Definition._fields, zip(*self.definitions.values(), strict=True), strict=True))
        columns["use_count"] = tuple(map(len, columns["uses"]))
        return [columns[field] for field in Symbol._fields]

    def to_plain(self) -> tuple[Any, ...]:
        return list(map(tuple, self.definitions.values())), self[1], list(map(tuple, self.imports)), *self[3:]

    @staticmethod
    def from_plain(plain: tuple[Any, ...]) -> "FileFacts":
        make = tuple.__new__
        definitions = {row[0]: make(Definition, row) for row in plain[0]}
        return FileFacts(definitions, plain[1], [make(Import, row) for row in plain[2]], *plain[3:])
