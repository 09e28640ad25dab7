"""A small library for the tests of rules and hosts: web -> checkout -> cart -> core <- report."""


def caller(name, module, used, arguments=""):
    return f"from shop.{module} import {used}\n\n\ndef {name}():\n    return {used}({arguments})\n"


SHOP = {
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n\n[project]\nname = "shop"\nversion = "1.0.0"\n',
    "shop/__init__.py": "",
    "shop/core.py": "def price(amount):\n    return amount * 2\n",
    "shop/cart.py": caller("total", "core", "price", "amount=1"),
    "shop/report.py": caller("summary", "core", "price", "1"),
    "shop/checkout.py": caller("pay", "cart", "total"),
    "shop/web.py": caller("page", "checkout", "pay"),
    "tests/test_web.py": caller("test_page", "web", "page"),
}


def popular():
    """Enough further users of `price` to make it risky."""
    return {f"shop/user{number}.py": caller("use", "core", "price", "1") for number in range(5)}


def contract(kind, top_level="", **options):
    lines = "".join(f"{key} = {value}\n" for key, value in options.items())
    return f"""[importlinter]
root_packages =
    shop
contract_types =
    blast_radius: impact_lint.contracts.BlastRadius
    public_api: impact_lint.contracts.PublicApi
    tested_impact: impact_lint.contracts.TestedImpact
    change_scope: impact_lint.contracts.ChangeScope
    code_health: impact_lint.contracts.CodeHealth
{top_level}
[importlinter:contract:rule]
name = Rule
type = {kind}
{lines}"""
