"""Whether a docstring is read at run time, which makes its wording part of the logic."""

from collections.abc import Iterable

from impact_lint.analysis.change.mentions import definitions_spelling
from impact_lint.analysis.change.names import importers_of
from impact_lint.analysis.change.records import Seeds
from impact_lint.analysis.change.versions import SymbolVersion
from impact_lint.analysis.consumers import likely_users
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.surface import kind_of
from impact_lint.graph.nodes import Link, is_code, name_of, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.reach.callees import callees
from impact_lint.source.regex import regex
from impact_lint.syntax.expressions import last_name
from impact_lint.syntax.records import Kind

_HANDLERS = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})
_VIEW_METHODS = _HANDLERS | {"list", "create", "retrieve", "update", "partial_update", "destroy"}
_PUBLISHERS = _HANDLERS | {"command", "group", "callback", "route", "api_route", "api_view", "action", "tool"}
_PUBLISHED_BASE = regex(r"(View|ViewSet|Resource|Command|Schema|Serializer|BaseModel|BaseSettings|SQLModel)$")
_READERS = ("__doc__", "getdoc")
_DOCTEST_RUNNERS = ("DocTestSuite", "testmod", "run_docstring_examples", "DocTestFinder")


def why_read(old: SymbolVersion, new: SymbolVersion, seeds: Seeds) -> str:
    """What reads the docstring, or nothing. Readers that do not run the symbol join the seeds."""
    index, path = new.version.index, new.version.path
    if ">>>" in old.fingerprint.docstring + new.fingerprint.docstring:
        if note_doctest(new, seeds):
            return "pytest collects its docstring as a doctest"
        if runners := _spelling(index, index.layout.test_files | {path}, _DOCTEST_RUNNERS):
            seeds.new |= runners
            return "its docstring may run as a doctest"
    if _is_published(new):
        return "its docstring is shown as help or in a schema"
    if readers := _readers(new):
        seeds.new |= readers
        return f"{index.dotted(min(readers))} reads its docstring"
    return ""


def note_doctest(symbol: SymbolVersion, seeds: Seeds) -> bool:
    path = symbol.version.path
    if is_collected := symbol.version.index.layout.runs_doctests(path):
        seeds.doctests |= {f"{path}::{symbol.dotted}"} if ">>>" in symbol.fingerprint.docstring else set()
    return is_collected


def _is_published(symbol: SymbolVersion) -> bool:
    statements = symbol.fingerprint.statements
    decorators = {last_name(part) for node in statements for part in getattr(node, "decorator_list", ())}
    # `mock.patch` publishes nothing.
    if not _PUBLISHERS.isdisjoint(decorators - {"patch"} if symbol.short_name.startswith("test") else decorators):
        return True
    is_class = symbol.definition.kind == Kind.CLASS
    owner = symbol.name if is_class else parent_of(symbol.name) if symbol.short_name in _VIEW_METHODS else ""
    if not owner:
        return False
    classes, node = symbol.version.index.resolver.classes, node_of(symbol.version.path, owner)
    return any(map(_PUBLISHED_BASE.search, (*classes.mro(node)[1:], *classes.external_bases(node))))


def _readers(symbol: SymbolVersion) -> set[str]:
    """The code that holds the symbol and reads some docstring."""
    index, path, node = symbol.version.index, symbol.version.path, symbol.node
    facts = symbol.version.facts
    if not symbol.name:
        own = {node_of(path, name) for name in definitions_spelling(facts, ["__doc__"], bare=True)}
        short = last_part(symbol.dotted)
        importers = importers_of(index, path)
        return own | (_spelling(index, importers, _READERS) & _spelling(index, importers, [short]))
    holders = likely_users(index, node)
    if symbol.definition.decorators:
        first_line = symbol.definition.line
        holders |= {callee.node for callee in callees(index, node) if callee.line < first_line}
    holders |= _through_tables(index, node, holders)
    if symbol.definition.kind == Kind.CLASS:
        holders |= set(index.resolver.classes.members(node).values())
    # Whoever has the symbol may hand it to a helper.
    holders |= {callee.node for holder in holders for callee in callees(index, holder) if callee.is_resolved}
    return holders & _spelling(index, {path_of(holder) for holder in holders if name_of(holder)[:1] != "?"}, _READERS)


def _through_tables(index: Index, node: str, users: set[str]) -> set[str]:
    """The users of the variables that list the symbol, or that it is registered with."""
    registries = (source for source, link, _ in index.users(node) if link & Link.RUNS)
    pending, found = [*users, *registries], set[str]()
    for holder in pending:
        if kind_of(index, holder) in (Kind.VARIABLE, Kind.ATTRIBUTE, Kind.STATEMENT):
            fresh = {source for source, link, _ in index.users(holder) if link & Link.RUNS and is_code(source)}
            fresh = (fresh | likely_users(index, holder)) - found
            found |= fresh
            pending += fresh
    return found


def _spelling(index: Index, paths: Iterable[str], names: Iterable[str]) -> set[str]:
    return {
        node_of(path, name)
        for path in paths
        if path in index.layout.modules
        for name in definitions_spelling(index.facts(path), set(names))
    }
