"""Adds to a user's INI or TOML file, and keeps its comments, order and line endings."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from impact_lint.errors import ConfigurationError
from impact_lint.source.config_files import as_list, parse_config

Section = tuple[str, ...]
"""The keys that lead to a TOML table, or an INI section's name alone."""
Values = Mapping[str, str | int | list[str]]


class ConfigFile(ABC):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._original = path.read_bytes() if path.exists() else b""
        self.document = parse_config(path.name, self._original)
        self._text = self._original.decode("utf-8-sig").replace("\r\n", "\n")
        self.is_changed = False

    @abstractmethod
    def add_entries(self, section: Section, key: str, entries: Sequence[str], *, one_to_a_line: bool = False) -> None:
        """Extends a list. The key and its section are made where they are missing."""

    @abstractmethod
    def add_contract(self, section: Section, contract_id: str, values: Values) -> None: ...

    def content(self) -> bytes:
        """Without a byte order mark, which neither import-linter nor flake8 reads."""
        content = (self._text.replace("\n", "\r\n") if b"\r\n" in self._original else self._text).encode()
        if not _holds(parse_config(self.path.name, content), self.document):
            raise ConfigurationError(f"{self.path.name} cannot be extended without loss. Add the set-up by hand.")
        return content

    def _become(self, text: str) -> None:
        self._text, self.is_changed = text, True


class ConfigFiles:
    """Several additions to one file go to one copy of it."""

    def __init__(self) -> None:
        self._files: dict[Path, ConfigFile] = {}

    def open(self, path: Path) -> ConfigFile:
        if path not in self._files:
            self._files[path] = TomlFile(path) if path.suffix == ".toml" else IniFile(path)
        return self._files[path]

    def changed_contents(self) -> dict[Path, bytes]:
        return {path: file.content() for path, file in self._files.items() if file.is_changed}


class IniFile(ConfigFile):
    def add_entries(self, section: Section, key: str, entries: Sequence[str], *, one_to_a_line: bool = False) -> None:
        value = list(entries) if one_to_a_line else ", ".join(entries)
        header = re.search(rf"(?m)^[ \t]*\[{re.escape(section[0])}\].*(?:\n|\Z)", self._text)
        if header is None:
            self._add_section(section[0], {key: value})
            return
        before, lines = self._text[: header.end()].rstrip("\n"), self._text[header.end() :].split("\n")
        indent, last = _locate(lines, key)
        if not any(re.match(rf"(?i){indent}{re.escape(key)}\s*[=:]", line) for line in lines[: last + 1]):
            lines[last + 1 : last + 1] = [indent + line for line in _ini_lines(key, value)]
        elif one_to_a_line:
            lines[last + 1 : last + 1] = [f"{indent}    {entry}" for entry in entries]
        else:
            written, *comment = re.split(r"(?=\s[#;])", lines[last].rstrip(), maxsplit=1)
            separator = " " if written.rstrip()[-1] in ",=:" else ", "
            lines[last] = "".join([written.rstrip(), separator, ", ".join(entries), *(f" {text}" for text in comment)])
        self._become("\n".join([before, *lines]).rstrip("\n") + "\n")

    def add_contract(self, section: Section, contract_id: str, values: Values) -> None:
        self._add_section(f"{section[0]}:contract:{contract_id}", values)

    def _add_section(self, name: str, values: Values) -> None:
        lines = [f"[{name}]", *(line for key, value in values.items() for line in _ini_lines(key, value))]
        before = self._text.rstrip("\n")
        self._become("\n".join([before, "", *lines, ""] if before else [*lines, ""]))


def _locate(lines: Sequence[str], key: str) -> tuple[str, int]:
    """In the lines after a header: the indent of keys, and the last line of the key's value or else of the section."""
    indent, last, is_in_key = None, -1, False
    for number, line in enumerate(lines):
        content = line.lstrip()
        if not content or content[0] in "#;":
            continue
        margin = line.removesuffix(content)
        if indent is None or len(margin) <= len(indent):
            if is_in_key or content[0] == "[":
                break
            indent, is_in_key = margin, re.match(rf"(?i){re.escape(key)}\s*[=:]", content) is not None
        last = number
    return indent or "", last


def _ini_lines(key: str, value: str | int | list[str]) -> list[str]:
    return [f"{key} =", *(f"    {entry}" for entry in value)] if isinstance(value, list) else [f"{key} = {value}"]


class TomlFile(ConfigFile):
    def add_entries(self, section: Section, key: str, entries: Sequence[str], *, one_to_a_line: bool = False) -> None:
        document, table = self._open_table(section)
        if isinstance(table.get(key), Array):
            table[key].extend(entries)
        else:
            array = tomlkit.array()
            array.extend([*as_list(table.get(key)), *entries])
            table[key] = array.multiline(one_to_a_line and len(array) > 1)
        self._become(document.as_string())

    def add_contract(self, section: Section, contract_id: str, values: Values) -> None:
        document, table = self._open_table(section)
        if isinstance(table.get("contracts"), Array):
            inline = tomlkit.inline_table()
            inline.update({"id": contract_id, **values})
            table["contracts"].append(inline)
            self._become(document.as_string())
        else:
            header = ".".join([*section, "contracts"])
            self._become(f"{self._text.rstrip()}\n\n[[{header}]]\n{tomlkit.dumps({'id': contract_id, **values})}")

    def _open_table(self, section: Section) -> tuple[tomlkit.TOMLDocument, Any]:
        document = tomlkit.parse(self._text)
        table: Any = document
        for key in section:
            if key not in table:
                self._become(f"{self._text.rstrip()}\n\n[{'.'.join(section)}]\n".lstrip())
                parse_config(self.path.name, self._text.encode())
                return self._open_table(section)
            table = table[key]
        return document, table


def _holds(new: Any, old: Any) -> bool:
    """Whether all that was in a document is still there."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and _holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and new[: len(old)] == old
    return bool(new == old) or as_list(new)[: len(as_list(old))] == as_list(old)
