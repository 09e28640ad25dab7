"""Signals, Django's and Blinker's alike: a receiver runs where its signal is sent."""

from impact_lint.frameworks.base import comes_from
from impact_lint.frameworks.django.hubs import DATABASE, DJANGO, PACKAGES
from impact_lint.graph.nodes import REQUEST, Declares, instances_of
from impact_lint.link.holders import holders_of
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.atoms import Is
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr, declaration
from impact_lint.source.regex import regex
from impact_lint.syntax.records import Kind

_MODEL_SIGNALS = regex(r"(pre|post)_(save|delete|init)|m2m_changed")
_REQUEST_SIGNALS = regex(r"request_(started|finished)|got_request_exception")


def _connect(linker: Linker, call: CallSite, signals: Expr, receivers: list[str]) -> bool:
    if call.owner != receivers[0] and linker.is_test and linker.definition(call.owner).kind == Kind.FUNCTION:
        return False
    sources = []
    for signal in linker.parts(signals):
        sources += holders_of(signal)
        for kind, dotted in linker.scope.denote(signal.position):
            if kind == Is.EXTERNAL and dotted.startswith("django."):
                sources += _senders(linker, dotted.rpartition(".")[2], call.argument(None, "sender"))
    for receiver in receivers if sources else ():
        linker.start_at(receiver)
        for source in sources:
            linker.add(source, receiver, line=call.line)
    return bool(sources)


def _senders(linker: Linker, signal: str, sender: Expr) -> list[str]:
    if _REQUEST_SIGNALS.fullmatch(signal):
        return [REQUEST]
    if not _MODEL_SIGNALS.fullmatch(signal):
        return [DJANGO]
    models = [node for kind, node in sender.inferred if kind == Is.CLASS]
    return list(map(instances_of, models)) or [DATABASE]


def _receiver(linker: Linker, call: CallSite) -> bool:
    for signal in call.argument(0, "signal").entries:
        _note_listener(linker, call, signal, call.owner)
    return _connect(linker, call, call.argument(0, "signal"), [call.owner]) and comes_from(call, PACKAGES)


def _connect_call(linker: Linker, call: CallSite) -> None:
    receivers = call.argument(0, "receiver").symbols
    if receivers and is_signal(call.receiver):
        _note_listener(linker, call, call.receiver, receivers[0])
    if receivers and _connect(linker, call, call.receiver, receivers):
        linker.placed.add(call.owner)


def _note_listener(linker: Linker, call: CallSite, signal: Expr, receiver: str) -> None:
    sender = call.argument(None, "sender")
    sent_by = (text_of(sender) or sender.name).rpartition(".")[2]
    linker.register(
        Declares.LISTENER,
        signal.name,
        receiver,
        linker.expr(call.position).line or call.line,
        sent_by,
        next(iter(signal.symbols), ""),
    )


def is_signal(expr: Expr) -> bool:
    """Tells a signal from a socket or a database, which have `connect` and `send` too."""
    makers = (declaration(expr.scope, node).value.name for node in expr.symbols)
    return "signal" in expr.external or any(maker.lower().endswith("signal") for maker in makers)


def _connect_via(linker: Linker, call: CallSite) -> bool:
    if call.name == "connect_via" or is_signal(call.receiver):
        _note_listener(linker, call, call.receiver, call.owner)
    return False


def _send(linker: Linker, call: CallSite) -> None:
    if is_signal(signal := call.receiver):
        linker.register(Declares.SENDER, signal.name, call.owner, call.line, "", next(iter(signal.symbols), ""))


CALLS = {"connect": _connect_call, **dict.fromkeys(("send", "send_robust", "asend"), _send)}
DECORATORS = {"receiver": _receiver, "connect": _connect_via, "connect_via": _connect_via}
