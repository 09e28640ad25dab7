"""Code inside strings: format fields, doctests and scripts."""

import re
from collections.abc import Container

from impact_lint.source.regex import regex
from impact_lint.syntax.builder import FactsBuilder
from impact_lint.syntax.model import Attribute, Name
from impact_lint.syntax.records import UNKNOWN, Role

_FIELD_PATH = regex(r"\{\w*((?:\.\w+)+)[!:}\[]")
_FROM_IMPORT = regex(r"\bfrom ([\w.]+) import (\([^)]*|[\w, ]+)")
_DOTTED = regex(r"\w+(?:\.\w+)+")
_EXAMPLE = regex(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.MULTILINE)
_CALLED_OR_ATTRIBUTE = regex(r"\b(\w+)\(|\.(\w+)")
_NAME = regex(r"(?<![\w.])\w+")
attributes_in = re.compile(r"\.(\w+)").findall


def use_format_fields(builder: FactsBuilder, text: str, line: int) -> None:
    """`"{user.name}"` reads `name` when it is formatted."""
    for path in _FIELD_PATH.findall(text):
        for name in attributes_in(path):
            builder.use(builder.intern(Attribute(UNKNOWN, name)), line, Role.QUOTED)


def use_own_names(builder: FactsBuilder, text: str, line: int, defined: Container[str]) -> None:
    """A string with brackets may be code that is compiled later, and that calls what the file defines."""
    for called, attribute in _CALLED_OR_ATTRIBUTE.findall(text):
        if (name := called or attribute) in defined:
            builder.use(builder.text(name), line)


def use_examples(builder: FactsBuilder, docstring: str, line: int) -> None:
    """A doctest sees the names of its module."""
    script = "\n".join(_EXAMPLE.findall(docstring))
    named = [*(Attribute(UNKNOWN, name) for name in attributes_in(script)), *map(Name, _NAME.findall(script))]
    for expression in (*map(builder.text, dotted_names_in(script)), *map(builder.intern, named)):
        builder.use(expression, line, Role.EXAMPLE)


def dotted_names_in(script: str) -> list[str]:
    """Those that Python source spells or imports."""
    names = _DOTTED.findall(_FROM_IMPORT.sub("", script))
    for module, listed in _FROM_IMPORT.findall(script):
        names += [f"{module}.{name}" for name in listed.replace(",", " ").lstrip("(").split()]
    return names
