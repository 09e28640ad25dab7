"""Writes today's findings to the baseline."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from impact_lint.analysis.evidence import Answer, Problem, problems_of
from impact_lint.errors import ConfigurationError
from impact_lint.index.index import Index
from impact_lint.rules.baseline import BASELINE_FILE, Baseline, baseline_of, read_baseline, write_baseline
from impact_lint.rules.checking import all_findings, configured_rules
from impact_lint.rules.configuration import Configuration
from impact_lint.rules.findings import NOT_CHECKED, Finding, Message
from impact_lint.rules.registry import messages


@dataclass(frozen=True)
class Recorded(Answer):
    path: str
    entries: dict[str, int]
    """How many each rule has."""
    added: int
    changed: int
    dropped: int
    problems: list[Problem]


def record_baseline(index: Index, configuration: Configuration | None, enabled: Collection[Message] = ()) -> Recorded:
    """Records the contracts, what linters report by default, `enabled`, and the messages recorded before."""
    before: Baseline = {}
    with suppress(ConfigurationError):  # Writing it anew is the remedy for a damaged baseline.
        before = read_baseline(index.root)
    earlier = {entry.rule for entry in before}
    wanted = [kind for kind in messages().values() if kind.can_fail_by_default or kind.name in earlier]
    findings = all_findings(index, configured_rules(configuration, [*wanted, *enabled]))
    after = baseline_of(findings)
    write_baseline(index.root, after)
    return Recorded(
        BASELINE_FILE,
        dict(sorted(Counter(entry.rule for entry in after).items())),
        len(after.keys() - before.keys()),
        sum(before[entry] != after[entry] for entry in after.keys() & before.keys()),
        len(before.keys() - after.keys()),
        with_unacceptable(problems_of(index), findings),
    )


def with_unacceptable(problems: Sequence[Problem], findings: Sequence[Finding]) -> list[Problem]:
    """The problems, where those that keep a check from running say that the baseline does not excuse them."""
    unchecked = dict.fromkeys(
        Problem(finding.path, finding.message.removeprefix(f"{finding.path} "))
        for finding in findings
        if finding.rule == NOT_CHECKED.name
    )
    refusal = f"A baseline cannot accept {NOT_CHECKED.name}, so the check fails until this is put right"
    return [
        *(Problem(problem.path, f"{problem.reason}. {refusal}") for problem in unchecked),
        *(problem for problem in problems if problem not in unchecked),
    ]
