"""What a symbol does that an edit can undo without any name or signature changing."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.knowledge import meanings, names
from impact_lint.analysis.plan.models import WRITE, ModelAccess, accesses_of
from impact_lint.analysis.plan.queues import queue_name, queue_of, task_decorator
from impact_lint.analysis.plan.signals import Listener, is_own_signal, listeners_in, model_listeners
from impact_lint.analysis.plan.syntax import (
    Syntax,
    arguments,
    elements,
    keywords,
    last_name,
    literal,
    receiver,
    short_name,
    source_users,
    spelled,
    syntax_of,
)
from impact_lint.analysis.wording import listed, named
from impact_lint.index.index import Index

_Found = Iterator[tuple[str, int, str]]
"""Kind, line, and the rest of a sentence whose subject is the symbol."""
_LOCK = re.compile(r"(?:^|_|(?<=[a-z])(?=[A-Z]))(?i:r?lock|mutex|semaphore)(?:$|_)")
_EVENTS = {"saved": "save", "created": "save", "added to the session": "save", "deleted": "delete"}


@dataclass(frozen=True)
class Behaviour:
    kind: str
    """`signal`, `order`, `transaction`, `task`, `cache`, `lock` or `exception`."""
    text: str
    symbol: str
    path: str
    line: int

    @property
    def located(self) -> str:
        return f"{self.text} at `{self.path}:{self.line}`"


def behaviours_of(index: Index, node: str) -> list[Behaviour]:
    syntax = syntax_of(index, node)
    readers = (_receives, _sends, _triggers, _transactions, _runs_as_task, _enqueues, _caches, _locks)
    found = [entry for reader in readers for entry in reader(syntax)]
    return _described(syntax, found) + list(_save_order(syntax))


def exceptions_caught(index: Index, user: str, used: str, line: int) -> list[Behaviour]:
    """The handlers around a consumer's uses of a dotted name, the first of which is on `line`."""
    syntax, found = syntax_of(index, user), []
    for block in syntax.parents:
        if isinstance(block, ast.Try):
            calls = [part for statement in block.body for part in ast.walk(statement) if isinstance(part, ast.Call)]
            if block.handlers and any(call.lineno == line or last_name(call) == last_part(used) for call in calls):
                types = [spelled(kind) for handler in block.handlers for kind in elements(handler.type)]
                text = f"catches {named(types) or 'everything'} around `{last_part(used.removesuffix('.__init__'))}`"
                found.append(("exception", block.handlers[0].lineno, text))
    return _described(syntax, found)


def _described(syntax: Syntax, found: list[tuple[str, int, str]]) -> list[Behaviour]:
    subject, symbol = short_name(syntax.index, syntax.node), syntax.index.dotted(syntax.node)
    first: dict[str, Behaviour] = {}
    for kind, line, text in sorted(found, key=lambda entry: entry[1]):
        first.setdefault(text, Behaviour(kind, f"`{subject}` {text}", symbol, syntax.path, line))
    return list(first.values())


def _listeners_around(index: Index, node: str) -> list[Listener]:
    """The connections that name a function or a signal."""
    users = dict.fromkeys([node, *source_users(index, node)])
    return [listener for user in users for listener in listeners_in(index, user)]


def _receives(syntax: Syntax) -> _Found:
    function = syntax.function
    if function is None:
        return
    # A receiver that is connected elsewhere takes a sender or keyword arguments, so few need the search.
    may_be_connected = function.args.kwarg or any(given.arg in ("sender", "mapper") for given in function.args.args)
    search = _listeners_around if may_be_connected else listeners_in
    for listener in search(syntax.index, syntax.node):
        if listener.node == syntax.node:
            sender = f" from `{listener.sender}`" if listener.sender else ""
            yield "signal", function.lineno, f"receives `{listener.signal}`{sender}"


def _sends(syntax: Syntax) -> _Found:
    for call in syntax.calls:
        signal = receiver(call)
        is_sent = last_name(call) in ("send", "send_robust", "asend")
        if signal and is_sent and (is_own_signal(syntax, signal) or "signals." in syntax.qualified(signal)):
            node = syntax.resolve(signal)
            around = _listeners_around(syntax.index, node) if node else []
            listeners = [short_name(syntax.index, found.node) for found in around if found.signal_node == node]
            audience = f" to {named(listeners)}" if listeners else ""
            yield "signal", call.lineno, f"sends signal `{last_name(signal)}`{audience}"


def _triggers(syntax: Syntax) -> _Found:
    for access in accesses_of(syntax.index, syntax.node):
        event = None if last_name(access._syntax).startswith("bulk_") else _EVENTS.get(access.operation)
        for listener in model_listeners(syntax.index) if event else ():
            if listener.sender == access.name and meanings("model_signals")[listener.signal] == event:
                function = f"`{short_name(syntax.index, listener.node)}` (`{listener.path}:{listener.line}`)"
                yield "signal", access.line, f"{event}s `{access.name}`, so `{listener.signal}` runs {function}"


def _save_order(syntax: Syntax) -> Iterator[Behaviour]:
    accesses = accesses_of(syntax.index, syntax.node)
    writes = [access for access in accesses if access.access == WRITE and access.operation != "changed"]
    told = set()
    for first, second in pairwise(writes):
        pair = first.model, second.model
        if first.model != second.model and pair not in told and _can_follow(syntax, first, second):
            told.add(pair)
            then = "" if first.operation == second.operation else f" is {second.operation}"
            text = f"`{first.name}` is {first.operation} before `{second.name}`{then}"
            where = f" in `{short_name(syntax.index, syntax.node)}`"
            yield Behaviour("order", text + where, first.symbol, first.path, first.line)


def _can_follow(syntax: Syntax, first: ModelAccess, second: ModelAccess) -> bool:
    """Whether one run can make both writes: they are not in rival branches, and no exit lies between."""
    later = {second._syntax, *syntax.ancestors(second._syntax)}
    for inner, outer in pairwise([first._syntax, *syntax.ancestors(first._syntax)]):
        block = next((part for _, part in ast.iter_fields(outer) if isinstance(part, list) and inner in part), [])
        if not later.isdisjoint(block):
            return True
        if block and isinstance(block[-1], ast.Return | ast.Raise):
            return False
        if outer in later:
            return not (isinstance(outer, ast.Match) or (isinstance(outer, ast.If) and bool(block)))
    return True


def _contexts(syntax: Syntax) -> list[tuple[ast.expr, ast.With | ast.AsyncWith]]:
    blocks = (part for part in syntax.parents if isinstance(part, ast.With | ast.AsyncWith))
    return [(item.context_expr, block) for block in blocks for item in block.items]


def _transactions(syntax: Syntax) -> _Found:
    writes = [access for access in accesses_of(syntax.index, syntax.node) if access.access == WRITE]
    for decorator in syntax.decorators:
        if last_name(decorator) in names("transactions"):
            yield "transaction", decorator.lineno, f"runs in one transaction (`{spelled(decorator)}`)"
    for context, block in _contexts(syntax):
        if last_name(context) in names("transactions"):
            inside = named(write.name for write in writes if block in syntax.ancestors(write._syntax))
            action = f"writes {inside} in one transaction" if inside else "opens a transaction"
            yield "transaction", block.lineno, f"{action} (`{spelled(context)}`)"
    for call in syntax.calls:
        name = last_name(call)
        if name == "on_commit" and call.args:
            hook = call.args[0].body if isinstance(call.args[0], ast.Lambda) else call.args[0]
            yield "transaction", call.lineno, f"defers `{spelled(hook)}` until the transaction commits"
        elif name in ("commit", "rollback") and re.search("sess|db|conn|transaction", last_name(receiver(call))):
            action = "commits" if name == "commit" else "rolls back"
            yield "transaction", call.lineno, f"{action} the transaction itself (`{spelled(call)}`)"


def _options(call: ast.expr) -> str:
    given = [f"{name}={spelled(value)}" for name, value in keywords(call).items() if name in names("task_options")]
    return f" with {named(given, most=5)}" if given else ""


def _on_queue(queue: str) -> str:
    return f" on queue `{queue}`" if queue else ""


def _runs_as_task(syntax: Syntax) -> _Found:
    if decorator := task_decorator(syntax.index, syntax.node):
        queue = queue_of(syntax.index, syntax.node)
        place = f"runs on queue `{queue}`" if queue else "leaves the queue to its sender"
        yield "task", decorator.lineno, f"is a task that {place}{_options(decorator)}"
        for call in syntax.calls:
            if last_name(call) == "retry":
                handlers = (part for part in syntax.ancestors(call) if isinstance(part, ast.ExceptHandler))
                causes = named(spelled(kind) for handler in handlers for kind in elements(handler.type))
                yield "task", call.lineno, f"retries{causes and f' on {causes}'}{_options(call)}"


def _enqueues(syntax: Syntax) -> _Found:
    for call in syntax.calls:
        if last_name(call) in names("enqueuers"):
            task = syntax.resolve(receiver(call))
            name = literal(next(iter(call.args), None)) if last_name(call) == "send_task" else ""
            queue = ""
            if task and task_decorator(syntax.index, task):
                name, queue = short_name(syntax.index, task), queue_of(syntax.index, task)
            if given := keywords(call).get("queue"):
                queue = queue_name(syntax, given)
            if name:
                yield "task", call.lineno, f"enqueues `{name}`{_on_queue(queue)}{_options(call)}"


def _caches(syntax: Syntax) -> _Found:
    for decorator in syntax.decorators:
        applied = arguments(decorator)[:1] if last_name(decorator) == "method_decorator" else [decorator]
        for cache in applied:
            if last_name(cache) in names("caches"):
                yield "cache", decorator.lineno, f"is cached by `{spelled(cache)}`"
    calls = [call for call in syntax.calls if call not in syntax.decorators and last_name(receiver(call)) == "cache"]
    if operations := [last_name(call) for call in calls if syntax.qualified(receiver(call))]:
        yield "cache", calls[0].lineno, f"keeps state in the cache ({listed(f'`cache.{name}`' for name in operations)})"


def _locks(syntax: Syntax) -> _Found:
    for context, block in _contexts(syntax):
        if _LOCK.search(last_name(context)):
            yield "lock", block.lineno, f"holds `{spelled(context)}`"
    for call in syntax.calls:
        if last_name(call) in names("row_locks"):
            yield "lock", call.lineno, f"locks rows with `{last_name(call)}`"
        elif last_name(call) == "acquire" and _LOCK.search(last_name(receiver(call))):
            yield "lock", call.lineno, f"takes a lock with `{spelled(call)}`"
