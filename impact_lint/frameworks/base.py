"""The interface behind which a framework's knowledge sits."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from impact_lint.graph.nodes import path_of
from impact_lint.link.linker import Call, Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import Hierarchy
from impact_lint.resolve.scope import Scope
from impact_lint.syntax.records import HOLE, UNKNOWN, Expression, Flag, Op


def keep_arguments(linker: Linker, call: Call) -> None:
    """The handler of a call that another handler reads."""


def as_written(call: Call) -> Expression:
    return Op.CALL, call.callee, call.arguments, tuple(call.keywords.items())


def is_decorator(linker: Linker, call: Call) -> bool:
    """Whether the call decorates the symbol that holds it."""
    decorators = linker.resolver.definition(call.owner).decorators
    return as_written(call) in map(linker.scope.expressions.__getitem__, decorators)


def is_namesake(linker: Linker, callee: int, packages: Collection[str]) -> bool:
    """Whether the project's own code is called, and not a framework's or an override that hands on to it."""
    return any(
        Is.FUNCTION <= kind <= Is.INSTANCE
        and linker.layout.modules[path_of(node)].partition(".")[0] not in packages
        and not linker.resolver.definition(node).flags & Flag.CALLS_SUPER
        for kind, node in linker.scope.value(callee)
    )


def comes_from(linker: Linker, call: Call, packages: Collection[str]) -> bool:
    """Whether the callee is surely a framework's. A namesake may wrap it, so it gets the general rule as well."""
    origins = linker.packages(linker.receiver(call)) | linker.packages(call.callee)
    return not origins.isdisjoint(packages) and not is_namesake(linker, call.callee, packages)


def listed_texts(scope: Scope, expression: int) -> list[str] | None:
    """The strings of a list or tuple that is written out in full; None for anything else."""
    found = scope.expressions[expression]
    if found[0] != Op.COLLECTION:
        return None
    # The facts end every list with an unknown element, since more may be appended.
    texts = [scope.text(item) or HOLE for item in (found[1][:-1] if found[1][-1:] == (UNKNOWN,) else found[1])]
    return None if any(HOLE in text for text in texts) else texts


@dataclass(frozen=True)
class Framework:
    calls: Mapping[str, Callable[[Linker, Call], None]] = field(default_factory=dict)
    """By the callee's last name. The facts keep the arguments of these calls wherever they stand."""
    decorators: Mapping[str, Callable[[Linker, Call], bool]] = field(default_factory=dict)
    """By the decorator's last name. True means that it is understood, and the general rule is not needed."""
    wrappers: tuple[str, ...] = ()
    """Patterns of the dotted names of decorators that register nothing."""
    plain_bases: tuple[str, ...] = ()
    """Base classes that call and read nothing but what `link_class` says."""
    packages: tuple[str, ...] = ()
    """Code that uses anything from one of these reaches its `package_hub`."""
    link_class: Callable[[Linker, str, Hierarchy], None] = lambda linker, node, hierarchy: None
    link_file: Callable[[Linker], None] = lambda linker: None
