"""Facts of a Django or Jinja template: the names and strings inside its tags."""

from impact_lint.source.regex import regex
from impact_lint.syntax.builder import FactsBuilder, PlainFacts
from impact_lint.syntax.model import Attribute, Text
from impact_lint.syntax.records import UNKNOWN, Role

_TAG = regex(r"\{[{%]([^\n]{0,2000}?|[^{}]{0,2000}?)[%}]\}")
_TOKEN = regex(r"""["']([\w./:#-]+)["']|"[^"]*"|'[^']*'|([^\W\d]\w*)""")


def read_template(text: str) -> PlainFacts:
    builder = FactsBuilder()
    use_tags(builder, text, 1, Role.VALUE)
    return builder.finish(text.count("\n"))


def use_tags(builder: FactsBuilder, text: str, line: int, role: int) -> None:
    """A word may be a tag, a filter or an attribute of anything, so each is an attribute of an unknown object."""
    position = 0
    for tag in _TAG.finditer(text):
        line += text.count("\n", position, tag.start())
        position = tag.start()
        for string, word in _TOKEN.findall(tag[1]):
            if string or word:
                named = builder.intern(Text(string) if string else Attribute(UNKNOWN, word))
                builder.use(named, line, role)
