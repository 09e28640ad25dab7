"""Pairs removed symbols with added ones, to detect moves and renames."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from impact_lint.analysis.change.versions import SymbolVersion
from impact_lint.analysis.naming import parent_of
from impact_lint.syntax.records import Kind

_OWN_NAME = object()
_MOST_PAIRS_WEIGHED = 10_000
_SIMILAR_WITH_SAME_NAME = 0.5
_SIMILAR_WITH_NEW_NAME = 0.8
_MIN_TOKENS = 60
"""Two short functions look alike whatever they do."""


def pair_up(removed: Sequence[SymbolVersion], added: Sequence[SymbolVersion]) -> dict[SymbolVersion, SymbolVersion]:
    """The successor of each removed symbol or module that has one, from the surest evidence down."""
    code = cache(code_of)
    pairs: dict[SymbolVersion, SymbolVersion] = {}

    def unpaired() -> tuple[list[SymbolVersion], list[SymbolVersion]]:
        taken = set(pairs.values())
        return [old for old in removed if old not in pairs], [new for new in added if new not in taken]

    def pair_by(key: Callable[[SymbolVersion], object]) -> None:
        olds, news = unpaired()
        rivals = Counter(map(key, olds)) + Counter(map(key, news))
        successors = {key(new): new for new in news}
        pairs.update((old, successors[key(old)]) for old in olds if key(old) in successors and rivals[key(old)] == 2)

    pair_by(lambda symbol: (_label(symbol), code(symbol)))
    pair_by(lambda symbol: (_home(symbol), code(symbol)))
    pair_by(lambda symbol: code(symbol) if len(code(symbol)) >= _MIN_TOKENS else symbol)
    olds, news = unpaired()
    if len(olds) * len(news) <= _MOST_PAIRS_WEIGHED:
        for old, new in _most_similar(olds, news, code):
            if old not in pairs and new not in pairs.values():
                pairs[old] = new
    return pairs


def code_of(symbol: SymbolVersion) -> tuple[object, ...]:
    """The tokens of a symbol and its members, with a placeholder for its own name."""
    tokens: list[object] = [symbol.definition.kind]
    for part in symbol.with_members():
        found = part.fingerprint
        pending: list[object] = [part.name.removeprefix(symbol.name), found.signature, found.decorators, found.body]
        pending += [] if part.name else sorted(part.version.outline.bindings)
        while pending:
            entry = pending.pop()
            if isinstance(entry, list | tuple):
                pending += entry
            else:
                tokens.append(_OWN_NAME if entry == symbol.short_name else entry)
    return tuple(tokens)


def _label(symbol: SymbolVersion) -> str:
    return symbol.short_name or symbol.version.path.rpartition("/")[2]


def _home(symbol: SymbolVersion) -> tuple[str, str]:
    path = symbol.version.path
    return (path, parent_of(symbol.name)) if symbol.name else (path.rpartition("/")[0], "")


def _most_similar(
    olds: Sequence[SymbolVersion], news: Sequence[SymbolVersion], code: Callable[[SymbolVersion], tuple[object, ...]]
) -> list[tuple[SymbolVersion, SymbolVersion]]:
    @cache
    def ngrams(symbol: SymbolVersion) -> Counter[tuple[object, ...]]:
        return Counter(zip(*(code(symbol)[start:] for start in range(4)), strict=False))

    scores = {}
    for old in olds:
        for new in news:
            kind, is_same_name = old.definition.kind, _label(old) == _label(new)
            may_be_renamed = len(code(old)) >= _MIN_TOKENS and (kind == Kind.MODULE or _home(old) == _home(new))
            if kind == new.definition.kind and (is_same_name or may_be_renamed):
                total = ngrams(old).total() + ngrams(new).total()
                score = 2 * (ngrams(old) & ngrams(new)).total() / max(total, 1)
                if score >= (_SIMILAR_WITH_SAME_NAME if is_same_name else _SIMILAR_WITH_NEW_NAME):
                    scores[old, new] = score
    return sorted(scores, key=scores.__getitem__, reverse=True)
