"""The test clients of web frameworks: which routes a test's request may enter."""

import re
from collections.abc import Iterator

from impact_lint.frameworks.base import Framework, is_namesake, keep_arguments
from impact_lint.frameworks.routing import ANY_METHOD, REMOUNTED, method_hub, name_hubs, url_hubs
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, REQUEST, Link
from impact_lint.link.linker import Call, Linker
from impact_lint.link.strings import is_telling
from impact_lint.syntax.records import HOLE, UNKNOWN, Op, Use

_METHODS = {
    **{verb: (verb,) for verb in ("get", "post", "put", "patch", "delete")},
    "head": ("head", "get"),
    "websocket_connect": ("websocket",),
}
_GIVEN_A_METHOD = ("generic", "request", "stream")
_SENDERS = frozenset((*_METHODS, *_GIVEN_A_METHOD, "options", "trace", "open"))
_REVERSERS = ("reverse", "reverse_lazy", "url_for", "url_path_for", "resolve_url")
_REVERSING_PACKAGES = ("django", "rest_framework", "flask", "quart", "starlette", "fastapi")
_CLIENT_CLASSES = ("Client", "AsyncClient", "APIClient", "TestClient", "test_client", "TestApp", "RequestsClient")
_CLIENT_NAME = re.compile(r".*client.*|app|browser|a?c|getfixturevalue")
_COMPUTED_URL = re.compile(r"^\*[?/]|^/.*\*")
_URL_NAME = re.compile(r"(.*_)?(url|uri|endpoint|address|link|location)")


def _link_file(linker: Linker) -> None:
    """Whatever is given a URL once is a client throughout the file."""
    if not linker.is_test:
        return
    sent = [(call, _spelling(linker, linker.receiver(call)), _hubs_named(linker, _url(call))) for call in _sent(linker)]
    clients = {receiver for _, receiver, hubs in sent if hubs and receiver}
    _link_unseen_requests(linker, clients)
    for call, receiver, hubs in sent:
        is_client = _is_client(receiver, clients) or call.name == "post"
        is_request = is_client or hubs or _looks_like_url(linker, call)
        if is_request and "factory" not in receiver and receiver != "rf":
            _link_request(linker, call, hubs)


def _link_unseen_requests(linker: Linker, clients: set[str]) -> None:
    """A test case's own client may be handed to other code, and `getattr(client, method)` hides the call."""
    targets: dict[int, list[tuple[str, int]]] = {}
    expressions = linker.scope.expressions
    for position, found in enumerate(expressions):
        if found[0] == Op.ATTRIBUTE and found[2].endswith("client") and expressions[found[1]][0] == Op.SELF:
            targets[position] = [(CLIENT, Link.RUNS)]
        elif found[0] == Op.DYNAMIC and _is_client(_spelling(linker, found[1]), clients):
            targets[position] = [(REQUEST, Link.MAY_RUN), (ANY_ROUTE, Link.MAY_RUN)]
    for definition in linker.facts.definitions.values() if targets else ():
        for use, line in definition.uses.items():
            for target, link in targets.get(use // Use.COUNT, ()):
                linker.add(linker.node(definition), target, link, line=line)


def _is_client(spelling: str, clients: set[str]) -> bool:
    return spelling in clients or bool(_CLIENT_NAME.fullmatch(spelling))


def _sent(linker: Linker) -> Iterator[Call]:
    for definition in linker.facts.definitions.values():
        for expression, line in definition.calls:
            name = linker.scope.callee_name(linker.scope.expressions[expression])
            if name in _SENDERS and expression not in definition.decorators:
                yield linker.call(linker.node(definition), expression, line)


def _url(call: Call) -> int:
    return call.argument(1 if call.name in _GIVEN_A_METHOD else 0, "path", "url")


def _looks_like_url(linker: Linker, call: Call) -> bool:
    """By its name, or as text that is put together around a query or a path."""
    text = linker.text(_url(call)) or ""
    return bool(_COMPUTED_URL.search(text)) or any(map(_URL_NAME.fullmatch, _url_spellings(linker, call)))


def _url_spellings(linker: Linker, call: Call) -> tuple[str, ...]:
    """A helper's parameters are unknown values, so an unknown argument may be any of them."""
    if call.arguments[:1] == (UNKNOWN,):
        return linker.resolver.definition(call.owner).parameters
    return (_spelling(linker, _url(call)),)


def _link_request(linker: Linker, call: Call, hubs: list[str]) -> None:
    methods = [method_hub(method) for method in _METHODS.get(call.name, ())] or [ANY_METHOD]
    for target in (REQUEST, *methods, *([NAMED_ROUTE, *hubs] if hubs else [ANY_ROUTE])):
        linker.add(call.owner, target, line=call.line)
    if not _is_off(linker, call, "follow", "follow_redirects") and {"follow", "follow_redirects"} & set(call.keywords):
        linker.add(call.owner, ANY_ROUTE, Link.MAY_RUN, line=call.line)


def _is_off(linker: Linker, call: Call, *keywords: str) -> bool:
    return linker.scope.expressions[call.argument(None, *keywords)] == (Op.FLAG, False)


def _hubs_named(linker: Linker, url: int) -> list[str]:
    """The hubs of the routes that a URL may mean; none unless every alternative is known."""
    found = linker.scope.expressions[url]
    if found[0] == Op.UNION:
        alternatives = [_hubs_named(linker, alternative) for alternative in found[1]]
        return [hub for hubs in alternatives for hub in hubs] if all(alternatives) else []
    if found[0] == Op.CALL and linker.scope.callee_name(found) in _REVERSERS and found[2]:
        if is_namesake(linker, found[1], _REVERSING_PACKAGES):
            return []
        name = linker.text(found[2][0]) or HOLE
        last = name.replace(":", ".").rpartition(".")[2]
        return name_hubs(name) if HOLE not in last or is_telling(last) else []
    text = linker.text(url) or ""
    return url_hubs(text) if text.startswith(("/", "http://", "https://")) else []


def _spelling(linker: Linker, expression: int) -> str:
    found = linker.scope.expressions[expression]
    while found[0] in (Op.CALL, Op.ENTERED, Op.TYPED):
        found = linker.scope.expressions[found[1]]
    return str(found[-1]).lower() if found[0] in (Op.GLOBAL, Op.ATTRIBUTE, Op.PARAMETER, Op.IMPORT) else ""


def _follow(linker: Linker, call: Call, url: int, link: int) -> None:
    hubs = _hubs_named(linker, url)
    for target in (*hubs, method_hub("get")) if hubs else (ANY_ROUTE,):
        linker.add(call.owner, target, Link.RUNS if hubs else link, line=call.line)


def _assert_redirects(linker: Linker, call: Call) -> None:
    """Django's assertion fetches the page that it is sent to."""
    if not _is_off(linker, call, "fetch_redirect_response"):
        _follow(linker, call, call.argument(1, "expected_url"), Link.RUNS)


def _redirect_response(linker: Linker, call: Call) -> None:
    """Starlette's test client follows a redirect without being asked."""
    _follow(linker, call, call.argument(0, "url"), Link.MAY_RUN)


def _client(linker: Linker, call: Call) -> None:
    if linker.is_test:
        linker.add(call.owner, CLIENT, line=call.line)
        if base := call.argument(None, "base_url"):
            for target in _hubs_named(linker, base) or [REMOUNTED]:
                linker.add(call.owner, target, line=call.line)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys((*_REVERSERS, *sorted(_SENDERS)), keep_arguments),
        **dict.fromkeys(_CLIENT_CLASSES, _client),
        "assertRedirects": _assert_redirects,
        "RedirectResponse": _redirect_response,
    },
    link_file=_link_file,
)
