"""What a symbol does that an edit can undo without any name or signature changing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from operator import itemgetter

from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.code import VOCABULARY, SymbolCode, code_of, display_name, registered
from impact_lint.analysis.plan.models import WRITE, ModelAccess, accesses_of
from impact_lint.analysis.wording import listed, named
from impact_lint.graph.nodes import Declares, Registration
from impact_lint.index.index import Index
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.spelling import spelled, variable_name
from impact_lint.source.regex import regex
from impact_lint.syntax.facts import Block, Region
from impact_lint.syntax.model import Function

_Found = Iterator[tuple[str, int, str]]
"""Kind, line, and the rest of a sentence whose subject is the symbol."""
_LOCK = regex(r"(?:^|_|(?<=[a-z])(?=[A-Z]))(?i:r?lock|mutex|semaphore)(?:$|_)")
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
    code = code_of(index, node)
    readers = (_receives, _sends, _triggers, _transactions, _runs_as_task, _enqueues, _caches, _locks)
    return _described(code, [entry for reader in readers for entry in reader(code)]) + list(_save_order(code))


def exceptions_caught(index: Index, user: str, used: str, line: int) -> list[Behaviour]:
    """The handlers around a consumer's uses of a dotted name, the first of which is on `line`."""
    code, found = code_of(index, user), []
    for block in code.regions(Block.TRY):
        handlers = [handler for handler in code.regions(Block.HANDLER) if handler.statement == block.statement]
        calls = [call for call in code.calls if block.first <= call.line <= block.last]
        if handlers and any(call.line == line or call.name == last_part(used) for call in calls):
            callee = last_part(used.removesuffix(".__init__"))
            text = f"catches {_handled(code, handlers) or 'everything'} around `{callee}`"
            found.append(("exception", handlers[0].first, text))
    return _described(code, found)


def _handled(code: SymbolCode, handlers: list[Region]) -> str:
    return named(spelled(kind) for handler in handlers for kind in code.expr(handler.expression).entries)


def _described(code: SymbolCode, found: list[tuple[str, int, str]]) -> list[Behaviour]:
    subject, symbol = display_name(code.index, code.node), code.index.dotted(code.node)
    first: dict[str, Behaviour] = {}
    for kind, line, text in sorted(found, key=itemgetter(1)):
        first.setdefault(text, Behaviour(kind, f"`{subject}` {text}", symbol, code.path, line))
    return list(first.values())


def _receives(code: SymbolCode) -> _Found:
    for listener in code.index.registrations(Declares.LISTENER):
        if listener.symbol == code.node:
            sender = f" from `{listener.detail}`" if listener.detail else ""
            yield "signal", code.definition.line, f"receives `{listener.key}`{sender}"


def _sends(code: SymbolCode) -> _Found:
    for sent in registered(code.index, code.node, Declares.SENDER):
        around = (one for one in code.index.registrations(Declares.LISTENER) if one.subject == sent.subject != "")
        listeners = named(display_name(code.index, listener.symbol) for listener in around)
        yield "signal", sent.line, f"sends signal `{sent.key}`{listeners and f' to {listeners}'}"


def _triggers(code: SymbolCode) -> _Found:
    for access in accesses_of(code.index, code.node):
        event = None if access._method.startswith("bulk_") else _EVENTS.get(access.operation)
        for listener in code.index.registrations(Declares.LISTENER) if event else ():
            if listener.detail == access.name and VOCABULARY.model_signals.get(listener.key) == event:
                function = f"`{display_name(code.index, listener.symbol)}` (`{listener.path}:{listener.line}`)"
                yield "signal", access.line, f"{event}s `{access.name}`, so `{listener.key}` runs {function}"


def _save_order(code: SymbolCode) -> Iterator[Behaviour]:
    accesses = accesses_of(code.index, code.node)
    writes = [access for access in accesses if access.access == WRITE and access.operation != "changed"]
    told = set()
    for first, second in pairwise(writes):
        pair = first.model, second.model
        if first.model != second.model and pair not in told and _can_follow(code, first, second):
            told.add(pair)
            then = "" if first.operation == second.operation else f" is {second.operation}"
            text = f"`{first.name}` is {first.operation} before `{second.name}`{then}"
            yield Behaviour(
                "order", f"{text} in `{display_name(code.index, code.node)}`", first.symbol, first.path, first.line
            )


def _can_follow(code: SymbolCode, first: ModelAccess, second: ModelAccess) -> bool:
    """Whether one run can make both writes: they are not in rival branches, and no exit lies between."""
    before, after = (set(code.scope.facts.regions_at(access.line)) for access in (first, second))
    entered = {region.statement for region in after - before}
    rivals = (Block.THEN, Block.ELSE, Block.CASE)
    return not any(left.exits or (left.kind in rivals and left.statement in entered) for left in before - after)


def _transactions(code: SymbolCode) -> _Found:
    writes = [access for access in accesses_of(code.index, code.node) if access.access == WRITE]
    for decorator in code.decorators:
        if decorator.name in VOCABULARY.transactions:
            yield "transaction", code.line_of(decorator), f"runs in one transaction (`{spelled(decorator)}`)"
    for block in code.regions(Block.WITH):
        if (manager := code.expr(block.expression)).name in VOCABULARY.transactions:
            inside = named(write.name for write in writes if block.first <= write.line <= block.last)
            action = f"writes {inside} in one transaction" if inside else "opens a transaction"
            yield "transaction", block.statement, f"{action} (`{spelled(manager)}`)"
    for call in code.calls:
        if call.name == "on_commit" and call.arguments:
            yield (
                "transaction",
                call.line,
                f"defers `{spelled(_deferred(call.argument(0)))}` until the transaction commits",
            )
        elif call.name in ("commit", "rollback") and re.search(
            "sess|db|conn|transaction", variable_name(call.receiver)
        ):
            action = "commits" if call.name == "commit" else "rolls back"
            yield "transaction", call.line, f"{action} the transaction itself (`{spelled(call)}`)"


def _deferred(hook: Expr) -> Expr:
    """The body of a lambda."""
    if type(found := hook.record) is Function and "<lambda>" in found.definition:
        [(result, _)] = hook.scope.facts.bodies[found.definition].returns
        return hook.at(result)
    return hook


def _options(call: Expr) -> str:
    given = [f"{name}={spelled(value)}" for name, value in call.keywords.items() if name in VOCABULARY.task_options]
    return f" with {named(given, most=5)}" if given else ""


def _queue_of(index: Index, task: Registration) -> str:
    """The one that the task or a routing table names; empty where its sender decides."""
    routes = sorted(index.registrations(Declares.TASK_ROUTE), key=lambda route: "*" in route.key)
    return task.detail or next((route.detail for route in routes if fnmatchcase(task.key, route.key)), "")


def _runs_as_task(code: SymbolCode) -> _Found:
    for task in registered(code.index, code.node, Declares.TASK)[:1]:
        queue = _queue_of(code.index, task)
        place = f"runs on queue `{queue}`" if queue else "leaves the queue to its sender"
        decorator = next((one for one in code.decorators if one.name == task.subject), code.decorators[0])
        yield "task", code.line_of(decorator), f"is a task that {place}{_options(decorator)}"
        for call in (call for call in code.calls if call.name == "retry"):
            causes = _handled(code, [one for one in code.regions(Block.HANDLER) if one.first <= call.line <= one.last])
            yield "task", call.line, f"retries{causes and f' on {causes}'}{_options(call)}"


def _enqueues(code: SymbolCode) -> _Found:
    for call in (call for call in code.calls if call.name in VOCABULARY.enqueuers):
        name, queue = text_of(call.argument(0)) if call.name == "send_task" else "", ""
        for task in (task for node in call.receiver.symbols for task in registered(code.index, node, Declares.TASK)):
            name, queue = display_name(code.index, task.symbol), _queue_of(code.index, task)
        if given := call.argument(None, "queue"):
            queue = text_of(given) or spelled(given)
        if name:
            yield "task", call.line, f"enqueues `{name}`{queue and f' on queue `{queue}`'}{_options(call)}"


def _caches(code: SymbolCode) -> _Found:
    for decorator in code.decorators:
        cache = decorator.argument(0) if decorator.name == "method_decorator" else decorator
        if cache.name in VOCABULARY.caches:
            yield "cache", code.line_of(decorator), f"is cached by `{spelled(cache)}`"
    calls = [call for call in code.calls if call.position not in code.definition.decorators]
    if calls := [call for call in calls if call.receiver.name == "cache" and code.scope.denote(call.receiver.position)]:
        yield "cache", calls[0].line, f"keeps state in the cache ({listed(f'`cache.{call.name}`' for call in calls)})"


def _locks(code: SymbolCode) -> _Found:
    for block in code.regions(Block.WITH):
        if _LOCK.search(variable_name(manager := code.expr(block.expression))) or _LOCK.search(manager.name):
            yield "lock", block.statement, f"holds `{spelled(manager)}`"
    for call in code.calls:
        if call.name in VOCABULARY.row_locks:
            yield "lock", call.line, f"locks rows with `{call.name}`"
        elif call.name == "acquire" and _LOCK.search(variable_name(call.receiver)):
            yield "lock", call.line, f"takes a lock with `{spelled(call)}`"
