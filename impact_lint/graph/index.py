"""The symbol graph of one state of a project, read lazily from the cache."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from impact_lint.facts.records import Definition, FileFacts
from impact_lint.graph.nodes import NO_LINKS, Edge, Links, Route, User, name_of, path_of, shard_of
from impact_lint.source.layout import Layout
from impact_lint.source.settings import Settings
from impact_lint.source.trees import Tree
from impact_lint.store.database import Database
from impact_lint.store.table import Table, decode

if TYPE_CHECKING:
    from impact_lint.graph.resolver import Resolver

Value = TypeVar("Value")
_EMPTY_LAYOUT = Layout({}, frozenset(), {}, (), {}, {}).to_plain()


def _revive_links(plain: tuple[Any, ...]) -> Links:
    return Links(plain[0], plain[1], [Route(*route) for route in plain[2]], plain[3])


def _join_pieces(pieces: list[bytes]) -> dict[str, list[User]]:
    """Parallel workers each write their own piece of a shard, so that nobody has to merge them all at once."""
    shard: dict[str, list[User]] = decode(pieces[0])
    for piece in pieces[1:]:
        for node, users in decode(piece).items():
            if shard.setdefault(node, users) is not users:
                shard[node] += users
    return shard


@dataclass
class Tables:
    state: Table[Any]
    facts: Table[FileFacts]
    """By content, so that every revision and branch shares them."""
    links: Table[Links]
    symbols: Table[list[str]]
    """The names of each file's functions, classes and variables, for those who need no more of its facts."""
    reads: Table[bytes]
    """What linking each file looked up, and so what obliges it to be linked again."""
    users: Table[dict[str, list[User]]]
    reach: Table[Any]
    results: Table[Any]

    @staticmethod
    def of(database: Database) -> "Tables":
        return Tables(
            Table(database, "state"),
            Table(database, "facts", FileFacts.from_plain),
            Table(database, "links", _revive_links),
            Table(database, "symbols"),
            Table(database, "reads"),
            Table(database, "users", _join_pieces),
            Table(database, "reach"),
            Table(database, "results"),
        )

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
    memo: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def keys(self) -> dict[str, str]:
        """The content key of each indexed file."""
        return self.tables.state.get("keys") or {}

    @cached_property
    def layout(self) -> Layout:
        layout = Layout(*self.tables.state.get("layout") or _EMPTY_LAYOUT)
        layout.folders = self.tables.state.get("folders") or set()
        return layout

    @cached_property
    def shape(self) -> str:
        """Changes whenever an edge or the layout does, and not when lines merely move."""
        return bytes(self.tables.state.get("shape") or b"").decode()

    @cached_property
    def problems(self) -> dict[str, str]:
        """Why each file that could not be read in full could not be. The text follows the file's name."""
        return dict(sorted((self.layout.unreadable | (self.tables.state.get("problems") or {})).items()))

    @cached_property
    def resolver(self) -> "Resolver":
        from impact_lint.graph.resolver import Resolver

        return Resolver(self.layout, self.facts)

    def facts_key(self, path: str) -> str:
        key = self.keys[path]
        return key if path.endswith(".py") else f"template {key}"

    def facts(self, path: str) -> FileFacts:
        found = self.tables.facts.get(self.facts_key(path))
        if found is None:
            raise self.database.damage()
        return found

    def links(self, path: str) -> Links:
        return self.tables.links.get(path) or NO_LINKS

    def all_links(self) -> Iterator[tuple[str, Links]]:
        """Every file's links, each dropped again as soon as the caller is done with it."""
        self.tables.links.load_all()
        for path in self.keys:
            if links := self.tables.links.peek(path):
                yield path, links

    def all_users(self) -> Iterator[tuple[str, list[User]]]:
        """Every node that an edge ends at, with those edges."""
        for shard in self.tables.users.keys():  # noqa: SIM118
            yield from (self.tables.users.peek(shard) or {}).items()

    def users(self, node: str) -> Sequence[User]:
        """The edges that end at a node, in no particular order."""
        shard = self.tables.users.get(shard_of(node))
        return shard.get(node, ()) if shard else ()

    def definition(self, node: str) -> Definition | None:
        path = path_of(node)
        return self.facts(path).definitions.get(name_of(node)) if path in self.layout.modules else None

    def symbols(self, path: str) -> list[str]:
        """The nodes of a file's functions, classes and variables, in source order."""
        return [f"{path}|{name}" for name in self.tables.symbols.peek(path) or ()]

    def dotted(self, node: str) -> str:
        """The defining name that users see. Code that is no symbol goes by its module's name."""
        path, _, name = node.rpartition("|")
        module = self.layout.modules.get(path, path)
        name = name.removesuffix("()").replace(">", ".").lstrip("?") if name[:1] not in "<@" else ""
        return f"{module}.{name}" if name else module

    def edges_changed_since(self, shape: str) -> tuple[list[Edge], list[Edge]] | None:
        """The edges removed and added since the graph had that shape, while the journal still knows."""
        journal = self.tables.state.get("journal") or []
        start = next((at for at, entry in enumerate(journal) if entry[0] == shape), None)
        if start is None:
            return None
        entries = journal[start:]
        return [edge for entry in entries for edge in entry[1]], [edge for entry in entries for edge in entry[2]]

    def once(self, key: object, compute: Callable[[], Value]) -> Value:
        """Computes something once for this index, in memory."""
        if key not in self.memo:
            self.memo[key] = compute()
        found: Value = self.memo[key]
        return found

    def cached(self, name: str, valid_for: str, compute: Callable[[], Value]) -> Value:
        """Plain data kept on disk while `valid_for` stays the same: `shape`, a content key or a commit id."""
        stored = self.tables.results.get(name)
        if stored is None or stored[0] != valid_for:
            stored = (valid_for, compute())
            self.tables.results.put(name, stored)
        found: Value = stored[1]
        return found

    def save_results(self) -> None:
        """Writes what `cached` gathered, unless another process is writing or has moved on."""
        if self.is_saved_state and (self.tables.results.has_unsaved or self.tables.reach.has_unsaved):
            with self.database.writing(wait=False) as writer:
                if writer.holds("state", "shape", self.tables.state.blob("shape")):
                    self.tables.results.save(writer)
                    self.tables.reach.save(writer)
