"""The kinds of work that a change involves, each with what shows it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.evidence import place_of
from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.code import VOCABULARY, code_of, display_name, owner_of
from impact_lint.analysis.plan.models import accesses_of, schema_model
from impact_lint.graph.nodes import is_member, name_of, path_of
from impact_lint.index.index import Index
from impact_lint.link.vocabulary import prefixes
from impact_lint.resolve.expr import Expr
from impact_lint.source.file_kinds import is_migration, is_template
from impact_lint.source.regex import regex
from impact_lint.syntax.model import Text

DOMAINS = ("backend", "frontend", "db", "auth", "integrations")
BACKEND, FRONTEND, DB, AUTH, INTEGRATIONS = DOMAINS
_PAGE_ENDINGS = (".html", ".htm", ".jinja", ".jinja2", ".j2")
_PAGE = regex(rf"\w[^\s*]*({'|'.join(map(re.escape, _PAGE_ENDINGS))})")
_BROWSER_ENDINGS = (*_PAGE_ENDINGS, ".js", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".css", ".scss")
_AUTH_WORD = regex(
    r"auth[nz]?|authenticat.*|authori[sz].*|reauth.*|log(in|out)|sign(in|out)|passwords?|permissions?|"
    r"oauth\d?|oidc|jwt|mfa|totp|sso|saml|csrf"
)
_LONGEST_CHAIN = 8
_WORD = regex(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])")


@dataclass(frozen=True)
class Sign:
    domain: str
    path: str
    line: int
    reason: str


def is_frontend(path: str) -> bool:
    return is_template(path) or path.endswith(_BROWSER_ENDINGS) or "/static/" in f"/{path}"


def find_signs(
    index: Index, nodes: Collection[str], paths: Collection[str], templates: Collection[Consumer] = ()
) -> list[Sign]:
    """The first sign of each domain in each file, in the order of the nodes. `paths` may have no symbols."""
    first: dict[tuple[str, str], Sign] = {}
    named = (
        Sign(FRONTEND, one.path, one.line, f"a template has the name `{last_part(one.uses)}`") for one in templates
    )
    for sign in (*(sign for node in nodes for sign in signs_of(index, node)), *_file_signs(paths), *named):
        first.setdefault((sign.domain, sign.path), sign)
    return sorted(first.values(), key=lambda sign: DOMAINS.index(sign.domain))


def signs_of(index: Index, node: str) -> list[Sign]:
    return index.once(("signs", node), lambda: list(_symbol_signs(index, node)))


def main_domain(signs: Collection[Sign]) -> str:
    """The one that asks for most care."""
    present = {sign.domain for sign in signs}
    return next((domain for domain in (AUTH, DB, INTEGRATIONS, FRONTEND) if domain in present), BACKEND)


def _file_signs(paths: Collection[str]) -> Iterator[Sign]:
    for path in paths:
        if is_migration(path):
            yield Sign(DB, path, 1, "a migration")
        elif path.endswith(".sql"):
            yield Sign(DB, path, 1, "an SQL file")
        elif is_frontend(path):
            yield Sign(FRONTEND, path, 1, "a template" if is_template(path) else "a file for the browser")
        elif path.endswith(".py"):
            yield Sign(BACKEND, path, 1, "Python source")


def _symbol_signs(index: Index, node: str) -> Iterator[Sign]:
    if not index.symbol(node):
        return
    path, line, subject = path_of(node), place_of(index, node).line, f"`{display_name(index, node)}`"
    yield Sign(BACKEND, path, line, f"{subject} is Python source")
    if model := schema_model(index, node):
        yield Sign(DB, path, line, f"{subject} is " + ("a model" if model == node else "part of a model's schema"))
    for access in accesses_of(index, node):
        yield Sign(DB, path, access.line, f"{subject} {access.access}s `{access.name}`")
    yield from _library_signs(index, node, subject)
    is_guard_list = last_part(name_of(node)) in VOCABULARY.guard_attributes
    if word := _auth_word(name_of(owner_of(index, node) or node) if is_guard_list else name_of(node)):
        yield Sign(AUTH, path, line, f"{subject} has `{word}` in its name")
    elif word := _auth_word(index.layout.modules[path].partition(".")[2] or path):
        yield Sign(AUTH, path, line, f"{subject} has `{word}` in its module's name")


def _auth_word(name: str) -> str:
    return next((word for word in _WORD.findall(name) if _AUTH_WORD.fullmatch(word.lower())), "")


def _library_signs(index: Index, node: str, subject: str) -> Iterator[Sign]:
    code = code_of(index, node)
    for site in sorted(code.sites, key=lambda site: site.line):
        part = code.expr(site.expression)
        if type(found := part.record) is Text and _PAGE.fullmatch(found.value):
            yield Sign(FRONTEND, code.path, site.line, f"{subject} renders `{found.value}`")
            templates = index.once("templates", lambda: [path for path in index.keys if is_frontend(path)])
            for template in (path for path in templates if path.endswith(f"/{found.value}")):
                yield Sign(FRONTEND, template, 1, f"{subject} renders this template")
        elif part.name in VOCABULARY.enqueuers and part.receiver.symbols:
            yield Sign(INTEGRATIONS, code.path, site.line, f"{subject} enqueues a task")
        else:
            dotted = _library_name(index, part)
            for prefix in [prefix for prefix in prefixes(dotted) if prefix in VOCABULARY.domains][:1]:
                yield Sign(VOCABULARY.domains[prefix], code.path, site.line, f"{subject} uses `{dotted}`")


def _library_name(index: Index, part: Expr) -> str:
    """What a chain of attributes and calls starts from."""
    for _ in range(_LONGEST_CHAIN):
        if not part or part.callee.external:
            break
        # `stripe = StripeClient(...)` at module level makes `stripe.charge` a use of that library.
        made = (code_of(index, holder).value for holder in part.receiver.symbols if not is_member(holder))
        if maker := next((value.callee.external for value in made if value.line), ""):
            return maker
        part = part.receiver
    return part.callee.external
