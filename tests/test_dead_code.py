"""What is called safe to delete is safe to delete, and a name means what it resolves to."""

import pytest
from test_blind_spots import APP, dead

from impact_lint.analysis.dead import dead_in_file

JOBS = {"app/jobs.py": "def nightly():\n    return helper()\n\n\ndef helper():\n    return 1\n"}
BOTH = {"app.jobs.nightly", "app.jobs.helper"}


@pytest.mark.parametrize(
    ("path", "text", "list_name"),
    [
        ("infra/stack.ts", "handler: 'app/jobs.nightly'", "uncertain"),
        ("crontab", "0 3 * * * python -c 'from app.jobs import nightly'", "uncertain"),
        (".github/workflows/run.yml", "run: deploy --entry-point=nightly", "uncertain"),
        ("app/_fast.pyx", "nightly()", "uncertain"),
        ("supervisor.cnf", "command=worker --config app/jobs.py", "uncertain"),
        ("zappa.json", '{"function": "app.jobs.nightly"}', ""),
        ("README.md", "`nightly` runs at three.", "dead"),
        ("app/locale/de.po", 'msgid "nightly"', "dead"),
        ("app/jobs.pyi", "def nightly() -> int: ...", "dead"),
        (".impact-lint-baseline.json", '{"symbol": "app.jobs.nightly"}', "dead"),
    ],
)
def test_a_name_in_another_file(repo, path, text, list_name):
    assert dead(repo.write(APP | JOBS)) >= BOTH
    answer = repo.write({path: text}).project().dead()
    for name in ("dead", "uncertain"):
        assert {found.symbol for found in getattr(answer, name)} & BOTH == (BOTH if name == list_name else set())
    assert list_name != "uncertain" or path in answer.uncertain[0].evidence
    in_editor = repo.project().ask(lambda index: dead_in_file(index, "app/jobs.py"))
    assert {found.symbol for found in in_editor} == (BOTH if list_name == "dead" else set())


def main(code):
    return APP | {"app/cli.py": code + "\n"}


SUM = "class Sum:\n    def step(self):\n        return 1\n"


@pytest.mark.parametrize(
    "use",
    [
        "import lib\ndef main():\n    lib.run(plugins={'sum': [Sum]})",
        "import lib\ndef main():\n    lib.register(Sum())",
        "import lib\ndef main():\n    options = {}\n    options['sum'] = Sum()\n    lib.run(**options)",
        "import lib\nENGINE = lib.Engine(Sum())\ndef main():\n    return ENGINE",
        "def main(connection):\n    connection.create_aggregate('sum', 1, Sum)",
        "def main():\n    return dir(Sum)",
    ],
)
def test_the_methods_of_a_class_that_is_handed_on_are_alive(repo, use):
    assert "app.cli.Sum.step" in dead(repo.write(main(SUM + "def main():\n    return Sum()")))
    assert "app.cli.Sum.step" not in dead(repo.write(main(SUM + use)))


def test_a_test_that_lists_attributes_keeps_none_alive(repo):
    test = """
        import inspect
        def test_all(thing):
            for name, _ in inspect.getmembers(thing):
                getattr(thing, name)
    """
    repo.write(main(SUM + "def main():\n    return Sum()") | {"tests/test_all.py": test})
    assert "app.cli.Sum.step" in dead(repo)
    assert [found.symbol for found in repo.project().ask(lambda index: dead_in_file(index, "app/cli.py"))] == [
        "app.cli.Sum.step"
    ]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("cast", "cast(price, 1)"),
        ("patch", "patch(price)"),
        ("format", "format(price)"),
        ("globals", "globals()[price]"),
        ("vars", "vars(price)['a']"),
        ("next", "next(price)"),
    ],
)
@pytest.mark.parametrize("source", ["from app.own import {}\n", "from app.own import *\n", ""])
def test_a_function_of_the_project_may_have_any_name(repo, name, call, source):
    definition = f"def {name}(function=None, *_):\n    return function()\n"
    late = "" if source else f"if True:\n    {definition.replace(chr(10) + ' ', chr(10) + '     ')}"
    code = f"from app.core import price\n{source.format(name)}def main():\n    return {call}\n{late}"
    project = repo.write(main(code) | {"app/own.py": definition}).project()
    for target in (f"app.{'own' if source else 'cli'}.{name}", "app.core.price"):
        assert [found.symbol for found in project.blast([target]).consumers] == ["app.cli.main"]


def test_an_alias_means_what_it_stands_for(repo):
    code = """
        from typing import cast as c
        from unittest.mock import patch as replace
        class Box:
            def get(self): ...
        def main(thing):
            with replace("app.core.price"):
                return c("Box", thing).get()
    """
    project = repo.write(main(code)).project()
    assert [found.symbol for found in project.blast(["app.cli.Box.get"]).consumers] == ["app.cli.main"]
    assert project.blast(["app.core.price"]).consumers == []


def test_a_generic_of_the_project_may_be_called_literal(repo):
    code = "class Literal:\n    def show(self): ...\ndef main(node: Literal[int]):\n    node.show()"
    assert "app.cli.Literal.show" not in dead(repo.write(main(code)))


TARGET = "from xml.etree.ElementTree import XMLParser\nclass Target:\n    def comment(self, text): ...\n"


@pytest.mark.parametrize(
    "use",
    [
        "    def parse(self):\n        XMLParser(target=self)\ndef main():\n    Target().parse()",
        "class Feed:\n    def __init__(self):\n        self.to = Target()\n"
        "        XMLParser(target=self.to)\nmain = Feed",
        "ONE = Target()\ndef main():\n    XMLParser(target=ONE)",
        "def make():\n    return Target()\ndef main():\n    XMLParser(target=make())",
        "def main():\n    XMLParser(lambda: Target())",
        "def main():\n    return {'app.cli.Target': 1}",
    ],
)
def test_further_ways_to_hand_an_object_to_a_library(repo, use):
    found = dead(repo.write(main(f"{TARGET}{use}\ndef unused(): ...\n")))
    assert found & {"app.cli.Target.comment", "app.cli.unused"} == {"app.cli.unused"}


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("serve('cli:step')", {}),
        ("timeit('step()')", {}),
        ("return '%(step)s' % globals()", {}),
        ("return text.format(**globals())", {}),
        ("import ply.lex as lex; lex.lex()", {}),
        ("pass", {"docs/Makefile": "all:\n\trun step\n"}),
        ("pass", {"run.ps1": "run step".encode("utf-16")}),
    ],
)
def test_further_uses_that_no_import_shows(repo, body, files):
    found = dead(repo.write(main(f"def step(): ...\ndef unused(): ...\ndef main():\n    {body}\n") | files))
    assert "app.cli.step" not in found
    assert ("app.cli.unused" in found) == ("**" not in body and "ply" not in body)


@pytest.mark.parametrize(
    ("path", "files", "is_dead"),
    [
        ("app/extra.py", {}, True),
        ("app/extra.py", {"scrapy.cfg": "[settings]\ndefault = app.extra\n"}, False),
        ("app/spiders/one.py", {"app/spiders/__init__.py": "", "app/conf.py": "start(['app.spiders'])\n"}, False),
        ("features/environment.py", {}, False),
        ("backend/docs/conf.py", {}, False),
        ("app/tests_e2e/e2e_test_login.py", {}, False),
    ],
)
def test_a_file_that_nothing_imports_may_be_loaded_by_a_tool(repo, path, files, is_dead):
    found = dead(repo.write(main("def main(): ...") | files | {path: "def before_all(): ...\n"}))
    assert any(name.endswith(".before_all") for name in found) == is_dead
