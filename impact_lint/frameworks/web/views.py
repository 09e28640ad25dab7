"""A view: the methods that it answers, and the decorators, mixins and permission lists that stand before it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from impact_lint.graph.nodes import name_of, node_of, path_of, short_name
from impact_lint.graph.routes import Route
from impact_lint.link.routes.composing import Router
from impact_lint.link.routes.reader import RouteReader
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import GAP, text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.resolve.frames import call_stack, function_name
from impact_lint.resolve.scope import Scope
from impact_lint.resolve.spelling import spelled
from impact_lint.source.regex import regex
from impact_lint.syntax.facts import Block
from impact_lint.syntax.model import Call, Function, Parameter
from impact_lint.syntax.records import LOCALS, UNKNOWN, Kind

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_ACCESS = regex(r"user|auth|perm|staff|role|token|allow|owner|stage|\bcan_", re.IGNORECASE)
_MOST_WRAPPERS = 8


class View(NamedTuple):
    expr: Expr
    node: str
    """Empty for a library's view, or an unknown one. A nested function goes by the symbol around it."""
    made_by: Expr | None = None
    """The call of `as_view`."""
    wrappers: tuple[Expr, ...] = ()
    """The decorators that are called on it where it is registered, outermost first."""
    registered_by: Expr | None = None
    """A decorator. Those above it wrap the function only after that has taken it."""

    @property
    def is_known(self) -> bool:
        return bool(self.node or self.expr.external)

    @property
    def is_class(self) -> bool:
        return bool(self.node) and self.expr.scope.header(self.node).kind == Kind.CLASS

    @property
    def library_bases(self) -> list[str]:
        """The last names of a class's bases outside the project."""
        return [base.rpartition(".")[2] for base in self.expr.scope.hierarchy(self.node).external]

    @property
    def name(self) -> str:
        return function_name(self.expr) or (self.expr.name if self.expr.external else GAP)

    @property
    def definition(self) -> str:
        return self.expr.record.definition if type(self.expr.record) is Function else name_of(self.node)

    def has_line(self, line: int) -> bool:
        """Of several functions of one name, only the one that a decorator registers is meant."""
        found = self.expr.scope.facts.definitions.get(self.definition) if type(self.expr.record) is Function else None
        start = self.registered_by.line if self.registered_by else 0
        return all(first <= line <= last for first, last in (found.spans if found else ()) if first <= start <= last)

    @property
    def decorators(self) -> list[Expr]:
        if LOCALS in self.definition:
            written = list(map(self.expr.at, self.expr.scope.facts.nested[self.definition].decorators))
        else:
            written = declaration(self.expr.scope, self.node).decorators if self.node else []
        sites = (
            [self.registered_by, *(frame.call for frame in call_stack(self.registered_by))]
            if self.registered_by
            else []
        )
        registering = {position for site in sites for position in (site.key, site.callee.key)}
        written = [one for one in written if not one.line or self.has_line(one.line)]
        return written[max((place + 1 for place, one in enumerate(written) if one.key in registering), default=0) :]


def given_application(reader: RouteReader, expr: Expr, framework: str, packages: set[str]) -> list[Router]:
    """A parameter that no call in sight fills, and whose name or annotation says that it is the application."""
    parameters = [value for value in reader.evaluator.values(expr) if type(value.record) is Parameter]
    return [
        Router((framework, found.key), is_application=found.name in ("app", "application"))
        for found in parameters
        if found.packages & packages
        or any(entry.module.partition(".")[0] in packages for entry in found.scope.facts.imports)
    ]


def unknown_router(call: Expr, framework: str) -> Router:
    return Router((framework, call.key), is_application=False)


def views_of(reader: RouteReader, expr: Expr, wrappers: tuple[Expr, ...] = ()) -> list[View]:
    found = []
    for value in reader.evaluator.values(expr, through_calls=False):
        if type(value.record) is Function:
            node = node_of(value.scope.path, value.record.definition.partition(LOCALS)[0])
            found.append(View(value, node, None, wrappers))
        elif type(value.record) is not Call or len(wrappers) == _MOST_WRAPPERS:
            found.append(View(value, next(iter(reader.evaluator.symbols(value)), ""), None, wrappers))
        elif value.name == "as_view":
            found += [view._replace(made_by=value) for view in views_of(reader, value.receiver, wrappers)]
        else:
            found += _made_by(reader, value, wrappers)
    return found


def _made_by(reader: RouteReader, call: Expr, wrappers: tuple[Expr, ...]) -> list[View]:
    """A call wraps the view that it is given, or else makes one."""
    wrapped = views_of(reader, call.argument(0), (*wrappers, call.callee)) if call.arguments else []
    if any(view.is_known and (view.made_by or not view.is_class) for view in wrapped):
        return wrapped
    results = [result for result in reader.evaluator.values(call) if result.key != call.key]
    made = [view for result in results for view in views_of(reader, result, (*wrappers, call.at(UNKNOWN)))]
    loaded = [View(call, node, None, wrappers) for kind, node in call.inferred if kind in (Is.FUNCTION, Is.CLASS)]
    is_opaque = call.arguments and call.callee.external and not call.name[:1].isupper()
    return (
        made
        or loaded
        or views_of(reader, call.at(UNKNOWN) if is_opaque else call.callee, (*wrappers, call.at(UNKNOWN)))
    )


def routes_to(reader: RouteReader, view: View, actions: dict[str, str] | None = None) -> Iterator[Route]:
    """One for each handler of a class. `actions` are those of a view set, by method. The pattern is left empty."""
    blank = Route("", (), "", view.node, "", tuple(guards_among(reader, view.wrappers)), "", "", 0)
    if not view.is_class:
        methods = _limited_methods(reader, [*view.wrappers, *view.decorators])
        yield blank._replace(methods=methods, guards=(*blank.guards, *guards_among(reader, view.decorators)))
        return
    scope, shared = view.expr.scope, (*blank.guards, *_class_guards(reader, view))
    members = scope.members(view.node)
    handlers = {verb: verb for verb in VERBS if verb in handlers_of(reader, view)} if actions is None else actions
    allowed = class_strings(reader, view, "http_method_names") or VERBS
    for verb, handler in handlers.items():
        own = declaration(scope, members[handler]).decorators if handler in members else []
        guards = (*shared, *guards_among(reader, [*_class_decorators(view, handler), *own]))
        if verb in allowed:
            yield blank._replace(methods=(verb.upper(),), action=handler, guards=guards)
    if actions is None and (not handlers or any(_may_bring_handlers(reader, base) for base in view.library_bases)):
        yield blank._replace(guards=shared)


def _may_bring_handlers(reader: RouteReader, base: str) -> bool:
    return base.endswith("View") and base not in reader.vocabulary.handlers


def handlers_of(reader: RouteReader, view: View) -> set[str]:
    """The names of a class's members, and of the handlers that its bases outside the project bring."""
    scope, known = view.expr.scope, reader.vocabulary.handlers
    return {*scope.members(view.node), *(name for base in view.library_bases for name in known.get(base, "").split())}


def class_value(reader: RouteReader, view: View, name: str) -> list[Expr]:
    """What an attribute of a view class is set to, by `as_view` or in a class body."""
    if view.made_by and name in view.made_by.keywords:
        return [view.made_by.keywords[name]]
    members = view.expr.scope.member(view.node, name) if view.is_class else ()
    variables = [node for node in members if view.expr.scope.header(node).kind == Kind.VARIABLE]
    return [value for node in variables[:1] for value in reader.evaluator.assigned(view.expr, node)]


def class_strings(reader: RouteReader, view: View, name: str) -> list[str]:
    """Those of a list; none unless all are known."""
    return listed_strings(reader, class_value(reader, view, name)) or []


def listed_strings(reader: RouteReader, lists: Iterable[Expr]) -> list[str] | None:
    entries = (entry for listed in lists for entry in reader.evaluator.elements(listed))
    texts = [text for entry in entries for text in reader.evaluator.strings(entry)]
    return None if any(GAP in text for text in texts) else texts


def _limited_methods(reader: RouteReader, decorators: list[Expr]) -> tuple[str, ...]:
    for decorator in decorators:
        if (default := reader.vocabulary.method_limits.get(decorator.name)) is not None:
            given = decorator.arguments[:1] or list(decorator.keywords.values())[:1]
            return tuple(map(str.upper, listed_strings(reader, given) or () if given else default.split()))
    return ()


def guards_among(reader: RouteReader, written: Iterable[Expr]) -> Iterator[str]:
    """Decorators or entries of a list, less those that let every request through, and what they only adapt."""
    known = reader.vocabulary
    harmless = known.non_guards | known.transactions | known.caches | known.method_limits.keys()
    for expr in filter(None, written):
        aliased = [declaration(expr.scope, node).value for node in expr.symbols]
        if adapters := [value for value in aliased if value.name == "method_decorator"]:
            yield from guards_among(reader, adapters)
        elif expr.arguments and (
            expr.name == "method_decorator" or expr.name in known.guard_attributes - {"permission_required"}
        ):
            yield from guards_among(reader, expr.argument(0).entries)
        elif expr.name not in harmless and not (expr.receiver and _registers(reader, expr.name)):
            yield spelled(expr)


def _registers(reader: RouteReader, decorator: str) -> bool:
    return any(decorator in routing.decorators for routing in reader.routings)


def _class_decorators(view: View, *methods: str) -> Iterator[Expr]:
    """Those of the class and its bases that apply to one of some methods, as `method_decorator` can."""
    scope = view.expr.scope
    for ancestor in scope.hierarchy(view.node).mro:
        for decorator in declaration(scope, ancestor).decorators:
            is_adapted = decorator.name == "method_decorator"
            if ((text_of(decorator.argument(1, "name")) or "") if is_adapted else "") in methods:
                yield decorator


def _class_guards(reader: RouteReader, view: View) -> Iterator[str]:
    scope, known = view.expr.scope, reader.vocabulary
    for ancestor in scope.hierarchy(view.node).mro:
        for node in (node for name, node in scope.own_members(ancestor).items() if name in known.dispatchers):
            if _checks_access(scope.view(path_of(node)), node):
                yield name_of(node if ancestor == view.node else ancestor)
            yield from guards_among(reader, declaration(scope, node).decorators)
    adapters = [one for one in _class_decorators(view, "", *known.dispatchers) if one.name == "method_decorator"]
    yield from guards_among(reader, adapters)
    yield from (base for base in view.library_bases if base in known.guard_mixins)
    for name in sorted(known.guard_attributes):
        yield from guards_among(reader, [entry for value in class_value(reader, view, name) for entry in value.entries])


def _checks_access(scope: Scope, method: str) -> bool:
    """Whether a method that runs before the handler decides by who is asking."""
    if short_name(method) not in ("dispatch", "dispatch_request", "initial"):
        return True
    spans = scope.facts.definitions[name_of(method)].spans
    inside = (one for one in scope.facts.regions if any(first <= one.first <= last for first, last in spans))
    tests = (Expr(scope, one.expression) for one in inside if one.exits and one.kind in (Block.THEN, Block.ELSE))
    return any(_ACCESS.search(part.name) for test in tests for part in test.walk())
