"""The README and the manual agree with the code and with each other."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from impact_lint.source.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", read(target))
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in read("README.md")] == []


def test_ci_runs_what_the_readme_shows():
    readme = read("README.md")
    main_job, tests = re.findall(r"```sh\n(python3 -m venv .*)\n", readme)
    assert {main_job.split(" && ")[-1], *tests.split(" && ")[1:]} <= set(read(".ci/run").splitlines())
    assert set(re.findall(r"(?m)^(.*) KEPT$", readme)) <= set(re.findall(r"name = (.*)", read("setup.cfg")))


def test_every_setting_is_documented_with_its_default():
    rows = re.findall(r"(?m)^\| `(\w+)` \| ?(\d*) \|", read("docs/settings.md"))
    defaults = {field.name: str(int(field.default)) if field.default else "" for field in fields(Settings)}
    assert dict(rows) == defaults


def test_the_example_of_the_architecture_page(repo):
    page = read("docs/architecture.md")
    parts = re.split(r"(?m)^# (\S+\.py)\n", re.search(r"```python\n(.*?)```", page, re.S)[1])
    repo.write(dict(zip(parts[1::2], parts[2::2], strict=True)))

    def gaps():
        return repo.run("impact-lint", "check", "--enable", "coverage-gap").stdout

    blast = repo.run("impact-lint", "blast", "shop.core.price").stdout
    assert "shop.views.pay" in blast
    assert "tests/test_pay.py::test_pay" in blast
    assert "price" not in gaps()
    repo.write({"tests/test_pay.py": "def test_nothing(): ..."})
    assert "price" in gaps()
