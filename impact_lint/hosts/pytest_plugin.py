"""pytest loads this on every run, so it declares the options and loads the rest only when they are used."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("impact-lint")
    group.addoption("--impact", action="store_true", help="run only the tests that uncommitted changes affect")
    group.addoption("--impact-base", metavar="REF", help="like --impact, with the branch's commits since REF")
    group.addoption("--impact-why", action="store_true", help="like --impact, and print why each test is selected")


def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    if (options.impact or options.impact_why or options.impact_base is not None) and not options.help:
        from impact_lint.hosts.pytest_selector import Selector

        config.pluginmanager.register(Selector.for_run(config), "impact_lint_selector")
