"""What is public, and the `api` command with its snapshots."""

import json
import re
from pathlib import Path

import pytest

from impact_lint.analysis.surface import counts_as_public, is_public, public_api
from impact_lint.errors import ImpactLintError

PYPROJECT = '[build-system]\nrequires = []\n[project]\nname = "lib"\nversion = "1.2.0"\n'
PROJECT = {
    "pyproject.toml": PYPROJECT,
    "lib/__init__.py": """
        from ._core import Grid, turn_impl as turn
        from ._starred import *
        def __getattr__(name):
            from ._lazy import late
            return late
    """,
    "lib/_core.py": """
        class _Base:
            def inherited(self): ...
        class Grid(_Base):
            __slots__ = ()
            def __init__(self): self.size = self._cells = 0
            class Options: wrap = True
        def turn_impl(): ...
        def plainly_imported(): ...
        def explicit(): ...
    """,
    "lib/_starred.py": "__all__ = ['star']\nstar = unlisted = 1",
    "lib/_lazy.py": "def late(): ...",
    "lib/io.py": "from lib._core import plainly_imported, explicit as explicit\ndef save(): ...\ndef _hidden(): ...",
    "lib/listed.py": "__all__ = ['_chosen']\ndef _chosen(): ...\ndef left_out(): ...",
    "lib/tests/test_io.py": "def test_save(): ...",
    "docs/conf.py": "title = 1",
    "examples/demo/pyproject.toml": PYPROJECT.replace("lib", "demo") + "[project.scripts]\ndemo = 'demo:run'",
    "examples/demo/demo/__init__.py": "def run(): ...",
    "release.py": "def upload(): ...",
}


def public_names(repo, modules=None):
    """From the whole listing, after checking that each symbol gets the same verdict when asked alone."""

    def ask(index):
        nodes = [node for path in index.layout.modules for node in index.symbols(path)]
        assert {node for node in nodes if is_public(index, node, modules)} == set(public_api(index, modules))
        return set(public_api(index, modules).values())

    return repo.project().ask(ask)


def test_a_library_offers_its_public_names_and_re_exports(repo):
    members = ("", ".__init__", ".size", ".inherited", ".Options", ".Options.wrap")
    assert public_names(repo.write(PROJECT)) == {
        *(f"lib.Grid{member}" for member in members),
        *("lib.turn", "lib.star", "lib.late", "lib.io.save", "lib.io.explicit", "lib.listed._chosen"),
    }


def test_settings_name_the_public_modules_outright(repo):
    repo.write(PROJECT | {"setup.cfg": "[impact-lint]\npublic_modules = lib._lazy, lib.list*"})
    assert public_names(repo) == {"lib._lazy.late", "lib.listed._chosen"}


def test_an_application_has_only_entry_points_and_what_a_contract_names(repo):
    repo.write(
        {
            "pyproject.toml": "[project.scripts]\napp = 'app.cli:main'",
            "app/__init__.py": "",
            "app/cli.py": "from app.work import start\ndef main(): ...\ndef other(): ...",
            "app/work.py": "from app.deep import dig\ndef start(): ...",
            "app/deep.py": "def dig(): ...",
        }
    )
    assert public_names(repo) == {"app.cli.main"}
    assert public_names(repo, ["app.deep"]) == {"app.deep.dig"}
    nodes = ("app/work.py|start", "app/deep.py|dig")
    assert repo.project().ask(lambda index: [counts_as_public(index, node) for node in nodes]) == [True, False]


def test_the_listing_states_the_guess_in_every_format(repo):
    repo.write(PROJECT)
    assert "lib is taken as a library: it has a [build-system] table" in repo.run("impact-lint", "api").stdout
    assert repo.run("impact-lint", "api", "--format", "markdown").stdout.startswith("**12 public symbols**")
    assert repo.json("api") == repo.project().api().to_dict()


def test_a_snapshot_changes_only_with_the_api(repo):
    snapshot = repo.write(PROJECT).root / ".impact-lint-api.json"
    assert repo.run("impact-lint", "api", "--write-snapshot").returncode == 0
    first = snapshot.read_text()
    repo.write({"lib/_lazy.py": "\n\n# moved down\ndef late():\n    return 1"})
    repo.run("impact-lint", "api", "--write-snapshot")
    assert snapshot.read_text() == first
    assert json.loads(first)["format_version"] == 1
    snapshot.write_bytes(first.replace("\n", "\r\n").encode("utf-8-sig"))
    assert repo.run("impact-lint", "api", "--snapshot").returncode == 0
    repo.write({"lib/_lazy.py": "def late(when): ...", "lib/_user.py": "import lib\nlib.late()"})
    (found,) = repo.json("api", "--snapshot")["breaks"]
    assert (found["name"], [use["line"] for use in found["stale_uses"]]) == ("lib.late", [2])


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "does not exist"), ("{", "damaged"), ("[]", "damaged"), ('{"format_version": 99}', "Upgrade")],
)
def test_an_unusable_snapshot_is_an_error(repo, content, message):
    repo.write(PROJECT | ({"api.json": content} if content else {}))
    with pytest.raises(ImpactLintError, match=message):
        repo.project().api(snapshot="api.json")


def test_a_snapshot_never_replaces_another_file(repo):
    done = repo.write(PROJECT).run("impact-lint", "api", "--write-snapshot", "pyproject.toml")
    assert (done.returncode, (repo.root / "pyproject.toml").read_text()) == (2, PYPROJECT)


def test_the_manual_shows_what_the_command_prints(repo):
    page = (Path(__file__).parents[1] / "docs/public-api.md").read_text(encoding="utf-8")
    before, user, after = re.findall(r"```python\n# ([\w/.]+).*\n((?s:.*?))```", page)
    repo.write(dict([before, user]) | {"pyproject.toml": PYPROJECT.replace('"lib"', '"shop"'), "shop/__init__.py": ""})
    repo.commit().git("tag", "v1.2.0")
    command, shown = re.search(r"```console\n\$ (.*)\n((?s:.*?))```", page).groups()
    done = repo.write(dict([after])).run(*command.split())
    assert (done.returncode, re.sub(r"\([0-9a-f]{10}\)", "(4f1c9e02ab)", done.stdout)) == (1, shown)


def test_a_contract_makes_part_of_an_application_public(repo):
    contract = """
        [importlinter]
        root_package = app
        contract_types = stable: impact_lint.contracts.PublicApi
        [importlinter:contract:api]
        name = Stable
        type = stable
        modules = app.api.**  # for plugins, too
        snapshot = api.json
    """
    repo.write({"app/__init__.py": "", "app/api/__init__.py": "def offered(): ...", "app/own.py": "def own(): ..."})
    repo.run("impact-lint", "api", "--write-snapshot", "api.json")
    assert public_names(repo.write({".importlinter": contract})) == {"app.api.offered"}
    assert "snapshot holds nothing of app.api" in repo.run("impact-lint", "check").stderr
    repo.run("impact-lint", "api", "--write-snapshot")
    repo.write({"app/api/__init__.py": ""})
    assert [found["name"] for found in repo.json("api", "--snapshot")["breaks"]] == ["app.api.offered"]


def test_a_name_that_is_imported_and_then_starred_is_public(repo):
    repo.write(
        {
            "pyproject.toml": '[build-system]\n[project]\nname = "shop"\n',
            "shop/__init__.py": "",
            "shop/_deep/impl.py": "def price():\n    pass\n",
            "shop/_names.py": "from shop._deep.impl import price\n",
            "shop/api.py": "from shop._names import *\n__all__ = ['price']\n",
        }
    )
    assert repo.project().blast(["shop/_deep/impl.py:1"]).public
