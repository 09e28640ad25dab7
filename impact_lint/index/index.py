"""The symbol graph of one state of a project, read lazily from the cache."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from importlib.util import decode_source
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from impact_lint.graph.adjacency import Adjacency
from impact_lint.graph.journal import Journal
from impact_lint.graph.nodes import (
    NO_LINKS,
    Edge,
    Links,
    Registration,
    User,
    name_of,
    node_of,
    path_of,
    public_name,
    split_node,
)
from impact_lint.graph.numbering import Numbering
from impact_lint.source.file_kinds import NOTEBOOK, PYTHON, kind_of_file
from impact_lint.source.layout import Layout
from impact_lint.source.settings import Settings
from impact_lint.source.trees import Tree
from impact_lint.store.database import Database
from impact_lint.store.table import Table
from impact_lint.syntax.records import Definition, Kind, Symbol

if TYPE_CHECKING:
    from impact_lint.resolve.resolver import Resolver
    from impact_lint.resolve.scope import Extensions
    from impact_lint.syntax.facts import FileFacts

Value = TypeVar("Value")


class Outline(NamedTuple):
    symbols: dict[str, Symbol]
    """Of every definition, in source order."""
    line_count: int


_NO_OUTLINE = Outline({}, 0)


def _revive_outline(plain: tuple[Any, ...]) -> Outline:
    columns, line_count = plain
    symbols = map(tuple.__new__, repeat(Symbol), zip(*columns, strict=True))
    return Outline(dict(zip(columns[0], symbols, strict=True)), line_count)


def _revive_facts(plain: tuple[Any, ...]) -> "FileFacts":
    from impact_lint.syntax.facts import FileFacts

    return FileFacts.from_plain(plain)


def _load_extensions() -> "Extensions":
    from impact_lint.frameworks.registry import FRAMEWORKS

    return FRAMEWORKS.extensions


def _revive_links(plain: tuple[Any, ...]) -> Links:
    return Links(plain[0], [Registration(*row) for row in plain[1]], *plain[2:])


@dataclass
class Tables:
    state: Table[Any]
    facts: Table["FileFacts"]
    """By content, so that every revision and branch shares them."""
    links: Table[Links]
    outlines: Table[Outline]
    reads: Table[bytes]
    """What linking each file looked up, and so what obliges it to be linked again."""
    nodes: Table[Any]
    edges: Table[Any]
    users: Table[Any]
    possible_reach: Table[Any]
    sure_reach: Table[Any]
    results: Table[Any]

    def reach(self, *, surely: bool) -> Table[Any]:
        return self.sure_reach if surely else self.possible_reach

    @staticmethod
    def of(database: Database) -> "Tables":
        revivers: dict[str, Callable[[Any], Any]] = {
            "facts": _revive_facts,
            "links": _revive_links,
            "outlines": _revive_outline,
        }
        return Tables(*(Table(database, table.name, revivers.get(table.name)) for table in fields(Tables)))

    def fork(self) -> "Tables":
        return replace(self, **{name: table.fork() for name, table in vars(self).items() if name != "facts"})


@dataclass
class Index:
    root: str
    settings: Settings
    tree: Tree
    database: Database
    tables: Tables
    is_saved_state: bool
    """Whether this is the disk's state, and not a revision or a buffer laid over it in memory."""
    relinked: Collection[str] = ()
    """The files that were linked again when this index was derived from another."""
    package_folders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Where a host has found each root package. A namesake elsewhere is no part of it."""
    memo: dict[object, Any] = field(default_factory=dict)
    _facts: dict[str, "FileFacts"] = field(default_factory=dict)
    _users: dict[str, list[User]] = field(default_factory=dict)

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.tables.nodes)

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self.tables.edges, self.tables.users, self.numbering)

    @property
    def journal(self) -> Journal:
        return Journal(self.tables.state)

    @cached_property
    def keys(self) -> dict[str, str]:
        """The content key of each indexed file."""
        return self.tables.state.get("keys") or {}

    @cached_property
    def layout(self) -> Layout:
        return Layout.from_plain(self.tables.state.get("layout") or {})

    @cached_property
    def shape(self) -> str:
        """Changes whenever an edge, a list of symbols or the layout does, and not when lines merely move."""
        return self.tables.state.get("shape") or ""

    @cached_property
    def import_shape(self) -> str:
        """Changes whenever the layout does, or what a module imports."""
        return self.tables.state.get("import shape") or ""

    @cached_property
    def problems(self) -> dict[str, str]:
        """Why each file that could not be read in full could not be. The text follows the file's name."""
        return dict(sorted((self.layout.unreadable | (self.tables.state.get("problems") or {})).items()))

    @cached_property
    def unresolved(self) -> dict[str, list[tuple[int, str, str]]]:
        """`Links.unresolved` of each file that has any."""
        return self.tables.state.get("unresolved") or {}

    @property
    def path_edits(self) -> dict[str, list[str]]:
        return self.tables.state.get("path edits") or {}

    @property
    def is_laid_out(self) -> bool:
        """Whether the layout has taken in the edits of `sys.path`, which only linking finds."""
        return self.path_edits == (self.tables.state.get("path edits of the layout") or {})

    @property
    def sought(self) -> dict[str, int]:
        """How many of the files that git lists have each stem in their `Links.sought`."""
        return self.tables.state.get("sought") or {}

    @cached_property
    def resolver(self) -> "Resolver":
        from impact_lint.resolve.resolver import Resolver

        return Resolver(self.layout, self.facts, self.lines, _load_extensions)

    def facts_key(self, path: str) -> str:
        key, kind = self.keys[path], kind_of_file(path)
        return key if kind == PYTHON else f"{kind} {key}"

    def source(self, path: str) -> bytes:
        """A file's Python, line for line. Raises OSError."""
        content = self.tree.read(path)
        if kind_of_file(path) != NOTEBOOK or path in self.problems:
            return content
        from impact_lint.syntax.notebooks import notebook_source

        return notebook_source(content)

    def lines(self, path: str) -> list[str]:
        """Of `source`; none if that cannot be read."""

        def read() -> list[str]:
            with suppress(OSError, SyntaxError, ValueError):
                return decode_source(self.source(path)).split("\n")
            return []

        return self.once(("lines", path), read)

    def facts(self, path: str) -> "FileFacts":
        found = self._facts.get(path) or self.tables.facts.get(self.facts_key(path))
        if found is None:
            raise self.database.damage()
        self._facts[path] = found
        return found

    def release(self, path: str) -> None:
        """Frees a file's facts and what was inferred from them, until something asks again."""
        if self._facts.pop(path, None):
            self.tables.facts.release(self.facts_key(path))
            self.resolver.forget(path)

    def links(self, path: str) -> Links:
        return self.tables.links.get(path) or NO_LINKS

    def all_links(self) -> Iterator[tuple[str, Links]]:
        self.tables.links.load_all()
        return ((path, self.links(path)) for path in self.keys)

    def registrations(self, *kinds: str) -> list[Registration]:
        """What frameworks say of the code outside the tests, by file."""

        def collect() -> list[Registration]:
            rows = (self.tables.state.get("registrations") or {}).items()
            paths = (path for path, present in rows if any(kind in present for kind in kinds))
            return [found for path in paths for found in self.links(path).registrations if found.kind in kinds]

        return self.once(("registrations", kinds), collect)

    def edges(self, path: str) -> list[Edge]:
        """The edges that a file makes."""

        def name() -> list[Edge]:
            made, name_of = self.adjacency.of_file(path), self.numbering.names.__getitem__
            sources, targets, gates = (map(name_of, ends) for ends in (made.sources, made.targets, made.gates))
            rows = zip(sources, targets, made.links, gates, made.lines, strict=True)
            return list(map(tuple.__new__, repeat(Edge), rows))

        return self.once(("edges", path), name)

    def users(self, node: str) -> Sequence[User]:
        """The edges that end at a node, in no particular order."""
        found = self._users.get(node)
        if found is None:
            names, users = self.numbering.names, self.adjacency.users(self.numbering.find(node))
            found = self._users[node] = [(names[source], link, names[gate]) for source, link, gate in users]
        return found

    def definition(self, node: str) -> Definition | None:
        path = path_of(node)
        return self.facts(path).definitions.get(name_of(node)) if path in self.layout.modules else None

    def outline(self, path: str) -> Outline:
        return self.tables.outlines.get(path) or _NO_OUTLINE

    def symbol(self, node: str) -> Symbol | None:
        """Like `definition`, for those who need no more of the file's facts."""
        path, name = split_node(node)
        return self.outline(path).symbols.get(name) if path in self.layout.modules else None

    def symbols(self, path: str) -> list[str]:
        """The nodes of a file's functions, classes and variables, in source order."""
        symbols = self.outline(path).symbols.items()
        return [node_of(path, name) for name, found in symbols if name and found.kind != Kind.STATEMENT]

    def dotted(self, node: str) -> str:
        """The defining name that users see. Code that is no symbol goes by its module's name."""
        module, name = self.layout.modules.get(path_of(node), path_of(node)), public_name(node)
        return f"{module}.{name}" if name else module

    def once(self, key: object, compute: Callable[[], Value]) -> Value:
        """Computes something once for this index, in memory."""
        if key not in self.memo:
            self.memo[key] = compute()
        found: Value = self.memo[key]
        return found

    def cached(self, name: str, valid_for: str, compute: Callable[[], Value]) -> Value:
        """Plain data kept on disk while `valid_for` stays the same: `shape`, a content key or a commit id."""
        stored_for, found = self.tables.results.get(name) or (None, None)
        if stored_for != valid_for:
            self.tables.results.put(name, (valid_for, found := compute()))
        return cast(Value, found)

    def save_results(self) -> None:
        """Writes what `cached` gathered and the test reach, unless another process is writing or has moved on."""
        tables = self.tables
        unsaved = [table for table in (tables.results, tables.possible_reach, tables.sure_reach) if table.has_unsaved]
        if self.is_saved_state and unsaved:
            with self.database.writing(wait=False) as writer:
                for table in unsaved if writer.get("state", "shape") == tables.state.blob("shape") else ():
                    if table is tables.results:
                        table.save(writer)
                    else:
                        table.save_unless_overtaken(writer)
