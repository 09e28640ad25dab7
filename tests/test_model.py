"""What one walk keeps of a file, and the constants that can be evaluated from it."""

import marshal
import random
from textwrap import dedent

import pytest

from impact_lint.resolve.evaluator import GAP, Evaluator
from impact_lint.resolve.expr import Expr
from impact_lint.resolve.spelling import spelled
from impact_lint.resolve.trust import Trust
from impact_lint.syntax.extract import extract
from impact_lint.syntax.facts import Block, FileFacts
from impact_lint.syntax.model import RECORDS, Call, Constant, Tag, Text, parts_of
from impact_lint.syntax.records import Role

SAMPLE = """
    def outer(rows, limit=3):
        @decorate("x")
        def inner(row):
            return save(row, 7, note=f"row {row}")
        if limit == 0:
            return None
        save(rows)
        save(rows)
"""


def facts_of(source):
    return FileFacts.from_plain(marshal.loads(marshal.dumps(extract(dedent(source).lstrip("\n").encode()))))


def test_every_call_keeps_its_line_and_arguments():
    facts = facts_of(SAMPLE)
    calls = [facts.expressions[call] for call in facts.bodies["outer"].calls]
    assert sorted((call.line, len(call.arguments), call.keywords) for call in calls) == [
        (2, 1, ()),
        (4, 2, ("note",)),
        (7, 1, ()),
        (8, 1, ()),
    ]
    (saving,) = (call for call in calls if call.keywords)
    assert facts.expressions[saving.arguments[1]] == Constant(7, Tag.NUMBER)
    assert facts.expressions[facts.expressions[saving.values[0]].parts[0]] == Text("row ")
    assert [site.line for site in facts.bodies["outer"].sites if site.role == Role.DISCARDED] == [7, 8]


def test_a_nested_function_is_a_definition_inside_its_symbol():
    facts = facts_of(SAMPLE)
    inner = facts.nested["outer.<locals>.inner"]
    assert (list(facts.definitions), inner.line, inner.parameters, len(inner.decorators)) == (
        ["", "outer"],
        3,
        ("row",),
        1,
    )
    assert set(facts.bodies[inner.name].sites) < set(facts.bodies["outer"].sites)


def test_a_branch_keeps_its_condition():
    facts = facts_of(SAMPLE)
    (region,) = facts.regions_at(6)
    assert (region.kind, region.exits, facts.expressions[region.expression].operator) == (Block.THEN, True, "==")


def test_each_tag_revives_its_own_record_and_parts_come_first():
    with open(random.__file__, encoding="utf-8") as file:
        expressions = facts_of(file.read()).expressions
    assert all(len(found) == len(RECORDS[found.tag]._fields) for found in expressions)
    assert all(part < position for position, found in enumerate(expressions) for part in parts_of(found))


HELPERS = """
    ROOT = "/api"
    ITEM = ROOT + "/items/%s"
    NAMED: str = "/by/%(name)s"
    PARTS = {"a": "/first", "b": "/second"}

    def item(key, version=1):
        return f"{ROOT}/v{version}/{key}"

    def either(flag):
        if flag:
            return "/on"
        return "/off"

    def loop(n):
        return loop(n)

    class Paths:
        home = "/home"

        @classmethod
        def below(cls, name):
            return "/".join(["", "in", name])
"""


def probed(repo, body, ask=lambda expr: Evaluator(Trust.TESTS).strings(expr)):
    """Evaluates what a test passes to `probe`."""
    source = f"""
        import pytest
        from tests import helpers
        from tests.helpers import *

        @pytest.fixture
        def base():
            yield "/fixture"

        class TestIt:
            def setup_method(self):
                self.url = ITEM % self.key

            def test_it(self, unknown, base):
                {body}
    """
    repo.write({"tests/__init__.py": "", "tests/helpers.py": HELPERS, "tests/test_it.py": source})

    def answer(index):
        scope = index.resolver.scope("tests/test_it.py")
        calls = (Expr(scope, at) for at, found in enumerate(scope.expressions) if type(found) is Call)
        return ask(next(call for call in calls if call.name == "probe").argument(0))

    return repo.project().ask(answer)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("probe(ITEM % 7)", ["/api/items/7"]),
        ("probe(helpers.ITEM % unknown)", ["/api/items/?"]),
        ("probe(NAMED % {'name': 'x'})", ["/by/x"]),
        ("probe('%s/%d%%' % (ROOT, 2))", ["/api/2%"]),
        ("probe('{}/{key}'.format(ROOT, key=unknown))", ["/api/?"]),
        ("probe('{1}{0}'.format('/b', '/a'))", ["/a/b"]),
        ("url = ROOT; url += '/more'; probe(url + '/' + str(3))", ["/api/more/3"]),
        ("probe(self.url)", ["/api/items/?"]),
        ("probe(f'{base}/x')", ["/fixture/x"]),
        ("probe(item('k'))", ["/api/v1/k"]),
        ("probe(helpers.item(version=2, key=unknown))", ["/api/v2/?"]),
        ("probe(item(**{'key': 'k'}))", ["/api/v1/k"]),
        ("probe(item(*unknown))", ["/api/v?/?"]),
        ("probe(either(True))", ["/on"]),
        ("probe(either(None))", ["/off"]),
        ("probe(either(unknown))", ["/on", "/off"]),
        ("probe('/a' if ROOT == '/api' else '/b')", ["/a", "/b"]),
        ("probe('/a' if 'x' in ('x', 'y') else '/b')", ["/a"]),
        ("probe('' or '/default')", ["/default"]),
        ("probe(PARTS['b'])", ["?"]),
        ("probe(('/a', '/b')[1])", ["/b"]),
        ("probe(Paths.home + Paths.below('x'))", ["/home/in/x"]),
        ("probe(' /A/ '.strip().lower().rstrip('/'))", ["/a"]),
        ("probe('/x/.*')", ["/x/.*"]),
        ("probe(ROOT[1:])", ["?"]),
        ("probe(loop(1))", ["?"]),
        ("probe(f'{ROOT!r}')", ["?"]),
    ],
)
def test_strings_are_evaluated(repo, body, expected):
    assert [text.replace(GAP, "?") for text in probed(repo, body)] == expected


def test_an_expression_is_spelled_with_its_local_names(repo):
    assert (
        probed(repo, "row = load(); probe(send(row.id, 'x', to=[1, None]))", spelled)
        == "send(row.id, 'x', to=[1, None])"
    )


def test_a_string_that_doubles_at_each_step_is_given_up(repo):
    (text,) = probed(repo, "a = ROOT; " + "a = a + a; " * 60 + "probe(a)")
    assert GAP in text
    assert len(text) <= 2000
