"""Adds a set-up that passes today to the configuration that each host already reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from impact_lint.analysis.api.snapshot import DEFAULT_SNAPSHOT, write_snapshot
from impact_lint.analysis.evidence import Answer, Problem, unread_files
from impact_lint.analysis.wording import counted
from impact_lint.index.index import Index
from impact_lint.rules.baseline import BASELINE_FILE, baseline_of, read_baseline, write_baseline
from impact_lint.rules.checking import all_findings, configured_rules
from impact_lint.rules.configuration import CLASS_PREFIX, Configuration, find_configuration
from impact_lint.rules.contract import GraphOptions
from impact_lint.rules.recording import with_unacceptable
from impact_lint.rules.registry import contract_types, messages
from impact_lint.setup.config_editing import ConfigFiles
from impact_lint.setup.linters import LinterSetup
from impact_lint.setup.starter import root_packages, starter_contracts
from impact_lint.source.atomic import write_atomically
from impact_lint.source.config_files import table_at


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
    return SetUp(is_dry_run, added, [*editor.linters.left_to_user, *next_steps], editor.problems)


class _Editor:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._root = Path(index.root)
        self._files = ConfigFiles()
        self._needs_snapshot = False
        found = find_configuration(self._root)
        self._existing = found if found and found.path.parent == self._root else None
        present = (name for name in ("setup.cfg", "pyproject.toml") if (self._root / name).exists())
        self._home = self._files.open(
            self._existing.path if self._existing else self._root / next(present, "setup.cfg")
        )
        self.linters = LinterSetup(self._root, self._files, self._home)
        self.problems = unread_files(index)

    def run(self, *, writes: bool) -> Iterator[str]:
        contracts = list(self._add_contracts())
        added = [*contracts, *self.linters.add_pylint(), *self.linters.add_flake8()]
        contents = self._files.changed_contents()
        yield from added
        if writes:
            if self._needs_snapshot:
                write_snapshot(self._index)
                yield f"{DEFAULT_SNAPSHOT}: today's public API; `impact-lint api --write-snapshot` renews it"
            for path, content in contents.items():
                write_atomically(path, content)
            if contracts:
                yield from self._record_today()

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

    def _record_today(self) -> Iterator[str]:
        index, configuration = self._index, find_configuration(self._root)
        rules = configured_rules(configuration, [kind for kind in messages().values() if kind.can_fail_by_default])
        findings = all_findings(index, rules)
        self.problems = with_unacceptable(self.problems, findings)
        if found := baseline_of(findings):
            write_baseline(index.root, found | read_baseline(index.root))
            yield f"{BASELINE_FILE}: {counted(len(found), 'finding')} of today, accepted so that only new ones fail"

    def next_steps(self) -> Iterator[str]:
        """import-linter finds packages by importing, and adds only the current folder to the path."""
        folders = {folder.rstrip("/") for found in root_packages(self._index).values() for folder in found} - {""}
        yield "Commit these files, and run `lint-imports` or `impact-lint check` in CI."
        if folders:
            yield f"`lint-imports` needs the project installed, or PYTHONPATH={':'.join(sorted(folders))}"
