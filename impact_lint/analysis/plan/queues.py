"""Background tasks and command-line commands."""

import ast
from fnmatch import fnmatchcase

from impact_lint.analysis.plan.knowledge import is_listed, names
from impact_lint.analysis.plan.syntax import (
    Syntax,
    arguments,
    callee,
    keywords,
    last_name,
    literal,
    owner_of,
    receiver,
    spelled,
    symbols_with,
    syntax_of,
)
from impact_lint.graph.nodes import name_of, path_of
from impact_lint.index.index import Index
from impact_lint.syntax.records import HOLE


def task_decorator(index: Index, node: str) -> ast.expr | None:
    syntax = syntax_of(index, node)
    found = (decorator for decorator in syntax.decorators if last_name(decorator) in names("tasks"))
    return next(
        (decorator for decorator in found if not syntax.qualified(callee(decorator)).startswith("invoke")), None
    )


def task_name(index: Index, node: str) -> str:
    return literal(keywords(task_decorator(index, node)).get("name")) or index.dotted(node)


def queue_of(index: Index, node: str) -> str:
    """The queue that a task's decorator or Celery's routing table names; empty where its sender decides."""
    if queue := keywords(task_decorator(index, node)).get("queue"):
        return queue_name(syntax_of(index, node), queue)
    routes = index.once("task routes", lambda: _task_routes(index))
    return next((queue for pattern, queue in routes if fnmatchcase(task_name(index, node), pattern)), "")


def queue_name(syntax: Syntax, queue: ast.expr) -> str:
    return spelled(queue) if HOLE in syntax.text(queue) else syntax.text(queue)


def _task_routes(index: Index) -> list[tuple[str, str]]:
    holders = symbols_with(index, ["task_routes", "TASK_ROUTES", "CELERY_ROUTES"])
    tables = [part for node in holders for part in syntax_of(index, node).parents if isinstance(part, ast.Dict)]
    routes = [
        (literal(pattern), literal(value))
        for table in tables
        for pattern, options in zip(table.keys, table.values, strict=True)
        if isinstance(options, ast.Dict)
        for key, value in zip(options.keys, options.values, strict=True)
        if literal(key) == "queue"
    ]
    return sorted(routes, key=lambda route: "*" in route[0])


def command_name(index: Index, node: str) -> str:
    """What a user types to run a Click, Typer, Flask or Django command; empty for any other symbol."""
    syntax = syntax_of(index, node)
    for decorator in syntax.decorators:
        is_declared = receiver(decorator) or is_listed(syntax.qualified(callee(decorator)), "commands")
        if last_name(decorator) in ("command", "group") and is_declared:
            given = next(iter(arguments(decorator)), keywords(decorator).get("name"))
            return literal(given) or name_of(node).replace("_", "-")
    folder, _, file = path_of(node).rpartition("/")
    if folder.endswith("management/commands") and name_of(owner_of(index, node) or node) == "Command":
        return f"manage.py {file.removesuffix('.py')}"
    return ""
