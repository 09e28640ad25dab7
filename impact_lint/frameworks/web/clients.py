"""The test clients of web frameworks: which routes a test's request may enter."""

from impact_lint.frameworks.base import is_namesake
from impact_lint.frameworks.web.hubs import ANY_METHOD, REMOUNTED, method_hub, name_hubs, url_hubs
from impact_lint.graph.nodes import ANY_ROUTE, CLIENT, NAMED_ROUTE, REQUEST, Link, replaced_hub
from impact_lint.link.framework import Framework
from impact_lint.link.linker import CallSite, Linker
from impact_lint.link.strings import is_telling
from impact_lint.resolve.evaluator import Evaluator, text_of, with_holes
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.spelling import variable_name
from impact_lint.resolve.trust import Trust
from impact_lint.source.regex import regex
from impact_lint.syntax.builder import is_plain_text
from impact_lint.syntax.model import Attribute, Call, Derived, Dynamic, Parameter, Tag, Typed
from impact_lint.syntax.records import HOLE, NONE, Role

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
_CLIENT_NAME = regex(r".*client.*|app|browser|a?c|getfixturevalue")
_COMPUTED_URL = regex(r"^\*[?/]|^/.*\*")
_URL_NAME = regex(r"(.*_)?(url|uri|endpoint|address|link|location)")


def _note_request(linker: Linker, call: CallSite) -> None:
    if linker.is_test and not linker.is_decorator(call):
        linker.postponed.append(call)


def _link_file(linker: Linker) -> None:
    """Whatever is given a URL once is a client throughout the file."""
    if not linker.is_test:
        return
    sent = [
        (call, _spelling(call.receiver), _hubs_named(_url(call), Evaluator(Trust.FILE))) for call in linker.postponed
    ]
    clients = {receiver for _, receiver, hubs in sent if hubs and receiver}
    _link_unseen_requests(linker, clients)
    for call, receiver, hubs in sent:
        is_client = _is_client(receiver, clients) or call.name == "post"
        if (is_client or hubs or _looks_like_url(_url(call))) and "factory" not in receiver and receiver != "rf":
            _link_request(linker, call, hubs or _evaluated_hubs(linker, call, _url(call)))


def _link_unseen_requests(linker: Linker, clients: set[str]) -> None:
    """A test case's own client may be handed to other code, and `getattr(client, method)` hides the call."""
    targets: dict[int, list[tuple[str, int]]] = {}
    expressions = linker.scope.expressions
    for position, found in enumerate(expressions):
        if type(found) is Attribute and found.name.endswith("client") and expressions[found.owner].tag == Tag.SELF:
            targets[position] = [(CLIENT, Link.RUNS)]
        elif type(found) is Dynamic and _is_client(_spelling(linker.expr(found.owner)), clients):
            targets[position] = [(REQUEST, Link.MAY_RUN), (ANY_ROUTE, Link.MAY_RUN)]
    for name in linker.facts.definitions if targets else ():
        body = linker.facts.bodies[name]
        for use, line in zip(body.uses, body.lines, strict=True):
            if use // Role.COUNT in targets:
                linker.add_all(linker.module + name, targets[use // Role.COUNT], line)


def _is_client(spelling: str, clients: set[str]) -> bool:
    return spelling in clients or bool(_CLIENT_NAME.fullmatch(spelling))


def _url(call: Expr) -> Expr:
    return call.argument(1 if call.name in _GIVEN_A_METHOD else 0, "path", "url")


def _looks_like_url(url: Expr) -> bool:
    """By its name, or as text that is put together around a query or a path."""
    names = (_spelling(url), variable_name(url).lower())
    return bool(_COMPUTED_URL.search(text_of(url) or "")) or any(map(_URL_NAME.fullmatch, names))


def _link_request(linker: Linker, call: CallSite, hubs: list[str]) -> None:
    methods = [method_hub(method) for method in _METHODS.get(call.name, ())] or [ANY_METHOD]
    for target in (REQUEST, *methods, *([NAMED_ROUTE, *hubs] if hubs else [ANY_ROUTE])):
        linker.add(call.owner, target, line=call.line)
    given = call.keywords
    if any(name in given and not given[name].is_false for name in ("follow", "follow_redirects")):
        linker.add(call.owner, ANY_ROUTE, Link.MAY_RUN, line=call.line)


def _evaluated_hubs(linker: Linker, call: CallSite, url: Expr) -> list[str]:
    """Through helpers, fixtures and what `setUp` stores. A test that replaces one of those may enter any route."""
    evaluator = Evaluator(Trust.TESTS, _REVERSERS)
    hubs = _hubs_named(url, evaluator)
    for replaceable in sorted({HOLE, *evaluator.replaceable}) if hubs and evaluator.replaceable else ():
        linker.add(call.owner, ANY_ROUTE, gate=replaced_hub(replaceable), line=call.line)
    return hubs


def _hubs_named(url: Expr, evaluator: Evaluator) -> list[str]:
    """The hubs of the routes that a URL may mean; none unless every alternative is known."""
    alternatives = []
    for value in (value for value in evaluator.values(url) if value.position != NONE):
        if type(value.record) is Call and value.name in _REVERSERS and value.arguments:
            is_own = is_namesake(value.callee, _REVERSING_PACKAGES)
            alternatives += [[] if is_own else _of_name(name) for name in _texts(value.argument(0), evaluator)]
        else:
            urls = _texts(value, evaluator)
            alternatives += [url_hubs(one) if one.startswith(("/", "http://", "https://")) else [] for one in urls]
    return [hub for hubs in alternatives for hub in hubs] if all(alternatives) else []


def _of_name(name: str) -> list[str]:
    last = name.replace(":", ".").rpartition(".")[2]
    return name_hubs(name) if HOLE not in last or is_telling(last) else []


def _texts(expr: Expr, evaluator: Evaluator) -> list[str]:
    texts = [with_holes(text.partition("?")[0]) for text in evaluator.strings(expr, only_text=True)]
    return [text if is_plain_text(text) else HOLE for text in texts]


def _spelling(expr: Expr) -> str:
    match expr.record:
        case Call(inner) | Derived(inner, Tag.ENTERED) | Typed(inner):
            return _spelling(expr.at(inner))
        case Parameter(name=name, annotation=annotation) if annotation and not _CLIENT_NAME.fullmatch(name):
            return _spelling(expr.at(annotation)) or name.lower()
    return expr.name.lower()


def _follow(linker: Linker, call: CallSite, url: Expr, link: int) -> None:
    hubs = _evaluated_hubs(linker, call, url) if linker.is_test else _hubs_named(url, Evaluator(Trust.FILE))
    for target in (*hubs, method_hub("get")) if hubs else (ANY_ROUTE,):
        linker.add(call.owner, target, Link.RUNS if hubs else link, line=call.line)


def _assert_redirects(linker: Linker, call: CallSite) -> None:
    """Django's assertion fetches the page that it is sent to."""
    if not call.argument(None, "fetch_redirect_response").is_false:
        _follow(linker, call, call.argument(1, "expected_url"), Link.RUNS)


def _redirect_response(linker: Linker, call: CallSite) -> None:
    """Starlette's test client follows a redirect without being asked."""
    _follow(linker, call, call.argument(0, "url"), Link.MAY_RUN)


def _client(linker: Linker, call: CallSite) -> None:
    if linker.is_test:
        linker.add(call.owner, CLIENT, line=call.line)
        if base := call.argument(None, "base_url"):
            for target in _hubs_named(base, Evaluator(Trust.FILE)) or [REMOUNTED]:
                linker.add(call.owner, target, line=call.line)


FRAMEWORK = Framework(
    calls={
        **dict.fromkeys(_SENDERS, _note_request),
        **dict.fromkeys(_CLIENT_CLASSES, _client),
        "assertRedirects": _assert_redirects,
        "RedirectResponse": _redirect_response,
    },
    link_file=_link_file,
)
