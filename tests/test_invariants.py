"""What holds for every project, checked on the cases."""

import tomllib

import pytest
from test_cases import CASES, encoded

from impact_lint.analysis.testing import POSSIBLE, affected_tests
from impact_lint.analysis.testing import test_chain as chain_of

TRAP = "open(__file__ + '.ran', 'w').close()\n"


def test_no_command_runs_the_code_or_writes_outside_the_cache(repo):
    files = dict.fromkeys(("shop/__init__.py", "setup.py", "conftest.py", "sitecustomize.py"), TRAP)
    repo.write(files | {"shop/core.py": f"{TRAP}def price():\n    return 1\n"}).commit()
    repo.write({"shop/core.py": f"{TRAP}def price(tax):\n    return 1\n"})
    before = repo.git("status", "--porcelain", "--ignored", "--", ".", ":!.impact_lint_cache")
    for words in (["blast", "price"], ["plan", "price"], ["diff"], ["api", "--base", "main"], ["dead"], ["analyze"]):
        assert repo.json(*words)["schema_version"] == 1
    assert repo.git("status", "--porcelain", "--ignored", "--", ".", ":!.impact_lint_cache") == before


@pytest.mark.parametrize("path", CASES)
def test_every_sure_test_has_a_chain_of_real_lines(repo, path):
    case = tomllib.loads(path.read_text(encoding="utf-8"))
    project = repo.write(encoded(case["files"])).project()

    def chains(index):
        symbols = [node for file in index.layout.source_files for node in index.symbols(file)]
        sure = [(node, test) for node in symbols for test in affected_tests(index, [node]) if test.kind != POSSIBLE]
        return [(index.dotted(node), chain_of(index, test.id, [node])) for node, test in sure]

    for symbol, chain in project.ask(chains):
        assert chain[-1].symbol == symbol
        for step in chain:
            assert 0 < step.line <= case["files"][step.path].count("\n") + 1
