"""What the readers have found in one distribution's metadata, in terms that belong to no tool."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from impact_lint.source.metadata.files import Files
from impact_lint.source.metadata.values import lines, text_pairs, texts
from impact_lint.source.regex import regex

_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_REFERENCE = regex(r"[\w.-]+(:[\w.]+)?")
_EXTRAS = regex(r"\[[^\]=]*\]\s*(?=,|$)")
_PYTHON_SHEBANG = regex(r"#!.*(python|pypy|uv run)")


class Declarations:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.described: dict[str, Any] = {}
        self.source_folders: list[str] = []
        self.package_folders: set[tuple[str, str]] = set()
        self.entry_points: list[tuple[str, str, str]] = []
        self.requirements: set[str] = set()
        self.tool_files: set[str] = set()
        self.build_symbols: set[str] = set()

    @property
    def name(self) -> str:
        return str(self.described.get("name", ""))

    def describe(self, table: Mapping[str, Any]) -> None:
        """A later description overrides an earlier one."""
        self.described |= {key: table[key] for key in ("name", "version", "classifiers") if table.get(key)}

    def add_source_folders(self, places: object) -> None:
        self.source_folders += [folder for folder in map(self.files.folder, texts(places)) if folder is not None]

    def add_package(self, installed_as: str, place: str) -> None:
        """`installed_as` is a dotted name or a path in the wheel, and empty for the wheel's top."""
        parts = [part for part in re.split(r"[./]", installed_as.strip()) if part]
        folder = self.files.folder(place)
        if folder is None or not all(part.isidentifier() for part in parts):
            return
        own_path = "".join(f"{part}/" for part in parts)
        if f"/{folder}".endswith(f"/{own_path}"):
            self.source_folders.append(folder.removesuffix(own_path))
        else:
            self.package_folders.add((".".join(parts), folder))

    def add_entry_points(self, group: str, entries: object) -> None:
        """`entries` is a table of references by name, or lines of `name = reference`."""
        listed = (entry for line in lines(entries) if line[0] not in "#;" for entry in _EXTRAS.sub("", line).split(","))
        for name, spelled in (*text_pairs(entries), *(entry.partition("=")[::2] for entry in listed)):
            if reference := _reference(spelled):
                self.entry_points.append(("scripts" if group in _SCRIPT_GROUPS else group, name.strip(), reference))

    def add_entry_point_groups(self, groups: object) -> None:
        """`groups` is a table by group, or text in the format of `entry_points.txt`."""
        if isinstance(groups, Mapping):
            for group, entries in groups.items():
                self.add_entry_points(group, entries)
        section = ""
        for line in lines(groups):
            if line.startswith("["):
                section = line[1:].partition("]")[0].strip()
            elif section:
                self.add_entry_points(section, line)

    def add_tool_files(self, places: object) -> None:
        self.tool_files.update(filter(None, map(self.files.path, texts(places))))

    def add_scripts(self, patterns: object) -> None:
        """Files that are installed as commands, in whatever language, by name, folder or glob."""
        for pattern in texts(patterns):
            for place in self.files.matching(pattern) or ([] if "*" in pattern else [pattern]):
                if place.endswith(".py") or _PYTHON_SHEBANG.match(self.files.text(place)):
                    self.add_tool_files(place)

    def add_build_symbol(self, spelled: str) -> None:
        """As `module:attribute` or `module.attribute`, perhaps with the arguments of a call."""
        reference = _reference(spelled.partition("(")[0])
        if ":" not in reference:
            reference = ":".join(reference.rsplit(".", 1))
        if ":" in reference:
            self.build_symbols.add(reference)

    def add_build_symbols_of_file(self, place: str, *names: str) -> None:
        """The file's module is named by the folders that have been declared so far."""
        path = self.files.path(place) or ""
        homes = [*self.package_folders, *(("", folder) for folder in self.source_folders)]
        homes = [(package, folder) for package, folder in homes if path.startswith(folder)]
        if homes and path.endswith(".py"):
            _, package, folder = max((len(folder), package, folder) for package, folder in homes)
            stem = posixpath.join(package, path.removeprefix(folder)).removesuffix(".py").removesuffix("/__init__")
            self.build_symbols.update(f"{stem.replace('/', '.')}:{name}" for name in names)


def _reference(spelled: str) -> str:
    """Less extras, comments and spaces; empty when it is no reference."""
    reference = re.sub(r"\s*:\s*", ":", re.split(r"[\[#]", spelled)[0].strip())
    return reference if _REFERENCE.fullmatch(reference) else ""
