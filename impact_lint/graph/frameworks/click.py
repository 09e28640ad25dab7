"""click and Typer. A group or an application holds its commands by the general rule."""

from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.holders import holders_of
from impact_lint.graph.linker import Call, Linker

_PACKAGES = {"click", "typer", "rich_click", "asyncclick"}


def _command(linker: Linker, call: Call) -> bool:
    """A command with no group runs only when something names it, and Typer converts by the annotations."""
    origins = linker.packages(linker.receiver(call) or call.callee)
    if "typer" in origins:
        linker.run_annotations(call.owner)
    return bool(origins & _PACKAGES) and not holders_of(linker, call.callee)


FRAMEWORK = Framework(
    decorators=dict.fromkeys(("command", "group", "callback"), _command),
    wrappers=("click.*", "rich_click.*", "asyncclick.*"),
)
