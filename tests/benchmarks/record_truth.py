"""A pytest plugin, for Python 3.12 and later, that records what a project's tests really execute.

    TRUTH_OUT=out.json.gz TRUTH_SOURCE=src/pkg PYTHONPATH=tests/benchmarks pytest -p record_truth

For each source function it keeps the tests during whose set-up, call or teardown it started, and the source
functions that called it directly. Nested functions and lambdas count as the function or method that holds them.
Work done while a module is being imported, and finalizers, belong to no test.
"""

import ast
import gzip
import inspect
import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import pytest

_TOOL = 4
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_OUTSIDE_ANY_TEST = ("_call_with_frames_removed", "__del__")


def _is_test(path):
    return "tests" in path.parts or path.name == "conftest.py" or path.name.startswith("test_")


def _functions(body, prefix):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield f"{prefix}.{node.name}", node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body, f"{prefix}.{node.name}")
        elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            for part in ("body", "handlers", "orelse", "finalbody"):
                yield from _functions(getattr(node, part, []), prefix)


def _without_parameters(nodeid):
    return nodeid.partition("[")[0]


class Recorder:
    def __init__(self, root, source):
        self.paths, self.owner_of_line = {}, {}
        for file in sorted(source.rglob("*.py")):
            if not _is_test(file.relative_to(root)):
                module = ".".join(file.relative_to(source.parent).with_suffix("").parts).removesuffix(".__init__")
                for name, node in _functions(ast.parse(file.read_bytes()).body, module):
                    self.paths.setdefault(name, file.relative_to(root).as_posix())
                    first = min(part.lineno for part in (node, *node.decorator_list))
                    self.owner_of_line |= {(str(file), line): name for line in range(first, node.end_lineno + 1)}
        self.callers, self.tests_of = defaultdict(set), defaultdict(set)
        self.executed, self.finished, self.current = set(), set(), None

    def start(self):
        sys.monitoring.use_tool_id(_TOOL, "record_truth")
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.PY_START, self._on_start)
        sys.monitoring.set_events(_TOOL, sys.monitoring.events.PY_START)

    def _owner(self, code):
        return None if code.co_name == "<module>" else self.owner_of_line.get((code.co_filename, code.co_firstlineno))

    def _on_start(self, code, _offset):
        name = self._owner(code)
        if name is None:
            return sys.monitoring.DISABLE
        self.executed.add(name)
        frame = sys._getframe(1)
        caller = frame.f_back and self._owner(frame.f_back.f_code)
        # Generators and coroutines start in whoever first drives them, which is not their caller.
        is_called = "<" not in code.co_qualname and not code.co_flags & _RESUMABLE and code.co_name != "__del__"
        if caller and caller != name and is_called:
            self.callers[name].add(caller)
        if self.current and self.current not in self.tests_of[name]:
            while frame and frame.f_code.co_name not in _OUTSIDE_ANY_TEST:
                frame = frame.f_back
            if frame is None:
                self.tests_of[name].add(self.current)
        return None

    def truth(self):
        tests = sorted(self.finished)
        numbers = {test: number for number, test in enumerate(tests)}
        functions = {
            name: {
                "path": path,
                "executed": name in self.executed,
                "tests": sorted(numbers[test] for test in self.tests_of[name] & self.finished),
                "callers": sorted(self.callers[name]),
            }
            for name, path in self.paths.items()
        }
        return {"tests": tests, "functions": functions}


# It starts at import, to see what conftest files and other plugins run before any hook.
_ROOT = Path.cwd().resolve()
_RECORDER = Recorder(_ROOT, _ROOT / os.environ["TRUTH_SOURCE"])
_RECORDER.start()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    _RECORDER.current = _without_parameters(item.nodeid)
    try:
        return (yield)
    finally:
        _RECORDER.current = None


def pytest_runtest_logreport(report):
    if report.when == "call" and not report.skipped:
        _RECORDER.finished.add(_without_parameters(report.nodeid))


def pytest_sessionfinish():
    sys.monitoring.set_events(_TOOL, 0)
    Path(os.environ["TRUTH_OUT"]).write_bytes(gzip.compress(json.dumps(_RECORDER.truth()).encode(), mtime=0))
