"""A cautious reading of a file that does not parse: it uses whatever it names."""

import re
from collections.abc import Iterator

from impact_lint.source.regex import regex
from impact_lint.syntax.builder import FactsBuilder, PlainFacts
from impact_lint.syntax.model import Attribute, Call, Dynamic, Imported, Name
from impact_lint.syntax.records import HOLE, UNKNOWN, Flag, Import, Kind

_IMPORT = regex(r"^[ \t]*(?:lazy +)?(?:from +(\.*)([\w.]*) +import *(\([^()]*\)|.*)|import +(.*))", re.M)
_IMPORTED_NAME = regex(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")
_DEFINITION = regex(r"^(?:(?:async +)?def +|class +|type +|(?=\w+ *(?::.*)?=))([^\W\d]\w*)", re.M)
_DOTTED_NAME = regex(r"\.?[^\W\d]\w*(?:\.[^\W\d]\w*){0,8}")


def imports_in(text: str) -> Iterator[Import]:
    for line, found in with_lines(_IMPORT, text):
        dots, module, names, modules = found.groups(default="")
        for name, alias in _IMPORTED_NAME.findall(re.sub("[#;].*", "", names or modules)):
            source = (0, str(name), "") if modules else (len(dots), str(module), str(name))
            yield Import("", line, *source, alias, type_checking=False, is_optional=True)


def salvage(text: str, problem: str, most: int | None = None) -> PlainFacts:
    """Every definition is a variable of unknown value, and the module's own code has all the uses.

    With `most`, only the imports are read past that many characters, and the file may use all that it imports.
    """
    builder, line_count = FactsBuilder(), text.count("\n")
    for entry in imports_in(text):
        name, meaning = builder.bind_import(entry)
        builder.bind_global_import(name, meaning)
        if most is not None:
            whole = builder.intern(Imported(entry.level, entry.module, entry.name.strip("*")))
            builder.use(builder.intern(Dynamic(builder.use(whole, entry.line), HOLE)), entry.line)
    if most is not None:
        builder.module.flags |= Flag.OPAQUE
        text = text[:most]
    for line, found in with_lines(_DEFINITION, text):
        draft = builder.define(found[1], Kind.VARIABLE, line)
        draft.assigned = ((UNKNOWN, line, True),)
        draft.spans, draft.value, draft.flags = ((line, line),), UNKNOWN, Flag.COMPUTED
    for line, found in with_lines(_DOTTED_NAME, text):
        first, *attributes = found[0].split(".")
        expression = builder.intern(Name(first)) if first else UNKNOWN
        for attribute in attributes:
            expression = builder.intern(Attribute(expression, attribute))
        builder.use(builder.intern(Call(builder.use(expression, line), (), (), ())), line)
    return builder.finish(line_count, problem)


def with_lines(pattern: re.Pattern[str], text: str) -> list[tuple[int, re.Match[str]]]:
    numbered, line, position = [], 1, 0
    for found in pattern.finditer(text):
        line += text.count("\n", position, found.start())
        position = found.start()
        numbered.append((line, found))
    return numbered
