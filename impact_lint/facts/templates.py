"""Facts of a Django or Jinja template: the names and strings inside its tags."""

import re

from impact_lint.facts.builder import FactsBuilder
from impact_lint.facts.records import UNKNOWN, FileFacts, Op

_TAG = re.compile(r"\{[{%]([^\n]{0,2000}?|[^{}]{0,2000}?)[%}]\}")
_TOKEN = re.compile(r"""["']([\w./:-]+)["']|"[^"]*"|'[^']*'|([^\W\d]\w*)""")


def read_template(text: str) -> FileFacts:
    """A word may be a tag, a filter or an attribute of anything, so each is an attribute of an unknown object."""
    builder = FactsBuilder()
    line, position = 1, 0
    for tag in _TAG.finditer(text):
        line += text.count("\n", position, tag.start())
        position = tag.start()
        for string, word in _TOKEN.findall(tag[1]):
            if string or word:
                builder.use(builder.intern((Op.TEXT, string) if string else (Op.ATTRIBUTE, UNKNOWN, word)), line)
    return builder.finish(text.count("\n"))
