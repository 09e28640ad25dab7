"""Code that others rely on and that no test reaches."""

from collections.abc import Iterator

from impact_lint.rules.findings import Finding, Message
from impact_lint.rules.rule import CheckScope, Rule, finding_at

COVERAGE_GAP = Message("W7802", "coverage-gap", "No test reaches a function that other files use or that is public.")


class CoverageGap(Rule):
    messages = (COVERAGE_GAP,)

    def find(self, scope: CheckScope) -> Iterator[Finding]:
        from impact_lint.analysis.testing import has_tests

        index = scope.index
        if not has_tests(index):
            yield from _lack_of_tests(scope)
            return
        for path in scope.source_files():
            if not index.layout.is_auxiliary(path):
                yield from _gaps(scope, path)


def _gaps(scope: CheckScope, path: str) -> Iterator[Finding]:
    from impact_lint.analysis.consumers import find_consumers
    from impact_lint.analysis.surface import is_public
    from impact_lint.analysis.testing import coverage_gaps
    from impact_lint.analysis.wording import counted
    from impact_lint.graph.nodes import node_of, path_of
    from impact_lint.rules.radii import RadiusQuery
    from impact_lint.syntax.records import Kind

    index = scope.index
    # Only a function has code for a test to run, and `__repr__` is there for debugging.
    definitions = index.outline(path).symbols.values()
    functions = [found.name for found in definitions if found.kind == Kind.FUNCTION]
    for node in coverage_gaps(index, [node_of(path, name) for name in functions if not name.endswith(".__repr__")]):
        files = set(map(path_of, find_consumers(index, [node], 1))) - {path}
        reasons = ["public"] if is_public(index, node) else []
        reasons += [f"used by {counted(len(files), 'other file')}"] if files else []
        if reasons:
            predicate = f"is {' and '.join(reasons)}, but no test reaches it"
            evidence = RadiusQuery(index, 1).evidence([node])
            yield finding_at(index, node, COVERAGE_GAP, predicate, "Add a test that runs it.", evidence)


def _lack_of_tests(scope: CheckScope) -> Iterator[Finding]:
    """One message for the project, at its first definition, where an inline disable can reach it."""
    from impact_lint.analysis.evidence import place_of

    index = scope.index
    firsts = (index.symbols(path)[:1] for path in sorted(index.layout.source_files, key=index.layout.is_auxiliary))
    nodes = next(filter(None, firsts), []) + [node for path in scope.source_files()[:1] for node in index.symbols(path)]
    places = [place_of(index, node) for node in nodes[:2]]
    text = "No tests were found in this project, so all its code is a coverage gap"
    advice = "Add tests, or name their folders in the `tests` setting."
    finding = Finding(COVERAGE_GAP.name, "<project>", "", 1, text, advice)
    yield from scope.locate(finding, [(place.path, place.line) for place in places])
