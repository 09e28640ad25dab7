"""Chains that leave the files which git lists are followed, or else named, and then they widen the answer."""

import json
import os

import pytest
from conftest import Repo

APP = {
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\n[project.scripts]\napp = "app.cli:main"\n',
    "app/__init__.py": "",
    "app/cli.py": "def main():\n    return 0\n",
    "app/core.py": "def price():\n    return 1\n\n\ndef unused():\n    return 0\n",
    "tests/test_other.py": "def test_other():\n    assert True\n",
}
GENERATED = "from app.core import price\n\n\ndef call():\n    return price()\n"
THROUGH = "from {} import call\n\n\ndef test_call():\n    assert call()\n\n\ndef test_beside():\n    assert True\n"
EDIT = {"app/core.py": APP["app/core.py"].replace("1", "2")}


def selected(repo):
    answer = repo.project().tests()
    return "all" if answer.selection == "all" else {test.id.rpartition("::")[2] for test in answer.tests}


def problems(repo):
    return [f"{found.path} {found.reason}" for found in repo.project().dead().problems]


def dead(repo):
    return {found.symbol for found in repo.project().dead().dead}


@pytest.mark.parametrize("statement", ["from app.gen import call", "from .gen import call", "from app import call"])
def test_an_own_import_that_does_not_resolve_is_named_and_widens(repo, statement):
    user = f"{statement}\n\n\ndef run():\n    return call()\n\n\ndef quiet():\n    return 0\n"
    tests = "from app.use import quiet, run\n\ndef test_run():\n    run()\n\ndef test_quiet():\n    quiet()\n"
    repo.write(APP | {"app/use.py": user, "tests/test_use.py": tests}).commit().write(EDIT)
    (problem,) = problems(repo)
    assert problem.startswith("app/use.py imports ")
    assert "(line 1), which is not in the project" in problem
    assert selected(repo) == {"test_run"}
    assert "app/use.py:5" in repo.run("impact-lint", "tests", "--why").stdout
    answer = repo.project().dead()
    assert (answer.dead, [found.symbol for found in answer.uncertain]) == ([], ["app.core.price", "app.core.unused"])


@pytest.mark.parametrize(
    "files",
    [
        {"app/use.py": "try:\n    from app.local import X\nexcept ImportError:\n    X = 1\n"},
        {"app/use.py": "import os\nif os.path.exists('app/local.py'):\n    from .local import *\n"},
        {"app/use.py": "from app._version import version\n"},
        {"app/use.py": "from app._fast import go\n", "app/_fast.pyx": ""},
        {"app/use.py": "from app._fast import go\n", "setup.py": "setup(ext_modules=[Extension('app._fast', [])])"},
        {"app/use.py": "from alembic.config import Config\n", "alembic/env.py": "from alembic import op\n"},
        {"app/use.py": "from app import made\n", "app/__init__.py": "globals().update(made=1)\n"},
        {"app/use.py": "from app import __path__, __doc__\n"},
        {"app/use.py": "def check():\n    with pytest.raises(ImportError):\n        import app.legacy\n"},
        {"app/use.py": "import pytest\npytest.importorskip('app.pro')\nfrom app.pro import go\n"},
        {"google/sync.py": "from google.cloud import storage\n"},
        {"airflow/dags/a.py": "import airflow.dags.a\nimport airflow.models\n", "requirements.txt": "apache-airflow\n"},
        {"alembic/__init__.py": "", "alembic/env.py": "from alembic import op\n", "requirements.txt": "alembic\n"},
        {"examples/one.py": "from app.mine import settings\n"},
        {
            "cloud/store/__init__.py": "from cloud.core import retry\n",
            "pyproject.toml": '[project]\nname = "cloud-store"\ndependencies = ["cloud-core"]\n',
        },
    ],
)
def test_what_is_absent_by_design_is_no_problem(repo, files):
    assert problems(repo.write(APP | files)) == []


@pytest.mark.parametrize(
    ("ignored", "module", "files"),
    [
        ("gen/", "app.gen.stubs", {"app/gen/__init__.py": "", "app/gen/stubs.py": GENERATED}),
        ("gen/", "app.gen", {"app/gen/__init__.py": "from .stubs import call\n", "app/gen/stubs.py": GENERATED}),
        ("gen/", "gen.stubs", {"gen/stubs.py": GENERATED}),
        ("stubs.py", "stubs", {"stubs.py": GENERATED}),
        ("stubs.py", "stubs", {"tests/stubs.py": GENERATED}),
    ],
)
def test_an_ignored_module_is_read_while_it_is_imported(repo, ignored, module, files):
    repo.write(APP | {".gitignore": ignored, "tests/test_gen.py": THROUGH.format(module)}).commit()
    assert "app.core.price" not in {found.symbol for found in repo.project().dead().test_only}
    repo.write(files | EDIT)
    assert (selected(repo), problems(repo)) == ({"test_call"}, [])
    assert [change.symbol for change in repo.project().diff().changes] == ["app.core.price"]
    assert "app.core.price" not in dead(repo)
    (repo.root / "tests/test_gen.py").unlink()
    assert "app.core.price" in dead(repo)


def test_an_excluded_module_widens_only_if_it_leads_back(repo):
    files = {"setup.cfg": "[impact-lint]\nexclude = app/gen.py\n", "tests/test_gen.py": THROUGH.format("app.gen")}
    repo.write(APP | files | {"app/gen.py": GENERATED, "app/use.py": "import app.core\n"}).commit().write(EDIT)
    assert (selected(repo), dead(repo)) == ({"test_call"}, {"app.core.unused"})
    assert "which `exclude` leaves out" in problems(repo)[0]
    repo.write({"app/gen.py": "import json\ncall = json.dumps\n"}).commit().write(APP)
    assert (selected(repo), problems(repo)) == (set(), [])


def test_a_linked_folder_is_followed_on_disk_and_in_a_revision(repo):
    repo.write(APP | {"shared/gen.py": GENERATED, "tests/test_gen.py": THROUGH.format("app.linked.gen")})
    (repo.root / "app/linked").symlink_to("../shared")
    assert selected(repo.commit().write(EDIT)) == {"test_call"}
    repo.commit().write({"shared/gen.py": GENERATED.replace("price()", "price() + 1")}).commit()
    assert [test.id for test in repo.project().tests(commit="HEAD").tests] == ["tests/test_gen.py::test_call"]


def test_a_folder_that_is_linked_from_outside_the_project(repo):
    files = APP | {"tests/test_gen.py": THROUGH.format("app.linked.gen")}
    repo.write({f"service/{name}": text for name, text in files.items()} | {"common/gen.py": GENERATED})
    (repo.root / "service/app/linked").symlink_to("../../common")
    repo.commit().write({"service/app/core.py": EDIT["app/core.py"]})
    assert [test["id"] for test in repo.json("tests", "--root", "service")["tests"]] == ["tests/test_gen.py::test_call"]
    repo.commit().write({"common/gen.py": GENERATED + "call = None\n"})
    assert repo.json("tests", "--root", "service")["selection"] == "all"


@pytest.mark.parametrize(
    "edit",
    [
        "sys.path.append(str(Path(__file__).parents[1] / 'vendor'))",
        "ROOT = os.path.dirname(os.path.dirname(__file__))\nsys.path[:0] = [os.path.join(ROOT, 'vendor')]",
        "sys.path += ['vendor']",
        "import site\nsite.addsitedir(os.environ['VENDOR'])",
    ],
)
def test_a_folder_that_another_file_puts_on_the_path(repo, edit):
    conftest = {"tests/conftest.py": f"import os, sys\nfrom pathlib import Path\n{edit}\n"}
    repo.write(APP | {"vendor/made/gen.py": GENERATED, "tests/test_gen.py": THROUGH.format("made.gen")})
    assert repo.project().blast(["app.core.price"]).tests == []
    assert selected(repo.write(conftest).commit().write(EDIT)) == {"test_call"}


def test_an_edit_of_the_path_does_not_take_a_library_for_a_module(repo):
    files = {
        "pyproject.toml": '[project]\nname = "app"\ndependencies = ["redis"]\n',
        "app/__init__.py": "import os, sys\nsys.path.append(os.path.dirname(__file__))\n",
        "app/redis.py": "def connect():\n    return 1\n",
        "app/use.py": "import redis, core\ndef run():\n    return redis.connect(), core.price()\n",
    }
    project = repo.write(APP | files).project()
    assert project.blast(["app.redis.connect"]).consumers == []
    assert [found.symbol for found in project.blast(["app.core.price"]).consumers] == ["app.use.run"]


def test_the_tail_of_an_oversized_file(repo):
    files = {
        "setup.cfg": "[impact-lint]\nmax_file_bytes = 1000\n",
        "app/gen.py": "x = 1\n" * 30_000 + GENERATED,
        "tests/test_gen.py": THROUGH.format("app.gen"),
    }
    repo.write(APP | files).commit().write(EDIT)
    assert "test_call" in selected(repo)
    assert "test_other" not in selected(repo)
    assert "app/gen.py" in {found.path for found in repo.project().blast(["app.core.price"]).consumers}
    assert "app.core.price" not in dead(repo)


RADIUS = """
[importlinter]
root_packages =
    app
contract_types =
    blast_radius: impact_lint.contracts.BlastRadius
[importlinter:contract:core]
name = Core
type = blast_radius
modules = app.core
max_files = 1
"""


@pytest.mark.parametrize("is_partial", [False, True])
def test_a_sparse_checkout_hides_no_consumer(repo, tmp_path, is_partial):
    repo.write(APP | {"setup.cfg": RADIUS, "app/far/__init__.py": "", "app/far/use.py": GENERATED}).commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    options = ["--filter=blob:none"] if is_partial else []
    repo.git("clone", "-q", "--no-checkout", *options, repo.root.as_uri(), str(tmp_path / "sparse"))
    clone = Repo(tmp_path / "sparse")
    clone.git("sparse-checkout", "set", "--no-cone", "/*", "!/app/far/")
    clone.git("checkout", "-q", "main")
    assert not (clone.root / "app/far").exists()
    assert "outside the sparse checkout" in problems(clone)[0]
    assert "app.core.price" not in dead(clone) or not is_partial
    assert clone.json("diff")["changes"] == []
    (finding,) = clone.json("check")["findings"]
    assert finding["rule"] == ("impact-not-checked" if is_partial else "blast-radius-exceeded")
    assert "Core BROKEN" in clone.run("lint-imports").stdout


def notebook(*cells):
    code = [{"cell_type": "code", "outputs": [], "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": ["unused()"]}, *code]}, indent=1)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("bin/nightly", "#!/usr/bin/env -S uv run --script\n" + GENERATED),
        ("deploy/app.wsgi", GENERATED),
        ("app.wsgi", GENERATED),
        ("study.ipynb", notebook("%%bash\nls -l | wc", "!pip list\nfrom app.core import price", "x = await price()")),
    ],
)
def test_python_without_the_suffix_is_read(repo, path, text):
    repo.write(APP | {path: text.encode()}).commit()
    assert (dead(repo), problems(repo)) == ({"app.core.unused"}, [])
    (consumer,) = repo.project().blast(["app.core.price"]).consumers
    assert (consumer.path, "price()" in text.splitlines()[consumer.line - 1]) == (path, True)
    review = repo.write({"app/core.py": "def price(rate):\n    return 1\n"}).project().diff()
    assert [(use.path, use.line) for found in review.breaks for use in found.stale_uses] == [(path, consumer.line)]
    assert (
        repo.commit().write({path: text.replace("price()", "price(2)").encode()}).project().diff().files[0].affects
        == "code"
    )


def test_a_damaged_notebook_is_named(repo):
    assert "cannot be read as a notebook" in problems(repo.write(APP | {"study.ipynb": "{"}))[0]


@pytest.mark.parametrize("folder", ["tests_e2e", "e2e_tests", "app/integration_tests", "test_suite"])
def test_further_folders_hold_test_code(repo, folder):
    files = {f"{folder}/helpers.py": GENERATED, f"{folder}/test_it.py": THROUGH.format("helpers")}
    answer = repo.write(APP | files).project().blast(["app.core.price"])
    assert (answer.consumers, [test.id for test in answer.tests]) == ([], [f"{folder}/test_it.py::test_call"])


def test_a_module_of_tools_for_tests_is_source(repo):
    tools = 'import unittest\nclass AppTestCase(unittest.TestCase):\n    """\n    def test_mine(self): ...\n    """\n'
    project = repo.write(APP | {"app/test.py": tools, "app/testing.py": tools}).project()
    assert project.ask(lambda index: index.layout.test_files) == {"tests/test_other.py"}


@pytest.mark.parametrize("mapping", ['{app = "."}', '{app = "lib"}', '{"app" = "lib", "app.core" = "other"}'])
def test_a_package_that_is_installed_from_another_folder(repo, mapping):
    home = "" if '"."' in mapping else "lib/"
    core = "other/__init__.py" if "other" in mapping else f"{home}core.py"
    repo.write(
        {
            "pyproject.toml": f'[project]\nname = "app"\n[tool.setuptools]\npackage-dir = {mapping}\n',
            f"{home}__init__.py": "from .gen import call\n",
            f"{home}gen.py": GENERATED,
            core: APP["app/core.py"],
            "tests/test_gen.py": THROUGH.format("app"),
        }
    )
    answer = repo.project().blast(["app.core.price"])
    assert [found.symbol for found in answer.consumers] == ["app.gen.call"]
    assert ([test.id for test in answer.tests], answer.problems) == (["tests/test_gen.py::test_call"], [])


def test_a_namespace_at_the_root_may_hold_a_module_of_its_own_name(repo):
    files = {"ns/ns.py": "", "ns/util/__init__.py": GENERATED, "tests/test_gen.py": THROUGH.format("ns.util")}
    assert selected(repo.write(APP | files).commit().write(EDIT)) == {"test_call"}


def test_an_unreadable_file_may_use_anything(repo, monkeypatch):
    def refuse(path, *options, **named):
        if os.fspath(path).endswith("app/locked.py"):
            raise PermissionError(13, "Permission denied")
        return open(path, *options, **named)

    monkeypatch.setattr("impact_lint.source.trees.open", refuse, raising=False)
    repo.write(APP | {"app/locked.py": GENERATED})
    assert (dead(repo), "Permission denied" in problems(repo)[0]) == (set(), True)


def test_an_attribute_that_a_function_lacks_is_no_target(repo):
    done = repo.write(APP).run("impact-lint", "blast", "app.core.price.nonsense")
    assert (done.returncode, "Nothing in" in done.stderr) == (2, True)
