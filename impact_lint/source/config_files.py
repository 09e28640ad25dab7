"""Reading of INI and TOML configuration files, whoever they belong to."""

import re
from collections.abc import Mapping
from typing import Any

from impact_lint.errors import ConfigurationError


def parse_config(path: str, content: bytes) -> dict[str, Any]:
    """A TOML file's tables, or an INI file's sections as tables of strings. Each inherits the keys of `DEFAULT`."""
    try:
        text = content.decode("utf-8-sig")
        if not path.endswith(".toml"):
            return _parse_ini(path, text)
        import tomllib

        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise ConfigurationError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except ValueError as error:
        raise ConfigurationError(f"{path} cannot be read: {error}") from error


def _parse_ini(path: str, text: str) -> dict[str, Any]:
    import configparser
    import io

    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_file(io.StringIO(text, newline=None), source=path)
    except configparser.Error as error:
        raise ValueError(" ".join(str(error).split())) from error
    return {name: dict(section) for name, section in parser.items() if section or name != parser.default_section}


def table_at(document: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """The nested table under those keys; empty when there is none."""
    found: Any = document
    for key in keys:
        found = found.get(key) if isinstance(found, Mapping) else None
    return dict(found) if isinstance(found, Mapping) else {}


def as_list(value: object, separators: str = r"[,\r\n]") -> list[str]:
    """The entries of a list, however it was typed: a TOML array, or text with commas or newlines."""
    parts = value if isinstance(value, list | tuple) else [value] if value is not None else []
    entries = (entry.strip().strip("\"'") for part in parts for entry in re.split(separators, str(part)))
    return [entry for entry in entries if entry]
