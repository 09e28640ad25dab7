"""What a rule reports, independent of any host."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from impact_lint.errors import ImpactLintError
from impact_lint.source.memory import OUT_OF_MEMORY, is_out_of_memory


class Message(NamedTuple):
    """A kind of finding. A retired id is never used again."""

    pylint_id: str
    name: str
    description: str
    is_default: bool = True

    @property
    def flake8_code(self) -> str:
        return f"ILT1{self.pylint_id[-2:]}"

    @property
    def is_informational(self) -> bool:
        return self.pylint_id.startswith("I")

    @property
    def can_fail_by_default(self) -> bool:
        return self.is_default and not self.is_informational


CONTRACT_BROKEN = Message("W7807", "impact-contract-broken", "Code breaks an impact-lint contract.")
NOT_CHECKED = Message("W7810", "impact-not-checked", "impact-lint could not check this, so silence proves nothing.")


@dataclass(frozen=True)
class Step:
    """One line of evidence."""

    path: str
    line: int
    text: str


class LongEvidence(ABC):
    """Evidence that can run to thousands of steps for each of thousands of findings."""

    @abstractmethod
    def nearest(self, most: int | None) -> tuple[list[Step], bool]:
        """The steps for the `most` nearest consumers, and whether that is all of them."""

    def __iter__(self) -> Iterator[Step]:
        steps, _ = self.nearest(None)
        return iter(steps)


class Identity(NamedTuple):
    """Identifies a finding in the baseline, regardless of line numbers and amounts."""

    symbol: str
    rule: str
    contract: str
    detail: str

    def __str__(self) -> str:
        notes = ", ".join(note for note in (self.detail, self.contract and f"contract '{self.contract}'") if note)
        return f"{self.rule} on {self.symbol}" + (f" ({notes})" if notes else "")


@dataclass(frozen=True)
class Finding:
    rule: str
    """The name of its `Message`."""
    symbol: str
    path: str
    line: int
    message: str
    """One line, with the numbers that matter."""
    advice: str
    evidence: Iterable[Step] = ()
    """May be a generator: editors show none, and so do not pay for it."""
    detail: str = ""
    """Tells apart several findings of one rule on one symbol."""
    amounts: Mapping[str, float] = field(default_factory=dict)
    """How bad it is. A baselined finding fails again when one of these grows."""
    contract: str = ""
    _place_number: int | None = None
    """For a finding about many files, which of its places this is."""

    @property
    def identity(self) -> Identity:
        return Identity(self.symbol, self.rule, self.contract, self.detail)

    @property
    def is_multi_file(self) -> bool:
        return self._place_number is not None

    @property
    def is_repeat(self) -> bool:
        """Whether this repeats, in another file that it concerns, a finding about many files."""
        return bool(self._place_number)

    @property
    def labelled_message(self) -> str:
        return f"{self.message} (contract '{self.contract}')" if self.contract else self.message


def describe_failure(error: Exception) -> str:
    """The cause and the remedy, for a host that must go on running."""
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if isinstance(error, ImpactLintError | OSError):
        return str(error)
    return f"impact-lint had an internal error ({error!r}). `IMPACT_LINT_DEBUG=1 impact-lint check` shows where."
