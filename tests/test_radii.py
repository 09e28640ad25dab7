"""Radii that were updated after edits equal those that are measured afresh."""

import random

import pytest
from test_incremental import edit, random_project, save

from impact_lint import Project
from impact_lint.graph.adjacency import EdgeFilter
from impact_lint.graph.nodes import Link, path_of
from impact_lint.reach import consumer_cache, forward_search
from impact_lint.reach.consumer_graph import ConsumerGraph
from impact_lint.rules.catalog.blast_radius import BlastRadius
from impact_lint.rules.contract import GraphOptions

MODULES = 12
METHODS = ("run", "get", "do_save", "do_load", "only_one", "only_two")


@pytest.fixture(autouse=True)
def always_store(monkeypatch):
    monkeypatch.setattr(consumer_cache, "_LEAST_EFFORT", 0)
    monkeypatch.setattr(forward_search, "_NODES_PER_FILE", 0)


def compare(index, **options):
    rule = BlastRadius("All", GraphOptions(("shop",), False), {"max_files": "1", **options})
    paths = list(rule.files(index))
    for depth in (1, 2, 3, None):
        query = rule.radius_query(index, depth)
        for radii in (query.of_modules(paths), query.of_symbols(paths)):
            fresh = ConsumerGraph(index, query.counts).files_of(radii, depth)
            assert {unit: radius.consumer_files for unit, radius in radii.items()} == {
                unit: fresh.get(unit, 0).bit_count() for unit in radii
            }
    for path in index.keys:
        assert {path_of(source) for source, _, link, _, _ in index.edges(path) if link & Link.CONSUMES} <= {path}


def use(chance):
    other, method = f"shop.m{chance.randrange(MODULES)}", chance.choice(METHODS)
    forms = [f"{other}.f(x)", f"{other}.g(x)", f"{other}.C()", f"x.{method}()", f"{other}.make().{method}()"]
    return chance.choice([*forms, "getattr(self, 'only_' + x)", f"getattr({other}, 'C' + x)", "g(x)", "x", "x"])


def part(chance, kind):
    if kind == "class":
        return chance.choice(["class C:", f"class C(shop.m{chance.randrange(MODULES)}.C):"]) + "\n    pass"
    if kind == "member":
        method = chance.choice(METHODS)
        return chance.choice(["", "", f"    {method} = {use(chance)}", f"    def {method}(self, x): {use(chance)}"])
    return f"def {kind}(x): {use(chance)}"


@pytest.mark.parametrize("seed", range(6))
def test_updated_radii_equal_fresh_ones(repo, seed):
    chance, kinds = random.Random(seed), ("f", "g", "class", "member")
    modules = {number: {kind: part(chance, kind) for kind in kinds} for number in range(MODULES)}
    options = (
        {"ignored_imports": "shop.m1 -> shop.m2", "unmatched_ignored_imports_alerting": "none"} if seed % 3 else {}
    )
    for _ in range(25):
        for number, parts in modules.items():
            lines = ["import shop.m2", "def make() -> 'C': ...", *parts.values()]
            repo.write({"shop/__init__.py": "", f"shop/m{number}.py": "\n".join(lines)})
        if chance.random() < 0.15:
            (repo.root / f"shop/m{chance.randrange(MODULES)}.py").unlink()
        repo.project().ask(lambda index: compare(index, **options) if chance.random() < 0.8 else None)
        for kind in chance.sample(kinds, chance.choice([1, 1, 2])):
            modules[chance.randrange(MODULES)][kind] = part(chance, kind)


@pytest.mark.parametrize("seed", range(4))
def test_radii_follow_edits_of_every_kind(tmp_path, seed):
    chance = random.Random(seed)
    files = random_project(chance)
    for _ in range(20):
        save(tmp_path, {"shop/__init__.py": []} | files)
        Project(tmp_path).ask(compare)
        edit(chance, files)


def test_an_edit_measures_only_what_its_consumers_lead_to(repo, monkeypatch):
    files = {f"shop/m{n}.py": f"from shop.m{n - n % 2} import f as g\ndef f(): g()\n" for n in range(MODULES)}

    def consumer_files(index):
        return consumer_cache.count_consumer_files(index, "all", [f"{path}|" for path in files], 2)

    before = repo.write({"shop/__init__.py": "", **files}).project().ask(consumer_files)
    assert before == {f"shop/m{n}.py|": 1 for n in range(0, MODULES, 2)}
    measured, files_of = [], ConsumerGraph.files_of
    monkeypatch.setattr(ConsumerGraph, "files_of", lambda *given: measured.extend(given[1]) or files_of(*given))
    after = repo.write({"shop/m1.py": "from shop.m3 import f as g\ndef f(): g()\n"}).project().ask(consumer_files)
    del before["shop/m0.py|"]
    assert after == before | {"shop/m2.py|": 2, "shop/m3.py|": 1}
    assert measured == ["shop/m0.py|", "shop/m2.py|", "shop/m3.py|"]


def test_a_file_may_begin_or_cease_to_count_with_no_edit(repo):
    files = {f"m{n}.py": f"import m{n - 1}\ndef f(): m{n - 1}.f()\n" for n in range(4)}
    repo.write(files | {f"idle{n}.py": "def f(): ...\n" for n in range(MODULES)})

    def radius(*users):
        targets, counts = ["m0.py|", *(f"idle{n}.py|" for n in range(MODULES))], EdgeFilter(users)
        return repo.project().ask(lambda index: consumer_cache.count_consumer_files(index, "all", targets, 2, counts))

    assert [radius(*files), radius("m2.py"), radius("m1.py"), radius(*files)] == [
        {"m0.py|": 2},
        {},
        {"m0.py|": 1},
        {"m0.py|": 2},
    ]
