"""The standard library's decorators."""

from impact_lint.frameworks.base import Framework

FRAMEWORK = Framework(
    wrappers=(
        "builtins.*", "abc.*", "typing.*", "typing_extensions.*", "functools.*", "contextlib.*", "dataclasses.*",
        "enum.*", "warnings.*", "types.*", "unittest.*", "mock.*", "asyncio.*", "asgiref.*", "*cached_property",
        "*.deprecated", "tenacity.*", "backoff.*", "cachetools.*",
    ),
)  # fmt: skip
