"""The kinds of work that a change involves, each with what shows it."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from impact_lint.analysis.consumers import Consumer
from impact_lint.analysis.evidence import place_of
from impact_lint.analysis.naming import last_part
from impact_lint.analysis.plan.knowledge import library_domains, names, prefixes
from impact_lint.analysis.plan.models import accesses_of, schema_model
from impact_lint.analysis.plan.syntax import last_name, literal, owner_of, short_name, syntax_of
from impact_lint.graph.nodes import name_of, path_of
from impact_lint.index.index import Index
from impact_lint.source.file_kinds import is_template

DOMAINS = ("backend", "frontend", "db", "auth", "integrations")
BACKEND, FRONTEND, DB, AUTH, INTEGRATIONS = DOMAINS
_PAGE_ENDINGS = (".html", ".htm", ".jinja", ".jinja2", ".j2")
_BROWSER_ENDINGS = (*_PAGE_ENDINGS, ".js", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".css", ".scss")
_AUTH_WORD = re.compile(
    r"auth[nz]?|authenticat.*|authori[sz].*|reauth.*|log(in|out)|sign(in|out)|passwords?|permissions?|"
    r"oauth\d?|oidc|jwt|mfa|totp|sso|saml|csrf"
)
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])")
_MIGRATION = re.compile(r"(^|/)(migrations|alembic)/(?!env\.py$|.*__init__\.py$).*\.(py|sql)$")


@dataclass(frozen=True)
class Sign:
    domain: str
    path: str
    line: int
    reason: str


def is_migration(path: str) -> bool:
    """By its place, and by its numbered name, which tells it from the code of a migration tool."""
    return bool(_MIGRATION.search(path)) and ("/versions/" in path or bool(re.search(r"/[^/]*\d[^/]*$", path)))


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
    path, line, subject = path_of(node), place_of(index, node).line, f"`{short_name(index, node)}`"
    yield Sign(BACKEND, path, line, f"{subject} is Python source")
    if model := schema_model(index, node):
        yield Sign(DB, path, line, f"{subject} is " + ("a model" if model == node else "part of a model's schema"))
    for access in accesses_of(index, node):
        yield Sign(DB, path, access.line, f"{subject} {access.access}s `{access.name}`")
    yield from _library_signs(index, node, subject)
    is_guard_list = last_part(name_of(node)) in names("guard_attributes")
    if word := _auth_word(name_of(owner_of(index, node) or node) if is_guard_list else name_of(node)):
        yield Sign(AUTH, path, line, f"{subject} has `{word}` in its name")
    elif word := _auth_word(index.layout.modules[path].partition(".")[2] or path):
        yield Sign(AUTH, path, line, f"{subject} has `{word}` in its module's name")


def _auth_word(name: str) -> str:
    return next((word for word in _WORD.findall(name) if _AUTH_WORD.fullmatch(word.lower())), "")


def _library_signs(index: Index, node: str, subject: str) -> Iterator[Sign]:
    syntax, domains = syntax_of(index, node), library_domains()
    for part in sorted((part for part in syntax.parents if isinstance(part, ast.expr)), key=lambda part: part.lineno):
        if literal(part).endswith(_PAGE_ENDINGS) and literal(part)[:1].isalnum() and " " not in literal(part):
            yield Sign(FRONTEND, syntax.path, part.lineno, f"{subject} renders `{literal(part)}`")
            templates = index.once("templates", lambda: [path for path in index.keys if is_frontend(path)])
            for template in (path for path in templates if path.endswith(f"/{literal(part)}")):
                yield Sign(FRONTEND, template, 1, f"{subject} renders this template")
        elif isinstance(part, ast.Name | ast.Attribute) and not isinstance(syntax.parents[part], ast.Attribute):
            dotted = syntax.qualified(part)
            # `stripe = StripeClient(...)` at module level makes `stripe.charge` a use of that library.
            if holder := syntax.resolve(part.value if isinstance(part, ast.Attribute) else None):
                made = syntax_of(index, holder)
                dotted = made.qualified(made.value.func) if isinstance(made.value, ast.Call) else ""
            domain = next((domains[prefix] for prefix in prefixes(dotted) if prefix in domains), None)
            if domain and not dotted.startswith(f"{index.layout.modules[syntax.path].partition('.')[0]}."):
                yield Sign(domain, syntax.path, part.lineno, f"{subject} uses `{dotted}`")
            elif last_name(part) in ("delay", "apply_async") and syntax.resolve(getattr(part, "value", None)):
                yield Sign(INTEGRATIONS, syntax.path, part.lineno, f"{subject} enqueues a task")
