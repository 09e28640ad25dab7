"""The risk register: what can go wrong, what to do about it, and whether the team has accepted it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.evidence import Place
from impact_lint.analysis.naming import briefs
from impact_lint.analysis.plan.behaviours import Behaviour
from impact_lint.analysis.plan.domains import AUTH, Sign
from impact_lint.analysis.plan.facts import ENDPOINT, INTERFACE, MESSAGE, SCHEMA, Contract
from impact_lint.analysis.plan.scope import Escape
from impact_lint.analysis.risk import LEVELS
from impact_lint.analysis.targets import matches
from impact_lint.analysis.wording import counted, listed, named
from impact_lint.index.index import Index

OPEN, ACCEPTED = "open", "accepted"
_CONTRACT_RISKS = {
    ENDPOINT: ("Clients of {} see any change in request or response", "Keep the old shape working, or add a version"),
    INTERFACE: ("Code outside this repository may rely on {}", "Keep old uses working; `impact-lint api` finds breaks"),
    MESSAGE: (
        "Senders and messages under way use today's arguments of {}",
        "Accept old and new arguments for a release",
    ),
    SCHEMA: ("Stored rows of {} must fit the new schema", "Add columns as nullable or with a default; drop them later"),
}
_FRAGILE = {
    "order": "Assert the order of the writes in a test",
    "transaction": "Test that a failure midway leaves no partial write",
    "cache": "Clear or re-key cached values on release",
    "lock": "Keep the edit inside the lock, and test concurrent calls",
}


class Acceptance(NamedTuple):
    """A finding that the baseline or a contract lets stand."""

    kind: str
    """`reach`, `untested` or `interface`."""
    symbol: str
    """A dotted name or a pattern."""
    source: str


@dataclass(frozen=True)
class RiskEntry:
    id: str
    kind: str
    level: str
    impact: str
    mitigation: str
    disposition: str
    accepted_by: str


class RiskFinding(NamedTuple):
    kind: str
    level: str
    impact: str
    mitigation: str
    symbols: Sequence[str] = ()
    """It is accepted when each of these is."""


def register(findings: Sequence[RiskFinding], accepted: Sequence[Acceptance]) -> list[RiskEntry]:
    entries = []
    for number, finding in enumerate(sorted(findings, key=lambda finding: -LEVELS.index(finding.level)), 1):
        relevant = [acceptance for acceptance in accepted if acceptance.kind == finding.kind]
        sources = [
            next((one.source for one in relevant if matches(symbol, [one.symbol])), "") for symbol in finding.symbols
        ]
        accepted_by = listed(sources) if all(sources) else ""
        entries.append(RiskEntry(f"R{number}", *finding[:4], ACCEPTED if accepted_by else OPEN, accepted_by))
    return entries


def reach_risks(blast: Blast, escapes: Sequence[Escape]) -> Iterator[RiskFinding]:
    risk = blast.risk
    if risk.is_at_least("medium"):
        impact, mitigation = f"A mistake spreads: {risk.reason}", risk.advice.capitalize()
        yield RiskFinding("reach", risk.level, impact, mitigation, [target.name for target in blast.targets])
    if escapes:
        impact = f"The impact leaves the scope, into {named((escape.path for escape in escapes), most=2)}"
        yield RiskFinding("scope", "high", impact, "Keep what those files see unchanged, or widen the scope")


def test_risks(index: Index, blast: Blast, own: set[str], gaps: Sequence[Place]) -> Iterator[RiskFinding]:
    direct = {consumer.symbol for consumer in blast.consumers if consumer.depth == 1}
    is_risky = blast.risk.is_at_least("high")
    if untested := [gap for gap in gaps if gap.symbol in own]:
        impact = f"No test reaches {named(briefs(untested))}, so a mistake there goes unseen"
        level = "high" if is_risky else "medium"
        yield RiskFinding("untested", level, impact, "Write a direct test first", [gap.symbol for gap in untested])
    if callers := [gap for gap in gaps if gap.symbol in direct]:
        impact = f"{counted(len(callers), 'direct caller')} could break with no test failing"
        mitigation = f"Test {named(briefs(callers), most=2)}"
        yield RiskFinding(
            "untested", "medium" if is_risky else "low", impact, mitigation, [gap.symbol for gap in callers]
        )


def contract_risks(contracts: Sequence[Contract]) -> Iterator[RiskFinding]:
    for kind, (impact, mitigation) in _CONTRACT_RISKS.items():
        if touched := [contract for contract in contracts if contract.kind == kind]:
            names = named((contract.name for contract in touched), most=2)
            level = "low" if kind == INTERFACE else "medium"
            symbols = [contract.symbol for contract in touched]
            yield RiskFinding(kind.split()[-1], level, impact.format(names), mitigation, symbols)


def behaviour_risks(behaviours: Sequence[Behaviour], signs: Sequence[Sign]) -> Iterator[RiskFinding]:
    """Both are those of the targets themselves."""
    if auth := next((sign for sign in signs if sign.domain == AUTH), None):
        impact = f"A mistake in auth code can let the wrong user in or lock the right one out ({auth.reason})"
        yield RiskFinding("auth", "medium", impact, "Test the refused cases too, and ask for a security review")
    for kind, mitigation in _FRAGILE.items():
        if behaviour := next((behaviour for behaviour in behaviours if behaviour.kind == kind), None):
            yield RiskFinding(kind, "medium", behaviour.located, mitigation)
