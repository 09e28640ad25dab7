"""Helpers for telling a framework's calls from their namesakes."""

from collections.abc import Collection

from impact_lint.graph.nodes import path_of
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.model import Collection as Listed
from impact_lint.syntax.model import Form
from impact_lint.syntax.records import HOLE, Flag


def is_namesake(callee: Expr, packages: Collection[str]) -> bool:
    """Whether the project's own code is called, and not a framework's or an override that hands on to it."""
    return any(
        Is.FUNCTION <= kind <= Is.INSTANCE
        and callee.scope.layout.modules[path_of(node)].partition(".")[0] not in packages
        and not callee.scope.header(node).flags & Flag.CALLS_SUPER
        for kind, node in callee.inferred
    )


def comes_from(call: Expr, packages: Collection[str]) -> bool:
    """Whether the callee is surely a framework's. A namesake may wrap it, so it gets the general rule as well."""
    origins = call.receiver.packages | call.callee.packages
    return not origins.isdisjoint(packages) and not is_namesake(call.callee, packages)


def listed_texts(listed: Expr) -> list[str] | None:
    """The strings of a list or tuple that is written out in full; None for anything else."""
    if type(listed.record) is not Listed or listed.record.form not in (Form.LIST, Form.TUPLE):
        return None
    texts = [text_of(entry) or HOLE for entry in listed.entries]
    return None if any(HOLE in text for text in texts) else texts
