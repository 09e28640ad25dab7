"""pydantic, attrs and dataclasses: classes whose fields a library reads.

Validators need nothing here: a method with a decorator that is not known to only wrap runs with its class.
"""

from impact_lint.facts.records import Flag
from impact_lint.graph.classes import Hierarchy
from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.linker import Call, Linker

_VALIDATING = ("pydantic", "pydantic_settings", "sqlmodel", "msgspec", "ninja")


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    """Validation builds instances of the classes that the fields are annotated with."""
    is_validating = any(base.partition(".")[0] in _VALIDATING for base in hierarchy.external)
    if is_validating or (hierarchy.is_declarative and linker.imports_any(*_VALIDATING, "cattrs", "dacite")):
        for member in linker.resolver.classes.own_members(node).values():
            if linker.resolver.definition(member).flags & Flag.FIELD:
                linker.run_annotations(member)


def _validate_call(linker: Linker, call: Call) -> bool:
    linker.run_annotations(call.owner)
    return True


FRAMEWORK = Framework(
    decorators=dict.fromkeys(("validate_call", "validate_arguments"), _validate_call),
    wrappers=("attr.*", "attrs.*", "pydantic.dataclasses.*"),
    link_class=_link_class,
)
