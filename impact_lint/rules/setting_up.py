"""Adds a set-up that passes today to the configuration that each host already reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from impact_lint.analysis.api.snapshot import DEFAULT_SNAPSHOT, write_snapshot
from impact_lint.analysis.evidence import Answer, Problem, unread_files
from impact_lint.analysis.wording import counted
from impact_lint.graph.index import Index
from impact_lint.rules.baseline import BASELINE_FILE, baseline_of, read_baseline, write_baseline
from impact_lint.rules.checking import all_findings, configured_rules
from impact_lint.rules.configuration import CLASS_PREFIX, Configuration, find_configuration
from impact_lint.rules.contract import GraphOptions
from impact_lint.rules.registry import contract_types, messages
from impact_lint.rules.starter import root_packages, starter_contracts
from impact_lint.source.atomic import write_atomically
from impact_lint.source.config_editing import ConfigFile, Section, open_config
from impact_lint.source.config_files import as_list, table_at

# Each host takes the first of its files that has a section for it.
_PYLINT_OWN_FILES = ("pylintrc", "pylintrc.toml", ".pylintrc", ".pylintrc.toml")
_PYLINT_FILES = (*_PYLINT_OWN_FILES, "pyproject.toml", "setup.cfg", "tox.ini")
_FLAKE8_FILES = ("setup.cfg", "tox.ini", ".flake8")
_FLAKE8_SECTIONS = {"flake8", "flake8:local-plugins"}


@dataclass(frozen=True)
class SetUp(Answer):
    is_dry_run: bool
    added: list[str]
    """Each entry starts with its file. Empty when all was in place."""
    next_steps: list[str]
    problems: list[Problem]


def set_up(index: Index, is_dry_run: bool) -> SetUp:
    editor = _Editor(index)
    added = list(editor.run(writes=not is_dry_run))
    next_steps = list(editor.next_steps()) if added and not is_dry_run else []
    return SetUp(is_dry_run, added, next_steps, unread_files(index))


class _Editor:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._root = Path(index.root)
        self._files: dict[str, ConfigFile] = {}
        self._needs_snapshot = False
        found = find_configuration(self._root)
        self._existing = found if found and found.path.parent == self._root else None
        present = (name for name in ("setup.cfg", "pyproject.toml") if (self._root / name).exists())
        self._home = self._open(self._existing.path.name if self._existing else next(present, "setup.cfg"))

    def run(self, *, writes: bool) -> Iterator[str]:
        contracts = list(self._add_contracts())
        added = [*contracts, *self._add_pylint(), *self._add_flake8()]
        contents = {file.path: file.content() for file in self._files.values() if file.is_changed}
        yield from added
        if writes:
            if self._needs_snapshot:
                write_snapshot(self._index)
                yield f"{DEFAULT_SNAPSHOT}: today's public API; `impact-lint api --write-snapshot` renews it"
            for path, content in contents.items():
                write_atomically(path, content)
            if contracts:
                yield from self._record_today()

    def _open(self, name: str) -> ConfigFile:
        if name not in self._files:
            self._files[name] = open_config(self._root / name)
        return self._files[name]

    def _present(self, names: Iterable[str]) -> Iterator[ConfigFile]:
        return (self._open(name) for name in names if (self._root / name).is_file())

    def _add_contracts(self) -> Iterator[str]:
        file, existing = self._home, self._existing or Configuration(self._home.path, {}, [])
        if existing.our_contracts():
            return
        is_flat = file.path.name == "importlinter.toml" and not table_at(file.document, "tool", "importlinter")
        section = ("importlinter",) if file.path.suffix != ".toml" else () if is_flat else ("tool", "importlinter")
        top_level = existing.top_level
        if top_level.keys().isdisjoint(("root_package", "root_packages")):
            top_level = top_level | {"root_packages": list(root_packages(self._index))}
            file.add_entries(section, "root_packages", top_level["root_packages"], one_to_a_line=True)
        declared = existing.declared_types()
        types = {rule.type_name(): CLASS_PREFIX + name for name, rule in contract_types().items()}
        # Someone else's contract type keeps its name.
        names = {name: name if declared.get(name, ours) == ours else f"impact_{name}" for name, ours in types.items()}
        missing = [f"{names[name]}: {ours}" for name, ours in types.items() if names[name] not in declared]
        if missing:
            file.add_entries(section, "contract_types", missing, one_to_a_line=True)
        taken = {contract.get("id") for contract in existing.contracts}
        for key, values in starter_contracts(self._index, GraphOptions.read(top_level), DEFAULT_SNAPSHOT).items():
            spelled = values | {"type": names[str(values["type"])]}
            file.add_contract(section, f"impact-{key}" if key in taken else key, spelled)
            self._needs_snapshot |= "snapshot" in values and not (self._root / DEFAULT_SNAPSHOT).exists()
            option, value = list(values.items())[-1]
            yield f"{file.path.name}: contract '{values['name']}' ({option} = {value})"

    def _add_pylint(self) -> Iterator[str]:
        configured = (file for file in self._present(_PYLINT_FILES) if _pylint_sections(file) is not None)
        has_room = self._home.path.name in _PYLINT_FILES
        file = next(configured, None) or (self._home if has_room else self._open(".pylintrc"))
        sections = _pylint_sections(file) or []
        with_plugins = [section for section in sections if "load-plugins" in table_at(file.document, *section)]
        main = [section for section in sections if section[-1].lower().endswith(("main", "master"))]
        new = ("MAIN",) if file.path.name in _PYLINT_OWN_FILES else ("pylint.main",)
        section = [("tool", "pylint", "main") if file.path.suffix == ".toml" else new, *main, *with_plugins][-1]
        yield from _enable(file, section, "load-plugins", "impact_lint", "the pylint plugin")

    def _add_flake8(self) -> Iterator[str]:
        configured = (file for file in self._present(_FLAKE8_FILES) if _FLAKE8_SECTIONS & file.document.keys())
        file = next(configured, None) or (self._home if self._home.path.name == "setup.cfg" else self._open(".flake8"))
        key = "enable_extensions" if "enable_extensions" in file.document.get("flake8", {}) else "enable-extensions"
        yield from _enable(file, ("flake8",), key, "ILT", "the flake8 plugin")

    def _record_today(self) -> Iterator[str]:
        index, configuration = self._index, find_configuration(self._root)
        rules = configured_rules(configuration, [kind for kind in messages().values() if kind.can_fail_by_default])
        if found := baseline_of(all_findings(index, rules)):
            write_baseline(index.root, found | read_baseline(index.root))
            yield f"{BASELINE_FILE}: {counted(len(found), 'finding')} of today, accepted so that only new ones fail"

    def next_steps(self) -> Iterator[str]:
        """import-linter finds packages by importing, and adds only the current folder to the path."""
        folders = {folder.rstrip("/") for found in root_packages(self._index).values() for folder in found} - {""}
        yield "Commit these files, and run `lint-imports` or `impact-lint check` in CI."
        if folders:
            yield f"`lint-imports` needs the project installed, or PYTHONPATH={':'.join(sorted(folders))}"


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


def _enable(file: ConfigFile, section: Section, key: str, entry: str, what: str) -> Iterator[str]:
    if entry not in as_list(table_at(file.document, *section).get(key), r"[,\s]"):
        file.add_entries(section, key, [entry])
        yield f"{file.path.name}: {what} ({key} = {entry})"
