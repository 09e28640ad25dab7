"""How much the evaluator takes at its word. Any variable, list or object may be changed by unseen code."""

from enum import IntEnum

from impact_lint.graph.nodes import name_of, path_of
from impact_lint.resolve.atoms import Atom, Is
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.model import Tag
from impact_lint.syntax.records import Flag

ANY_FIXTURE = "any fixture"
"""Among the things that a test may replace, when a hook parametrises it."""
_TRANSPARENT = ("staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache")


class Trust(IntEnum):
    FILE = 0
    """Literals, and the file's own constants. Edges can rest on this as it is."""
    TESTS = 1
    """Also other files' variables, small functions, fixtures and a test case's attributes, but nothing mutable.

    Edges can rest on this if they allow for a test that replaces one of those.
    """
    SET_UP = 2
    """Also lists, dictionaries and instances, and the order of a module's statements: what set-up code leaves."""


def may_read(trust: Trust, owner: Expr, holder: Atom) -> bool:
    """Whether an object's attributes are what its module or class gives them."""
    kind, node = holder
    if trust != Trust.TESTS or kind in (Is.MODULE, Is.CLASS):
        return trust != Trust.FILE and (kind == Is.MODULE or Is.CLASS <= kind <= Is.SUPER)
    if owner.record.tag not in (Tag.SELF, Tag.CLS, Tag.SUPER) or path_of(node) not in owner.scope.layout.test_files:
        return False
    return not any(flags & Flag.ASSIGNS for _, flags in owner.scope.hierarchy(node).reflecting)


def may_follow(trust: Trust, reader: Expr, variable: str) -> bool:
    """A field's value in its class is only a default."""
    if trust == Trust.FILE:
        return path_of(variable) == reader.scope.path
    return trust == Trust.SET_UP or not ("." in name_of(variable) and reader.scope.header(variable).flags & Flag.FIELD)


def may_enter(scope: Scope, function: str) -> bool:
    """Whether a call gives what the function's body returns, whatever its decorators do."""
    is_decorated = scope.header(function).flags & Flag.DECORATED
    return not is_decorated or all(one.name in _TRANSPARENT for one in declaration(scope, function).decorators)
