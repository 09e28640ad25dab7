"""SQLAlchemy and Alembic: mapped classes, event listeners and migrations."""

from impact_lint.frameworks.base import Framework, comes_from, keep_arguments
from impact_lint.graph.nodes import Link, attribute_hub, instances_of, name_of
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import Call, Linker
from impact_lint.link.references import package_hub
from impact_lint.link.strings import class_hub
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import Hierarchy

_MIGRATION_NAMES = ("upgrade", "downgrade", "revision", "down_revision", "branch_labels", "depends_on")


def _listen(linker: Linker, call: Call, listeners: list[str]) -> None:
    target = call.argument(0, "target")
    classes = [instances_of(node) for kind, node in linker.scope.value(target) if kind == Is.CLASS]
    if listeners and (classes or holders_of(linker, target)):
        linker.placed.add(call.owner)
    for listener in listeners:
        linker.start_at(listener)
        for source in classes or holders_of(linker, target) or [linker.module]:
            linker.add(source, listener, line=call.line)


def _listens_for(linker: Linker, call: Call) -> bool:
    _listen(linker, call, [call.owner])
    return comes_from(linker, call, ("sqlalchemy", "sqlmodel"))


def _listen_call(linker: Linker, call: Call) -> None:
    if "sqlalchemy" in linker.packages(call.callee):
        _listen(linker, call, linker.symbols(call.argument(2, "fn")))


def _relationship(linker: Linker, call: Call) -> None:
    """The related class is named by a string or by `Mapped[...]`, and a `backref` leads back here."""
    for text in linker.texts(call.argument(0, "argument")):
        linker.add(call.owner, class_hub(text.rpartition(".")[2]), line=call.line)
    linker.run_annotations(call.owner)
    if "." in name_of(call.owner):
        for name in linker.texts(call.argument(None, "backref")):
            linker.add(attribute_hub(name), instances_of(call.owner.rpartition(".")[0]), Link.MAY_RUN)


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    """A table exists once its class is imported, and `create_all` makes it."""
    members = linker.resolver.classes.own_members(node)
    if "__tablename__" in members or (hierarchy.external and any(_is_column(linker, one) for one in members.values())):
        linker.start_at(node)
        linker.add(attribute_hub("create_all"), node, Link.MAY_RUN)


def _is_column(linker: Linker, member: str) -> bool:
    calls = (linker.scope.expressions[call] for call in linker.resolver.definition(member).eager)
    return any(linker.scope.callee_name(call) in ("Column", "mapped_column") for call in calls)


def _link_file(linker: Linker) -> None:
    top = linker.scope.members.get("", {})
    if "down_revision" in top:
        for name in filter(top.__contains__, _MIGRATION_NAMES):
            linker.start_at(top[name])
        linker.add(package_hub("alembic"), top.get("upgrade", linker.module), Link.MAY_RUN)


FRAMEWORK = Framework(
    calls={"listen": _listen_call, "relationship": _relationship, "backref": keep_arguments},
    decorators={"listens_for": _listens_for},
    packages=("alembic",),
    link_class=_link_class,
    link_file=_link_file,
)
