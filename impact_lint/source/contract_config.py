"""Finds and parses import-linter's configuration, without the cost of importing import-linter."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from impact_lint.errors import ConfigurationError
from impact_lint.source.config_files import as_list, parse_config, table_at

CONFIG_FILES = ("setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml")
"""In the order in which lint-imports tries them."""
_PUBLIC_API = "impact_lint.contracts.PublicApi"


class ContractConfig(NamedTuple):
    path: Path
    top_level: dict[str, Any]
    contracts: list[dict[str, Any]]
    """The options of every contract, ours or not."""


def find_contract_config(start: Path) -> ContractConfig | None:
    """The one that lint-imports would read in that folder, or in the nearest above it in the repository."""
    for folder in (start, *start.parents):
        for name in CONFIG_FILES:
            if (folder / name).is_file() and (found := read_contract_config(folder / name)):
                return found
        if (folder / ".git").exists():
            break
    return None


def read_contract_config(path: Path) -> ContractConfig | None:
    content = path.read_bytes()
    if b"importlinter" not in content and b"root_package" not in content:
        return None
    document = parse_config(path.name, content)
    if path.suffix != ".toml":
        prefix = "importlinter:"
        sections = {key.rpartition(":")[2]: raw for key, raw in document.items() if key.startswith(prefix)}
        contracts = [{"id": key} | _interpolated(raw) for key, raw in sections.items()]
        top_level = _interpolated(table_at(document, "importlinter"))
        return ContractConfig(path, top_level, contracts) if "importlinter" in document else None
    is_flat = path.name != "pyproject.toml" and not document.keys().isdisjoint(("root_package", "root_packages"))
    table = table_at(document, "tool", "importlinter") or (document if is_flat else {})
    contracts = table.get("contracts", [])
    if not isinstance(contracts, list) or not all(isinstance(contract, dict) for contract in contracts):
        raise ConfigurationError(f"{path.name}: write each contract under [[tool.importlinter.contracts]].")
    return ContractConfig(path, table, contracts) if table else None


def _interpolated(section: Mapping[str, str]) -> dict[str, str]:
    return {key: value.replace("%%", "%") for key, value in section.items()}


class GuardedApi(NamedTuple):
    """What a `public_api` contract declares to be API."""

    modules: list[str]
    snapshot: str


def guarded_apis(root: str) -> list[GuardedApi]:
    """A file that cannot be parsed declares nothing; whatever checks the contracts reports that."""
    try:
        config = find_contract_config(Path(root))
    except ConfigurationError:
        config = None
    if config is None:
        return []
    top_level = config.top_level
    declared = (entry.partition(":") for entry in _entries(top_level.get("contract_types")))
    types = {"public_api", *(name.strip() for name, _, dotted in declared if dotted.strip() == _PUBLIC_API)}
    roots = top_level.get("root_packages", top_level.get("root_package"))
    return [
        GuardedApi(
            [word.removesuffix(".**") for entry in _entries(raw.get("modules", roots)) for word in entry.split()],
            "".join(_entries(raw.get("snapshot"))),
        )
        for raw in config.contracts
        if types.intersection(_entries(raw.get("type")))
    ]


def without_comment(value: str) -> str:
    """import-linter leaves a trailing comment in the value."""
    return re.sub(r"(?m)(?:^|\s)[#;].*$", "", value).strip()


def _entries(raw: object) -> list[str]:
    return as_list([without_comment(line) for line in as_list(raw, r"[\r\n]")])
