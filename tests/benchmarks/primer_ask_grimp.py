"""Writes Grimp's modules and imports by file. In a process of its own, as after Grimp's threads a fork can hang."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import grimp


def file_of(module):
    """None for a namespace, which has no file."""
    top, *inner = module.split(".")
    spec = find_spec(top)
    stems = [Path(folder).resolve().joinpath(*inner) for folder in spec.submodule_search_locations or ()]
    files = [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py"))] or [Path(spec.origin)]
    return next((file.relative_to(Path.cwd()).as_posix() for file in files if file.is_file()), None)


if __name__ == "__main__":
    question = json.loads(sys.argv[1])
    # With this environment's packages in sight, one of them could stand in for the repository's.
    sys.path[:] = [*question["path"], *(folder for folder in sys.path if "site-packages" not in folder)]
    graph = grimp.build_graph(*question["packages"], cache_dir=None)
    files = {module: file for module in graph.modules if (file := file_of(module))}
    imports = [
        (file, files[imported])
        for module, file in files.items()
        for imported in graph.find_modules_directly_imported_by(module) & files.keys()
    ]
    answer = {"modules": {file: module for module, file in files.items()}, "imports": imports}
    Path(sys.argv[2]).write_text(json.dumps(answer), encoding="utf-8")
