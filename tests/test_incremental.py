"""Cold, warm and incremental runs give equal answers, whatever the edits."""

import random
import shutil
from itertools import islice, pairwise

import pytest
from framework_edits import PROJECTS, states
from warm_runs import Folder, answers, assert_same

from impact_lint import Project
from impact_lint.index import update
from impact_lint.index.loading import with_buffers

SOURCES = ["shop/__init__.py", "shop/a.py", "shop/b.py", "shop/c.py", "shop/sub/__init__.py", "shop/sub/a.py", "b.py"]
TESTS = ["tests/conftest.py", "tests/test_one.py", "tests/test_two.py", "tests/helpers.py", "tests/__init__.py"]
WORDS = {
    "module": ["shop", "shop.a", "shop.b", "shop.c", "shop.sub", "shop.sub.a", "b", "tests.helpers", "helpers"],
    "leaf": ["a", "b", "c", "sub"],
    "function": ["make", "load", "price"],
    "class": ["Base", "Cart", "Item"],
    "method": ["total", "do_save", "run"],
    "variable": ["SHARED", "REGISTRY"],
    "fixture": ["cart", "item"],
    "test": ["test_a", "test_b", "test_c"],
}
IMPORTS = [
    "from {module} import {function}, {class}",
    "from {module} import {class}, {variable}",
    "from {module} import {function} as {function}",
    "from {module} import {fixture}, {test}",
    "from {module} import *",
    "from . import {leaf}",
    "import {module}",
    "from .{leaf} import {class}",
]
DEFINITIONS = [
    "__all__ = ['{function}', '{class}']",
    "def {function}():\n    return {class}()",
    "def {function}(x):\n    return x.{method}()",
    "def {function}():\n    return {function}().{method}()",
    "def {function}():\n    return {function}()",
    "def {function}() -> {class}:\n    return {leaf}.{function}()",
    "def {function}(f):\n    {variable}['k'] = f\n    return f",
    "def {function}(n):\n    return import_module(f'shop.{{n}}').{function}()",
    "def {function}(x):\n    return getattr(x, 'do_' + x.name), '{module}.{class}'",
    "@{function}\ndef {function}():\n    return {variable}.{method}()",
    "class {class}:\n    def {method}(self):\n        return self.{method}()",
    "class {class}({class}):\n    def {method}(self):\n        return super().{method}()",
    "class {class}({class}, {class}):\n    pass",
    "class {class}:\n    def {method}(self):\n        return super().{method}()",
    "class {class}:\n    def {method}(self, x):\n        return getattr(self, 'do_s' + x)",
    "class {class}:\n    def __init__(self):\n        self.{method} = {function}()",
    "class {class}({leaf}.{class}):\n    def __init_subclass__(cls):\n        {variable}.append(cls)",
    "{variable} = {class}()",
    "{variable} = {function}()",
    "{variable}.add({function})",
    "{function}({leaf})",
    "def {function}(x, {fixture}):\n    return x.{method}()",
    "def _{function}():\n    pass",
    "def broken(:",
    "from pathlib import Path\n{variable} = Path(__file__).parent / '{leaf}'",
    "{variable} = {variable} / '{leaf}'",
    "def {function}():\n    return {variable}.glob('*.py'), open({variable} / '{leaf}.py')",
    "import sys\nsys.path.append('shop/{leaf}')",
    "def {function}():\n    {variable}['k'] = {function}()",
    "import sys\nsys.modules[__name__] = {leaf}",
]
TEST_CODE = [
    "def {test}({fixture}):\n    {fixture}.{method}()",
    "def {test}():\n    {function}({class}())",
    "def {test}():\n    {variable}.{method}()",
    "@fixture\ndef {fixture}():\n    return {function}()",
    "@fixture(autouse=True)\ndef {fixture}({fixture}):\n    yield {class}()",
    "class Test{class}({class}):\n    def {test}(self, {fixture}):\n        self.{method}()",
    "class {class}:\n    def {test}(self):\n        {function}()",
    "pytest_plugins = ['{module}']",
    "def {test}():\n    {variable}['k'] = open('jobs.yml')",
    "{function} = fixture(autouse=True)",
    "{function} = fixture(name='{fixture}')",
    "@{function}\ndef {fixture}():\n    return {function}()",
    "import pytest\n{variable} = pytest.mark.usefixtures('{fixture}')",
    "pytestmark = [{variable}]",
    "def setup_module():\n    {function}()",
    "Test{class} = {class}",
    "class {class}({class}):\n    __test__ = True",
    "class {class}({class}):\n    __test__ = False",
    "import unittest\nclass {class}(unittest.TestCase):\n    def {test}(self):\n        {function}()",
    "@mark.order(after='test_one.py')\ndef {test}():\n    pass",
]


class Words(dict):
    def __init__(self, chance):
        self.chance = chance

    def __missing__(self, kind):
        return self.chance.choice(WORDS[kind])


def statement(chance, path):
    forms = chance.choice([IMPORTS, TEST_CODE if path in TESTS else DEFINITIONS])
    weights = [0.1 if "broken" in form else 1 for form in forms]
    return chance.choices(forms, weights)[0].format_map(Words(chance))


def edit(chance, files):
    path = chance.choice(SOURCES + TESTS)
    statements = files.setdefault(path, [])
    roll = chance.random()
    if roll < 0.1:
        del files[path]
    elif roll < 0.4 and statements:
        del statements[chance.randrange(len(statements))]
    else:
        statements.insert(chance.randint(0, len(statements)), statement(chance, path))


def save(root, files):
    root.mkdir(parents=True, exist_ok=True)
    (root / "pyproject.toml").write_text('[tool.impact-lint]\npublic_modules = ["shop.a"]\n')
    for path in SOURCES + TESTS:
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if path == SOURCES[1]:
            (root / "jobs.yml").write_text(
                "".join(f"- shop.a.{name}\n" for name in WORDS["function"][len(files) % 4 :])
            )
        if path in files:
            file.write_text("\n".join(files[path]) + "\n")
        else:
            file.unlink(missing_ok=True)


def cold_answers(root, files):
    shutil.rmtree(root, ignore_errors=True)
    save(root, files)
    return Project(root).ask(answers)


def random_project(chance):
    return {path: [statement(chance, path) for _ in range(7)] for path in SOURCES + TESTS}


@pytest.mark.parametrize("seed", [*range(8), 46, 57])
def test_random_edits_give_the_answers_of_a_cold_run(tmp_path, seed):
    chance = random.Random(seed)
    files = random_project(chance)
    for _ in range(20):
        save(tmp_path / "kept", files)
        incremental, cold = Project(tmp_path / "kept").ask(answers), cold_answers(tmp_path / "cold", files)
        for part in cold:
            assert incremental[part] == cold[part], part
        assert (cold["searched"], cold["dead by file"]) == (cold["tested"], cold["dead"])
        edit(chance, files)


@pytest.mark.parametrize("seed", [*range(5), 29])
@pytest.mark.parametrize("framework", PROJECTS)
def test_random_edits_of_framework_code_give_the_answers_of_a_cold_run(tmp_path, framework, seed):
    history = list(islice(states(random.Random(seed), PROJECTS[framework]), 30))
    kept = Folder(tmp_path / "kept").become(history[0])
    kept.answers()
    for earlier, files in pairwise(history):
        warm, cold = kept.become(files).answers(), kept.cold_answers()
        assert_same(warm, cold, earlier, files)
        assert (cold["searched"], cold["dead by file"]) == (cold["tested"], cold["dead"])


@pytest.mark.parametrize("seed", range(8))
def test_a_buffer_gives_the_answers_of_the_saved_file_and_is_not_kept(tmp_path, seed):
    chance = random.Random(seed)
    files = random_project(chance)
    saved = cold_answers(tmp_path / "kept", files)
    path = chance.choice(SOURCES + TESTS)
    files[path] = [statement(chance, path) for _ in range(5)]
    buffers = {path: "\n".join(files[path]).encode()}
    unsaved = Project(tmp_path / "kept").ask(lambda index: answers(with_buffers(index, buffers)))
    assert unsaved == cold_answers(tmp_path / "cold", files)
    assert Project(tmp_path / "kept").ask(answers) == saved


@pytest.mark.parametrize(
    ("edited", "relinked"),
    [
        ("def price():\n    print(1)\n    return 5\n", ["shop/core.py"]),
        ("def price():\n    return 5\ndef unused():\n    pass\n", ["shop/core.py"]),
        ("def price(tax):\n    return 5\n", ["shop/core.py"]),
        ("def cost():\n    return 5\n", ["shop/cart.py", "shop/core.py"]),
    ],
)
def test_an_edit_relinks_only_the_files_that_read_what_changed(repo, monkeypatch, edited, relinked):
    repo.write(
        {
            "shop/__init__.py": "",
            "shop/core.py": "def price():\n    return 5\n",
            "shop/cart.py": "from shop.core import price\ndef total():\n    return price()\n",
            "shop/web.py": "from shop.cart import total\ndef page():\n    return str(total)\n",
        }
    )
    repo.project().dead()
    linked, link_file = [], update.link_file
    monkeypatch.setattr(update, "link_file", lambda *given: linked.append(given[0].path) or link_file(*given))
    repo.write({"shop/core.py": edited}).project().dead()
    assert linked[: len(relinked)] == relinked
    assert len(linked) <= len(relinked) + ("shop/cart.py" in relinked)


def test_a_file_that_is_saved_in_mid_run_does_not_poison_the_cache(repo, monkeypatch):
    first, second = "def price():\n    pass\n", "def cost():\n    pass\n"
    repo.write({"shop.py": first})
    build_layout = update.build_layout
    monkeypatch.setattr(update, "build_layout", lambda *given: repo.write({"shop.py": second}) and build_layout(*given))
    assert repo.project().ask(lambda index: index.symbols("shop.py")) == ["shop.py|cost"]
    monkeypatch.undo()
    assert repo.write({"shop.py": first}).project().ask(lambda index: index.symbols("shop.py")) == ["shop.py|price"]


def test_dead_code_follows_symbols_that_have_no_edge(repo):
    repo.write({"pyproject.toml": '[project]\nname = "app"\n[project.scripts]\napp = "app:main"\n'})
    for names in (["_a"], ["_a", "_b"], ["_b"]):
        repo.write({"app.py": "".join(f"def {name}():\n    pass\n" for name in ("main", *names))})
        assert [found.symbol for found in repo.project().dead().dead] == [f"app.{name}" for name in names]


@pytest.mark.parametrize(
    ("reader", "read"),
    [
        ("from tests.helpers import cart\ndef test_a(cart): ...", "@fixture\ndef cart({}): ..."),
        ("from tests.helpers import test_a", "def test_a({}): ..."),
        ("def test_a():\n    import_module('tests.helpers').load()", "def load({}): ..."),
    ],
)
def test_the_few_readers_of_parameters_follow_them(tmp_path, reader, read):
    files = {"tests/__init__.py": [], "tests/test_one.py": [reader]}
    cold_answers(tmp_path / "kept", files | {"tests/helpers.py": [read.format("first")]})
    files["tests/helpers.py"] = [read.format("first, second")]
    save(tmp_path / "kept", files)
    assert Project(tmp_path / "kept").ask(answers) == cold_answers(tmp_path / "cold", files)


def test_a_circle_of_bases_is_seen_by_all_its_classes_as_it_closes_and_opens(tmp_path):
    files = {
        "shop/__init__.py": [],
        "shop/a.py": ["from shop.b import Cart", "class Base(Cart): ..."],
        "shop/b.py": ["from shop.c import Item", "class Cart(Item): ..."],
    }
    for last in ([], ["from shop.a import Base", "class Item(Base): ..."], []):
        save(tmp_path / "kept", files | {"shop/c.py": last})
        assert Project(tmp_path / "kept").ask(answers) == cold_answers(tmp_path / "cold", files | {"shop/c.py": last})


USES_FIXTURES = {
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef cart(): ...\n@pytest.fixture\ndef item(): ...",
    "tests/test_one.py": "from tests.helpers import Base\nclass TestOne(Base):\n    def test_a(self): ...",
}
USES_PARAMETERS = USES_FIXTURES | {
    "tests/test_one.py": "from tests.helpers import Base\nclass TestOne(Base):\n    def test_a(self, cart, item): ..."
}
HAS_PAGES = {
    "shop/settings.py": "ROOT_URLCONF = 'shop.urls'",
    "shop/urls.py": "from django.urls import path\ndef cart(request): ...\ndef item(request): ...\n"
    "urlpatterns = [path('cart/<pk>/', cart), path('item/<pk>/', item)]",
}
HAS_DEPENDENCY = {
    "shop/models.py": "class cart:\n    def __init__(self): ...\nclass item:\n    def __init__(self): ...",
    "shop/main.py": "from fastapi import Depends, FastAPI\nfrom shop.providers import current\napp = FastAPI()\n"
    "@app.get('/page')\ndef page(given=Depends(current)): ...",
    "tests/test_one.py": "def test_a(client):\n    client.get('/page')",
}


def requesting(url, base="TestCase"):
    head = f"from django.test import TestCase\nfrom tests.helpers import *\nclass TestOne({base}):\n"
    return HAS_PAGES | {"tests/test_one.py": f"{head}    def test_a(self):\n        self.client.get({url})"}


READ_FROM_AFAR = {
    "pytestmark": (USES_FIXTURES, "class Base:\n    pytestmark = pytest.mark.usefixtures('WORD')"),
    "pytestmark list": (USES_FIXTURES, "class Base:\n    pytestmark = [pytest.mark.usefixtures('WORD')]"),
    "class mark": (USES_FIXTURES, "@pytest.mark.usefixtures('WORD')\nclass Base: ..."),
    "method mark": (USES_FIXTURES, "class Base:\n    @pytest.mark.usefixtures('WORD')\n    def test_b(self): ..."),
    "indirect": (
        USES_PARAMETERS,
        "class Base:\n    pytestmark = [pytest.mark.parametrize('cart,item', [(1, 2)], indirect=['WORD'])]",
    ),
    "url constant": (requesting("URL % 1"), "URL = '/WORD/%s/'"),
    "url helper": (requesting("url_of(1)"), "def url_of(key):\n    return f'/WORD/{key}/'"),
    "url in setUp": (
        requesting("self.url", "Base"),
        "from django.test import TestCase\nclass Base(TestCase):\n    def setUp(self):\n        self.url = '/WORD/1/'",
    ),
    "provider": (HAS_DEPENDENCY, "from shop.models import cart, item\ndef current(given: WORD): ..."),
}


@pytest.mark.parametrize(("readers", "read"), READ_FROM_AFAR.values(), ids=READ_FROM_AFAR)
def test_a_framework_follows_one_changed_word_in_another_file(tmp_path, readers, read):
    path = "shop/providers.py" if readers is HAS_DEPENDENCY else "tests/helpers.py"
    earlier, files = (
        {"shop/__init__.py": "", "tests/__init__.py": "", path: f"import pytest\n{read}".replace("WORD", word)}
        | readers
        for word in ("cart", "item")
    )
    kept = Folder(tmp_path / "kept")
    kept.become(earlier).answers()
    assert_same(kept.become(files).answers(), kept.cold_answers(), earlier, files)
