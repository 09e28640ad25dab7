"""`graph`, `health` and `analyze`."""

import re
from pathlib import Path

import pytest

from impact_lint.analysis.views.folding import fold
from impact_lint.errors import ImpactLintError

SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        version = "1"
        classifiers = ["Private :: Do Not Upload"]
        [project.scripts]
        shop = "shop.cli:main"
    """,
    "shop/__init__.py": "",
    "shop/cli.py": '''
        from shop.cart import total

        def main():
            """Prints a total."""
            print(total([1]))
    ''',
    "shop/cart.py": """
        from shop.prices import price

        def total(items):
            if not items:
                return 0
            return sum(map(price, items))
    """,
    "shop/prices.py": '''
        def price(item):
            """The price."""
            return item

        def forgotten():
            return 1
    ''',
    "tests/test_cart.py": """
        from shop.cart import total

        def test_total():
            assert total([1]) == 1
    """,
}


def test_graph_counts_importers_and_imports_but_not_tests(repo):
    graph = repo.write(SHOP).json("graph")
    coupling = {module["name"]: (module["ca"], module["ce"], module["instability"]) for module in graph["modules"]}
    assert coupling == {"shop": (0, 0, 0), "shop.cart": (1, 1, 0.5), "shop.cli": (0, 1, 1), "shop.prices": (1, 0, 0)}
    assert {"importer": "shop.cli", "imported": "shop.cart", "path": "shop/cli.py", "line": 1} in graph["imports"]
    assert graph["cycles"] == graph["warnings"] == []
    assert graph == repo.project().graph().to_dict()


def test_graph_of_a_file_shows_its_neighbours(repo):
    graph = repo.write(SHOP).project().graph("shop/cart.py")
    assert [module.name for module in graph.modules] == ["shop.cart"]
    assert [package.name for package in graph.packages if package.is_outside] == ["shop.cli", "shop.prices"]
    assert "shop.cli at shop/cli.py:1" in repo.run("impact-lint", "graph", "shop/cart.py").stdout


def test_coupling_warns_above_the_limit(repo):
    repo.write({"app/__init__.py": "", "app/core.py": ""} | {f"app/m{n}.py": "import app.core" for n in range(10)})
    assert repo.project().graph().warnings == []
    (warning,) = repo.write({"app/m10.py": "import app.core"}).project().graph().warnings
    assert (warning.module, warning.measure, warning.value) == ("app.core", "ca", 11)


def test_removing_the_named_imports_leaves_no_cycle(repo):
    imports = {"a": "bc", "b": "ca", "c": "ad", "d": "b", "e": "f", "f": "e", "g": "a"}
    files = {f"app/{name}.py": [f"import app.{other}" for other in others] for name, others in imports.items()}
    repo.write({"app/__init__.py": ""} | {path: "\n".join(lines) for path, lines in files.items()})
    cycles = repo.project().graph().cycles
    assert [cycle.modules for cycle in cycles] == [["app.a", "app.b", "app.c", "app.d"], ["app.e", "app.f"]]
    assert all(cycle.chain[0] == cycle.chain[-1] for cycle in cycles)
    for breaker in (breaker for cycle in cycles for breaker in cycle.breakers):
        files[breaker.path][breaker.line - 1] = "pass"
    repo.write({path: "\n".join(lines) for path, lines in files.items()})
    assert repo.project().graph().cycles == []


def test_an_import_for_type_checking_couples_but_makes_no_cycle(repo):
    guarded = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import a"
    graph = repo.write({"a.py": "import b", "b.py": guarded}).project().graph()
    assert len(graph.imports) == 2
    assert graph.cycles == []


@pytest.mark.parametrize(
    "modules",
    [
        [f"flat{n}" for n in range(500)],
        [f"app.plugins.p{n}.{part}" for n in range(300) for part in "ab"],
        ["app", *(f"app.p{n}" for n in range(9)), *(f"app.p{n}.m{m}" for n in range(9) for m in range(9))],
    ],
)
def test_folding_keeps_every_module_once_in_a_legible_number_of_boxes(modules):
    groups = fold(modules, 28)
    assert 8 < len(groups) <= 28
    assert sorted(module for members in groups.values() for module in members) == sorted(modules)


def test_health_follows_its_formulas(repo):
    health = repo.write(SHOP).json("health")
    assert {name: part["score"] for name, part in health["parts"].items()} == {
        "coupling": 100 - 5 * 2 / 4,
        "complexity": round(100 - 3 * 1 / 4, 1),
        "dead_code": 75,
        "tests": 50,
        "documentation": 50,
    }
    assert (health["grade"], health["score"]) == ("C", 79.2)
    dead = next(issue for issue in health["issues"] if issue["part"] == "dead_code")
    assert [(file["path"], file["line"]) for file in dead["files"]] == [("shop/prices.py", 5)]


def test_health_of_a_file_counts_only_that_file(repo):
    parts = repo.write(SHOP).project().health("shop/cart.py").parts
    assert (parts["tests"].score, parts["dead_code"].score, parts["documentation"].score) == (100, 100, 0)


def test_a_part_is_never_below_zero(repo):
    repo.write({"app.py": "def pick(n):\n" + "".join(f"    if n == {n}: return {n}\n" for n in range(40))})
    health = repo.project().health()
    assert health.parts["complexity"].score == 0
    assert health.issues[0].files[0].detail == "pick has 40 branch points"


def test_analyze_joins_the_views(repo):
    overview = repo.write(SHOP).json("analyze")
    assert (overview["summary"]["files"], overview["summary"]["functions"], overview["summary"]["tests"]) == (4, 4, 1)
    riskiest = [blast["targets"][0]["name"] for blast in overview["riskiest"]]
    assert len(riskiest) == 3
    assert riskiest[:2] == ["shop.prices.price", "shop.cart.total"]
    assert [trace["symbol"] for trace in overview["traces"]] == ["shop.cli.main"]
    assert [entry["symbol"] for entry in overview["dead_code"]["dead"]] == ["shop.prices.forgotten"]
    assert overview["recommendations"][0]["places"]
    assert repo.project().analyze("shop/cart.py").dead_code.dead == []


@pytest.mark.parametrize("command", ["graph", "health", "analyze"])
@pytest.mark.parametrize("output", ["text", "markdown"])
def test_views_name_an_unparsable_file_and_still_answer(repo, command, output):
    done = repo.write(SHOP | {"shop/broken.py": "def ("}).run("impact-lint", command, "--format", output)
    assert done.returncode == 0, done.stderr
    assert "shop/broken.py" in done.stdout


def test_a_project_with_no_source_gets_no_grade(repo):
    with pytest.raises(ImpactLintError, match="no Python source files"):
        repo.write({"README.md": "Soon."}).project().health()


def test_the_manuals_examples_are_real(repo):
    manual = (Path(__file__).parents[1] / "docs/views.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\$ (.+)\n((?:(?!\$ |```).*\n)+)", manual, re.M)
    assert examples
    repo.write(SHOP)
    assert [(command, repo.run(*command.split()).stdout) for command, _ in examples] == examples
