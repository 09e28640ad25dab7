"""The files that a whole-project view is about."""

from impact_lint.analysis.targets import Target
from impact_lint.errors import ImpactLintError
from impact_lint.graph.nodes import path_of
from impact_lint.index.index import Index

WHOLE_PROJECT = "."


def files_in(index: Index, target: Target | None) -> list[str]:
    """The source files of the project or the target. Test files count only where the target has no others."""
    layout = index.layout
    if target is None:
        files = sorted(layout.source_files)
    else:
        held = sorted(layout.modules.keys() & set(map(path_of, target.nodes)))
        files = [path for path in held if path not in layout.test_files] or held
    if not files:
        place = target.name if target else index.root
        raise ImpactLintError(f"{place} has no Python source files. Check --root and the `exclude` setting.")
    return files


def scope_name(target: Target | None) -> str:
    return target.path if target else WHOLE_PROJECT
