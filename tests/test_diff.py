"""`impact-lint diff` and `impact-lint tests`, run as commands on real repositories."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from sarif_schema import valid_sarif

ROOT = Path(__file__).parent.parent
CORE = "def price(amount, rate=2):\n    return amount * rate\n\n\ndef tax(amount):\n    return amount / 5\n"
SHOP = {
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "shop"\nversion = "1.0"\n',
    "shop/__init__.py": "",
    "shop/core.py": CORE,
    "shop/cart.py": "from shop.core import price\n\n\ndef total(items):\n    return price(len(items), rate=3)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([1]) == 3\n",
    "tests/test_tax.py": "from shop.core import tax\n\n\ndef test_tax():\n    assert tax(5) == 1\n",
}
NEW_TAX = {"shop/core.py": CORE.replace("/ 5", "/ 4")}
RENAMED_KEYWORD = {"shop/core.py": CORE.replace("rate", "factor")}


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def symbols(review):
    return [change.symbol for change in review.changes]


def test_an_empty_change_says_so(shop):
    done = shop.run("impact-lint", "diff", "--fail-on", "low")
    assert done.returncode == 0
    assert "and the working tree are the same" in done.stdout


def test_a_stale_use_fails_with_its_place_and_migration(shop):
    shop.write(RENAMED_KEYWORD)
    done = shop.run("impact-lint", "diff")
    assert done.returncode == 1
    assert done.stdout.startswith("Critical risk: the change leaves 1 stale use.")
    assert "shop/cart.py:5" in done.stdout
    answer = shop.json("diff")
    assert answer == shop.project().diff().to_dict()
    assert [entry["name"] for entry in answer["breaks"]] == ["shop.core.price"]
    assert answer["actions"][0]["priority"] == "must"
    assert answer["size"] == "S"


def test_the_documented_review_is_what_the_command_prints(shop):
    shop.write(RENAMED_KEYWORD)
    shown = (ROOT / "docs/diff.md").read_text().split("```text\n")[1].partition("```")[0]
    printed = shop.run("impact-lint", "diff").stdout
    assert [line for line in shown.splitlines() if line not in printed and not line.startswith("Compared")] == []


def test_gates_on_risk_and_scope(shop):
    shop.write({"shop/core.py": CORE.replace("amount * rate", "rate * amount")})
    assert shop.run("impact-lint", "diff", "--fail-on", "medium").returncode == 0
    assert shop.run("impact-lint", "diff", "--fail-on", "LOW").returncode == 1
    assert shop.run("impact-lint", "diff", "--scope", "shop/core.py").returncode == 1


def test_each_comparison_sees_its_own_change_and_touches_nothing(shop):
    shop.git("switch", "-qc", "topic")
    shop.write(NEW_TAX).commit().write({"shop/staged.py": "A = 1\n"}).git("add", "-A")
    shop.write({"shop/naïve file.py": "B = 2\n"})
    git_index = (shop.root / ".git/index").read_bytes()
    project = shop.project()
    assert symbols(project.diff(commit="HEAD")) == ["shop.core.tax"]
    assert [file.path for file in project.diff(staged=True).files] == ["shop/staged.py"]
    assert [file.path for file in project.diff().files] == ["shop/naïve file.py", "shop/staged.py"]
    assert len(project.diff(base="main").files) == 3
    assert (shop.root / ".git/index").read_bytes() == git_index


def test_staged_changes_are_read_from_git_and_not_from_the_disk(shop):
    shop.write(RENAMED_KEYWORD).git("add", "-A")
    project = shop.write({"shop/core.py": CORE}).project()
    assert project.diff(staged=True).stale_uses == 1
    assert project.diff().revisions.same


def test_a_base_means_the_merge_base_and_a_merge_its_first_parent(shop):
    shop.git("switch", "-qc", "topic")
    shop.write(NEW_TAX).commit().git("switch", "-q", "main")
    shop.write({"shop/later.py": "A = 1\n"}).commit().git("switch", "-q", "topic")
    assert symbols(shop.project().diff(base="main")) == ["shop.core.tax"]
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-edit", "topic")
    assert symbols(shop.project().diff(commit="HEAD")) == ["shop.core.tax"]


def test_a_root_commit_adds_everything(shop):
    assert {change.category for change in shop.project().diff(commit="HEAD").changes} == {"added"}


def test_dependents_of_deleted_code_come_from_the_old_tree(shop):
    (shop.root / "shop/core.py").unlink()
    review = shop.project().diff()
    assert "shop.cart.total" in {consumer.symbol for consumer in review.consumers}
    assert review.risk.level == "critical"


def test_a_worktree_and_a_subfolder(repo, tmp_path):
    repo.write({f"my app/{name}": text for name, text in SHOP.items()}).commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    (tmp_path / "tree/my app/shop/core.py").write_text(RENAMED_KEYWORD["shop/core.py"])
    done = repo.run("impact-lint", "diff", "--format", "github", cwd=tmp_path / "tree/my app")
    assert "::error file=my app/shop/cart.py,line=5,title=stale-use::" in done.stdout


def test_a_member_of_a_monorepo_says_that_it_sees_only_itself(repo):
    repo.write({f"libs/shop/{path}": text for path, text in SHOP.items()}).commit()
    member, note = repo.root / "libs/shop", "only libs/shop/ was read"
    assert repo.run("impact-lint", "diff", cwd=member).stderr == ""
    repo.write({"libs/app/pyproject.toml": "", "libs/app/app.py": "from shop.core import tax\n\nDUE = tax(5)\n"})
    for words in (["diff"], ["tests"], ["blast", "tax"]):
        done = repo.run("impact-lint", *words, cwd=member)
        assert (done.returncode, note in done.stderr, "libs/app/" in done.stderr) == (0, True, True)
    assert note in repo.run("pytest", "--impact", cwd=member, env={"PYTHONPATH": "."}).stdout
    whole = repo.run("impact-lint", "blast", "tax")
    assert ("app.DUE" in whole.stdout, whole.stderr) == (True, "")


def test_line_endings_that_git_converts_are_no_change(shop):
    shop.write({"shop/rates.json": "[\n]\n", ".gitattributes": "* text eol=crlf\n"}).commit()
    (shop.root / "shop/rates.json").unlink()
    shop.git("restore", ".")
    assert b"\r\n" in (shop.root / "shop/rates.json").read_bytes()
    assert shop.project().diff().revisions.same


@pytest.mark.parametrize("words", [["--base", "nope"], ["--commit", "nope"], ["--base=--output=x"], ["--base="]])
def test_an_unknown_ref_cannot_run(shop, words):
    done = shop.run("impact-lint", "diff", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert "git knows no revision" in done.stderr
    assert not (shop.root / "x").exists()


def test_no_commits_and_no_repository_cannot_run(repo):
    assert "no commits" in repo.write(SHOP).run("impact-lint", "diff", "--staged").stderr
    shutil.rmtree(repo.root / ".git")
    done = repo.run("impact-lint", "tests")
    assert done.returncode == 2
    assert "git init" in done.stderr


def test_the_edge_of_a_shallow_clone_is_no_root_commit(shop, tmp_path):
    shop.write(NEW_TAX).commit().git("clone", "-q", "--depth=1", shop.root.as_uri(), str(tmp_path / "shallow"))
    done = shop.run("impact-lint", "diff", "--commit", "HEAD", cwd=tmp_path / "shallow")
    assert done.returncode == 2
    assert "--deepen" in done.stderr


def test_ci_supplies_the_base_or_runs_everything(shop, monkeypatch):
    shop.git("switch", "-qc", "topic")
    shop.write(NEW_TAX).commit()
    monkeypatch.setenv("CI", "true")
    assert shop.project().tests().selection == "all"
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert [test.id for test in shop.project().tests().tests] == ["tests/test_tax.py::test_tax"]


def test_tests_tells_none_these_and_all_apart(shop):
    assert shop.run("impact-lint", "tests").stdout.startswith("Run no tests")
    assert (
        shop.run("impact-lint", "tests", "shop.core.price", "--format", "ids").stdout
        == "tests/test_cart.py::test_total\n"
    )
    assert "shop/core.py:5 shop.core.tax" in shop.write(NEW_TAX).run("impact-lint", "tests", "--why").stdout
    answer = shop.write({"shop/model.bin": b"\0"}).json("tests")
    assert (answer["selection"], len(answer["tests"])) == ("all", 2)
    assert "shop/model.bin is a binary file" in answer["reason"]


def test_a_complex_change_gets_its_score_areas_and_chains(shop):
    login = "def check_password(user):\n    return user.cache\n"
    main = "from shop.access import check_password\nif __name__ == '__main__':\n    check_password(1)\n"
    shop.write({"shop/access.py": login, "shop/__main__.py": main}).commit()
    (file,) = shop.write({"shop/access.py": login.replace("(user)", "(user, strict=True)")}).project().diff().complexity
    assert (file.score, file.review, file.areas) == (7, "deep", ["shop"])
    assert file.chains[0][0].path == "shop/__main__.py"


def test_formats_for_ci(shop):
    shop.write(RENAMED_KEYWORD)
    printed = {
        name: shop.run("impact-lint", "diff", "--format", name).stdout
        for name in ("markdown", "sarif", "mermaid", "dot", "html")
    }
    assert printed["markdown"].startswith("<!-- impact-lint diff -->\n\n**Critical risk**")
    assert "stale-use" in {result["ruleId"] for result in json.loads(printed["sarif"])["runs"][0]["results"]}
    assert all("total" in printed[name] for name in ("mermaid", "dot", "html"))


@pytest.mark.parametrize("edit", [{}, RENAMED_KEYWORD | {"shop/b é.py": "def broken(:\n"}, {"shop/core.py": ""}])
def test_sarif_passes_the_standards_schema(shop, edit):
    (run,) = valid_sarif(shop.write(edit).run("impact-lint", "diff", "--format", "sarif").stdout)["runs"]
    assert ("stale-use" in {result["ruleId"] for result in run["results"]}) == bool(edit)


def test_the_hook_stops_a_stale_use_under_pre_commit(shop, tmp_path):
    manifest = ROOT / ".pre-commit-hooks.yaml"
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    assert shop.run("pre-commit", "validate-manifest", str(manifest), env=home).returncode == 0
    hook = yaml.safe_load(manifest.read_text())[0]
    # The installed command stands in for the environment that pre-commit would download.
    hook |= {"language": "system", "entry": f"{Path(sys.executable).parent}/{hook['entry']}"}
    shop.write({".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": [hook]}]})}).commit()
    shop.write(NEW_TAX).git("add", "-A")
    assert shop.run("pre-commit", "run", env=home).returncode == 0
    shop.write(RENAMED_KEYWORD).git("add", "-A")
    done = shop.run("pre-commit", "run", env=home)
    assert done.returncode == 1
    assert "shop/cart.py:5" in done.stdout
