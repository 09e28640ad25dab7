"""Celery: tasks, which run when they are called, sent by name or scheduled."""

from impact_lint.frameworks.base import comes_from
from impact_lint.graph.nodes import Declares, Link, attribute_hub, hub, instances_of, name_of, path_of
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.references import package_hub
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.classes import UNKNOWN_BASE, Hierarchy
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.spelling import spelled
from impact_lint.syntax.records import HOLE, Role

_PACKAGES = ("celery",)
_TASK_MAKERS = ("task", "shared_task", "periodic_task")
_COMPUTED_NAME = hub("celery", "computed name")
"""Any name that is sent may be that of a task whose own is not known."""


def _link_name(linker: Linker, name: str | None, task: str, link: int = Link.RUNS | Link.FREE) -> None:
    if name is None or HOLE in name:
        linker.add(_COMPUTED_NAME, task, Link.MAY_RUN)
        linker.add(attribute_hub("tasks"), task, Link.MAY_RUN, package_hub("celery"))
    else:
        linker.add(hub("task", name), task, link)
        # `app.tasks["mail.send"]`: a string reaches the hubs of its words.
        linker.add(attribute_hub(name.rpartition(".")[2]), task, Link.MAY_RUN, attribute_hub("tasks"))


def _default_name(linker: Linker, node: str) -> str:
    return f"{linker.layout.modules[path_of(node)]}.{name_of(node).rpartition('.')[2]}"


def _name_of_task(linker: Linker, call: CallSite, function: str) -> str | None:
    return text_of(call.keywords["name"]) if "name" in call.keywords else _default_name(linker, function)


def _task(linker: Linker, call: CallSite) -> bool:
    """The name is linked whoever made the decorator, since only Celery sends by it."""
    _link_name(linker, _name_of_task(linker, call, call.owner), call.owner)
    if "invoke" not in call.callee.packages:
        name, queue = text_of(call.argument(None, "name")), queue_name(call.argument(None, "queue"))
        default = f"{linker.scope.module_name}.{name_of(call.owner)}"
        linker.register(Declares.TASK, name or default, call.owner, call.line, queue, call.name)
    if is_task := comes_from(call, _PACKAGES):
        linker.start_at(call.owner)
    return is_task


def _task_call(linker: Linker, call: CallSite) -> None:
    """`app.task(function)`, `app.task(name=...)(function)`, or a task that is defined inside a function."""
    if linker.is_decorator(call) or not comes_from(call, _PACKAGES):
        return
    appliers = [outer for outer in linker.calls(call.owner) if outer.callee.position == call.position]
    given = [one.argument(0) for one in (call, *appliers)]
    functions = [function for expression in given for function in expression.symbols]
    for function in functions:
        _link_name(linker, _name_of_task(linker, call, function), function)
        linker.start_at(function)
    if not functions:
        _link_name(linker, text_of(call.argument(None, "name")), call.owner, Link.MAY_RUN)


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    """A subclass of `Task`, or of `app.Task`, is registered under its `name`."""
    is_task = any(base.startswith("celery") and base.endswith("Task") for base in hierarchy.external)
    if not (is_task or (UNKNOWN_BASE in hierarchy.external and linker.scope.member(node, "run"))):
        return
    for variable in linker.scope.member(node, "name")[:1]:
        _link_name(linker, text_of(declaration(linker.scope, variable).value), instances_of(node), Link.RUNS)
    linker.add(hub("task", _default_name(linker, node)), instances_of(node))


def _send(linker: Linker, call: CallSite) -> None:
    name = text_of(call.argument(0, "name", "task"))
    if name and HOLE not in name:
        linker.add(call.owner, hub("task", name), Link.USES, line=call.line)
    elif call.name == "send_task" or comes_from(call, _PACKAGES):
        linker.add(call.owner, hub("task", name or HOLE), Link.MAY_USE, line=call.line)
    else:
        return
    linker.add(call.owner, _COMPUTED_NAME, line=call.line)


def _application(linker: Linker, call: CallSite) -> None:
    if not linker.is_test and "celery" in call.callee.packages:
        linker.start_at(call.owner)


def queue_name(queue: Expr) -> str:
    text = text_of(queue) or HOLE
    return "" if not queue else text if HOLE not in text else f"{queue.name}(...)" if queue.line else spelled(queue)


def _note_routes(linker: Linker, holder: str, table: Expr) -> None:
    """`{"shop.tasks.*": {"queue": "slow"}}`"""
    for part in table.walk():
        for pattern, options in part.items:
            queue = next((value for key, value in options.items if text_of(key) == "queue"), None)
            if queue and (name := text_of(pattern)):
                linker.register(Declares.TASK_ROUTE, name, holder, 0, queue_name(queue))


def _update_configuration(linker: Linker, call: CallSite) -> None:
    if table := call.argument(None, "task_routes", "CELERY_ROUTES"):
        _note_routes(linker, call.owner, table)


def _link_file(linker: Linker) -> None:
    for name in linker.facts.definitions:
        if name.endswith(("task_routes", "task_routes>", "TASK_ROUTES", "CELERY_ROUTES")):
            for used, _ in linker.used(linker.module + name, Role.VALUE):
                _note_routes(linker, linker.module + name, used)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("send_task", "signature", "subtask"), _send),
        **dict.fromkeys(_TASK_MAKERS, _task_call),
        "Celery": _application,
        "update": _update_configuration,
    },
    decorators=dict.fromkeys(_TASK_MAKERS, _task),
    packages=_PACKAGES,
    link_class=_link_class,
    link_file=_link_file,
    vocabulary=Vocabulary(
        task_options=words(
            "max_retries autoretry_for retry_backoff retry_kwargs default_retry_delay acks_late rate_limit time_limit "
            "soft_time_limit countdown eta expires"
        ),
        enqueuers=words("delay apply_async delay_on_commit apply_async_on_commit send_task"),
        domains=domains(integrations="celery kombu"),
    ),
)
