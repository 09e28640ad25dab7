"""Every command's JSON fits the published schema."""

import json

import pytest
from jsonschema import Draft202012Validator
from published_schema import ANSWERS, PATH, derive_schema

from impact_lint.cli.main import COMMANDS

CORE = "def price(amount, rate=2):\n    return amount * rate\n\n\ndef _unused():\n    return 1\n"
SHOP = {
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "shop"\nversion = "1.0"\n',
    "setup.cfg": """
        [importlinter]
        root_packages =
            shop
        contract_types =
            public_api: impact_lint.contracts.PublicApi

        [importlinter:contract:api]
        name = Stable
        type = public_api
        modules = shop
        base = main
    """,
    "shop/__init__.py": "",
    "shop/core.py": CORE,
    "shop/cart.py": "from shop.core import price\n\n\ndef total(items):\n    return price(len(items), rate=3)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([1]) == 3\n",
}
ARGUMENTS = {"blast": ["price"], "plan": ["price"], "trace": ["total"], "api": ["--base", "main"]}


def test_the_published_schema_is_current_and_covers_every_answer():
    published = json.loads(PATH.read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(published)
    assert published == derive_schema(), "Run `python tests/published_schema.py`."
    assert COMMANDS.keys() == ANSWERS.keys()


@pytest.mark.parametrize("command", ANSWERS)
def test_the_output_of_a_command_fits(repo, command):
    repo.write(SHOP).commit().write({"shop/core.py": CORE.replace("rate", "factor"), "shop/broken.py": "def ("})
    answer = repo.json(command, *ARGUMENTS.get(command, ()))
    definitions = json.loads(PATH.read_text(encoding="utf-8"))["$defs"]
    validator = Draft202012Validator(
        {"$defs": definitions, "$ref": f"#/$defs/{command}", "unevaluatedProperties": False}
    )
    validator.validate(answer)
    assert not validator.is_valid({"schema_version": answer["schema_version"]})
