"""How risky a change is: the first rule that matches, named in the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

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


RiskRule = Enum("RiskRule", "STALE_USE SHARE PROTECTED BREAK PUBLIC UNGUARDED FILES COMPLEXITY")


@dataclass(frozen=True)
class Risk:
    level: str
    reason: str
    advice: str
    _rule: RiskRule

    @property
    def rule(self) -> RiskRule:
        return self._rule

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

    def merged(self, removed: "RiskFactors") -> "RiskFactors":
        """Adds the factors of removed code, which only the old index knows."""
        is_public = self.is_public or removed.is_public
        return replace(self, is_public=is_public, protected=[*self.protected, *removed.protected])


def assess_risk(factors: RiskFactors, settings: Settings) -> Risk:
    level, rule, reason = next(_matching_rules(factors, settings))
    return Risk(level, reason, _ADVICE[level], rule)


def _matching_rules(factors: RiskFactors, settings: Settings) -> Iterator[tuple[str, RiskRule, str]]:
    radius = factors.radius
    consumers = counted(radius.consumer_files, "consumer file")
    share = 100 * radius.files / radius.source_files if radius.consumer_files > settings.share_above_files else 0
    affected = f"{radius.percent:g}% of source files are affected ({radius.files:,} of {radius.source_files:,})"
    if factors.stale_uses:
        yield "critical", RiskRule.STALE_USE, f"the change leaves {counted(factors.stale_uses, 'stale use')}"
    if share > settings.critical_percent:
        yield "critical", RiskRule.SHARE, f"{affected}, over {settings.critical_percent:g}%"
    if factors.protected:
        yield "high", RiskRule.PROTECTED, f"{factors.protected[0]} is protected"
    if factors.breaks:
        yield "high", RiskRule.BREAK, f"the change has {counted(factors.breaks, 'break')} of public API"
    if factors.is_public and radius.consumer_files > settings.public_high_files:
        yield "high", RiskRule.PUBLIC, f"public API with {consumers}, over {settings.public_high_files}"
    if factors.unguarded:
        yield "high", RiskRule.UNGUARDED, f"{factors.unguarded[0]} is guarded and has no direct test"
    if share and share >= settings.high_percent:
        yield "high", RiskRule.SHARE, f"{affected}, {settings.high_percent:g}% or more"
    if radius.consumer_files > settings.medium_files:
        yield "medium", RiskRule.FILES, f"{consumers}, over {settings.medium_files}"
    if share and share >= settings.medium_percent:
        yield "medium", RiskRule.SHARE, f"{affected}, {settings.medium_percent:g}% or more"
    if factors.complexity >= settings.medium_complexity:
        reason = f"the change has complexity {factors.complexity}, {settings.medium_complexity} or more"
        yield "medium", RiskRule.COMPLEXITY, reason
    yield "low", RiskRule.FILES, f"{consumers}, and no rule for a higher risk matches"
