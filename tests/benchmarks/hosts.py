"""What the plugins add to a whole run of each host, with a warm cache: the median ratio of runs with and without.

    python tests/benchmarks/hosts.py PROJECT FOLDER FILE

PROJECT is a git repository whose tests this environment can collect. It is cloned and left alone. The linters get
FOLDER, and a call is added to FILE for pytest to select by.
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from everyday import with_a_call
from timing import git, timed

RUNS = 3


def races(folder):
    """Label, the command with us, the command without, and proof that both worked."""
    collect = "pytest --collect-only -q"
    return [
        ("flake8 -j2", f"flake8 -j2 --enable-extensions=ILT {folder}", f"flake8 -j2 {folder}", ""),
        ("pylint -j2", f"pylint -j2 --load-plugins=impact_lint {folder}", f"pylint -j2 {folder}", "rated"),
        ("pytest, idle", f"{collect} {folder}", f"{collect} -p no:impact_lint {folder}", "collected"),
        ("pytest --impact, collection", f"{collect} --impact", collect, "collected"),
    ]


def main(project, folder, file):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        git(project, "clone", "-q", ".", root)
        (root / file).write_text(with_a_call((root / file).read_text()))
        for label, ours, theirs, proof in races(folder):
            pairs = [[timed(root, command, proof).seconds for command in (ours, theirs)] for _ in range(RUNS + 1)][1:]
            print(
                f"{label}: {median(mine / other for mine, other in pairs):.2f} ({pairs[-1][1]:.1f} s without)",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
