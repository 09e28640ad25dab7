"""Times impact-lint beside its peers and hosts: whole processes, taken in turn, median ratio.

    python tests/benchmarks/speed.py [NAME ...]

It needs tach, vulture and griffe in the same environment, and exits 1 while a ratio is over its target.
"""

import argparse
import shutil
import sys
import time
from statistics import median
from typing import NamedTuple

from corpus import Sample, checkout
from everyday import functions_in
from timing import git, timed


class Subject(NamedTuple):
    sample: Sample
    file: str
    """It is queried, linted and edited."""
    function: str


SUBJECTS = {
    "django": Subject(Sample("django", "5.2.20", "django"), "django/utils/text.py", "slugify"),
    "homeassistant": Subject(
        Sample("homeassistant", "2024.3.3", "homeassistant", wheel=True),
        "homeassistant/util/color.py",
        "color_hs_to_RGB",
    ),
}
BUILT_IN = """[importlinter]
root_packages =
    {source}
contract_types =
    blast_radius: impact_lint.contracts.BlastRadius
[importlinter:contract:built-in]
name = Built in
type = independence
modules =
    {source}.__main__
    {module}
"""
OURS = """[importlinter:contract:ours]
name = Ours
type = blast_radius
modules = {source}.**
max_files = 100000
[importlinter:contract:tight]
name = Tight
type = blast_radius
modules = {module}
max_files = 1
"""
MOST_MIB = 500


class Edits:
    def __init__(self, root, subject):
        self.root, self.file, self.function = root, root / subject.file, subject.function
        self._callees = (node.name for node in functions_in(self.file.read_text()) if node.name != self.function)

    def nothing(self):
        pass

    def cold(self):
        shutil.rmtree(self.root / ".impact_lint_cache", ignore_errors=True)

    def body(self):
        self._insert(f"str({time.time_ns()})")

    def call(self):
        """Another function of the file each time, so that the graph gains an edge."""
        self._insert(f"{next(self._callees)}()")

    def _insert(self, statement):
        lines = self.file.read_text().splitlines(keepends=True)
        (function,) = (node for node in functions_in("".join(lines)) if node.name == self.function)
        lines.insert(function.body[-1].lineno - 1, f"    {statement}\n")
        self.file.write_text("".join(lines))

    def definition(self):
        with self.file.open("a") as file:
            file.write(f"\n\ndef added_{time.time_ns()}(value):\n    return {self.function}(value)\n")


def races(edits, source, file):
    """Label, what happens first, our command and theirs (each with proof that it worked), and the target."""
    blast = f"impact-lint blast {file} --format json", '"consumers"'
    tach = f"tach map --direction dependents --closure {file}", r"\.py"
    dead = "impact-lint dead --format json", '"dead"'
    diff = "impact-lint diff --format json", '"logic"'
    pylint = f"pylint --load-plugins=impact_lint {file}", "W7803"
    flake8 = f"flake8 --enable-extensions=ILT {file}", "ILT103"
    contracts = "lint-imports", "Ours.*KEPT"
    built_in = "lint-imports --config built-in.cfg", "Contracts:"
    return [
        ("cold dead / vulture", edits.cold, dead, ("vulture .", "unused"), 0.5),
        ("warm blast / tach", edits.nothing, blast, tach, 0.5),
        ("blast after an edit / tach", edits.body, blast, tach, 0.5),
        ("blast after a new definition / tach", edits.definition, blast, tach, 1.0),
        ("diff / griffe check", edits.body, diff, (f"griffe check {source} -s . -a main", ""), 0.1),
        ("pylint with / without", edits.body, pylint, (f"pylint {file}", "rated"), 1.15),
        ("flake8 with / without", edits.body, flake8, (f"flake8 {file}", ""), 2.0),
        ("lint-imports with / without", edits.body, contracts, built_in, 2.0),
        ("after a new call, lint-imports with / without", edits.call, contracts, built_in, 2.0),
        ("after a new call, flake8 with / without", edits.call, flake8, (f"flake8 {file}", ""), 2.0),
        ("after a new call, blast / tach", edits.call, blast, tach, 0.5),
    ]


def measure(root, subject, runs):
    """Whether each target holds."""
    source = subject.sample.source
    names = {"source": source, "module": subject.file.removesuffix(".py").replace("/", ".")}
    (root / "tach.toml").write_text('source_roots = ["."]\nexclude = []\n')
    (root / "built-in.cfg").write_text(BUILT_IN.format(**names))
    (root / "setup.cfg").write_text((BUILT_IN + OURS).format(**names))
    git(root, "add", "-A")
    git(root, "commit", "-qm", "contracts")
    peak = 0
    for label, prepare, ours, theirs, target in races(Edits(root, subject), source, subject.file):
        pairs = []
        for _ in range(runs + 1):
            prepare()
            cost = timed(root, *ours)
            peak = max(peak, cost.mib)
            pairs.append((cost.seconds, timed(root, *theirs).seconds))
        ratio = median(mine / other for mine, other in pairs[1:])
        mine, other = map(median, zip(*pairs[1:], strict=True))
        print(f"{source}: {label} {ratio:.2f} (target {target}; {mine:.2f} s / {other:.2f} s)", flush=True)
        yield ratio <= target
    print(f"{source}: peak {peak:.0f} MiB (target {MOST_MIB})")
    yield peak <= MOST_MIB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    held = []
    for name in options.names:
        with checkout(SUBJECTS[name].sample) as root:
            held += measure(root, SUBJECTS[name], options.runs)
    print(f"{sum(held)} of {len(held)} speed targets hold")
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
