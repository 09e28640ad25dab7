"""Breaks random functions and constants of a real project, and holds `pytest --impact` to the full suite.

    python tests/benchmarks/mutations.py PROJECT SOURCE --python VENV/bin/python

PROJECT is a git repository, which is cloned and left alone. SOURCE is its package's folder, such as
`src/flask`. The virtual environment has impact-lint and what the project's tests need.
Exits 1 when a failing test is missed.
"""

import argparse
import ast
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree


class Mutation(NamedTuple):
    path: Path
    name: str
    node: ast.stmt | ast.expr
    replacement: str

    def applied_to(self, source: bytes) -> bytes:
        lines = source.splitlines(keepends=True)
        start = sum(map(len, lines[: self.node.lineno - 1])) + self.node.col_offset
        end = sum(map(len, lines[: self.node.end_lineno - 1])) + self.node.end_col_offset
        return source[:start] + self.replacement.encode() + source[end:]


class Run(NamedTuple):
    passed: set[str]
    failed: set[str]
    """Tests, and the modules that could not be collected."""
    seconds: float
    exit_code: int

    def reports(self, test: str) -> bool:
        return test in self.failed or any(test.startswith((f"{name}.", f"{name}::")) for name in self.failed)


def mutations(path: Path, body: list[ast.stmt], prefix: str = "") -> Iterator[Mutation]:
    """A function raises in place of its first statement; a constant gets another value."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from mutations(path, node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            code = [part for part in node.body if not isinstance(getattr(part, "value", None), ast.Constant)]
            if code and not getattr(code[0], "decorator_list", None):
                yield Mutation(path, prefix + node.name, code[0], "raise RuntimeError('mutant')")
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            literal = next((part for part in ast.walk(node.value) if isinstance(part, ast.Constant)), None)
            if isinstance(target, ast.Name) and literal and isinstance(value := literal.value, str | int):
                other = not value if isinstance(value, bool) else f"x{value}" if isinstance(value, str) else value + 1
                yield Mutation(path, prefix + target.id, literal, repr(other))


def deletions(path: Path, body: list[ast.stmt]) -> Iterator[Mutation]:
    """Any statement of a module or a class goes: an import, a definition, a field."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from deletions(path, node.body)
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and not getattr(node, "decorator_list", None):
            yield Mutation(path, f"line {node.lineno}", node, "pass")


def run_suite(python: str, root: Path, source: str, *words: str) -> Run:
    report = root.parent / "report.xml"
    report.unlink(missing_ok=True)
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    environment["PYTHONPATH"] = str((root / source).parent)
    command = [python, "-m", "pytest", "-q", "--tb=no", "--continue-on-collection-errors", f"--junitxml={report}"]
    started = time.perf_counter()
    done = subprocess.run([*command, *words], cwd=root, env=environment, capture_output=True, check=False)
    run = Run(set(), set(), time.perf_counter() - started, done.returncode)
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
        if case.find("failure") is not None or case.find("error") is not None:
            run.failed.add(name)
        elif case.find("skipped") is None:
            run.passed.add(name)
    return run


def measure(root: Path, options: argparse.Namespace) -> int:
    def run(*words: str) -> Run:
        return run_suite(options.python, root, options.source, *words)

    files = sorted((root / options.source).rglob("*.py"))
    mutate = deletions if options.delete else mutations
    candidates = [found for path in files for found in mutate(path, ast.parse(path.read_bytes()).body)]
    # Some projects put the time into their tests' ids.
    healthy = run().passed & run().passed
    if not healthy:
        sys.exit(f"No test passes with {options.python}. Install what the project's tests need.")
    run("--impact")
    failing = missed = selected = full_seconds = impact_seconds = 0
    for mutation in random.Random(options.seed).sample(candidates, options.count):
        original = mutation.path.read_bytes()
        mutation.path.write_bytes(mutation.applied_to(original))
        full, impact = run(), run("--impact")
        mutation.path.write_bytes(original)
        # When conftest.py cannot be imported, pytest stops before it writes a report.
        is_stopped = impact.exit_code == full.exit_code and not full.passed and not full.failed
        broken = {test for test in healthy if is_stopped or full.reports(test)}
        lost = sorted(test for test in broken if not is_stopped and not impact.reports(test))
        ran = len(healthy if is_stopped else impact.passed | impact.failed)
        name = f"{mutation.path.relative_to(root)}::{mutation.name}"
        print(f"{name}: {len(broken)} fail, {ran} run, {len(lost)} missed", *lost[:3], flush=True)
        failing, missed, selected = failing + len(broken), missed + len(lost), selected + ran
        full_seconds, impact_seconds = full_seconds + full.seconds, impact_seconds + impact.seconds
    print(f"{missed} of {failing} failing tests missed")
    print(f"{selected / options.count / len(healthy):.0%} of {len(healthy)} tests run on average")
    print(f"{impact_seconds:.0f} s against {full_seconds:.0f} s: {1 - impact_seconds / full_seconds:.0%} saved")
    return 1 if missed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("source")
    parser.add_argument("--python", type=os.path.abspath, default=sys.executable)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--delete", action="store_true", help="delete statements, in place of breaking them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        subprocess.run(["git", "clone", "-q", "--", options.project, root], check=True)
        return measure(root, options)


if __name__ == "__main__":
    sys.exit(main())
