"""Switches the pylint and flake8 plugins on, in the file that each linter reads when it is run in the project."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from impact_lint.rules.registry import messages
from impact_lint.setup.config_editing import ConfigFile, ConfigFiles, Section
from impact_lint.source.config_files import as_list, table_at
from impact_lint.source.discovery import listing_files
from impact_lint.source.git_environment import checkout_of

# Each linter takes the first of its files that has a section for it, and reads no other.
_PYLINT_OWN_FILES = ("pylintrc", "pylintrc.toml", ".pylintrc", ".pylintrc.toml")
_PYLINT_FILES = (*_PYLINT_OWN_FILES, "pyproject.toml", "setup.cfg", "tox.ini")
_FLAKE8_FILES = ("setup.cfg", "tox.ini", ".flake8")
_FLAKE8_SECTIONS = {"flake8", "flake8:local-plugins"}
_PREFIX = "ILT"


class LinterSetup:
    def __init__(self, root: Path, files: ConfigFiles, home: ConfigFile) -> None:
        """`home` holds the contracts, and takes the section of a linter that has none."""
        self._root = root
        self._files = files
        self._home = home
        self.left_to_user: list[str] = []

    def add_pylint(self) -> Iterator[str]:
        configured = (file for file in self._present(_pylint_paths(self._root)) if _pylint_sections(file) is not None)
        has_room = self._home.path.name in _PYLINT_FILES
        file = next(configured, None) or (self._home if has_room else self._files.open(self._root / ".pylintrc"))
        sections = _pylint_sections(file) or []
        with_plugins = [section for section in sections if "load-plugins" in table_at(file.document, *section)]
        main = [section for section in sections if section[-1].lower().endswith(("main", "master"))]
        section = [_pylint_section(file, "main"), *main, *with_plugins][-1]
        if "impact_lint" not in _listed(file, [section], "load-plugins"):
            yield from self._add(file, section, "load-plugins", ["impact_lint"], "the pylint plugin")
        if hidden := _hidden_from_pylint(_listed(file, sections, "disable"), _listed(file, sections, "enable")):
            # pylint applies the options in order, and a new section comes last.
            yield from self._add(file, _pylint_section(file, "impact-lint"), "enable", hidden, "its pylint messages")

    def add_flake8(self) -> Iterator[str]:
        present = self._present(_flake8_paths(self._root))
        file = next((file for file in present if _FLAKE8_SECTIONS & file.document.keys()), None)
        file = file or (self._home if self._home.path.name == "setup.cfg" else self._files.open(self._root / ".flake8"))
        section = ("flake8",)
        if _PREFIX not in _listed(file, [section], "enable-extensions"):
            yield from self._add(file, section, "enable-extensions", [_PREFIX], "the flake8 plugin")
        ignored = _listed(file, [section], "ignore") | _listed(file, [section], "extend-ignore")
        if _PREFIX in ignored:
            self.left_to_user.append(f"{self._name(file)} ignores {_PREFIX}. Take that out to see findings in flake8.")
        elif _is_hidden_from_flake8(file, ignored):
            yield from self._add(file, section, "extend-select", [_PREFIX], "its flake8 codes")

    def _present(self, paths: Iterable[Path]) -> Iterator[ConfigFile]:
        return (self._files.open(path) for path in paths if path.is_file())

    def _name(self, file: ConfigFile) -> str:
        return os.path.relpath(file.path, self._root)

    def _add(self, file: ConfigFile, section: Section, key: str, entries: Sequence[str], what: str) -> Iterator[str]:
        underscored = key.replace("-", "_")
        key = underscored if underscored in table_at(file.document, *section) else key
        setting = f"{what} ({key} = {', '.join(entries)})"
        if self._is_ours_alone(file.path.parent):
            file.add_entries(section, key, entries)
            yield f"{self._name(file)}: {setting}"
        else:
            self.left_to_user.append(
                f"{self._name(file)} also serves code outside this project, so it was left alone. "
                f"Add {setting} under [{'.'.join(section)}] there, or on the linter's command line."
            )

    def _is_ours_alone(self, folder: Path) -> bool:
        """Other code has no baseline, and would start to fail."""
        if folder == self._root:
            return True
        if not folder.is_relative_to(checkout_of(self._root) or self._root):
            return False
        with listing_files(str(folder)) as listing:
            paths = os.fsdecode(listing()).split("\0")
        return all((folder / path).is_relative_to(self._root) for path in paths if path.endswith(".py"))


def _pylint_paths(root: Path) -> Iterator[Path]:
    """In pylint's order: the folder's own, its rc files up through the packages, then the nearest pyproject.toml."""
    yield from (root / name for name in _PYLINT_FILES)
    folder = root
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
        yield from (folder / name for name in _PYLINT_OWN_FILES)
    for folder in (root, *root.parents):
        if (folder / "pyproject.toml").is_file() or (folder / ".git").is_dir():
            yield folder / "pyproject.toml"
            return


def _flake8_paths(root: Path) -> Iterator[Path]:
    """flake8 looks in every folder above, short of the home folder."""
    for folder in (root, *root.parents):
        if folder != root and folder == Path(os.path.expanduser("~")).resolve():
            return
        yield from (folder / name for name in _FLAKE8_FILES)


def _pylint_sections(file: ConfigFile) -> list[Section] | None:
    """None when pylint would pass the file over."""
    if file.path.suffix == ".toml":
        if "pylint" not in table_at(file.document, "tool"):
            return None
        tables = (key for key, value in table_at(file.document, "tool", "pylint").items() if isinstance(value, dict))
        return [("tool", "pylint"), *(("tool", "pylint", key) for key in tables)]
    if file.path.name in _PYLINT_OWN_FILES:
        return [(name,) for name in file.document]
    return [(name,) for name in file.document if name.partition(".")[0] == "pylint"] or None


def _pylint_section(file: ConfigFile, name: str) -> Section:
    if file.path.suffix == ".toml":
        return ("tool", "pylint", name)
    return (name.upper(),) if file.path.name in _PYLINT_OWN_FILES else (f"pylint.{name}",)


def _listed(file: ConfigFile, sections: Iterable[Section], key: str) -> set[str]:
    spellings = (key, key.replace("-", "_"))
    values = (table_at(file.document, *section).get(spelled) for section in sections for spelled in spellings)
    return {entry for value in values for entry in as_list(value, r"[,\s]")}


def _hidden_from_pylint(disabled: set[str], enabled: set[str]) -> list[str]:
    """The default messages that `all` or a whole category takes along. One that is named was meant."""
    return [
        message.name
        for message in messages().values()
        if ("all" in disabled and message.is_default)
        or (message.pylint_id[0] in disabled and message.can_fail_by_default)
        if (disabled | enabled).isdisjoint((message.name, message.pylint_id, "impact-lint"))
    ]


def _is_hidden_from_flake8(file: ConfigFile, ignored: set[str]) -> bool:
    """flake8 goes by prefix, and the longest wins. A `select` that names some of our codes was meant."""
    selected, extended = (_listed(file, [("flake8",)], key) for key in ("select", "extend-select"))
    if _PREFIX in extended or any(code.startswith(_PREFIX) for code in selected):
        return False
    is_unselected = "select" in file.document.get("flake8", {}) and not _PREFIX.startswith((*selected, *extended))
    return is_unselected or _PREFIX.startswith(tuple(ignored))
