"""SARIF 2.1.0, the format of code-scanning services."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from impact_lint.report.github import Annotation

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_RELATED = 100
"""GitHub shows no more locations for one result."""


def render_sarif(annotations: Sequence[Annotation], descriptions: Mapping[str, str], prefix: str = "") -> str:
    """`descriptions` says what each rule means. An annotation about no file becomes a notification."""
    placed = [annotation for annotation in annotations if annotation.path]
    rules = sorted({annotation.rule for annotation in placed})
    driver = {
        "name": "impact-lint",
        "version": version("impact-lint"),
        "rules": [{"id": rule, "shortDescription": _text(descriptions.get(rule, rule))} for rule in rules],
    }
    notifications = [{"level": note.level, "message": _text(note.message)} for note in annotations if not note.path]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(annotation, rules.index(annotation.rule), prefix) for annotation in placed],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(annotation: Annotation, rule_index: int, prefix: str) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": annotation.rule,
        "ruleIndex": rule_index,
        "level": annotation.level,
        "message": _text(annotation.message),
        "locations": [_location(prefix + annotation.path, annotation.line)],
        "relatedLocations": [
            {"id": number, "message": _text(text), **_location(prefix + path, line)}
            for number, (path, line, text) in enumerate(annotation.related[:_MOST_RELATED])
        ],
    }
    if annotation.identity:
        result["partialFingerprints"] = {"impactLint/v1": annotation.identity}
    return result


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}


def _text(text: str) -> dict[str, str]:
    """Even in a plain message, `[a](b)` is a link and `{0}` a placeholder."""
    unlinked = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", unlinked)}
