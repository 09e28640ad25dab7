"""What the source imports, an installation has."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
LOADED_BY_HOST = {("flake8_plugin.py", "flake8"), ("pytest_plugin.py", "pytest"), ("pytest_selector.py", "pytest")}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def distribution_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_third_party_import_is_declared_or_is_the_host():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(distribution_name, project["dependencies"]))
    available = {"impact_lint", *sys.stdlib_module_names} | {
        package for package, names in packages_distributions().items() if declared & set(map(distribution_name, names))
    }
    imports = {(path.name, name) for path in ROOT.glob("impact_lint/**/*.py") for name in imported_packages(path)}
    assert {(file, name) for file, name in imports if name not in available} == LOADED_BY_HOST
