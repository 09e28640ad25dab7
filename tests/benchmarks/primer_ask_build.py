"""Writes what one build of impact-lint makes of the current folder. The primer runs it with that build's Python."""

import json
import subprocess
import sys
from pathlib import Path

from impact_lint import Project


def unresolved_imports(index):
    from impact_lint.analysis import blind_spots

    return [f"{found.path}:{found.line} {found.module}" for found in blind_spots.unresolved_imports(index)]


def index_contents(index):
    from impact_lint.analysis.testing import all_tests
    from impact_lint.graph.nodes import test_id

    modules = index.layout.modules
    return {
        "modules": modules,
        "imports": [(path, entry[0]) for path in modules for entry in index.links(path).imports],
        "tests": [test_id(test) for test in all_tests(index)],
        "unresolved": unresolved_imports(index),
    }


def answer_lines(*words):
    """A command's JSON as one line for each fact, so that order does not count."""
    command = [sys.executable, "-P", "-m", "impact_lint", *words, "--format", "json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    question = " ".join(words)
    if done.returncode not in (0, 1) or not done.stdout:
        return [f"{question}: exit {done.returncode}: {' '.join(done.stderr.split())}"]
    return [
        f"{'problem' if key == 'problems' else f'{question}: {key}'}: {flattened(entry)}"
        for key, value in json.loads(done.stdout).items()
        for entry in (value if isinstance(value, list) else [value])
    ]


def flattened(entry):
    if isinstance(entry, dict):
        return " | ".join(flattened(value) for value in entry.values() if value not in ("", None, []))
    return str(entry)


def answers(commits):
    questions = [["dead"], ["api"], *(["tests", "--commit", f"HEAD~{back}"] for back in range(commits))]
    return sorted({line for words in questions for line in answer_lines(*words)})


if __name__ == "__main__":
    question = json.loads(sys.argv[1])
    commits = question["commits"]
    found = Project.open().ask(index_contents) if question["with_index"] else {}
    found["answers"] = [] if commits is None else answers(commits)
    Path(sys.argv[2]).write_text(json.dumps(found), encoding="utf-8")
