"""What a change can break, by symbol.

Every pytest and flake8 run imports this module, so it loads the engine only on demand.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pylint.lint import PyLinter

    from impact_lint.project import Project

__all__ = ["Project"]


def __getattr__(name: str) -> type[Project]:
    if name == "Project":
        from impact_lint.project import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def register(linter: PyLinter) -> None:
    """pylint calls this for `load-plugins = impact_lint`."""
    from impact_lint.hosts.pylint_plugin import register_checkers

    register_checkers(linter)
