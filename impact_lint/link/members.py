"""The edges of a class: what having an instance in play runs, and which calls its methods may answer."""

import io
from collections import Counter
from collections.abc import Callable
from itertools import chain

from impact_lint.graph.names import is_dunder, link_by_name, matches_pattern
from impact_lint.graph.nodes import (
    Link,
    attribute_hub,
    dispatch,
    family_hub,
    instances_of,
    name_of,
    path_of,
    replaced_hub,
)
from impact_lint.link.framework import Frameworks
from impact_lint.link.holders import holders_written_by
from impact_lint.link.linker import Linker
from impact_lint.link.strings import class_hub
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.classes import Hierarchy
from impact_lint.resolve.scope import Scope, query
from impact_lint.syntax.model import Call
from impact_lint.syntax.records import Definition, Flag, Kind

_OVERRIDE = Link.RUNS | Link.FREE
_STREAM_METHODS = frozenset(name for name in dir(io.BytesIO) if name[0] != "_") - {"close", "closed"}
"""Whatever looks like a stream ends up in the standard library's hands."""
_PLAIN_DESCRIPTORS = ("property", "cached_property", "staticmethod", "classmethod", "partialmethod")
_CREATION = ("__new__", "__init__")
# Tools call these on anything, so having an instance is little evidence that they run.
_INCIDENTAL = frozenset({"__repr__", "__str__", "__del__", "__dir__", "__sizeof__"})
_SELDOM_RUN = frozenset(
    {"__delattr__", "__reversed__", "__instancecheck__", "__subclasscheck__"}
    | {f"__r{name}__" for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")}
)
"""Few uses of an instance run these, so only a resolved use shows that a test does."""
_Member = tuple[str, str, Definition, str]
"""Name, node and definition, and the node of its class's instances."""


def link_class(linker: Linker, frameworks: Frameworks, definition: Definition) -> None:
    node = linker.node(definition)
    scope, instances = linker.scope, instances_of(node)
    hierarchy = scope.hierarchy(node)
    linker.add(instances, node)
    # A library or an outside caller may make instances of a class that is only named, even in an annotation.
    linker.add(node, instances, Link.KEEPS)
    imported = linker.module if linker.layout.is_collected(linker.path) else ""
    linker.add(class_hub(definition.name.rpartition(".")[2]), instances, Link.MAY_RUN, imported)
    for base in hierarchy.bases:
        linker.add(instances, instances_of(base))
        linker.add(dispatch(base, "__subclasses__"), instances)
        linker.add(dispatch(base, "__subclasses__"), dispatch(node, "__subclasses__"), Link.MAY_RUN)
    _link_creation(linker, definition, hierarchy)
    is_nested = "." in definition.name
    is_plain = bool(hierarchy.external) and frameworks.plain_bases.issuperset(hierarchy.external)
    is_declarative = bool(hierarchy.metaclasses or definition.decorators) if is_plain else hierarchy.is_declarative
    is_hook = frameworks.hooks_of(hierarchy.external)
    for name, member in scope.own_members(node).items():
        found = linker.definition(member)
        if not (linker.is_test and found.kind == Kind.FUNCTION and name.startswith("test")):
            overridden = [(owner, hidden[-1]) for owner in hierarchy.mro[1:] if (hidden := scope.member(owner, name))]
            _link_member(linker, hierarchy, (name, member, found, instances), overridden, is_nested or is_declarative)
            if is_hook and found.kind == Kind.FUNCTION and not is_dunder(name):
                _link_hook(linker, is_hook, hierarchy, member)
    if len(hierarchy.bases) > 1 or (
        hierarchy.bases and hierarchy.external != scope.hierarchy(hierarchy.bases[0]).external
    ):
        _link_mixins(linker, hierarchy, is_hook)
    for owner, pattern in hierarchy.picking:
        _link_picked(linker, node, owner, pattern)
    for link_for_framework in frameworks.class_linkers:
        link_for_framework(linker, node, hierarchy)


def _link_picked(linker: Linker, node: str, owner: str, pattern: str) -> None:
    """An ancestor's `getattr(self, "visit_" + kind)` consumes the matching members that this class brings."""
    for name, member in linker.scope.members(node).items():
        if matches_pattern(pattern, name) and member not in linker.scope.member(owner, name):
            linker.add(dispatch(owner, pattern), member, Link.FREE, instances_of(node))


def _link_creation(linker: Linker, definition: Definition, hierarchy: Hierarchy) -> None:
    """Defining a class runs `__init_subclass__` and its metaclass, either of which may put it in a registry."""
    node = hierarchy.mro[0]
    hooks = linker.scope.lookup((Is.SUPER, node), "__init_subclass__")
    for metaclass in hierarchy.metaclasses:
        linker.add(node, instances_of(metaclass))
        hooks += tuple([hook for name in _CREATION for hook in linker.scope.lookup((Is.EXACT, metaclass), name)])
    for hook in hooks:
        linker.add(node, hook, Link.USES, line=definition.line)
        linker.add(linker.module, hook, Link.AT_IMPORT)
        for holder in holders_written_by(linker.scope, hook) if not linker.is_test else ():
            linker.run_symbol(holder, node)


def _link_member(
    linker: Linker, hierarchy: Hierarchy, own: _Member, overridden: list[tuple[str, str]], is_read_whole: bool
) -> None:
    """`overridden` holds each ancestor that has the name, with its definition of it."""
    name, member, definition, instances = own
    node = hierarchy.mro[0]
    for owner, hidden in overridden:
        runs = Link.MAY_RUN if definition.flags & Flag.DECLARATION else Link.RUNS
        _link_override(linker, dispatch(owner, name), hidden, member, runs, instances)
    if is_dunder(name):
        is_incidental = name in _INCIDENTAL or name in _SELDOM_RUN or definition.flags & Flag.DECLARATION
        linker.add(instances, member, Link.MAY_RUN if is_incidental else Link.RUNS)
        if name in _INCIDENTAL:
            linker.add(attribute_hub(name), member, Link.RUNS, instances)
        return
    linker.add(
        attribute_hub(name),
        member,
        link_by_name(name, definition.kind, definition.flags, definition.parameters),
        instances,
    )
    if definition.flags & Flag.DECLARATION:
        linker.add(attribute_hub(name), member, Link.MAY_RUN, instances)
    if not (overridden or linker.is_test or hierarchy.is_protocol):
        linker.add(member, family_hub(name), Link.FAMILY)
    if definition.kind == Kind.CLASS:
        linker.on_instances(node, member)
    elif definition.kind == Kind.VARIABLE and (is_read_whole or _may_act_unasked(linker, definition)):
        linker.add(instances, member)
    elif definition.kind == Kind.FUNCTION:
        if name in _STREAM_METHODS:
            linker.add(instances, member)
        elif name == "keys" and linker.scope.lookup((Is.EXACT, node), "__getitem__"):
            # `dict(x)` and `**x` call it.
            linker.add(instances, member, Link.MAY_RUN)
        elif linker.is_test and not (hierarchy.external or overridden or "Test" in name_of(node)):
            # A fake stands in for a class that it does not extend, whatever the annotations say.
            linker.add(instances, member, Link.MAY_RUN)
        for method, flags in hierarchy.reflecting:
            is_set = flags & Flag.ASSIGNS and definition.flags & Flag.PROPERTY and len(definition.spans) > 1
            if is_set or flags & (Flag.REFLECTS_PRIVATELY if name[0] == "_" else Flag.REFLECTS):
                linker.add(method, member, Link.MAY_RUN, instances)


def _may_act_unasked(linker: Linker, variable: Definition) -> bool:
    """A descriptor may do anything to its class, but one of the standard library's waits to be named."""
    made = linker.expr(variable.value)
    makers = made.callee.inferred if type(made.record) is Call else ()
    is_plain = bool(makers) and all(kind == Is.EXTERNAL and name.endswith(_PLAIN_DESCRIPTORS) for kind, name in makers)
    return bool(variable.flags & Flag.COMPUTED) and not is_plain


def _link_override(linker: Linker, asked: str, hidden: str, member: str, runs: int, instances: str) -> None:
    """Only uses on a class above the override consume it, and not those on a sibling that inherits the same name.

    Reflection and frameworks reach a variable with no dispatch, so a test that reaches one may run any override.
    """
    if path_of(asked) in linker.layout.test_files:
        linker.add(instances, replaced_hub(asked))
    running = asked if linker.scope.header(hidden).kind == Kind.FUNCTION else hidden
    if running == asked and runs == Link.RUNS:
        linker.add(asked, member, _OVERRIDE, instances)
    else:
        linker.add(asked, member, Link.FREE, instances)
        linker.add(running, member, runs, instances)


def _link_hook(linker: Linker, is_hook: Callable[[str], object], hierarchy: Hierarchy, method: str) -> None:
    """A base class outside the project may call any method, unless a framework says which ones it calls."""
    found = linker.scope.header(method)
    if is_hook(found.name.rpartition(".")[2]) or (found.flags & Flag.CALLS_SUPER and not hierarchy.bases):
        linker.add(
            instances_of(hierarchy.mro[0]), method, Link.MAY_RUN if found.flags & Flag.DECLARATION else Link.RUNS
        )


def _link_mixins(linker: Linker, hierarchy: Hierarchy, is_hook: Callable[[str], object] | None) -> None:
    """With several bases, one may answer the calls of another that it does not inherit from."""
    scope, node = linker.scope, hierarchy.mro[0]
    instances = instances_of(node)
    members = {owner: scope.own_members(owner) for owner in hierarchy.mro}
    for owner in hierarchy.mro:
        for name, member in members[owner].items() if hierarchy.external != scope.hierarchy(owner).external else ():
            if (
                is_hook
                and not (linker.is_test and name.startswith("test"))
                and scope.header(member).kind == Kind.FUNCTION
            ):
                _link_hook(linker, is_hook, hierarchy, member)
    lineage = {owner: set(scope.hierarchy(owner).mro) for owner in hierarchy.mro}
    strangers = {
        owner: [other for other in hierarchy.mro[1:] if other not in lineage[owner] and owner not in lineage[other]]
        for owner in hierarchy.mro
    }
    for name in [name for name, count in Counter(chain.from_iterable(members.values())).items() if count > 1]:
        for member in scope.member(node, name):
            for owner in strangers[member.rpartition(".")[0]]:
                if hidden := scope.member(owner, name):
                    _link_override(linker, dispatch(owner, name), hidden[-1], member, Link.RUNS, instances)
    for position, caller in enumerate(hierarchy.mro):
        for name in scope.ask(_asked_of_super, caller):
            following = next((owner for owner in hierarchy.mro[position + 1 :] if scope.hides(owner, name)), caller)
            if following not in lineage[caller]:
                linker.add(dispatch(caller, f"super.{name}"), f"{following}.{name}", _OVERRIDE, instances)


@query(Kind.CLASS)
def _asked_of_super(scope: Scope, definition: Definition) -> list[str]:
    return scope.facts.asked_of_super.get(definition.name, [])
