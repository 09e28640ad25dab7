"""The tables of flit, PDM, uv, maturin and scikit-build-core."""

import posixpath
from collections.abc import Mapping
from typing import Any

from impact_lint.source.config_files import table_at
from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.requirements import add_requirements, add_requirements_files, normalized
from impact_lint.source.metadata.standard import backend_module
from impact_lint.source.metadata.values import tables, text, text_pairs, texts


def read_flit(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    flit = table_at(pyproject, "tool", "flit")
    found.add_scripts([f"{place}/bin/*" for place in texts(table_at(flit, "external-data").get("directory"))])
    if metadata := table_at(flit, "metadata"):
        found.describe(metadata | {"name": metadata.get("dist-name") or metadata.get("module")})
        found.add_entry_points("scripts", flit.get("scripts"))
        found.add_entry_point_groups(flit.get("entrypoints"))
        found.add_entry_point_groups(found.files.text(text(metadata.get("entry-points-file"), "entry_points.txt")))
        for key in ("requires", "dev-requires", "requires-extra"):
            add_requirements(found, metadata.get(key))
        add_requirements_files(found, metadata.get("requires-file"))


def read_pdm(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    pdm = table_at(pyproject, "tool", "pdm")
    # Early releases kept the build's options in the tool's own table.
    build = pdm | table_at(pdm, "build")
    found.add_source_folders(build.get("package-dir"))
    default_hook = "pdm_build.py" if backend_module(pyproject).startswith("pdm.") else None
    for script in (build.get("custom-hook", default_hook), build.get("setup-script"), pdm.get("build")):
        found.add_tool_files(script)
    scripts = table_at(build, "wheel-data").get("scripts")
    found.add_scripts([*texts(scripts), *(entry.get("path") for entry in tables(scripts))])
    add_requirements(found, pdm.get("dev-dependencies"))
    version = table_at(pdm, "version")
    calls = [task.get("call") for task in tables(list(table_at(pdm, "scripts").values()))]
    for reference in texts([version.get("getter"), version.get("version_format"), *calls]):
        found.add_build_symbol(reference)
    if version.get("source") == "file":
        found.add_build_symbols_of_file(text(version.get("path")), "__version__")


def read_uv(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    uv = table_at(pyproject, "tool", "uv")
    data = table_at(uv, "build-backend", "data")
    found.add_source_folders(
        [table_at(uv, "build-backend").get("module-root"), data.get("purelib"), data.get("platlib")]
    )
    found.add_scripts([f"{place}/*" for place in texts(data.get("scripts"))])
    add_requirements(found, uv.get("dev-dependencies"))


def read_maturin(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    maturin = table_at(pyproject, "tool", "maturin")
    found.add_source_folders(maturin.get("python-source"))
    if maturin or backend_module(pyproject) == "maturin":
        data = text(maturin.get("data"), f"{text(maturin.get('module-name'), normalized(found.name))}.data")
        found.add_scripts(f"{data}/scripts/*")
        found.add_source_folders(
            [place for kind in ("purelib", "platlib") if found.files.matching(place := f"{data}/{kind}")]
        )


def read_scikit_build(found: Declarations, pyproject: Mapping[str, Any]) -> None:
    packages = table_at(pyproject, "tool", "scikit-build", "wheel").get("packages")
    found.add_source_folders([posixpath.dirname(place.rstrip("/")) for place in texts(packages)])
    for target, place in text_pairs(packages):
        found.add_package(target, place)
