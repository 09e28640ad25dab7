"""Renders messages in which backticks mark names and paths."""

from impact_lint.report.document import Code
from impact_lint.source.regex import regex

_MARKED = regex(r"`((?:(?<= )`\w[^`]*`|`(?=\w)|[^`])*?)`(?!\w)")


def with_code(text: str) -> list[str]:
    """The sentence's pieces, with the marked ones as code. Backticks inside a path are kept."""
    return [Code(piece) if position % 2 else piece for position, piece in enumerate(_MARKED.split(text))]
