"""The primer's clones and environments, and the processes that it asks about them."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from corpus import HERE, STORE

PRIMER_STORE = STORE / "primer"
_HISTORY_DEPTH = 11
_SECONDS_FOR_A_PROCESS = 900
_LOOPBACK_ONLY = ["sh", "-c", 'ip link set lo up && exec "$@"', "-"]


class CannotRunError(Exception):
    pass


@dataclass(frozen=True)
class Repository:
    name: str
    github: str
    commit: str
    packages: list[str]
    path: list[str] = field(default_factory=lambda: ["."])
    renamed: dict[str, str] = field(default_factory=dict)
    requires: list[str] | None = None
    runner: str = "pytest"
    runs: dict[str, list[str]] = field(default_factory=lambda: {".": []})
    variables: dict[str, str] = field(default_factory=dict)
    set_up_by: str = ""
    empty_folders: list[str] = field(default_factory=list)

    @property
    def folder(self):
        return PRIMER_STORE / "clones" / f"{self.name}-{self.commit[:12]}"


def repositories():
    listed = tomllib.loads((HERE / "primer.toml").read_text(encoding="utf-8"))
    return {name: Repository(name, **entry) for name, entry in listed.items()}


def clone(repository, clones):
    if not repository.folder.exists():
        owner, name = repository.github.split("/")
        source = f"https://github.com/{repository.github}"
        if clones:
            source = Path(clones.format(owner=owner, name=name) if "{" in clones else Path(clones, name)).resolve()
        repository.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=repository.folder.parent) as scratch:
            tree = Path(scratch, "tree")
            _run(["git", "init", "-q", tree])
            _run(["git", "fetch", "-q", f"--depth={_HISTORY_DEPTH}", source, repository.commit], cwd=tree)
            _run(["git", "checkout", "-q", "-b", "primer", repository.commit], cwd=tree)
            tree.rename(repository.folder)
    return repository.folder


def ask_build(repository, python, commits, *, with_index=True):
    """`commits` is None when no answers are wanted."""
    with _copy(repository) as root:
        return _ask([python], "primer_ask_build.py", root, {"commits": commits, "with_index": with_index})


def ask_grimp(repository):
    with _copy(repository) as root:
        question = {"packages": repository.packages, "path": _import_path(repository, root)}
        return _ask([sys.executable], "primer_ask_grimp.py", root, question)


def ask_runner(repository, python, allow_network):
    """The only step that runs the repository's code. Its result is kept until the entry or the collector changes."""
    script = "primer_ask_runner.py"
    kept = PRIMER_STORE / "collected" / f"{repository.name}-{_digest(repository, (HERE / script).read_bytes())}.json"
    if not kept.exists():
        isolation = _isolation()
        if not isolation and not allow_network:
            raise CannotRunError("`unshare -n` does not work here. Give --allow-network to collect without it.")
        command = [*isolation, _environment(repository.requires, python)]
        collected = {"tests": [], "unseen": {}}
        with _copy(repository) as root:
            path = os.pathsep.join(_import_path(repository, root))
            variables = {"PATH": os.environ["PATH"], "HOME": str(root.parent), "PYTHONPATH": path}
            for folder, arguments in repository.runs.items():
                question = {"runner": repository.runner, "folder": folder, "arguments": arguments}
                question |= {"set_up_by": repository.set_up_by, "empty_folders": repository.empty_folders}
                answer = _ask(command, script, root, question, variables | repository.variables)
                collected["tests"] += answer["tests"]
                collected["unseen"] |= answer["unseen"]
        if not collected["tests"]:
            raise CannotRunError(f"no test was collected: {collected['unseen']}")
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(collected), encoding="utf-8")
    return json.loads(kept.read_text(encoding="utf-8"))


@contextmanager
def _copy(repository):
    """Each process gets a tree in which no other has left a cache or a generated file."""
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(repository.folder, Path(scratch, repository.name).resolve(), symlinks=True)


def _import_path(repository, root):
    """Links beside the tree give packages the names that they have once installed."""
    links = root.parent / "renamed"
    links.mkdir()
    for package, folder in repository.renamed.items():
        (links / package).symlink_to(root / folder)
    return [str(links), *(str(root / folder) for folder in repository.path)]


def _environment(requires, python):
    """Entries that need the same packages share one. Only wheels are taken, unless the entry makes an exception."""
    folder = PRIMER_STORE / "environments" / _digest(sorted(requires), _run([python, "-VV"]))
    interpreter, finished = folder / "bin" / "python", folder / "finished"
    if not finished.exists():
        _run([python, "-m", "venv", "--clear", *([] if requires else ["--without-pip"]), folder])
        if requires:
            _run([interpreter, "-m", "pip", "install", "-q", "--no-compile", "--only-binary", ":all:", *requires])
        finished.touch()
    return interpreter


@cache
def _isolation():
    """The start of a command that runs with no network but loopback; empty where the system has none."""
    for flags in ("-n", "-rn") if shutil.which("unshare") else ():
        command = ["unshare", flags, *_LOOPBACK_ONLY]
        if subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0:
            return command
    return []


def _ask(command, script, root, question, variables=None):
    # The answer goes to a file, as the code under collection may print anything.
    answer = root.parent / "answer.json"
    _run([*command, "-P", HERE / script, json.dumps(question), answer], cwd=root, env=variables)
    return json.loads(answer.read_text(encoding="utf-8").replace(f"{root}/", "").replace(str(root), "."))


def _run(command, **options):
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_SECONDS_FOR_A_PROCESS,
            check=False,
            **options,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotRunError(str(error)) from error
    if done.returncode:
        raise CannotRunError("\n        ".join([f"exit {done.returncode}", *done.stdout.splitlines()[-8:]]))
    return done.stdout


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
