"""A report as one HTML file that needs no network."""

from impact_lint.report.html.page import render_html

__all__ = ["render_html"]
