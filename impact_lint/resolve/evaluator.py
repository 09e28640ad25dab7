"""Evaluates constants: through variables, attributes, parameters, loops and small functions, without running any."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import product, takewhile
from math import prod
from string import Formatter
from typing import NamedTuple

from impact_lint.graph.nodes import dispatch, name_of, node_of, path_of, short_name
from impact_lint.resolve.atoms import Atom, Is, Value
from impact_lint.resolve.expr import Context, Expr, Frame, declaration
from impact_lint.resolve.frames import (
    Invocation,
    assigned_in_loops,
    at_its_line,
    call_stack,
    double_starred,
    frame_of,
    function_name,
    has_line,
    imported_above,
    invocation_of,
    is_in_function,
    signature_of,
)
from impact_lint.resolve.scope import Scope
from impact_lint.resolve.trust import ANY_FIXTURE, Trust, may_enter, may_follow, may_read
from impact_lint.source.regex import regex
from impact_lint.syntax.builder import is_plain_text
from impact_lint.syntax.facts import Block, Region
from impact_lint.syntax.model import (
    Attribute,
    Call,
    Collection,
    Constant,
    Derived,
    Form,
    Function,
    Imported,
    Name,
    Operation,
    OwnClass,
    Parameter,
    SpecialMethod,
    Subscript,
    Tag,
    Text,
    Typed,
    Union,
)
from impact_lint.syntax.records import HOLE, NONE, NOTHING, UNKNOWN, Flag, Kind

GAP = "\0"
"""Stands for an unknown part of an evaluated string, which may have a real `*`."""
_MOST_STEPS = 300
_MOST_SET_UP_STEPS = 5000
"""The route table asks few questions, about long lists."""
_MOST_NESTING = 150
_MOST_STRINGS = 64
_LONGEST_STRING = 2000
_MOST_RETURNS = 12
_PERCENT_FIELD = regex(r"%(?:\((\w*)\))?([-+#0-9.]*[a-zA-Z%])")
_STRING_METHODS = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "replace", "removeprefix", "removesuffix"})
_ENVIRONMENT = ("os.getenv", "os.environ.get")
_ADDING = {"append": 0, "extend": 0, "insert": 1}
"""The methods that add to a list, with the place of what they add."""


class Entry(NamedTuple):
    """A part of a list."""

    expr: Expr
    is_spread: bool
    """Whether it stands for all the elements of something that is not written out, such as a library's result."""


def text_of(expr: Expr) -> str | None:
    """The one name, path or URL that constants alone make of an expression, with holes for what they do not."""
    found = expr.record
    if type(found) is Text and not found.parts:
        return found.value if is_plain_text(found.value) else None
    texts = Evaluator(Trust.FILE).strings(expr, only_text=True) if expr else [GAP]
    if len(texts) > 1 and type(found) is Text:
        start = _shared_start(texts)
        texts = [start + GAP + _shared_start([text[len(start) :][::-1] for text in texts])[::-1]]
    text = with_holes(texts[0])
    return text if len(texts) == 1 and texts[0].strip(GAP) and is_plain_text(text) else None


def _shared_start(texts: list[str]) -> str:
    return "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False)))


def with_holes(evaluated: str) -> str:
    return re.sub(f"{GAP}+", HOLE, evaluated)


class Evaluator:
    """Each method gives all the alternatives. One that is not known is a false `Expr`, or a `GAP` in a string.

    Work is limited, for each question.
    """

    def __init__(
        self, trust: Trust, opaque: Container[str] = (), settings: Callable[[Expr], list[Expr]] = lambda _: []
    ) -> None:
        """Calls of the `opaque` names are not entered. `settings` gives the values of a framework's settings."""
        self._trust = trust
        self._settings = settings
        self._opaque = opaque
        self._most_steps = _MOST_SET_UP_STEPS if trust == Trust.SET_UP else _MOST_STEPS
        self._is_deciding = False
        self._steps = self._nesting = 0
        self.needs_caller = False
        """Whether it met a parameter that no call in sight gives a value."""
        self.replaceable: set[str] = set()
        """The names, fixtures and dispatches that were taken as they stand, though a test may replace them."""

    def renew(self) -> None:
        """Starts on another question."""
        self._steps = 0

    def values(self, expr: Expr, *, through_calls: bool = True) -> list[Expr]:
        """The expressions that make the value: literals, operations, functions, and calls of classes or libraries."""
        self._steps += 1
        if self._steps > self._most_steps or self._nesting > _MOST_NESTING:
            return [expr.at(UNKNOWN)]
        sources = self._sources(expr, through_calls)
        if sources is None:
            return [] if expr.position == NOTHING else [expr]
        self._nesting += 1
        found = [value for source in sources for value in self.values(source, through_calls=through_calls)]
        self._nesting -= 1
        return found

    def _sources(self, expr: Expr, through_calls: bool) -> list[Expr] | None:
        """One step back; None where the expression itself makes the value."""
        if bound := [value for position, value in expr.context.chosen if position == expr.position]:
            return bound[-1:]
        if alias := dict(expr.context.aliases).get(expr.position):
            return [expr.at(alias)]
        match expr.record:
            case Union(alternatives):
                return list(map(expr.at, alternatives))
            case Typed(_, assigned):
                return [expr.at(assigned)]
            case Name() if self._trust == Trust.SET_UP and (imported := imported_above(expr)):
                return [imported]
            case Name() | Imported():
                return self._of_symbols(expr, expr.scope.denote(expr.position))
            case Attribute(owner, name):
                return self._of_attribute(expr, expr.at(owner), name) or self._setting(expr) or None
            case Parameter(stars=0) as parameter:
                return self._of_parameter(expr, parameter)
            case OwnClass(_, Tag.SELF | Tag.CLS):
                return [frame.receiver for frame in expr.context.frames if frame.receiver][-1:] or None
            case Derived(owner, Tag.ELEMENT):
                return self.elements(expr.at(owner))
            case Subscript(owner, key):
                return self._setting(expr) or self._of_item(expr.at(owner), expr.at(key))
            case Operation(left, "or", right):
                truths = [(value, self.truth(value)) for value in self.values(expr.at(left))]
                kept = [value for value, truth in truths if truth is not False]
                return kept if truths and all(truth for _, truth in truths) else [*kept, expr.at(right)]
            case Operation(left, "and", right):
                truth = self.truth(expr.at(left))
                return [expr.at(side) for side, other in ((left, True), (right, False)) if truth is not other]
            case Operation(left, "else", right) if type(first := expr.scope.expressions[left]) is Operation:
                truth = self.truth(expr.at(first.left))
                return [expr.at(side) for side, other in ((first.right, False), (right, True)) if truth is not other]
            case Call(arguments=(_, default)) if self._is_set_up and expr.callee.external in _ENVIRONMENT:
                return [expr.at(default), expr.at(UNKNOWN)]
            case Call() if through_calls and self._trust and expr.name not in self._opaque:
                return self._of_call(expr)
        return None

    @property
    def _is_set_up(self) -> bool:
        """Settings and instances differ between deployments, and so decide no branch."""
        return self._trust == Trust.SET_UP and not self._is_deciding

    def _setting(self, expr: Expr) -> list[Expr]:
        return self._settings(expr) if self._is_set_up else []

    def _of_symbols(self, expr: Expr, denoted: Value, context: Context | None = None) -> list[Expr] | None:
        scope = expr.scope
        nodes = [node for kind, node in denoted if kind == Is.SYMBOL]
        variables = [node for node in nodes if scope.header(node).kind in (Kind.VARIABLE, Kind.ATTRIBUTE)]
        is_trusted = self._trust == Trust.SET_UP or not self._is_deciding
        if not (variables and is_trusted and all(may_follow(self._trust, expr, node) for node in variables)):
            return None
        self.replaceable.update(map(short_name, variables))
        others = [expr.at(UNKNOWN)] if len(variables) < len(denoted) else []
        return [*(value for node in variables for value in self.assigned(expr, node, context)), *others]

    def assigned(self, reader: Expr, node: str, context: Context | None = None) -> Iterator[Expr]:
        """What a variable may hold. For set-up code, an assignment that is certain hides those above it."""
        assigned, seen = declaration(reader.scope, node).assigned, reader.context
        current, before = seen.assignment
        is_ordered = self._trust == Trust.SET_UP and path_of(node) == reader.scope.path
        above = sum(line < seen.line for _, line, _ in assigned) if is_ordered else 0
        for count in reversed(range(before if current == node else above or len(assigned))):
            value, line, is_certain = assigned[count]
            is_in_frame = context and has_line(value.scope, context.frames[-1].function, line)
            value.context = (context if context and is_in_frame else value.context)._replace(
                assignment=(node, count),
                line=line if self._trust == Trust.SET_UP and not is_in_function(value.scope, line) else 0,
                conditional=seen.conditional if is_certain else (*seen.conditional, (value.at(UNKNOWN), line)),
            )
            if is_certain or not self.is_skipped(value, line):
                yield value
            if is_certain and (self._trust == Trust.SET_UP or current == node):
                return
        if current == node and "." not in name_of(node):
            # `from base import *` and then `urlpatterns += [...]`
            for source in reader.scope.with_star_sources(path_of(node))[1:]:
                if inherited := reader.scope.own_members(node_of(source)).get(name_of(node)):
                    yield from self.assigned(Expr(reader.scope, UNKNOWN), inherited)
                    return
        elif not assigned:
            yield reader.at(UNKNOWN)

    def _of_attribute(self, expr: Expr, owner: Expr, name: str) -> list[Expr] | None:
        found: list[Expr] = []
        is_known = False
        for value in self.values(owner):
            for holder in value.inferred or [(Is.UNKNOWN, "")]:
                denoted = value.scope.attribute(holder, name) if self._may_read(value, holder, name) else ()
                sources = self._of_symbols(expr, denoted, self._constructor(value) if denoted else None)
                for kind, node in denoted[:1] if sources is None else ():
                    if (
                        kind == Is.SYMBOL
                        and value.scope.header(node).flags & Flag.PROPERTY
                        and may_enter(value.scope, node)
                    ):
                        sources = self._results(invocation_of(node, expr, value), expr)
                is_known |= sources is not None
                found += [expr.at(UNKNOWN)] if sources is None else sources
        return found if is_known else None

    def _may_read(self, owner: Expr, holder: Atom, name: str) -> bool:
        kind, node = holder
        if kind in (Is.INSTANCE, Is.SUBCLASS, Is.SUPER):
            self.replaceable.add(dispatch(node, name))
        return may_read(self._trust, owner, holder) and (kind in (Is.MODULE, Is.CLASS) or not self._is_deciding)

    def symbols(self, value: Expr) -> list[str]:
        """The function or class that a value names, also through a module that is imported more than once."""
        owners = self.values(value.receiver) if type(value.record) is Attribute else []
        denoted = (
            one for owner in owners for holder in owner.inferred for one in owner.scope.attribute(holder, value.name)
        )
        return [node for kind, node in denoted if kind == Is.SYMBOL] or value.symbols

    def _constructor(self, made: Expr) -> Context | None:
        callees = self.callees(made) if type(made.record) is Call else []
        return next((callee.context for callee in callees if callee.function.endswith(".__init__")), None)

    def _of_parameter(self, expr: Expr, parameter: Parameter) -> list[Expr] | None:
        if frame := frame_of(expr):
            place = parameter.place - bool(frame.receiver is not None) if parameter.place >= 0 else None
            given = self.argument(frame.call, place, parameter.name)
            return [expr.at(parameter.default) if given is None else given]
        is_filled = self._trust == Trust.TESTS and parameter.function and not self._is_deciding
        # A test that other code calls gets its arguments from that.
        is_filled = is_filled and parameter.function.rpartition(".")[2] not in expr.scope.once(
            expr.scope.path, _mentioned
        )
        if is_filled and (provider := expr.scope.provider_of(parameter)):
            self.replaceable.update((parameter.name, ANY_FIXTURE))
            return self._results(Invocation(path_of(provider), name_of(provider), Context()), expr)
        self.needs_caller = True
        return None

    def _of_item(self, owner: Expr, key: Expr) -> list[Expr]:
        found = []
        for value, wanted in product(self.values(owner), self.values(key)):
            held, index = value.record, wanted.record
            parts: list[int] = []
            if type(held) is not Collection or not self._is_as_written(value):
                pass
            elif held.form == Form.DICT and type(index) is Text and UNKNOWN not in held.keys:
                parts = [part.position for name, part in value.items if self.strings(name) == self.strings(wanted)]
            elif held.form in (Form.TUPLE, Form.LIST) and type(index) is Constant:
                is_plain = all(value.at(part).record.tag != Tag.STARRED for part in held.parts)
                parts = [*held.parts[index.value : index.value + 1]] if is_plain else []
            found.append(value.at(parts[-1] if parts else UNKNOWN))
        return found

    def _is_as_written(self, collection: Expr, reference: Expr | None = None) -> bool:
        """A list or a dictionary may have been changed, unless it is written out in the very place that uses it."""
        found = collection.record
        if self._trust == Trust.SET_UP or type(found) is not Collection or found.form == Form.TUPLE:
            return True
        is_in_place = reference is not None and reference.key == collection.key
        return is_in_place and collection.position not in collection.scope.facts.local_names

    def _of_call(self, call: Expr) -> list[Expr] | None:
        callees = self.callees(call)
        if not callees or any(callee.function.endswith(".__init__") for callee in callees):
            return None
        choices = [[(given.position, value) for value in self.values(given)] for given in call.arguments]
        if 1 < prod(map(len, choices)) <= _MOST_RETURNS:
            # One call for each alternative, so that a branch on an argument goes with the argument's value.
            contexts = (call.context._replace(chosen=call.context.chosen + one) for one in product(*choices))
            callees = [one for context in contexts for one in self.callees(Expr(call.scope, call.position, context))]
        return [result for callee in callees for result in self._results(callee, call)]

    def _results(self, callee: Invocation, caller: Expr) -> list[Expr]:
        scope = caller.scope.view(callee.path)
        body = scope.whole_file.bodies[callee.function]
        returns = body.returns
        is_recursive = any(frame.function == callee.function for frame in call_stack(caller))
        if is_recursive or len(returns) > _MOST_RETURNS or len(body.uses) > self._most_steps:
            return [caller.at(UNKNOWN)]
        found = []
        for position, line in returns:
            result = Expr(scope, position, callee.context)
            truths = [self._is_entered(result, region) for region in self._regions(result, line, callee.function)]
            found += [] if False in truths else [result]
            if all(truths):
                return found
        return [*found, Expr(scope, NONE)]

    def callees(self, call: Expr) -> list[Invocation]:
        """The project's functions that a call runs, or the constructor; none unless that is all it may run."""
        named, found = call.callee, []
        for callee in self.values(named):
            if type(callee.record) is Function:
                frames = (*callee.context.frames, Frame(callee.record.definition, call, None))
                found.append(
                    Invocation(callee.scope.path, callee.record.definition, callee.context._replace(frames=frames))
                )
            elif functions := self._functions(call, callee):
                found += functions
            else:
                return []
        return found

    def _functions(self, call: Expr, callee: Expr) -> list[Invocation]:
        scope, found = callee.scope, []
        if type(callee.record) is not Attribute:
            targets = [(callee, (kind, node)) for kind, node in callee.inferred]
        else:
            targets = [
                (owner, atom)
                for owner in self.values(callee.receiver)
                for holder in owner.inferred
                if self._may_read(owner, holder, callee.name)
                for atom in scope.values_of(scope.attribute(holder, callee.name))
            ]
        for owner, (kind, node) in targets:
            if kind == Is.CLASS:
                found += [invocation_of(method, call, call) for method in scope.member(node, "__init__")[:1]]
            elif kind == Is.FUNCTION and (self._trust == Trust.SET_UP or may_enter(scope, node)):
                self.replaceable.add(short_name(node))
                flags, is_method = scope.header(node).flags, "." in name_of(node)
                is_on_class = any(sort == Is.CLASS for sort, _ in owner.inferred)
                is_bound = is_method and not flags & Flag.STATIC and (flags & Flag.CLASS_METHOD or not is_on_class)
                if owner.record.tag == Tag.SUPER:
                    owner = next((frame.receiver for frame in owner.context.frames if frame.receiver), owner)
                found.append(invocation_of(node, call, owner if is_bound else None))
            else:
                return []
        return found

    def argument(self, call: Expr, place: int | None, *keywords: str) -> Expr | None:
        """What a call passes, also through `*` and `**`; None if it surely passes nothing there."""
        written = call.keywords
        if given := [written[keyword] for keyword in keywords if keyword in written]:
            return given[0]
        for options in double_starred(call):
            for value in self.values(options):
                if not self._is_as_written(value, options):
                    return call.at(UNKNOWN)
                if (passed := self._option(value, keywords)) is not None:
                    return passed
        if place is None:
            return None
        for position, entry in enumerate(self.listed(call.arguments)):
            if entry.is_spread or position == place:
                return call.at(UNKNOWN) if entry.is_spread else entry.expr
        return None

    def _option(self, options: Expr, keywords: tuple[str, ...]) -> Expr | None:
        found, facts = options.record, options.scope.whole_file
        if type(found) is Collection and found.form == Form.DICT and UNKNOWN not in found.keys:
            return next((value for key, value in options.items if text_of(key) in keywords), None)
        if type(found) is Call and options.callee.external == "builtins.dict" and not found.arguments:
            return self.argument(options, None, *keywords)
        if type(found) is not Parameter or not (frame := frame_of(options)):
            self.needs_caller |= type(found) is Parameter
            return options.at(UNKNOWN)
        changes = [SpecialMethod(options.position, "__setitem__"), Attribute(options.position, "setdefault")]
        is_named = any(Text(keyword) in facts.expressions for keyword in keywords)
        if Attribute(options.position, "update") in facts.expressions or (
            is_named and any(change in facts.expressions for change in changes)
        ):
            return options.at(UNKNOWN)
        taken = {options.at(parameter).name for parameter in signature_of(options, frame)}
        return self.argument(frame.call, None, *(keyword for keyword in keywords if keyword not in taken))

    def elements(self, expr: Expr) -> list[Expr]:
        return [entry.expr.at(UNKNOWN) if entry.is_spread else entry.expr for entry in self.entries(expr)]

    def entries(self, expr: Expr) -> list[Entry]:
        """The parts of a list, with those that its own file appends."""
        found: list[Entry] = []
        self._nesting += 1
        for value in self.values(expr):
            match value.record:
                case Collection() if not self._is_as_written(value, expr):
                    found.append(Entry(value, True))
                case Collection(parts, _, Form.TUPLE | Form.LIST):
                    found += self.listed(list(map(value.at, parts)))
                case Collection((part,), _, Form.REPEATED):
                    found += [Entry(one, False) for one in self.rounds(value.at(part))]
                case Operation(left, "+" | "+=", right):
                    found += self.entries(value.at(left)) + self.entries(value.at(right))
                case Parameter(place=place, stars=1) if frame := frame_of(value):
                    found += self.listed(frame.call.arguments)[max(place - (frame.receiver is not None), 0) :]
                case _ if value.position != NONE:
                    found.append(Entry(value, True))
                    self.needs_caller |= type(value.record) is Parameter
            found += self._added_to(value) if value and self._trust == Trust.SET_UP else []
        self._nesting -= 1
        return found

    def listed(self, parts: list[Expr]) -> list[Entry]:
        found = []
        for part in parts:
            match part.record:
                case Derived(owner, Tag.STARRED):
                    found += self.entries(part.at(owner))
                case _:
                    found.append(Entry(part, False))
        return found

    def _added_to(self, listed: Expr) -> list[Entry]:
        found = []
        is_list = type(listed.record) is not Collection or listed.record.form != Form.TUPLE
        for position in listed.scope.once(listed.scope.path, _additions) if is_list else ():
            call = at_its_line(Expr(listed.scope, position, Context(listed.context.frames)))
            if type(call.receiver.record) in (Call, Subscript, Derived) and call.receiver.position != listed.position:
                continue
            is_meant = listed.key in [value.key for value in self.values(call.receiver, through_calls=False)]
            for one in self.rounds(call) if is_meant and not self.is_skipped(call, call.line) else ():
                added = one.argument(_ADDING[call.name])
                found += self.entries(added) if call.name == "extend" else [Entry(added, False)]
        return found

    def rounds(self, expr: Expr) -> list[Expr]:
        """The expression once for each round of the loops whose variables it has, so that its parts stay in step."""
        bound = {position for position, _ in expr.context.chosen}
        if expr.line and not expr.context.aliases:
            expr = Expr(expr.scope, expr.position, expr.context._replace(aliases=assigned_in_loops(expr)))
        parts = [
            part for start in (expr.position, *dict(expr.context.aliases).values()) for part in expr.at(start).walk()
        ]
        loops = [part for part in parts if part.record.tag == Tag.ELEMENT and part.position not in bound]
        if not loops:
            return [expr]
        outermost, context = min(loops, key=lambda loop: loop.position), expr.context
        bindings = [(*context.chosen, (outermost.position, one)) for one in self._sources(outermost, True) or ()]
        rounds = [Expr(expr.scope, expr.position, context._replace(chosen=chosen)) for chosen in bindings]
        return [inner for one in rounds for inner in self.rounds(one)]

    def is_skipped(self, expr: Expr, line: int) -> bool:
        """Whether constants decide against a branch around that line of the expression's file."""
        return any(self._is_entered(expr, region) is False for region in self._regions(expr, line))

    def conditions(self, expr: Expr, line: int) -> list[tuple[Expr, bool]]:
        """The tests around a line that constants do not decide, each with the truth that leads there."""
        branches = [region for region in self._regions(expr, line) if region.kind in (Block.THEN, Block.ELSE)]
        undecided = [region for region in branches if self._is_entered(expr, region) is None]
        return [(expr.at(region.expression), region.kind == Block.THEN) for region in undecided]

    def _regions(self, expr: Expr, line: int, function: str = "") -> list[Region]:
        facts = expr.scope.whole_file
        start = (facts.definitions.get(function) or facts.nested[function]).line if function else 0
        around = [region for region in facts.regions_at(line) if region.statement >= start]
        loop = next((region for region in reversed(around) if region.kind == Block.LOOP), None)
        if loop is None:
            return around
        # What follows `if test: continue` is as good as its `else`.
        above = (one for one in facts.regions if loop.first <= one.statement and one.last < line)
        exits = (one for one in above if one.exits and one.kind == Block.THEN)
        return around + [
            one._replace(kind=Block.ELSE) for one in exits if set(facts.regions_at(one.statement)) <= {one, *around}
        ]

    def _is_entered(self, expr: Expr, region: Region) -> bool | None:
        if region.kind not in (Block.THEN, Block.ELSE):
            return True if region.kind == Block.WITH else None
        truth = self.truth(expr.at(region.expression))
        return None if truth is None else truth == (region.kind == Block.THEN)

    def truth(self, expr: Expr) -> bool | None:
        """None where constants do not decide it."""
        was_deciding, self._is_deciding = self._is_deciding, True
        self._nesting += 1
        truths = set(map(self._truth_of, self.values(expr)))
        self._nesting -= 1
        self._is_deciding = was_deciding
        return truths.pop() if len(truths) == 1 else None

    def _truth_of(self, value: Expr) -> bool | None:
        match value.record:
            case Derived(operand, Tag.NOT):
                return None if (truth := self.truth(value.at(operand))) is None else not truth
            case Operation(left, "==" | "!=" | "is" | "is not" | "in" | "not in" as operator, right):
                others = self.elements(value.at(right)) if operator.endswith("in") else [value.at(right)]
                sides = [self._literal(side) for side in (value.at(left), *others)]
                return (sides[0] in sides[1:]) == (operator in ("==", "is", "in")) if all(sides) else None
        return bool(literal[0]) if (literal := self._literal(value)) else None

    def _literal(self, expr: Expr) -> list[object]:
        """The one value that it surely has, in a list."""
        match self.values(expr):
            case [value] if value.position == NONE or type(value.record) is Constant:
                return [value.record.value if type(value.record) is Constant else None]
            case [value] if len(texts := self.strings(value)) == 1 and GAP not in texts[0]:
                return [texts[0]]
        return []

    def strings(self, expr: Expr, *, only_text: bool = False) -> list[str]:
        """Unless asked for `only_text`, a number counts as `str` spells it."""
        self._nesting += 1
        values = [value for value in self.values(expr) if value.position != NONE]
        is_refused = only_text and any(type(value.record) is Constant for value in values)
        found = list(dict.fromkeys(text for value in values if not is_refused for text in self._strings_of(value)))
        self._nesting -= 1
        return found if 0 < len(found) <= _MOST_STRINGS and max(map(len, found)) <= _LONGEST_STRING else [GAP]

    def _strings_of(self, value: Expr) -> list[str]:
        match value.record:
            case Text(text, ()) | Constant(text):
                return [str(text)]
            case Text(_, parts):
                return self._joined([GAP if self._is_variable_part(part) else part for part in map(value.at, parts)])
            case Operation(left, "+" | "+=", right):
                # With no known text on either side, it may be a sum of numbers.
                sides = [self.strings(value.at(side), only_text=True) for side in (left, right)]
                return _combined(sides)
            case Operation(left, "%", right):
                templates = self.strings(value.at(left), only_text=True)
                return [text for one in templates for text in self._joined(self._percent(one, value.at(right)))]
            case Name("__name__" | "__package__" as name):
                return [value.scope.module_name if name == "__name__" else value.scope.package_name]
            case Attribute(_, "__name__") if functions := self.values(value.receiver):
                return [function_name(function) or GAP for function in functions]
            case Call():
                return self._of_method(value)
        return [GAP]

    def _is_variable_part(self, part: Expr) -> bool:
        """Only a name in capitals is a constant, where no edge allows for its being replaced."""
        name = part.record.name if type(part.record) is Name else "_"
        return self._trust == Trust.FILE and not name.isupper() and name[0] != "_"

    def _of_method(self, call: Expr) -> list[str]:
        name = call.name
        texts = self.strings(call.receiver, only_text=True) if name in (*_STRING_METHODS, "format", "join") else [GAP]
        if texts == [GAP]:
            return texts
        if name == "format":
            return [text for template in texts for text in self._joined(self._fields(template, call))]
        if name == "join":
            is_whole = [type(value.record) for value in self.values(call.argument(0))] == [Collection]
            entries = self.entries(call.argument(0)) if is_whole and len(texts) == 1 else []
            pieces = [piece for entry in entries for piece in (texts[0], GAP if entry.is_spread else entry.expr)]
            return self._joined(pieces[1:]) if entries else [GAP]
        given = [self._literal(argument) for argument in call.arguments]
        if not all(given) or call.keywords:
            return [GAP]
        try:
            return [getattr(text, name)(*[argument for (argument,) in given]) for text in texts]
        except (TypeError, OverflowError):
            return [GAP]

    def _fields(self, template: str, call: Expr) -> list[Expr | str]:
        pieces: list[Expr | str] = []
        try:
            fields = list(Formatter().parse(template))
        except ValueError:
            return [GAP]
        for count, (text, field, specification, conversion) in enumerate(fields):
            pieces.append(text)
            if field is not None:
                place = int(field or count) if not field or field.isdecimal() else None
                given = None if specification or conversion else self.argument(call, place, field)
                pieces.append(given or GAP)
        return pieces

    def _percent(self, template: str, given: Expr) -> list[Expr | str]:
        values = self.values(given)
        held = values[0].record if len(values) == 1 else None
        held = held if held and self._is_as_written(values[0], given) else None
        is_tuple = type(held) is Collection and held.form == Form.TUPLE
        remaining = iter(self.elements(given) if is_tuple else [given])
        first, *rest = _PERCENT_FIELD.split(template)
        pieces: list[Expr | str] = [first]
        for name, conversion, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if conversion == "%":
                pieces += ["%", text]
            else:
                filled = (held and self._option(values[0], (name,))) if name else next(remaining, None)
                pieces += [filled if filled and conversion in "sd" else GAP, text]
        return pieces

    def _joined(self, pieces: list[Expr | str] | list[Expr]) -> list[str]:
        return _combined([[piece] if isinstance(piece, str) else self.strings(piece) for piece in pieces])


def _combined(choices: list[list[str]]) -> list[str]:
    if prod(map(len, choices)) > _MOST_STRINGS:
        choices = [texts if len(texts) == 1 else [GAP] for texts in choices]
    return list(map("".join, product(*choices)))


def _mentioned(scope: Scope) -> set[str]:
    return {scope.last_name(position) for position, _ in scope.whole_file.mentions}


def _additions(scope: Scope) -> list[int]:
    expressions = scope.whole_file.expressions
    calls = ((position, found) for position, found in enumerate(expressions) if type(found) is Call)
    return [position for position, call in calls if scope.last_name(call.callee) in _ADDING]
