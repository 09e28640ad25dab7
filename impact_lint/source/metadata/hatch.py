"""`[tool.hatch]` and hatch.toml."""

import posixpath
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from impact_lint.errors import ConfigurationError
from impact_lint.source.config_files import parse_config, table_at
from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.requirements import add_requirements, add_requirements_files
from impact_lint.source.metadata.values import tables, text, text_pairs, texts

_DEFAULT_HOOK = "hatch_build.py"


def read_hatch(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    hatch = table_at(pyproject, "tool", "hatch")
    with suppress(ConfigurationError):
        # Each top-level table of hatch.toml replaces its namesake.
        hatch |= parse_config("hatch.toml", found.files.text("hatch.toml").encode())
    build, targets = table_at(hatch, "build"), table_at(hatch, "build", "targets")
    _read_wheel(found, build | table_at(targets, "wheel"))
    builds = [build, *tables(list(targets.values()))]
    hooks = [table_at(owner, "hooks") for owner in (*builds, table_at(hatch, "metadata"))]
    for plugins in (*hooks, targets):
        for custom in tables(plugins.get("custom")):
            found.add_tool_files(custom.get("path", _DEFAULT_HOOK))
    dependents = [entry for owner in (*hooks, table_at(hatch, "envs")) for entry in owner.values()]
    for dependent in tables([*builds, *dependents]):
        add_requirements(found, dependent.get("dependencies"))
        add_requirements(found, dependent.get("extra-dependencies"))
    listed = table_at(hatch, "metadata", "hooks", "requirements_txt")
    for places in (listed.get("files"), *table_at(listed, "optional-dependencies").values()):
        add_requirements_files(found, places)
    _read_version(found, table_at(hatch, "version"))


def _read_wheel(found: Declarations, wheel: Mapping[str, Any]) -> None:
    found.add_source_folders([place.lstrip("/") for place in texts(wheel.get("sources"))])
    rewritten = {place.strip("/"): target for place, target in text_pairs(wheel.get("sources"))}
    for place, target in rewritten.items():
        found.add_package(target, place)
    for package in (place.strip("/") for place in texts(wheel.get("packages"))):
        if not any(f"{package}/".startswith(f"{place}/") for place in rewritten):
            found.add_source_folders(posixpath.dirname(package))
    for place, target in text_pairs(wheel.get("force-include")):
        if not any(posixpath.splitext(path)[1] for path in (place, target)):
            found.add_package(target, place)
    found.add_source_folders(wheel.get("dev-mode-dirs"))
    found.add_scripts(list(table_at(wheel, "shared-scripts")))


def _read_version(found: Declarations, version: Mapping[str, Any]) -> None:
    source, place = version.get("source", "regex"), text(version.get("path"))
    if source == "code":
        found.add_tool_files(place)
    elif source == "regex":
        found.add_build_symbols_of_file(place, "__version__", "VERSION")
