"""The calls and other uses that fitted a symbol's old shape and do not fit its new one."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from impact_lint.analysis.api.binding import bind
from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.faults import counterparts, keywords, kind_faults
from impact_lint.analysis.api.shapes import Role, Shape
from impact_lint.analysis.api.sites import Sites
from impact_lint.analysis.consumers import uses_of
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.surface import subclasses
from impact_lint.graph.nodes import family_hub, name_of, path_of
from impact_lint.index.guesses import is_one_family
from impact_lint.index.index import Index
from impact_lint.resolve.atoms import CLASS_ATOMS, INSTANCE_ATOMS, Is
from impact_lint.syntax.expressions import last_name
from impact_lint.syntax.signatures import Trait

_RUNS_COROUTINES = ("run", "gather", "task", "future", "wait", "shield", "append", "spawn")
_UNCERTAIN = (Is.UNKNOWN, Is.OPEN)


class Misfits:
    def __init__(self, describer: Describer, earlier: Index | None, old: Shape, new: Shape) -> None:
        self._describer, self._index, self._earlier = describer, describer.index, earlier
        self._old, self._new = old, new
        self._target = describer.followed(new.node)
        self._name = last_part(name_of(new.node))
        self._owner = parent_of(new.node) if "." in name_of(new.node) else ""
        self._changed_kind = any(kind_faults(old, new))

    def candidate_files(self) -> set[str]:
        heirs = subclasses(self._index, self._target) if self._new.role == Role.CLASS else []
        return {path_of(use.user) for node in (self._new.node, *heirs) for use in uses_of(self._index, node)}

    def within(self, sites: Sites) -> Iterator[tuple[int, str]]:
        for direct in sites.calls:
            if self._is_called_by(sites, direct) and (reason := self._call_misfit(sites, direct, on_class=False)):
                yield direct.lineno, reason
        for node in sites.attributes[self._name] if self._owner else ():
            holders, call = sites.value(node.value), sites.call_of(node)
            scope = self._index.resolver.scope(sites.path)
            meant = [kind for kind, payload in holders if self._new.node in scope.lookup((kind, payload), self._name)]
            if not meant and not self._is_meant_by_name(sites, node, call):
                continue
            on_class = bool(meant) and all(kind in CLASS_ATOMS for kind in meant)
            reason = self._call_misfit(sites, call, on_class=on_class) if call else self._access_misfit(sites, node)
            if reason:
                yield node.end_lineno or node.lineno, reason

    def _is_called_by(self, sites: Sites, call: ast.Call) -> bool:
        """Whether the call runs the symbol without reading it as a member."""
        classes = self._index.resolver.classes
        if self._owner and self._new.role != Role.CLASS:
            kinds = {"__init__": CLASS_ATOMS, "__new__": CLASS_ATOMS, "__call__": INSTANCE_ATOMS}.get(self._name)
            callees = [node for kind, node in sites.value(call.func) if kind in kinds] if kinds else []
            return any(self._new.node in classes.lookup(node, self._name) for node in callees)
        callees = [node for kind, node in sites.value(call.func) if kind in (Is.FUNCTION, *CLASS_ATOMS)]
        return any(node == self._target or self._inherits_constructor(node) for node in callees)

    def _inherits_constructor(self, node: str) -> bool:
        shape = self._describer.shape(node) if self._new.role == Role.CLASS else None
        return shape is not None and self._target in shape.bases and shape.parameters == self._new.parameters

    def _is_meant_by_name(self, sites: Sites, node: ast.Attribute, call: ast.Call | None) -> bool:
        """On an unknown receiver: no other class has the name, or the call passes a keyword that only this one took."""
        kinds = {kind for kind, _ in sites.value(node.value)}
        if kinds.isdisjoint(_UNCERTAIN) or any(Is.CLASS <= kind <= Is.SUPER for kind in kinds):
            return False
        families = [user for user, _, _ in self._index.users(family_hub(self._name))]
        if Is.UNKNOWN in kinds and is_one_family(self._index, self._name) and families == [self._new.node]:
            return True
        refused = set(bind(call, self._new).refused) & keywords(self._old.parameters or ()).keys() if call else set()
        others = (self._describer.shape(other) for other in families if refused and other != self._new.node)
        return bool(refused) and not any(
            other and refused <= keywords(other.parameters or ()).keys() for other in others
        )

    def _call_misfit(self, sites: Sites, call: ast.Call, *, on_class: bool) -> str:
        old, new = self._old, self._new
        if self._changed_kind and (reason := self._kind_misfit(sites, call)):
            return reason
        before, after = bind(call, old, on_class=on_class), bind(call, new, on_class=on_class)
        if before.failure or after.failure:
            return "" if before.failure else after.failure
        partners = counterparts(old.parameters or (), new.parameters or ())
        for argument, meant in before.by_position.items():
            taker = after.by_position.get(argument)
            if taker in (None, last_name(argument), partners[meant].name if meant in partners else None):
                continue
            if last_name(argument) == meant or self._is_unedited(sites, call):
                return f"passes `{meant}` by position, where `{taker}` now stands"
        return ""

    def _kind_misfit(self, sites: Sites, call: ast.Call) -> str:
        old, new, parent = self._old, self._new, sites.parents[call]
        if old.role in Role.CALLED and new.role not in (*Role.CALLED, Role.CLASS):
            return "calls what is now read without a call"
        if Trait.ASYNC in old.traits and Trait.ASYNC not in new.traits:
            return "awaits what is no longer async" if isinstance(parent, ast.Await) else ""
        if Trait.ASYNC in new.traits and Trait.ASYNC not in old.traits and not isinstance(parent, ast.Await):
            is_scheduled = isinstance(parent, ast.Call) and any(word in last_name(parent) for word in _RUNS_COROUTINES)
            if isinstance(parent, ast.Expr) or (not is_scheduled and self._is_unedited(sites, call)):
                return "does not await what is now async"
        if Trait.GENERATOR in new.traits and Trait.GENERATOR not in old.traits:
            is_measured = isinstance(parent, ast.Call) and last_name(parent) == "len"
            if is_measured or isinstance(parent, ast.Expr) or getattr(parent, "slice", call) is not call:
                return "does not iterate over what is now a generator"
        return ""

    def _access_misfit(self, sites: Sites, node: ast.Attribute) -> str:
        if not self._changed_kind:
            return ""
        if isinstance(node.ctx, ast.Store):
            return "assigns to what is now read-only" if Trait.READ_ONLY in self._new.traits else ""
        is_now_called = self._new.role in Role.CALLED and self._old.role not in Role.CALLED
        is_left = is_now_called and (self._earlier is None or self._is_unedited(sites, node))
        return "reads what must now be called" if is_left else ""

    def _is_unedited(self, sites: Sites, node: ast.expr) -> bool:
        """Some uses are well-formed either way. One that was not touched still means what it meant."""
        earlier, path = self._earlier, sites.path
        if earlier is None or path not in earlier.keys:
            return False
        if earlier.keys[path] == self._index.keys[path]:
            return True
        with suppress(OSError):
            lines = self._index.source(path).splitlines()[node.lineno - 1 : node.end_lineno]
            return b"".join(b"".join(lines).split()) in b"".join(earlier.source(path).split())
        return False
