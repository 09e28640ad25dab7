"""Who listens to which signal or model event."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.knowledge import meanings, names
from impact_lint.analysis.plan.syntax import (
    Syntax,
    arguments,
    callee,
    elements,
    keywords,
    last_name,
    literal,
    receiver,
    symbols_with,
    syntax_of,
)
from impact_lint.index.index import Index


class Listener(NamedTuple):
    node: str
    signal: str
    """As it is spelled, less its module."""
    signal_node: str | None
    sender: str
    """The name of the class that it is limited to, if any."""
    path: str
    line: int


def listeners_in(index: Index, node: str) -> list[Listener]:
    """The connections that a symbol's decorators and statements make."""
    return index.once(("listeners", node), lambda: list(_read_listeners(syntax_of(index, node))))


def model_listeners(index: Index) -> list[Listener]:
    def collect() -> list[Listener]:
        events = meanings("model_signals")
        found = (listener for node in symbols_with(index, list(events)) for listener in listeners_in(index, node))
        return [listener for listener in found if listener.signal in events]

    return index.once("model listeners", collect)


def _read_listeners(syntax: Syntax) -> Iterator[Listener]:
    for part in dict.fromkeys([*syntax.decorators, *syntax.calls]) if syntax.mentions(names("receivers")) else ():
        name, given = last_name(part), arguments(part)
        if name not in names("receivers"):
            continue
        sender = keywords(part).get("sender")
        if name.startswith("listen"):  # SQLAlchemy: the model, the event, the function.
            sender, signals, functions = next(iter(given), None), given[1:2], given[2:]
        elif name == "receiver":
            signals, functions = elements(next(iter(given), keywords(part).get("signal"))), []
        else:
            signals, functions = elements(receiver(part)), given[:1]
        listener = syntax.node if part in syntax.decorators else next(map(syntax.resolve, functions), None)
        if listener and (name != "connect" or _is_signal(syntax, part)):
            sent_by = last_part(literal(sender)) or last_name(sender)
            for signal in signals:
                label = literal(signal) or last_name(signal)
                yield Listener(listener, label, syntax.resolve(signal), sent_by, syntax.path, part.lineno)


def _is_signal(syntax: Syntax, connection: ast.expr) -> bool:
    """Tells `signal.connect(function)` from a socket's or a database's `connect`."""
    return "signal" in syntax.qualified(callee(connection)) or is_own_signal(syntax, receiver(connection))


def is_own_signal(syntax: Syntax, expression: ast.expr | None) -> bool:
    node = syntax.resolve(expression)
    return node is not None and last_name(syntax_of(syntax.index, node).value).lower().endswith("signal")
