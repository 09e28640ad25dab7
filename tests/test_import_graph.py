"""The import graph that the index fills is the one that Grimp builds."""

import json
import shutil
from importlib.util import find_spec

import pytest

from impact_lint.index.imports import import_graph

# In a process of its own, as Grimp starts threads after which a fork can hang.
ASK_GRIMP = """
import grimp, json, sys
graphs = [grimp.build_graph(sys.argv[1], cache_dir=None, exclude_type_checking_imports=flag) for flag in (False, True)]
print(json.dumps([{name: sorted(g.find_modules_that_directly_import(name)) for name in g.modules} for g in graphs]))
"""


@pytest.mark.parametrize("package", ["importlinter", "jinja2", "flake8"])
def test_direct_importers_equal_grimps(repo, package):
    (installed,) = find_spec(package).submodule_search_locations
    shutil.copytree(installed, repo.root / package, ignore=shutil.ignore_patterns("__pycache__"))
    expected = json.loads(repo.run("python", "-c", ASK_GRIMP, package).stdout)
    project = repo.project()
    for importers, typing in zip(expected, (True, False), strict=True):
        graph = project.ask(lambda index, typing=typing: import_graph(index, type_checking=typing, implied=False))
        assert {name: sorted(graph.find_modules_that_directly_import(name)) for name in importers} == importers


def test_an_import_implies_the_packages_that_it_runs(repo):
    inside = dict.fromkeys(("a/__init__.py", "a/b/__init__.py", "a/b/c.py"), "")
    graph = repo.write(inside | {"a/d.py": "import a.b.c", "user.py": "import a.b.c"}).project().ask(import_graph)
    assert graph.find_modules_directly_imported_by("user") == {"a", "a.b", "a.b.c"}
    assert graph.find_modules_directly_imported_by("a.d") == {"a.b", "a.b.c"}
