"""A contract is kept only if it was checked, and under lint-imports Grimp says what the modules are."""

import pytest
from sample_shop import SHOP, caller, contract


def unchecked(repo):
    return [found["message"] for found in repo.json("check")["findings"] if found["rule"] == "impact-not-checked"]


@pytest.mark.parametrize(
    ("kind", "options"),
    [("public_api", {}), ("blast_radius", {"max_risk": "high"}), ("change_scope", {"max_size": "XL"})],
)
def test_a_file_that_does_not_parse_at_the_base(repo, kind, options):
    repo.write(SHOP | {"setup.cfg": contract(kind, base="main", **options), "shop/old.py": "def gone(:\n"}).commit()
    (message,) = unchecked(repo.write({"shop/old.py": ""}))
    assert message.startswith("shop/old.py cannot be compared with main, where it does not parse")
    assert "Rule BROKEN" in repo.run("lint-imports").stdout


def test_a_module_that_cannot_be_compared_can_be_accepted(repo):
    settings = contract("public_api", base="main", accepted_breaks="shop.old")
    repo.write(SHOP | {"setup.cfg": settings, "shop/old.py": "def gone(:\n"}).commit().write({"shop/old.py": ""})
    answer = repo.json("check")
    assert (answer["findings"], answer["warnings"]) == ([], [])


@pytest.mark.parametrize(
    ("files", "cause"),
    [({}, "no entry point"), ({"shop/__main__.py": "from shop.gen import go\ngo()\n"}, "the missing module shop.gen")],
)
def test_dead_code_that_cannot_be_told(repo, files, cause):
    settings = contract("code_health", forbid_dead_code="true")
    repo.write({"setup.cfg": settings, "shop/__init__.py": "def unused(): ...\n"} | files)
    (message,) = unchecked(repo)
    assert cause in message
    assert "Rule BROKEN" in repo.run("lint-imports").stdout


LIMIT = contract("blast_radius", modules="shop.core", max_files=1)
CORE = {"shop/__init__.py": "", "shop/core.py": "def price(amount):\n    return amount\n"}
USER = {"shop/use.py": caller("use", "core", "price")}


def test_grimp_says_where_a_package_lies(repo):
    repo.write({f"odd/place/{name}": text for name, text in (CORE | USER).items()} | {"setup.cfg": LIMIT})
    assert "odd/place/shop/use.py" in repo.run("lint-imports", env={"PYTHONPATH": "odd/place"}).stdout


def test_a_namesake_of_the_package_is_no_part_of_it(repo):
    attic = {f"lib/{name}": text for name, text in (CORE | USER).items()}
    assert "Rule KEPT" in repo.write(CORE | attic | {"setup.cfg": LIMIT}).run("lint-imports").stdout


def test_grimp_says_which_modules_exist(repo):
    repo.write(CORE | USER | {"setup.cfg": LIMIT, ".gitignore": "use.py"})
    assert "shop/use.py" in repo.run("lint-imports").stdout


def test_an_import_that_only_grimp_reads_counts(repo):
    source = "def new[T: (int, str) = int](): pass; from shop import core\n"
    settings = LIMIT + "[impact-lint]\nmax_file_bytes = 45\n"
    done = repo.write(CORE | {"shop/use.py": source, "setup.cfg": settings}).run("lint-imports")
    assert ("Rule BROKEN" in done.stdout, "shop/use.py:1" in done.stdout) == (True, True)


def test_the_stale_edges_of_grimps_cache_are_left_out(repo):
    settings = contract("code_health", modules="shop.use", max_efferent=1)
    repo.write(CORE | {"setup.cfg": settings, "shop/use.py": "from shop import extra\nimport shop.extra\n"})
    assert "Rule KEPT" in repo.run("lint-imports").stdout
    assert "Rule KEPT" in repo.write({"shop/extra.py": ""}).run("lint-imports").stdout
    (repo.root / "shop/extra.py").unlink()
    assert "Rule KEPT" in repo.run("lint-imports").stdout


def tagged_break(repo, tag, **options):
    files = {
        "pyproject.toml": SHOP["pyproject.toml"].replace('version = "1.0.0"', 'dynamic = ["version"]'),
        "setup.cfg": contract("public_api", base="latest-tag", **options),
        "shop/old.py": "def gone(): ...\n",
    }
    repo.write(SHOP | files).commit().git("tag", "v1.0.0")
    repo.write({"shop/old.py": ""})
    repo.commit().git("tag", tag)
    return repo


@pytest.mark.parametrize("built", ["shop/_version.py", ".gitignore", "CHANGELOG.md"])
def test_a_build_does_not_make_a_release_differ_from_its_tag(repo, built):
    tagged_break(repo.write({".gitignore": "", "CHANGELOG.md": ""}), "v1.1.0").write({built: "# built\n"})
    assert repo.json("api", "--base", "latest-tag")["compared_with"].startswith("v1.0.0")


@pytest.mark.parametrize(("tag", "verdict"), [("v2.0.0", "KEPT"), ("v1.1.0", "BROKEN")])
def test_a_version_that_stands_in_the_tags_alone(repo, tag, verdict):
    assert f"Rule {verdict}" in tagged_break(repo, tag, allow_major_bump="true").run("lint-imports").stdout


def test_a_file_that_ci_stamps_does_not_turn_off_the_tests_under_tox(repo):
    repo.write(SHOP | {"CHANGELOG.md": ""}).commit().write({"CHANGELOG.md": "1.0\n"})
    assert "Run all tests" in repo.run("impact-lint", "tests", env={"TOX_ENV_NAME": "py"}).stdout
