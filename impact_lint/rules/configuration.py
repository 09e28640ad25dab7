"""Reads our contracts from import-linter's configuration, without the cost of importing import-linter."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from impact_lint.errors import ConfigurationError, did_you_mean
from impact_lint.rules import options
from impact_lint.rules.contract import ContractRule, GraphOptions
from impact_lint.rules.registry import contract_types
from impact_lint.source.config_files import parse_config, table_at

CONFIG_FILES = ("setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml")
"""In the order in which lint-imports tries them."""
CLASS_PREFIX = "impact_lint.contracts."


class Configuration(NamedTuple):
    path: Path
    top_level: dict[str, Any]
    contracts: list[dict[str, Any]]
    """The options of every contract, ours or not."""

    def declared_types(self) -> dict[str, str]:
        """The class that `contract_types` gives for each type."""
        pairs = (entry.partition(":") for entry in options.entries(self.top_level.get("contract_types", [])))
        return {name.strip(): dotted.strip() for name, _, dotted in pairs}

    def our_contracts(self) -> list[ContractRule]:
        try:
            return list(self._build())
        except (ConfigurationError, ValueError) as error:
            raise ConfigurationError(f"{self.path.name}: {error}") from error

    def _build(self) -> Iterator[ContractRule]:
        ours = {CLASS_PREFIX + name: rule for name, rule in contract_types().items()}
        types = {rule.type_name(): dotted for dotted, rule in ours.items()} | self.declared_types()
        for raw in self.contracts:
            spelled = options.without_comment(str(raw.get("type", "")))
            name, dotted = str(raw.get("name") or raw.get("id") or spelled), types.get(spelled, "")
            if dotted in ours:
                yield ours[dotted](name, GraphOptions.read(self.top_level), raw)
            elif dotted.startswith("impact_lint."):
                raise ConfigurationError(f"contract_types: there is no {dotted}.{did_you_mean(dotted, ours)}")
            elif not dotted and (hint := did_you_mean(spelled, types)):
                raise ConfigurationError(f"Contract '{name}' has the unknown type {spelled!r}.{hint}")


def find_configuration(start: Path) -> Configuration | None:
    """The one that lint-imports would read in that folder, or in the nearest above it in the repository."""
    for folder in (start, *start.parents):
        for name in CONFIG_FILES:
            if (folder / name).is_file() and (found := _read(folder / name)):
                return found
        if (folder / ".git").exists():
            break
    return None


def read_configuration(path: Path) -> Configuration:
    if not path.is_file() or (found := _read(path)) is None:
        raise ConfigurationError(f"{path} holds no import-linter configuration. Name the file that has the contracts.")
    return found


def _read(path: Path) -> Configuration | None:
    content = path.read_bytes()
    if b"importlinter" not in content and b"root_package" not in content:
        return None
    document = parse_config(path.name, content)
    if path.suffix != ".toml":
        prefix = "importlinter:"
        sections = {key.rpartition(":")[2]: raw for key, raw in document.items() if key.startswith(prefix)}
        contracts = [{"id": key} | _interpolated(raw) for key, raw in sections.items()]
        return Configuration(path, document["importlinter"], contracts) if "importlinter" in document else None
    is_flat = path.name != "pyproject.toml" and not document.keys().isdisjoint(("root_package", "root_packages"))
    table = table_at(document, "tool", "importlinter") or (document if is_flat else {})
    contracts = table.get("contracts", [])
    if not isinstance(contracts, list) or not all(isinstance(contract, dict) for contract in contracts):
        raise ConfigurationError(f"{path.name}: write each contract under [[tool.importlinter.contracts]].")
    return Configuration(path, table, contracts) if table else None


def _interpolated(section: Mapping[str, str]) -> dict[str, str]:
    return {key: value.replace("%%", "%") for key, value in section.items()}
