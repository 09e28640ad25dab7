"""Targets, consumers, tests, risk and the three lists of unused code."""

import pytest
from sample_shop import SHOP, caller, popular

from impact_lint.analysis.radius import Radius
from impact_lint.analysis.risk import RiskFactors, assess_risk
from impact_lint.source.settings import Settings

BASKET = {
    "shop/__init__.py": "from shop.basket import Basket\n",
    "shop/basket.py": "LIMIT = 3\n\n\nclass Basket:\n    def total(self):\n        return LIMIT\n",
}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("shop/basket.py", "shop.basket"),
        ("./shop/../shop/basket.py", "shop.basket"),
        ("shop\\basket.py", "shop.basket"),
        ("shop/", "shop"),
        ("shop.basket", "shop.basket"),
        (" shop.basket.LIMIT ", "shop.basket.LIMIT"),
        ("shop.Basket.total", "shop.basket.Basket.total"),
        ("shop.basket:Basket", "shop.basket.Basket"),
        ("shop/basket.py::Basket.total", "shop.basket.Basket.total"),
        ("shop/basket.py::Basket::total", "shop.basket.Basket.total"),
        ("shop/basket.py:Basket", "shop.basket.Basket"),
        ("shop/basket.py:6", "shop.basket.Basket.total"),
        ("shop/basket.py:6:9:", "shop.basket.Basket.total"),
        ("Basket.total", "shop.basket.Basket.total"),
        ("price()", "shop.core.price"),
    ],
)
def test_ways_to_name_a_target(repo, text, name):
    assert [target.name for target in repo.write(SHOP | BASKET).project().blast([text]).targets] == [name]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shop.core.prise", "Did you mean 'shop.core.price'"),
        ("shop/cor.py", "Did you mean 'shop/core.py'"),
        ("shop/core.py::prise", "defines no 'prise'. Did you mean 'price'"),
        ("shop/core.py:99", "has no line 99"),
        ("total", "Name one of: shop.basket.Basket.total, shop.cart.total"),
        ("pyproject.toml", "is no Python source"),
        ("", "Name a file"),
    ],
)
def test_a_target_that_names_nothing(repo, text, message):
    with pytest.raises(LookupError, match=message):
        repo.write(SHOP | BASKET).project().blast([text])
    done = repo.run("impact-lint", "blast", text)
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)


def test_a_path_from_a_subfolder(repo):
    done = repo.write(SHOP).run("impact-lint", "blast", "core.py", cwd=repo.root / "shop")
    assert "shop/cart.py:5" in done.stdout


@pytest.mark.parametrize(("depth", "depths"), [(1, [1, 1]), (None, [1, 1, 2]), ("all", [1, 1, 2, 3])])
def test_depth_and_the_python_api(repo, depth, depths):
    answer = repo.write(SHOP).json("blast", "price", *(["--depth", str(depth)] if depth else []))
    assert [found["depth"] for found in answer["consumers"]] == depths
    assert answer["radius"]["files"] == len(depths) + 1
    assert answer == repo.project().blast(["price"], depth=depth).to_dict()


def test_kinds_of_tests(repo):
    repo.write(SHOP | {"tests/test_core.py": caller("test_price", "core", "price"), "tests/test_x.py": "# price"})
    assert repo.json("blast", "price")["tests"] == [
        {"id": "tests/test_core.py::test_price", "kind": "direct"},
        {"id": "tests/test_web.py::test_page", "kind": "indirect"},
    ]


def reaching(consumer_files, source_files=1000):
    return Radius(consumer_files + 1, consumer_files, source_files, 0)


@pytest.mark.parametrize(
    ("factors", "level"),
    [
        (RiskFactors(reaching(0), stale_uses=1), "critical"),
        (RiskFactors(reaching(300)), "critical"),
        (RiskFactors(reaching(299)), "high"),
        (RiskFactors(reaching(149)), "high"),
        (RiskFactors(reaching(148)), "medium"),
        (RiskFactors(reaching(0), protected=["a"]), "high"),
        (RiskFactors(reaching(0), unguarded=["a"]), "high"),
        (RiskFactors(reaching(0), breaks=1), "high"),
        (RiskFactors(reaching(6), is_public=True), "high"),
        (RiskFactors(reaching(5), is_public=True), "low"),
        (RiskFactors(reaching(21)), "medium"),
        (RiskFactors(reaching(20)), "low"),
        (RiskFactors(reaching(9, 200)), "medium"),
        (RiskFactors(reaching(8, 200)), "low"),
        (RiskFactors(reaching(5, 6)), "low"),
        (RiskFactors(reaching(0), complexity=3), "medium"),
        (RiskFactors(reaching(0), complexity=2), "low"),
    ],
)
def test_each_risk_rule_at_its_edge(factors, level):
    assert assess_risk(factors, Settings()).level == level


@pytest.mark.parametrize(
    ("settings", "level", "recommendation"),
    [
        ("", "critical", "write tests first"),
        ("tested_percent = 10", "critical", "proceed"),
        ("tested_percent = 10\nsplit_files = 8", "critical", "split"),
        ("kind = application\nshare_above_files = 50", "low", "proceed"),
        ("kind = application\nshare_above_files = 50\nprotected = shop.core", "high", "proceed"),
        ("kind = application\nshare_above_files = 50\nguarded = shop.*.price", "high", "proceed"),
    ],
)
def test_settings_move_the_verdict(repo, settings, level, recommendation):
    answer = repo.write(SHOP | popular() | {"setup.cfg": f"[impact-lint]\n{settings}\n"}).project().blast(["price"])
    assert (answer.risk.level, answer.recommendation) == (level, recommendation)


def unused(repo):
    answer = repo.json("dead")
    return [[found["symbol"] for found in answer[name]] for name in ("dead", "test_only", "unused_public")]


def test_the_three_lists_of_unused_code(repo):
    old = "def first():\n    return second()\n\ndef second():\n    pass\n\ndef probe():\n    pass\n"
    repo.write(SHOP | {"shop/_old.py": old, "tests/test_old.py": caller("test_probe", "_old", "probe")})
    assert unused(repo) == [
        ["shop._old.first", "shop._old.second"],
        ["shop._old.probe"],
        ["shop.report.summary", "shop.web.page"],
    ]
    assert repo.json("dead")["dead"][1]["evidence"] == "used only by dead code: shop._old.first"


@pytest.mark.parametrize(
    "way_in",
    [
        {"Procfile": "web: gunicorn shop.web:page\n"},
        {"setup.cfg": "[impact-lint]\nentry_points = shop.web.page\n"},
        {"shop/__main__.py": "from shop.web import page\n\npage()\n"},
        {"pyproject.toml": '[project.scripts]\nshop = "shop.web:page"\n'},
    ],
)
def test_an_application_needs_an_entry_point(repo, way_in):
    assert unused(repo.write(SHOP | {"pyproject.toml": ""})) == [[], [], []]
    assert "no entry point" in repo.run("impact-lint", "dead").stdout
    assert unused(repo.write(way_in)) == [["shop.report.summary"], [], []]


def sure_and_possible(repo, code, target):
    found = repo.write({"shop.py": code}).project().blast([f"shop.{target}"], 1)
    return [
        {consumer.symbol.removeprefix("shop.") for consumer in listed}
        for listed in (found.consumers, found.possible_consumers)
    ]


@pytest.mark.parametrize(
    "override",
    ["label = 'a'", "label: str", "def __init__(self): self.label = 'a'", "@property\n    def label(self): ..."],
)
def test_an_overridden_variable_is_not_consumed_by_siblings(repo, override):
    code = f"""
class Base:
    label = None
    def show(self): return self.label
class Own(Base):
    {override}
class Sibling(Base):
    def shout(self): return self.label
class Mixin(Base):
    def whisper(self): return self.label
class Both(Mixin, Own): ...
def of_base(item: Base): return item.label
def of_sibling(item: Sibling): return item.label
def of_class(): return Base.label
def vaguely(item: Base, name): return getattr(item, name)
"""
    sure, possible = sure_and_possible(repo, code, "Own.label")
    assert (sure - {"Own.__init__"}, possible) == ({"Base.show", "Mixin.whisper", "of_base"}, {"vaguely"})


@pytest.mark.parametrize(
    ("target", "sure"),
    [
        ("Visitor.visit_name", {"Visitor.visit", "typed"}),
        ("Printer.visit_name", {"Visitor.visit", "typed"}),
        ("Printer.visit_call", {"Visitor.visit", "typed"}),
        ("Extras.visit_extra", {"Visitor.visit", "typed"}),
        ("Stranger.visit_museum", {"Stranger.tour"}),
        ("Heir.accept_name", {"Classy.visit"}),
    ],
)
def test_part_of_a_name_makes_a_sure_consumer_only_in_the_class_family(repo, target, sure):
    code = """
        class Visitor:
            def visit(self, kind): return getattr(self, f"visit_{kind}")()
            def visit_name(self): ...
        class Extras:
            def visit_extra(self): ...
        class Printer(Extras, Visitor):
            def visit_name(self): ...
            def visit_call(self): ...
        class Stranger:
            def tour(self, place): return getattr(self, "visit_" + place)()
            def visit_museum(self): ...
        def typed(visitor: Visitor, kind): return getattr(visitor, f"visit_{kind}")()
        class Classy:
            def visit(self, kind): return getattr(type(self), f"accept_{kind}")(self)
        class Heir(Classy):
            def accept_name(self): ...
        def untyped(visitor, kind): return getattr(visitor, f"visit_{kind}")()
    """
    others = {"Visitor.visit", "Stranger.tour", "typed", "untyped"} if ".visit_" in target else set()
    assert sure_and_possible(repo, code, target) == [sure, others - sure]


@pytest.mark.parametrize("base", ["", "label = None", "def label(self): ..."])
@pytest.mark.parametrize("member", ["label = 'a'", "def label(self): ..."])
def test_super_in_a_mixin_reaches_the_next_class_in_line(repo, base, member):
    code = f"""
        class Base:
            {base or "pass"}
        class Own(Base):
            {member}
        class Mixin(Base):
            def show(self): return str(self)
        class Both(Mixin, Own): ...
    """
    repo.write({"test_shop.py": "from shop import Both\ndef test_show(): Both().show()\n"})
    assert sure_and_possible(repo, code, "Own.label") == [set(), set()]
    assert sure_and_possible(repo, code.replace("str(self)", "super().label"), "Own.label") == [{"Mixin.show"}, set()]
    assert [test.id for test in repo.project().blast(["shop.Own.label"]).tests] == ["test_shop.py::test_show"]


def test_an_override_that_a_prefix_still_calls_is_not_stale(repo):
    base = "class Visitor:\n{}    pass\ndef walk(visitor: Visitor, kind): return getattr(visitor, 'visit_' + kind)()\n"
    heir = "from base import Visitor\nclass Printer(Visitor):\n    def visit_name(self): return 1\n"
    repo.write({"base.py": base.format("    def visit_name(self): ...\n"), "heir.py": heir}).commit()
    done = repo.write({"base.py": base.format("")}).run("impact-lint", "diff")
    assert (done.returncode, "is gone" in done.stdout) == (0, False)
