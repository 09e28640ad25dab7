"""Files as people save them, files past the limits, and names that look like markup."""

import json
import os
import resource
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.parse import unquote

import pytest
from conftest import BIN
from markdown_it import MarkdownIt
from sample_shop import SHOP, caller, contract

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}
USES_PRICE = "from shop.core import price\n"


def consumers(repo, target="shop.core.price"):
    return {found["symbol"] for found in repo.json("blast", target, "--depth", "1")["consumers"]}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_file_saved_another_way(repo, way):
    files = SHOP | {"setup.cfg": "[impact-lint]\nprotected =\n    shop.cart\n    shop.core\n"}
    questions = [("blast", "shop/cart.py:5"), ("dead",), ("api",), ("plan", "price", "--allow-edits")]
    clean = [repo.write(files).commit().json(*words) for words in questions]
    # TOML forbids a lone carriage return.
    repo.write({path: SAVED_AS[way](text) for path, text in files.items() if (way, path) != ("cr", "pyproject.toml")})
    assert {change["category"] for change in repo.json("diff")["changes"]} <= {"cosmetic"}
    assert [repo.commit().json(*words) for words in questions] == clean


def test_a_coding_line_and_names_beyond_ascii(repo):
    latin = f"# -*- coding: latin-1 -*-\n{USES_PRICE}def café():\n    return price('é')\n".encode("latin-1")
    repo.write(SHOP | {"shop/größe.py": latin, "shop/価格.py": caller("値", "größe", "café")})
    assert "shop.größe.café" in consumers(repo)
    assert consumers(repo, "café") == {"shop.価格.値"}


def test_names_beyond_ascii_in_an_ascii_locale(repo):
    repo.write(SHOP | {"shop/size.py": caller("größe", "core", "price"), "shop/use.py": caller("use", "size", "größe")})
    done = repo.run("impact-lint", "blast", "price", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert "shop.use.use" in done.stdout, done.stderr


def test_a_stub_beside_its_module_changes_nothing(repo):
    clean = repo.write(SHOP).json("blast", "price")
    assert repo.write({"shop/core.pyi": "def price(amount: int) -> int: ...\n"}).json("blast", "price") == clean
    assert repo.json("blast", "shop/core.pyi")["consumers"] == clean["consumers"]


@pytest.mark.parametrize("has_git", [True, False])
def test_links_that_loop_or_lead_nowhere(repo, has_git):
    clean = repo.write(SHOP).json("blast", "price")
    for name, target in {"up": "..", "here": ".", "loop.py": "loop.py", "gone.py": "missing.py"}.items():
        (repo.root / "shop" / name).symlink_to(target)
    os.mkfifo(repo.root / "shop/pipe.py")
    if not has_git:
        shutil.rmtree(repo.root / ".git")
    assert repo.json("blast", "price") == clean
    done = repo.run("impact-lint", "blast", "shop/loop.py")
    assert (done.returncode, "Nothing in" in done.stderr) == (2, True)


def test_a_linked_file_and_a_linked_root(repo, tmp_path):
    (tmp_path / "outside.py").write_text(caller("use", "core", "price"))
    (repo.write(SHOP).root / "shop/linked.py").symlink_to(tmp_path / "outside.py")
    (tmp_path / "alias").symlink_to(repo.commit().root)
    assert "shop.linked.use" in consumers(repo, str(tmp_path / "alias/shop/core.py"))
    assert repo.json("diff")["changes"] == []


@pytest.mark.parametrize(
    "content",
    [
        f"{USES_PRICE}def new[T from the future](): price(1)\n".encode(),
        f"{USES_PRICE}price('é')\n".encode("latin-1"),
        f"{USES_PRICE}price(1)\0\n".encode(),
        f"# coding: unheard-of\n{USES_PRICE}price(1)\n".encode(),
    ],
    ids=["newer syntax", "undeclared encoding", "null byte", "unknown encoding"],
)
def test_a_file_that_does_not_parse_is_named_and_still_counts(repo, content):
    answer = repo.write(SHOP | {"shop/odd.py": content}).json("blast", "price")
    (problem,) = answer["problems"]
    assert problem["path"] == "shop/odd.py"
    assert f"Python 3.{sys.version_info.minor}" in problem["reason"]
    assert {"shop/odd.py", "shop/cart.py"} <= {found["path"] for found in answer["consumers"]}


def capped(root, *words):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [BIN / "impact-lint", *words, "--format", "json"]
    done = subprocess.run(command, cwd=root, capture_output=True, preexec_fn=cap, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


EXTREMES = {
    "huge": lambda: "x = [price(1), 2]\n" * 400_000,
    "brackets": lambda: "x = " + "[" * 5000 + "price" + "]" * 5000,
    "sum": lambda: "x = " + " + ".join(["price(1)"] * 50_000),
    "short sum": lambda: "def f():\n    return " + " + ".join(["price(1)"] * 900),
    "calls": lambda: "def f():\n    return price" + "().a" * 20_000,
    "short calls": lambda: "def f():\n    return price" + "().a" * 400,
    "elif": lambda: "def f(x):\n    if x: price(1)\n" + "    elif x: pass\n" * 900,
    "lambdas": lambda: "x = " + "lambda: " * 800 + "price(1)",
    "aliases": lambda: "a0 = price\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(3000)),
    "bases": lambda: "class C0: x = price\n" + "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(1200)),
}


@pytest.mark.parametrize("kind", EXTREMES)
def test_an_extreme_file_is_read_or_named_under_a_cap(repo, kind):
    repo.write(SHOP).commit().write({"shop/extreme.py": (USES_PRICE + EXTREMES[kind]() + "\n").encode()})
    answer = capped(repo.root, "blast", "price")
    assert {"shop/extreme.py", "shop/cart.py"} <= {found["path"] for found in answer["consumers"]}
    assert all("limit" in problem["reason"] or "nested" in problem["reason"] for problem in answer["problems"])
    assert answer["problems"] or kind not in ("huge", "brackets", "calls")
    for command in ("diff", "analyze", "api"):
        assert capped(repo.root, command)["problems"] == answer["problems"]


def test_a_file_larger_than_memory(repo):
    repo.write(SHOP | {"shop/vast.py": USES_PRICE + "price(1)\n"})
    os.truncate(repo.root / "shop/vast.py", 4 << 30)
    answer = capped(repo.root, "blast", "price")
    assert "max_file_bytes" in answer["problems"][0]["reason"]
    assert "shop/vast.py" in {found["path"] for found in answer["consumers"]}


@pytest.mark.parametrize(("place", "target"), [("stdlib", "textwrap.dedent"), ("purelib", "astroid.nodes.NodeNG")])
def test_the_standard_library_and_site_packages(tmp_path, place, target):
    def unwanted(folder, names):
        skipped = ("site-packages", "__pycache__", "test", "playwright")
        return [name for name in names if name in skipped or not (name.endswith(".py") or Path(folder, name).is_dir())]

    root = shutil.copytree(sysconfig.get_path(place), tmp_path / place, ignore=unwanted)
    assert len(capped(root, "blast", target)["consumers"]) > 3


AWKWARD = "a \"b\" 'c' <b>&amp; %s %0A ::d,e *f* [g](h) `i` | $j\nk"
AWKWARD_PATH = f"shop/{AWKWARD}.py"


@pytest.fixture
def awkward(repo):
    repo.write(SHOP | {"setup.cfg": contract("blast_radius", max_files=1)}).commit()
    return repo.write({AWKWARD_PATH: caller("__odd__", "core", "price") + "\n\nvalue = __odd__()\n"})


@pytest.mark.parametrize("words", [("blast", "price"), ("plan", AWKWARD_PATH), ("diff",), ("graph",), ("analyze",)])
def test_a_path_stays_text_in_json_terminal_and_markdown(awkward, words):
    assert json.dumps(AWKWARD)[1:-1] in json.dumps(awkward.json(*words))
    shown = AWKWARD.replace("\n", "\\n")
    text = awkward.run("impact-lint", *words, "--all").stdout
    assert text.count(shown) == text.count("%0A") > 0
    markdown = awkward.run("impact-lint", *words, "--all", "--format", "markdown").stdout
    blocks = MarkdownIt("gfm-like", {"linkify": False}).parse(markdown.rpartition("\n---\n")[2])
    pieces = [piece for block in blocks for piece in block.children or ()]
    assert not {piece.type for piece in pieces} & {"html_inline", "link_open", "em_open"}
    read = "".join(piece.content for piece in pieces)
    assert read.count(shown) == read.count("%0A") > 0


def test_a_path_stays_text_in_sarif_github_and_html(awkward):
    awkward.write({"setup.cfg": contract("code_health", forbid_dead_code="true"), "shop/__main__.py": ""})
    awkward.write({AWKWARD_PATH: "def _unused():\n    return 1\n"})
    sarif = json.loads(awkward.run("impact-lint", "check", "--format", "sarif").stdout)
    places = [result["locations"][0]["physicalLocation"] for result in sarif["runs"][0]["results"]]
    assert AWKWARD_PATH in [unquote(place["artifactLocation"]["uri"]) for place in places]
    lines = awkward.run("impact-lint", "check", "--format", "github").stdout.splitlines()
    assert all(line.startswith("::") for line in lines)
    assert AWKWARD_PATH in [unquote(line.partition("file=")[2].partition(",")[0]) for line in lines]
    page = awkward.run("impact-lint", "analyze", "--format", "html").stdout
    assert "%0A ::d" in page
    assert "<b>&amp;" not in page


def test_a_file_name_that_is_no_utf_8(repo):
    repo.write(SHOP).commit().write({os.fsdecode(b"shop/caf\xe9.py"): caller("use", "core", "price")})
    assert "shop.caf?.use" in consumers(repo)
    for words in (["blast", "price"], ["diff"], ["diff", "--format", "sarif"], ["analyze", "--format", "html"]):
        assert repo.run("impact-lint", *words).stderr == ""


def test_a_top_level_name_that_is_no_unicode(repo):
    repo.write({"app/__main__.py": "def unused():\n    pass\n", os.fsdecode(b"tests/test_\xfe.py"): "", "Procfile": ""})
    assert [found["symbol"] for found in repo.json("dead")["dead"]] == ["app.__main__.unused"]
