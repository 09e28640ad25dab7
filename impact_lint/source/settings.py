"""The optional `[impact-lint]` settings."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from impact_lint.errors import ConfigurationError, did_you_mean
from impact_lint.source.config_files import as_list, parse_config, table_at

KINDS = ("library", "application")
_LISTS_OF_NAMES = ("public_modules", "entry_points", "protected", "guarded", "subsystems")
"""These settings may also be separated by spaces, since dotted names contain none."""


@dataclass(frozen=True)
class Settings:
    source_roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    inert: tuple[str, ...] = ()
    kind: str = ""
    public_modules: tuple[str, ...] = ()
    entry_points: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    guarded: tuple[str, ...] = ()
    subsystems: tuple[str, ...] = ()
    coverage_data: str = ""
    depth: int = 2
    critical_percent: float = 30.0
    high_percent: float = 15.0
    medium_percent: float = 5.0
    share_above_files: int = 5
    public_high_files: int = 5
    medium_files: int = 20
    medium_complexity: int = 3
    tested_percent: float = 70.0
    split_files: int = 50
    coupling_warning: int = 10
    max_file_bytes: int = 5_000_000


def load_settings(root: str) -> Settings:
    found: dict[str, dict[str, Any]] = {}
    for name, prefix in (("setup.cfg", ()), ("pyproject.toml", ("tool",))):
        path = os.path.join(root, name)
        if not os.path.isfile(path):
            continue
        with open(path, "rb") as file:
            content = file.read()
        # Most projects have no settings, and then no parser needs loading.
        if b"impact" not in content.lower().replace(b"\0", b""):
            continue
        document = parse_config(name, content)
        if prefix and any(map(_is_ours, document)):
            raise ConfigurationError(f"{name}: the impact-lint settings belong under [tool.impact-lint].")
        for section, table in table_at(document, *prefix).items():
            if _is_ours(section) and isinstance(table, dict):
                found[name] = table if prefix else _without_foreign_defaults(table, table_at(document, "DEFAULT"))
    if len(found) > 1:
        raise ConfigurationError(
            "Both setup.cfg and pyproject.toml have impact-lint settings. Keep them in one of the two."
        )
    return next((_read_table(root, name, table) for name, table in found.items()), Settings())


def _without_foreign_defaults(section: Mapping[str, str], inherited: Mapping[str, str]) -> dict[str, str]:
    """An INI file's `[DEFAULT]` gives its keys to every section, also those that are meant for other tools."""
    known = {field.name for field in fields(Settings)}
    return {key: value for key, value in section.items() if _canonical(key) in known or inherited.get(key) != value}


def _is_ours(section: str) -> bool:
    return _canonical(section) in ("impact_lint", "tool:impact_lint", "tool.impact_lint")


def _canonical(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _read_table(root: str, file: str, table: Mapping[str, Any]) -> Settings:
    defaults = {field.name: field.default for field in fields(Settings)}
    values: dict[str, Any] = {}
    for spelled, raw in table.items():
        key = _canonical(spelled)
        if key not in defaults:
            hint = did_you_mean(key, defaults) or f" The settings are: {', '.join(defaults)}."
            raise ConfigurationError(f"{file}: unknown impact-lint setting {spelled!r}.{hint}")
        try:
            values[key] = _convert(key, raw, defaults[key])
        except ValueError as error:
            raise ConfigurationError(f"{file}: impact-lint setting {spelled!r} {error}, not {raw!r}.") from None
    for folder in values.get("source_roots", ()):
        if not os.path.isdir(os.path.join(root, folder)):
            raise ConfigurationError(f"{file}: source root {folder!r} is no folder. Give its path from {root}.")
    return Settings(**values)


def _convert(key: str, raw: object, default: object) -> object:
    if isinstance(raw, dict):
        raise ValueError("must be a single value or a list")
    if isinstance(default, tuple):
        if isinstance(raw, str):  # An INI file may hold a list that is typed as in TOML.
            raw = re.sub(r"""^\s*\[(\s*["'].*|\s*)\]\s*$""", r"\1", raw, flags=re.S)
        listed = as_list(raw, r"[,\s]") if key in _LISTS_OF_NAMES else as_list(raw)
        entries = tuple(entry.replace("\\", "/") for entry in listed)
        if key == "edges" and any(entry.count("->") != 1 for entry in entries):
            raise ValueError("must be a list of 'user -> used' pairs")
        return entries
    text = str(raw).strip().strip("\"'")
    if isinstance(raw, list) or "\n" in text:
        raise ValueError("must be a single value")
    if key == "kind":
        if text.lower() not in KINDS:
            raise ValueError(f"must be {' or '.join(map(repr, KINDS))}")
        return text.lower()
    if isinstance(default, int):
        least = 1 if key == "depth" else 0
        if not text.isdecimal() or int(text) < least:
            raise ValueError(f"must be a whole number of {least} or more")
        return int(text)
    if isinstance(default, float):
        number = text.removesuffix("%").strip()
        if not number.replace(".", "", 1).isdecimal() or float(number) > 100:
            raise ValueError("must be a percentage from 0 to 100")
        return float(number)
    return text.replace("\\", "/")
