"""Finds the rules in the catalog."""

import os
from functools import cache
from importlib import import_module

from impact_lint.errors import ImpactLintError, did_you_mean
from impact_lint.rules import catalog
from impact_lint.rules.contract import ContractRule
from impact_lint.rules.findings import NOT_CHECKED, Message
from impact_lint.rules.rule import Rule


@cache
def _rule_classes() -> list[type[Rule]]:
    files = sorted(name for name in os.listdir(catalog.__path__[0]) if name.endswith(".py") and name[0].isalpha())
    modules = [import_module(f"{catalog.__name__}.{name.removesuffix('.py')}") for name in files]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Rule) and value.__module__ == module.__name__
    ]


def contract_types() -> dict[str, type[ContractRule]]:
    """By class name, as `contract_types` spells it."""
    return {rule.__name__: rule for rule in _rule_classes() if issubclass(rule, ContractRule)}


def standalone_rules() -> list[Rule]:
    """Those that need no contract."""
    return [rule() for rule in _rule_classes() if not issubclass(rule, ContractRule)]


@cache
def messages() -> dict[str, Message]:
    """By name, in the order of their numbers."""
    found = {NOT_CHECKED, *(message for rule in _rule_classes() for message in rule.messages)}
    return {message.name: message for message in sorted(found, key=lambda message: message.flake8_code)}


def find_message(text: str) -> Message:
    """By its name, pylint id or flake8 code."""
    spelled = text.strip().replace("_", "-")
    for message in messages().values():
        if spelled.lower() == message.name or spelled.upper() in (message.pylint_id, message.flake8_code):
            return message
    hint = did_you_mean(spelled, messages()) or f" The messages are: {', '.join(messages())}."
    raise ImpactLintError(f"There is no message {text!r}.{hint}")
