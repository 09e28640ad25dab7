"""How risky a change is: the first rule that matches, named in the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from impact_lint.analysis.radius import Radius
from impact_lint.analysis.wording import counted
from impact_lint.source.settings import Settings

LEVELS = ("low", "medium", "high", "critical")
_ADVICE = {
    "critical": "test widely and ship behind a feature flag",
    "high": "run integration tests and roll out in stages",
    "medium": "test the affected parts",
    "low": "run the usual tests",
}


@dataclass(frozen=True)
class Risk:
    level: str
    reason: str
    advice: str

    def is_at_least(self, level: str) -> bool:
        return LEVELS.index(self.level) >= LEVELS.index(level)


@dataclass(frozen=True)
class RiskFactors:
    radius: Radius
    is_public: bool = False
    protected: Sequence[str] = ()
    """The targets that match the `protected` setting."""
    unguarded: Sequence[str] = ()
    """The targets that match `guarded` and have no direct test."""
    stale_uses: int = 0
    breaks: int = 0
    complexity: int = 0


def assess_risk(factors: RiskFactors, settings: Settings) -> Risk:
    level, reason = next(_matching_rules(factors, settings))
    return Risk(level, reason, _ADVICE[level])


def _matching_rules(factors: RiskFactors, settings: Settings) -> Iterator[tuple[str, str]]:
    radius = factors.radius
    consumers = counted(radius.consumer_files, "consumer file")
    share = 100 * radius.files / radius.source_files if radius.consumer_files > settings.share_above_files else 0
    affected = f"{radius.percent:g}% of source files are affected ({radius.files:,} of {radius.source_files:,})"
    if factors.stale_uses:
        yield "critical", f"the change leaves {counted(factors.stale_uses, 'stale use')}"
    if share > settings.critical_percent:
        yield "critical", f"{affected}, over {settings.critical_percent:g}%"
    if factors.protected:
        yield "high", f"{factors.protected[0]} is protected"
    if factors.breaks:
        yield "high", f"the change has {counted(factors.breaks, 'break')} of public API"
    if factors.is_public and radius.consumer_files > settings.public_high_files:
        yield "high", f"public API with {consumers}, over {settings.public_high_files}"
    if factors.unguarded:
        yield "high", f"{factors.unguarded[0]} is guarded and has no direct test"
    if share and share >= settings.high_percent:
        yield "high", f"{affected}, {settings.high_percent:g}% or more"
    if radius.consumer_files > settings.medium_files:
        yield "medium", f"{consumers}, over {settings.medium_files}"
    if share and share >= settings.medium_percent:
        yield "medium", f"{affected}, {settings.medium_percent:g}% or more"
    if factors.complexity >= settings.medium_complexity:
        yield "medium", f"the change has complexity {factors.complexity}, {settings.medium_complexity} or more"
    yield "low", f"{consumers}, and no rule for a higher risk matches"
