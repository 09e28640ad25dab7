"""Mutable drafts of a file's records, filled in by whatever reads the file."""

import marshal
import re
from operator import attrgetter
from typing import Any

from impact_lint.syntax.facts import Body
from impact_lint.syntax.model import RECORDS, Attribute, Expression, Imported, Name, Opaque, Tag, Union
from impact_lint.syntax.records import DATA, NOTHING, UNKNOWN, Definition, Import, Kind, Role

PlainFacts = tuple[Any, ...]
"""The fields of `FileFacts`, as the cache holds them."""
is_plain_text = re.compile(r"[^\s|\0\ud800-\udfff]{0,200}").fullmatch
"""Whether a string may be a name, a path or a URL."""
_MOST_ALTERNATIVES = 48
_KIND_RANKS = {Kind.VARIABLE: 1, Kind.FUNCTION: 2, Kind.CLASS: 3}
"""A name that is bound in several ways has the highest kind."""
_NO_SHARING = 2
"""The version of marshal's format that does not look for repeated objects, which numbers are not worth."""
_new = tuple.__new__


class Draft:
    __slots__ = (*Definition._fields, *Body._fields)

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
        self.assigned: tuple[tuple[int, int, bool], ...] = ()
        self.uses: list[int] = []
        self.lines: list[int] = []
        self.calls: list[int] = []
        self.eager: tuple[int, ...] = ()
        self.returns: tuple[tuple[int, int], ...] = ()
        self.signature: tuple[int, ...] = ()
        self.keywords: tuple[tuple[str, int], ...] = ()


_definition_of = attrgetter(*Definition._fields)
_body_of = attrgetter(*Body._fields)


class FactsBuilder:
    # The readers built on this have so many attributes that, without slots, Python's quick ways to them give out.
    __slots__ = (
        "aliases", "asked_of_super", "drafts", "exports", "expressions", "imported", "imports", "local_names",
        "made", "mentions", "module", "nested", "owner", "positions", "regions", "star_imports",
    )  # fmt: skip

    def __init__(self) -> None:
        self.expressions: list[Expression] = [Opaque()] * (DATA + 1)
        self.positions: dict[tuple[Any, ...], int] = {}
        self.made: set[int] = set()
        """The expressions that look like the making of an instance."""
        self.drafts: dict[str, Draft] = {}
        self.nested: dict[str, Draft] = {}
        self.module = self.owner = self.define("", Kind.MODULE, 1)
        self.imports: list[Import] = []
        self.imported: dict[str, tuple[int, ...]] = {}
        self.aliases: dict[str, str] = {}
        """The original of each name that is imported under another."""
        self.star_imports: list[int] = []
        self.exports: tuple[str, ...] | None = None
        self.asked_of_super: dict[str, list[str]] = {}
        self.regions: list[tuple[str, int, int, int, int, bool]] = []
        self.mentions: list[int] = []
        self.local_names: dict[int, str] = {}

    def intern(self, fields: tuple[Any, ...]) -> int:
        """Takes a record, or where speed matters a plain tuple of its fields."""
        position = self.positions.setdefault(fields, count := len(self.expressions))
        if position == count:
            self.expressions.append(_new(RECORDS[fields[-1]], fields))
        return position

    def text(self, string: str, parts: tuple[int, ...] = ()) -> int:
        return self.intern((string, parts, Tag.TEXT))

    def union(self, first: int, second: int) -> int:
        if first == second or second == NOTHING:
            return first
        if first == NOTHING:
            return second
        left, right = self.expressions[first], self.expressions[second]
        merged: tuple[int, ...] = (first, second) if first < second else (second, first)
        if type(left) is Union or type(right) is Union:
            sides = left.parts if type(left) is Union else (first,), right.parts if type(right) is Union else (second,)
            merged = tuple(sorted({*sides[0], *sides[1]}))
        union = self.intern((merged, Tag.UNION)) if len(merged) <= _MOST_ALTERNATIVES else UNKNOWN
        if union and (first in self.made or second in self.made):
            self.made.add(union)
        return union

    def use(self, expression: int, line: int, role: int = Role.VALUE) -> int:
        if expression > DATA:
            owner = self.owner
            owner.uses.append(expression * Role.COUNT + role)
            owner.lines.append(line)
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
        name, alias = entry.name, entry.alias
        if name == "*":
            self.star_imports.append(self.intern(Imported(entry.level, entry.module, "")))
            return "*", UNKNOWN
        if alias and name:
            self.aliases[alias] = name
        module = entry.module if name or alias else entry.module.partition(".")[0]
        return alias or name or module, self.intern((entry.level, module, name, Tag.IMPORTED))

    def bind_global_import(self, name: str, expression: int) -> None:
        earlier = self.imported.get(name, ())
        if name != "*" and expression not in earlier:
            self.imported[name] = (*earlier, expression)

    def finish(self, line_count: int, problem: str = "") -> PlainFacts:
        drafts = self.drafts | self.nested
        details = {
            "nested": list(map(_definition_of, self.nested.values())),
            "regions": self.regions,
            "mentions": self.mentions,
            "local names": self.local_names,
        }
        return (
            list(map(_definition_of, self.drafts.values())),
            list(map(tuple, [*self.expressions[: DATA + 1], *self.positions])),
            list(map(tuple, self.imports)),
            *(self.imported, tuple(self.star_imports), self.exports, line_count, self.asked_of_super, problem),
            marshal.dumps(dict(zip(drafts, map(_body_of, drafts.values()), strict=True)), _NO_SHARING),
            marshal.dumps(details, _NO_SHARING),
        )


def may_edit_import_path(facts: PlainFacts) -> bool:
    """Whether a file reads `sys.path` at all, which is known before it is linked."""
    _, expressions, _, imported, *_ = facts
    if "sys" not in imported or tuple(Name("sys")) not in expressions:
        return "site" in imported
    return tuple(Attribute(expressions.index(tuple(Name("sys"))), "path")) in expressions
