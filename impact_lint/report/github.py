"""GitHub Actions workflow commands, which show as annotations on a pull request."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning", "note"]

_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


@dataclass(frozen=True)
class Annotation:
    """A message on a line, as a CI provider shows it."""

    rule: str
    level: Level
    message: str
    path: str
    """Relative to the project's root; empty when the message is about no file."""
    line: int
    related: tuple[tuple[str, int, str], ...] = ()
    """The evidence: path, line and text."""
    identity: str = ""
    """What stays the same when lines move."""


def render_github(annotations: Iterable[Annotation], prefix: str = "") -> str:
    return "\n".join(_command(annotation, prefix) for annotation in annotations)


def _command(annotation: Annotation, prefix: str) -> str:
    place = {"file": prefix + annotation.path, "line": str(max(annotation.line, 1))} if annotation.path else {}
    properties = (place | {"title": annotation.rule}).items()
    spelled = ",".join(f"{key}={value.translate(_PROPERTY_ESCAPES)}" for key, value in properties)
    command = "notice" if annotation.level == "note" else annotation.level
    return f"::{command} {spelled}::{annotation.message.translate(_DATA_ESCAPES)}"
