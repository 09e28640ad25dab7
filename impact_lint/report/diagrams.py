"""Directed graphs as Mermaid and Graphviz DOT source. Every label is plain text, and stays so."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from impact_lint.analysis.naming import parent_of
from impact_lint.analysis.wording import counted
from impact_lint.report.printable import printable
from impact_lint.source.regex import regex

if TYPE_CHECKING:
    from impact_lint.analysis.blast import Blast
    from impact_lint.analysis.consumers import Consumer

Tone = Literal["plain", "focus", "warning", "faint"]

MOST_BOXES = 40
"""A picture with more is not legible."""
MOST_ARROWS = 300
"""Mermaid refuses more than 500 edges, or 50,000 characters."""
FILL_AND_STROKE: dict[Tone, tuple[str, str]] = {
    "plain": ("#eef2f8", "#64748b"),
    "focus": ("#cfe0ff", "#2554c7"),
    "warning": ("#fde7e1", "#c2410c"),
    "faint": ("#ffffff", "#b6bfcc"),
}
_INK = "#18212f"
_MERMAID_SPECIAL = regex(r"[^\w .,/()=+-]|__|\b_|_\b")


@dataclass(frozen=True)
class Box:
    key: str
    label: str
    note: str = ""
    """A second line."""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Arrow:
    source: str
    target: str
    label: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Diagram:
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]
    """Between the boxes' keys."""


def mermaid(diagram: Diagram) -> str:
    ids = _ids(diagram)
    lines = [f'{ids[box.key]}["{"<br>".join(map(_mermaid_text, _lines(box)))}"]:::{box.tone}' for box in diagram.boxes]
    for arrow in diagram.arrows:
        label = f'|"{_mermaid_text(arrow.label)}"|' if arrow.label else ""
        lines.append(f"{ids[arrow.source]} {'-.->' if arrow.tone == 'faint' else '-->'}{label} {ids[arrow.target]}")
    for tone, (fill, stroke) in FILL_AND_STROKE.items():
        if any(box.tone == tone for box in diagram.boxes):
            lines.append(f"classDef {tone} fill:{fill},stroke:{stroke},color:{_INK}")
        positions = [str(position) for position, arrow in enumerate(diagram.arrows) if arrow.tone == tone]
        if positions and tone != "plain":
            lines.append(f"linkStyle {','.join(positions)} stroke:{stroke}")
    return "\n  ".join(["flowchart LR", *lines])


def dot(diagram: Diagram) -> str:
    ids = _ids(diagram)
    lines = [
        "rankdir=LR",
        f'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, fontcolor="{_INK}"]',
        "edge [fontname=Helvetica, fontsize=9, arrowsize=0.7]",
    ]
    for box in diagram.boxes:
        fill, stroke = FILL_AND_STROKE[box.tone]
        lines.append(f'{ids[box.key]} [label={_dot_text(_lines(box))}, fillcolor="{fill}", color="{stroke}"]')
    for arrow in diagram.arrows:
        label = f", label={_dot_text([arrow.label])}" if arrow.label else ""
        style = ", style=dashed" if arrow.tone == "faint" else ""
        _, colour = FILL_AND_STROKE[arrow.tone]
        lines.append(f'{ids[arrow.source]} -> {ids[arrow.target]} [color="{colour}"{style}{label}]')
    return "\n  ".join(["digraph impact {", *lines]) + "\n}"


DIAGRAM_FORMATS = {"mermaid": mermaid, "dot": dot}


def _ids(diagram: Diagram) -> dict[str, str]:
    return {box.key: f"n{position}" for position, box in enumerate(diagram.boxes)}


def _lines(box: Box) -> list[str]:
    return [box.label, box.note] if box.note else [box.label]


def _mermaid_text(text: str) -> str:
    # Mermaid reads a label as Markdown and HTML, in which `__init__` would be bold.
    return _MERMAID_SPECIAL.sub(lambda found: "".join(f"#{ord(letter)};" for letter in found[0]), printable(text))


def _dot_text(lines: Iterable[str]) -> str:
    escaped = (printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def blast_diagram(blast: Blast) -> Diagram:
    """An arrow leads from what changes to what it affects. A wide radius folds into files, then folders."""
    consumers = blast.consumers
    paths = {target.name: target.path for target in blast.targets} | {each.symbol: each.path for each in consumers}
    groups = _fold(paths)
    members = defaultdict(list)
    for symbol, group in groups.items():
        members[group].append(symbol)
    focus = {groups[target.name] for target in blast.targets}
    shown = list(members)[:MOST_BOXES]
    boxes = [
        Box(group, group, _note(group, members[group], paths), "focus" if group in focus else "plain")
        for group in shown
    ]
    pairs = dict.fromkeys((groups[_drawn_as(each, blast, paths)], groups[each.symbol]) for each in consumers)
    arrows = [Arrow(used, user) for used, user in pairs if used != user and used in shown and user in shown]
    if hidden := [symbol for group in list(members)[MOST_BOXES:] for symbol in members[group]]:
        boxes.append(Box("", f"{counted(len(hidden), 'more symbol')}", tone="faint"))
        sources = dict.fromkeys(used for used, user in pairs if used in shown and user not in shown)
        arrows += [Arrow(used, "", tone="faint") for used in sources]
    if not boxes:
        boxes.append(Box("", "No code is affected", tone="faint"))
    return Diagram(boxes, arrows[:MOST_ARROWS])


def _fold(paths: dict[str, str]) -> dict[str, str]:
    """Each symbol's box: itself, its file, or the deepest folders that are few enough."""
    if len(paths) <= MOST_BOXES:
        return {symbol: symbol for symbol in paths}
    groups = paths
    for level in range(max(path.count("/") for path in paths.values()), 0, -1):
        if len(set(groups.values())) <= MOST_BOXES:
            break
        coarser = {symbol: _folder_at(path, level) for symbol, path in paths.items()}
        if len(set(coarser.values())) < MOST_BOXES // 8:
            break
        groups = coarser
    return groups


def _folder_at(path: str, level: int) -> str:
    parts = path.split("/")
    return "/".join(parts[:level]) + "/" if len(parts) > level else path


def _note(group: str, symbols: Sequence[str], paths: dict[str, str]) -> str:
    return paths[group] if group in paths and paths[group] != group else counted(len(symbols), "symbol")


def _drawn_as(consumer: Consumer, blast: Blast, paths: dict[str, str]) -> str:
    """The consumer or target that is, or holds, what a consumer uses."""
    name = consumer.uses
    while name and name not in paths:
        name = parent_of(name)
    if name:
        return name
    # A folder's name is a path, which no dotted name starts with.
    folders = [target.name for target in blast.targets if target.kind == "folder"]
    inside = (folder for folder in folders if f".{folder.rpartition('/')[2]}." in f".{consumer.uses}.")
    return next(inside, (folders or [blast.targets[0].name])[0])
