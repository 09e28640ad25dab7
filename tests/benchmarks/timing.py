"""Times one whole process, in a repository of the benchmark's own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    mib: float
    """The peak of the largest process."""


def timed(root, command, proof):
    """`proof` must match the output, so that a run that failed early is never taken for a fast one."""
    program, *words = command.split()
    started = time.perf_counter()
    child = subprocess.Popen([BIN / program, *words], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = child.stdout.read().decode()
    usage = os.wait4(child.pid, 0)[2]
    seconds = time.perf_counter() - started
    if not re.search(proof, output) or re.search("most recent call last|bad-plugin-value|astroid-error", output):
        raise RuntimeError(f"{command} did not do its job: {output[-400:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def git(root, *words):
    who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    subprocess.run(["git", *who, *words], cwd=root, check=True, capture_output=True)
