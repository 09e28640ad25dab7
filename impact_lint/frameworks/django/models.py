"""Django's models, and the calls that name one in a string."""

from impact_lint.frameworks.django.hubs import DATABASE, EVERY_MODEL, USER_MODEL, model_hub
from impact_lint.frameworks.django.templates import GENERIC_VIEW, generic_view_hub
from impact_lint.graph.nodes import (
    Link,
    attribute_hub,
    instances_of,
    name_of,
)
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.strings import class_hub
from impact_lint.resolve.evaluator import text_of
from impact_lint.syntax.records import HOLE


def _user_model(linker: Linker, call: CallSite) -> None:
    linker.add(call.owner, attribute_hub("AUTH_USER_MODEL"), line=call.line)
    linker.add(call.owner, USER_MODEL, line=call.line)


def _get_model(linker: Linker, call: CallSite) -> None:
    label = text_of(call.argument(1, "model_name") or call.argument(0, "app_label")) or HOLE
    linker.add(call.owner, EVERY_MODEL if HOLE in label else model_hub(label), line=call.line)


def link_model(linker: Linker, node: str) -> None:
    """Rows reach a test through relations, by names that only the related model's definition shows."""
    linker.start_at(node)
    linker.add(instances_of(node), DATABASE)
    name = name_of(node)
    linker.add(instances_of(node), generic_view_hub(name.lower()), gate=GENERIC_VIEW)
    linker.run_symbol(model_hub(name), node)
    linker.run_symbol(EVERY_MODEL, node, Link.MAY_RUN)
    for accessor in (f"{name.lower()}_set", name.lower()):
        linker.run_symbol(attribute_hub(accessor), node, Link.MAY_RUN, DATABASE)
    for member in linker.scope.own_members(node).values():
        for call in linker.calls(member):
            if call.name.endswith(("ForeignKey", "OneToOneField", "ManyToManyField")):
                if related_name := text_of(call.argument(None, "related_name")):
                    related_name = related_name.replace("%(class)s", name.lower())
                    linker.run_symbol(attribute_hub(related_name), node, Link.MAY_RUN, DATABASE)
                # Deleting the related row cascades to this one.
                linker.run_symbol(attribute_hub("delete"), node, Link.MAY_RUN, DATABASE)
                for text in linker.texts(call.argument(0, "to")):
                    linker.add(member, class_hub(text.rpartition(".")[2]))


CALLS = {"get_user_model": _user_model, **dict.fromkeys(("get_model", "get_models"), _get_model)}
