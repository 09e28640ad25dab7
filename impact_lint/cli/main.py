"""Parses the command line, loads the one command that it names, and turns failures into exit code 2."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from impact_lint.errors import ImpactLintError
from impact_lint.source.memory import OUT_OF_MEMORY, is_out_of_memory

COMMANDS = {
    "blast": "what a symbol or file affects: consumers, tests and risk",
    "plan": "the full assessment of a change, before the first edit",
    "diff": "review a change: what it means, breaks and affects",
    "tests": "the tests that a change or some targets affect",
    "api": "the public API, or its breaks since a revision",
    "check": "the findings of every configured contract",
    "dead": "code that nothing reaches",
    "graph": "who imports what, with coupling and cycles",
    "health": "the project's grade and its top issues",
    "trace": "what a symbol calls, or how it reaches another",
    "analyze": "the whole project in one report",
    "init": "add a working set-up to the project's configuration",
    "baseline": "accept today's findings, so that only new ones fail",
}
_ABOUT_USERS = ("blast", "plan", "diff", "tests", "dead")
"""The commands whose answer depends on having read every user of the code."""
COULD_NOT_RUN = 2
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = _parser(words).parse_args(words)
        code: int = options.run(options)
        sys.stdout.flush()
        if words[0] in _ABOUT_USERS:
            _note_unread_siblings(options.root)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        if is_out_of_memory(error):
            return _fail(OUT_OF_MEMORY)
        if isinstance(error, ImpactLintError | OSError):
            return _fail(str(error))
        if os.environ.get("IMPACT_LINT_DEBUG"):
            raise
        return _fail(f"internal error ({error!r}); nothing was checked. IMPACT_LINT_DEBUG=1 shows the traceback.")
    # Skip the garbage collection at exit, which would free a large graph object by object.
    gc.freeze()
    return code


def _note_unread_siblings(start: str) -> None:
    from impact_lint.report.printable import printable
    from impact_lint.source.root import find_root
    from impact_lint.source.siblings import unread_siblings_note

    if note := unread_siblings_note(find_root(start)):
        print(f"impact-lint: {printable(note)}", file=sys.stderr)


def _fail(message: str) -> int:
    print(f"impact-lint: {message}", file=sys.stderr)
    return COULD_NOT_RUN


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="impact-lint", description="Tells you what a change can break.")
    if "--version" in words:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"impact-lint {version('impact-lint')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = [word for word in words[:1] if word in COMMANDS]
    for name in chosen or COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name], description=COMMANDS[name].capitalize())
        if chosen:
            module = import_module(f"impact_lint.cli.{name}")
            command.add_argument("--root", default=".", metavar="FOLDER", help="the project (default: the current one)")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
