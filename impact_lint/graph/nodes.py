"""Nodes and edges of the symbol graph.

A node is the string `path|name`:

- `shop/cart.py|Cart.total` is a symbol, and `shop/cart.py|` the module's own code;
- `shop/cart.py|Cart()` stands for instances of the class being in play;
- `shop/cart.py|Cart>total` is a call of `total` on a `Cart`, which any override below may answer;
- `tests/test_cart.py|?TestCart.test_total` is a test, with its fixtures and set-up;
- `shop/urls.py|@cart/` is a route;
- with no path it is a hub, where edges from files that do not know each other meet: `|.total` is
  an attribute of that name on an unknown object.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Final, NamedTuple, TypeVar

from impact_lint.syntax.constants import constants


class Edge(NamedTuple):
    source: str
    target: str
    link: int
    gate: str
    """If not empty, a test follows the edge only if it reaches this node as well."""
    line: int
    """In the file that makes the edge."""


User = tuple[str, int, str]
"""An edge as its target sees it: source, `Link` bits and gate."""
Reference = tuple[str, int]
"""An edge as its source sees it: target and `Link` bits."""
Arc = tuple[int, int, int, int]
"""An edge between nodes that are given by number: source, target, `Link` bits and gate."""


@constants
class Link:
    """What an edge means. With none of these bits it only keeps its target from being dead."""

    KEEPS: Final = 0
    CONSUMES: Final = 1  # The source is a consumer of the target.
    RUNS: Final = 2  # A test that reaches the source reaches the target.
    WEAK: Final = 4  # Only caution links them.
    FREE: Final = 8  # The source's consumers are the target's, at no cost in depth.
    NAMES: Final = 16  # The source needs the target to exist and does not run it, as a patch does.
    IMPORTS: Final = 32  # An import statement names the target. Alone, that keeps nothing alive.
    FAMILY: Final = 64  # Bookkeeping: the source is the topmost definition of an attribute name.
    AT_IMPORT: Final = 128  # Importing the source runs the target, whether or not anything uses the result.
    GUESS: Final = 256  # A match by name: weak for consumers, even where it is good enough for tests.
    COMMON: Final = 512  # A guess that stays one, even where only one class family has the name.
    WRITES: Final = 1024  # The source assigns to the target, or changes it. Alone, that keeps nothing alive.
    CALLS: Final = 2048  # With AT_IMPORT: the import calls the target, and does not merely need it.
    SURVEYS: Final = 4096  # A test goes through whatever attributes an object has, which keeps none of them alive.

    USES: Final = CONSUMES | RUNS
    MAY_USE: Final = CONSUMES | RUNS | WEAK
    MAY_RUN: Final = RUNS | WEAK


@constants
class Declares:
    """What a framework says that a symbol is, with the meaning of the record's `key`."""

    ROUTE: Final = "a route"  # The route's node. The symbol holds the call that makes it.
    ROUTING: Final = "routing"  # The symbol mounts or registers routes in some other way.
    SETTING: Final = "a setting"  # Its name.
    TASK: Final = "a task"  # Its name; `detail` is its queue.
    TASK_ROUTE: Final = "a task route"  # A pattern of tasks' names; `detail` is their queue.
    COMMAND: Final = "a command"  # What a user types.
    IMPORTER: Final = "an importer"  # The pattern of a computed name that it imports.
    SENDER: Final = "a sender"  # As for a listener.
    LISTENER: Final = "a listener"  # The signal's name; `subject` is its node, and `detail` the sender's name.


class Registration(NamedTuple):
    kind: str
    key: str
    symbol: str
    path: str
    line: int
    """Where it is registered."""
    detail: str = ""
    subject: str = ""


class Links(NamedTuple):
    """What one file adds to the graph, beside its edges."""

    tests: list[str]
    registrations: list[Registration]
    imports: list[tuple[str, int, bool]]
    """The imported file, the line, and whether only a type checker imports it."""
    unresolved: list[tuple[int, str, str]]
    """The line, dotted name and stem of each module that looks like the project's own and is not in the index."""
    sought: list[str]
    """The stems at which its imports may find a module that git does not list. They may start with `ANY_ROOT`."""
    path_edits: list[str]
    """The patterns of the folders that it puts on `sys.path`."""


ANY_ROOT: Final = "*/"
NO_LINKS: Final = Links([], [], [], [], [], [])

ENTRY: Final = "|<entry>"
"""What scripts and frameworks start from."""
REQUEST: Final = "|<request>"
"""A test client sends a request."""
CLIENT: Final = "|<client>"
"""A web application or its test client is in play."""
NAMED_ROUTE: Final = "|<named route>"
ANY_ROUTE: Final = "|<any route>"
ANY_MODULE: Final = "|<any module>"
"""A module is imported by a name of which nothing is known."""
COMPUTED_IMPORT: Final = "|<computed import>"
"""Something is imported by a whole name that is only known at run time, as from a configuration file."""
UNREAD: Final = "|<unread>"
"""Code that was not read runs, and may run anything."""
WRITERS: Final = "|<writers>"
"""Every function that writes to something outside itself has an edge to this."""
FOREIGN_STATE: Final = "|<foreign state>"
"""What libraries and the process hold, such as `os.environ`."""
FIXED_NODES: Final = ("", ENTRY, REQUEST, CLIENT, NAMED_ROUTE, ANY_ROUTE)
"""In every index, each of these has its position here as its number."""
SCRIPT: Final = "script"
"""After a module's node and `>`: the file being run as a program."""
DOCTEST: Final = ">doctest"
"""After a symbol's node: the examples in its docstring."""
PATTERNS: Final = "|*"
"""The shard of the hubs whose name is a pattern."""
PATHS: Final = "|path:"
"""The shard, and the start, of the hubs that stand for paths."""


def node_of(path: str, name: str = "") -> str:
    return f"{path}|{name}"


def split_node(node: str) -> tuple[str, str]:
    path, _, name = node.rpartition("|")
    return path, name


def path_of(node: str) -> str:
    return node.rpartition("|")[0]


def name_of(node: str) -> str:
    return node.rpartition("|")[2]


def instances_of(class_node: str) -> str:
    return f"{class_node}()"


def is_instances(node: str) -> bool:
    return node.endswith("()")


def dispatch(class_node: str, name: str) -> str:
    return f"{class_node}>{name}"


def starred(path: str) -> str:
    """What `from module import *` has an edge to."""
    return f"{path}|>*"


def attribute_hub(name: str) -> str:
    return f"|.{name}"


def family_hub(name: str) -> str:
    return f"|={name}"


def attribute_of(hub: str) -> str:
    """The name or pattern that an attribute's hub, or its family's, stands for."""
    return hub.removeprefix("|.").removeprefix("|=")


def file_hub(name: str) -> str:
    """Where code that has a file's name in a string meets that file."""
    return f"|file:{name}"


def unresolved_hub(stem: str) -> str:
    """Reached by the code that uses something of a module which is not in the index."""
    return hub("unresolved", stem.replace("|", "_"))


def hub(kind: str, name: str) -> str:
    return f"|{kind}:{name}"


def replaced_hub(replaced: str) -> str:
    """Reached by code that patches or assigns to a name, replaces a fixture, or overrides a member's dispatch."""
    return hub("replaced", "any name" if "*" in replaced else replaced.replace("|", " "))


def binding_hub(stem: str, name: str) -> str:
    """Reached by code that looks a name up in a module by a string."""
    return hub("binding", f"{stem} {name}".replace("|", "_"))


def is_hub(node: str) -> bool:
    return node[0] == "|"


def is_test(node: str) -> bool:
    return "|?" in node


def is_route(node: str) -> bool:
    return "|@" in node


def is_dispatch(node: str) -> bool:
    name = name_of(node)
    return ">" in name and name[0] not in "<@" and not is_hub(node)


def test_node(path: str, name: str) -> str:
    return f"{path}|?{name}"


def test_id(node: str) -> str:
    """pytest's node id, without parameters."""
    path, _, name = node.rpartition("|?")
    return f"{path}::{name.replace('.', '::')}"


def shard_of(node: str) -> str:
    """The row of the cache that holds what is known about a node."""
    if path := node.rpartition("|")[0]:
        return path
    return PATHS if node.startswith(PATHS) else PATTERNS if "*" in node else f"|{node[-1:]}{len(node)}"


def is_node(text: str) -> bool:
    """Tells a node from a dotted name, where a list holds both."""
    return "|" in text


def is_module(node: str) -> bool:
    return node[-1] == "|"


def is_member(node: str) -> bool:
    return "." in name_of(node)


def is_doctest(node: str) -> bool:
    return node.endswith(DOCTEST)


def is_code(node: str) -> bool:
    """Whether a node is a symbol or module-level code, and not a hub, test, route, dispatch or instances node."""
    path, _, name = node.rpartition("|")
    return bool(path) and (name[:1] == "<" or (">" not in name and name[:1] not in ("?", "@"))) and node[-1] != ")"


def member_of(class_node: str, name: str) -> str:
    return f"{class_node}.{name}"


def short_name(node: str) -> str:
    """`cart.py|Cart.total` gives `total`."""
    return name_of(node).rpartition(".")[2]


def without_instances(node: str) -> str:
    """`cart.py|Cart()` gives `cart.py|Cart`; any other node is unchanged."""
    return node.removesuffix("()")


def symbol_of(node: str) -> str:
    """Like `without_instances`, and the dispatch `cart.py|Cart>total` gives `cart.py|Cart.total`."""
    return node_of(path_of(node), without_instances(name_of(node)).replace(">", ".", 1))


_Node = TypeVar("_Node", str, int)


def breadth_first(starts: Iterable[_Node], neighbours: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    """The starts and everything reachable from them, each once, nearest first."""
    queue = list(seen := dict.fromkeys(starts))
    yield from queue
    for node in queue:
        for other in neighbours(node):
            if other not in seen:
                seen[other] = None
                queue.append(other)
                yield other


def public_name(node: str) -> str:
    """The name within its module that users see; empty for a route, and for code that is no symbol."""
    name = name_of(node)
    return name.removesuffix("()").replace(">", ".").lstrip("?") if name[:1] not in "<@" else ""
