"""The Python in a Jupyter notebook."""

import ast
import json
import keyword
import re
import warnings

from impact_lint.source.regex import regex

_MAGIC = regex(r"\s*([%!?]|[\w, ]+=\s*[%!])|.*\w\?\??\s*$")
_IMPORT = regex(r"(from [\w.]+ )?import [\w.*, ]+")
_DOTTED_NAME = regex(r"\b[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)


def notebook_source(content: bytes) -> bytes:
    """The code cells as one module, with each line where the notebook's file has it. Raises ValueError."""
    text = content.decode("utf-8-sig")
    try:
        cells = [cell["source"] for cell in json.loads(text or "{}").get("cells", ()) if cell["cell_type"] == "code"]
        sources = ["".join(cell).splitlines() for cell in cells]
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it has no well-formed cells: {error!r}") from error
    lines: list[str] = []
    position = line = 0
    for source in sources:
        for written, code in zip(source, _as_python(source), strict=True):
            if written and (found := text.find(json.dumps(written, ensure_ascii=False)[:-1], position)) >= 0:
                line, position = line + text.count("\n", position, found), found + 1
                lines += [""] * (line - len(lines))
            lines.append(code)
    return "\n".join([*lines, ""]).encode(errors="replace")


def _as_python(cell: list[str]) -> list[str]:
    """A line of IPython's own, or of a cell in another language, uses the names in it."""
    for lines in (cell, [_names_in(line) if _MAGIC.match(line) else line for line in cell]):
        if _parses(lines):
            return lines
    return [line if _IMPORT.fullmatch(line) and _parses([line]) else _names_in(line.strip()) for line in cell]


def _names_in(line: str) -> str:
    names = [name for name in _DOTTED_NAME.findall(line) if not any(map(keyword.iskeyword, name.split(".")))]
    return f"{line[: len(line) - len(line.lstrip())]}[{', '.join(names)}]"


def _parses(lines: list[str]) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True
