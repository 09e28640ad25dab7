"""The parts of a change, as the answers show them."""

from dataclasses import dataclass, field
from typing import Final


class Category:
    COSMETIC: Final = "cosmetic"
    MOVED: Final = "moved"
    RENAMED: Final = "renamed"
    LOGIC: Final = "logic"
    SIGNATURE: Final = "signature"
    ADDED: Final = "added"
    REMOVED: Final = "removed"


class Status:
    ADDED: Final = "added"
    MODIFIED: Final = "modified"
    MOVED: Final = "moved"
    REMOVED: Final = "removed"


class Affects:
    NOTHING: Final = "nothing"
    CODE: Final = "code"
    EVERYTHING: Final = "everything"


@dataclass(frozen=True)
class Change:
    symbol: str
    category: str
    kind: str
    path: str
    line: int
    """In the old version for what is removed."""
    previous: str = ""
    """The former name of what is moved or renamed."""
    detail: str = ""
    _node: str = ""
    """Empty for what is removed."""
    _old_node: str = ""
    """Empty for what is added."""

    @property
    def node(self) -> str:
        return self._node

    @property
    def old_node(self) -> str:
        return self._old_node


@dataclass(frozen=True)
class FileChange:
    path: str
    status: str
    affects: str
    reason: str
    previous: str = ""
    _has_no_changed_symbol: bool = False

    @property
    def is_unexplained(self) -> bool:
        """Whether the list of changed symbols does not show the file's effect."""
        return self._has_no_changed_symbol or self.affects == Affects.EVERYTHING or not self.path.endswith(".py")


@dataclass
class Seeds:
    """Where the search for affected tests starts. A module's node stands for every test that imports it."""

    new: set[str] = field(default_factory=set)
    old: set[str] = field(default_factory=set)
    """Nodes of the old index, for code that is gone."""
    loaded: set[str] = field(default_factory=set)
    """Files with changed code that runs at import: at least one test must import each."""
    doctests: set[str] = field(default_factory=set)
    """The ids of changed doctests, which the index does not list."""
