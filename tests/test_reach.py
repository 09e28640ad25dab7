"""Incrementally updated test reach equals a fresh pass, in graphs with cycles, gates and many groups of tests."""

import random

import pytest

from impact_lint import Project
from impact_lint.graph.flow import flow_graph
from impact_lint.reach import incremental
from impact_lint.reach import tests as reach
from impact_lint.reach.cache import reach_of

FUNCTIONS, CLASSES, TESTS = 14, 4, 9
METHODS = ("run", "do_save", "do_load")


def call(chance):
    return chance.choice(
        [
            *[f"f{chance.randrange(FUNCTIONS)}(x)"] * 5,
            f"C{chance.randrange(CLASSES)}()",
            f"x.{chance.choice(METHODS)}()",
            f"getattr(x, '{chance.choice(['do_', 'do_s'])}' + x)",
        ]
    )


def request(chance):
    return chance.choice([call(chance)] * 6 + ["app.test_client()", "client.get('/page')", "client.get(x)"])


def random_body(chance, name):
    return [(request if name.startswith("test") else call)(chance) for _ in range(chance.randrange(3))]


def places():
    methods = [f"C{number}.{method}" for number in range(CLASSES) for method in METHODS]
    return [*(f"f{n}" for n in range(FUNCTIONS)), *methods, *(f"test_{n}" for n in range(TESTS)), "page", "other"]


def source_of(bodies):
    def function(name, indent=""):
        body = "".join(f"{indent}    {line}\n" for line in bodies.get(name) or ["pass"])
        return f"{indent}def {name.rpartition('.')[2]}(x):\n{body}"

    code = "from flask import Flask\napp = Flask(__name__)\n" + "".join(function(f"f{n}") for n in range(FUNCTIONS))
    code += "".join(f"@app.route('/{name}')\n{function(name)}" for name in ("page", "other"))
    for number in range(CLASSES):
        own = [name for name in bodies if name.startswith(f"C{number}.")]
        code += f"class C{number}:\n    pass\n" + "".join(function(name, "    ") for name in own)
    tests = "".join(function(name) for name in bodies if name.startswith("test"))
    return {"shop.py": code, "test_shop.py": f"from shop import *\n{tests}"}


def reached(root, bodies):
    root.mkdir(exist_ok=True)
    for path, text in source_of(bodies).items():
        (root / path).write_text(text)

    def ask(index):
        both = [reach_of(index, surely=surely) for surely in (False, True)]
        return both[0].tests, {node: [one.bits([node]) for one in both] for node in index.symbols("shop.py")}

    return Project(root).ask(ask)


@pytest.mark.parametrize("seed", range(12))
def test_updated_reach_equals_a_fresh_pass(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(reach, "MOST_TESTS_IN_GROUP", 4)
    monkeypatch.setattr(incremental, "_FEW_STEPS", chance.choice([0, 4, 1000]))
    monkeypatch.setattr(incremental, "_MOST_STEPS", chance.choice([30, 10_000, 10_000]))
    bodies = {name: random_body(chance, name) for name in places() if chance.random() < 0.8}
    for step in range(20):
        assert reached(tmp_path / "kept", bodies) == reached(tmp_path / f"cold{step}", bodies)
        for name in chance.sample(places(), chance.choice([1, 1, 3])):
            if bodies.pop(name, None) is None or chance.random() < 0.7:
                bodies[name] = random_body(chance, name)


def test_a_cycle_does_not_keep_its_own_tests(tmp_path):
    bodies = {"test_0": ["f0(x)"], "f0": ["f1(x)"], "f1": ["f2(x)"], "f2": ["f1(x)"]}
    assert reached(tmp_path, bodies)[1]["shop.py|f2"] == [1, 1]
    assert reached(tmp_path, bodies | {"f0": []})[1]["shop.py|f2"] == [0, 0]


def test_an_edit_that_leaves_the_tests_alone_needs_no_new_pass(tmp_path, monkeypatch):
    bodies = {"test_0": ["f0(x)"], "f0": ["f1(x)"], "f1": ["f2(x)"]}
    reached(tmp_path, bodies)
    monkeypatch.delattr("impact_lint.reach.cache.compute_reach")
    after = reached(tmp_path, bodies | {"f0": ["f3(x)"]})[1]
    assert [after[f"shop.py|f{number}"] for number in range(4)] == [[1, 1], [0, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize("seed", range(20))
def test_the_pass_for_all_tests_equals_a_search_from_each(seed):
    chance, size = random.Random(seed), 40
    pick = lambda: chance.randrange(1, size)  # noqa: E731
    graph = flow_graph(size, [(pick(), pick(), chance.choice([0, 0, pick()])) for _ in range(70)])
    tests = chance.sample(range(1, size), 6)
    bits = graph.propagate(size, {test: 1 << position for position, test in enumerate(tests)})
    for position, test in enumerate(tests):
        graph.mark_reachable(marks := bytearray(size), [test])
        assert [found >> position & 1 for found in bits] == list(marks)


def test_a_change_needs_no_pass_for_the_earlier_revision(repo, monkeypatch):
    before = {"test_0": ["app.test_client().get('/page')"], "test_1": ["f1(x)"], "test_2": ["f2(x)"], "page": ["f0(x)"]}
    repo.write(source_of(before)).commit()
    after = source_of(before | {"test_3": ["f3(x)"]})
    repo.write(after | {"shop.py": after["shop.py"].replace("'/page'", "'/moved'")}).project().blast(["f0"])
    monkeypatch.delattr("impact_lint.reach.cache.compute_reach")
    assert [test.id for test in repo.project().tests().tests] == ["test_shop.py::test_0", "test_shop.py::test_3"]


@pytest.mark.parametrize(
    "step", ["execution_graph.ExecutionGraph.rebuild", "incremental.IncrementalUpdate.apply", "tests.BitSets.fill"]
)
def test_work_that_is_broken_off_leaves_no_trace(repo, monkeypatch, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    if "incremental" in step:
        repo.write(source_of({"test_0": ["f0(x)"]})).project().blast(["f0"])
    project = repo.write(source_of({"test_0": ["f0(x)"], "f0": ["f1(x)"]})).project()
    with monkeypatch.context() as patches, pytest.raises(KeyboardInterrupt):
        patches.setattr(f"impact_lint.reach.{step}", interrupt)
        project.blast(["f1"])
    project.dead()
    for asked in (project, repo.project()):
        assert [(test.id, test.kind) for test in asked.blast(["f1"]).tests] == [("test_shop.py::test_0", "indirect")]
