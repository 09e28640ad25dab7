"""`unittest.mock`, and the fixtures `mocker` and `monkeypatch`: what is patched must exist, and does not run."""

from impact_lint.graph.nodes import Link, Reference, binding_hub, replaced_hub
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.atoms import Atom, Is
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.spelling import variable_name
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Attribute, Dynamic, Name, Text
from impact_lint.syntax.records import HOLE, UNKNOWN, Kind, Role

_MOCK_PATCH = regex(r"(unittest\.)?(mock\.)+patch(\.object|\.multiple)?")
_PATCHING_FIXTURE = regex(r"\w*mocker|\w*monkey_?patch\w*")


def _is_patch(call: Expr) -> bool:
    """pytest passes the fixtures by name."""
    if origin := call.callee.external:
        return _MOCK_PATCH.fullmatch(origin) is not None
    holder = call.receiver.receiver if call.receiver.name == "patch" else call.receiver
    return type(holder.record) is not Name and _PATCHING_FIXTURE.fullmatch(variable_name(holder)) is not None


def _patch(linker: Linker, call: CallSite) -> None:
    if not call.arguments or not _is_patch(call):
        return
    references, (target, *rest) = linker.references, call.arguments
    dotted, is_foreign = text_of(target), False
    if dotted is None and rest:
        named, *rest = rest
        name = text_of(named) or HOLE
        linker.claim(call, target, Role.TYPE)
        linker.add(call.owner, replaced_hub(name if name.isidentifier() else HOLE))
        _claim_if_literal(linker, call, named)
        if name.isidentifier():
            found = references.of_attribute(UNKNOWN, Attribute(target.position, name))
            is_foreign = any(_is_called_unseen(linker, holder, name) for holder in target.inferred)
        else:
            found = references.of_dynamic(UNKNOWN, Dynamic(target.position, name))
    elif dotted is None:
        linker.claim(call, target)
        linker.add(call.owner, replaced_hub(HOLE))
        found = list(references.of_use(target.position * Role.COUNT + Role.TYPE))
    else:
        _claim_if_literal(linker, call, target)
        found = references.named_by(dotted)
        linker.add(call.owner, replaced_hub(dotted.rpartition(".")[2]))
        linker.add_all(call.owner, _bindings_on_the_way(linker, dotted), call.line)
    for keyword in call.keywords if call.name == "multiple" else ():
        linker.add(call.owner, replaced_hub(keyword or HOLE))
    patched = [(node, Link.CONSUMES | Link.NAMES | Link.WEAK) for node, link in found if link & Link.CONSUMES]
    linker.add_all(call.owner, patched, call.line)
    for stand_in in (*rest, *call.keywords.values()) if is_foreign else ():
        linker.add_all(call.owner, references.handed_to_library(stand_in.position), call.line)


def _is_called_unseen(linker: Linker, holder: Atom, name: str) -> bool:
    """A stand-in for a library's object, or for what a module made, is called as the original would be."""
    scope, (kind, _) = linker.scope, holder
    symbols = [node for sort, node in scope.attribute(holder, name) if sort == Is.SYMBOL and kind == Is.MODULE]
    return kind in (Is.EXTERNAL, Is.FOREIGN, Is.OPEN) or any(scope.header(one).kind == Kind.VARIABLE for one in symbols)


def _claim_if_literal(linker: Linker, call: CallSite, text: Expr) -> None:
    if type(text.record) is Text:
        linker.claim(call, text)


def _bindings_on_the_way(linker: Linker, target: str) -> list[Reference]:
    """`patch("shop.core.time.sleep")` needs `shop.core` to have the name `time`, whether or not it uses it."""
    names = target.split(".")
    return [
        (binding_hub(stem, names[count]), Link.MAY_RUN)
        for count in range(1, len(names) - 1)
        for stem in linker.scope.modules(0, ".".join(names[:count]))
    ]


FRAMEWORK = Framework(
    calls=dict.fromkeys(("patch", "object", "setattr", "delattr", "multiple", "spy"), _patch), wrappers=("mock.*",)
)
