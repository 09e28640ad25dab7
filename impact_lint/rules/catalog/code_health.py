"""The `code_health` contract: limits on the grade, on coupling and on dead code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from impact_lint.rules import options
from impact_lint.rules.catalog.dead_symbol import dead_findings
from impact_lint.rules.contract import ModulesRule
from impact_lint.rules.findings import CONTRACT_BROKEN, Finding, Step
from impact_lint.rules.options import check
from impact_lint.rules.rule import CheckScope

if TYPE_CHECKING:
    from impact_lint.index.index import Index

_Imports = dict[str, list[str]]
"""For each file, the files at the other end of its imports."""


class CodeHealth(ModulesRule):
    """Some modules keep a health grade, stay loosely coupled, and hold no dead code."""

    messages = (CONTRACT_BROKEN,)

    min_grade = check(options.one_of("ABCDF"))
    max_afferent = check(options.whole_number)
    max_efferent = check(options.whole_number)
    forbid_dead_code = check(options.boolean)

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        paths = scope.among(self.files(scope.index))
        if self.min_grade:
            yield from self._low_grade(scope, self.min_grade)
        if self.max_afferent is not None or self.max_efferent is not None:
            for path in paths:
                yield from self._tight_coupling(scope.index, path)
        if self.forbid_dead_code:
            yield from dead_findings(scope, paths, CONTRACT_BROKEN)

    def unchecked(self, index: Index) -> Iterator[tuple[str, str]]:
        yield from super().unchecked(index)
        if self.forbid_dead_code:
            from impact_lint.analysis.dead import why_undecidable

            if (reason := why_undecidable(index)) and (files := self.files(index)):
                top = min(files, key=lambda path: (files[path].count("."), path))
                yield top, f"is not checked for dead code: {reason}"

    def _low_grade(self, scope: CheckScope, least: str) -> Iterator[Finding]:
        """The grade is of all the modules together, and stands on the topmost of them."""
        files = self.files(scope.index)
        top = min(files, key=lambda path: (files[path].count("."), files[path]))
        if not scope.among([top]):
            return
        from impact_lint.analysis.views.health import GRADES, health_of

        name = ", ".join(pattern.text for pattern in self.patterns())
        health = health_of(scope.index, sorted(files), name)
        if not health.is_at_least(least):
            text = f"{name} has health grade {health.grade} ({health.score:g} of 100), under min_grade = {least}"
            advice = " ".join([*(issue.advice for issue in health.issues[:1]), "`impact-lint health` shows each part."])
            steps = [
                Step(issue.files[0].path, issue.files[0].line, f"{issue.summary} (costs {issue.points:g} points)")
                for issue in health.issues
            ]
            amounts = {"missing points": round(GRADES[least] - health.score, 1)}
            yield Finding(CONTRACT_BROKEN.name, name, top, 1, text, advice, steps, "min_grade", amounts)

    def _tight_coupling(self, index: Index, path: str) -> Iterator[Finding]:
        from impact_lint.analysis.wording import counted

        modules = index.layout.modules
        imports, importers = index.cached(
            f"coupling {self.graph_options}", index.import_shape, lambda: self._imports(index)
        )
        if self.max_afferent is not None and (count := len(importers.get(path, ()))) > self.max_afferent:
            text = f"{modules[path]} is imported by {counted(count, 'module')}, over max_afferent = {self.max_afferent}"
            advice = "Split the module by the groups of modules that import it."
            steps = _import_steps(index, [(importer, path) for importer in importers[path]])
            yield Finding(CONTRACT_BROKEN.name, modules[path], path, 1, text, advice, steps, "afferent", {"Ca": count})
        if self.max_efferent is not None and (count := len(imports.get(path, ()))) > self.max_efferent:
            text = f"{modules[path]} imports {counted(count, 'module')}, over max_efferent = {self.max_efferent}"
            advice = "Split the module by its jobs, so that each part needs fewer others."
            steps = _import_steps(index, [(path, imported) for imported in imports[path]])
            yield Finding(CONTRACT_BROKEN.name, modules[path], path, 1, text, advice, steps, "efferent", {"Ce": count})

    def _imports(self, index: Index) -> tuple[_Imports, _Imports]:
        """Within the root packages: what each file imports, and what imports it."""
        from impact_lint.index.imports import import_graph

        graph = import_graph(index, type_checking=not self.graph_options.excludes_type_checking, implied=False)
        paths = {module: path for path, module in self.root_files(index).items()}
        imports, importers = (
            {
                path: sorted(paths[other] for other in ends(module) - {module} if other in paths)
                for module, path in paths.items()
            }
            for ends in (graph.find_modules_directly_imported_by, graph.find_modules_that_directly_import)
        )
        return imports, importers


def _import_steps(index: Index, pairs: list[tuple[str, str]]) -> Iterator[Step]:
    modules = index.layout.modules
    for importer, imported in pairs:
        line = min((line for path, line, _ in index.links(importer).imports if path == imported), default=1)
        yield Step(importer, line, f"{modules[importer]} imports {modules[imported]}")
