"""Every tool's reader applied to one folder. A table counts whichever backend is named, as backends wrap each other."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from impact_lint.source.metadata import backends, hatch, poetry, setuptools, standard
from impact_lint.source.metadata.declarations import Declarations
from impact_lint.source.metadata.files import Files
from impact_lint.source.metadata.requirements import normalized, read_requirements_files


def read_declarations(
    folder: str,
    pyproject: Mapping[str, Any],
    setup_cfg: Mapping[str, Any],
    setup_py: str,
    read: Callable[[str], bytes],
    sorted_paths: Sequence[str],
) -> Declarations:
    found = Declarations(Files(folder, read, sorted_paths))
    found.add_source_folders([".", "src"])
    setuptools.read_setup_py(found, setup_py)
    setuptools.read_setup_cfg(found, setup_cfg)
    setuptools.read_tool_table(found, pyproject)
    poetry.read_poetry(found, pyproject)
    backends.read_flit(found, pyproject)
    standard.read_standard_tables(found, pyproject)
    hatch.read_hatch(found, pyproject)
    backends.read_pdm(found, pyproject)
    backends.read_uv(found, pyproject)
    backends.read_maturin(found, pyproject)
    backends.read_scikit_build(found, pyproject)
    read_requirements_files(found)
    # An extra may name the distribution itself, to take in its other extras.
    found.requirements.discard(normalized(found.name))
    return found
