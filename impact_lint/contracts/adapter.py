"""Runs one of our rules as an import-linter contract."""

import gc
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from grimp import ImportGraph
from importlinter import Contract, ContractCheck
from importlinter.application import output
from importlinter.domain.contract import InvalidContractOptions
from rich.markup import escape

from impact_lint.errors import ImpactLintError
from impact_lint.index.grimp_graph import agreeing_with
from impact_lint.index.index import Index
from impact_lint.project import Project
from impact_lint.report.document import render_text
from impact_lint.report.findings import findings_blocks
from impact_lint.report.printable import printable
from impact_lint.rules.baseline import read_baseline
from impact_lint.rules.checking import check_rules
from impact_lint.rules.contract import ContractRule, GraphOptions, InvalidOptionsError
from impact_lint.rules.findings import describe_failure

# The contracts of one run share their session options, and so one reading of the project.
_projects: WeakValueDictionary[int, Project] = WeakValueDictionary()


class ImpactContract(Contract):
    rule_class: ClassVar[type[ContractRule]]

    def __init__(self, name: str, session_options: dict[str, Any], contract_options: dict[str, Any]) -> None:
        # The rule reads the options, since the other hosts cannot afford to import import-linter's fields.
        super().__init__(name, session_options, {})
        self.contract_options = contract_options
        try:
            self._rule = self.rule_class(name, GraphOptions.read(session_options), contract_options)
        except InvalidOptionsError as error:
            raise InvalidContractOptions({key: _as_markup(text) for key, text in error.errors.items()}) from error

    def check(self, graph: ImportGraph, verbose: bool, **kwargs: Any) -> ContractCheck:
        try:
            opened = Project.open(os.getcwd())
            self._project = _projects.setdefault(id(self.session_options), opened)
            return self._project.ask(lambda index: self._check(index, graph, is_first=self._project is opened))
        except Exception as error:
            raise ImpactLintError(_as_markup(describe_failure(error))) from error

    def _check(self, own: Index, graph: ImportGraph, *, is_first: bool) -> ContractCheck:
        roots = self._rule.graph_options.root_packages
        index = own.once(("agreeing with Grimp", roots), lambda: agreeing_with(own, graph, _locations(roots)))
        result = check_rules(index, [self._rule], read_baseline(index.root))
        # The index lives until `lint-imports` ends, and the collector would search it again and again.
        gc.freeze()
        if not is_first:  # Unreadable files are named once in a run.
            result = replace(result, problems=[])
        return ContractCheck(
            kept=not result.fails,
            metadata={"findings": result.findings},
            warnings=[_as_markup(note) for note in result.notes()],
            ignored_import_count=len(self._rule.ignored(index)),
        )

    def render_broken_contract(self, check: ContractCheck) -> None:
        blocks = findings_blocks(check.metadata["findings"])
        text = render_text(blocks).replace("(--all shows them)", "(`impact-lint check --all` shows them)")
        output.console.print(f"{text}\n", markup=False, emoji=False, highlight=False, soft_wrap=True)


@cache
def contract_class(rule: type[ContractRule]) -> type[ImpactContract]:
    return type(rule.__name__, (ImpactContract,), {"rule_class": rule, "__doc__": rule.__doc__})


def _locations(packages: Sequence[str]) -> dict[str, list[str]]:
    """Where Grimp found them. It has made the same look-ups, so these import nothing further."""
    specs = {package: find_spec(package) for package in packages}
    return {package: list(spec.submodule_search_locations or ()) for package, spec in specs.items() if spec}


def _as_markup(text: str) -> str:
    """import-linter prints through rich. A tag after each colon keeps `:100:` from becoming an emoji."""
    return ":[none][/none]".join(escape(part) for part in printable(text).split(":"))
