"""Projects that use pytest's marks, Django and FastAPI, for random edits.

A file is a list of slots. A slot is fixed text, or a list of forms of which an edit picks another, or none. Imports
stay put, so that most edits change what another file means without touching that file.
"""

import re

WORDS = {
    "fixture": ["cart", "item"],
    "function": ["make", "load"],
    "model": ["Cart", "Item"],
    "page": ["carts", "items"],
    "view": ["show", "store"],
    "verb": ["get", "post"],
    "provider": ["current", "other"],
}
_OTHER_WORD = {word: other for pair in WORDS.values() for word, other in (pair, pair[::-1])}
_WORD = re.compile(rf"(?<!def )(?<!class )\b({'|'.join(_OTHER_WORD)})\b")
_CORE = ["def make():\n    pass\ndef load():\n    pass"]
_MARKS = [
    "pytest.mark.usefixtures('{fixture}')",
    "pytest.mark.usefixtures(NAME)",
    "pytest.mark.parametrize('{fixture}', [1])",
    "pytest.mark.parametrize('{fixture}', [1], indirect=True)",
    "pytest.mark.parametrize('cart,item', [(1, 2)], indirect=['{fixture}'])",
    "pytest.mark.parametrize(NAME, [1], indirect=INDIRECT)",
    "pytest.mark.django_db",
    "pytest.mark.slow",
    "shared",
]
_MARK_IMPORTS = "import pytest\nfrom tests.marks import INDIRECT, NAME, shared"


def _marked(*forms):
    return [form.replace("MARK", mark) for form in forms for mark in _MARKS]


def _fixture(name):
    heads = ["fixture", "fixture(autouse=True)", "fixture(name='{fixture}')"]
    return [f"@pytest.{head}\ndef {name}(request):\n    return {{function}}()" for head in heads]


MARKS = {
    "shop/__init__.py": [],
    "shop/core.py": _CORE,
    "tests/__init__.py": [],
    "tests/conftest.py": ["import pytest\nfrom shop.core import load, make", _fixture("cart"), _fixture("item")],
    "tests/marks.py": [
        "import pytest",
        ["NAME = '{fixture}'"],
        ["INDIRECT = ['{fixture}']", "INDIRECT = True", "INDIRECT = False"],
        [f"shared = {mark}" for mark in _MARKS[:-1]],
    ],
    "tests/roots.py": [_MARK_IMPORTS, _marked("class Root:\n    pytestmark = MARK", "@MARK\nclass Root:\n    pass")],
    "tests/bases.py": [
        f"{_MARK_IMPORTS}\nfrom tests.roots import Root",
        _marked(
            "class Base(Root):\n    pytestmark = [MARK]",
            "@MARK\nclass Base:\n    pass",
            "class Base(Root):\n    @MARK\n    def test_inherited(self, {fixture}):\n        pass",
        ),
        _marked("@MARK\ndef test_imported({fixture}):\n    pass"),
    ],
    "tests/test_one.py": [
        f"{_MARK_IMPORTS}\nfrom tests.bases import Base",
        _marked("@MARK\ndef test_a({fixture}):\n    pass"),
        _marked("@MARK\nclass TestMarked(Base):\n    def test_b(self, {fixture}):\n        pass"),
        "class TestPlain(Base):\n    def test_c(self, cart):\n        pass",
    ],
    "tests/test_two.py": [
        f"{_MARK_IMPORTS}\nfrom tests.bases import test_imported",
        _marked("pytestmark = MARK"),
        "def test_d(item):\n    pass",
    ],
}

_URLS = ["'/{page}/1/'", "URL % 1", "urls.URL % 1", "url_of(1)", "reverse('{page}', args=[1])", "f'{{PREFIX}}/1/'"]
_URL_IMPORTS = (
    "from django.test import TestCase\nfrom django.urls import reverse\n"
    "from tests import urls\nfrom tests.helpers import url_of, visit\nfrom tests.urls import PREFIX, URL"
)


def _with_url(*forms):
    return [form.replace("WHERE", url) for form in forms for url in _URLS]


_URL_CONSTANTS = [
    ["PREFIX = '/{page}'", "PREFIX = '/api/{page}'"],
    ["URL = '/{page}/%s/'", "URL = '/api/{page}/%s/'", "URL = PREFIX + '/%s/'"],
]
_URL_HELPERS = [
    "from tests.urls import PREFIX, URL",
    [
        "def url_of(key):\n    return URL % key",
        "def url_of(key):\n    return f'/{page}/{{key}}/'",
        "def url_of(key):\n    return f'{{PREFIX}}/{{key}}/'",
        "def url_of(key):\n    return key",
    ],
    ["def visit(client, url):\n    return client.{verb}(url)", "def visit(client, url):\n    client.{verb}(URL % 1)"],
]

DJANGO = {
    "shop/__init__.py": [],
    "shop/core.py": _CORE,
    "shop/settings.py": [
        ["INSTALLED_APPS = ['shop']", "INSTALLED_APPS = ['shop.apps.Shop', 'django.contrib.admin']"],
        ["ROOT_URLCONF = 'shop.urls'", "ROOT_URLCONF = 'shop.api'"],
        ["MIDDLEWARE = ['shop.middleware.Guard']", "MIDDLEWARE = []"],
        ["AUTH_USER_MODEL = 'shop.{model}'"],
    ],
    "shop/apps.py": [
        "from django.apps import AppConfig",
        [
            "class Shop(AppConfig):\n    def ready(self):\n        import shop.signals",
            "class Shop(AppConfig):\n    pass",
        ],
    ],
    "shop/middleware.py": [
        "from shop.core import load, make",
        [
            f"class Guard:\n    def {hook}(self, request):\n        {{function}}()"
            for hook in ("__call__", "process_view")
        ],
    ],
    "shop/names.py": [["ROUTE = '{page}/<int:pk>/'"], ["NAME = '{page}'"], ["OWNER = 'shop.{model}'"]],
    "shop/bases.py": [
        "from django.db import models\nfrom django.views import View, generic",
        ["class Row(models.Model):\n    pass", "class Row:\n    pass"],
        ["class Page(View):\n    pass", "class Page(generic.ListView):\n    pass", "class Page:\n    pass"],
    ],
    "shop/models.py": [
        "from django.db import models\nfrom shop.bases import Row\nfrom shop.names import NAME, OWNER",
        ["class Cart(Row):\n    def save(self):\n        pass", "class Cart(models.Model):\n    pass"],
        [
            "class Item(Row):\n    cart = models.ForeignKey(Cart, related_name='{page}')",
            "class Item(models.Model):\n    cart = models.ForeignKey(OWNER, related_name=NAME)",
            "class Item(Row):\n    cart = models.ForeignKey('shop.{model}')",
        ],
    ],
    "shop/events.py": [
        [
            "from django.dispatch import Signal\nchanged = Signal()",
            "from django.db.models.signals import post_save as changed",
            "from django.core.signals import request_started as changed",
        ]
    ],
    "shop/signals.py": [
        "from django.db.models.signals import post_save\nfrom django.dispatch import receiver",
        "from shop.core import load, make\nfrom shop.events import changed\nfrom shop.models import Cart, Item",
        [
            f"@receiver({signal}, sender={{model}})\ndef saved(sender):\n    make()"
            for signal in ("post_save", "changed")
        ],
        ["changed.connect({function})", "post_save.connect({function}, sender={model})"],
    ],
    "shop/views.py": [
        "from shop.bases import Page\nfrom shop.events import changed\nfrom shop.models import Cart, Item",
        ["def show(request, pk):\n    return {model}.objects.get(pk=pk).{page}", "def show(request):\n    pass"],
        ["def store(request, pk):\n    {model}().save()", "def store(request, pk):\n    changed.send({model})"],
        ["class Listing(Page):\n    def {verb}(self, request):\n        return {model}()"],
    ],
    "shop/api.py": [
        "from django.urls import path, re_path\nfrom shop import views\nfrom shop.names import NAME, ROUTE",
        ["app_name = 'api'"],
        [
            "urlpatterns = [path(ROUTE, views.{view}, name=NAME)]",
            "urlpatterns = [re_path('^{page}/(?P<pk>[0-9]+)/$', views.{view}, name='{page}')]",
        ],
    ],
    "shop/urls.py": [
        "from django.urls import include, path\nfrom shop import api, views\nfrom shop.names import NAME, ROUTE",
        ["urlpatterns = [path('{page}/<int:pk>/', views.{view}, name='{page}')]"],
        ["urlpatterns += [path(ROUTE, views.Listing.as_view(), name=NAME)]"],
        [
            "urlpatterns += [path('api/', include('shop.api'))]",
            "urlpatterns += [path('', include(api))]",
            "urlpatterns += [path('{page}/', include(api.urlpatterns))]",
        ],
    ],
    "tests/__init__.py": [],
    "tests/urls.py": _URL_CONSTANTS,
    "tests/helpers.py": _URL_HELPERS,
    "tests/bases.py": [
        _URL_IMPORTS,
        _with_url(
            "class Base(TestCase):\n    def setUp(self):\n        self.url = WHERE",
            "class Base(TestCase):\n    url = WHERE",
            "class Base(TestCase):\n    def test_inherited(self):\n        self.client.{verb}(self.url or WHERE)",
        ),
    ],
    "tests/test_one.py": [
        "from tests.bases import Base",
        "class TestInherited(Base):\n    def test_a(self):\n        self.client.get(self.url)",
    ],
    "tests/test_two.py": [
        f"{_URL_IMPORTS}\nfrom shop.models import Cart, Item\nfrom tests.bases import Base",
        _with_url(
            "class TestOwn(Base):\n    def setUp(self):\n        self.url = WHERE\n"
            "    def test_b(self):\n        self.client.{verb}(self.url)"
        ),
        _with_url(
            "class TestDirect(TestCase):\n    def test_c(self):\n        self.client.{verb}(WHERE)",
            "class TestDirect(TestCase):\n    def test_c(self):\n        visit(self.client, WHERE)",
        ),
        ["class TestRows(TestCase):\n    def test_d(self):\n        {model}.objects.create().{page}.all()"],
    ],
}


def _provider(name):
    return [
        f"def {name}(given: {{model}}):\n    return given",
        f"def {name}(given: 'models.{{model}}') -> {{model}}:\n    return given",
        f"def {name}(given: Wanted):\n    return given",
        f"class {name}:\n    def __init__(self, given: {{model}}):\n        pass",
    ]


def _model(name):
    body = "    @field_validator('size')\n    def check(cls, value):\n        return {function}()"
    return [f"class {name}(BaseModel):\n{body}", f"class {name}:\n    def __init__(self):\n        {{function}}()"]


def _endpoint(name):
    return [
        f"@router.{{verb}}({path})\ndef {name}({parameter}):\n    return given"
        for path in ("'/{page}/{{key}}/'", "'/{{key}}/'", "ROUTE")
        for parameter in ("given=Depends({provider})", "given: {model} = Depends()", "given: Given", "given: Wanted")
    ]


FASTAPI = {
    "shop/__init__.py": [],
    "shop/core.py": _CORE,
    "shop/names.py": [["ROUTE = '/{page}/{{key}}/'"], ["PREFIX = '/api'", "PREFIX = '/{page}'", "PREFIX = ''"]],
    "shop/models.py": [
        "from pydantic import BaseModel, field_validator\nfrom shop.core import load, make",
        _model("Cart"),
        _model("Item"),
        ["Wanted = {model}"],
    ],
    "shop/providers.py": [
        ["import fastapi", "import os"],
        "from shop import models\nfrom shop.models import Cart, Item, Wanted",
        _provider("current"),
        _provider("other"),
    ],
    "shop/wiring.py": [
        "from typing import Annotated\nfrom fastapi import APIRouter, Depends",
        "from shop.models import Cart, Item\nfrom shop.names import PREFIX\nfrom shop.providers import current, other",
        ["Given = Annotated[{model}, Depends({provider})]", "Given = Annotated[{model}, Depends()]"],
        [
            "router = APIRouter(prefix='/{page}')",
            "router = APIRouter(prefix=PREFIX)",
            "router = APIRouter(dependencies=[Depends({provider})])",
        ],
    ],
    "shop/views.py": [
        "from fastapi import APIRouter, Depends\nfrom shop.models import Cart, Item, Wanted",
        "from shop.names import PREFIX, ROUTE\nfrom shop.providers import current, other",
        "from shop.wiring import Given",
        ["from shop.wiring import router", "router = APIRouter(prefix=PREFIX)"],
        _endpoint("show"),
        _endpoint("store"),
    ],
    "shop/main.py": [
        "from fastapi import APIRouter, Depends, FastAPI\nfrom shop import providers, views",
        "from shop.names import PREFIX",
        ["app = FastAPI()", "app = FastAPI(dependencies=[Depends(providers.{provider})])"],
        [
            "app.include_router(views.router)",
            "app.include_router(views.router, prefix=PREFIX)",
            "api = APIRouter(prefix='/api')\napi.include_router(views.router)\napp.include_router(api)",
        ],
    ],
    "tests/__init__.py": [],
    "tests/urls.py": _URL_CONSTANTS,
    "tests/helpers.py": _URL_HELPERS,
    "tests/conftest.py": [
        "import pytest\nfrom fastapi.testclient import TestClient\nfrom shop import core, providers",
        "from shop.main import app",
        [
            "@pytest.fixture\ndef client():\n    return TestClient(app)",
            "@pytest.fixture\ndef client():\n    return TestClient(app, base_url='http://testserver/api')",
            "@pytest.fixture\ndef client():\n    app.dependency_overrides[providers.{provider}] = core.{function}\n"
            "    with TestClient(app) as made:\n        yield made",
        ],
    ],
    "tests/test_one.py": [
        "from tests.helpers import url_of, visit\nfrom tests.urls import URL",
        ["def test_a(client):\n    client.{verb}('/{page}/1/')", "def test_a(client):\n    client.{verb}(URL % 1)"],
        ["def test_b(client):\n    client.{verb}(url_of(1))", "def test_b(client):\n    visit(client, '/{page}/1/')"],
    ],
    "tests/test_two.py": [
        "from fastapi.testclient import TestClient\nfrom shop.main import app\nfrom tests.urls import PREFIX",
        ["def test_c():\n    TestClient(app).{verb}(f'{{PREFIX}}/1/')"],
    ],
}
PROJECTS = {"marks": MARKS, "django": DJANGO, "fastapi": FASTAPI}


def _filled(chance, slot):
    if isinstance(slot, str):
        return slot
    return chance.choice(slot).format_map({kind: chance.choice(words) for kind, words in WORDS.items()})


def _reworded(chance, text):
    """The smallest edit: one word changes, and the names that are defined stay. Empty if there is no such word."""
    if not (found := list(_WORD.finditer(text))):
        return ""
    word = chance.choice(found)
    return text[: word.start()] + _OTHER_WORD[word[0]] + text[word.end() :]


def states(chance, project):
    """The project's files without end, each time with one slot changed or one file gone or back."""
    texts = {path: [_filled(chance, slot) for slot in slots] for path, slots in project.items()}
    places = [(path, at) for path, slots in project.items() for at, slot in enumerate(slots) if isinstance(slot, list)]

    def files():
        return {path: "".join(f"{text}\n" for text in found) for path, found in texts.items()}

    yield files()
    while True:
        chance.shuffle(places)
        for path, at in places:
            before, roll = texts[path][at], chance.random()
            if roll < 0.05:
                yield {name: text for name, text in files().items() if name != path}
            elif roll < 0.15:
                texts[path][at] = ""
                yield files()
            reworded = _reworded(chance, before) if roll > 0.5 else ""
            texts[path][at] = reworded or _filled(chance, project[path][at])
            if roll < 0.15 or texts[path][at] != before:
                yield files()
