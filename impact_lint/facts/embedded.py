"""Code inside strings: format fields, command lines and the scripts that a subprocess is given."""

import re

from impact_lint.facts.builder import FactsBuilder
from impact_lint.facts.records import UNKNOWN, Op, Use

LAUNCHERS = frozenset({"subprocess", "runpy", "pexpect"})
"""A file that imports one of these may start a program with any of its strings."""
_FIELD_PATH = re.compile(r"\{\w*((?:\.\w+)+)[!:}\[]")
_PROGRAM = re.compile(r"^[\w-]+(?= )|(?<=-m )[\w.]+|[\w./*-]+\.py\b")
_FROM_IMPORT = re.compile(r"\bfrom ([\w.]+) import (\([^)]*|[\w, ]+)")
_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_ATTRIBUTE = re.compile(r"\.(\w+)")


def use_format_fields(builder: FactsBuilder, text: str, line: int) -> None:
    """`"{user.name}"` reads `name` when it is formatted."""
    for path in _FIELD_PATH.findall(text):
        _use_attributes(builder, path, line)


def use_command(builder: FactsBuilder, text: str, line: int) -> None:
    """The programs that a command line names, and what a script for `python -c` imports."""
    names = _PROGRAM.findall(text)
    if "import " in text:
        names += _DOTTED.findall(text)
        for module, listed in _FROM_IMPORT.findall(text):
            names += [f"{module}.{name}" for name in listed.replace(",", " ").lstrip("(").split()]
        _use_attributes(builder, text, line)
    for name in names:
        builder.use(builder.text(name), line, Use.QUOTED)


def _use_attributes(builder: FactsBuilder, text: str, line: int) -> None:
    for name in _ATTRIBUTE.findall(text):
        builder.use(builder.intern((Op.ATTRIBUTE, UNKNOWN, name)), line, Use.QUOTED)
