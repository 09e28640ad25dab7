"""`impact-lint trace`."""

import pytest

APP = {
    "app/__init__.py": "",
    "app/flow.py": """
        import json

        import requests

        from app.steps import Receipt, first

        async def fetch(url):
            return requests.get(url).json()

        async def run(url):
            first()
            json.dumps(await fetch(url))
            return Receipt()

        def ping(n):
            return pong(n)

        def pong(n):
            return ping(n - 1)

        def both():
            return ping(1), pong(2)
    """,
    "app/steps.py": """
        LIMIT = 3

        class Receipt:
            pass

        def first():
            return second()

        def second():
            return third()

        def third():
            return fourth()

        def fourth():
            return LIMIT
    """,
}


def every_call(calls):
    return [each for call in calls for each in (call, *every_call(call.calls))]


@pytest.fixture
def project(repo):
    return repo.write(APP).project()


def test_the_tree_marks_async_third_party_and_the_depth_limit(project):
    trace = project.trace("app.flow.run")
    calls = {call.symbol: call for call in every_call(trace.calls)}
    assert (calls["app.steps.first"].line, calls["app.steps.first"].called_at) == (6, "app/flow.py:11")
    assert calls["app.flow.fetch"].is_async
    assert (calls["requests.get"].package, calls["requests.get"].is_third_party) == ("requests", True)
    assert not calls["json.dumps"].is_third_party
    assert "app.steps.Receipt" in calls
    assert [symbol for symbol, call in calls.items() if call.at_depth_limit] == ["app.steps.third"]
    assert "app.steps.fourth" not in calls
    assert (trace.summary.levels, trace.summary.third_party_packages) == (3, ["requests"])


@pytest.mark.parametrize(("depth", "levels", "cut"), [(1, 1, 2), (4, 4, 0), ("all", 4, 0)])
def test_depth(project, depth, levels, cut):
    summary = project.trace("app.flow.run", depth).summary
    assert (summary.levels, summary.at_depth_limit) == (levels, cut)


@pytest.mark.parametrize("start", ["ping", "both"])
def test_a_cycle_is_marked_and_not_followed(project, start):
    cyclic = [call for call in every_call(project.trace(start, "all").calls) if call.is_cycle]
    assert "app.flow.ping" in [call.symbol for call in cyclic]
    assert not any(call.calls for call in cyclic)


def test_to_goes_beyond_the_depth_and_ends_at_any_symbol(project):
    chain = project.trace("app.flow.run", to="app.steps.LIMIT").chain
    assert [call.symbol.rpartition(".")[2] for call in chain] == ["run", "first", "second", "third", "fourth", "LIMIT"]


def test_to_says_when_nothing_leads_there(repo):
    done = repo.write(APP).run("impact-lint", "trace", "first", "--to", "fetch")
    assert done.returncode == 0
    assert "No chain of calls leads from app.steps.first to app.flow.fetch" in done.stdout


def test_text_shows_the_marks(repo):
    text = repo.write(APP).run("impact-lint", "trace", "app.flow.run").stdout
    assert "app.flow.fetch  app/flow.py:7 [async]" in text
    assert "requests.get  at app/flow.py:8 [third-party: requests]" in text
    assert "[depth limit]" in text


def test_a_folder_is_refused(repo):
    done = repo.write(APP).run("impact-lint", "trace", "app/")
    assert done.returncode == 2
    assert "Name a function" in done.stderr


def test_a_very_long_chain_is_printed_in_full(repo):
    repo.write({"steps.py": "".join(f"def step{n}():\n    step{n + 1}()\n" for n in range(700))})
    done = repo.run("impact-lint", "trace", "step0", "--depth", "all")
    assert "steps.step699" in done.stdout, done.stderr
