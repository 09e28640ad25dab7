"""Regular expressions that are compiled on first use. Compiling them all would take a twentieth of a warm run."""

import re
from typing import Any, AnyStr, cast


class _Pending:
    def __init__(self, pattern: Any, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(*self._arguments), name))
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast("re.Pattern[AnyStr]", _Pending(pattern, flags))
