"""lint-imports, pylint and flake8, as real processes."""

import io
import json
import re
import sys

import pytest
from pylint.lint import Run
from pylint.reporters import CollectingReporter
from sample_shop import SHOP, caller, contract, popular
from sarif_schema import valid_sarif

from impact_lint.index.workers import FEWEST_FILES
from impact_lint.rules.catalog.coverage_gap import CoverageGap
from impact_lint.rules.registry import messages

OURS = ",".join(name for name, message in messages().items() if message.is_default)
ONLY_OURS = ("--load-plugins=impact_lint", "--disable=all", f"--enable={OURS}", "--persistent=n")
TOML = """
[tool.importlinter]
root_packages = ["shop"]
contract_types = ["reach: impact_lint.contracts.BlastRadius"]

[[tool.importlinter.contracts]]
name = "Rule"
type = "reach"
modules = ["shop.**"]
max_files = 3
max_percent = 99.5
"""
TOO_WIDE = "shop.core reaches 4 files (66.7% of 6), over max_files = 3"


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def pylint(repo, *words, **more):
    done = repo.run("pylint", *ONLY_OURS, "-f", "json2", *words, **more)
    return sorted((m["path"], m["line"], m["symbol"], m["message"]) for m in json.loads(done.stdout)["messages"])


def flake8(repo, *words, **more):
    done = repo.run("flake8", "--enable-extensions=ILT", "--select=ILT", *words, **more)
    assert not done.stderr
    names = {message.flake8_code: name for name, message in messages().items()}
    rows = re.findall(r"(?m)^(.*?):(\d+):\d+: (\w+) (.*)", done.stdout)
    return sorted((path, int(line), names[code], text) for path, line, code, text in rows)


def pylint_here(*words):
    """In this process, as VS Code runs it."""
    reporter = CollectingReporter()
    Run([*ONLY_OURS, "--clear-cache-post-run=y", *words], reporter=reporter, exit=False)
    return [(message.line, message.symbol, message.msg) for message in reporter.messages]


@pytest.mark.parametrize("file", ["setup.cfg", ".importlinter", "pyproject.toml"])
def test_every_host_reads_the_same_contract_and_gives_the_same_count(shop, file):
    shop.write({file: SHOP[file] + TOML if file in SHOP else contract("blast_radius", max_files=3)})
    done = shop.run("lint-imports")
    assert (done.returncode, TOO_WIDE in done.stdout, "shop/cart.py:5" in done.stdout) == (1, True, True)
    expected = [("shop/core.py", 1, "blast-radius-exceeded", f"{TOO_WIDE} (contract 'Rule')")]
    assert pylint(shop, "shop/core.py") == flake8(shop, "shop/core.py") == expected
    assert shop.project().blast(["shop.core"]).radius.files == 4


def test_grimps_stale_cache_does_not_change_the_verdict(shop):
    user = "from shop import extra\n\ndef use():\n    return extra.help()\n"
    ignoring = contract("blast_radius", max_files=1, modules="shop.extra", ignored_imports="shop.user -> shop.extra")
    shop.write({"shop/user.py": user, "setup.cfg": contract("blast_radius", max_files=9)})
    assert shop.run("lint-imports").returncode == 0
    shop.write({"shop/extra.py": "def help():\n    pass\n", "setup.cfg": ignoring})
    for words in ((), ("--no-cache",)):
        assert "Rule KEPT (1 ignored import)" in shop.run("lint-imports", *words).stdout


def test_lint_imports_shows_errors_as_typed(shop):
    shop.write({"setup.cfg": contract("blast_radius", max_files="[/x]:100:")})
    assert "[/x]:100:" in shop.run("lint-imports").stdout
    shop.write({"setup.cfg": contract("public_api", base="[/x]:100:")})
    done = shop.run("lint-imports")
    assert (done.returncode, "[/x]:100:" in done.stdout) == (1, True)


def test_parallel_runs_from_a_cold_cache_agree(shop):
    shop.write({"setup.cfg": contract("public_api", base="main")})
    shop.write({"shop/core.py": SHOP["shop/core.py"].replace("amount", "cents")})
    found = pylint(shop, "-j2", "shop")
    assert [entry[:3] for entry in found] == [
        ("shop/cart.py", 5, "stale-use"),
        ("shop/core.py", 1, "public-api-break"),
        ("shop/report.py", 4, "coverage-gap"),
    ]
    assert flake8(shop, "-j2", "shop") == found


def test_the_unsaved_buffer_is_what_counts(shop):
    buffer = "# coding: latin-1\n" + SHOP["shop/core.py"] + "\n\ndef café():\n    return 1\n"
    expected = [("shop/core.py", 6, "coverage-gap", "shop.core.café is public, but no test reaches it")]
    assert pylint(shop, "--from-stdin", "shop/core.py", stdin=buffer) == expected
    assert flake8(shop, "--stdin-display-name=shop/new.py", "-", stdin="def new():\n    pass\n")[0][1] == 1
    assert flake8(shop, "shop/core.py") == []


def test_inline_disables(shop, monkeypatch):
    shop.write({"setup.cfg": contract("blast_radius", max_files=3)})
    shop.write(
        {
            "shop/core.py": '"""Prices."""\n# pylint: disable=blast-radius-exceeded\n'
            + SHOP["shop/core.py"]
            + "@staticmethod\nasync def one():  # pylint: disable=coverage-gap\n    return 1\n"
            + "@staticmethod\nasync def two():  # noqa: ILT102\n    return 2\n"
        }
    )
    monkeypatch.chdir(shop.root)
    assert [entry[:2] for entry in pylint_here("--enable=useless-suppression", "shop/core.py")] == [(9, "coverage-gap")]
    assert [entry[1] for entry in flake8(shop, "shop/core.py")] == [1, 6]


def test_a_long_lived_process_sees_other_files_and_contracts_change(shop, monkeypatch):
    monkeypatch.chdir(shop.root)

    def lint():
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SHOP["shop/report.py"].encode())))
        return [symbol for _, symbol, _ in pylint_here("--from-stdin", "shop/report.py")]

    assert lint() == ["coverage-gap"]
    shop.write({"tests/test_report.py": caller("test_it", "report", "summary")})
    assert lint() == []
    shop.write({"setup.cfg": contract("code_health", max_efferent=0)})
    assert lint() == ["impact-contract-broken"]


def test_high_impact_never_fails_pylint_and_the_rest_is_opt_in(shop):
    shop.write(popular() | {"shop/core.py": SHOP["shop/core.py"] + "\n\ndef _forgotten():\n    pass\n"})
    done = shop.run("pylint", "--load-plugins=impact_lint", "--disable=C", "shop/core.py")
    assert (done.returncode, re.findall(r"\w78\d\d", done.stdout)) == (0, ["I7801"])
    assert flake8(shop, "--ignore=E501", "shop/core.py") == []
    everything = flake8(shop, "--extend-select=ILT101,ILT108,ILT109", "shop/core.py")
    assert [entry[2] for entry in everything] == ["high-impact", "no-direct-test", "dead-symbol"]
    assert pylint(shop, "--enable=no-direct-test,dead-symbol", "shop/core.py") == everything


def test_a_project_without_tests_gets_one_message(shop):
    (shop.root / "tests/test_web.py").unlink()
    (only,) = pylint(shop, "shop")
    assert "No tests" in only[3]
    assert flake8(shop, "-j2", "shop") == [only]
    assert len(flake8(shop, "shop/web.py")) == 1


def test_a_contract_that_cannot_run_does_not_look_clean_or_hide_the_rest(shop):
    shop.write({"setup.cfg": contract("public_api", base="nowhere")})
    assert [entry[2] for entry in flake8(shop, "shop/report.py")] == ["impact-not-checked", "coverage-gap"]
    ((_, _, name, text),) = flake8(shop, "--select=ILT104", "shop/report.py")
    assert (name, text.startswith("Not checked:"), "nowhere" in text) == ("public-api-break", True, True)


def test_an_internal_error_is_a_message(shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    monkeypatch.setattr(CoverageGap, "find", lambda *_: 1 / 0)
    ((_, symbol, text),) = pylint_here("shop/core.py")
    assert (symbol, "ZeroDivisionError" in text) == ("impact-not-checked", True)


def test_an_unparsable_importer_is_named(shop):
    shop.write({"shop/bad.py": "from shop.core import price\ndef broken(:\n"})
    ((_, _, name, text),) = flake8(shop, "shop/core.py", "shop/web.py")
    assert (name, "shop/bad.py does not parse" in text) == ("impact-not-checked", True)


def test_contracts_in_another_file(shop):
    shop.write({"ci/rules.ini": contract("blast_radius", max_files=3)})
    assert flake8(shop, "--impact-config=ci/rules.ini", "shop/core.py")[0][3].startswith(TOO_WIDE)
    assert pylint(shop, "--impact-config=ci/rules.ini", "shop/core.py")[0][3].startswith(TOO_WIDE)


def test_flake8_loads_no_engine_when_idle_and_no_grimp_when_not(shop):
    def imported(*words):
        script = "import sys; from flake8.main.cli import main; main(); print(*sys.modules)"
        return set(shop.run("python", "-c", script, "shop/core.py", *words).stdout.split())

    shop.write({"setup.cfg": contract("blast_radius", max_files=3)})
    assert {name for name in imported() if name.startswith("impact_lint.")} == {
        "impact_lint.hosts",
        "impact_lint.hosts.flake8_plugin",
    }
    assert imported("--enable-extensions=ILT") & {"ILT103", "grimp", "importlinter", "pylint"} == {"ILT103"}


def test_flake8_workers_build_a_large_index_with_workers_of_their_own(repo):
    files = {f"wide/m{number}.py": "def lone():\n    pass\n" for number in range(2 * FEWEST_FILES)}
    repo.write(files | {"wide/__init__.py": "", "wide/__main__.py": "from wide.m1 import lone\n\nlone()\n"})
    done = repo.run("flake8", "-j2", "--enable-extensions=ILT", "--select=ILT109,ILT110", "wide/m0.py", "wide/m1.py")
    assert (done.stdout, done.stderr) == ("wide/m0.py:1:1: ILT109 wide.m0.lone is dead code: nothing uses it\n", "")


def test_github_can_follow_each_sarif_result_while_lines_move(shop):
    def fingerprints():
        (run,) = valid_sarif(shop.run("impact-lint", "diff", "--format", "sarif").stdout)["runs"]
        return [result["partialFingerprints"] for result in run["results"] if result["ruleId"] == "stale-use"]

    twice = SHOP["shop/cart.py"].replace("    return", "    price(amount=2)\n    return")
    shop.write({"shop/cart.py": twice, "shop/core.py": SHOP["shop/core.py"].replace("amount", "cents")})
    before = fingerprints()
    shop.write({"shop/cart.py": f"# Lines move.\n{twice}"})
    assert (len(before), fingerprints()) == (2, before)
