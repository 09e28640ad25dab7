"""The calls and other uses that fitted a symbol's old shape and do not fit its new one."""

from collections.abc import Iterator
from contextlib import suppress

from impact_lint.analysis.api.binding import bind
from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.faults import counterparts, keywords, kind_faults
from impact_lint.analysis.api.shapes import Shape, SymbolRole
from impact_lint.analysis.api.sites import Occurrence, Sites
from impact_lint.analysis.consumers import uses_of
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.surface import subclasses
from impact_lint.graph.nodes import family_hub, name_of, path_of
from impact_lint.index.guesses import is_one_family
from impact_lint.index.index import Index
from impact_lint.resolve.atoms import CLASS_ATOMS, INSTANCE_ATOMS, Is
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.spelling import variable_name
from impact_lint.syntax.model import Call, Expression, Operation, SpecialMethod, Subscript, Tag
from impact_lint.syntax.records import Role
from impact_lint.syntax.signatures import Trait

_RUNS_COROUTINES = ("run", "gather", "task", "future", "wait", "shield", "append", "spawn")
_UNCERTAIN = (Is.UNKNOWN, Is.OPEN)


class IncompatibleUses:
    def __init__(self, describer: Describer, earlier: Index | None, old: Shape, new: Shape) -> None:
        self._describer, self._index, self._earlier = describer, describer.index, earlier
        self._old, self._new = old, new
        self._target = describer.followed(new.node)
        self._name = last_part(name_of(new.node))
        self._owner = parent_of(new.node) if "." in name_of(new.node) else ""
        self._changed_kind = any(kind_faults(old, new))

    def candidate_files(self) -> set[str]:
        heirs = subclasses(self._index, self._target) if self._new.role == SymbolRole.CLASS else []
        return {path_of(use.user) for node in (self._new.node, *heirs) for use in uses_of(self._index, node)}

    def within(self, sites: Sites) -> Iterator[tuple[int, str]]:
        read = list(sites.attributes[self._name]) if self._owner else []
        for call in sites.calls:
            if self._is_called_by(call) and (reason := self._call_mismatch(sites, call, on_class=False)):
                yield call.line, reason
            # In a chain over several lines, the method's name stands below the start of the call.
            named = next((one for one in read if one.expr.key == call.callee.key and one.line >= call.line), None)
            if named:
                read.remove(named)
                meant = self._holders_meant(sites, call.callee)
                on_class = bool(meant) and all(kind in CLASS_ATOMS for kind in meant)
                is_meant = meant or self._is_meant_by_name(sites, call.callee, call)
                if is_meant and (reason := self._call_mismatch(sites, call, on_class=on_class)):
                    yield named.line, reason
        if self._changed_kind and self._owner:
            yield from self._access_mismatches(sites, read)

    def _holders_meant(self, sites: Sites, attribute: Expr) -> list[int]:
        """The kinds of the objects on which the attribute is this very symbol."""
        holders = sites.holders(attribute)
        return [kind for kind, node in holders if self._new.node in sites.scope.lookup((kind, node), self._name)]

    def _is_called_by(self, call: Expr) -> bool:
        """Whether the call runs the symbol without reading it as a member."""
        classes = self._index.resolver.classes
        if self._owner and self._new.role != SymbolRole.CLASS:
            kinds = {"__init__": CLASS_ATOMS, "__new__": CLASS_ATOMS, "__call__": INSTANCE_ATOMS}.get(self._name)
            callees = [node for kind, node in call.callee.inferred if kind in kinds] if kinds else []
            return any(self._new.node in classes.lookup(node, self._name) for node in callees)
        callees = [node for kind, node in call.callee.inferred if kind in (Is.FUNCTION, *CLASS_ATOMS)]
        return any(node == self._target or self._inherits_constructor(node) for node in callees)

    def _inherits_constructor(self, node: str) -> bool:
        shape = self._describer.shape(node) if self._new.role == SymbolRole.CLASS else None
        return shape is not None and self._target in shape.bases and shape.parameters == self._new.parameters

    def _is_meant_by_name(self, sites: Sites, attribute: Expr, call: Expr | None) -> bool:
        """On an unknown receiver: no other class has the name, or the call passes a keyword that only this one took."""
        kinds = {kind for kind, _ in sites.holders(attribute)}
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

    def _call_mismatch(self, sites: Sites, call: Expr, *, on_class: bool) -> str:
        old, new = self._old, self._new
        if self._changed_kind and (reason := self._kind_mismatch(sites, call)):
            return reason
        before, after = bind(call, old, on_class=on_class), bind(call, new, on_class=on_class)
        if before.failure or after.failure:
            return "" if before.failure else after.failure
        partners = counterparts(old.parameters or (), new.parameters or ())
        for place, meant in before.by_position.items():
            taker, passed = after.by_position.get(place), variable_name(call.argument(place))
            if taker in (None, passed, partners[meant].name if meant in partners else None):
                continue
            if passed == meant or self._is_unedited(sites, *_lines_of(call)):
                return f"passes `{meant}` by position, where `{taker}` now stands"
        return ""

    def _kind_mismatch(self, sites: Sites, call: Expr) -> str:
        old, new = self._old, self._new
        is_awaited, is_discarded = ((call.position, role) in sites.roles for role in (Role.AWAITED, Role.DISCARDED))
        if old.role in SymbolRole.CALLED and new.role not in (*SymbolRole.CALLED, SymbolRole.CLASS):
            return "calls what is now read without a call"
        if Trait.ASYNC in old.traits and Trait.ASYNC not in new.traits:
            return "awaits what is no longer async" if is_awaited else ""
        if Trait.ASYNC in new.traits and Trait.ASYNC not in old.traits and not is_awaited:
            takers = [outer.name for outer in sites.calls if call.key in (given.key for given in outer.arguments)]
            is_scheduled = any(word in taker for taker in takers for word in _RUNS_COROUTINES)
            if is_discarded or (not is_scheduled and self._is_unedited(sites, *_lines_of(call))):
                return "does not await what is now async"
        is_now_lazy = Trait.GENERATOR in new.traits and Trait.GENERATOR not in old.traits
        if is_now_lazy and (
            is_discarded or any(_needs_sequence(one, call.position) for one in sites.facts.expressions)
        ):
            return "does not iterate over what is now a generator"
        return ""

    def _access_mismatches(self, sites: Sites, read: list[Occurrence]) -> Iterator[tuple[int, str]]:
        found = []
        if Trait.READ_ONLY in self._new.traits:
            found += [(one, "assigns to what is now read-only") for one in sites.stores if one.expr.name == self._name]
        if self._new.role in SymbolRole.CALLED and self._old.role not in SymbolRole.CALLED:
            left = (one for one in read if self._earlier is None or self._is_unedited(sites, one.line, one.line))
            found += [(one, "reads what must now be called") for one in left]
        for (attribute, line), reason in found:
            if self._holders_meant(sites, attribute) or self._is_meant_by_name(sites, attribute, None):
                yield line, reason

    def _is_unedited(self, sites: Sites, first: int, last: int) -> bool:
        """Some uses are well-formed either way. One that was not touched still means what it meant."""
        earlier, path = self._earlier, sites.path
        if earlier is None or path not in earlier.keys:
            return False
        if earlier.keys[path] == self._index.keys[path]:
            return True
        with suppress(OSError):
            lines = self._index.source(path).splitlines()[first - 1 : last]
            return b"".join(b"".join(lines).split()) in b"".join(earlier.source(path).split())
        return False


def _lines_of(call: Expr) -> tuple[int, int]:
    return call.line, call.record.last_line if type(call.record) is Call else call.line


def _needs_sequence(found: Expression, operand: int) -> bool:
    match found:
        case SpecialMethod(owner, "__len__") | Subscript(owner, _, Tag.ITEM) | Operation(owner, "[:]"):
            return owner == operand
    return False
