"""Groups of constants that are read in the innermost loops."""

from types import ModuleType
from typing import TypeVar, cast

Group = TypeVar("Group", bound=type)


def constants(group: Group) -> Group:
    """Makes a module of a class that only holds values. Python 3.11 reads a module's attributes ten times faster."""
    module = ModuleType(group.__name__, group.__doc__)
    vars(module).update({name: value for name, value in vars(group).items() if name.isupper()})
    return cast(Group, module)
