"""What ordinary events cost in any project: each as a share of the cold run, for a command and for an editor.

    python tests/benchmarks/everyday.py PROJECT FILE

PROJECT is a git repository, which is cloned and left alone. FILE is a module in it that others use.
"""

import ast
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import timed

CACHE = ".impact_lint_cache"


def git(root, *words):
    who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    subprocess.run(["git", *who, *words], cwd=root, check=True, capture_output=True)


def with_another_parameter(text):
    function = next(node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef))
    return text.replace(f"def {function.name}(", f"def {function.name}(added, ", 1)


def events(root, file):
    """Makes each change in turn, and yields its name."""
    module, added = root / file, (root / file).with_name("added_module.py")
    yield "nothing"
    module.write_text(f"{module.read_text()}\nimport decimal\n")
    yield "an import is added"
    module.write_text(with_another_parameter(module.read_text()))
    yield "a signature changes"
    added.write_text("def added():\n    pass\n")
    yield "a file is added"
    added.unlink()
    yield "a file is deleted"
    git(root, "checkout", "-q", "--", ".")
    git(root, "switch", "-qc", "other")
    for other in sorted(module.parent.rglob("*.py"))[:30]:
        other.write_text(f"{other.read_text()}\ndef on_the_branch():\n    pass\n")
    git(root, "commit", "-qam", "other")
    yield "a branch that adds a function to up to 30 files"


def main(project, file):
    blast = f"impact-lint blast {file} --format json", '"consumers"'
    flake8 = f"flake8 --enable-extensions=ILT --select=ILT {file}", ""
    with tempfile.TemporaryDirectory() as scratch:
        root, clone = Path(scratch, "first"), Path(scratch, "second")
        for folder in (root, clone):
            git(project, "clone", "-q", ".", folder)
        cold = timed(root, *blast)
        print(f"cold blast: {cold.seconds:.2f} s, {cold.mib:.0f} MiB")
        shutil.copytree(root / CACHE, clone / CACHE)
        print(f"a fresh clone with a restored cache: blast {timed(clone, *blast).seconds / cold.seconds:.2f}")
        for event in events(root, file):
            editor, command = timed(root, *flake8).seconds, timed(root, *blast).seconds
            print(f"{event}: flake8 {editor / cold.seconds:.2f}, then blast {command / cold.seconds:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
