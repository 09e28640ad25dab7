"""The optional `[impact-lint]` settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from impact_lint.errors import ConfigurationError, did_you_mean
from impact_lint.source.config_files import as_list, parse_config, table_at

KINDS = ("library", "application")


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
        for section, table in table_at(parse_config(name, content), *prefix).items():
            if _canonical(section) == "impact_lint" and isinstance(table, dict):
                found[name] = table
    if len(found) > 1:
        raise ConfigurationError(
            "Both setup.cfg and pyproject.toml have impact-lint settings. Keep them in one of the two."
        )
    return next((_read_table(name, table) for name, table in found.items()), Settings())


def _canonical(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _read_table(file: str, table: Mapping[str, Any]) -> Settings:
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
    return Settings(**values)


def _convert(key: str, raw: object, default: object) -> object:
    if isinstance(raw, dict):
        raise ValueError("must be a single value or a list")
    if isinstance(default, tuple):
        entries = tuple(entry.replace("\\", "/") for entry in as_list(raw))
        if key == "edges" and any(entry.count("->") != 1 for entry in entries):
            raise ValueError("must be a list of 'user -> used' pairs")
        return entries
    text = str(raw).strip().strip("\"'")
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
    return text
