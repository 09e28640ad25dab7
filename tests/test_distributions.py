"""What is read from packaging metadata, in each tool's spelling."""

import copy
import tomllib
from textwrap import dedent

import pytest

from impact_lint.source.config_files import parse_config
from impact_lint.source.distributions import read_distribution

PYTHON_SCRIPT = "#!/usr/bin/env python3\n"


def distribution(files, folder="", documents=None):
    contents = {
        folder + name: content if isinstance(content, bytes) else dedent(content).encode()
        for name, content in files.items()
    }

    def read(path):
        if path not in contents:
            raise FileNotFoundError(path)
        return contents[path]

    if documents is None:
        documents = {
            name: parse_config(name, read(folder + name)) for name in {"pyproject.toml", "setup.cfg"} & {*files}
        }
        documents |= {"setup.py": read(f"{folder}setup.py").decode()} if "setup.py" in files else {}
    return read_distribution(folder, documents, read, False, sorted(contents))


def pyproject(content):
    return {"pyproject.toml": content}


def setup_py(arguments, before=""):
    return {"setup.py": f"from setuptools import setup\n{dedent(before)}\nsetup({arguments})\n"}


@pytest.mark.parametrize(
    "files",
    [
        pyproject('tool.setuptools.package-dir = {"" = "lib"}'),
        pyproject('tool.setuptools.package-dir = {app = "lib/app"}'),
        pyproject('tool.setuptools.package-dir = {"ns.app" = "lib/ns/app"}'),
        pyproject('tool.setuptools.packages.find.where = ["./lib/"]'),
        pyproject('tool.poetry.packages = [{include = "app", from = "lib"}]'),
        pyproject('tool.hatch.build.targets.wheel.packages = ["/lib/app/"]'),
        pyproject('tool.hatch.build.packages = ["lib/app"]'),
        pyproject('tool.hatch.build.targets.wheel.sources = ["lib"]'),
        pyproject('tool.hatch.build.sources = {lib = ""}'),
        pyproject('tool.hatch.build.dev-mode-dirs = ["lib"]'),
        pyproject('tool.hatch.build.packages = ["old/app"]') | {"hatch.toml": 'build.packages = ["lib/app"]'},
        pyproject('tool.pdm.build.package-dir = "lib"'),
        pyproject('tool.uv.build-backend.module-root = "lib"'),
        pyproject('tool.uv.build-backend.data.purelib = "lib"'),
        pyproject('tool.maturin.python-source = "lib"'),
        pyproject('tool.scikit-build.wheel.packages = ["lib/app"]'),
        {"setup.cfg": "[options]\npackage_dir =\n  = lib"},
        {"setup.cfg": "[options]\npackage_dir = =lib"},
        {"setup.cfg": "[options.packages.find]\nwhere = lib"},
        {"setup.cfg": "[files]\npackages_root = lib"},
        setup_py("package_dir={'': 'lib'}"),
        setup_py("package_dir={'': HOME}", "HOME = 'lib'"),
        setup_py("package_dir={'': 'lib'}", "print 'Python 2'"),
        setup_py("", "# package_dir={'': 'old'}\n") | {"setup.cfg": "[options]\npackage-dir = =lib"},
    ],
)
@pytest.mark.parametrize("folder", ["", "member/"])
def test_source_folders(files, folder):
    found = distribution(files, folder)
    assert found.source_folders == (folder, f"{folder}src/", f"{folder}lib/")
    assert found.package_folders == ()


@pytest.mark.parametrize(
    ("files", "package", "place"),
    [
        (pyproject('tool.setuptools.package-dir = {app = "src"}'), "app", "src/"),
        (pyproject('tool.setuptools.package-dir = {app = "."}'), "app", ""),
        (pyproject('tool.setuptools.package-dir = {"ns.app" = "lib/app"}'), "ns.app", "lib/app/"),
        (pyproject('tool.setuptools.package-dir = {app = "myapp"}'), "app", "myapp/"),
        (pyproject('tool.poetry.packages = [{include = "app", from = "lib", to = "ns"}]'), "ns.app", "lib/app/"),
        (pyproject('tool.poetry.packages = [{include = "**/*.py", from = "src", to = "app"}]'), "app", "src/"),
        (pyproject('tool.poetry.packages = [{include = "one.py", from = "src", to = "app"}]'), "app", "src/"),
        (pyproject('tool.hatch.build.targets.wheel.sources = {"src/foo" = "bar"}'), "bar", "src/foo/"),
        (pyproject('tool.hatch.build.targets.wheel.sources = {"" = "app"}'), "app", ""),
        (pyproject('tool.hatch.build.force-include = {lib = "app/lib2", "a.so" = "app/a.so"}'), "app.lib2", "lib/"),
        (pyproject('tool.scikit-build.wheel.packages = {"ns/app" = "python"}'), "ns.app", "python/"),
        ({"setup.cfg": "[options]\npackage_dir =\n  App = lib"}, "App", "lib/"),
        (setup_py("package_dir={NAME: os.path.join('a', 'b')}", "NAME = 'app'"), "app", "a/b/"),
        (setup_py("package_dir=dict(app=str(Path('a') / 'b'))"), "app", "a/b/"),
        (setup_py("package_dir={'app': ''}"), "app", ""),
    ],
)
@pytest.mark.parametrize("folder", ["", "member/"])
def test_packages_in_folders_of_another_name(files, package, place, folder):
    assert distribution(files, folder).package_folders == ((package, folder + place),)


def test_places_outside_the_project_are_not_read():
    found = distribution(
        pyproject("""
            [tool.setuptools]
            package-dir = {a = "../shared", b = "../../outside", c = "/opt/c"}
            dynamic.entry-points.file = ["../../outside.txt", "/outside.txt"]
        """),
        "member/",
    )
    assert found.package_folders == (("a", "shared/"),)
    assert not [path for path in found.metadata_files if "outside" in path]


ENTRY_POINTS_TXT = (
    "[console_scripts]\n# old = app._cli:unused\napp = app._cli:main [a,b]\n\n[app.Plugins]\nOne=app._one:load"
)
AS_TABLE = "{'console_scripts': ['app = app._cli:main'], 'app.Plugins': 'One = app._one:load'}"
ENTRY_POINT_FORMS = {
    "standard": pyproject("""
        project.gui-scripts.app = "app._cli : main"
        project.entry-points."app.Plugins".One = "app._one:load [extra]"
    """),
    "dynamic": pyproject('tool.setuptools.dynamic.entry-points.file = ["a.ini"]') | {"a.ini": ENTRY_POINTS_TXT},
    "poetry": pyproject("""
        tool.poetry.scripts.app = {callable = "app._cli:main", extras = ["a"]}
        tool.poetry.scripts.shell = {reference = "run.sh", type = "file"}
        tool.poetry.plugins."app.Plugins".One = "app._one:load"
    """),
    "flit": pyproject("""
        tool.flit.metadata.module = "app"
        tool.flit.scripts.app = "app._cli:main"
        tool.flit.entrypoints."app.Plugins".One = "app._one:load"
    """),
    "flit file": pyproject('tool.flit.metadata.module = "app"') | {"entry_points.txt": ENTRY_POINTS_TXT},
    "setup.cfg file": {"setup.cfg": "[options]\nentry_points = file: a.cfg", "a.cfg": ENTRY_POINTS_TXT},
    "setup.py table": setup_py(f"entry_points={AS_TABLE}"),
    "setup.py text": setup_py(f"entry_points=textwrap.dedent({ENTRY_POINTS_TXT!r})"),
    "setup.py keywords": setup_py("**options", f"options = dict(name='app')\noptions.update(entry_points={AS_TABLE})"),
    "setup.py in steps": setup_py(
        "entry_points=points",
        """
        NAME: str = "app"
        points = {"console_scripts": []}
        points["console_scripts"].append(f"{NAME} = {NAME}._cli:main")
        if unknown():
            points["app.Plugins"] = ["One = %s._one:{}".format("load") % NAME] + computed()
        """,
    ),
    "setup.py in a function": {
        "setup.py": f"import setuptools as s\ndef main():\n  s.setup(entry_points=ALL)\nALL = {AS_TABLE}\nmain()"
    },
}


@pytest.mark.parametrize("form", ENTRY_POINT_FORMS)
def test_entry_points(form):
    expected = {("scripts", "app", "app._cli:main"), ("app.Plugins", "One", "app._one:load")}
    assert set(distribution(ENTRY_POINT_FORMS[form]).entry_points) == expected


@pytest.mark.parametrize("form", ENTRY_POINT_FORMS)
def test_entry_points_are_alive(repo, form):
    code = {
        "app/_cli.py": "def main(): ...\ndef unused(): ...",
        "app/_one.py": "def load(): ...",
        "app/__init__.py": "",
    }
    report = repo.write(ENTRY_POINT_FORMS[form] | code).run("impact-lint", "dead").stdout
    assert "unused" in report
    assert "_cli.main" not in report
    assert "_one" not in report


@pytest.mark.parametrize("section", ["options.entry_points", "entry_points"])
def test_entry_points_of_setup_cfg(section):
    content = f"[{section}]\nconsole_scripts = a = m:a [x,y], b = m:b\ngui_scripts =\n  c = m:c\npytest11 = d = m"
    scripts = [("scripts", name, f"m:{name}") for name in "abc"]
    assert distribution({"setup.cfg": content}).entry_points == (*scripts, ("pytest11", "d", "m"))


@pytest.mark.parametrize("before", ["def points():\n  return ['app = app.cli:main']", "print 'app = app.cli:main'"])
def test_strings_stand_in_for_entry_points_that_are_not_followed(before):
    assert distribution(setup_py("entry_points=points()", before)).entry_points == (("scripts", "app", "app.cli:main"),)


def test_setup_py_gives_its_own_name_and_version():
    before = "Extension(name='speedups')\nVERSION = '.'.join(('1', '2'))"
    found = distribution(setup_py("name='app', version=VERSION", before))
    assert (found.name, found.version) == ("app", "1.2")


@pytest.mark.parametrize(
    "files",
    [
        pyproject(
            'project = {name = "app", dependencies = ["A.b-c[x]>=1"], optional-dependencies.x = ["d", "App[y]"]}'
        ),
        pyproject('dependency-groups.dev = ["a-b-c; os_name == \'nt\'", {include-group = "x"}, "d @ file:///d"]'),
        pyproject('build-system.requires = ["a-b-c"]\ntool.uv.dev-dependencies = ["d (>=1)"]'),
        pyproject('tool.poetry = {dependencies = {python = "3", a-b-c = "*"}, group.x.dependencies.d.path = "d"}'),
        pyproject('tool.pdm.dev-dependencies.x = ["a-b-c", "-e file:///${PROJECT_ROOT}/d#egg=d"]'),
        pyproject('tool.hatch = {envs.x.extra-dependencies = ["a-b-c"], build.hooks.y.dependencies = ["d"]}'),
        pyproject('tool.flit.metadata = {requires = ["a-b-c"], requires-extra.x = ["d"]}'),
        pyproject('tool.setuptools.dynamic = {dependencies.file = "a.in", optional-dependencies.x.file = ["b.in"]}')
        | {"a.in": "a-b-c", "b.in": "d"},
        {"setup.cfg": "[options]\ninstall_requires = a-b-c>1,<2;d"},
        {
            "setup.cfg": "[options]\ntests_require = file: a\n[options.extras_require]\nx =\n  d;os_name=='nt'",
            "a": "a-b-c",
        },
        setup_py("install_requires=[*BASE], extras_require={'x': 'd'}", "BASE = ['a-b-c'] if new else []"),
        {"requirements_ci.txt": "a-b-c==1 \\\n  --hash=sha256:0\n-r more/b.txt", "more/b.txt": "d  # why\n-r b.txt"},
        {"requirements/base.txt": "a-b-c\n./local\nhttps://example.invalid/e.zip\ne-1.whl\n-e .\n# f\nd"},
        {"requirements.txt": "a-b-c\r\nd\r\n".encode("utf-16")},
    ],
)
def test_requirements(files):
    assert distribution(files, "member/").requirements == ("a_b_c", "d")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (pyproject("[tool.hatch.build.hooks.custom]"), ["hatch_build.py"]),
        (pyproject('tool.hatch.build.targets.sdist.hooks.custom.path = "a.py"'), ["a.py"]),
        (pyproject('tool.hatch.metadata.hooks.custom.path = "a.py"'), ["a.py"]),
        ({"hatch.toml": "[build.targets.custom]"}, ["hatch_build.py"]),
        (pyproject('tool.hatch.version = {source = "code", path = "a.py"}'), ["a.py"]),
        (pyproject('tool.hatch.version.path = "a.py"'), []),
        (pyproject('tool.hatch.build.targets.wheel.shared-scripts = {bin = "/"}'), ["bin/run"]),
        (pyproject('build-system.build-backend = "pdm.backend"'), ["pdm_build.py"]),
        (
            pyproject('tool.pdm.build = {custom-hook = "a.py", wheel-data.scripts = [{path = "bin/*"}]}'),
            ["a.py", "bin/run"],
        ),
        (pyproject('tool.poetry.build = "a.py"'), ["a.py"]),
        (pyproject('tool.poetry.build.script = "a.py"'), ["a.py"]),
        (pyproject('tool.poetry.scripts.run = {reference = "bin/run", type = "file"}'), ["bin/run"]),
        (pyproject('tool.setuptools.script-files = ["bin/run", "bin/shell"]'), ["bin/run"]),
        (pyproject('tool.uv.build-backend.data.scripts = "bin"'), ["bin/run"]),
        (pyproject('tool.flit.external-data.directory = "."'), ["bin/run"]),
        (pyproject('tool.maturin.data = "data"') | {"data/scripts/a.py": ""}, ["data/scripts/a.py"]),
        (pyproject('build-system = {build-backend = "a:b", backend-path = ["in"]}'), ["in/a.py", "in/a/__init__.py"]),
        ({"setup.cfg": "[options]\nscripts =\n  bin/run\n  a.py"}, ["a.py", "bin/run"]),
        (setup_py("scripts=['bin/run']"), ["bin/run", "setup.py"]),
        (setup_py("scripts=glob.glob('bin/*')"), ["bin/run", "setup.py"]),
    ],
)
def test_tool_files(files, expected):
    found = distribution(files | {"bin/run": PYTHON_SCRIPT, "bin/shell": "#!/bin/sh\n"}, "member/")
    assert found.tool_files == tuple(f"member/{place}" for place in expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (pyproject('tool.setuptools.cmdclass.sdist = "app.build.Sdist"'), ["app.build:Sdist"]),
        (pyproject('tool.setuptools.dynamic.version.attr = "app.VERSION"'), ["app:VERSION"]),
        ({"setup.cfg": "[metadata]\nversion = attr: app.V\n[options]\ncmdclass =\n  sdist = b.C"}, ["app:V", "b:C"]),
        (pyproject("tool.pdm.scripts = {a.call = \"app.tasks:main('dev')\", b = 'ls'}"), ["app.tasks:main"]),
        (pyproject('tool.pdm.version = {source = "call", getter = "app.about:version"}'), ["app.about:version"]),
        (pyproject('tool.hatch.version.path = "src/app/__init__.py"'), ["app:VERSION", "app:__version__"]),
    ],
)
def test_symbols_of_the_build_are_no_entry_points(files, expected):
    found = distribution(files)
    assert (list(found.build_symbols), found.entry_points) == (expected, ())


def test_metadata_files_include_those_that_do_not_exist_yet():
    files = pyproject('tool.setuptools.dynamic.entry-points.file = "points.txt"') | {"requirements.txt": "-r more.txt"}
    expected = {f"member/{name}" for name in ("points.txt", "hatch.toml", "requirements.txt", "more.txt")}
    assert expected <= set(distribution(files, "member/").metadata_files)


EVERY_TABLE = """
    build-system = {requires = ["a"], build-backend = "a", backend-path = ["."]}
    dependency-groups.a = ["a"]
    project = {scripts.a = "a:a", entry-points.a.a = "a:a", dependencies = ["a"], optional-dependencies.a = ["a"]}
    [tool]
    setuptools.package-dir.a = "b"
    setuptools.cmdclass.a = "a.a"
    setuptools.dynamic = {entry-points.file = "a", optional-dependencies.a.file = "a", version.attr = "a.a"}
    poetry.packages = [{include = "a", from = "b", to = "c"}]
    poetry.scripts.a = {reference = "a", type = "file"}
    poetry.group.a.dependencies.a = "*"
    poetry.build.script = "a.py"
    hatch.build.targets.wheel = {sources.a = "b", packages = ["a"], force-include.a = "b", hooks.custom.path = "a"}
    hatch.envs.a.dependencies = ["a"]
    hatch.version = {source = "regex", path = "a.py"}
    flit = {metadata = {module = "a", entry-points-file = "a"}, external-data.directory = "a"}
    pdm = {build.wheel-data.scripts = [{path = "a"}], scripts.a.call = "a:a", version = {source = "file", path = "a"}}
    uv.build-backend = {module-root = "a", data.scripts = "a"}
    maturin = {data = "a", module-name = "a"}
"""


def damaged(value):
    """Copies of a document, in each of which one value has the wrong type or makes no sense."""
    yield from (1, True, "", "[\0*", [], [1, [], {}], {}, {"": 1})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for replacement in damaged(value[key]):
            changed = copy.copy(value)
            changed[key] = replacement
            yield changed


def test_any_value_may_be_malformed():
    for document in damaged(tomllib.loads(EVERY_TABLE)):
        if isinstance(document, dict):
            found = distribution({"hatch.toml": b"\xff["}, documents={"pyproject.toml": document})
            assert found.source_folders[:2] == ("", "src/")


@pytest.mark.parametrize(
    "before",
    [
        "\0",
        "a = " + "[" * 500 + "]" * 500,
        "a = 'a'" + " + 'a'" * 5000,
        "a = 'a'\n" + "a = a + a\n" * 100,
        "a = ['a']\n" + "a += a\n" * 100,
        "a = {}\na['a'] = a\na[a] = a[a]",
        "a = {1: 2, 'b': {'c': 3}, 'd': [None, []], **'e'}",
        "a = '{0}{x}%s\\d'.format(*b) % ()",
    ],
    ids=range(8),
)
def test_an_odd_setup_py_keeps_its_name(before):
    arguments = "name='app', version=a, entry_points=a, package_dir=a, scripts=a, extras_require=a"
    assert distribution(setup_py(arguments, before)).name == "app"


def test_symbols_of_the_build_are_alive_and_not_public(repo):
    code = """
        from setuptools import Command
        NUMBER = "1"
        class Sdist(Command):
            def run(self): ...
        def task(): ...
        def unused(): ...
    """
    library = 'build-system.requires = ["setuptools"]\nproject.name = "app"\n'
    repo.write(pyproject(library) | {"app/__init__.py": "def price(): ...", "app/_build.py": code})
    assert repo.project().dead().dead
    named = """
        tool.setuptools = {cmdclass.sdist = "app._build.Sdist", dynamic.version.attr = "app._build.NUMBER"}
        tool.pdm.scripts.task.call = "app._build:task"
    """
    project = repo.write(pyproject(library + named)).project()
    assert [entry.symbol for entry in project.dead().dead] == ["app._build.unused"]
    assert [entry.symbol for entry in project.api().public] == ["app.price"]
