"""Code inside strings: format fields, doctests, command lines and the scripts that a subprocess is given."""

import re
from collections.abc import Container

from impact_lint.syntax.builder import FactsBuilder
from impact_lint.syntax.records import UNKNOWN, Op, Use

LAUNCHERS = frozenset({"subprocess", "runpy", "pexpect"})
"""A file that imports one of these may start a program with any of its strings."""
_FIELD_PATH = re.compile(r"\{\w*((?:\.\w+)+)[!:}\[]")
_PROGRAM = re.compile(r"^[a-z][\w-]*(?= )|(?<=-m )[\w.]+|(?<![\w-])[\w-]+\.py\b")
_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from [\w.]+ )?import ", re.MULTILINE)
_FROM_IMPORT = re.compile(r"\bfrom ([\w.]+) import (\([^)]*|[\w, ]+)")
_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_EXAMPLE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.MULTILINE)
_CALLED_OR_ATTRIBUTE = re.compile(r"\b(\w+)\(|\.(\w+)")
_NAME = re.compile(r"(?<![\w.])\w+")
_ATTRIBUTE = re.compile(r"\.(\w+)")


def use_format_fields(builder: FactsBuilder, text: str, line: int) -> None:
    """`"{user.name}"` reads `name` when it is formatted."""
    for path in _FIELD_PATH.findall(text):
        _use_attributes(builder, path, line, Use.QUOTED)


def use_command(builder: FactsBuilder, text: str, line: int) -> None:
    """The programs that a command line names, and what a script for `python -c` imports."""
    for program in _PROGRAM.findall(text):
        builder.use(builder.intern((Op.PROGRAM, program)), line)
    if _IMPORT.search(text):
        _use_script(builder, text, line, Use.QUOTED)


def use_own_names(builder: FactsBuilder, text: str, line: int, defined: Container[str]) -> None:
    """A string with brackets may be code that is compiled later, and that calls what the file defines."""
    for called, attribute in _CALLED_OR_ATTRIBUTE.findall(text):
        if (name := called or attribute) in defined:
            builder.use(builder.text(name), line)


def use_examples(builder: FactsBuilder, docstring: str, line: int) -> None:
    """A doctest sees the names of its module."""
    script = "\n".join(_EXAMPLE.findall(docstring))
    _use_script(builder, script, line, Use.EXAMPLE)
    for name in _NAME.findall(script):
        builder.use(builder.intern((Op.GLOBAL, name)), line, Use.EXAMPLE)


def _use_script(builder: FactsBuilder, script: str, line: int, how: int) -> None:
    names = _DOTTED.findall(_FROM_IMPORT.sub("", script))
    for module, listed in _FROM_IMPORT.findall(script):
        names += [f"{module}.{name}" for name in listed.replace(",", " ").lstrip("(").split()]
    for name in names:
        builder.use(builder.text(name), line, how)
    _use_attributes(builder, script, line, how)


def _use_attributes(builder: FactsBuilder, text: str, line: int, how: int) -> None:
    for name in _ATTRIBUTE.findall(text):
        builder.use(builder.intern((Op.ATTRIBUTE, UNKNOWN, name)), line, how)
