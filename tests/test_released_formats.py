"""The baselines and the API snapshot that release 0.1.0 wrote still mean what they meant then."""

import json
import tomllib
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "released" / "0.1.0"
PROJECT = tomllib.loads((RELEASED / "project.toml").read_text(encoding="utf-8"))
BASELINE, SNAPSHOT = ".impact-lint-baseline.json", ".impact-lint-api.json"
MESSAGES = ["coverage-gap", "dead-symbol", "high-impact", "no-direct-test"]
ENGINE, PRICES, MODELS = "shop/_engine.py", "shop/prices.py", "shop/models.py"
CART, SHIPPING, TOOLS = "shop/cart.py", "shop/shipping.py", "shop/tools.py"


def released(name):
    return (RELEASED / name).read_bytes()


def entries(baseline):
    return json.loads(baseline)["findings"]


def replace(repo, path, old, new):
    text = (repo.root / path).read_text(encoding="utf-8")
    assert old in text
    repo.write({path: text.replace(old, new).encode()})


@pytest.fixture
def shop(repo):
    return repo.write(PROJECT["files"] | {SNAPSHOT: released("api.json")})


@pytest.fixture
def baselined(shop):
    return shop.commit().write(PROJECT["after"] | {BASELINE: released("baseline.json")})


def test_the_baseline_accepts_all_its_findings_and_has_none_to_spare(baselined):
    result = baselined.project().check(enable=MESSAGES)
    assert (result.findings, result.notes()) == ([], [])
    accepted = entries(released("baseline.json"))
    assert result.baselined == sum(entry["amounts"].get("occurrences", 1) for entry in accepted)


def test_the_same_findings_and_amounts_are_recorded_today(baselined):
    baselined.project().baseline()
    assert entries((baselined.root / BASELINE).read_bytes()) == entries(released("baseline.json"))


def test_a_new_finding_is_reported(baselined):
    replace(baselined, PRICES, "def _forgotten", "def vat():\n    return 5\n\n\ndef _forgotten")
    findings = baselined.project().check(enable=MESSAGES).findings
    assert {(found.symbol, found.rule, found.contract) for found in findings} == {
        ("shop.prices.vat", "coverage-gap", ""),
        ("shop.prices.vat", "impact-contract-broken", "Tested"),
        ("shop", "impact-contract-broken", "Health"),  # The gap lowers the score.
    }


def test_a_grown_finding_is_reported(baselined):
    baselined.write({"shop/offers.py": "from shop.prices import rate\n\nBARGAIN = rate()\n"})
    findings = baselined.project().check().findings
    grown = {(found.symbol, found.contract): found.message.partition("since the baseline: ")[2] for found in findings}
    assert grown["shop.prices", "Modules"] == "files from 4 to 5"
    assert grown["shop.prices", "Health"] == "Ca from 4 to 5"


def test_the_baseline_of_a_project_without_tests_accepts_that(repo):
    repo.write(PROJECT["without-tests"] | {BASELINE: released("baseline-without-tests.json")})
    result = repo.project().check(enable=["coverage-gap"])
    assert (result.findings, result.notes(), result.baselined) == ([], [], 1)


def test_a_check_that_did_not_run_is_no_longer_accepted(repo):
    """The release accepted it. The changelog lists this under "Upgrading"."""
    repo.write(PROJECT["not-checked"] | {BASELINE: released("baseline-not-checked.json")})
    [found] = repo.project().check().findings
    assert (found.symbol, found.rule) == ("shop.broken", "impact-not-checked")
    assert "the baseline lists this, but cannot accept it" in found.message


def test_the_snapshot_fits_the_unchanged_project(shop):
    report = shop.project().api(snapshot=SNAPSHOT).to_dict()
    assert [report[key] for key in ("breaks", "contract_changes", "not_compared", "problems")] == [[], [], [], []]


BREAKS = {
    "removed function": (PRICES, "def legacy(amount):\n    return amount\n", "", ["shop.prices.legacy"]),
    "removed constant": (PRICES, 'CURRENCY: Final = "EUR"\n', "", ["shop.prices.CURRENCY"]),
    "renamed parameter": (PRICES, "rounded=False", "whole=False", ["shop.total"]),
    "default": (PRICES, "percent=10", "percent=20", ["shop.prices.discount"]),
    "default through a constant": (PRICES, "DIGITS = 2", "DIGITS = 3", ["shop.prices.shown"]),
    "overloaded function": (PRICES, "encoding", "codec", ["shop.prices.parse"]),
    "dropped re-export": ("shop/__init__.py", '"start", ', "", ["shop.start"]),
    "re-exported function": (ENGINE, "*extras, ", "*, ", ["shop.start"]),
    "member of a private base": (ENGINE, "force=False", "force", ["shop.Engine.stop"]),
    "special method": (ENGINE, "__len__", "_length", ["shop.Engine.__len__"]),
    "instance attribute": (CART, "self.owner", "self._owner", ["shop.cart.Cart.owner"]),
    "enum member": (MODELS, "    GREEN = 2\n", "", ["shop.models.Colour.GREEN"]),
    "enum value": (MODELS, "RED = 1", "RED = 3", ["shop.models.Colour.RED"]),
    "dataclass order": (
        MODELS,
        "name: str\n    cents: int",
        "cents: int\n    name: str",
        ["shop.Item", "shop.models.Book"],
    ),
    "frozen": (MODELS, "@dataclass\nclass Book", "@dataclass(frozen=True)\nclass Book", ["shop.models.Book"]),
    "named tuple order": (MODELS, "x: int\n    y: int", "y: int\n    x: int", ["shop.models.Point"]),
    "removed base": (MODELS, "SoldOut(ShopError)", "SoldOut(Exception)", ["shop.models.SoldOut"]),
    "lost setter": (CART, "@note.setter\n    def note", "def _set_note", ["shop.cart.Cart.note"]),
    "property to method": (CART, "@property\n    def margin", "def margin", ["shop.cart.Cart.margin"]),
    "async to sync": (CART, "async def", "def", ["shop.cart.Cart.save"]),
    "generator to function": (CART, "yield self.Line()", "return [self.Line()]", ["shop.cart.Cart.lines"]),
    "nested class": (CART, "short=True", "short=False", ["shop.cart.Cart.Line.describe"]),
    "new abstract method": (SHIPPING, "def track", "@abstractmethod\n    def track", ["shop.shipping.Carrier.track"]),
    "own decorator": (TOOLS, 'reason=""', "reason", ["shop.tools.give_back", "shop.tools.refund"]),
    "library's decorator": (TOOLS, "lookup(code)", "lookup(code, kind)", ["shop.tools.lookup"]),
    "removed alias": (TOOLS, "give_back = refund\n", "", ["shop.tools.give_back"]),
    "removed script": ("pyproject.toml", 'shop = "shop.cli:main"\n', "", ["shop"]),
}
HARMLESS = {
    "body": (PRICES, "amount * percent", "percent * amount"),
    "optional parameter": (PRICES, "percent=10", "percent=10, most=None"),
    "respelled annotation": (PRICES, "Optional[str]", "str | None"),
    "respelled default": (PRICES, "digits: int = DIGITS", "digits: int = 2"),
    "positional-only name": (ENGINE, "engine,", "motor,"),
    "private function": (ENGINE, "def unreached", "def renamed"),
    "nested function": (TOOLS, "def step(by=1)", "def step(by)"),
    "keyword-only order": (MODELS, "street: str\n    town: str", "town: str\n    street: str"),
    "optional field": (MODELS, "pages: int = 0", "pages: int = 0\n    year: int = 0"),
    "static to class method": (CART, "@staticmethod\n    def carrier()", "@classmethod\n    def carrier(cls)"),
}


@pytest.mark.parametrize(("path", "old", "new", "broken"), BREAKS.values(), ids=BREAKS)
def test_the_snapshot_gives_the_breaks_that_the_revision_gives(shop, path, old, new, broken):
    replace(shop.commit(), path, old, new)
    project = shop.project()
    by_snapshot, by_revision = (
        sorted((found.name, found.reason) for found in report.breaks)
        for report in (project.api(snapshot=SNAPSHOT), project.api(base="main"))
    )
    assert [name for name, _ in by_snapshot] == broken
    assert by_snapshot == by_revision


@pytest.mark.parametrize(("path", "old", "new"), HARMLESS.values(), ids=HARMLESS)
def test_the_snapshot_lets_a_harmless_edit_pass(shop, path, old, new):
    replace(shop, path, old, new)
    report = shop.project().api(snapshot=SNAPSHOT)
    assert (report.breaks, report.contract_changes) == ([], [])


def test_the_snapshot_gives_stale_uses_and_the_next_version(shop):
    replace(shop, PRICES, "rounded=False", "whole=False")
    [found] = shop.project().api(snapshot=SNAPSHOT).breaks
    assert [(use.path, use.line) for use in found.stale_uses] == [(CART, 37), (CART, 38)]
    assert found.next_version == "2.0.0"


def test_the_snapshot_knows_what_was_deprecated(shop):
    replace(shop, TOOLS, "def old_refund", "def _old_refund")
    [found] = shop.project().api(snapshot=SNAPSHOT).breaks
    assert (found.name, found.is_removal, found.was_deprecated) == ("shop.tools.old_refund", True, True)


def test_the_snapshot_knows_annotations(shop):
    replace(shop, PRICES, "amount: float", "amount: int")
    report = shop.project().api(snapshot=SNAPSHOT)
    assert (report.breaks, [change.name for change in report.contract_changes]) == ([], ["shop.prices.shown"])
