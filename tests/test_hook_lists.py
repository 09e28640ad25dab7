"""The generated hook lists, held to the running interpreter. `tools/generate_hooks.py` renews them."""

import sys
from contextlib import suppress
from pkgutil import resolve_name

import pytest

from impact_lint.frameworks.registry import FRAMEWORKS
from impact_lint.link.hook_lists import HOOK_LISTS


def standard_classes():
    for base in (base for bases, _, _ in HOOK_LISTS for base in bases.split()):
        if base.partition(".")[0] in sys.stdlib_module_names:
            with suppress(AttributeError):
                if isinstance(found := resolve_name(base), type):
                    yield base, found


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_every_name_of_a_standard_class_is_a_hook():
    classes = dict(standard_classes())
    assert {"builtins.dict", "collections.abc.Set", "enum.Enum", "unittest.TestCase"} <= classes.keys()
    names = [(base, name) for base, cls in classes.items() for owner in type.mro(cls) for name in vars(owner)]
    assert [(base, name) for base, name in names if "__" not in name and not FRAMEWORKS.hooks_of((base,))(name)] == []


@pytest.mark.parametrize(
    ("base", "name"),
    [
        ("ast.NodeVisitor", "visit_Name"),
        ("enum.Enum", "_missing_"),
        ("typing.Mapping", "get"),
        ("typing.NamedTuple", "count"),
        ("django.db.models.Model", "get_absolute_url"),
        ("django.db.models.Model", "natural_key"),
        ("django.contrib.gis.db.models.Model", "save"),
        ("django.db.models.Manager", "create_superuser"),
        ("django.contrib.auth.models.AbstractBaseUser", "has_module_perms"),
        ("django.contrib.auth.models.AbstractBaseUser", "get_short_name"),
        ("rest_framework.test.APITestCase", "setUpTestData"),
        ("pydantic.BaseModel", "model_post_init"),
        ("pydantic_settings.BaseSettings", "settings_customise_sources"),
        ("sqlmodel.SQLModel", "sqlmodel_update"),
    ],
)
def test_a_listed_base_calls_its_hooks_and_no_others(base, name):
    assert FRAMEWORKS.hooks_of((base,))(name)
    assert not FRAMEWORKS.hooks_of((base,))("helper")


@pytest.mark.parametrize(
    "base", ["collections.Future", "tornado.testing.AsyncHTTPTestCase", "django.contrib.gis.geoip2.CacheManager"]
)
def test_an_unlisted_base_may_call_anything(base):
    assert FRAMEWORKS.hooks_of((base,))("helper")
    assert FRAMEWORKS.hooks_of(("builtins.dict", base))("helper")
