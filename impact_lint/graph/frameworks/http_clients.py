"""The test clients of web frameworks: which routes a test's request may enter."""

from impact_lint.facts.records import HOLE, Op
from impact_lint.graph.frameworks.base import Framework
from impact_lint.graph.frameworks.routing import route_name_hub, url_hubs
from impact_lint.graph.linker import Call, Linker
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, REQUEST, Link
from impact_lint.graph.strings import is_telling

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "open", "websocket_connect")
_VERBS_GIVEN_A_METHOD = ("generic", "request", "stream")
_REVERSERS = ("reverse", "reverse_lazy", "url_for", "url_path_for", "resolve_url")
_CLIENT_CLASSES = ("Client", "AsyncClient", "APIClient", "TestClient", "test_client", "TestApp", "RequestsClient")


def _request(linker: Linker, call: Call) -> None:
    if not linker.is_test:
        return
    url = call.argument(1 if call.name in _VERBS_GIVEN_A_METHOD else 0, "path", "url")
    receiver = _spelling(linker, linker.receiver(call)).lower()
    hubs = _hubs_named(linker, url)
    is_client = (
        "client" in receiver or receiver in ("app", "browser", "c", "ac") or (not receiver and call.name == "post")
    )
    if "factory" in receiver or receiver == "rf" or not (is_client or hubs):
        return
    is_following = any(call.argument(None, keyword) for keyword in ("follow", "follow_redirects"))
    for target in (REQUEST, NAMED_ROUTE, *hubs) if hubs else (REQUEST, ANY_ROUTE):
        linker.add(call.owner, target, line=call.line)
    if is_following:
        linker.add(call.owner, ANY_ROUTE, Link.MAY_RUN, line=call.line)


def _hubs_named(linker: Linker, url: int) -> list[str]:
    """The hubs of the routes that a URL may mean; none unless every alternative is known."""
    found = linker.scope.expressions[url]
    if found[0] == Op.UNION:
        alternatives = [_hubs_named(linker, alternative) for alternative in found[1]]
        return [hub for hubs in alternatives for hub in hubs] if all(alternatives) else []
    if found[0] == Op.CALL and linker.scope.callee_name(found) in _REVERSERS and found[2]:
        name = linker.text(found[2][0]) or HOLE
        last = name.replace(":", ".").rpartition(".")[2]
        return [route_name_hub(name)] if HOLE not in last or is_telling(last) else []
    text = linker.text(url) or ""
    path = text.partition("?")[0]
    is_url = path.startswith(("/", "http://", "https://")) and not path.rstrip("/").endswith(f"/{HOLE}/{HOLE}")
    return url_hubs(text) if is_url and path.strip("/") != HOLE else []


def _spelling(linker: Linker, expression: int) -> str:
    found = linker.scope.expressions[expression]
    while found[0] in (Op.CALL, Op.ENTERED, Op.TYPED):
        found = linker.scope.expressions[found[1]]
    return str(found[-1]) if found[0] in (Op.GLOBAL, Op.ATTRIBUTE, Op.PARAMETER, Op.IMPORT) else ""


def _follows_redirect(linker: Linker, call: Call) -> None:
    """Django's `assertRedirects` fetches the page that it is sent to."""
    if linker.scope.expressions[call.argument(None, "fetch_redirect_response")] != (Op.FLAG, False):
        for target in _hubs_named(linker, call.argument(1, "expected_url")) or [ANY_ROUTE]:
            linker.add(call.owner, target, line=call.line)


def _client(linker: Linker, call: Call) -> None:
    if linker.is_test:
        linker.add(call.owner, CLIENT, line=call.line)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(_REVERSERS, lambda linker, call: None),
        **dict.fromkeys((*_VERBS, *_VERBS_GIVEN_A_METHOD), _request),
        **dict.fromkeys(_CLIENT_CLASSES, _client),
        "assertRedirects": _follows_redirect,
    }
)
