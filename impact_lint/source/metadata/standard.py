"""The tables of pyproject.toml that belong to no one tool."""

from collections.abc import Mapping
from typing import Any

from impact_lint.source.config_files import table_at
from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.requirements import add_requirements
from impact_lint.source.metadata.values import text, texts


def backend_module(pyproject: Mapping[str, Any]) -> str:
    return text(table_at(pyproject, "build-system").get("build-backend")).partition(":")[0]


def read_standard_tables(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    project, build_system = table_at(pyproject, "project"), table_at(pyproject, "build-system")
    found.describe(project)
    found.add_entry_point_groups(project.get("entry-points"))
    found.add_entry_points("scripts", project.get("scripts"))
    found.add_entry_points("scripts", project.get("gui-scripts"))
    add_requirements(found, project.get("dependencies"))
    add_requirements(found, project.get("optional-dependencies"))
    add_requirements(found, pyproject.get("dependency-groups"))
    add_requirements(found, build_system.get("requires"))
    if stem := backend_module(pyproject).replace(".", "/"):
        for place in texts(build_system.get("backend-path")):
            found.add_tool_files([f"{place or '.'}/{stem}{ending}" for ending in (".py", "/__init__.py")])
