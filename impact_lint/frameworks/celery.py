"""Celery: tasks, which run when they are called, sent by name or scheduled."""

from impact_lint.frameworks.base import Framework, as_written, comes_from, is_decorator
from impact_lint.graph.nodes import Link, attribute_hub, hub, instances_of, name_of, path_of
from impact_lint.link.linker import Call, Linker
from impact_lint.link.references import package_hub
from impact_lint.resolve.classes import UNKNOWN_BASE, Hierarchy
from impact_lint.syntax.records import HOLE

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


def _name_of_task(linker: Linker, call: Call, function: str) -> str | None:
    return linker.text(call.keywords["name"]) if "name" in call.keywords else _default_name(linker, function)


def _task(linker: Linker, call: Call) -> bool:
    """The name is linked whoever made the decorator, since only Celery sends by it."""
    _link_name(linker, _name_of_task(linker, call, call.owner), call.owner)
    if is_task := comes_from(linker, call, _PACKAGES):
        linker.start_at(call.owner)
    return is_task


def _task_call(linker: Linker, call: Call) -> None:
    """`app.task(function)`, `app.task(name=...)(function)`, or a task that is defined inside a function."""
    if is_decorator(linker, call) or not comes_from(linker, call, _PACKAGES):
        return
    expressions, given = linker.scope.expressions, list(call.arguments[:1])
    for outer, _ in linker.resolver.definition(call.owner).calls:
        if expressions[expressions[outer][1]] == as_written(call):
            given += expressions[outer][2][:1]
    functions = [function for expression in given for function in linker.symbols(expression)]
    for function in functions:
        _link_name(linker, _name_of_task(linker, call, function), function)
        linker.start_at(function)
    if not functions:
        _link_name(linker, linker.text(call.argument(None, "name")), call.owner, Link.MAY_RUN)


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    """A subclass of `Task`, or of `app.Task`, is registered under its `name`."""
    is_task = any(base.startswith("celery") and base.endswith("Task") for base in hierarchy.external)
    if not (is_task or (UNKNOWN_BASE in hierarchy.external and any(linker.scope.defined(node, ("run",))))):
        return
    linker.scope.reads.add("name")
    for variable in linker.resolver.classes.lookup(node, "name")[:1]:
        is_own = path_of(variable) == linker.path
        name = linker.text(linker.resolver.definition(variable).value) if is_own else None
        _link_name(linker, name, instances_of(node), Link.RUNS)
    linker.add(hub("task", _default_name(linker, node)), instances_of(node))


def _send(linker: Linker, call: Call) -> None:
    name = linker.text(call.argument(0, "name", "task"))
    if name and HOLE not in name:
        linker.add(call.owner, hub("task", name), Link.USES, line=call.line)
    elif call.name == "send_task" or comes_from(linker, call, _PACKAGES):
        linker.add(call.owner, hub("task", name or HOLE), Link.MAY_USE, line=call.line)
    else:
        return
    linker.add(call.owner, _COMPUTED_NAME, line=call.line)


def _application(linker: Linker, call: Call) -> None:
    if not linker.is_test and "celery" in linker.packages(call.callee):
        linker.start_at(call.owner)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(("send_task", "signature", "subtask"), _send),
        **dict.fromkeys(_TASK_MAKERS, _task_call),
        "Celery": _application,
    },
    decorators=dict.fromkeys(_TASK_MAKERS, _task),
    packages=_PACKAGES,
    link_class=_link_class,
)
