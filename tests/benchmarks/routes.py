"""Scores the static route table against the routes that an application's own framework resolves.

    python tests/benchmarks/routes.py ROOT --python INTERPRETER (--django SETTINGS_MODULE | --app MODULE:EXPRESSION)

This imports the application, unless the file given as --truth exists already.
Exits 1 when under 98% of the project's own routes match, or when the table has a route that the application has not.
A route that the table gives with a condition, such as `settings.DEBUG`, may be absent, and is counted apart.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from routes_ask_framework import without_implied_head

from impact_lint import Project
from impact_lint.index.index import Index
from impact_lint.index.routes import route_table

LEAST = 0.98
ASK = Path(__file__).resolve().with_name("routes_ask_framework.py")


class Row(NamedTuple):
    pattern: str
    name: str
    methods: list[str]
    action: str
    view: str | None
    """None where the framework cannot tell it."""
    own: bool = True
    place: str = ""
    condition: str = ""

    def __str__(self) -> str:
        notes = {"name": self.name, "view": self.view, "action": self.action, "at": self.place, "if": self.condition}
        words = [",".join(self.methods) or "*", self.pattern, *(f"{key}={text}" for key, text in notes.items() if text)]
        return " ".join(words)


def real_routes(options: argparse.Namespace) -> list[Row]:
    if options.truth and options.truth.exists():
        text = options.truth.read_text(encoding="utf-8")
    else:
        # Not resolved: a virtual environment's interpreter is a link to one that lacks its packages.
        python = os.path.abspath(shutil.which(options.python) or options.python)
        source = ["--django", options.django] if options.django else ["--app", options.app]
        done = subprocess.run([python, ASK, *source], cwd=options.root / options.folder, stdout=subprocess.PIPE)
        if done.returncode:
            sys.exit("The application did not load.")
        text = done.stdout.decode()
        if options.truth:
            options.truth.write_text(text, encoding="utf-8")
    return [Row(**entry) for entry in json.loads(text)]


def static_routes(index: Index) -> tuple[list[Row], list[Row]]:
    """The table's routes, and the registrations that it could not work out."""

    def row(route) -> Row:
        methods, view = sorted(without_implied_head(route.methods)), route.view and index.dotted(route.view)
        return Row(
            route.pattern, route.name, methods, route.action, view, True, f"{route.path}:{route.line}", route.condition
        )

    table = route_table(index)
    return with_whole_classes(list(map(row, table.routes))), list(map(row, table.unknown))


def with_whole_classes(rows: list[Row]) -> list[Row]:
    """The table has a route for each handler of a class, where frameworks list most classes once."""
    handlers = defaultdict(list)
    for row in rows:
        if row.action:
            handlers[row.pattern, row.name, row.view].append(row)
    whole = [
        found[0]._replace(action="", methods=sorted(without_implied_head({one.methods[0] for one in found})))
        for found in handlers.values()
    ]
    return rows + whole


def by_pattern(rows: Iterable[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.pattern].append(row)
    return grouped


def matches(real: Row, ours: Row) -> bool:
    return (
        (real.name, real.action) == (ours.name, ours.action)
        and real.methods in ([], ours.methods)
        and real.view in (None, ours.view)
    )


def is_invented(ours: Row, at_pattern: list[Row]) -> bool:
    """A wrong view or a missing method is only a miss. A wrong name or a method too many is an invention."""
    named = [real for real in at_pattern if real.name == ours.name]
    served = {method for real in named for method in real.methods or ours.methods}
    return not named or not served.issuperset(ours.methods)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, metavar="ROOT")
    parser.add_argument("--python", required=True, metavar="INTERPRETER", help="the application's own; 3.9 or later")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--django", metavar="SETTINGS_MODULE")
    source.add_argument("--app", metavar="MODULE:EXPRESSION", help="of Flask, FastAPI or Starlette")
    parser.add_argument("--folder", default=".", help="where in ROOT the application is imported from")
    parser.add_argument("--truth", type=Path, metavar="FILE", help="keeps the real routes")
    parser.add_argument("--misses", action="store_true", help="list what was missed, invented or not worked out")
    options = parser.parse_args()

    real = real_routes(options)
    if not (own := [row for row in real if row.own]):
        sys.exit("The application has no routes of its own.")
    routes, unknown = Project.open(options.root).ask(static_routes)
    real_at, ours_at = by_pattern(real), by_pattern(routes)
    missed = [row for row in own if not any(matches(row, ours) for ours in ours_at[row.pattern])]
    absent = [row for row in routes if is_invented(row, real_at[row.pattern])]
    invented, switched_off = ([row for row in absent if bool(row.condition) == has] for has in (False, True))
    share = (matched := len(own) - len(missed)) / len(own)
    print(
        f"{options.root.resolve().name}: {matched} of {len(own)} own routes match ({share:.1%}, target {LEAST:.0%}), "
        f"{len(invented)} invented, {len(switched_off)} under a condition that is false here, {len(unknown)} unknown",
        flush=True,
    )
    lists = [("missed", missed, ours_at, "ours"), ("invented", invented, real_at, "real")]
    lists += [("switched off", switched_off, {}, ""), ("unknown", unknown, {}, "")]
    for label, rows, others, side in lists if options.misses else ():
        for row in rows:
            beside = (f"  {side}: {other}" for other in others.get(row.pattern, ()))
            print(f"{label}: {row}", *beside, sep="\n", file=sys.stderr)
    return int(share < LEAST or bool(invented))


if __name__ == "__main__":
    sys.exit(main())
