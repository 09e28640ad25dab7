"""`[tool.poetry]`."""

import posixpath
from collections.abc import Mapping
from typing import Any

from impact_lint.source.config_files import table_at
from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.files import before_wildcards
from impact_lint.source.metadata.requirements import add_requirements
from impact_lint.source.metadata.values import tables, text


def read_poetry(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    poetry = table_at(pyproject, "tool", "poetry")
    found.describe(poetry)
    for package in tables(poetry.get("packages")):
        _read_package(found, package)
    found.add_entry_point_groups(poetry.get("plugins"))
    for name, script in table_at(poetry, "scripts").items():
        table = script if isinstance(script, Mapping) else {"reference": script}
        if table.get("type") == "file":
            found.add_scripts(table.get("reference"))
        else:
            found.add_entry_points("scripts", {name: table.get("reference") or table.get("callable")})
    found.add_tool_files(table_at(poetry, "build").get("script") or poetry.get("build"))
    groups = [table_at(poetry, "group", name, "dependencies") for name in table_at(poetry, "group")]
    for group in (table_at(poetry, "dependencies"), table_at(poetry, "dev-dependencies"), *groups):
        add_requirements(found, [name for name in group if name != "python"])


def _read_package(found: Declarations, package: Mapping[str, Any]) -> None:
    origin = text(package.get("from")) or "."
    # Even with `to`, an editable install puts this folder on the path.
    found.add_source_folders(origin)
    if target := text(package.get("to")):
        included = before_wildcards(text(package.get("include")))
        included = posixpath.dirname(included) if included.endswith(".py") else included
        found.add_package(f"{target}/{included}", f"{origin}/{included}")
