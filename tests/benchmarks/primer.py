"""Holds impact-lint to Grimp, to test runners and to another build, on the repositories of primer.toml.

    python tests/benchmarks/primer.py [NAME ...] [--against PYTHON] [--clones FOLDER] [--show COUNT]

docs/primer.md explains the columns.
"""

import argparse
import sys
from functools import partial

from primer_checks import answer_differences, import_differences, test_differences
from primer_runs import CannotRunError, ask_build, ask_grimp, ask_runner, clone, repositories

COLUMNS = (
    "Modules",
    "Missed modules",
    "Misnamed modules",
    "Imports",
    "Missed imports",
    "Extra imports",
    "Tests",
    "Missed tests",
    "Extra tests",
    "Not collected",
    "Unresolved",
    "Changed answers",
    "Failures",
)
_WHOLES = ("Modules", "Imports", "Tests")


def examine(repository, options):
    """The lines of each column. A check that cannot run leaves its columns out, and a line among the failures."""
    found = {"Failures": []}

    def attempt(step, *arguments):
        try:
            return step(repository, *arguments)
        except CannotRunError as error:
            found["Failures"].append(f"{step.__name__}: {error}")
            return None

    commits = options.commits if options.against else None
    if not attempt(clone, options.clones) or not (ours := attempt(ask_build, options.build, commits)):
        return found
    found["Unresolved"] = ours["unresolved"]
    if grimps := attempt(ask_grimp):
        found |= import_differences(ours, grimps)
    if repository.requires is not None and (collected := attempt(ask_runner, options.python, options.allow_network)):
        found |= test_differences(ours["tests"], collected)
    if options.against and (theirs := attempt(partial(ask_build, with_index=False), options.against, commits)):
        found["Changed answers"] = answer_differences(theirs["answers"], ours["answers"])
    return found


def print_details(name, found, most):
    for column in COLUMNS:
        if column not in _WHOLES and (lines := found.get(column)):
            print(f"{name}: {column.lower()} ({len(lines)})")
            print(*(f"    {line}" for line in lines[:most]), sep="\n", flush=True)


def print_table(results):
    rows = [[name, *(len(found[key]) if key in found else "-" for key in COLUMNS)] for name, found in results.items()]
    totals = [sum(len(found.get(column, ())) for found in results.values()) for column in COLUMNS]
    print()
    for row in (["Repository", *COLUMNS], ["---"] * (len(COLUMNS) + 1), *rows, ["All", *totals]):
        print("|", " | ".join(map(str, row)), "|")


def main():
    listed = repositories()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="entries of primer.toml (default: all)")
    parser.add_argument("--build", default=sys.executable, metavar="PYTHON", help="has the build to check")
    parser.add_argument("--against", metavar="PYTHON", help="has an earlier build, whose answers are compared")
    parser.add_argument(
        "--commits", type=int, default=3, choices=range(11), metavar="COUNT", help="to select tests for"
    )
    parser.add_argument("--clones", metavar="FOLDER", help="local clones by name, or a path with {owner} and {name}")
    parser.add_argument("--python", default=sys.executable, help="makes the environments that collect tests")
    parser.add_argument("--allow-network", action="store_true", help="collect even where the network cannot be cut")
    parser.add_argument("--show", type=int, default=5, metavar="COUNT", help="lines of each kind of difference")
    options = parser.parse_args()
    if unknown := sorted(set(options.names) - set(listed)):
        parser.error(f"primer.toml does not list {', '.join(unknown)}")
    results = {}
    for name in options.names or listed:
        results[name] = examine(listed[name], options)
        print_details(name, results[name], options.show)
    print_table(results)
    return int(any(found["Failures"] for found in results.values()))


if __name__ == "__main__":
    sys.exit(main())
