"""The plan command as a whole: its formats, size, gates and register."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import sample_shop
import yaml

from impact_lint.errors import ImpactLintError
from impact_lint.report.document import render_text
from impact_lint.report.plan import plan_document

LIBRARY = '[build-system]\nrequires = []\n[project]\nname = "shop"\nversion = "1.0"\n'
SHOP = {
    "README.md": "Shop\n",
    "shop/__init__.py": "",
    "shop/core/__init__.py": "",
    "shop/core/money.py": """
        def rounded(amount):
            return round(amount, 2)


        def price(amount):
            return rounded(amount * 1.2)
    """,
    "shop/billing/__init__.py": "",
    "shop/billing/invoice.py": """
        from shop.core.money import price, rounded


        def total(amounts):
            return sum(price(amount) for amount in amounts)


        def refund(amount):
            return -rounded(amount)
    """,
    "shop/web/__init__.py": "",
    "shop/web/pages.py": """
        from shop.billing.invoice import total


        def basket(amounts):
            try:
                return total(amounts)
            except (KeyError, ValueError):
                return None
    """,
    "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef amount():\n    return 10\n",
    "tests/test_money.py": "from shop.core.money import price\n\n\ndef test_price(amount):\n    assert price(amount)\n",
    "tests/test_invoice.py": "from shop.billing.invoice import total\n\n\ndef test_total():\n    assert total([1])\n",
    "tests/test_notes.py": "def test_nothing():\n    # price is covered elsewhere\n    assert 1\n",
    "tests/test_namesake.py": "def test_local():\n    price = 1\n    assert price\n",
}
PRICE = "shop.core.money.price"


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def callers(count):
    source = "from shop.core.money import price\n\n\ndef use():\n    return price(1)\n"
    return {f"shop/{'billing' if number % 2 else 'web'}/user{number}.py": source for number in range(count)}


def test_json_has_the_blast_and_the_assessment(shop):
    plan, blast = shop.json("plan", PRICE), shop.json("blast", PRICE)
    assert {key: plan[key] for key in blast} == blast
    assert plan == shop.project().plan([PRICE]).to_dict()
    assert (plan["size"], plan["effort"], plan["outside_scope"]) == ("XS", "simple_fix", [])
    assert plan["domains"] == {"backend": ["shop/core/money.py", "shop/billing/invoice.py", "shop/web/pages.py"]}
    assert [subsystem["name"] for subsystem in plan["subsystems"]] == ["shop.core", "shop.billing", "shop.web"]
    assert plan["subsystem_calls"] == [
        {"caller": "shop.billing", "callee": "shop.core", "uses": 1},
        {"caller": "shop.web", "callee": "shop.billing", "uses": 1},
    ]


def test_tests_are_told_from_mentions_and_the_command_runs_them(shop):
    plan = shop.project().plan([PRICE])
    (row,) = plan.target_tests
    assert (row.direct, row.indirect) == (["tests/test_money.py::test_price"], ["tests/test_invoice.py::test_total"])
    assert [(mention.path, mention.line) for mention in row.mentions] == [("tests/test_notes.py", 2)]
    assert "2 passed" in shop.run(*plan.test_command.split(), env={"PYTHONPATH": "."}).stdout


@pytest.mark.parametrize(("runner", "files"), [("pytest", 3), ("pytest", 7), ("unittest", 2)])
def test_a_shell_runs_the_command_and_only_the_affected_tests(repo, runner, files):
    test = "import unittest, core\nclass T(unittest.TestCase):\n    def test_it(self):\n        core.{}()\n"
    repo.write({"core.py": "def one(): ...\ndef two(): ...\n", "tests/__init__.py": ""})
    repo.write({f"tests/test_{number}.py": test.format("one" if number else "two") for number in range(files + 1)})
    repo.write({"pytest.ini": "[pytest]\n"} if runner == "pytest" else {})
    command = repo.project().plan(["core.one"]).test_command
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = repo.run(shutil.which("sh"), "-c", command, env={"PATH": path})
    assert done.returncode == 0
    assert f" {files} passed" in done.stdout if runner == "pytest" else f"Ran {files} tests" in done.stderr


def test_namesakes_are_told_apart(repo):
    repo.write(sample_shop.SHOP | sample_shop.popular())
    text = render_text(plan_document(repo.project().plan(["price"])))
    assert "start with summary, shop.user0.use, shop.user1.use and 3 more" in text


def test_work_is_in_dependency_order_with_what_to_reuse(shop):
    plan = shop.project().plan(["shop.web.pages.basket", "shop.billing.invoice.total", PRICE])
    assert [(task.text, task.after) for task in plan.work] == [
        ("Pin today's behaviour of `basket` with tests", ()),
        ("Change `price`", (1,)),
        ("Change `total`", (2,)),
        ("Change `basket`", (3,)),
    ]
    assert [(entry.kind, entry.symbol.rpartition(".")[2]) for entry in plan.reuse] == [
        ("helper", "rounded"),
        ("fixture", "amount"),
    ]
    assert [gap.symbol for gap in plan.gaps] == ["shop.web.pages.basket"]


def test_a_small_change_fits_one_screen_and_all_shows_every_section(shop):
    assert len(shop.run("impact-lint", "plan", PRICE).stdout.splitlines()) <= 24
    whole = shop.run("impact-lint", "plan", PRICE, "--all", "--format", "markdown").stdout
    assert re.findall("^## (.*)", whole, re.MULTILINE) == [
        "Targets",
        "Consumers",
        "Tests",
        "Subsystems",
        "Domains and facts",
        "Work breakdown",
    ]
    assert "```mermaid" in whole
    for path, line in re.findall(r"`([\w/]+\.py):(\d+)`", whole):
        assert int(line) <= len((shop.root / path).read_text().splitlines())


def test_front_matter_is_yaml(shop):
    shop.write({"pyproject.toml": LIBRARY, "shop/core/a: b.py": "x = 1\n"}).commit()
    text = shop.run("impact-lint", "plan", PRICE, "shop/core/a: b.py", "--format", "markdown").stdout
    matter = yaml.safe_load(text.split("---\n")[1])
    assert matter["targets"] == [PRICE, "shop.core.a: b"]
    assert matter["risk_counts"] == {"critical": 0, "high": 0, "medium": 0, "low": 1}
    wanted = {"size": "S", "effort": "simple_fix", "domains": ["backend"], "test_suite": "pytest"}
    assert matter.items() >= (wanted | {"contract_change": True, "change_kind": "code"}).items()


def test_html_holds_the_report(shop):
    page = shop.run("impact-lint", "plan", PRICE, "--format", "html").stdout
    assert page.lower().startswith("<!doctype html") and "Work breakdown" in page


@pytest.mark.parametrize(("files", "size"), [(1, "XS"), (2, "S"), (3, "M"), (6, "M"), (7, "L"), (10, "L"), (11, "XL")])
def test_size_counts_the_edited_production_files(repo, files, size):
    edited = {f"app/part{number}.py": "def run():\n    pass\n" for number in range(files)}
    uncounted = {"app/api_pb2.py": "", "app/made.py": "# @generated\n", "app/tests/test_it.py": "def test_it(): ...\n"}
    assert repo.write({"app/__init__.py": "", **edited, **uncounted}).project().plan([*edited, *uncounted]).size == size


def test_edited_source_fails_the_gate_and_documents_do_not(shop):
    shop.write({"README.md": "More\n", "docs/conf.py": "", "tests/test_new.py": "", "setup.cfg": "[flake8]\n"})
    assert shop.run("impact-lint", "plan", PRICE).returncode == 0
    shop.write({"shop/web/née nouvelle.py": "x = 1\n"})
    before = shop.git("status", "--porcelain")
    done = shop.run("impact-lint", "plan", PRICE)
    assert done.returncode == 1
    assert "née nouvelle.py" in done.stdout and "impact-lint diff" in done.stderr
    assert shop.run("impact-lint", "plan", PRICE, "--allow-edits").returncode == 0
    assert shop.git("status", "--porcelain") == before


def test_edits_are_those_of_the_project_and_not_of_its_repository(repo):
    repo.write({f"service/{path}": text for path, text in SHOP.items()} | {"service/pyproject.toml": ""}).commit()
    repo.write({"other/tool.py": ""})
    (repo.root / "service/shop/web/pages.py").unlink()
    assert repo.json("plan", PRICE, "--root", "service")["edited_files"] == ["shop/web/pages.py"]


def test_without_a_commit_there_is_no_edit_gate(repo):
    plan = repo.write(SHOP).project().plan([PRICE])
    assert (plan.edited_files, plan.failed_gates) == (None, [])


@pytest.mark.parametrize(
    "scope",
    [
        ["shop/core", "shop/billing/"],
        ["shop.core, shop.billing.**"],
        ["./shop/[cb]*"],
        ["core\nbilling"],
        ["shop\\core", "shop/billing/invoice.py"],
    ],
)
def test_impact_outside_the_scope_names_its_chain(shop, scope):
    (escape,) = shop.project().plan([PRICE], scope=scope).outside_scope
    assert [(place.path, place.line) for place in escape.chain] == [
        ("shop/web/pages.py", 6),
        ("shop/billing/invoice.py", 5),
        ("shop/core/money.py", 5),
    ]


def test_scope_gate_and_bad_input(shop):
    assert shop.run("impact-lint", "plan", PRICE, "--scope", "shop").returncode == 0
    done = shop.run("impact-lint", "plan", PRICE, "--scope", "shop.core")
    assert done.returncode == 1 and "leaves the scope" in done.stdout
    with pytest.raises(ImpactLintError, match=r"Did you mean 'shop\.billing'"):
        shop.project().plan([PRICE], scope=["shop.biling"])
    unknown = shop.run("impact-lint", "plan", "shop.core.money.prize")
    assert unknown.returncode == 2 and PRICE in unknown.stderr


def test_a_wide_change_is_split_along_subsystems(shop):
    done = shop.write(callers(60)).commit().run("impact-lint", "plan", PRICE)
    assert done.returncode == 1
    assert re.search(r"split\..*shop\.billing \(31 files\)", done.stdout)


def test_untested_public_code_asks_for_tests_first(shop):
    plan = shop.write({"pyproject.toml": LIBRARY, **callers(8)}).commit().project().plan([PRICE])
    assert plan.failed_gates == ["the recommendation is to write tests first."]
    assert plan.work[0].text.startswith("Pin today's behaviour of")


def test_a_risk_that_the_baseline_holds_is_accepted(shop):
    shop.write({"pyproject.toml": LIBRARY})

    def dispositions():
        return {risk.kind: risk.disposition for risk in shop.project().plan(["shop.web.pages.basket"]).risks}

    assert dispositions() == {"untested": "open", "interface": "open"}
    assert shop.run("impact-lint", "baseline").returncode == 0
    assert dispositions() == {"untested": "accepted", "interface": "open"}


def test_doubt_becomes_questions(shop):
    loader = """
        from importlib import import_module


        def load(name):
            return import_module(f"shop.core.{name}"), import_module(f"shop.web.{name}")
    """
    plan = shop.write({"shop/loader.py": loader, "shop/broken.py": "def (:\n"}).project().plan([PRICE])
    texts = [question.text for question in plan.questions]
    assert any(text.startswith(f"Does `shop/broken.py` use `{PRICE}`?") for text in texts)
    (dynamic,) = [text for text in texts if "dynamic import" in text]
    assert "`shop/loader.py:5` load `shop.core.money`?" in dynamic


@pytest.mark.parametrize(
    ("files", "runner", "command"),
    [
        ({}, "none", ""),
        ({"manage.py": "", "app/tests.py": "{case}"}, "django", "python manage.py test app.tests"),
        ({"tests/test_app.py": "{case}"}, "unittest", "python -m unittest tests.test_app"),
    ],
)
def test_the_runner_is_told_from_the_project(repo, files, runner, command):
    case = (
        "import unittest\nimport app\n\nclass TestIt(unittest.TestCase):\n    def test_it(self):\n        app.run()\n"
    )
    repo.write({"app/__init__.py": "def run(): ...\n"} | {path: text.format(case=case) for path, text in files.items()})
    plan = repo.project().plan(["app.run"])
    assert (plan.facts.test_suite.value, plan.test_command) == (runner, command)


def test_files_as_windows_saves_them(shop):
    before = json.dumps(shop.project().plan([PRICE]).to_dict()["subsystems"])
    saved = {path: b"\xef\xbb\xbf" + (shop.root / path).read_bytes().replace(b"\n", b"\r\n") for path in SHOP}
    assert json.dumps(shop.write(saved).project().plan([PRICE]).to_dict()["subsystems"]) == before
    assert "catches `KeyError` and `ValueError` around `total`" in before


def test_the_manual_shows_real_output(shop):
    manual = (Path(__file__).parents[1] / "docs/plan.md").read_text()
    assert f"$ impact-lint plan {PRICE}\n{render_text(plan_document(shop.project().plan([PRICE])))}\n" in manual
