"""Facts of a Django or Jinja template: the names and strings inside its tags."""

import re

from impact_lint.syntax.builder import FactsBuilder
from impact_lint.syntax.records import UNKNOWN, FileFacts, Op, Use

_TAG = re.compile(r"\{[{%]([^\n]{0,2000}?|[^{}]{0,2000}?)[%}]\}")
_TOKEN = re.compile(r"""["']([\w./:#-]+)["']|"[^"]*"|'[^']*'|([^\W\d]\w*)""")


def read_template(text: str) -> FileFacts:
    builder = FactsBuilder()
    use_tags(builder, text, 1, Use.VALUE)
    return builder.finish(text.count("\n"))


def use_tags(builder: FactsBuilder, text: str, line: int, how: int) -> None:
    """A word may be a tag, a filter or an attribute of anything, so each is an attribute of an unknown object."""
    position = 0
    for tag in _TAG.finditer(text):
        line += text.count("\n", position, tag.start())
        position = tag.start()
        for string, word in _TOKEN.findall(tag[1]):
            if string or word:
                named = builder.intern((Op.TEXT, string) if string else (Op.ATTRIBUTE, UNKNOWN, word))
                builder.use(named, line, how)
