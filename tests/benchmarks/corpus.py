"""Fetches the projects of corpus.toml into the user's cache folder, and records what their tests execute."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
STORE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "impact-lint-corpus"
_PYTEST_RAN_THE_SUITE = (0, 1)


@dataclass(frozen=True)
class Sample:
    name: str
    version: str
    source: str
    extras: list[str] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    wheel: bool = False


def samples() -> dict[str, Sample]:
    listed = tomllib.loads((HERE / "corpus.toml").read_text(encoding="utf-8"))
    return {name: Sample(name, **entry) for name, entry in listed.items()}


def fetch(sample: Sample) -> Path:
    folder = STORE / f"{sample.name}-{sample.version}"
    if not folder.exists():
        STORE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=STORE) as scratch:
            download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", scratch]
            form = ["--python-version", "3.11", "--only-binary"] if sample.wheel else ["--no-binary"]
            subprocess.run([*download, *form, sample.name, f"{sample.name}=={sample.version}"], check=True)
            (archive,) = Path(scratch).iterdir()
            tree = Path(scratch, "tree")
            if sample.wheel:
                shutil.unpack_archive(archive, tree, "zip")
            else:
                shutil.unpack_archive(archive, tree, filter="data")
            (tree if sample.wheel else next(tree.iterdir())).rename(folder)
    return folder


@contextmanager
def checkout(sample: Sample) -> Iterator[Path]:
    """A throwaway git repository that holds the project, with no cache in it."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(fetch(sample), Path(scratch, sample.name), symlinks=True))
        who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "commit.gpgsign=false"]
        for words in (["init", "-q", "-b", "main"], ["add", "-A"], [*who, "commit", "-qm", "base"]):
            subprocess.run(["git", "-c", "gc.auto=0", *words], cwd=root, check=True, capture_output=True)
        yield root


def truth_of(sample: Sample, folder: Path, python: str) -> dict[str, Any]:
    """What record_truth.py saw. The first call runs the project's suite, in a virtual environment of its own."""
    path = folder.resolve() / f"{sample.name}.json.gz"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        _record(sample, path, python)
    truth: dict[str, Any] = json.loads(gzip.decompress(path.read_bytes()))
    return truth


def _record(sample: Sample, path: Path, python: str) -> None:
    with checkout(sample) as root:
        environment, recording = root.parent / "venv", root.parent / "truth.json.gz"
        subprocess.run([python, "-m", "venv", environment], check=True)
        interpreter = environment / "bin" / "python"
        project = f".[{','.join(sample.extras)}]" if sample.extras else "."
        install = [interpreter, "-m", "pip", "install", "-q", "-e", project, "pytest", *sample.requires]
        subprocess.run(install, cwd=root, check=True)
        variables = {"TRUTH_OUT": str(recording), "TRUTH_SOURCE": sample.source, "PYTHONPATH": str(HERE)}
        suite = [interpreter, "-m", "pytest", "-q", "--tb=no", "-p", "record_truth", *sample.options]
        done = subprocess.run(suite, cwd=root, env=os.environ | variables, stdout=sys.stderr, check=False)
        if done.returncode not in _PYTEST_RAN_THE_SUITE:
            sys.exit(f"The tests of {sample.name} did not run to the end. Check its entry in corpus.toml.")
        shutil.move(recording, path)
