"""What the web frameworks share: views, the ways in which a test names a route, and test clients."""

from impact_lint.frameworks.web.clients import FRAMEWORK

__all__ = ["FRAMEWORK"]
