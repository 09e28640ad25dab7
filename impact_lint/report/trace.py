"""A call tree as a document and as a picture."""

from collections.abc import Iterator
from itertools import islice, pairwise

from impact_lint.analysis.views.trace import Call, Trace
from impact_lint.analysis.wording import counted
from impact_lint.report.blast import problem_blocks
from impact_lint.report.diagrams import MOST_ARROWS, Arrow, Box, Diagram, Tone
from impact_lint.report.document import Bullets, Code, Document, Item, Paragraph, Strong


def trace_document(trace: Trace) -> Document:
    body: Document
    if trace.to is None:
        body = [Paragraph([Strong(trace_verdict(trace))]), Bullets([call_item(call) for call in trace.calls])]
    elif trace.chain:
        doubt = ", if a name match holds" if any(call.is_possible for call in trace.chain) else ""
        verdict = f"{trace.symbol} reaches {trace.to} in {counted(len(trace.chain) - 1, 'step')}{doubt}"
        body = [Paragraph([Strong(verdict)]), *(Bullets([_step_item(call)]) for call in trace.chain)]
    else:
        caveat = " Calls made by third-party code, or through callbacks given elsewhere, are not followed."
        body = [Paragraph([Strong(f"No chain of calls leads from {trace.symbol} to {trace.to}."), caveat])]
    return [*body, *problem_blocks(trace.problems)]


def trace_verdict(trace: Trace) -> str:
    summary = trace.summary
    reach = f"{counted(summary.symbols, 'project symbol')} in {counted(summary.files, 'file')}"
    notes = [
        (summary.async_calls, f"{summary.async_calls:,} async"),
        (summary.cycles, counted(summary.cycles, "cyclic call")),
        (summary.at_depth_limit, f"{summary.at_depth_limit:,} at the depth limit"),
        (len(summary.third_party_packages), f"third-party: {', '.join(summary.third_party_packages)}"),
    ]
    levels = counted(summary.levels, "level")
    opening = f"{trace.symbol} calls " + (f"{reach} over {levels}" if summary.symbols else "nothing in the project")
    return "; ".join([opening, *(note for number, note in notes if number)])


def call_item(call: Call) -> Item:
    # Long lists are cut, and the project's own calls are the ones to keep.
    ranked = sorted(call.calls, key=lambda each: (each.is_possible, bool(each.package) and not each.is_third_party))
    place = f"{call.path}:{call.line}" if call.path else call.called_at
    return Item(
        [Code(call.symbol), "  " if call.path else "  at ", Code(place), _marks(call)], list(map(call_item, ranked))
    )


def _step_item(call: Call) -> Item:
    lead = ["-> ", Code(call.symbol), "  at "] if call.called_at else [Code(call.symbol), "  "]
    return Item([*lead, Code(call.called_at or f"{call.path}:{call.line}"), _marks(call)])


def _marks(call: Call) -> str:
    marks = {
        "async": call.is_async,
        f"third-party: {call.package}" if call.is_third_party else "standard library": call.package,
        "possible": call.is_possible,
        "cycle": call.is_cycle,
        "expanded elsewhere": call.is_repeat,
        "depth limit": call.at_depth_limit,
    }
    return "".join(f" [{mark}]" for mark, holds in marks.items() if holds)


def trace_diagram(trace: Trace) -> Diagram:
    """An arrow leads to what is called. The standard library is left out."""
    roots = trace.calls if trace.to is None else trace.chain[:1]
    every = _pairs(roots) if trace.to is None else pairwise(trace.chain)
    pairs = list(islice(every, MOST_ARROWS))
    calls = {call.symbol: call for call in reversed([*roots, *(callee for _, callee in pairs)])}
    boxes = [
        Box(symbol, symbol, f"{call.path}:{call.line}" if call.path else f"third-party: {call.package}", _tone(call))
        for symbol, call in reversed(calls.items())
    ]
    if hidden := sum(1 for _ in every):
        boxes.append(Box("", counted(hidden, "more call"), tone="faint"))
    arrows = [
        Arrow(caller.symbol, callee.symbol, "async" if callee.is_async else "", _arrow_tone(callee))
        for caller, callee in pairs
    ]
    return Diagram(boxes or [Box("", "No chain of calls", tone="faint")], arrows)


def _pairs(roots: list[Call]) -> Iterator[tuple[Call, Call]]:
    pending = list(roots)
    for caller in pending:
        callees = [callee for callee in caller.calls if callee.path or callee.is_third_party]
        pending.extend(callees)
        yield from ((caller, callee) for callee in callees)


def _tone(call: Call) -> Tone:
    return "focus" if call.called_at is None else "faint" if call.package else "plain"


def _arrow_tone(callee: Call) -> Tone:
    return "warning" if callee.is_cycle else "faint" if callee.is_possible else "plain"
