"""The records of a file's symbols and imports."""

from typing import Final, NamedTuple

from impact_lint.syntax.constants import constants

UNKNOWN: Final = 0
"""This and the next three are the first positions in every table of expressions."""
NOTHING: Final = 1
"""No value at all, as before a first assignment."""
NONE: Final = 2
DATA: Final = 3
"""An instance of a builtin type that holds no project object."""

HOLE: Final = "*"
"""Stands in a string for a part that is only known at run time."""
OWN_MODULE: Final = "\1"
OWN_PACKAGE: Final = "\2"
LOCALS: Final = ".<locals>."
"""Parts the name of a nested function from that of the symbol around it."""
MAIN: Final = "<main>"
"""The name of the code under `if __name__ == "__main__"`."""


@constants
class Role:
    """What a site does with its expression."""

    VALUE: Final = 0
    DISCARDED: Final = 1  # It is a statement by itself.
    STORE: Final = 2  # An attribute is assigned.
    TYPE: Final = 3  # As a base class, or in isinstance or except: no instance is made.
    ANNOTATION: Final = 4
    QUOTED: Final = 5  # In a template inside a string: it may run, and makes no certain consumer.
    EXAMPLE: Final = 6  # In a doctest of the docstring, which the symbol itself does not run.
    SEGMENT: Final = 7  # As a part of a longer path, so that a folder is not read as a whole.
    WRITE: Final = 8  # Assigned or mutated by a function, which it outlives.
    IMPORT_PATH: Final = 9  # Put on `sys.path`.
    AWAITED: Final = 10
    DECORATES: Final = 11  # The call of a decorator on its function.
    COUNT: Final = 16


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
    DECORATED: Final = 1 << 23
    OPAQUE: Final = 1 << 24  # A module of which some or all was not read.
    RAISES: Final = 1 << 25

    ANY_REFLECTION: Final = REFLECTS | REFLECTS_PRIVATELY | ASSIGNS
    DECLARATION: Final = ABSTRACT | UNIMPLEMENTED  # Either: an override is what runs.


class Definition(NamedTuple):
    """A symbol. Several statements that bind one name (branches, overloads, setters) make one."""

    name: str
    """Qualified within the file, as `__qualname__` is; empty for the module's own code."""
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
    assigned: tuple[tuple[int, int, bool], ...]
    """Each value that a variable is given, with its line and whether an import is certain to run that."""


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
    name_line: int = 0
