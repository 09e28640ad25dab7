"""pytest and unittest."""

from impact_lint.frameworks.pytest.linking import FRAMEWORK

__all__ = ["FRAMEWORK"]
