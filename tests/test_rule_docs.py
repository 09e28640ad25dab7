"""Runs the examples of the pages that build on the sample project."""

import re
import shlex
from pathlib import Path

import pytest

from impact_lint.rules.registry import contract_types, messages

DOCS = Path(__file__).parents[1] / "docs"
NAMES = ("contracts", "messages", "adopting", "blast", "coverage", "dead-code", "settings")
PAGES = {name: (DOCS / f"{name}.md").read_text(encoding="utf-8") for name in NAMES}
SECTIONS = dict(section.split("\n", 1) for page in PAGES.values() for section in page.split("\n## ")[1:])
STEP = re.compile(r"(?:(Write|Add to) `([^`]+)`:\n\n```\w+|```console)\n(.*?)```", re.S)


def follow(repo, section):
    for verb, path, body in STEP.findall(section):
        if verb:
            before = (repo.root / path).read_text() + "\n" if verb == "Add to" else ""
            repo.write({path: before + body})
            continue
        for session in body.split("$ ")[1:]:
            command, *expected = session.splitlines()
            done = repo.run(*shlex.split(command))
            for line in expected:
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(f"(?m)^{pattern}$", done.stdout), f"{line}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("title", [title for title, section in SECTIONS.items() if "```console" in section])
def test_example(repo, title):
    follow(repo, SECTIONS["The sample project"])
    follow(repo.commit(), SECTIONS[title])


def test_every_message_has_a_row_and_an_example():
    shown = "".join(re.findall(r"```console.*?```", PAGES["messages"], re.S))
    for name, message in messages().items():
        assert f"| {message.pylint_id} | {message.flake8_code} | `{name}` |" in PAGES["messages"]
        assert message.pylint_id in shown or message.flake8_code in shown


def test_every_contract_has_an_example_and_every_option_is_explained():
    for rule in contract_types().values():
        section = SECTIONS[rule.type_name()]
        assert "BROKEN" in section
        assert [key for key in rule.declared_options() if f"`{key}`" not in section + SECTIONS["Declaring them"]] == []
