"""SQLAlchemy and Alembic: mapped classes, event listeners and migrations."""

from impact_lint.frameworks.base import comes_from
from impact_lint.graph.nodes import Declares, Link, attribute_hub, instances_of, name_of
from impact_lint.link.framework import Framework
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.references import package_hub
from impact_lint.link.strings import class_hub
from impact_lint.link.vocabulary import Vocabulary, domains, words
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import Hierarchy
from impact_lint.resolve.evaluator import text_of

_MIGRATION_NAMES = ("upgrade", "downgrade", "revision", "down_revision", "branch_labels", "depends_on")


def _listen(linker: Linker, call: CallSite, listeners: list[str]) -> None:
    target = call.argument(0, "target")
    classes = [instances_of(node) for kind, node in target.inferred if kind == Is.CLASS]
    if listeners and (classes or holders_of(target)):
        linker.placed.add(call.owner)
    for listener in listeners:
        linker.start_at(listener)
        if event := text_of(call.argument(1, "identifier")):
            linker.register(Declares.LISTENER, event, listener, linker.expr(call.position).line, target.name)
        for source in classes or holders_of(target) or [linker.module]:
            linker.add(source, listener, line=call.line)


def _listens_for(linker: Linker, call: CallSite) -> bool:
    _listen(linker, call, [call.owner])
    return comes_from(call, ("sqlalchemy", "sqlmodel"))


def _listen_call(linker: Linker, call: CallSite) -> None:
    if "sqlalchemy" in call.callee.packages:
        _listen(linker, call, call.argument(2, "fn").symbols)


def _relationship(linker: Linker, call: CallSite) -> None:
    """The related class is named by a string or by `Mapped[...]`, and a `backref` leads back here."""
    for text in linker.texts(call.argument(0, "argument")):
        linker.add(call.owner, class_hub(text.rpartition(".")[2]), line=call.line)
    linker.run_annotations(call.owner)
    if "." in name_of(call.owner):
        for name in linker.texts(call.argument(None, "backref")):
            linker.add(attribute_hub(name), instances_of(call.owner.rpartition(".")[0]), Link.MAY_RUN)


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    """A table exists once its class is imported, and `create_all` makes it."""
    members = linker.scope.own_members(node)
    if "__tablename__" in members or (hierarchy.external and any(_is_column(linker, one) for one in members.values())):
        linker.start_at(node)
        linker.add(attribute_hub("create_all"), node, Link.MAY_RUN)


def _is_column(linker: Linker, member: str) -> bool:
    eager = linker.facts.bodies[name_of(member)].eager
    return any(linker.expr(call).name in ("Column", "mapped_column") for call in eager)


def _link_file(linker: Linker) -> None:
    top = linker.top_level
    if "down_revision" in top:
        for name in filter(top.__contains__, _MIGRATION_NAMES):
            linker.start_at(top[name])
        linker.add(package_hub("alembic"), top.get("upgrade", linker.module), Link.MAY_RUN)


FRAMEWORK = Framework(
    calls={"listen": _listen_call, "relationship": _relationship},
    decorators={"listens_for": _listens_for},
    packages=("alembic",),
    link_class=_link_class,
    link_file=_link_file,
    vocabulary=Vocabulary(
        model_bases=words("flask_sqlalchemy.model.Model sqlalchemy.orm.DeclarativeBase"),
        model_markers=words("__tablename__ __table__ table"),
        base_makers=words("declarative_base db"),
        managers=words("query"),
        queries=words("select query get get_one get_or_404"),
        writes=dict.fromkeys(("add", "add_all"), "added to the session") | {"merge": "merged", "insert": "inserted"},
        model_signals=dict.fromkeys(("before_insert", "after_insert", "before_update", "after_update"), "save")
        | dict.fromkeys(("before_delete", "after_delete"), "delete"),
        transactions=words("begin begin_nested"),
        row_locks=words("with_for_update"),
        domains=domains(db="sqlalchemy sqlmodel flask_sqlalchemy alembic"),
    ),
)
