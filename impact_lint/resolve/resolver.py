"""Answers the analyses' questions about names, for one state of a project."""

from collections.abc import Callable
from functools import cached_property

from impact_lint.resolve.atoms import Is, Value
from impact_lint.resolve.modules import Modules
from impact_lint.resolve.queries import Queries
from impact_lint.resolve.reads import Reads
from impact_lint.resolve.scope import Extensions, Scopes
from impact_lint.source.layout import Layout, stem_of
from impact_lint.syntax.facts import FileFacts


class Resolver(Modules):
    def __init__(
        self,
        layout: Layout,
        facts: Callable[[str], FileFacts],
        lines: Callable[[str], list[str]],
        load_extensions: Callable[[], Extensions],
    ) -> None:
        super().__init__(layout, facts, lines)
        scopes = Scopes(self, load_extensions)
        self.scope, self.forget = scopes.of, scopes.forget
        self.classes = scopes.classes
        self._queries = Queries(self, self.classes, "", Reads(), "")

    def find(self, dotted: str, *, exactly: bool = False) -> list[str]:
        """The symbols and modules that a dotted name means, through re-exports and inheritance.

        Unless asked `exactly`, an attribute of a function or a variable stands for that function or variable.
        """
        found = self._defined_as(dotted)
        if exactly and found == self._defined_as(dotted.rpartition(".")[0]):
            return []
        nodes = [payload if kind == Is.SYMBOL else self._queries.module_node(payload) for kind, payload in found]
        return [node for node in nodes if node]

    def find_module(self, dotted: str) -> list[str]:
        return self._queries.modules(0, dotted) or self._stems_by_name.get(dotted, [])

    def _defined_as(self, dotted: str) -> Value:
        """A module goes by its name even if only its neighbours can import it."""
        found, names = self._queries.follow(dotted), dotted.split(".")
        for count in range(len(names), 0, -1) if not found else ():
            if stems := self._stems_by_name.get(".".join(names[:count])):
                return self._queries.descend(stems, names[count:])
        return found

    @cached_property
    def _stems_by_name(self) -> dict[str, list[str]]:
        return {name: [stem_of(path)] for path, name in reversed(self.layout.modules.items())}
