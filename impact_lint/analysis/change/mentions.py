"""Which code in a file spells a name, whatever that name resolves to."""

from collections.abc import Collection

from impact_lint.analysis.naming import last_part
from impact_lint.syntax.records import FileFacts, Op, Use

_ENDS_IN_NAME = (Op.GLOBAL, Op.ATTRIBUTE, Op.IMPORT)
_STARTS_WITH_OPERAND = (
    Op.ATTRIBUTE, Op.CALL, Op.TYPED, Op.GENERIC, Op.ITEM, Op.ELEMENT, Op.ENTERED, Op.OPERATOR, Op.TYPE_OF, Op.DYNAMIC,
)  # fmt: skip


def definitions_spelling(facts: FileFacts, names: Collection[str], *, bare: bool = False) -> list[str]:
    """The definitions that have one of the names as a variable or, unless `bare`, after a dot or in a string."""
    spelling: set[int] = set()
    for position, expression in enumerate(facts.expressions):
        op = expression[0]
        if (
            ((op == Op.GLOBAL if bare else op in _ENDS_IN_NAME) and expression[-1] in names)
            or (op == Op.TEXT and not bare and last_part(expression[1]) in names)
            or (op in _STARTS_WITH_OPERAND and expression[1] in spelling)
        ):
            spelling.add(position)
    definitions = facts.definitions.values() if spelling else ()
    return [found.name for found in definitions if any(use // Use.COUNT in spelling for use in found.uses)]
