"""Derives docs/schema.json from the answers' dataclasses. `python tests/published_schema.py` rewrites it."""

import json
from collections import abc
from dataclasses import fields, is_dataclass
from inspect import cleandoc
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from impact_lint.analysis.api.report import ApiReport
from impact_lint.analysis.blast import Blast
from impact_lint.analysis.change.review import Review
from impact_lint.analysis.change.selection import Selection
from impact_lint.analysis.dead import DeadCode
from impact_lint.analysis.evidence import SCHEMA_VERSION
from impact_lint.analysis.plan.assessment import Plan
from impact_lint.analysis.views.dependencies import Dependencies
from impact_lint.analysis.views.health import Health
from impact_lint.analysis.views.overview import Overview
from impact_lint.analysis.views.trace import Trace
from impact_lint.rules.checking import CheckResult
from impact_lint.rules.recording import Recorded
from impact_lint.setup.init import SetUp

PATH = Path(__file__).parent.parent / "docs" / "schema.json"
ANSWERS = {
    "blast": Blast,
    "plan": Plan,
    "diff": Review,
    "tests": Selection,
    "api": ApiReport,
    "check": CheckResult,
    "dead": DeadCode,
    "graph": Dependencies,
    "health": Health,
    "trace": Trace,
    "analyze": Overview,
    "init": SetUp,
    "baseline": Recorded,
}
_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


class _Describer:
    def __init__(self):
        self.definitions = {}
        self._names = {}

    def describe(self, hint):
        origin, arguments = get_origin(hint), get_args(hint)
        if hint is Any:
            return {}
        if hint in _SCALARS:
            return {"type": _SCALARS[hint]}
        if origin is Literal:
            return {"enum": list(arguments)}
        if origin in (Union, UnionType):
            return {"anyOf": [self.describe(argument) for argument in arguments]}
        if origin in (dict, abc.Mapping):
            return {"type": "object", "additionalProperties": self.describe(arguments[1])}
        if origin is tuple and arguments[-1] is not ...:
            return {"type": "array", "prefixItems": [self.describe(argument) for argument in arguments]}
        if origin in (list, tuple, abc.Sequence, abc.Iterable):
            return {"type": "array", "items": self.describe(arguments[0])}
        return self._record(hint) if is_dataclass(hint) else self.describe(tuple[*get_type_hints(hint).values()])

    def _record(self, record):
        if record not in self._names:
            name = record.__name__
            if name in self._names.values():
                name = record.__module__.rpartition(".")[2].title() + name
            self._names[record] = name
            hints = get_type_hints(record)
            properties = {
                field.name: self.describe(hints[field.name]) for field in fields(record) if field.name[0] != "_"
            }
            is_documented = not record.__doc__.startswith(f"{record.__name__}(")
            described = {"description": cleandoc(record.__doc__)} if is_documented else {}
            self.definitions[name] = described | {
                "type": "object",
                "required": list(properties),
                "properties": properties,
            }
        return {"$ref": f"#/$defs/{self._names[record]}"}


def derive_schema():
    describer = _Describer()
    versioned = {"required": ["schema_version"], "properties": {"schema_version": {"const": SCHEMA_VERSION}}}
    commands = {command: describer.describe(answer) | versioned for command, answer in ANSWERS.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The JSON output of impact-lint",
        "anyOf": [{"$ref": f"#/$defs/{command}"} for command in commands],
        "$defs": commands | dict(sorted(describer.definitions.items())),
    }


if __name__ == "__main__":
    PATH.write_text(json.dumps(derive_schema(), indent=1) + "\n", encoding="utf-8")
