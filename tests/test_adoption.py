"""`init`, the baseline, and the ready-made contract sets."""

import json
import tomllib
from pathlib import Path

import pytest
from sample_shop import SHOP, caller, contract

from impact_lint.cli.main import COMMANDS, main
from impact_lint.rules.baseline import BASELINE_FILE, read_baseline

SETS = sorted((Path(__file__).parents[1] / "contracts").glob("*.cfg"))
INI = """; Ours.
[importlinter]
root_package = shop

[importlinter:contract:blast-radius]
name = Layers
type = layers
layers =
    shop.cart
    shop.core

[pylint.MASTER]
load-plugins = pylint.extensions.mccabe  # keep
jobs = 1

[flake8]
enable_extensions =
    G,
max-line-length = 100"""
TOML = """
[tool.importlinter]  # Ours.
root_packages = ["shop"]

[tool.pylint.main]
load-plugins = "pylint.extensions.mccabe"

[[tool.importlinter.contracts]]
name = "Layers"
type = "layers"
layers = ["shop.cart", "shop.core"]
"""


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def command(repo, name, *words):
    return main([name, "--root", str(repo.root), *words])


def exit_codes(repo):
    runs = [("lint-imports",), ("pylint", "--disable=C", "shop"), ("flake8", "shop")]
    return [repo.run(*words).returncode for words in runs]


@pytest.mark.parametrize(
    "files",
    [{}, {"setup.cfg": INI.replace("\n", "\r\n").encode()}, {"pyproject.toml": SHOP["pyproject.toml"] + TOML}],
    ids=["nothing", "ini", "toml"],
)
def test_init_passes_on_day_one_and_then_guards(shop, files):
    assert command(shop.write(files), "init") == 0
    assert exit_codes(shop) == [0, 0, 0]
    shop.write({"shop/core.py": SHOP["shop/core.py"].replace("amount", "cents")})
    assert "Contracts: " + ("2" if files else "1") + " kept, 1 broken" in shop.run("lint-imports").stdout
    assert "W7804" in shop.run("pylint", "shop/core.py").stdout
    assert "ILT104" in shop.run("flake8", "shop/core.py").stdout


def test_init_loses_nothing_and_a_second_run_changes_nothing(shop):
    command(shop.write({"setup.cfg": INI.replace("\n", "\r\n").encode()}), "init")
    written = (shop.root / "setup.cfg").read_bytes()
    assert written.count(b"\n") == written.count(b"\r\n")
    assert set(INI.splitlines()) - set(written.decode().splitlines()) == {
        "load-plugins = pylint.extensions.mccabe  # keep",
        "    G,",
    }
    assert b"mccabe, impact_lint  # keep" in written
    assert b"G, ILT" in written
    shop.commit()
    assert (command(shop, "init"), shop.git("status", "--porcelain")) == (0, "")


def test_each_command_is_a_method_and_runs_as_a_module(shop):
    project = shop.project()
    assert [name for name in COMMANDS if not callable(getattr(project, name, None))] == []
    printed = shop.run("python", "-m", "impact_lint", "init", "--dry-run", "--format", "json").stdout
    assert project.init(dry_run=True).to_dict() == json.loads(printed)
    assert project.init().added
    assert project.baseline(enable=["dead-symbol"]).entries == {"coverage-gap": 1}
    assert not project.check(enable=["coverage-gap"]).fails


def test_an_ordinary_edit_after_init_is_quiet(shop):
    command(shop, "init")
    shop.write({"shop/core.py": "def price(amount, tax=0):\n    return amount * 2 + tax\n"})
    shop.write({"shop/gift.py": caller("wrap", "core", "price", "1")})
    shop.write({"tests/test_gift.py": caller("test_wrap", "gift", "wrap")})
    assert exit_codes(shop) == [0, 0, 0]


def test_init_extends_the_files_that_the_hosts_read(shop):
    inline = '[tool.importlinter]\nroot_package = "shop"\ncontracts = [{name = "Mine", type = "layers"}]\n'
    shop.write({".pylintrc": "[FORMAT]\nmax-line-length = 99\n", "tox.ini": "[flake8]\n", "pyproject.toml": inline})
    command(shop, "init")
    assert "[MAIN]\nload-plugins = impact_lint" in (shop.root / ".pylintrc").read_text()
    assert (shop.root / "tox.ini").read_text() == "[flake8]\nenable-extensions = ILT\n"
    contracts = tomllib.loads((shop.root / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    assert [entry["type"] for entry in contracts] == ["layers", "blast_radius"]


def test_init_does_not_shadow_a_later_file_of_flake8(shop):
    command(shop.write({"tox.ini": "[testenv:flake8]\n", ".flake8": "[flake8]\n"}), "init")
    assert ["ILT" in (shop.root / name).read_text() for name in ("tox.ini", ".flake8")] == [False, True]


def test_a_dry_run_and_a_broken_file_leave_everything_alone(shop, capsys):
    assert (command(shop, "init", "--dry-run"), shop.git("status", "--porcelain")) == (0, "")
    shop.write({"tox.ini": "flake8]\n"}).commit()
    assert (command(shop, "init"), shop.git("status", "--porcelain")) == (2, "")
    assert "tox.ini" in capsys.readouterr().err


def test_the_baseline_is_a_ratchet_in_every_host(shop):
    hosts = "\n[pylint.main]\nload-plugins = impact_lint\n[flake8]\nenable-extensions = ILT\n"
    shop.write({"setup.cfg": contract("blast_radius", max_files=3) + hosts})
    assert (command(shop, "check"), command(shop, "baseline")) == (1, 0)
    shop.write({"shop/report.py": "# Lines move.\n" + SHOP["shop/report.py"]})
    assert exit_codes(shop) == [0, 0, 0]
    shop.write({"shop/more.py": caller("_more", "core", "price", "1")})
    assert exit_codes(shop) == [1, 4, 1]
    assert "files from 4 to 5" in shop.project().check().findings[0].message


def test_entries_that_no_longer_apply_are_reported_and_then_dropped(shop):
    command(shop.write({"setup.cfg": contract("blast_radius", max_files=3)}), "baseline")
    (shop.root / "shop/report.py").unlink()
    assert [entry.symbol for entry in shop.project().check().obsolete_baseline] == ["shop.core"]
    assert "Rule KEPT (1 warning)" in shop.run("lint-imports").stdout
    command(shop, "baseline")
    assert json.loads((shop.root / BASELINE_FILE).read_text()) == {"format_version": 1, "findings": []}


@pytest.mark.parametrize(
    ("content", "complaint"), [("<<<<<<< HEAD", "damaged"), ("[]", "damaged"), ('{"format_version": 9}', "version 9")]
)
def test_an_unusable_baseline_stops_the_check_until_it_is_rewritten(shop, capsys, content, complaint):
    shop.write({"setup.cfg": contract("blast_radius", max_files=3), BASELINE_FILE: content})
    assert (command(shop, "check"), complaint in capsys.readouterr().err) == (2, True)
    assert (command(shop, "baseline"), command(shop, "check")) == (0, 0)


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_a_ready_made_set_runs(shop, path):
    shop.write({f"shop/accounts/{name}.py": "" for name in ("__init__", "models", "views")})
    shop.write({"setup.cfg": path.read_text().replace("myproject", "shop")}).commit()
    shop.git("tag", "v1.0.0")
    shop.git("update-ref", "refs/remotes/origin/main", "HEAD")
    done = shop.run("lint-imports")
    assert f"{path.read_text().count('[importlinter:contract')} kept, 0 broken" in done.stdout


def test_init_in_a_monorepo_names_every_folder_of_a_namespace(repo):
    repo.write({"a/pyproject.toml": "", "a/src/acme/a/__init__.py": "ONE = 1\n"})
    repo.write({"b/pyproject.toml": "", "b/src/acme/b/__init__.py": "from acme.a import ONE\n"})
    assert repo.run("impact-lint", "init").stdout.endswith("PYTHONPATH=a/src:b/src\n")
    assert repo.run("lint-imports", env={"PYTHONPATH": "a/src:b/src"}).returncode == 0


UNREADABLE = {"shop/broken.py": "def broken(:\n"}


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("init", {"setup.cfg": "[impact-lint]\nkind = application\n"}),
        ("baseline", {"setup.cfg": contract("blast_radius", max_files=3)}),
    ],
)
def test_what_was_not_checked_is_never_accepted(shop, name, files):
    printed = shop.write(UNREADABLE | files).run("impact-lint", name).stdout
    assert ("cannot accept impact-not-checked" in printed, printed.count("shop/broken.py")) == (True, 1)
    assert "impact-not-checked" not in {entry.rule for entry in read_baseline(str(shop.root))}
    assert [finding.rule for finding in shop.project().check().findings] == ["impact-not-checked"]


def test_a_baseline_that_lists_what_was_not_checked_accepts_only_the_rest(shop):
    command(shop.write({"setup.cfg": contract("blast_radius", max_files=3)}), "baseline")
    baseline = json.loads((shop.root / BASELINE_FILE).read_text())
    entry = {"symbol": "shop.broken", "rule": "impact-not-checked", "contract": "Rule", "detail": "", "amounts": {}}
    shop.write(UNREADABLE | {BASELINE_FILE: json.dumps(baseline | {"findings": [entry, *baseline["findings"]]})})
    result = shop.project().check()
    assert (result.fails, result.baselined, len(result.findings)) == (True, 1, 1)
    assert result.findings[0].message.endswith("the baseline lists this, but cannot accept it")
    assert shop.project().baseline().dropped == 1


GAP = {"shop/tax.py": "def vat(amount):\n    return amount / 5\n"}
SETUP = 'from setuptools import setup\n\nsetup(name="shop")\n'


@pytest.mark.parametrize(
    ("linter", "name", "text"),
    [
        ("flake8", ".flake8", "[flake8]\nselect = E,F\n"),
        ("flake8", "tox.ini", "[flake8]\nselect = E\nextend_select = B9\n"),
        ("flake8", "setup.cfg", "[flake8]\nignore = E501, I\n"),
        ("flake8", "setup.cfg", "[flake8]\nextend-ignore = I\n"),
        ("pylint", ".pylintrc", "[MESSAGES CONTROL]\ndisable = all\nenable = unused-import\n"),
        ("pylint", "setup.cfg", "[pylint.messages control]\nenable = unused-import\ndisable = C, W\n"),
        ("pylint", "pyproject.toml", SHOP["pyproject.toml"] + '[tool.pylint."messages control"]\ndisable = ["all"]\n'),
    ],
)
def test_init_is_not_silenced_by_a_broad_selection(shop, linter, name, text):
    assert command(shop.write({name: text}), "init") == 0
    assert (shop.run(linter, "shop").returncode, shop.project().init().added) == (0, [])
    printed = shop.write(GAP | {"shop/_old.py": "def _unused():\n    return 1\n"}).run(linter, "shop").stdout
    assert ("shop.tax.vat is public" in printed, "dead code" in printed) == (True, False)


def test_init_keeps_off_what_was_switched_off_by_name(shop):
    shop.write({"setup.cfg": "[flake8]\nextend-ignore = ILT\n[pylint]\ndisable = all, coverage-gap\n"})
    assert "setup.cfg ignores ILT" in shop.run("impact-lint", "init").stdout
    assert [shop.write(GAP).run(linter, "shop").returncode for linter in ("flake8", "pylint")] == [0, 0]


@pytest.fixture
def backend(repo):
    """A project in a subfolder, with a line that only the settings above it allow."""
    files = {name: text for name, text in SHOP.items() if name != "pyproject.toml"} | {"setup.py": SETUP}
    repo.write({f"backend/{name}": text for name, text in files.items()})
    repo.write({"backend/shop/wide.py": f"TEXT = '{'x' * 120}'\n", ".flake8": "[flake8]\nmax-line-length = 140\n"})
    pylint = '[tool.pylint.main]\nmax-line-length = 140\ndisable = ["missing-docstring"]\n'
    return repo.write({"pyproject.toml": pylint}).commit()


def linted_in_backend(repo):
    return [repo.run(linter, "shop", cwd=repo.root / "backend").returncode for linter in ("flake8", "pylint")]


def test_init_in_a_subfolder_extends_the_settings_above(backend):
    assert "../.flake8: the flake8 plugin" in backend.run("impact-lint", "init", "--root", "backend").stdout
    assert linted_in_backend(backend) == [0, 0]
    assert linted_in_backend(backend.write({"backend/shop/tax.py": GAP["shop/tax.py"]})) == [1, 4]


def test_init_neither_hides_nor_edits_settings_that_other_code_shares(backend):
    backend.write({"worker/jobs.py": "def run():\n    return 1\n"}).commit()
    for _ in range(2):
        printed = backend.run("impact-lint", "init", "--root", "backend").stdout
        assert ("enable-extensions = ILT" in printed, printed.count("left alone")) == (True, 2)
    assert (linted_in_backend(backend), backend.git("diff", "--name-only")) == ([0, 0], "")


def test_contracts_pass_over_the_defaults_of_other_tools(shop):
    assert command(shop.write({"setup.cfg": "[DEFAULT]\nowner = us\n"}), "init") == 0
    assert (command(shop, "check"), shop.run("lint-imports").returncode) == (0, 0)
