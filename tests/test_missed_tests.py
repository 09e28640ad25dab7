"""Ways in which a change reaches a test other than by a call."""

import pytest
from conftest import Repo
from test_changes import PACKAGE, PRICE, edit, selected

HEAD = "import glob, os, runpy, shutil, subprocess\nfrom importlib.resources import files\nfrom pathlib import Path\n"
NAMES_IT = "def test_named():\n    open('tests/data/one.json'), open('shop/data/one.json')\n"


def reader(expression, before=""):
    return {"tests/test_read.py": f"{HEAD}{before}\n{NAMES_IT}\ndef test_read(name):\n    assert {expression}\n"}


DATA = "DATA = Path(__file__).resolve().parent / 'data'"


@pytest.mark.parametrize(
    ("expression", "before", "reads"),
    [
        ("(DATA / name).read_text()", DATA, True),
        ("load(DATA)", DATA, True),
        ("DATA.glob('*.json')", DATA, True),
        ("os.listdir(os.path.join(os.path.dirname(__file__), 'data'))", "", True),
        ("glob.glob('tests/**/*.json', recursive=True)", "", True),
        ("load(os.path.dirname(__file__) + '/data')", "", True),
        ("load('data')", "", True),
        ("open(f'tests/data/{name}')", "", True),
        ("(DATA / 'two.json').read_text()", DATA, False),
        ("open(os.path.join(DATA, 'two.json'))", DATA, False),
        ("DATA.glob('*.csv')", DATA, False),
        ("os.listdir(DATA.parent / 'other')", DATA, False),
        ("load(tmp_path / 'data')", "", False),
    ],
)
def test_one_mention_of_a_file_hides_no_other_reader(repo, expression, before, reads):
    project = edit(repo, reader(expression, before) | {"tests/data/one.json": "1"}, {"tests/data/one.json": "2"})
    assert selected(project) == {"test_named", *(["test_read"] if reads else [])}


@pytest.mark.parametrize("expression", ["files('shop.data').iterdir()", "load(files('shop') / 'data')", "load(FOLDER)"])
def test_the_data_of_a_package_is_reached_through_its_folder(repo, expression):
    before = reader(expression, "from shop.paths import FOLDER") | {
        "shop/paths.py": "from pathlib import Path\nROOT = Path(__file__).parents[1]\nFOLDER = ROOT / 'shop/data'\n",
        "shop/data/__init__.py": "",
        "shop/data/one.json": "1",
    }
    assert selected(edit(repo, before, {"shop/data/one.json": "2"})) == {"test_named", "test_read"}


@pytest.mark.parametrize(
    ("expression", "reads"),
    [
        ("(ROOT / 'shop' / 'core.py').read_text()", True),
        ("lint(ROOT / 'shop')", True),
        ("os.walk(ROOT)", True),
        ("name.rglob('*.py')", True),
        ("subprocess.run(['make'], cwd=ROOT)", False),
        ("write(name / 'shop')", False),
    ],
)
def test_python_that_is_read_as_text_has_no_cosmetic_edit(repo, expression, reads):
    before = reader(expression, "ROOT = Path(__file__).parent.parent") | {"shop/core.py": PRICE}
    assert selected(edit(repo, before, {"shop/core.py": PRICE + "# noqa\n"})) == ({"test_read"} if reads else set())


def test_a_folder_that_is_only_put_on_the_path_is_not_read(repo):
    conftest = "import sys\nfrom pathlib import Path\nsys.path.insert(0, str(Path(__file__).parents[1] / 'lib'))\n"
    before = {"tests/conftest.py": conftest, "lib/core.py": PRICE}
    assert selected(edit(repo, before, {"lib/core.py": PRICE + "# why\n"})) == set()


def test_prose_that_a_test_lists_is_read(repo):
    before = reader("Path('docs').rglob('*.md')") | {"docs/use.md": "a"}
    assert selected(edit(repo, before, {"docs/use.md": "b"})) == {"test_read"}


@pytest.mark.parametrize(
    "path",
    ["README.md", "site/.gitignore", "site/.github/ci.yml", "site/x.egg-info/PKG-INFO", "site/node_modules/a.js"],
)
def test_nothing_in_a_test_folder_is_inert(repo, path):
    assert selected(edit(repo, {f"tests/{path}": "a"}, {f"tests/{path}": "b"})) == "all"


def test_a_template_that_nothing_names_may_be_rendered_by_anything(repo):
    before = {"shop/templates/page.html": "{% include 'row.html' %}", "shop/templates/row.html": "a"}
    assert selected(edit(repo, before, {"shop/templates/row.html": "b"})) == "all"


def test_a_mention_in_a_file_that_nothing_reads_does_not_claim_a_file(repo):
    before = {"deploy.yml": "rates: shop/rates.json", "shop/rates.json": "1"}
    assert selected(edit(repo, before, {"shop/rates.json": "2"})) == "all"


@pytest.mark.parametrize("text", ["step: shop.core:price", "step: !!python/name:shop.core.price"])
def test_a_dotted_name_in_a_file_that_is_chosen_at_run_time(repo, text):
    before = reader("importlib.import_module(name)", "import importlib") | {"conf/job.yaml": text}
    assert selected(edit(repo, before | {"shop/core.py": PRICE}, {"shop/core.py": PRICE.replace("2", "3")})) == {
        "test_read"
    }


def test_a_dotted_name_whose_last_part_is_computed(repo):
    before = reader("enqueue('price')", "def enqueue(job):\n    queue.add(f'shop.core.{job}')") | {
        "shop/core.py": PRICE
    }
    assert selected(edit(repo, before, {"shop/core.py": PRICE.replace("2", "3")})) == {"test_read"}


def runs(command):
    return f"import subprocess\n\ndef test_run():\n    subprocess.run(['{command}'])\n"


@pytest.mark.parametrize(("path", "text"), [("bin/go.py", "#!/usr/bin/python\nprint(1)\n"), ("bin/go.sh", "echo")])
def test_a_changed_mode_affects_those_who_run_the_file(repo, path, text):
    repo.write(PACKAGE | {path: text, "tests/test_run.py": runs(path)})
    (repo.root / path).chmod(0o755)
    repo.commit()
    (repo.root / path).chmod(0o644)
    assert selected(repo.project()) == {"test_run"}
    repo.git("config", "core.fileMode", "false")
    assert selected(repo.project()) == set()
    repo.git("config", "core.fileMode", "true")
    assert [test.id for test in repo.commit().project().tests(commit="HEAD").tests] == ["tests/test_run.py::test_run"]


@pytest.mark.parametrize("ignore", ["none", "all"])
def test_an_edit_in_a_submodule(repo, tmp_path, ignore):
    library = Repo(tmp_path / "library").write({"rates.py": "RATE = 1\n"}).commit()
    repo.write(PACKAGE).git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor")
    repo.git("config", "-f", ".gitmodules", "submodule.vendor.ignore", ignore)
    assert selected(repo.commit().project()) == set()
    inner = Repo(repo.root / "vendor").write({"rates.py": "RATE = 2\n"})
    assert selected(repo.project()) == "all"
    inner.commit()
    assert selected(repo.project()) == "all"
    repo.git("update-index", "vendor")
    assert repo.project().tests(staged=True).selection == "all"
    assert repo.commit().project().tests(commit="HEAD").selection == "all"


@pytest.mark.parametrize(
    ("changed", "expected"),
    [("schemas/order.json", "these"), ("cases/one.csv", "these"), ("lib/common/money.py", "all"), ("web/a.ts", "none")],
)
def test_a_file_outside_the_project_that_its_code_names(repo, changed, expected):
    test = """
        from pathlib import Path
        from common.money import round_up
        TOP = Path(__file__).parents[2]
        def test_read():
            assert (TOP / "schemas" / "order.json").read_text() and list((TOP / "cases").iterdir())
    """
    files = {f"api/{name}": text for name, text in (PACKAGE | {"tests/test_read.py": test}).items()}
    repo.write(files | {"lib/common/__init__.py": "", changed: "1"}).commit().write({changed: "2"})
    for comparison in ([], ["--commit", "HEAD"]):
        answer = repo.json("tests", "--root", "api", *comparison)
        assert answer["selection"] == expected
        assert expected != "these" or [test["id"] for test in answer["tests"]] == ["tests/test_read.py::test_read"]
        repo.commit()


@pytest.mark.parametrize("broken", ["def f(:\n", "def f(a, a): ...\n", "return 1\n", "def f():\n    nonlocal x\n"])
def test_diff_fails_on_a_file_that_python_refuses(repo, broken):
    edit(repo, {}, {"shop/other.py": PACKAGE["shop/other.py"] + broken})
    done = repo.run("impact-lint", "diff")
    assert (done.returncode, "Python refuses shop/other.py" in done.stderr) == (1, True)
    assert [found["path"] for found in repo.json("diff")["broken_files"]] == ["shop/other.py"]
    assert selected(repo.project()) == {"test_other"}


def test_a_sample_may_be_broken(repo):
    edit(repo, reader("open('tests/samples/bad.py')"), {"tests/samples/bad.py": "def f(:\n"})
    assert (repo.run("impact-lint", "diff").returncode, selected(repo.project())) == (0, {"test_read"})


SHAPE_TESTS = "from shop.shapes import Box\n\ndef test_first():\n    pass\n\ndef test_box():\n    assert Box()\n"
ABSTRACT = (
    "import abc\nclass Base(abc.ABC):\n    @abc.abstractmethod\n    def area(self): ...\nclass Box(Base):\n    x = 1\n"
)
AREA = "    def area(self):\n        return 1\n"
COUNTED = (
    "class Base:\n    def __init_subclass__(cls):\n        cls.size = len(cls.__dict__)\nclass Box(Base):\n    x = 1\n"
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ABSTRACT + AREA, ABSTRACT),
        (ABSTRACT.replace("    @abc.abstractmethod\n", ""), ABSTRACT),
        (COUNTED, COUNTED + AREA),
    ],
)
def test_a_method_that_shapes_its_class_without_being_called(repo, before, after):
    project = edit(repo, {"shop/shapes.py": before, "tests/test_shapes.py": SHAPE_TESTS}, {"shop/shapes.py": after})
    assert "test_box" in selected(project)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("import shop.a\nimport shop.b\n", "import shop.b\nimport shop.a\n", set()),
        ("import shop.one\nimport shop.via\n", "import shop.via\nimport shop.one\n", {"test_core"}),
        (
            "import os\nos.environ['A'] = '1'\nimport shop.a\n",
            "import os\nimport shop.a\nos.environ['A'] = '1'\n",
            {"test_core"},
        ),
    ],
)
def test_the_order_of_imports_matters_where_they_act(repo, before, after, expected):
    registers = "from shop.a import register\n@register\ndef step(): ...\n"
    files = {
        "shop/a.py": "STEPS = []\ndef register(step):\n    STEPS.append(step)\n",
        "shop/b.py": PRICE,
        "shop/one.py": registers,
        "shop/two.py": registers,
        "shop/via.py": "import shop.two\n",
        "tests/test_core.py": "import shop.core\n\ndef test_core():\n    pass\n",
    }
    assert selected(edit(repo, files | {"shop/core.py": before}, {"shop/core.py": after})) == expected


@pytest.mark.parametrize(
    ("boot", "read"),
    [
        ("READY = conf.set_rate(2)", "conf.RATE"),
        ("def load():\n    conf.set_rate(2)\nREADY = load()", "conf.RATE"),
        ("def load():\n    conf.SETTINGS.update_rate(2)\nREADY = load()", "conf.SETTINGS.rate"),
        ("def load():\n    os.environ['RATE'] = '2'\nREADY = load()", "os.environ['RATE']"),
    ],
)
def test_state_that_an_import_leaves(repo, boot, read):
    before = {
        "shop/conf.py": "RATE = 1\ndef set_rate(rate):\n    global RATE\n    RATE = rate\n"
        "class Settings:\n    def update_rate(self, rate):\n        self.rate = rate\nSETTINGS = Settings()\n",
        "shop/boot.py": f"import os\nfrom shop import conf\n{boot}\n",
        "tests/test_rate.py": f"import os\nfrom shop import boot, conf\ndef test_a(): ...\ndef test_rate(): {read}",
    }
    found = selected(edit(repo, before, {"shop/boot.py": before["shop/boot.py"].replace("2", "3")}))
    assert ("test_rate" in found, "test_other" in found) == (True, False)


@pytest.mark.parametrize(
    ("scope", "state", "expected"),
    [
        ("module", "shared", {"test_a", "test_b"}),
        ("function", "shared", {"test_a"}),
        ("function", "STATE", {"test_a", "test_b"}),
    ],
)
def test_state_that_an_earlier_test_leaves(repo, scope, state, expected):
    tests = f"""
        import pytest
        from shop.core import price
        STATE = {{}}
        @pytest.fixture(scope="{scope}")
        def shared():
            return {{}}
        def test_a(shared):
            {state}["price"] = price(1)
        def test_b(shared):
            assert {state}["price"] == 2
        def test_c():
            pass
    """
    project = edit(
        repo, {"shop/core.py": PRICE, "tests/test_flow.py": tests}, {"shop/core.py": PRICE.replace("2", "3")}
    )
    assert selected(project) == expected
    project = repo.commit().write({"tests/test_flow.py": tests.replace("== 2", "== 3")}).project()
    assert ("test_a" in selected(project)) == ("test_b" in expected)


def test_a_request_whose_url_is_put_together_enters_every_route(repo):
    before = {
        "shop/core.py": PRICE + "def tax(request): ...\n",
        "shop/urls.py": "from django.urls import path\nfrom shop.core import *\n"
        "urlpatterns = [path('a/', price), path('b/', tax)]",
        "tests/test_web.py": "def test_web(client, visitor, url):\n    client.get('/b/')\n"
        "    visitor.get(url + '?page=2')\n",
    }
    assert selected(edit(repo, before, {"shop/core.py": before["shop/core.py"].replace("2", "3")})) == {"test_web"}


@pytest.mark.parametrize(
    ("hooks", "expected"),
    [
        ("from wagtail import hooks\n@hooks.register('menu')\ndef menu():\n    return 2\n", {"test_page"}),
        ("from cms.pool import register_app\ndef menu():\n    return 2\nregister_app(menu)\n", {"test_page"}),
        ("def menu():\n    return 2\n", set()),
    ],
)
def test_a_module_that_a_library_finds_in_every_django_app(repo, hooks, expected):
    test = "from django.test import TestCase\nclass TestPage(TestCase):\n    def test_page(self): ...\n"
    before = {"shop/models.py": "", "shop/site_hooks.py": hooks, "tests/test_page.py": test}
    assert selected(edit(repo, before, {"shop/site_hooks.py": hooks.replace("2", "3")})) == expected


@pytest.mark.parametrize("target", ["shop.core.time.sleep", "shop.core.other.other"])
def test_an_unused_import_that_a_patch_goes_through(repo, target):
    test = f"from unittest.mock import patch\ndef test_patch():\n    with patch('{target}'): ...\n"
    before = {"shop/core.py": "import time\nfrom shop import other\n" + PRICE, "tests/test_patch.py": test}
    assert selected(edit(repo, before, {"shop/core.py": PRICE})) == {"test_patch"}


CALLS_PRICE = "from {} import price\ndef test_price():\n    price(1)\n"
ON_PATH = "import sys\nsys.path.insert(0, 'jobs/{}')\n"


@pytest.mark.parametrize(
    ("changed", "files"),
    [
        (
            "b/src/app/core.py",
            {f"{member}/pyproject.toml": f"[project]\nname = '{member}'\n" for member in "ab"}
            | {f"{member}/src/app/__init__.py": "" for member in "ab"}
            | {"a/src/app/core.py": PRICE, "tests/test_price.py": CALLS_PRICE.format("app.core")},
        ),
        (
            "jobs/b/handler.py",
            {"jobs/a/handler.py": PRICE, "tests/test_a.py": ON_PATH.format("a")}
            | {"tests/test_price.py": ON_PATH.format("b") + CALLS_PRICE.format("handler")},
        ),
        ("flat/pricing.py", {"tests/test_price.py": CALLS_PRICE.format("pricing")}),
    ],
)
def test_an_import_whose_folder_only_a_run_would_show(repo, changed, files):
    assert selected(edit(repo, files | {changed: PRICE}, {changed: PRICE.replace("2", "3")})) == {"test_price"}


@pytest.mark.parametrize(
    "tests",
    [
        "@pytest.fixture(scope='module')\ndef db(): ...\n"
        "def test_a(db):\n    price(db)\ndef test_b(db):\n    assert db\n",
        "class TestFlow:\n    @classmethod\n    def setup_class(cls):\n        cls.seen = []\n"
        "    def test_a(self):\n        self.seen.append(price(1))\n    def test_b(self):\n        assert self.seen\n",
    ],
)
def test_further_state_that_tests_share(repo, tests):
    before = {"shop/core.py": PRICE, "tests/test_flow.py": f"import pytest\nfrom shop.core import price\n{tests}"}
    assert selected(edit(repo, before, {"shop/core.py": PRICE.replace("2", "3")})) == {"test_a", "test_b"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\n"}, "use.rst"),
        ({"tests/test_docs.py": "import doctest\ndef test_docs():\n    doctest.testfile('../use.rst')\n"}, "test_docs"),
    ],
)
def test_a_text_file_of_doctests_may_run_anything(repo, files, expected):
    before = files | {"shop/core.py": PRICE, "use.rst": ">>> from shop.core import price\n"}
    assert selected(edit(repo, before, {"shop/core.py": PRICE.replace("2", "3")})) == {expected}


def test_a_docstring_that_makes_the_compiler_warn(repo):
    project = edit(repo, {}, {"shop/other.py": '"""Matches \\d."""\n' + PACKAGE["shop/other.py"]})
    assert selected(project) == {"test_other"}


@pytest.mark.parametrize(
    "expression",
    [
        "name.with_suffix('.json').read_text()",
        "Path(__file__).parent.joinpath('data/one').with_suffix('.json').read_text()",
        "open(name.replace('.in', '.json'))",
    ],
)
def test_a_path_with_another_suffix(repo, expression):
    project = edit(repo, reader(expression) | {"tests/data/one.json": "1"}, {"tests/data/one.json": "2"})
    assert selected(project) == {"test_named", "test_read"}


@pytest.mark.parametrize("subject", ["core", "core.price"])
def test_source_that_is_read_by_inspect(repo, subject):
    before = reader(f"inspect.getsource({subject})", "import inspect\nfrom shop import core") | {"shop/core.py": PRICE}
    assert selected(edit(repo, before, {"shop/core.py": PRICE + "    # noqa\n"})) == {"test_read"}


def test_a_class_that_pytests_settings_name(repo):
    before = {
        "pytest.ini": "[pytest]\nfilterwarnings = error::shop.core.Old\n",
        "shop/core.py": "class Old(Warning): ...\n",
    }
    assert selected(edit(repo, before, {"shop/core.py": "class New(Warning): ...\n"})) == "all"


@pytest.mark.parametrize("path", ["templates/{{cookiecutter.name}}/main.py", "docs/snippets/a.py"])
def test_a_template_or_a_snippet_need_not_compile(repo, path):
    edit(repo, {}, {path: "await {{ name }}\n"})
    assert repo.run("impact-lint", "diff").returncode == 0
