"""What ordinary events and every command cost in any project, each as a share of the cold run.

    python tests/benchmarks/everyday.py PROJECT FILE

PROJECT is a git repository, which is cloned and left alone. FILE is a module in it with two functions that others use.
"""

import ast
import shutil
import sys
import tempfile
from pathlib import Path

from timing import git, timed

CACHE = ".impact_lint_cache"
COMMANDS = ["tests", "diff", "plan {file}", "api", "dead", "graph", "health", "analyze", "analyze --format html"]


def functions_in(text):
    return [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]


def with_another_parameter(text):
    name = functions_in(text)[0].name
    return text.replace(f"def {name}(", f"def {name}(added, ", 1)


def with_a_call(text):
    """The first function calls the last."""
    (first, *_, last), lines = functions_in(text), text.splitlines(keepends=True)
    lines.insert(first.body[-1].lineno - 1, f"{' ' * first.body[-1].col_offset}{last.name}()\n")
    return "".join(lines)


def events(root, file):
    """Makes each change in turn, and yields its name."""
    module, added = root / file, (root / file).with_name("added_module.py")
    original = module.read_text()
    yield "nothing"
    module.write_text(with_a_call(original))
    yield "a call is added"
    module.write_text(original)
    yield "a call is removed"
    module.write_text(f"{original}\nimport decimal\n")
    yield "an import is added"
    module.write_text(with_another_parameter(module.read_text()))
    yield "a signature changes"
    added.write_text("def added():\n    pass\n")
    yield "a file is added"
    added.unlink()
    yield "a file is deleted"
    test = min(root.rglob("test_*.py"))
    test.write_text(f"{test.read_text()}\ndef test_added():\n    pass\n")
    yield "a test is added"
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
        (clone / file).write_text(with_a_call((clone / file).read_text()))
        for command in COMMANDS:
            cost = timed(clone, f"impact-lint {command.format(file=file)}", r"\A(?!impact-lint: )")
            print(f"{command}, after a call is added: {cost.seconds / cold.seconds:.2f}, {cost.mib:.0f} MiB")


if __name__ == "__main__":
    main(*sys.argv[1:])
