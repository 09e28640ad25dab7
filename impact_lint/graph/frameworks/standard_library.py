"""The standard library's decorators and base classes."""

from impact_lint.graph.frameworks.base import Framework

_CONTAINER_METHODS = tuple(sorted({name for builtin in (dict, list, set) for name in dir(builtin) if name[0] != "_"}))

FRAMEWORK = Framework(
    wrappers=(
        "builtins.*", "abc.*", "typing.*", "typing_extensions.*", "functools.*", "contextlib.*", "dataclasses.*",
        "enum.*", "warnings.*", "types.*", "unittest.*", "mock.*", "asyncio.*", "asgiref.*", "*cached_property",
        "*.deprecated", "tenacity.*", "backoff.*", "cachetools.*",
    ),
    hooks={
        **dict.fromkeys(("builtins.dict", "builtins.list", "builtins.set", "collections.*"), _CONTAINER_METHODS),
        "builtins.type": ("mro",),
        "builtins.property": ("getter", "setter", "deleter"),
        "builtins.*": (),
        "abc.*": ("register",),
        "enum.*": ("_missing_", "_generate_next_value_"),
        **dict.fromkeys(("typing.NamedTuple", "*.TypedDict", "types.SimpleNamespace", "contextlib.*"), ()),
        "ast.Node*": ("visit", "visit_*", "generic_visit"),
        "json.*Encoder": ("default", "encode", "iterencode"),
        "threading.Thread": ("run", "start", "join"),
    },
)  # fmt: skip
