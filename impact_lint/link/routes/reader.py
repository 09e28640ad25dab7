"""Goes through the code that registers routes, and through the callers of those that only wrap a registration."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from impact_lint.graph.nodes import Declares, Registration, name_of, node_of, path_of
from impact_lint.graph.routes import Route, RouteTable
from impact_lint.link.routes.composing import Record, Registered, RouterKey, compose
from impact_lint.link.vocabulary import Vocabulary
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import GAP, Evaluator
from impact_lint.resolve.expr import NO_CONTEXT, Context, Expr
from impact_lint.resolve.frames import at_its_line, call_stack
from impact_lint.resolve.scope import Scope
from impact_lint.resolve.spelling import spelled
from impact_lint.resolve.trust import Trust
from impact_lint.syntax.model import Call, Function, Tag
from impact_lint.syntax.records import LOCALS, NONE, UNKNOWN

_MOST_WRAPPERS = 4
"""Around one registration."""


class Routing(NamedTuple):
    """How a framework's routes are read."""

    framework: str
    calls: Mapping[str, Callable[["RouteReader", Expr], None]] = {}
    """By the callee's last name."""
    decorators: Mapping[str, Callable[["RouteReader", Expr, Expr], None]] = {}
    """Each is given the decorator and what that is applied to."""
    variables: Mapping[str, Callable[["RouteReader", Scope, str], None]] = {}
    """By the name of a module's variable. Each is given its node."""
    setting_read_by: Callable[[Expr], str | None] = lambda _: None
    joins_with_slash: bool = False


class Made(NamedTuple):
    """An instance of a library's class, or of the project's subclass of it."""

    key: RouterKey
    class_name: str
    """The library's."""
    call: Expr
    """With the arguments that the library's constructor gets."""
    subclass: str
    """The node of the project's class, if there is one."""

    def is_reassigned(self, *attributes: str) -> bool:
        """Whether its file sets one of these on some object, so that the constructor may not have the last word."""
        endings = tuple(f"/{attribute}>" for attribute in attributes)
        return any(name.endswith(endings) for name in self.call.scope.facts.definitions)


class RouteReader:
    def __init__(
        self,
        scope_of: Callable[[str], Scope],
        routings: Sequence[Routing],
        vocabulary: Vocabulary,
        registrations: Sequence[Registration],
        users_of: Callable[[str], Collection[str]],
    ) -> None:
        self.routings = routings
        self.vocabulary = vocabulary
        self.evaluator = Evaluator(Trust.SET_UP, settings=self._setting)
        self._scope_of = scope_of
        self._registrations = registrations
        self._users_of = users_of
        self._records: list[Record] = []
        self._wrappers: set[str] = set()
        self._names = {name for routing in routings for name in routing.calls}
        """Of the callees that may register something."""
        self._lists: set[tuple[RouterKey, object]] = set()
        self._entered: set[str] = set()
        self._provisional: dict[str, list[Record]] = defaultdict(list)
        """What each wrapper registers as far as that is known without a caller."""

    def table(self) -> RouteTable:
        kinds = (Declares.ROUTE, Declares.ROUTING)
        pending = {found.symbol for found in self._registrations if found.kind in kinds}
        for _ in range(_MOST_WRAPPERS + 1):
            wrappers = {symbol for symbol in sorted(pending) if self._read_symbol(symbol)} - self._wrappers
            self._wrappers |= wrappers
            self._names.update(name for wrapper in wrappers for name in name_of(wrapper).split("."))
            pending = {user for wrapper in wrappers for user in self._users_of(wrapper)}
        uncalled = (
            found for symbol, kept in self._provisional.items() if symbol not in self._entered for found in kept
        )
        return compose([*self._records, *uncalled], [one.framework for one in self.routings if one.joins_with_slash])

    def _read_symbol(self, symbol: str) -> bool:
        """Whether what it registers depends on its callers."""
        scope, name, is_wrapper = self._scope_of(path_of(symbol)), name_of(symbol), False
        for read in (routing.variables[name] for routing in self.routings if name in routing.variables):
            self.evaluator.renew()
            read(self, scope, symbol)
        for call in _calls_in(scope, name, NO_CONTEXT):
            start, self.evaluator = len(self._records), Evaluator(Trust.SET_UP, settings=self._setting)
            self._visit(call)
            if self.evaluator.needs_caller and len(self._records) > start:
                self._provisional[symbol] += self._records[start:]
                del self._records[start:]
                is_wrapper = True
        results = (Expr(scope, result) for result, _ in scope.facts.bodies[name].returns)
        return is_wrapper or any(one.name in routing.decorators for one in results for routing in self.routings)

    def _visit(self, written: Expr) -> None:
        is_function_given = type(written.argument(0).record) is Function
        is_application = len(written.arguments) == 1 and (is_function_given or type(written.callee.record) is Call)
        if not (is_application or written.name in self._names or type(written.callee.record) is Function):
            return
        self.evaluator.renew()
        for call in self.evaluator.rounds(at_its_line(written)):
            if self.evaluator.is_skipped(call, call.line):
                continue
            callees = self.evaluator.callees(call)
            for callee in callees:
                symbol = node_of(callee.path, callee.function.partition(LOCALS)[0])
                if symbol in self._wrappers and len(list(call_stack(call))) < _MOST_WRAPPERS:
                    self._entered.add(symbol)
                    for inner in _calls_in(call.scope.view(callee.path), callee.function, callee.context):
                        self._visit(inner)
            for routing in () if callees else self.routings:
                if read := routing.calls.get(call.name):
                    read(self, call)
                for decorator in self.evaluator.values(call.callee) if is_application and call.arguments else ():
                    if decorate := routing.decorators.get(decorator.name):
                        decorate(self, decorator, call.argument(0))

    def _setting(self, expr: Expr) -> list[Expr]:
        names = {routing.setting_read_by(expr) for routing in self.routings} - {None}
        declared = (one for one in self._registrations if one.kind == Declares.SETTING and one.key in names)
        reader = Expr(expr.scope, UNKNOWN)
        return [value for one in declared for value in self.evaluator.assigned(reader, one.symbol)] if names else []

    def enter(self, router: RouterKey, listed: Expr) -> bool:
        """Whether a list of routes is yet to be read for a router. It may be met again, even inside itself."""
        is_new = (router, listed.key) not in self._lists and len(router) <= 2 * _MOST_WRAPPERS
        self._lists.add((router, listed.key))
        return is_new

    def add(self, *records: Record) -> None:
        self._records += records

    def add_route(self, router: RouterKey, call: Expr, route: Route, *, is_known: bool = True) -> None:
        """The route gets the place of the outermost call that registers it."""
        *_, outermost = [call, *(frame.call for frame in call_stack(call))]
        is_known = is_known and all(value for _, value in call.context.chosen)
        if not (is_known or route.view):
            route = route._replace(pattern=route.pattern + GAP, name="")
        placed = route._replace(condition=self.condition(call), path=outermost.scope.path, line=outermost.line)
        self.add(Registered(router, placed, is_known))

    def add_unknown(self, router: RouterKey, call: Expr, pattern: str = GAP) -> None:
        self.add_route(router, call, Route(pattern, (), "", "", "", (), "", "", 0), is_known=False)

    def condition(self, call: Expr) -> str:
        sites = [call, *(frame.call for frame in call_stack(call))]
        places = [*call.context.conditional, *((site, site.line) for site in reversed(sites))]
        tests = [test for site, line in places for test in self.evaluator.conditions(site, line)]
        return " and ".join(
            dict.fromkeys(spelled(test) if truth else f"not ({spelled(test)})" for test, truth in tests)
        )

    def given(self, call: Expr, place: int | None, *keywords: str) -> Expr | None:
        """None for an argument that is left out or is `None`. Each is a question of its own, for the limit of work."""
        self.evaluator.renew()
        found = self.evaluator.argument(call, place, *keywords)
        is_none = found is not None and [value.position for value in self.evaluator.values(found)] == [NONE]
        return None if is_none else found

    def strings(self, call: Expr, place: int | None, *keywords: str, default: str = "") -> list[str]:
        """The alternatives for an argument. Where some are known whole, the others are a deployment's own affair."""
        found = self.given(call, place, *keywords)
        texts = [default] if found is None else self.evaluator.strings(found)
        return [text for text in texts if GAP not in text] or texts

    def instances(self, expr: Expr, framework: str, is_class: Callable[[str], object]) -> list[Made]:
        """What an expression may hold that is made by one of a library's classes."""
        found = []
        for value in self.evaluator.values(expr):
            for kind, named in value.callee.inferred if type(value.record) is Call else ():
                subclass = named if kind == Is.CLASS else ""
                bases = value.scope.hierarchy(named).external if subclass else [named] if kind == Is.EXTERNAL else []
                key = key_of(framework, value)
                found += [Made(key, base, self._library_call(value), subclass) for base in filter(is_class, bases)][:1]
        return found

    def _library_call(self, call: Expr) -> Expr:
        """A subclass's constructor hands on its arguments, and may change them."""
        for callee in self.evaluator.callees(call)[:1] if len(list(call_stack(call))) < 2 * _MOST_WRAPPERS else ():
            for inner in _calls_in(call.scope.view(callee.path), callee.function, callee.context):
                if inner.name == "__init__":
                    return self._library_call(inner)
        return call


def key_of(framework: str, made: Expr) -> RouterKey:
    def place(call: Expr) -> object:
        return call.key, *(value.key for loop, value in call.context.chosen if call.at(loop).record.tag == Tag.ELEMENT)

    return framework, place(made), *(place(frame.call) for frame in call_stack(made))


def _calls_in(scope: Scope, function: str, context: Context) -> Iterator[Expr]:
    """Decorators' too. Unless there is no caller, those of nested functions wait until these are called."""
    facts = scope.facts
    nested = [name for name in facts.nested if context.frames and name.startswith(function + LOCALS)]
    used = [
        dict.fromkeys((*facts.bodies[name].calls, *(site.expression for site in facts.bodies[name].sites)))
        for name in (function, *nested)
    ]
    for position in used[0]:
        if type(facts.expressions[position]) is Call and not any(position in inner for inner in used[1:]):
            yield Expr(scope, position, context)
