"""The options of a contract, read alike from INI text and TOML values.

A parser raises ValueError with what the value must be.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from impact_lint.source.config_files import as_list
from impact_lint.source.contract_config import without_comment

Value = TypeVar("Value")
Parser = Callable[[object], Value]

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_WILDCARDS = {"*": r"[^.]+", "**": r".+"}


class Option(Generic[Value]):
    """Declared on a contract's class. On a contract, the parsed value takes its place."""

    def __init__(self, parse: Parser[Value], default: Value, *, is_check: bool = False) -> None:
        self.parse = parse
        self.default = default
        self.is_check = is_check

    def __get__(self, contract: object, owner: type[Any]) -> Value:
        return self.default


def check(parse: Parser[Value]) -> Option[Value | None]:
    """An option that checks something when it is given. A contract needs at least one."""
    return Option(parse, None, is_check=True)


class ModulePattern(NamedTuple):
    """import-linter's syntax: `*` is one component of a name, and `**` one or more."""

    text: str

    @property
    def expression(self) -> str:
        return r"\.".join(_WILDCARDS.get(part, re.escape(part)) for part in self.text.split("."))

    def covering(self) -> re.Pattern[str]:
        """Matches these modules and all inside them. `shop.**` covers `shop/__init__.py` as well."""
        return re.compile(rf"{ModulePattern(self.text.removesuffix('.**')).expression}(?:\.|\Z)")


class ImportPattern(NamedTuple):
    importer: ModulePattern
    imported: ModulePattern

    def __str__(self) -> str:
        return f"{self.importer.text} -> {self.imported.text}"


def entries(raw: object) -> tuple[str, ...]:
    if isinstance(raw, dict):
        raise ValueError("must be a single value or a list")
    return tuple(as_list([without_comment(str(part)) for part in (raw if isinstance(raw, list) else [raw])]))


def text(raw: object) -> str:
    lines = raw if isinstance(raw, list) else [raw]
    value = without_comment(str(lines[0])).strip("\"'") if len(lines) == 1 else ""
    if not value or "\n" in value or isinstance(raw, dict):
        raise ValueError("must be a single value")
    return value


def prose(raw: object) -> str:
    return " ".join(" ".join(map(str, raw if isinstance(raw, list) else [raw])).split())


def boolean(raw: object) -> bool:
    if (value := _BOOLEANS.get(text(raw).lower())) is None:
        raise ValueError("must be true or false")
    return value


def whole_number(raw: object) -> int:
    if not (value := text(raw)).isdecimal():
        raise ValueError("must be a whole number of 0 or more")
    return int(value)


def percent(raw: object) -> float:
    value = text(raw).rstrip("% ")
    if not value.replace(".", "", 1).isdecimal() or float(value) > 100:
        raise ValueError("must be a percentage from 0 to 100")
    return float(value)


def depth(raw: object) -> int | None:
    """None is any depth."""
    if (value := text(raw).lower()) == "all":
        return None
    if not value.isdecimal() or int(value) < 1:
        raise ValueError("must be 1 or more, or 'all'")
    return int(value)


def one_of(choices: Sequence[str]) -> Parser[str]:
    def parse(raw: object) -> str:
        value = text(raw).lower()
        for choice in choices:
            if choice.lower() == value:
                return choice
        raise ValueError(f"must be one of {', '.join(choices)}")

    return parse


def risk_level(raw: object) -> str:
    from impact_lint.analysis.risk import LEVELS

    return one_of(LEVELS)(raw)


def module_patterns(raw: object) -> tuple[ModulePattern, ...]:
    if not (found := tuple(_module_pattern(word) for entry in entries(raw) for word in entry.split())):
        raise ValueError("must name at least one module")
    return found


def import_patterns(raw: object) -> tuple[ImportPattern, ...]:
    pairs = [entry.split("->") for entry in entries(raw)]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("must be a list of 'importer -> imported' pairs")
    return tuple(ImportPattern(*(_module_pattern(side.strip()) for side in pair)) for pair in pairs)


def _module_pattern(spelled: str) -> ModulePattern:
    if not all(re.fullmatch(r"\*\*?|[^*/\\\s]+", part) for part in spelled.split(".")):
        raise ValueError("must hold dotted module names, where * or ** may stand for a whole component")
    return ModulePattern(spelled)
