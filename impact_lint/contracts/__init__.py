"""The contract types for import-linter: `BlastRadius`, `PublicApi`, `TestedImpact`, `ChangeScope`, `CodeHealth`.

Each is made on demand from the rule of the same name, so a new rule needs no line here.
"""

from impact_lint.contracts.adapter import ImpactContract, contract_class
from impact_lint.errors import did_you_mean
from impact_lint.rules.registry import contract_types


def __getattr__(name: str) -> type[ImpactContract]:
    rules = contract_types()
    if name not in rules:
        raise AttributeError(f"{__name__} has no contract type {name!r}.{did_you_mean(name, rules)}")
    return contract_class(rules[name])


def __dir__() -> list[str]:
    return list(contract_types())
