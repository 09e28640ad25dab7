"""Makes rules of the contracts in import-linter's configuration that are ours."""

from collections.abc import Iterator
from pathlib import Path

from impact_lint.errors import ConfigurationError, did_you_mean
from impact_lint.rules import options
from impact_lint.rules.contract import ContractRule, GraphOptions
from impact_lint.rules.registry import contract_types
from impact_lint.source.contract_config import (
    ContractConfig,
    find_contract_config,
    read_contract_config,
    without_comment,
)

CLASS_PREFIX = "impact_lint.contracts."


class Configuration(ContractConfig):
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
            spelled = without_comment(str(raw.get("type", "")))
            name, dotted = str(raw.get("name") or raw.get("id") or spelled), types.get(spelled, "")
            if dotted in ours:
                yield ours[dotted](name, GraphOptions.read(self.top_level), raw)
            elif dotted.startswith("impact_lint."):
                raise ConfigurationError(f"contract_types: there is no {dotted}.{did_you_mean(dotted, ours)}")
            elif not dotted and (hint := did_you_mean(spelled, (key for key in types if types[key] in ours))):
                raise ConfigurationError(f"Contract '{name}' has the unknown type {spelled!r}.{hint}")


def find_configuration(start: Path) -> Configuration | None:
    found = find_contract_config(start)
    return Configuration(*found) if found else None


def read_configuration(path: Path) -> Configuration:
    if not path.is_file() or (found := read_contract_config(path)) is None:
        raise ConfigurationError(f"{path} holds no import-linter configuration. Name the file that has the contracts.")
    return Configuration(*found)
