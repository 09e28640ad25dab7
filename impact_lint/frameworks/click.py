"""click and Typer. A group or an application holds its commands by the general rule."""

from impact_lint.frameworks.base import Framework, comes_from
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import Call, Linker

_PACKAGES = {"click", "typer", "rich_click", "asyncclick"}


def _command(linker: Linker, call: Call) -> bool:
    """A command with no group runs only when something names it, and Typer converts by the annotations."""
    if "typer" in linker.packages(linker.receiver(call) or call.callee):
        linker.run_annotations(call.owner)
    return comes_from(linker, call, _PACKAGES) and not holders_of(linker, call.callee)


FRAMEWORK = Framework(
    decorators=dict.fromkeys(("command", "group", "callback"), _command),
    wrappers=("click.*", "rich_click.*", "asyncclick.*"),
)
