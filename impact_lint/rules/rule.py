"""What every rule implements, and what it is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from impact_lint.rules.findings import Finding, Message, Step

if TYPE_CHECKING:
    from impact_lint.index.index import Index


@dataclass(frozen=True)
class CheckScope:
    """The part of the project that findings are wanted for."""

    index: Index
    messages: Collection[Message]
    """Those that are switched on."""
    path: str | None = None
    """The one file that a linter is looking at; None for the whole project."""

    def among(self, paths: Collection[str]) -> list[str]:
        if self.path is None:
            return list(paths)
        return [self.path] if self.path in paths else []

    def source_files(self) -> list[str]:
        return self.among(self.index.layout.source_files)

    def locate(self, finding: Finding, places: Sequence[tuple[str, int]]) -> Iterator[Finding]:
        """Places a finding about many files at the first of `places` that is in scope."""
        for position, (path, line) in enumerate(places):
            if self.path in (None, path):
                yield replace(finding, path=path, line=line, _place_number=position)
                return


class Rule(ABC):
    messages: ClassVar[tuple[Message, ...]]

    @abstractmethod
    def find(self, scope: CheckScope) -> Iterator[Finding]:
        """Every finding in the scope. Others are dropped, so a rule need only skip what is costly."""


def finding_at(
    index: Index,
    node: str,
    message: Message,
    predicate: str,
    advice: str,
    evidence: Iterable[Step] = (),
    *,
    detail: str = "",
    amounts: Mapping[str, float] | None = None,
) -> Finding:
    """A finding on a definition. Its text is the symbol's name and then the predicate."""
    from impact_lint.analysis.evidence import place_of

    place = place_of(index, node)
    text = f"{place.symbol} {predicate}"
    return Finding(message.name, place.symbol, place.path, place.line, text, advice, evidence, detail, amounts or {})
