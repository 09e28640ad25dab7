"""Scores impact-lint's static answers against what real projects' tests execute.

    python tests/benchmarks/accuracy.py [NAME ...] [--misses] [--python python3.12]

The first run for a project downloads it and runs its tests. docs/accuracy.md explains the columns.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from corpus import STORE, checkout, samples, truth_of

from impact_lint import Project

COLUMNS = ("Recall", "Safe", "Selected", "Ideal", "False gaps", "Gaps found", "Callers", "Seen", "False dead")


class Score:
    def __init__(self, project: Project, truth: dict[str, Any]) -> None:
        self.tests: list[str] = truth["tests"]
        self.executed = {name for name, function in truth["functions"].items() if function["executed"]}
        self.count: Counter[str] = Counter()
        self.misses: list[tuple[int, str]] = []
        """Each with a weight, to sort by."""
        for name, function in truth["functions"].items():
            self._add_function(project, name, function)
        dead = tuple(f"{unused.symbol}." for unused in project.dead().dead)
        for name in sorted(self.executed):
            if f"{name}.".startswith(dead):
                self.count["false dead"] += 1
                self.misses.append((len(self.tests), f"{name}: called dead, but it ran"))

    def _add_function(self, project: Project, name: str, function: dict[str, Any]) -> None:
        try:
            answer = project.blast([name], depth=1).to_dict()
        except LookupError:
            answer = {"consumers": [], "tests": []}
            self.misses.append((len(self.tests), f"{name}: not found"))
        is_gap = all(test["kind"] == "possible" for test in answer["tests"])
        if name not in self.executed:
            self.count.update(never_ran=1, gaps_found=is_gap)
            return
        self._add_callers(name, set(function["callers"]), {consumer["symbol"] for consumer in answer["consumers"]})
        if needed := {self.tests[number] for number in function["tests"]}:
            self._add_tests(name, needed, {test["id"] for test in answer["tests"]}.intersection(self.tests), is_gap)

    def _add_callers(self, name: str, callers: set[str], consumers: set[str]) -> None:
        claimed = consumers & self.executed - {name}
        self.count.update(callers=len(callers), claimed=len(claimed), callers_found=len(callers & claimed))
        if lost := callers - claimed:
            self.misses.append((0, f"{name}: callers missed, such as {min(lost)}"))

    def _add_tests(self, name: str, needed: set[str], picked: set[str], is_gap: bool) -> None:
        self.count.update(tested=1, needed=len(needed), picked=len(picked), found=len(needed & picked))
        self.count.update(safe=needed <= picked, false_gaps=is_gap)
        if is_gap:
            self.misses.append((1, f"{name}: called a coverage gap, but tests ran it"))
        if lost := needed - picked:
            self.misses.append((len(lost), f"{name}: {len(lost)} tests missed, such as {min(lost)}"))

    def cells(self) -> list[str]:
        count = self.count

        def share(part: str, whole: str, scale: int = 1) -> str:
            return f"{count[part] / count[whole] / scale:.3f}" if count[whole] else "-"

        return [
            share("found", "needed"),
            share("safe", "tested"),
            share("picked", "tested", len(self.tests)),
            share("needed", "tested", len(self.tests)),
            share("false_gaps", "tested"),
            f"{count['gaps_found']:d} of {count['never_ran']}",
            share("callers_found", "callers"),
            share("callers_found", "claimed"),
            str(count["false dead"]),
        ]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    corpus = samples()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(corpus)}; all by default")
    parser.add_argument("--misses", action="store_true", help="list what was missed, worst first")
    parser.add_argument("--python", default=sys.executable, help="runs the projects' tests; 3.12 or later")
    parser.add_argument("--truth", type=Path, default=STORE / "truth", help="the folder of the recordings")
    options = parser.parse_args()
    if unknown := set(options.names) - set(corpus):
        parser.error(f"not in corpus.toml: {', '.join(sorted(unknown))}")
    print_row("Project", *COLUMNS)
    print_row("---", *["---"] * len(COLUMNS))
    for name in options.names or corpus:
        truth = truth_of(corpus[name], options.truth, options.python)
        with checkout(corpus[name]) as root:
            score = Score(Project.open(root), truth)
        print_row(name, *score.cells())
        for _, miss in sorted(score.misses, reverse=True) if options.misses else ():
            print(miss, file=sys.stderr)


if __name__ == "__main__":
    main()
