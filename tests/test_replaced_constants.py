"""A value that other code can change is no constant, and loses no test."""

import pytest

APP = {
    "app/__init__.py": "",
    "app/conf.py": "URL = '/alpha'\nFLAG = False\nNAME = 'a'\nNAMES = ['a']\n",
    "app/web.py": """
        from flask import Flask
        app = Flask(__name__)

        @app.route("/alpha")
        def alpha(): ...

        @app.route("/beta")
        def beta():
            return work()

        def work(): ...
    """,
    "tests/conftest.py": "import pytest\nfrom app.web import app\n"
    "@pytest.fixture\ndef client():\n    return app.test_client()\n",
    "tests/test_beta.py": "def test_beta(client):\n    client.get('/beta')\n",
}
URL_FIXTURE = "@pytest.fixture\ndef url():\n    return '/alpha'\n"


def function(before, body):
    return f"{before}\ndef test_x(client, url, monkeypatch):\n    {body}\n"


def method(before, body):
    return f"class TestX:\n    {before}\n    def test_x(self, client, monkeypatch):\n        {body}\n"


REPLACING = {
    "appended": function("", "urls = ['/alpha']; urls.append('/beta'); [client.get(one) for one in urls]"),
    "inserted": function("U = ['/alpha']\nU.insert(0, '/beta')", "client.get(U[0])"),
    "updated": function("", "u = {'k': '/alpha'}; u.update(k='/beta'); client.get(u['k'])"),
    "member": function("L = ['b']", "L.append('a'); client.get('/beta' if 'a' in L else '/alpha')"),
    "patched": function("", "monkeypatch.setattr(conf, 'URL', '/beta'); client.get(conf.URL)"),
    "patched by name": function("@mock.patch('app.conf.URL', '/beta')", "client.get(conf.URL)"),
    "patched at once": function("@mock.patch.multiple(conf, URL='/beta')", "client.get(conf.URL)"),
    "flag": function("", "monkeypatch.setattr(conf, 'FLAG', True); client.get('/beta' if conf.FLAG else '/alpha')"),
    "assigned": function("class K:\n    url = '/alpha'", "K.url = '/beta'; client.get(K.url)"),
    "set by a computed name": function("", "setattr(conf, url, '/beta'); client.get(conf.URL)"),
    "field": function("@dataclass\nclass P:\n    url: str = '/alpha'", "client.get(P('/beta').url)"),
    "global": function("def setup_module():\n    global U\n    U = '/beta'\nU = '/alpha'", "client.get(U)"),
    "rebound": function("U = '/beta'\nV = U\nU = '/alpha'", "client.get(V)"),
    "decorated": function("@other\ndef u():\n    return '/alpha'", "client.get(u())"),
    "hook": function(
        f"{URL_FIXTURE}def pytest_generate_tests(metafunc):\n    metafunc.parametrize('url', ['/beta'])",
        "client.get(url)",
    ),
    "called": function(f"{URL_FIXTURE}def test_y(client, url):\n    client.get(url)", "test_y(client, '/beta')"),
    "set up above": method(
        "def setup_method(self):\n        self.url = '/beta'\n    url = '/alpha'", "client.get(self.url)"
    ),
    "patched on self": method("url = '/alpha'", "monkeypatch.setattr(self, 'url', '/beta'); client.get(self.url)"),
    "set on self": method("url = '/alpha'", "setattr(self, 'url', '/beta'); client.get(self.url)"),
    "set by a fixture": method(
        "url = '/alpha'\n    @pytest.fixture(autouse=True)\n"
        "    def prepare(self, request):\n        request.cls.url = '/beta'",
        "client.get(self.url)",
    ),
}


def reaching_beta(repo, source):
    imports = "import pytest\nfrom unittest import mock\nfrom app import conf\n"
    project = repo.write(APP | {"tests/test_x.py": imports + source}).project()
    return {test.id.rpartition("::")[2] for test in project.blast(["app.web.work"]).tests}


@pytest.mark.parametrize("form", REPLACING)
def test_a_replaced_url_may_enter_any_route(repo, form):
    assert "test_x" in reaching_beta(repo, REPLACING[form])


@pytest.mark.parametrize(
    "source",
    [
        function("", "client.get(conf.URL)"),
        function(URL_FIXTURE, "client.get(url)"),
        function("", "[client.get(one) for one in ['/alpha', '/alpha?page=2']]"),
        method("url = '/alpha'", "client.get(self.url)"),
    ],
)
def test_one_that_is_left_alone_enters_its_own(repo, source):
    assert reaching_beta(repo, source) == {"test_beta"}


@pytest.mark.parametrize(
    "loading",
    [
        "[import_module(f'app.plug.{name}').run() for name in conf.NAMES]",
        "import_module('app.plug.' + conf.NAME).run()",
        "import_module('app.plug.b' if conf.FLAG else 'app.plug.a').run()",
    ],
)
def test_an_import_by_a_variable_may_load_any_module_that_fits(repo, loading):
    files = {
        "app/main.py": f"from importlib import import_module\nfrom app import conf\ndef go():\n    {loading}\n",
        **{f"app/plug/{name}.py": "def run(): ..." for name in ("a", "b")},
        "tests/test_b.py": "from app.plug.b import run\ndef test_b():\n    run()\n",
        "tests/test_go.py": "from app.main import go\ndef test_go():\n    go()\n",
    }
    tests = repo.write(APP | files).project().blast(["app.plug.b.run"]).tests
    assert [test.id for test in tests] == ["tests/test_b.py::test_b", "tests/test_go.py::test_go"]
