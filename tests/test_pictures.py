"""Diagrams in Graphviz, and the HTML page in Chromium. Each test is skipped without its program."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from test_views import SHOP

from impact_lint.report.diagrams import Arrow, Box, Diagram, dot, mermaid
from impact_lint.report.html.treemap import HEIGHT, WIDTH, treemaps

AWKWARD = 'a "b" <i>c</i> \\N &amp; __init__ [x] `y` #1; |z| é'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def drawn_texts(source):
    svg = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True).stdout
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@needs_graphviz
def test_dot_labels_stay_text():
    assert drawn_texts(dot(Diagram([Box("a", AWKWARD)], [Arrow("a", "a", AWKWARD)]))) == [AWKWARD, AWKWARD]


def test_mermaid_labels_hold_no_markup():
    label = mermaid(Diagram([Box("end", AWKWARD)], [])).split('"')[1]
    assert set(label).isdisjoint("<>&`[]|\\_")
    assert "#95;#95;init#95;#95;" in label


@needs_graphviz
@pytest.mark.parametrize(
    ("words", "label"),
    [(["graph"], "shop.cart"), (["trace", "main"], "shop.cart.total"), (["blast", "price"], "shop.cli.main")],
)
def test_commands_render_in_graphviz(repo, words, label):
    assert label in drawn_texts(repo.write(SHOP).run("impact-lint", *words, "--format", "dot").stdout)


@needs_graphviz
def test_a_large_project_folds_unless_all_is_asked_for(repo):
    repo.write({f"app/p{p}/m{m}.py": f"import app.p{p - 1}.m{m}" for p in range(6) for m in range(30)})
    assert "app.p3.*" in drawn_texts(repo.run("impact-lint", "graph", "--format", "dot").stdout)
    assert "app.p3.m7" in drawn_texts(repo.run("impact-lint", "graph", "--format", "dot", "--all").stdout)


def test_a_tile_has_its_share_of_the_map():
    views = treemaps(["src/a.py", "src/b/c.py", "src/b/d.py"], [300, 100, 0])
    assert list(views) == ["src/", "src/b/"]
    largest = views["src/"][0]
    assert largest.width * largest.height == pytest.approx(WIDTH * HEIGHT * 300 / 401, rel=0.01)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_report(browser, repo, tmp_path):
    page, file = browser.new_page(offline=True), tmp_path / "report.html"
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def open_report(*words):
        done = repo.run("impact-lint", *words, "--format", "html")
        assert done.returncode in (0, 1), done.stderr
        file.write_text(done.stdout, encoding="ascii")
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert errors == []
    assert requests == [file.as_uri()]


def test_the_map_opens_a_modules_consumers_and_tests(repo, open_report):
    repo.write(SHOP)
    page = open_report("analyze")
    tile = page.locator("#map g", has_text="shop/cart.py")
    tile.click()
    panel = page.inner_text("#panel")
    assert "shop.cli" in panel
    assert "1 direct test in 1 file" in panel
    assert "tests/test_cart.py" in panel
    page.locator("#map g", has_text="shop/prices.py").click()
    assert "1 indirect test in 1 file" in page.inner_text("#panel")
    by_risk = tile.locator("rect").get_attribute("fill")
    page.get_by_role("button", name="Test reach").click()
    assert tile.locator("rect").get_attribute("fill") != by_risk


def test_the_map_lists_few_consumers_and_many_alike(repo, open_report):
    users = {f"app/m{n:02}.py": "from app.core import wide\ndef use():\n    wide()\n" for n in range(40)}
    last = {"app/z.py": "from app.edge import narrow\ndef use():\n    narrow()\n"}
    repo.write(users | last | {"app/core.py": "def wide(): ...\n", "app/edge.py": "def narrow(): ...\n"})
    page = open_report("analyze")
    for symbol, heading, first in (("wide", "Used by 40 files", "m00"), ("narrow", "Used by 1 file", "z")):
        page.fill("#search", symbol)
        page.press("#search", "Enter")
        assert f"app.{first}" in page.inner_text("#panel").partition(heading)[2]


def test_search_finds_a_symbol(repo, open_report):
    repo.write(SHOP)
    page = open_report("analyze")
    page.fill("#search", "FORGOT")
    assert page.locator("#panel li").all_inner_texts() == ["shop.prices.forgotten"]
    page.press("#search", "Enter")
    assert page.inner_text("#panel h2") == "shop.prices"


def test_a_folder_zooms_in_and_out(repo, open_report):
    repo.write(SHOP | {"shop/tax/a.py": "A = 1\n" * 9, "shop/tax/b.py": "B = 1\n" * 9})
    page = open_report("analyze")
    page.locator("#map .frame").click(position={"x": 8, "y": 8})
    assert page.locator("#map g").count() == 2
    page.locator("#trail button").first.click()
    assert page.locator("#map g").count() == 7


@pytest.mark.parametrize("words", [["plan", "price"], ["diff"]])
def test_a_change_is_shown_on_the_map(repo, open_report, words):
    repo.write(SHOP).commit().write({"shop/prices.py": SHOP["shop/prices.py"].replace("return item", "return -item")})
    page = open_report(*words)
    assert page.locator("#panel li button").all_inner_texts() == ["shop.prices", "shop.cart", "shop.cli"]
    assert page.locator(".flow g").count() == 3


def test_a_review_of_no_change_opens(repo, open_report):
    repo.write(SHOP).commit()
    assert open_report("diff").locator("#map g").count() == 4


def test_names_stay_text(repo, open_report):
    path = "shop/a</script><img src=x>&é.py"
    repo.write(SHOP | {path: "from shop.cart import total\n\ndef __proto__():\n    return total([])"})
    page = open_report("analyze")
    page.fill("#search", "__proto__")
    page.press("#search", "Enter")
    assert path in page.inner_text("#panel")
    assert path in page.text_content(".sections")
    assert page.locator("img").count() == 0
    assert path in [file["path"] for file in json.loads(page.text_content("#data"))["files"]]
