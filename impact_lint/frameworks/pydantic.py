"""pydantic, attrs and dataclasses: classes whose fields a library reads.

Validators need nothing here: a method with a decorator that is not known to only wrap runs with its class.
"""

import sys

from impact_lint.frameworks.base import comes_from
from impact_lint.graph.nodes import Link, hub, instances_of
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.references import package_hub
from impact_lint.link.vocabulary import Vocabulary, words
from impact_lint.resolve.atoms import CLASS_ATOMS
from impact_lint.resolve.classes import Hierarchy
from impact_lint.syntax.records import Flag, Kind, Role

_MODELLING = ("pydantic", "pydantic_settings", "sqlmodel", "msgspec", "ninja")
_CONVERTING = (*_MODELLING, "cattrs", "cattr", "dacite")
_VALIDATING = (*_CONVERTING, "fastapi")
_VALIDATION = hub("pydantic", "validation")
"""A library is in play that builds objects from annotations, whichever file has them."""
_OPTIONS_CLASSES = ("Config", "Meta")


def _link_class(linker: Linker, node: str, hierarchy: Hierarchy) -> None:
    """Validation builds instances of the classes that the fields are annotated with, and of a base's arguments."""
    if not hierarchy.is_declarative:
        return
    members = linker.scope.own_members(node)
    is_model = any(base.partition(".")[0] in _MODELLING for base in hierarchy.external)
    for part in (node, *(one for one in members.values() if linker.definition(one).flags & Flag.FIELD)):
        if is_model or linker.imports_any(*_CONVERTING):
            linker.run_annotations(part)
        else:
            _link_if_validated(linker, part)
    _link_options(linker, members, hierarchy)


def _link_if_validated(linker: Linker, node: str) -> None:
    for annotation, line in linker.used(node, Role.ANNOTATION):
        linker.reach(node, annotation, Link.MAY_RUN, _VALIDATION, line)


def _link_options(linker: Linker, members: dict[str, str], outer: Hierarchy) -> None:
    """A library reads its options from a nested class, and calls those that are functions."""
    libraries = [base for base in outer.external if base.partition(".")[0] not in sys.stdlib_module_names]
    reads_any = any("Test" not in base for base in libraries)
    for name, member in members.items():
        if name in _OPTIONS_CLASSES or (reads_any and linker.definition(member).kind == Kind.CLASS):
            for options in (found for kind, found in linker.scope.symbol_value(member) if kind in CLASS_ATOMS):
                for option in linker.scope.members(options).values():
                    linker.add(member if options != member else instances_of(member), option)


def _link_file(linker: Linker) -> None:
    for package in filter(linker.imports_any, _VALIDATING):
        linker.add(package_hub(package), _VALIDATION)
    for node in linker.top_level.values():
        # A type alias: it has an annotation, and does not take its value from that.
        if linker.definition(node).flags & (Flag.FIELD | Flag.ANNOTATED) == Flag.FIELD:
            _link_if_validated(linker, node)


def _validate_call(linker: Linker, call: CallSite) -> bool:
    linker.run_annotations(call.owner)
    return comes_from(call, ("pydantic",))


FRAMEWORK = Framework(
    decorators=dict.fromkeys(("validate_call", "validate_arguments"), _validate_call),
    wrappers=("attr.*", "attrs.*", "pydantic.dataclasses.*"),
    packages=_VALIDATING,
    link_class=_link_class,
    link_file=_link_file,
    vocabulary=Vocabulary(payload_bases=words("pydantic")),
)
