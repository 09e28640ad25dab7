"""How changed symbols are classed, and which tests each kind of edit selects."""

import pytest

PACKAGE = {
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "shop"\nversion = "1.0"\n',
    "shop/__init__.py": "",
    "shop/other.py": "def other():\n    return 0\n",
    "tests/test_other.py": "from shop.other import other\n\ndef test_other():\n    assert other() == 0\n",
}
PRICE = "def price(amount):\n    return amount * 2\n"
TAX = "def tax(amount):\n    return amount / 5\n"
CORE_TESTS = """
from shop import core

def test_price():
    assert core.price(1)

def test_tax():
    assert core.tax(1)
"""


def edit(repo, before, after):
    repo.write(PACKAGE | before).commit()
    for name in [name for name, content in after.items() if content is None]:
        (repo.root / name).unlink()
    return repo.write({name: content for name, content in after.items() if content is not None}).project()


def classes(project):
    return {change.symbol: change.category for change in project.diff().changes}


def selected(project):
    selection = project.tests()
    return "all" if selection.selection == "all" else {test.id.rpartition("::")[2] for test in selection.tests}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (PRICE, PRICE.replace("2", "3"), {"price": "logic"}),
        (PRICE, PRICE.replace("2", "2.0"), {"price": "logic"}),
        (PRICE, PRICE.replace("(amount)", "(amount, rate=1)"), {"price": "signature"}),
        (PRICE, PRICE.replace("return", "yield"), {"price": "signature"}),
        (PRICE, PRICE.replace("price", "cost"), {"cost": "renamed"}),
        (PRICE, TAX, {"price": "removed", "tax": "added"}),
        (PRICE, 'def price(amount):\n    """Twice."""\n    return (amount*2)  # why\n', {"price": "cosmetic"}),
        (PRICE, PRICE.replace("\n", "\r\n"), {"": "cosmetic"}),
        (PRICE + TAX, TAX + PRICE, {"": "cosmetic"}),
        ("import os\nimport re\n", "import re\nimport os\n", {"": "cosmetic"}),
        ("LIMIT = 1\n", "LIMIT = True\n", {"LIMIT": "logic"}),
        ("A = 1\nB = A\nA = 2\n", "A = 1\nA = 2\nB = A\n", {"B": "logic"}),
        ("class A:\n    x: int\n    y: int\n", "class A:\n    y: int\n    x: int\n", {"A": "signature"}),
        ("class A:\n    x = 1\n", "class A(dict):\n    x = 1\n", {"A": "signature"}),
        (
            "class A:\n    def f(self):\n        return 1\n",
            "class B:\n    def f(self):\n        return 1\n",
            {"B": "renamed"},
        ),
        (
            "from math import floor as f\ndef g():\n    f(1)\n",
            "from math import ceil as f\ndef g():\n    f(1)\n",
            {"g": "logic"},
        ),
        (
            "import click\n@click.command()\ndef f():\n    'A'\n",
            "import click\n@click.command()\ndef f():\n    'B'\n",
            {"f": "logic"},
        ),
        (
            "def f():\n    'A'\ndef g():\n    return f.__doc__\n",
            "def f():\n    'B'\ndef g():\n    return f.__doc__\n",
            {"f": "logic"},
        ),
        (
            "import pydantic\nclass M(pydantic.BaseModel):\n    'A'\n",
            "import pydantic\nclass M(pydantic.BaseModel):\n    'B'\n",
            {"M": "logic"},
        ),
    ],
)
def test_each_symbol_is_classed(repo, before, after, expected):
    project = edit(repo, {"shop/core.py": before}, {"shop/core.py": after.encode()})
    assert classes(project) == {f"shop.core.{name}".rstrip("."): category for name, category in expected.items()}


def test_a_function_moved_behind_a_reexport_is_one_move_and_no_break(repo):
    before = {"shop/core.py": PRICE + TAX, "tests/test_core.py": CORE_TESTS}
    project = edit(
        repo,
        before,
        {
            "shop/core.py": "from shop.other import tax as tax\n" + PRICE,
            "shop/other.py": PACKAGE["shop/other.py"] + TAX,
        },
    )
    review = project.diff()
    assert [(change.symbol, change.category, change.previous) for change in review.changes] == [
        ("shop.other.tax", "moved", "shop.core.tax")
    ]
    assert not review.breaks
    assert selected(project) == {"test_tax"}


def test_a_file_move_is_told_as_one(repo):
    project = edit(repo, {"shop/core.py": PRICE + TAX}, {"shop/core.py": None, "shop/money.py": PRICE + TAX})
    assert classes(project) == {"shop.money": "moved"}
    assert [(file.path, file.status, file.previous) for file in project.diff().files] == [
        ("shop/money.py", "moved", "shop/core.py")
    ]


BOTH = {"test_price", "test_tax"}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"shop/core.py": PRICE.replace("2", "3") + TAX}, {"test_price"}),
        ({"shop/core.py": "import os\n" + PRICE.replace("2", "len(os.sep)") + TAX}, {"test_price"}),
        ({"shop/core.py": PRICE + TAX + "def unused():\n    return 1\n"}, set()),
        ({"shop/core.py": PRICE}, {"test_tax"}),
        ({"shop/core.py": PRICE + TAX + "print('loaded')\n"}, BOTH),
        ({"shop/core.py": "from shop.other import missing\n" + PRICE + TAX}, BOTH),
        ({"shop/core.py": PRICE + TAX + "def late(value=MISSING):\n    pass\n"}, BOTH),
        ({"shop/core.py": PRICE + "def tax(:\n"}, BOTH),
        ({"shop/core.py": None}, BOTH),
        ({"tests/test_core.py": CORE_TESTS.replace("tax(1)", "tax(2)")}, {"test_tax"}),
        ({"tests/test_core.py": CORE_TESTS + "def test_new():\n    assert True\n"}, {"test_new"}),
        ({"tests/test_core.py": CORE_TESTS + "import pytest\npytestmark = pytest.mark.slow\n"}, BOTH),
        ({"tests/test_core.py": None}, set()),
        ({"tests/test_core.py": CORE_TESTS.replace("test_tax", "test_duty")}, {"test_duty"}),
        (
            {"tests/conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef clean():\n    yield\n"},
            BOTH | {"test_other"},
        ),
        ({"tests/conftest.py": "def pytest_collection_modifyitems(items):\n    items.reverse()\n"}, "all"),
        ({"README.md": "Hello", ".github/workflows/ci.yml": "on: push", "docs/logo.png": b"\0"}, set()),
        ({"pyproject.toml": PACKAGE["pyproject.toml"] + "[tool.ruff]\nline-length = 99\n"}, set()),
        ({"pyproject.toml": PACKAGE["pyproject.toml"] + 'dependencies = ["six"]\n'}, "all"),
        ({"pyproject.toml": PACKAGE["pyproject.toml"] + '[tool.pytest.ini_options]\naddopts = "-x"\n'}, "all"),
        ({"pytest.ini": ""}, "all"),
        ({"uv.lock": "version = 1"}, "all"),
        ({"shop/weights.bin": b"\0\1"}, "all"),
        ({"tests/cases/first.md": "# Data"}, "all"),
        ({"shop/migrations/0002_price.py": "operations = []\n"}, "all"),
        ({"venv/pyvenv.cfg": "home = /", "venv/lib/site.py": "x = 1\n"}, set()),
    ],
)
def test_each_edit_selects_its_tests(repo, after, expected):
    assert selected(edit(repo, {"shop/core.py": PRICE + TAX, "tests/test_core.py": CORE_TESTS}, after)) == expected


def test_code_that_runs_at_import_keeps_one_test_that_imports_it(repo):
    before = {"shop/core.py": PRICE + TAX + "TABLE = dict(a=1)\n", "tests/test_core.py": CORE_TESTS}
    found = selected(edit(repo, before, {"shop/core.py": PRICE + TAX + "TABLE = dict(1)\n"}))
    assert found
    assert found <= BOTH


def test_a_removed_name_that_is_still_imported_selects_every_importer(repo):
    before = {
        "shop/money.py": PRICE + TAX,
        "shop/core.py": "from shop.money import price, tax\n",
        "tests/test_core.py": CORE_TESTS,
    }
    assert selected(edit(repo, before, {"shop/money.py": PRICE})) == BOTH


def test_a_reexport_that_leads_elsewhere_selects_its_users(repo):
    before = {"shop/core.py": "from math import floor as price\n" + TAX, "tests/test_core.py": CORE_TESTS}
    assert selected(edit(repo, before, {"shop/core.py": "from math import ceil as price\n" + TAX})) == {"test_price"}


def test_a_package_that_exports_another_function_has_consumers(repo):
    before = {
        "shop/__init__.py": "from shop.core import price\n",
        "shop/core.py": PRICE + TAX,
        "shop/cart.py": "import shop\ndef total():\n    return shop.price(1)\n",
    }
    review = edit(repo, before, {"shop/__init__.py": "from shop.core import tax as price\n"}).diff()
    assert [(change.symbol, change.detail) for change in review.changes] == [
        ("shop.price", "now leads to shop.core.tax")
    ]
    assert [consumer.symbol for consumer in review.consumers] == ["shop.cart.total"]


URLS = """
from django.urls import path
from shop.core import price, tax
urlpatterns = [path("price/", price, name="price"), path("tax/", tax, name="tax")]
"""
ROUTE_TESTS = """
from django.urls import reverse

def test_by_name(client):
    assert client.get(reverse("price"))

def test_by_url(client):
    assert client.get("/price/")

def test_reversed():
    assert reverse("price") == "/price/"
"""


@pytest.mark.parametrize("edits", [('"price/"', '"cost/"'), ('name="price"', 'name="cost"'), (", price,", ", tax,")])
def test_an_edited_route_selects_the_tests_that_took_it(repo, edits):
    before = {"shop/core.py": PRICE + TAX, "shop/urls.py": URLS, "tests/test_web.py": ROUTE_TESTS}
    found = selected(edit(repo, before, {"shop/urls.py": URLS.replace(*edits)}))
    assert found == {"test_by_name", "test_by_url", "test_reversed"}


def test_a_link_to_a_changed_module_has_changed_too(repo):
    (repo.write({"shop/money.py": PRICE + TAX}).root / "shop/core.py").symlink_to("money.py")
    assert "test_price" in selected(
        edit(repo, {"tests/test_core.py": CORE_TESTS}, {"shop/money.py": PRICE.replace("2", "3") + TAX})
    )


def test_a_name_dropped_from_all_selects_the_users_of_a_star_import(repo):
    before = {
        "shop/money.py": '__all__ = ["price", "tax"]\n' + PRICE + TAX,
        "shop/core.py": "from shop.money import *\n",
        "tests/test_core.py": CORE_TESTS,
    }
    assert selected(edit(repo, before, {"shop/money.py": '__all__ = ["price"]\n' + PRICE + TAX})) == {"test_tax"}


def test_a_dropped_import_of_a_module_that_registers_selects_every_importer(repo):
    before = {
        "shop/hooks.py": "import atexit\n@atexit.register\ndef bye():\n    pass\n",
        "shop/core.py": "import shop.hooks\n" + PRICE + TAX,
        "tests/test_core.py": CORE_TESTS,
    }
    assert selected(edit(repo, before, {"shop/core.py": PRICE + TAX})) == BOTH


SHAPES = """
from dataclasses import dataclass

class Base:
    def area(self):
        return 1

class Round:
    def area(self):
        return 3

@dataclass
class Box(Base):
    width: int
    height: int
"""
SHAPE_TESTS = """
from shop.shapes import Base, Box

def test_base():
    assert Base().area() == 1

def test_box():
    assert Box(1, 2).area() == 1
"""


@pytest.mark.parametrize(
    "after",
    [
        SHAPES.replace("Box(Base)", "Box(Round)"),
        SHAPES.replace("@dataclass", "@dataclass(kw_only=True)"),
        SHAPES.replace("width: int\n    height: int", "height: int\n    width: int"),
        SHAPES + "    depth: int\n",
        SHAPES + "    def area(self):\n        return 2\n",
        SHAPES + "    def __post_init__(self):\n        raise ValueError\n",
    ],
)
def test_a_reshaped_class_selects_its_users_only(repo, after):
    before = {"shop/shapes.py": SHAPES, "tests/test_shapes.py": SHAPE_TESTS}
    assert selected(edit(repo, before, {"shop/shapes.py": after})) == {"test_box"}


def test_a_fixture_that_stops_being_automatic_selects_the_tests_that_had_it(repo):
    fixture = "import pytest\n@pytest.fixture(autouse=True)\ndef clean():\n    yield\n"
    before = {"tests/deep/conftest.py": fixture, "tests/deep/test_deep.py": "def test_deep():\n    assert True\n"}
    assert selected(edit(repo, before, {"tests/deep/conftest.py": fixture.replace("autouse=True", "")})) == {
        "test_deep"
    }


def test_a_django_setting_selects_every_test(repo):
    settings = "INSTALLED_APPS = []\nUSE_TZ = True\n"
    assert (
        selected(edit(repo, {"shop/settings.py": settings}, {"shop/settings.py": settings.replace("True", "False")}))
        == "all"
    )


def test_a_collected_doctest_is_logic(repo):
    source = 'def price():\n    """\n    >>> price()\n    1\n    """\n    return 1\n'
    before = {"shop/core.py": source, "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}
    project = edit(repo, before, {"shop/core.py": source.replace("    1\n", "    2\n")})
    assert classes(project) == {"shop.core.price": "logic"}
    assert [test.id for test in project.tests().tests] == ["shop/core.py::shop.core.price"]


def test_a_wide_pattern_does_not_claim_a_data_file(repo):
    before = {"shop/core.py": "from glob import glob\ndef find():\n    return glob('*.json')\n", "shop/rates.json": "1"}
    assert selected(edit(repo, before, {"shop/rates.json": "2"})) == "all"


def test_the_inert_setting_extends_the_list(repo):
    before = {"setup.cfg": "[impact-lint]\ninert = deploy/\n"}
    assert selected(edit(repo, before, {"deploy/chart.yaml": "replicas: 2"})) == set()
