"""The contract types, in process. tests/test_hosts.py shows that every host gives the same findings."""

import random
from itertools import permutations

import pytest
from sample_shop import SHOP, contract, popular

from impact_lint.analysis.consumers import find_consumers
from impact_lint.analysis.radius import radius_files
from impact_lint.analysis.targets import target_of
from impact_lint.errors import ImpactLintError
from impact_lint.index.imports import import_graph
from impact_lint.reach.consumer_cache import count_consumer_files
from impact_lint.reach.edge_filter import edge_filter
from impact_lint.rules import checking


def check(repo, kind, top_level="", **options):
    return repo.write({"setup.cfg": contract(kind, top_level, **options)}).project().check()


def found(repo, kind, top_level="", **options):
    return [(finding.rule, finding.symbol) for finding in check(repo, kind, top_level, **options).findings]


def core_files(repo, top_level="", **options):
    (finding,) = check(repo, "blast_radius", top_level, modules="shop.core", max_files=0, **options).findings
    return finding.amounts["files"]


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def test_a_module_over_the_limit_comes_with_its_consumers(shop):
    (finding,) = check(shop, "blast_radius", modules="shop.**", max_files=3).findings
    assert finding.message == "shop.core reaches 4 files (66.7% of 6), over max_files = 3"
    assert [(step.path, step.line) for step in finding.evidence] == [
        ("shop/cart.py", 5),
        ("shop/report.py", 5),
        ("shop/checkout.py", 5),
    ]
    assert not check(shop, "blast_radius", modules="shop.**", max_files=4).fails


@pytest.mark.parametrize(("depth", "files"), [("1", 3), ("2", 4), ("ALL", 5)])
def test_depth(shop, depth, files):
    assert core_files(shop, depth=depth) == files


def test_symbol_level_and_percent(shop):
    assert found(shop, "blast_radius", level="Symbol", max_percent="60.5 %  # agreed") == [
        ("blast-radius-exceeded", "shop.core.price")
    ]


def test_max_risk_is_the_highest_level_allowed(shop):
    shop.write(popular())
    assert found(shop, "blast_radius", max_risk="high") == [("blast-radius-exceeded", "shop.core")]
    assert found(shop, "blast_radius", max_risk="critical") == []


def test_consumers_outside_the_root_packages_do_not_count(shop):
    shop.write({"other/__init__.py": "from shop.core import price\n\ndef f():\n    return price(1)\n"})
    assert core_files(shop) == 4


def test_an_ignored_import_takes_its_uses_along(shop):
    assert core_files(shop, ignored_imports="shop.cart -> shop.core") == 2
    assert core_files(shop, ignore_imports="shop.* -> shop.core") == 1


def test_a_use_through_a_re_export_goes_with_the_last_chain(shop):
    shop.write({"shop/facade.py": "from shop.core import price as price\n"})
    shop.write({"shop/report.py": "from shop.facade import price\n\ndef summary():\n    return price(1)\n"})
    assert core_files(shop, ignored_imports="shop.report -> shop.facade") == core_files(shop) - 1


def test_type_checking_imports_count_unless_excluded(shop):
    shop.write(
        {
            "shop/core.py": SHOP["shop/core.py"] + "\n\nclass Money:\n    pass\n",
            "shop/hints.py": """
                from typing import TYPE_CHECKING
                if TYPE_CHECKING:
                    from shop.core import Money
                def show(amount: "Money"): ...
            """,
        }
    )
    assert (core_files(shop), core_files(shop, "exclude_type_checking_imports = True")) == (5, 4)


def test_an_unmatched_ignored_import_can_be_a_warning(shop):
    options = {"max_files": 9, "ignored_imports": "shop.a -> shop.b", "unmatched_ignored_imports_alerting": "warn"}
    assert "shop.a -> shop.b" in check(shop, "blast_radius", **options).warnings[0]


@pytest.mark.parametrize("depth", [1, 2, 3, None])
def test_the_pass_over_many_targets_counts_as_a_single_blast_does(repo, depth):
    files = {"ring/__init__.py": ""}
    for number in range(9):
        files[f"ring/m{number}.py"] = f"""
            from ring import m{(number + 1) % 9} as near, m{number * 4 % 9} as far
            class Box{number}:
                def get{number}(self): return near.first()
                def put(self, other): return other.get{number * 2 % 9}()
            def first(): return second() or far.Box{number * 4 % 9}().put(None)
            def second(): return near.second()
        """

    def compare(index):
        units = [unit for path in index.layout.source_files for unit in (f"{path}|", *index.symbols(path))]
        targets = {unit: target_of(index, unit).nodes for unit in units}
        singly = {
            unit: len(radius_files(index, nodes, find_consumers(index, nodes, depth))[1])
            for unit, nodes in targets.items()
        }
        assert count_consumer_files(index, "all", units, depth) == {unit: n for unit, n in singly.items() if n} != {}

    repo.write(files).project().ask(compare)


def test_many_findings_share_a_limit_on_their_evidence(shop, monkeypatch):
    monkeypatch.setattr(checking, "MOST_CONSUMERS", 2)
    monkeypatch.setattr(checking, "FEWEST_CONSUMERS", 1)
    (finding,) = check(shop, "blast_radius", modules="shop.**", max_files=3).findings
    assert [step.path for step in finding.evidence] == ["shop/cart.py", "shop/report.py", "shop/core.py"]
    assert finding.evidence[-1].text == "may have more consumers: `impact-lint blast shop.core` lists all"
    assert finding.amounts == {"files": 4}


@pytest.mark.parametrize("seed", range(4))
def test_a_use_is_cut_off_exactly_when_grimp_loses_the_last_chain(repo, seed):
    chance, modules = random.Random(seed), [f"m{number}" for number in range(9)]
    forms = ["import shop.{}", "if TYPE_CHECKING:\n    import shop.{}"]
    files = {
        f"shop/{name}.py": "\n".join(chance.choice(forms).format(other) for other in chance.sample(modules, 2))
        for name in modules
    }

    def compare(index):
        allows, names = edge_filter(index, files, True, frozenset()).allows, index.layout.modules
        before, after = (import_graph(index, type_checking=typing, implied=False) for typing in (True, False))
        for user, used in permutations(files, 2):
            pair = {"importer": names[user], "imported": names[used]}
            if before.direct_import_exists(**pair):
                assert allows(user, used) == after.direct_import_exists(**pair)
            else:
                assert allows(user, used) == (after.chain_exists(**pair) or not before.chain_exists(**pair))

    repo.write(files | {"shop/__init__.py": ""}).project().ask(compare)


def edit_price(shop):
    return shop.write({"shop/core.py": SHOP["shop/core.py"].replace("* 2", "* 3")})


def test_with_a_base_only_the_change_is_measured(shop):
    assert found(shop, "blast_radius", base="main", max_files=1) == []
    shop.git("checkout", "-q", "-b", "work")
    edit_price(shop).commit()
    (finding,) = check(shop, "blast_radius", base="main", max_files=1).findings
    assert (finding.path, finding.line, finding.amounts) == ("shop/core.py", 1, {"files": 4})
    assert found(shop, "blast_radius", base="main", modules="shop.cart", max_files=1) == []


def test_a_deleted_module_reaches_its_former_consumers(shop):
    (shop.root / "shop/core.py").unlink()
    (finding,) = check(shop, "blast_radius", base="main", max_risk="high").findings
    assert "critical" in finding.message


def rename_parameter(shop):
    return shop.write({"shop/core.py": SHOP["shop/core.py"].replace("amount", "cents")})


def test_a_break_comes_with_its_stale_use_and_bump(shop):
    stale, broken = check(rename_parameter(shop), "public_api", modules="shop.**", base="main").findings
    assert (stale.rule, stale.path, stale.line) == ("stale-use", "shop/cart.py", 5)
    assert (broken.rule, broken.path, broken.line) == ("public-api-break", "shop/core.py", 1)
    assert "major" in broken.message
    assert "cents" in broken.advice


def test_an_accepted_break_keeps_the_contract_and_names_what_it_left(shop):
    result = check(rename_parameter(shop), "public_api", base="main", accepted_breaks="shop.core.price, shop.gone")
    assert not result.fails
    assert [warning.split()[:2] for warning in result.warnings] == [
        ["accepted_breaks:", "shop.gone"],
        ["shop/cart.py:5", "still"],
    ]


def test_latest_tag_and_a_major_bump(shop):
    shop.git("tag", "v1.0.0")
    rename_parameter(shop).commit()
    assert check(shop, "public_api", base="latest-tag", allow_major_bump="true").fails
    shop.write({"pyproject.toml": SHOP["pyproject.toml"].replace("1.0.0", "2.0.0")})
    assert not check(shop, "public_api", base="latest-tag", allow_major_bump="true").fails
    assert check(shop, "public_api", base="latest-tag").fails


def test_a_deprecated_name_may_go(shop):
    old = "import warnings\n\ndef old():\n    warnings.warn('x', DeprecationWarning)\n\ndef kept():\n    pass\n"
    shop.write({"shop/extra.py": old}).commit().write({"shop/extra.py": ""})
    assert found(shop, "public_api", base="main", allow_deprecated_removal="yes") == [
        ("public-api-break", "shop.extra.kept")
    ]


def test_a_snapshot_needs_no_history(shop):
    assert shop.run("impact-lint", "api", "--write-snapshot").returncode == 0
    (snapshot,) = (path.name for path in shop.root.glob(".impact-lint-api*"))
    assert found(shop, "public_api", snapshot=snapshot) == []
    assert ("public-api-break", "shop.core.price") in found(rename_parameter(shop), "public_api", snapshot=snapshot)


def test_private_use_counts_only_from_outside_and_only_for_private_names(shop):
    shop.write(
        {
            "shop/vault/__init__.py": "from shop.vault._box import open_box\n",
            "shop/vault/_box.py": """
                class _Box:
                    def peek(self): return self._secret()
                    def _secret(self): return 1
                def open_box() -> _Box: return _Box()
            """,
            "shop/guest.py": """
                from shop.vault import open_box
                def polite(): return open_box().peek()
                def rude(): return open_box()._secret()
            """,
        }
    )
    assert found(shop, "public_api", modules="shop.vault", forbid_private_use="true") == [
        ("private-api-use", "shop.guest.rude")
    ]


def test_risky_public_code_needs_tests_across_its_radius(shop):
    shop.write(popular())
    assert found(shop, "public_api", min_tested_percent=70) == [("impact-contract-broken", "shop.core.price")]
    assert found(shop, "public_api", min_tested_percent=10) == []


def test_tested_impact(shop):
    assert found(shop, "tested_impact", min_risk="low") == [("impact-contract-broken", "shop.report.summary")]
    shop.write(popular())
    assert found(shop, "tested_impact", min_risk="high") == []
    assert found(shop, "tested_impact", min_risk="high", direct="true") == [
        ("impact-contract-broken", "shop.core.price")
    ]


def test_tested_impact_with_a_base_asks_only_about_changed_code(shop):
    shop.write({"shop/new.py": "def fresh():\n    return 1\n"})
    assert found(shop, "tested_impact", min_risk="low", base="main") == [("impact-contract-broken", "shop.new.fresh")]


def test_change_scope_names_the_chain_out_of_the_scope(shop):
    edit_price(shop)
    (finding,) = check(shop, "change_scope", base="main", scope="shop.core, shop.cart, shop/report.py").findings
    assert (finding.symbol, finding.path, finding.line) == ("shop.checkout", "shop/core.py", 1)
    assert [step.path for step in finding.evidence] == ["shop/checkout.py", "shop/cart.py", "shop/core.py"]
    assert found(shop, "change_scope", base="main", scope="shop.**") == []


def test_change_size(shop):
    assert found(edit_price(shop), "change_scope", base="main", max_size="xs") == []
    shop.write(popular())
    assert found(shop, "change_scope", base="main", max_size="S") == [("impact-contract-broken", "<change>")]


def test_code_health(shop):
    assert found(shop, "code_health", max_afferent=1) == [("impact-contract-broken", "shop.core")]
    assert len(found(shop, "code_health", max_efferent=0)) == 4
    assert found(shop, "code_health", min_grade="f", forbid_dead_code="true") == []
    shop.write({"shop/old.py": "def _forgotten():\n    pass\n"})
    assert found(shop, "code_health", forbid_dead_code="true") == [("impact-contract-broken", "shop.old._forgotten")]
    (finding,) = check(shop, "code_health", min_grade="A").findings
    assert f"grade {shop.project().health().grade}" in finding.message


def test_an_unparsable_file_breaks_its_contract_and_is_named_for_others(shop):
    shop.write({"shop/bad.py": "def broken(:\n"})
    assert found(shop, "blast_radius", max_files=9) == [("impact-not-checked", "shop.bad")]
    result = check(shop, "blast_radius", modules="shop.cart", max_files=9)
    assert not result.fails
    assert result.notes()[0].startswith("shop/bad.py does not parse")


@pytest.mark.parametrize(
    ("kind", "options", "complaint"),
    [
        ("blast_radius", {"modules": "shop"}, "checks nothing"),
        ("blast_radius", {"max_file": 1}, "Did you mean 'max_files'"),
        ("blast_radius", {"max_files": "2.7"}, "whole number"),
        ("blast_radius", {"max_percent": "120"}, "from 0 to 100"),
        ("blast_radius", {"max_risk": "severe"}, "low, medium, high, critical"),
        ("blast_radius", {"max_files": 1, "modules": "shop.cor"}, "matches no source module.*'shop.core'"),
        ("blast_radius", {"max_files": 1, "modules": "shop.c*"}, "whole component"),
        ("blast_radius", {"max_files": 1, "ignored_imports": "shop.a -> shop.b"}, "No matches for ignored import"),
        ("blast_radius", {"max_files": 1, "base": "nowhere"}, "nowhere"),
        ("blast_raduis", {"max_files": 1}, "Did you mean 'blast_radius'"),
        ("public_api", {"forbid_private_use": "false"}, "checks nothing"),
        ("public_api", {"base": "main", "snapshot": "api.json"}, "not both"),
        ("public_api", {"snapshot": "api.json"}, "api.json"),
        ("public_api", {"allow_major_bump": "true"}, "needs base or snapshot"),
        ("change_scope", {"max_size": "S"}, "base: It is required"),
    ],
)
def test_bad_options(shop, kind, options, complaint):
    with pytest.raises(ImpactLintError, match=complaint):
        check(shop, kind, **options)
