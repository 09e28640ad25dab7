"""Runs rules, and holds their findings against the baseline. Every host comes through here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from impact_lint.analysis.evidence import Answer, Problem, problems_of
from impact_lint.errors import ConfigurationError
from impact_lint.index.index import Index
from impact_lint.rules.baseline import Baseline, read_baseline, unaccepted
from impact_lint.rules.configuration import Configuration
from impact_lint.rules.contract import ContractRule
from impact_lint.rules.findings import NOT_CHECKED, Finding, Identity, LongEvidence, Message, Step
from impact_lint.rules.registry import messages, standalone_rules
from impact_lint.rules.rule import CheckScope, Rule

MOST_CONSUMERS, FEWEST_CONSUMERS = 30_000, 10
"""The evidence budget: all findings together list up to the first number, each at least the second."""


@dataclass(frozen=True)
class ContractVerdict:
    name: str
    type: str
    kept: bool


@dataclass(frozen=True)
class ObsoleteEntry:
    """An entry of the baseline whose finding is gone."""

    symbol: str
    rule: str
    contract: str
    detail: str


@dataclass(frozen=True)
class CheckResult(Answer):
    contracts: list[ContractVerdict]
    findings: list[Finding]
    """Those that the baseline does not accept."""
    baselined: int
    obsolete_baseline: list[ObsoleteEntry]
    warnings: list[str]
    problems: list[Problem]

    @property
    def fails(self) -> bool:
        return any(not messages()[finding.rule].is_informational for finding in self.findings)

    def notes(self) -> list[str]:
        """The warnings to show beside the findings."""
        obsolete = (Identity(**vars(entry)) for entry in self.obsolete_baseline)
        named = {finding.path for finding in self.findings if finding.rule == NOT_CHECKED.name}
        return [
            *self.warnings,
            *(f"{problem.path} {problem.reason}." for problem in self.problems if problem.path not in named),
            *(f"The baseline's {entry} no longer applies; `impact-lint baseline` drops it." for entry in obsolete),
        ]


def configured_rules(configuration: Configuration | None, enabled: Collection[Message]) -> list[Rule]:
    """The contracts, and those of the other rules that have a message switched on."""
    contracts = configuration.our_contracts() if configuration else []
    return [*contracts, *(rule for rule in standalone_rules() if any(found in enabled for found in rule.messages))]


def check(index: Index, configuration: Configuration | None, enabled: Collection[Message]) -> CheckResult:
    """Every contract's findings, and those of the `enabled` messages."""
    rules = configured_rules(configuration, enabled)
    if not rules:
        raise ConfigurationError(
            f"{index.root} has no impact-lint contract, so nothing was checked. Run `impact-lint init` to add some."
        )
    baseline = read_baseline(index.root)
    names = {"", *(rule.name for rule in rules if isinstance(rule, ContractRule))}
    return check_rules(index, rules, baseline, [entry for entry in baseline if entry.contract not in names])


def check_rules(
    index: Index, rules: Sequence[Rule], baseline: Baseline, orphans: Sequence[Identity] = ()
) -> CheckResult:
    """`orphans` are the baseline's entries for contracts that are gone."""
    found = all_findings(index, rules)
    failing = unaccepted(baseline, found)
    contracts = [rule for rule in rules if isinstance(rule, ContractRule)]
    broken, present = {finding.contract for finding in failing}, {finding.identity for finding in found}
    gone = [entry for entry in baseline if entry not in present and any(_owns(rule, entry) for rule in rules)]
    return CheckResult(
        [ContractVerdict(rule.name, rule.type_name(), rule.name not in broken) for rule in contracts],
        [_with_evidence(finding, max(MOST_CONSUMERS // len(failing), FEWEST_CONSUMERS)) for finding in failing],
        len(found) - len(failing),
        [ObsoleteEntry(*entry) for entry in sorted({*gone, *orphans})],
        [warning for rule in contracts for warning in rule.warnings(index)],
        problems_of(index),
    )


def _with_evidence(finding: Finding, most: int) -> Finding:
    if not isinstance(finding.evidence, LongEvidence):
        return replace(finding, evidence=list(finding.evidence))
    steps, is_whole = finding.evidence.nearest(most)
    rest = Step(finding.path, finding.line, f"may have more consumers: `impact-lint blast {finding.symbol}` lists all")
    return replace(finding, evidence=steps if is_whole else [*steps, rest])


def all_findings(index: Index, rules: Sequence[Rule]) -> list[Finding]:
    scope = CheckScope(index, messages().values())
    return [finding for rule in rules for finding in findings_of(rule, scope)]


def findings_of(rule: Rule, scope: CheckScope) -> list[Finding]:
    wanted = {message.name for message in scope.messages}
    if wanted.isdisjoint(message.name for message in rule.messages):
        return []
    found = _contract_findings(rule, scope) if isinstance(rule, ContractRule) else rule.find(scope)
    shown = (finding for finding in found if finding.rule in wanted and scope.path in (None, finding.path))
    return sorted(shown, key=lambda finding: (finding.path, finding.line, finding.identity))


def unreadable(index: Index, path: str) -> Finding:
    return _not_checked(index, path, index.problems[path])


def _not_checked(index: Index, path: str, reason: str) -> Finding:
    advice = "Make the file readable." if path in index.problems else "Put that right, so that the check can run."
    return Finding(NOT_CHECKED.name, index.layout.modules.get(path, path), path, 1, f"{path} {reason}", advice)


def _contract_findings(contract: ContractRule, scope: CheckScope) -> Iterator[Finding]:
    is_wanted = NOT_CHECKED in scope.messages and scope.among(contract.root_files(scope.index))
    unread = [_not_checked(scope.index, *cause) for cause in contract.unchecked(scope.index)] if is_wanted else []
    for finding in (*unread, *contract.find(scope)):
        yield replace(finding, contract=contract.name, advice=contract.broken_contract_guidance or finding.advice)


def _owns(rule: Rule, entry: Identity) -> bool:
    if isinstance(rule, ContractRule):
        return entry.contract == rule.name
    return not entry.contract and any(message.name == entry.rule for message in rule.messages)
