"""SARIF 2.1.0, the format of code-scanning services."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
        "rules": [_rule(rule, descriptions.get(rule, rule)) for rule in rules],
    }
    notifications = [{"level": note.level, "message": _text(note.message)} for note in annotations if not note.path]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [
            _result(annotation, rules.index(annotation.rule), prefix, fingerprint)
            for annotation, fingerprint in zip(placed, _fingerprints(placed), strict=True)
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str, description: str) -> dict[str, Any]:
    evidence = "`impact-lint check --all` shows the evidence for a finding, and `impact-lint diff --all` for a review."
    return {
        "id": name,
        "shortDescription": _text(description),
        "fullDescription": _text(description),
        "help": _text(f"{description.removesuffix('.')}. {evidence}"),
    }


def _fingerprints(annotations: Sequence[Annotation]) -> Iterator[str]:
    """What lets GitHub follow an alert while lines move. Equal ones are numbered."""
    seen = Counter[str]()
    for annotation in annotations:
        named = ascii((annotation.rule, annotation.path, annotation.identity))
        seen[named] += 1
        yield f"{hashlib.sha256(named.encode()).hexdigest()[:16]}:{seen[named]}"


def _result(annotation: Annotation, rule_index: int, prefix: str, fingerprint: str) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": annotation.rule,
        "ruleIndex": rule_index,
        "level": annotation.level,
        "message": _text(annotation.message),
        "locations": [_location(prefix + annotation.path, annotation.line)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "relatedLocations": [
            {"id": number, "message": _text(text), **_location(prefix + path, line)}
            for number, (path, line, text) in enumerate(annotation.related[:_MOST_RELATED])
        ],
    }
    if annotation.identity:
        result["partialFingerprints"]["impactLint/v1"] = annotation.identity
    return result


def _location(path: str, line: int) -> dict[str, Any]:
    """GitHub requires columns, and a finding has none, so its region is the start of the line."""
    region = {"startLine": max(line, 1), "startColumn": 1, "endLine": max(line, 1), "endColumn": 1}
    artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _text(text: str) -> dict[str, str]:
    """Even in a plain message, `[a](b)` is a link and `{0}` a placeholder."""
    unlinked = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", unlinked)}
