"""Turns one file's bytes into its facts."""

import ast
import sys
import warnings
from contextlib import AbstractContextManager
from functools import lru_cache

from impact_lint.source.recursion import recursion_limit
from impact_lint.syntax.builder import PlainFacts
from impact_lint.syntax.data_files import read_data_file
from impact_lint.syntax.definitions import DefinitionReader
from impact_lint.syntax.salvage import salvage
from impact_lint.syntax.templates import read_template

MOST_NESTING = 1000
"""The deepest syntax tree that is read. A chain of operators or of `elif` counts as one level."""
_MOST_BYTES_PER_SOURCE_BYTE = 1000
UNPARSABLE = "does not parse"
_FRAMES_PER_LEVEL = 3
_MOST_SALVAGED = 100_000


class UnparsableError(Exception):
    """Its text is the cause and the remedy, to be shown after the file's name."""


def parse(content: bytes) -> ast.Module:
    """The syntax tree. A byte order mark and a coding line are honoured as Python honours them."""
    try:
        with warnings.catch_warnings(action="ignore"), _limited_nesting():
            return ast.parse(content)
    except (SyntaxError, ValueError) as error:
        cause = f"line {error.lineno or 1}: {error.msg}" if isinstance(error, SyntaxError) else error
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise UnparsableError(
            f"{UNPARSABLE} on Python {version} ({cause}); fix it, or run impact-lint on the Python it is written for"
        ) from error
    except RecursionError as error:
        raise _too_deep() from error
    except MemoryError as error:
        if sys.version_info < (3, 12):
            # The parser's overflow has no text here. This raises again if memory really is short.
            bytes(_MOST_BYTES_PER_SOURCE_BYTE * len(content))
        elif "too complex" not in str(error):
            raise
        raise _too_deep() from error


def why_uncompilable(content: bytes) -> str:
    """The errors that the parser lets through, such as `await` outside a coroutine."""
    return _compile(content)[0]


def warns_on_compiling(content: bytes) -> bool:
    return _compile(content)[1]


@lru_cache(maxsize=1024)
def _compile(content: bytes) -> tuple[str, bool]:
    """The code is not run."""
    with warnings.catch_warnings(record=True, action="always") as raised, _limited_nesting():
        try:
            compile(content, "<unknown>", "exec", dont_inherit=True)
        except SyntaxError as error:
            return f"does not compile (line {error.lineno or 1}: {error.msg}); fix it", False
        except RecursionError:
            pass
        return "", bool(raised)


def _too_deep() -> UnparsableError:
    return UnparsableError(f"is nested over the limit of {MOST_NESTING} levels; simplify it, or add it to `exclude`")


def extract(content: bytes) -> PlainFacts:
    reader = DefinitionReader()
    try:
        with _limited_nesting():
            reader.read_module(parse(content))
    except (UnparsableError, RecursionError) as error:
        return salvage(_as_text(content), str(error if isinstance(error, UnparsableError) else _too_deep()))
    return reader.finish(content.count(b"\n") or content.count(b"\r"))


def extract_text(content: bytes, *, is_template: bool) -> PlainFacts:
    text = "" if b"\0" in content else _as_text(content)
    return read_template(text) if is_template else read_data_file(text)


def refuse(content: bytes, problem: str) -> PlainFacts:
    """The facts of a file that is not parsed at all."""
    return salvage(_as_text(content), problem, _MOST_SALVAGED)


def _as_text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def _limited_nesting() -> AbstractContextManager[None]:
    """The same room for recursion, however deep the caller is and whatever limit it has set."""
    depth, frame = 0, sys._getframe().f_back
    while frame:
        depth, frame = depth + 1, frame.f_back
    return recursion_limit(depth + MOST_NESTING * _FRAMES_PER_LEVEL)
