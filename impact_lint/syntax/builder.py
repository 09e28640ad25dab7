"""Mutable drafts of a file's records, filled in by whatever reads the file."""

import re
from operator import attrgetter

from impact_lint.syntax.records import (
    DATA,
    NOTHING,
    UNKNOWN,
    Definition,
    Expression,
    FileFacts,
    Import,
    Kind,
    Op,
    Use,
)

LONGEST_TEXT = 200
_PLAIN_TEXT = re.compile(r"[^\s|\0\ud800-\udfff]*").fullmatch
_MOST_ALTERNATIVES = 16
_KIND_RANKS = {Kind.VARIABLE: 1, Kind.FUNCTION: 2, Kind.CLASS: 3}
"""A name that is bound in several ways has the highest kind."""


class Draft:
    __slots__ = Definition._fields

    def __init__(self, name: str, kind: str, line: int) -> None:
        self.name = name
        self.kind = kind
        self.line = line
        self.spans: tuple[tuple[int, int], ...] = ()
        self.flags = 0
        self.value = NOTHING
        self.bases: tuple[int, ...] = ()
        self.decorators: tuple[int, ...] = ()
        self.parameters: tuple[str, ...] = ()
        self.stores: tuple[int, ...] = ()
        self.branches = 0
        self.uses: dict[int, int] = {}
        self.calls: list[tuple[int, int]] = []
        self.eager: list[int] = []

    def finish(self) -> Definition:
        return tuple.__new__(Definition, _fields_of(self))


_fields_of = attrgetter(*Definition._fields)


class FactsBuilder:
    # The readers built on this have so many attributes that, without slots, Python's quick ways to them give out.
    __slots__ = (
        "aliases", "drafts", "exports", "expressions", "imported", "imports", "made", "module", "owner",
        "positions", "star_imports",
    )  # fmt: skip

    def __init__(self) -> None:
        self.expressions: list[Expression] = [(Op.CONSTANT,)] * (DATA + 1)
        self.positions: dict[Expression, int] = {}
        self.made: set[int] = set()
        """The expressions that look like the making of an instance."""
        self.drafts: dict[str, Draft] = {}
        self.module = self.owner = self.define("", Kind.MODULE, 1)
        self.imports: list[Import] = []
        self.imported: dict[str, tuple[int, ...]] = {}
        self.aliases: dict[str, str] = {}
        """The original of each name that is imported under another."""
        self.star_imports: list[int] = []
        self.exports: tuple[str, ...] | None = None

    def intern(self, expression: Expression) -> int:
        position = self.positions.setdefault(expression, count := len(self.expressions))
        if position == count:
            self.expressions.append(expression)
        return position

    def text(self, string: str) -> int:
        return self.intern((Op.TEXT, string)) if len(string) <= LONGEST_TEXT and _PLAIN_TEXT(string) else DATA

    def union(self, first: int, second: int) -> int:
        if first == second or second == NOTHING:
            return first
        if first == NOTHING:
            return second
        left, right = self.expressions[first], self.expressions[second]
        merged: tuple[int, ...] = (first, second) if first < second else (second, first)
        if left[0] == Op.UNION or right[0] == Op.UNION:
            sides = left[1] if left[0] == Op.UNION else (first,), right[1] if right[0] == Op.UNION else (second,)
            merged = tuple(sorted({*sides[0], *sides[1]}))
        union = self.intern((Op.UNION, merged)) if len(merged) <= _MOST_ALTERNATIVES else UNKNOWN
        if union and (first in self.made or second in self.made):
            self.made.add(union)
        return union

    def use(self, expression: int, line: int, how: int = Use.VALUE) -> int:
        if expression > DATA:
            self.owner.uses.setdefault(expression * Use.COUNT + how, line)
        return expression

    def define(self, name: str, kind: str, line: int) -> Draft:
        draft = self.drafts.get(name)
        if draft is None:
            draft = self.drafts[name] = Draft(name, kind, line)
        elif _KIND_RANKS.get(kind, 0) > _KIND_RANKS.get(draft.kind, 0):
            draft.kind, draft.line, draft.value, draft.flags = kind, line, NOTHING, 0
        return draft

    def bind_import(self, entry: Import) -> tuple[str, int]:
        """Records the import, and gives the name that it binds with what that name then means."""
        self.imports.append(entry)
        _, _, level, module, name, alias, _, _ = entry
        if name == "*":
            self.star_imports.append(self.intern((Op.IMPORT, level, module, "")))
            return "*", UNKNOWN
        if alias and name:
            self.aliases[alias] = name
        module = module if name or alias else module.partition(".")[0]
        return alias or name or module, self.intern((Op.IMPORT, level, module, name))

    def bind_global_import(self, name: str, expression: int) -> None:
        earlier = self.imported.get(name, ())
        if name != "*" and expression not in earlier:
            self.imported[name] = (*earlier, expression)

    def finish(self, line_count: int, problem: str = "") -> FileFacts:
        definitions = {name: draft.finish() for name, draft in self.drafts.items()}
        stars = tuple(self.star_imports)
        return FileFacts(
            definitions, self.expressions, self.imports, self.imported, stars, self.exports, line_count, problem
        )
