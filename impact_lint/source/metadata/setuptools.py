"""Setuptools' options, in its three spellings: setup.py, setup.cfg and `[tool.setuptools]`."""

from collections.abc import Mapping
from typing import Any

from impact_lint.source.config_files import as_list, table_at
from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.requirements import add_requirements, add_requirements_files
from impact_lint.source.metadata.setup_script import SetupScript
from impact_lint.source.metadata.values import lines, tables, text, text_pairs, texts
from impact_lint.source.regex import regex

_REQUIREMENT_OPTIONS = ("install_requires", "setup_requires", "tests_require")
_ENTRY = regex(r"\s*([\w.-]+)\s*=\s*([\w.]+:[\w.]+)")


def read_setup_py(found: Declarations, source: str) -> None:
    if not source:
        return
    found.add_tool_files("setup.py")
    script = SetupScript(source)
    for arguments in script.calls:
        found.describe({key: text(arguments.get(key)) for key in ("name", "version")})
        for package, place in text_pairs(arguments.get("package_dir")):
            found.add_package(package, place)
        found.add_entry_point_groups(arguments.get("entry_points"))
        found.add_scripts(arguments.get("scripts"))
        for option in (*_REQUIREMENT_OPTIONS, "extras_require"):
            add_requirements(found, arguments.get(option))
    # A computed argument is unknown, but the strings that it is made of still look like entry points.
    known = {reference for _, _, reference in found.entry_points}
    for entry in filter(None, map(_ENTRY.match, lines(script.strings))):
        if entry[2] not in known:
            found.add_entry_points("scripts", {entry[1]: entry[2]})


def read_setup_cfg(found: Declarations, setup_cfg: Mapping[str, Any]) -> None:
    metadata = table_at(setup_cfg, "metadata")
    options = {key.replace("-", "_"): value for key, value in table_at(setup_cfg, "options").items()}
    found.describe(metadata)
    for package, place in _assignments(options.get("package_dir")):
        found.add_package(package, place)
    found.add_source_folders(as_list(table_at(setup_cfg, "options.packages.find").get("where")))
    found.add_entry_point_groups(table_at(setup_cfg, "options.entry_points"))
    for place in _directive("file", options.get("entry_points")):
        found.add_entry_point_groups(found.files.text(place))
    found.add_scripts(as_list(options.get("scripts")))
    for listed in (*map(options.get, _REQUIREMENT_OPTIONS), *table_at(setup_cfg, "options.extras_require").values()):
        add_requirements_files(found, _directive("file", listed))
        # On one line, a semicolon parts requirements. On several, it starts a marker.
        add_requirements(found, listed if "\n" in text(listed) else text(listed).split(";"))
    commands = [command for _, command in _assignments(options.get("cmdclass"))]
    for reference in (*commands, *_directive("attr", metadata.get("version"))):
        found.add_build_symbol(reference)
    _read_pbr_sections(found, setup_cfg)


def _read_pbr_sections(found: Declarations, setup_cfg: Mapping[str, Any]) -> None:
    files = table_at(setup_cfg, "files")
    found.add_source_folders(files.get("packages_root"))
    found.add_scripts(as_list(files.get("scripts")))
    found.add_entry_point_groups(table_at(setup_cfg, "entry_points"))


def read_tool_table(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    tool = table_at(pyproject, "tool", "setuptools")
    dynamic = table_at(tool, "dynamic")
    for package, place in text_pairs(tool.get("package-dir")):
        found.add_package(package, place)
    found.add_source_folders(table_at(tool, "packages", "find").get("where"))
    for place in texts(table_at(dynamic, "entry-points").get("file")):
        found.add_entry_point_groups(found.files.text(place))
    found.add_scripts(tool.get("script-files"))
    for listed in tables([dynamic.get("dependencies"), *table_at(dynamic, "optional-dependencies").values()]):
        add_requirements_files(found, listed.get("file"))
    for reference in texts([*table_at(tool, "cmdclass").values(), table_at(dynamic, "version").get("attr")]):
        found.add_build_symbol(reference)


def _assignments(value: object) -> list[tuple[str, str]]:
    entries = (entry.partition("=") for entry in as_list(value))
    return [(key.strip(), assigned.strip()) for key, sign, assigned in entries if sign]


def _directive(name: str, value: object) -> list[str]:
    """The arguments of a value such as `file: a.txt, b.txt`."""
    spelled, _, arguments = text(value).strip().partition(":")
    return as_list(arguments) if spelled == name else []
