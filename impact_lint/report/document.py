"""A report's content, written once and rendered as terminal text or Markdown.

Every string is plain text. The renderers escape it, so a name or path can never become markup.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from impact_lint.report.printable import printable
from impact_lint.source.regex import regex

MOST_ENTRIES = 10
_MARKUP = regex(r"[\\`*\[\]<>|~&#!$@]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=^\d)\.")


class Code(str):
    """A name, path or command: monospaced in Markdown."""


class Strong(str):
    """The verdict: bold in Markdown."""


Line = str | Sequence[str]
"""One string, or pieces that are joined with nothing between them."""


@dataclass(frozen=True)
class Heading:
    text: Line
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Line


@dataclass(frozen=True)
class Item:
    text: Line
    children: Sequence["Item"] = ()


@dataclass(frozen=True)
class Bullets:
    """Cut after ten entries at each level, unless the whole report is asked for."""

    items: Sequence[Item]


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Listing:
    """Preformatted lines. A `mermaid` listing is left out of terminal text."""

    text: str
    language: str = ""


Block = Heading | Paragraph | Bullets | TableBlock | Listing
Document = Sequence[Block]


def render_text(document: Document, *, complete: bool = False) -> str:
    lines: list[str] = []
    for block in document:
        if isinstance(block, Heading):
            lines += ["", _plain(block.text)] if lines else [_plain(block.text)]
        elif isinstance(block, Paragraph):
            lines.append(_plain(block.text))
        elif isinstance(block, Bullets):
            lines += ["  " * (level + 1) + _plain(text) for level, text in _flatten(block.items, complete)]
        elif isinstance(block, TableBlock):
            lines += _text_table(block, complete)
        elif block.language != "mermaid":
            lines += [f"  {printable(line)}" for line in block.text.split("\n")]
    return "\n".join(lines)


def render_markdown(document: Document, *, complete: bool = False) -> str:
    return "\n\n".join(text for block in document if (text := _markdown_block(block, complete)))


def _markdown_block(block: Block, complete: bool) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_markdown(block.text)}"
    if isinstance(block, Paragraph):
        return _markdown(block.text)
    if isinstance(block, Bullets):
        return "\n".join(f"{'  ' * level}- {_markdown(text)}" for level, text in _flatten(block.items, complete))
    if isinstance(block, TableBlock):
        rows = [block.header, *(block.rows if complete else block.rows[:MOST_ENTRIES])]
        lines = [f"| {' | '.join(_markdown(cell, in_table=True) for cell in row)} |" for row in rows]
        lines.insert(1, "|---" * len(block.header) + "|")
        return "\n".join(lines) + "".join(f"\n\n{note}" for note in _cut_note(block.rows, complete))
    fence = "`" * max(3, _longest_backtick_run(block.text) + 1)
    return f"{fence}{block.language}\n{block.text}\n{fence}"


def _cut_note(entries: Sequence[object], complete: bool) -> list[str]:
    hidden = 0 if complete else len(entries) - MOST_ENTRIES
    return [f"... and {hidden:,} more (--all shows them)"] if hidden > 0 else []


def _flatten(items: Sequence[Item], complete: bool) -> Iterator[tuple[int, Line]]:
    pending = [(0, item) for item in reversed(_shown(items, complete))]
    while pending:
        level, item = pending.pop()
        yield level, item.text
        pending += [(level + 1, child) for child in reversed(_shown(item.children, complete))]


def _shown(items: Sequence[Item], complete: bool) -> list[Item]:
    return [*(items if complete else items[:MOST_ENTRIES]), *map(Item, _cut_note(items, complete))]


def _text_table(table: TableBlock, complete: bool) -> list[str]:
    shown = table.rows if complete else table.rows[:MOST_ENTRIES]
    rows = [[_plain(cell) for cell in row] for row in (table.header, *shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
    return [f"  {line}" for line in (*lines, *_cut_note(table.rows, complete))]


def _plain(line: Line) -> str:
    return printable("".join(line))


def _markdown(line: Line, *, in_table: bool = False) -> str:
    return "".join(_markdown_piece(piece, in_table) for piece in ([line] if isinstance(line, str) else line) if piece)


def _markdown_piece(piece: str, in_table: bool) -> str:
    text = printable(piece)
    if isinstance(piece, Code):
        fence = "`" * (_longest_backtick_run(text) + 1)
        padding = " " if len(fence) > 1 else ""
        return fence + padding + (text.replace("|", "\\|") if in_table else text) + padding + fence
    escaped = _MARKUP.sub(r"\\\g<0>", text)
    return f"**{escaped}**" if isinstance(piece, Strong) else escaped


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
