"""The standard library: its decorators, imports by name, and the calls that build paths or list folders."""

from impact_lint.graph.nodes import Declares
from impact_lint.graph.paths import LISTED
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.strings import hubs_named_by
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.atoms import UNKNOWN, Is, Value, merge
from impact_lint.resolve.dynamic_imports import IMPORT_FUNCTIONS, dynamic_import
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.paths import BUILDING_NAMES, pattern_of, source_of, steps_of
from impact_lint.resolve.scope import Scope
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Text
from impact_lint.syntax.records import HOLE, Role

_LISTING = {
    **dict.fromkeys(("os.listdir", "os.scandir", "os.walk", "shutil.copytree", "filecmp.dircmp"), (HOLE,)),
    **dict.fromkeys(("glob.glob", "glob.iglob"), ()),
}
_LISTING_METHODS = ("glob", "rglob", "iterdir")
_READING_SOURCE = ("inspect.getsource", "inspect.getsourcelines", "inspect.getsourcefile", "inspect.getfile")
_IMPORT_PATH_EDITS = ("sys.path.insert", "sys.path.append", "sys.path.extend", "site.addsitedir")
_SUFFIX = regex(r"\.\w+")


def _build_path(linker: Linker, call: CallSite) -> None:
    for argument in call.arguments if steps_of(call) else ():
        linker.claim(call, argument, Role.SEGMENT)
        if call.name == "with_suffix":
            linker.add_all(call.owner, hubs_named_by(HOLE + (text_of(argument) or "")), call.line)


def _list_files(linker: Linker, call: CallSite) -> None:
    origin, first = call.callee.external, call.argument(0)
    if origin in _LISTING:
        pattern = pattern_of(first, *_LISTING[origin]) if call.arguments else None
    elif origin in _READING_SOURCE:
        pattern = source_of(first)
    elif call.name in _LISTING_METHODS and call.receiver:
        pattern = pattern_of(call.receiver, *([] if call.name == "glob" else [HOLE]), *call.arguments[:1])
    else:
        return
    linker.add_all(call.owner, linker.references.loads.at_path(LISTED, pattern) if pattern else (), call.line)


def _edit_import_path(linker: Linker, call: CallSite) -> None:
    if (call.name == "addsitedir" or call.receiver.name == "path") and call.callee.external in _IMPORT_PATH_EDITS:
        linker.references.note_import_path(call.argument(int(call.name == "insert")))


def _replace(linker: Linker, call: CallSite) -> None:
    """`name.replace(".in", ".out")` may name any file with the second suffix."""
    given = [argument.record for argument in call.arguments]
    if len(suffixes := [found.value for found in given if type(found) is Text and _SUFFIX.fullmatch(found.value)]) == 2:
        linker.add_all(call.owner, hubs_named_by(HOLE + suffixes[1]), call.line)


def _import_by_name(linker: Linker, call: CallSite) -> None:
    if call.arguments and HOLE in (pattern := text_of(call.argument(0)) or HOLE):
        linker.register(Declares.IMPORTER, pattern, call.owner, call.line)


def _imported(scope: Scope, call: int) -> Value:
    loaded = dynamic_import(Expr(scope, call))
    # A project's own function of that name is likely to do the same, but may return anything.
    own = [scope.returned_by((kind, node)) for kind, node in Expr(scope, call).callee.inferred if kind != Is.EXTERNAL]
    return merge([scope.values_of(loaded), *own]) if loaded else ()


def _type_variable(scope: Scope, call: int) -> Value:
    bound = Expr(scope, call).argument(None, "bound")
    return merge([bound.inferred, UNKNOWN]) if bound else ()


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(BUILDING_NAMES, _build_path),
        **{name.rpartition(".")[2]: _list_files for name in (*_LISTING, *_LISTING_METHODS, *_READING_SOURCE)},
        **{name.rpartition(".")[2]: _edit_import_path for name in _IMPORT_PATH_EDITS},
        **dict.fromkeys(IMPORT_FUNCTIONS, _import_by_name),
        "replace": _replace,
    },
    results={**dict.fromkeys(IMPORT_FUNCTIONS, _imported), "TypeVar": _type_variable},
    wrappers=(
        "builtins.*", "abc.*", "typing.*", "typing_extensions.*", "functools.*", "contextlib.*", "dataclasses.*",
        "enum.*", "warnings.*", "types.*", "unittest.*", "asyncio.*", "*cached_property", "*.deprecated",
    ),
    vocabulary=Vocabulary(
        caches=words("cache lru_cache cached_property"),
        non_guards=words("staticmethod classmethod override wraps partial"),
        domains=domains(frontend="tkinter", db="sqlite3", integrations="urllib.request http.client smtplib"),
    ),
)  # fmt: skip
