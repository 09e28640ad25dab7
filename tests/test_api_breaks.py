"""Which changes break a library's users, and which of its own uses they leave stale."""

from textwrap import dedent

import pytest

from impact_lint.analysis.api.breaks import compare
from impact_lint.analysis.api.snapshot import write_snapshot
from impact_lint.index.loading import index_at
from impact_lint.source.revisions import resolve_commit
from impact_lint.source.trees import commit_tree

LIBRARY = {
    "pyproject.toml": '[build-system]\nrequires = []\n[project]\nname = "lib"\nversion = "1.2.0"\n',
    "lib/__init__.py": "",
}
DATA = "from dataclasses import dataclass, field\n@dataclass\n"
ENUM = "import enum\nclass E(enum.Enum):\n"
ABSTRACT = "import abc\nclass C(abc.ABC):\n    def a(self): ...\n"


def changed(repo, before, after):
    """Commits one state and leaves the next in the working tree; None deletes a file."""
    repo.write(LIBRARY | before).commit()
    repo.project().ask(lambda index: write_snapshot(index, "api.json"))
    repo.write({name: text for name, text in after.items() if text is not None})
    for name in [name for name, text in after.items() if text is None]:
        (repo.root / name).unlink()
    return repo.project()


def comparison(project):
    def ask(index):
        tree = commit_tree(index.root, index.settings, resolve_commit(index.root, "HEAD"))
        return compare(index_at(index, tree), index)

    return project.ask(ask)


def reasons(project):
    """By revision, after checking that a snapshot gives the same."""
    found = {entry.name: entry.reason for entry in project.api(base="HEAD").breaks}
    assert {entry.name: entry.reason for entry in project.api(snapshot="api.json").breaks} == found
    return found


BREAKS = [
    ("def f(): ...", "", "f", "was removed"),
    ("def f(): ...", "__all__ = []\ndef f(): ...", "f", "is no longer exported"),
    ("from json import dumps as dumps", "", "dumps", "was removed"),
    ("def f(a, b): ...", "def f(a): ...", "f", "parameter `b` was removed"),
    ("def f(a, b=1): ...", "def f(a, **rest): ...", "f", "parameter `b` was removed"),
    ("def f(a): ...", "def f(b): ...", "f", "parameter `a` was renamed to `b`"),
    ("def f(a, b): ...", "def f(b, a): ...", "f", "parameters `a`, `b` moved"),
    ("def f(a=1): ...", "def f(a): ...", "f", "parameter `a` became required"),
    ("def f(a): ...", "def f(a, *, b): ...", "f", "required parameter `b` was added"),
    ("def f(a): ...", "def f(*, a): ...", "f", "parameter `a` became keyword-only"),
    ("def f(a): ...", "def f(a, /): ...", "f", "parameter `a` became positional-only"),
    ("def f(**rest): ...", "def f(): ...", "f", "`**rest` was removed"),
    ("_N = 1\ndef f(a=_N): ...", "_N = 2\ndef f(a=_N): ...", "f", "the default of `a` changed from 1 to 2"),
    ("def f(): ...", "async def f(): ...", "f", "became async"),
    ("def f(): return [1]", "def f(): yield 1", "f", "became a generator"),
    ("def f(): yield 1", "def f(): return [1]", "f", "is no longer a generator"),
    ("class C: ...", "def C(): ...", "C", "changed from a class to a function"),
    ("class C: ...", "class C:\n  def __init__(self, a): ...", "C", "required parameter `a` was added"),
    (
        "class C:\n  def __init__(s, a): ...",
        "class C:\n  def __init__(s): ...",
        "C.__init__",
        "parameter `a` was removed",
    ),
    ("class C:\n  def __len__(s): ...", "class C: ...", "C.__len__", "was removed"),
    ("class C:\n  def __init__(s): s.a = 1", "class C:\n  def __init__(s): ...", "C.a", "was removed"),
    ("class C(dict): ...", "class C: ...", "C", "no longer inherits from `dict`"),
    ("class B:\n  a = 1\nclass C(B): ...", "class B:\n  a = 1\nclass C: ...", "C", "no longer inherits from `B`"),
    ("class _B:\n  a = 1\nclass C(_B): ...", "class _B: ...\nclass C(_B): ...", "C.a", "was removed"),
    ("class C:\n  a = 1\nclass B(C): ...", "class C: ...\nclass B(C): ...", "C.a", "was removed"),
    (ABSTRACT, ABSTRACT + "    @abc.abstractmethod\n    def b(self): ...", "C.b", "is a new abstract method"),
    (DATA + "class C:\n  a: int\n  b: int", DATA + "class C:\n  b: int\n  a: int", "C", "parameters `a`, `b` moved"),
    (ENUM + "  A = 1\n  B = 2", ENUM + "  B = 2\n  A = 1", "E", "its members were reordered"),
    (ENUM + "  A = enum.auto()", ENUM + "  Z = enum.auto()\n  A = enum.auto()", "E.A", "its value changed from 1 to 2"),
]
SURVIVED = [
    ("def f(a): ...", "def f(a=1, b=2, *, c=3): ..."),
    ("def f(*, a, b): ...", "def f(b, a): ..."),
    ("def f(a, /): ...", "def f(b, /): ..."),
    ("def f(a, b=1): ...", "def f(*args, **kwargs): ..."),
    ("def f(a=1_000): ...", "_N = 1000\ndef f(a=_N): ..."),
    ("_A = object()\ndef f(a=_A): ...", "_B = object()\ndef f(a=_B): ..."),
    ("def f(a): ...", "def g(a): ...\nf = g"),
    ("def f(): yield 1", "def f(): return (n for n in [1])"),
    ("def _f(a): ...\nimport json", ""),
    ("LIMIT = 1", "LIMIT = 2"),
    ("class C: ...", "class _C: ...\ndef __getattr__(name):\n  if name == 'C': return _C"),
    ("class C(Exception): ...", "class C(ValueError): ..."),
    ("class C(dict):\n  def get(s, k): ...\n  def __repr__(s): ...", "class C(dict): ..."),
    ("class C:\n  def a(s): ...", "class _B:\n  def a(self): ...\nclass C(_B): ..."),
    ("class C:\n  @staticmethod\n  def a(x): ...", "class C:\n  @classmethod\n  def a(cls, x): ..."),
    ("class C:\n  a = 1", "class C:\n  @property\n  def a(s): ..."),
    ("import far\nclass C(far.B):\n  def a(s): super().a()", "import far\nclass C(far.B): ..."),
    ("import click\n@click.command()\ndef f(): ...", "import click\n@click.command()\ndef f(verbose): ..."),
    (DATA + "class C:\n  a: int", DATA + "class C:\n  a: int\n  b: list = field(default_factory=list)"),
    ("class C:\n  def __init__(s, a):\n    s.a = a", DATA + "class C:\n  a: int"),
]


@pytest.mark.parametrize(("before", "after", "name", "reason"), BREAKS)
def test_a_break_is_reported_once(repo, before, after, name, reason):
    assert reasons(changed(repo, {"lib/m.py": before}, {"lib/m.py": after})) == {f"lib.m.{name}": reason}


@pytest.mark.parametrize(("before", "after"), SURVIVED)
def test_what_every_old_use_survives_is_no_break(repo, before, after):
    assert reasons(changed(repo, {"lib/m.py": before}, {"lib/m.py": after})) == {}


def test_a_tree_has_no_break_against_itself(repo):
    files = {f"lib/m{at}.py": row[0] for at, row in enumerate(BREAKS + SURVIVED)}
    assert reasons(changed(repo, files, {name: f"{text}\n# edited" for name, text in files.items()})) == {}


@pytest.mark.parametrize("export", ["from ._core import f", "from ._core import *", "from ._relay import f"])
def test_a_break_goes_by_the_name_that_users_import(repo, export):
    files = {"lib/__init__.py": export, "lib/_core.py": "def f(a): ...", "lib/_relay.py": "from lib._core import f"}
    assert reasons(changed(repo, files, {"lib/_core.py": "def f(): ..."})) == {"lib.f": "parameter `a` was removed"}


def test_a_private_module_that_stops_relaying_a_name_breaks_its_export(repo):
    files = {"lib/__init__.py": "from ._a import f", "lib/_a.py": "from ._b import f", "lib/_b.py": "def f(): ..."}
    assert reasons(changed(repo, files, {"lib/_a.py": ""})) == {"lib.f": "was removed"}


def test_a_move_breaks_only_without_a_re_export(repo):
    after = {"lib/a.py": "from lib.b import kept", "lib/b.py": "def kept(): ...\ndef lost(): ..."}
    (found,) = changed(repo, {"lib/a.py": after["lib/b.py"]}, after).api(base="HEAD").breaks
    assert (found.name, found.migration) == ("lib.a.lost", "Use `lib.b.lost` instead.")


def test_changes_reach_dependent_definitions_in_other_files(repo):
    before = {
        "lib/_base.py": f"LIMIT = 1\n{DATA}class Base:\n  a: int",
        "lib/m.py": f"from lib._base import *\ndef f(a=LIMIT): ...\n{DATA}class C(Base):\n  c: int = 0",
    }
    after = {"lib/_base.py": f"LIMIT = 2\n{DATA}class Base:\n  a: int\n  b: int = 0"}
    assert set(reasons(changed(repo, before, after))) == {"lib.m.f", "lib.m.C"}


STALE = {
    "renamed keyword": (
        "class C:\n  def save(self, force=False): ...\nclass D:\n  def save(self): ...",
        "class C:\n  def save(self, hard=False): ...\nclass D:\n  def save(self): ...",
        """
        from lib.m import C
        def use(typed: C, unknown):
            typed.save(True)
            typed.save(force=True)  # stale
            unknown.save(force=True)  # stale
            unknown.save(other=True)
            C.save(typed, force=True)  # stale
        class Old(C):
            def save(self, force=False):  # stale
                super().save(force)
        class Open(C):
            def save(self, *args, **kwargs): ...
        """,
    ),
    "new required parameter": (
        "class C:\n  def save(self): ...\nclass D:\n  def save(self): ...",
        "class C:\n  def save(self, to): ...\nclass D:\n  def save(self): ...",
        """
        from lib.m import C, D
        def use(unknown, options):
            D().save()
            C().save()  # stale
            C().save(**options)
            unknown.save()
        """,
    ),
    "moved parameter": (
        "def f(a, b=0): ...",
        "def f(a, new=0, b=0): ...",
        """
        from lib.m import f as g
        from lib import m
        g(1)
        g(1, 2)  # stale
        m.f(1, b=2)
        m.f(1, 2)  # stale
        """,
    ),
    "constructor": (
        "class C:\n  def __init__(self, a): ...",
        "class C:\n  def __init__(self, a, b): ...",
        """
        from lib.m import C
        class Plain(C): ...
        class Own(C):
            def __init__(self):
                super().__init__(1)  # stale
        C(1)  # stale
        Plain(1)  # stale
        Own()
        """,
    ),
    "removed function": (
        "def f(): ...",
        "",
        """
        import lib.m
        from lib.m import f  # stale
        def use(other):
            f()  # stale
            lib.m.f()  # stale
            other.f()
            return "lib.m.f"  # stale
        def careful():
            try:
                from lib.m import f
            except ImportError:
                pass
        """,
    ),
    "removed module": ("def f(): ...", None, "from lib import m  # stale\nm.f()  # stale"),
    "removed method": (
        "class C:\n  def run(self): ...\nclass D:\n  def run(self): ...",
        "class C: ...\nclass D:\n  def run(self): ...",
        """
        from lib.m import C, D
        class Hooked(C):
            def run(self): ...  # stale
        def use(unknown):
            C().run()  # stale
            D().run()
        """,
    ),
    "removed base": (
        "class B:\n  def run(self): ...\nclass C(B): ...",
        "class B:\n  def run(self): ...\nclass C: ...",
        "from lib.m import B, C\nB().run()\nC().run()  # stale",
    ),
    "async": (
        "def f(): ...",
        "async def f(): ...",
        "import asyncio\nfrom lib.m import f\nresult = f()  # stale\nasyncio.run(f())",
    ),
    "property": (
        "class C:\n  def size(self): ...",
        "class C:\n  @property\n  def size(self): ...",
        "from lib.m import C\nC().size()  # stale",
    ),
    "abstract method": (
        ABSTRACT,
        ABSTRACT + "    @abc.abstractmethod\n    def b(self): ...",
        "from lib.m import C\nclass Lacking(C): ...  # stale\nclass Whole(C):\n    def b(self): ...",
    ),
}


@pytest.mark.parametrize(("before", "after", "user"), STALE.values(), ids=STALE)
def test_stale_uses_are_those_that_no_longer_fit(repo, before, after, user):
    (found,) = changed(repo, {"lib/m.py": before, "lib/_user.py": user}, {"lib/m.py": after}).api(base="HEAD").breaks
    marked = [at for at, line in enumerate(dedent(user).lstrip("\n").split("\n"), 1) if line.endswith("# stale")]
    assert [(use.path, use.line) for use in found.stale_uses] == [("lib/_user.py", line) for line in marked]


def test_a_call_that_was_updated_is_not_stale(repo):
    before = {"lib/m.py": "def f(a, b): ...", "lib/u.py": "from lib.m import f\nf(1, 2)\nf(3, 4)"}
    after = {"lib/m.py": "def f(b, a): ...", "lib/u.py": "from lib.m import f\nf(2, 1)\nf(3, 4)"}
    (found,) = changed(repo, before, after).api(base="HEAD").breaks
    assert [use.line for use in found.stale_uses] == [3]


def test_private_symbols_are_reported_only_with_stale_uses(repo):
    before = {"lib/m.py": "def _a(x): ...\ndef _b(x): ...\nclass C:\n  def _c(s): ...\n  def d(s): s._c()\n_a(1)"}
    after = {"lib/m.py": "def _a(): ...\ndef _b(): ...\nclass C:\n  def _e(s): ...\n  def d(s): s._c()\n_a(1)"}
    found = comparison(changed(repo, before, after))
    assert found.breaks == []
    lines = {entry.name: [use.line for use in entry.stale_uses] for entry in found.internal_breaks}
    assert lines == {"lib.m._a": [6], "lib.m.C._c": [5]}


def test_an_annotation_is_a_contract_change_unless_only_respelled(repo):
    before = "import typing as t\ndef f(a: int): ...\ndef g(a: t.Optional[t.List['int']]): ..."
    after = "def f(a: str): ...\ndef g(a: None | list[int]) -> int: ..."
    report = changed(repo, {"lib/m.py": before}, {"lib/m.py": after}).api(base="HEAD")
    assert report.breaks == []
    assert [(c.name, c.reason) for c in report.contract_changes] == [
        ("lib.m.f", "the type of `a` changed from int to str")
    ]


@pytest.mark.parametrize(
    ("before", "was_deprecated"),
    [
        ("@deprecated('use g')\ndef f(): ...", True),
        ("def f():\n  warnings.warn('use g', RemovedInLib2Warning)", True),
        ("def f():\n  '''Old.\n\n  .. deprecated:: 1.1\n  '''", True),
        ("def f(a):\n  if a: warnings.warn('no a', DeprecationWarning)", False),
        ("def f(): ...", False),
    ],
)
def test_a_removal_knows_whether_it_was_announced(repo, before, was_deprecated):
    (found,) = changed(repo, {"lib/m.py": before}, {"lib/m.py": ""}).api(base="HEAD").breaks
    assert (found.is_removal, found.was_deprecated) == (True, was_deprecated)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1.2.0", "1.3.0", ("major", "2.0.0", False)),
        ("1.2.0", "2.0.0rc1", ("major", "2.0.0", True)),
        ("0.9.1", "0.10.0", ("minor", "0.10.0", True)),
    ],
)
def test_the_bump_follows_the_version_in_the_code(repo, old, new, expected):
    before = {"pyproject.toml": "[build-system]", "lib/__init__.py": f"__version__ = '{old}'\ndef f(): ..."}
    (found,) = changed(repo, before, {"lib/__init__.py": f"__version__ = '{new}'"}).api(base="HEAD").breaks
    assert (found.bump, found.next_version, found.is_bumped) == expected


def test_a_script_breaks_by_its_own_name(repo):
    scripts = '[project.scripts]\nrenamed = "lib.cli:{}"\ndangling = "lib.cli:b"\n'
    before = {"pyproject.toml": scripts.format("a") + 'gone = "lib.cli:c"', "lib/cli.py": "a = b = c = print"}
    after = {"pyproject.toml": scripts.format("z"), "lib/cli.py": "z = c = print"}
    assert reasons(changed(repo, before, after)) == {
        "lib.cli.b": "the script `dangling` leads nowhere",
        "gone": "the script `gone` was removed",
    }


def test_a_file_that_does_not_parse_is_named_and_fails_the_command(repo):
    changed(repo, {"lib/m.py": "def f(): ..."}, {"lib/m.py": "def f(:"})
    done = repo.run("impact-lint", "api", "--base", "HEAD")
    assert done.returncode == 1
    assert done.stdout.startswith("1 file could not be compared")
    assert "lib/m.py does not parse" in done.stdout


def test_a_small_edit_reads_only_the_files_that_it_touches(repo):
    files = {f"lib/m{at}.py": f"from lib.m0 import f0\ndef f{at + 1}(a=1): f0()" for at in range(1, 9)}
    project = changed(repo, files | {"lib/m0.py": "def f0(): ..."}, {"lib/m3.py": "def f4(a=2): ..."})
    assert [found.name for found in comparison(project).breaks] == ["lib.m3.f4"]
    read = project.ask(lambda index: [key[1] for key in index.memo if key[0] in ("declarations", "sites")])
    assert set(read) <= {"lib/m3.py", "lib/m0.py"}


def test_repeated_comparisons_with_a_snapshot_follow_every_edit(repo):
    files = {
        "lib/_limits.py": "LIMIT = 1",
        "lib/_relay.py": "from lib._limits import LIMIT",
        "lib/a.py": "from lib._relay import LIMIT\ndef f(a=LIMIT): ...",
        "lib/b.py": "def g(): ...",
    }
    changed(repo, files, {})
    for edit, broken in [
        ({}, set()),
        ({"lib/_limits.py": "LIMIT = 22"}, {"lib.a.f"}),
        ({"lib/b.py": "def g(): return 1"}, {"lib.a.f"}),
        ({"lib/b.py": "def g(a): return 1"}, {"lib.a.f", "lib.b.g"}),
        (files, set()),
    ]:
        assert set(reasons(repo.write(edit).project())) == broken


def test_a_dropped_import_is_not_chased_round_a_web_of_cycles(repo):
    siblings = "".join(f"import lib.m{at}\n" for at in range(30))
    files = {f"lib/m{at}.py": f"{siblings}from typing import Any" for at in range(30)}
    assert reasons(changed(repo, files, {"lib/m0.py": siblings})) == {}


def test_an_applications_entry_points_keep_their_signatures(repo):
    entries = '[project.scripts]\na = "lib.m:a"\nb = "lib.m:b"\n[project.entry-points.hooks]\nc = "lib.m:c"'
    before = {"pyproject.toml": entries, "lib/m.py": "def a(): ...\ndef b(x=1): ...\ndef c(x): ...\ndef d(x): ..."}
    after = {"lib/m.py": "def a(x): ...\ndef b(): ...\ndef c(): ...\ndef d(): ..."}
    assert set(reasons(changed(repo, before, after))) == {"lib.m.a", "lib.m.c"}
