"""click and Typer. A group or an application holds its commands by the general rule."""

from impact_lint.frameworks.base import comes_from
from impact_lint.graph.nodes import Declares, name_of
from impact_lint.link.framework import Framework
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.evaluator import text_of

_PACKAGES = {"click", "typer", "rich_click", "asyncclick"}


def _command(linker: Linker, call: CallSite) -> bool:
    """A command with no group runs only when something names it, and Typer converts by the annotations."""
    if call.name != "callback" and (call.receiver or not call.callee.packages.isdisjoint(_PACKAGES)):
        name = text_of(call.argument(0, "name")) or name_of(call.owner).replace("_", "-")
        linker.register(Declares.COMMAND, name, call.owner, call.line)
    if "typer" in (call.receiver or call.callee).packages:
        linker.run_annotations(call.owner)
    return comes_from(call, _PACKAGES) and not holders_of(call.callee)


FRAMEWORK = Framework(
    decorators=dict.fromkeys(("command", "group", "callback"), _command),
    wrappers=("click.*", "rich_click.*", "asyncclick.*"),
)
