"""How closely the change of each source file should be reviewed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from impact_lint.analysis.change.changes import ChangeSet
from impact_lint.analysis.change.records import Category, Change
from impact_lint.analysis.change.versions import SymbolVersion
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.surface import is_public
from impact_lint.source.regex import regex
from impact_lint.syntax.metrics import DEEP_NESTING, deeply_nested, identifiers
from impact_lint.syntax.records import Flag, Kind

STANDARD: Final = "standard"
IMPACT_TREE: Final = "impact tree"
DEEP: Final = "deep"
SIGNATURE: Final = "signature"
PUBLIC_TYPE: Final = "public type"
NESTING: Final = "nested conditions"
PERFORMANCE: Final = "performance-critical code"
SECURITY: Final = "security code"

_POINTS = {SIGNATURE: 2, PUBLIC_TYPE: 2, NESTING: 1, PERFORMANCE: 2, SECURITY: 3}
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_TELLING_WORDS = {
    PERFORMANCE: regex(r"cache[sd]?|memoized?|query|queryset|executemany|cursor|sql|prefetch|objects"),
    SECURITY: regex(
        r"o?auth[nz]?|authenticat\w+|authori[sz]\w+|log(in|out)|passwords?|permissions?|credentials?|secrets?|csrf|jwt"
        r"|(en|de|b|s)?crypt(s|ed|ion|o|ography)?|cipher|fernet|hmac|hashlib|validat(e|es|ion|or|ors)|saniti[sz]\w+"
    ),
}
_NOT_A_QUERY = regex(r"query_(string|params?|args)")


@dataclass(frozen=True)
class Factor:
    name: str
    points: int
    symbol: str
    line: int
    evidence: str


@dataclass(frozen=True)
class Complexity:
    path: str
    score: int
    review: str
    factors: list[Factor]


def score_files(found: ChangeSet) -> list[Complexity]:
    """The most complex first. Test files are not scored."""
    symbols = {
        symbol.node: symbol
        for pair in found.versions
        for version in pair
        if version and version.path not in version.index.layout.test_files
        for symbol in version.module.with_members()
    }
    by_path: dict[str, dict[str, Factor]] = {}
    for change in found.meaningful:
        if (symbol := symbols.get(change.node or change.old_node)) and symbol.version.path == change.path:
            factors = by_path.setdefault(change.path, {})
            for name, line, evidence in _factors(change, symbol):
                factors.setdefault(name, Factor(name, _POINTS[name], change.symbol, line, evidence))
    scored = [_score(path, list(factors.values())) for path, factors in by_path.items()]
    return sorted(scored, key=lambda file: (-file.score, file.path))


def _score(path: str, factors: list[Factor]) -> Complexity:
    score = sum(factor.points for factor in factors)
    review = DEEP if score >= 6 else IMPACT_TREE if score >= 3 else STANDARD
    return Complexity(path, score, review, sorted(factors, key=lambda factor: (-factor.points, factor.name)))


def _factors(change: Change, symbol: SymbolVersion) -> Iterator[tuple[str, int, str]]:
    if change.category in (Category.SIGNATURE, Category.RENAMED, Category.REMOVED) and change.kind == Kind.FUNCTION:
        yield SIGNATURE, change.line, change.category
    if _is_type(change, symbol) and is_public(symbol.version.index, symbol.node):
        yield PUBLIC_TYPE, change.line, change.kind
    if change.category in (Category.MOVED, Category.RENAMED) and not change.detail:
        return
    is_whole = change.kind != Kind.CLASS or change.node != change.old_node
    statements = symbol.fingerprint.statements if is_whole else []
    if line := deeply_nested(statements):
        yield NESTING, line, f"{DEEP_NESTING} levels"
    names = [(change.line, symbol.name), *identifiers(statements)]
    for factor, pattern in _TELLING_WORDS.items():
        own = [(change.line, last_part(symbol.version.module.dotted))] if factor == SECURITY else []
        for line, name in (*names, *own):
            if any(pattern.fullmatch(word.lower()) for word in _WORD.findall(_NOT_A_QUERY.sub("", name))):
                yield factor, line, name
                break


def _is_type(change: Change, symbol: SymbolVersion) -> bool:
    """A class as others see it: its bases, its fields and its members' order. A new class has no users yet."""
    if change.kind == Kind.CLASS:
        return change.category != Category.ADDED
    is_member = bool(parent_of(symbol.name))
    is_field = bool(symbol.definition.flags & Flag.FIELD) or change.category != Category.LOGIC
    return change.kind == Kind.VARIABLE and is_member and is_field
