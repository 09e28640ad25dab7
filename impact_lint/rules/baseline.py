"""The baseline: findings that a team has accepted, so that only new and worsened ones fail."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from impact_lint.errors import ConfigurationError
from impact_lint.rules.findings import NOT_CHECKED, Finding, Identity

BASELINE_FILE = ".impact-lint-baseline.json"
FORMAT_VERSION = 1
_OCCURRENCES = "occurrences"

Baseline = dict[Identity, dict[str, float]]
"""The amounts up to which each finding is accepted."""


def read_baseline(root: str) -> Baseline:
    path = Path(root, BASELINE_FILE)
    if not path.exists():
        return {}
    try:
        document = json.loads(path.read_bytes())
        if (version := document["format_version"]) != FORMAT_VERSION:
            raise ConfigurationError(
                f"{BASELINE_FILE} has format version {version!r}, and this release reads version {FORMAT_VERSION}. "
                "Upgrade impact-lint, or run `impact-lint baseline` to write it anew."
            )
        return {
            Identity(*(str(entry[key]) for key in Identity._fields)): {
                name: amount + 0 for name, amount in entry["amounts"].items()
            }
            for entry in document["findings"]
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ConfigurationError(
            f"{BASELINE_FILE} is damaged ({type(error).__name__}: {error}). "
            "Restore it, or run `impact-lint baseline` to write it anew."
        ) from error


def write_baseline(root: str, baseline: Baseline) -> None:
    """One entry to a line, so that a review and a merge see whole entries."""
    from impact_lint.source.atomic import write_atomically

    entries = (identity._asdict() | {"amounts": amounts} for identity, amounts in sorted(baseline.items()))
    lines = ",".join(f"\n    {json.dumps(entry)}" for entry in entries)
    content = f'{{\n  "format_version": {FORMAT_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'
    write_atomically(Path(root, BASELINE_FILE), content.encode())


def baseline_of(findings: Sequence[Finding]) -> Baseline:
    """A check that did not run is left out: accepting that would accept whatever it might have found."""
    findings = [finding for finding in findings if finding.rule != NOT_CHECKED.name]
    baseline = {finding.identity: dict(sorted(finding.amounts.items())) for finding in findings}
    for identity, count in Counter(finding.identity for finding in findings).items():
        if count > 1:
            baseline[identity][_OCCURRENCES] = count
    return baseline


def unaccepted(baseline: Baseline, findings: Sequence[Finding]) -> list[Finding]:
    """The findings that are new, and those that have grown, which then say so."""
    present, failing = baseline_of(findings), []
    for finding in findings:
        if finding.identity not in baseline:
            failing.append(finding)
        elif finding.rule == NOT_CHECKED.name:
            failing.append(
                replace(finding, message=f"{finding.message}; the baseline lists this, but cannot accept it")
            )
        elif growth := ", ".join(_growth(baseline[finding.identity], present[finding.identity])):
            failing.append(replace(finding, message=f"{finding.message}; grown since the baseline: {growth}"))
    return failing


def _growth(accepted: Mapping[str, float], present: Mapping[str, float]) -> Iterable[str]:
    for name, amount in present.items():
        if amount > (limit := accepted.get(name, int(name == _OCCURRENCES))):
            yield f"{name} from {limit:g} to {amount:g}"
