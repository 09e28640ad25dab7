"""What the baseline and the contracts accept, for the risks of a plan. No rule is run."""

from pathlib import Path

from impact_lint.analysis.plan.risks import Acceptance
from impact_lint.index.index import Index
from impact_lint.rules.baseline import read_baseline
from impact_lint.rules.catalog.blast_radius import EXCEEDED
from impact_lint.rules.catalog.coverage_gap import COVERAGE_GAP
from impact_lint.rules.catalog.public_api import API_BREAK, PublicApi
from impact_lint.rules.catalog.tested_impact import UNTESTED
from impact_lint.rules.configuration import find_configuration

_KINDS = {EXCEEDED.name: "reach", COVERAGE_GAP.name: "untested", UNTESTED: "untested", API_BREAK.name: "interface"}


def acceptances(index: Index) -> list[Acceptance]:
    found = [
        Acceptance(kind, entry.symbol, "the baseline")
        for entry in read_baseline(index.root)
        if (kind := _KINDS.get(entry.rule) or _KINDS.get(entry.detail))
    ]
    configuration = find_configuration(Path(index.root))
    return found + [
        Acceptance("interface", name, f"contract '{contract.name}'")
        for contract in (configuration.our_contracts() if configuration else ())
        if isinstance(contract, PublicApi)
        for name in contract.accepted_breaks
    ]
