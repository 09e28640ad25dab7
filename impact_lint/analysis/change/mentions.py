"""Which code in a file spells a name, whatever that name resolves to."""

from collections.abc import Collection

from impact_lint.analysis.naming import last_part
from impact_lint.syntax.facts import FileFacts
from impact_lint.syntax.model import NAMED, Name, Text, parts_of


def definitions_spelling(facts: FileFacts, names: Collection[str], *, bare: bool = False) -> list[str]:
    """The definitions that have one of the names as a variable or, unless `bare`, after a dot or in a string."""
    spelling: set[int] = set()
    for position, found in enumerate(facts.expressions):
        if (
            (isinstance(found, NAMED) and (not bare or type(found) is Name) and found.name in names)
            or (type(found) is Text and not bare and last_part(found.value) in names)
            or (spelling and not spelling.isdisjoint(parts_of(found)))
        ):
            spelling.add(position)
    definitions = facts.definitions if spelling else ()
    return [name for name in definitions if any(site.expression in spelling for site in facts.bodies[name].sites)]
