"""Celery: tasks, which run when they are called, sent by name or scheduled."""

from impact_lint.facts.records import HOLE
from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.linker import Call, Linker
from impact_lint.graph.nodes import Link, attribute_hub, hub, name_of


def _task(linker: Linker, call: Call) -> bool:
    origins = linker.packages(linker.receiver(call) or call.callee)
    if call.name != "shared_task" and "celery" not in origins:
        return False
    name = linker.text(call.argument(None, "name")) or f"{linker.scope.module_name}.{name_of(call.owner)}"
    linker.add(hub("task", name), call.owner, Link.RUNS | Link.FREE)
    # `app.tasks["mail.send"]`: a string reaches the hubs of its words.
    linker.add(attribute_hub(name.rpartition(".")[2]), call.owner, Link.MAY_RUN, attribute_hub("tasks"))
    linker.start_at(call.owner)
    return True


def _send(linker: Linker, call: Call) -> None:
    name = linker.text(call.argument(0, "name"))
    if name and HOLE not in name:
        linker.add(call.owner, hub("task", name), Link.USES, line=call.line)
    elif call.name == "send_task":
        linker.add(call.owner, hub("task", name or HOLE), Link.MAY_USE, line=call.line)


def _application(linker: Linker, call: Call) -> None:
    if not linker.is_test and "celery" in linker.packages(call.callee):
        linker.start_at(call.owner)


FRAMEWORK = Framework(
    calls={"send_task": _send, "signature": _send, "Celery": _application},
    decorators=dict.fromkeys(("task", "shared_task", "periodic_task"), _task),
)
