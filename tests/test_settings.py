"""Settings in every ordinary spelling, and the layouts that are found with none."""

import shutil

import pytest
from sample_shop import SHOP, caller

from impact_lint import Project
from impact_lint.source.settings import Settings, load_settings

INI = "[impact-lint]\nprotected = shop.a, shop.b\nhigh_percent = 20\nkind = library\n"
TOML = '[tool.impact-lint]\nprotected = ["shop.a", "shop.b"]\nhigh_percent = 20\nkind = "library"\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.cfg", INI),
        ("setup.cfg", "\ufeff" + INI.replace("\n", "\r\n")),
        ("setup.cfg", INI.replace("= shop.a, ", "=\n  shop.a,  # first\n\n  ")),
        ("setup.cfg", INI.replace("shop.a, shop.b", "shop.a shop.b")),
        ("setup.cfg", INI.replace("shop.a, shop.b", '["shop.a", "shop.b"]')),
        ("setup.cfg", INI.replace("high_percent = 20", "High-Percent: 20%").replace("library", '"Library"')),
        ("setup.cfg", INI.replace("impact-lint", "Impact_Lint")),
        ("setup.cfg", INI.replace("impact-lint", "tool:impact-lint")),
        ("setup.cfg", "[DEFAULT]\nowner = us\nkind = library\n" + INI.replace("kind = library\n", "")),
        ("pyproject.toml", TOML),
        ("pyproject.toml", "\ufeff" + TOML.replace("\n", "\r\n")),
        ("pyproject.toml", TOML.replace('", "', ", ").replace("20", '"20.0"').replace("-", "_")),
    ],
)
def test_spellings(repo, name, text):
    expected = Settings(protected=("shop.a", "shop.b"), high_percent=20, kind="library")
    assert load_settings(str(repo.write({name: text.encode()}).root)) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"setup.cfg": "[impact-lint]\nprotcted = a"}, "setup.cfg: unknown impact-lint setting 'protcted'. Did you"),
        ({"setup.cfg": "[DEFAULT]\nowner = us\n[impact-lint]\ndeph = 1"}, "unknown impact-lint setting 'deph'"),
        ({"setup.cfg": "[impact-lint]\ndepth = 0"}, "'depth' must be a whole number of 1 or more"),
        ({"setup.cfg": "[impact-lint]\nhigh_percent = 150"}, "from 0 to 100"),
        ({"setup.cfg": "[impact-lint]\nkind = app"}, "'library' or 'application'"),
        ({"setup.cfg": "[impact-lint]\nedges = a"}, "'user -> used'"),
        ({"setup.cfg": "[impact-lint]\nsource_roots = missing"}, "'missing' is no folder"),
        ({"setup.cfg": "[impact-lint]\ncoverage_data = a.xml\n  b.xml"}, "must be a single value"),
        ({"setup.cfg": "[impact-lint]\ndepth = 1\ndepth = 2"}, "setup.cfg cannot be read"),
        ({"setup.cfg": INI.encode("utf-16")}, "Save it as UTF-8"),
        ({"pyproject.toml": "[tool.impact-lint]\ndepth ="}, "pyproject.toml cannot be read"),
        ({"pyproject.toml": "[impact-lint]\ndepth = 1"}, "[tool.impact-lint]"),
        ({"setup.cfg": INI, "pyproject.toml": TOML}, "Keep them in one"),
    ],
)
def test_a_bad_setting_stops_the_run(repo, files, message):
    done = repo.write(SHOP | files).run("impact-lint", "blast", "price")
    assert done.returncode == 2
    assert message in done.stderr


def consumers(repo, target="shop.core.price"):
    return [found.symbol for found in repo.project().blast([target], depth=1).consumers]


@pytest.mark.parametrize(
    ("core", "cart", "others"),
    [
        ("", "", {"shop/__init__.py": ""}),
        ("", "", {}),
        ("src/", "src/", {"pyproject.toml": ""}),
        ("code/", "code/", {"pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["code"]'}),
        ("code/", "code/", {"setup.cfg": "[options]\npackage_dir =\n  =code"}),
        ("code/", "code/", {"setup.cfg": "[impact-lint]\nsource_roots = ./code/"}),
        ("site/", "site/", {"site/manage.py": ""}),
        ("libs/a/src/", "apps/b/", {"libs/a/pyproject.toml": "", "apps/b/pyproject.toml": ""}),
    ],
    ids=["flat", "namespace", "src", "setuptools", "setup.cfg", "setting", "django", "monorepo"],
)
def test_layouts(repo, core, cart, others):
    repo.write(others | {f"{core}shop/core.py": SHOP["shop/core.py"], f"{cart}shop/cart.py": SHOP["shop/cart.py"]})
    assert consumers(repo) == ["shop.cart.total"]


def test_a_member_of_a_workspace_opens_the_workspace(repo):
    repo.write({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["a"]', "a/pyproject.toml": "", "a/one.py": ""})
    assert Project.open(repo.root / "a/one.py").root == repo.root


@pytest.mark.parametrize("has_git", [True, False])
def test_what_is_left_out(repo, has_git):
    folders = ("ignored", "env/lib", "build/lib", "node_modules/x", "generated", "checks")
    repo.write(SHOP | {f"{folder}/use.py": caller("use", "core", "price") for folder in folders})
    settings = "[impact-lint]\nexclude = generated/\ntests = checks/\n"
    repo.write({".gitignore": "ignored/\n", "env/pyvenv.cfg": "", "setup.cfg": settings})
    if not has_git:
        shutil.rmtree(repo.root / ".git")
    assert consumers(repo) == ["shop.cart.total", "shop.report.summary"]


def test_a_changed_setting_takes_effect_over_a_warm_cache(repo):
    assert consumers(repo.write(SHOP), "summary") == []
    repo.write({"setup.cfg": "[impact-lint]\nedges = shop.web.page -> shop.report.summary\n"})
    assert consumers(repo, "summary") == ["shop.web.page"]
    assert consumers(repo.write({"setup.cfg": "[impact-lint]\nexclude = shop/web.py\n"}), "summary") == []
