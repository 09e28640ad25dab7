"""The public API as a file, for projects that compare with an approved state and not with a revision."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.lookup import look_up
from impact_lint.analysis.api.shapes import Export, Script, Shape
from impact_lint.analysis.exports import bound_node
from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.public_modules import own_distributions
from impact_lint.errors import ImpactLintError
from impact_lint.graph.nodes import member_of, name_of, path_of
from impact_lint.index.index import Index
from impact_lint.source.atomic import write_atomically
from impact_lint.source.trees import content_key
from impact_lint.syntax.signatures import DeclaredParameter

DEFAULT_SNAPSHOT = ".impact-lint-api.json"
FORMAT_VERSION = 1
_REWRITE = "Write it with `impact-lint api --write-snapshot {}`."


@dataclass(frozen=True)
class Snapshot:
    """A `Release` with no line numbers and no bodies, so that it changes only when the API does."""

    modules: dict[str, str]
    """The file of each public module."""
    exports: list[Export]
    shapes: dict[str, Shape]
    """A class lists only the members in which it differs from its bases; an empty node stands for none."""
    entry_points: list[Script]
    versions: dict[str, str]
    """By the folder of each distribution."""
    identity: str = ""
    """The content key of the file that it was read from."""

    @cached_property
    def _by_node(self) -> dict[str, list[Export]]:
        found = defaultdict(list)
        for export in self.exports:
            found[export.node].append(export)
        return found

    def shape(self, node: str) -> Shape | None:
        stored = self.shapes.get(node)
        if stored is None or not stored.bases:
            return stored
        members = _inherited(stored, self.shapes) | stored.members
        return stored._replace(members={name: member for name, member in members.items() if member})

    def exports_of(self, node: str) -> list[Export]:
        return self._by_node.get(node, [])

    def scripts(self) -> list[Script]:
        return self.entry_points

    def version(self, path: str) -> str:
        return self.versions.get(max(filter(path.startswith, self.versions), key=len, default=""), "")

    def within(self, covers: Callable[[str], bool]) -> "Snapshot":
        """The part that some modules offer."""
        scripts = [script for script in self.entry_points if covers(script.reference.partition(":")[0])]
        return replace(self, exports=[export for export in self.exports if covers(export.module)], entry_points=scripts)


def _inherited(shape: Shape, shapes: dict[str, Shape]) -> dict[str, str]:
    bases = [shapes[base] for base in reversed(shape.bases) if base in shapes]
    return {name: node for base in bases for name, node in base.members.items() if node == member_of(base.node, name)}


def _without_inherited(shape: Shape, shapes: dict[str, Shape]) -> Shape:
    inherited = _inherited(shape, shapes)
    members = dict.fromkeys(inherited, "") | shape.members
    return shape._replace(members={name: node for name, node in sorted(members.items()) if inherited.get(name) != node})


def take_snapshot(index: Index, modules: Collection[str] | None = None) -> Snapshot:
    describer = Describer(index, modules)
    unread = [path for path in index.problems if path in describer.surface.modules or path in index.layout.unreadable]
    if unread:
        raise ImpactLintError(f"A snapshot would be incomplete: {unread[0]} {index.problems[unread[0]]}")
    exports = [
        Export(index.layout.modules[path], name, bound_node(index, path, name) or "")
        for path, name in describer.surface.exports()
        if look_up(describer, index.layout.modules[path], name).is_bound
    ]
    shapes: dict[str, Shape] = {}
    pending = [entry.node for entry in exports if entry.node]
    pending += [script.node for script in describer.scripts() if name_of(script.node)]
    for node in pending:
        if node not in shapes and (shape := describer.shape(node)):
            shapes[node] = shape._replace(hidden={})
            pending += shape.members.values()
    shapes = {node: _without_inherited(shape, shapes) for node, shape in shapes.items()}
    homes = {index.layout.distribution_of(path_of(node)).folder: path_of(node) for node in sorted(shapes, reverse=True)}
    folders = [distribution.folder for distribution in own_distributions(index)]
    versions = {folder: describer.version(homes.get(folder, folder)) for folder in folders}
    public = {module: path for path, module in index.layout.modules.items() if path in describer.surface.modules}
    return Snapshot(public, exports, shapes, describer.scripts(), versions)


def write_snapshot(index: Index, file: str = DEFAULT_SNAPSHOT, modules: Collection[str] | None = None) -> Snapshot:
    """`file` is taken from the project's root."""
    snapshot, path = take_snapshot(index, modules), os.path.join(index.root, file)
    if os.path.isfile(path) and os.path.getsize(path) and not _is_snapshot(path):
        raise ImpactLintError(f"{file} exists and is no API snapshot. Delete it first, or name another file.")
    sections: dict[str, dict[str, Any]] = {
        "versions": snapshot.versions,
        "modules": snapshot.modules,
        "entry_points": {f"{script.group} {script.name}": script._asdict() for script in snapshot.scripts()},
        "exports": {export.dotted: export.node for export in snapshot.exports},
        "symbols": {node: _plain_shape(shape) for node, shape in snapshot.shapes.items()},
    }
    parts = [f'"format_version": {FORMAT_VERSION}', *(_section(name, rows) for name, rows in sections.items())]
    write_atomically(path, ("{\n" + ",\n".join(parts) + "\n}\n").encode())
    return snapshot


def _is_snapshot(path: str) -> bool:
    """Also true of a truncated snapshot or one with merge conflicts, so that it can be overwritten."""
    with open(path, "rb") as file:
        content = file.read()
    return b'"format_version"' in content and b'"versions"' in content


def _section(name: str, rows: dict[str, Any]) -> str:
    """One entry to a line, so that a diff shows which symbols changed."""
    lines = (f"  {json.dumps(key)}: {json.dumps(row)}" for key, row in sorted(rows.items()))
    return f'"{name}": {{\n' + ",\n".join(lines) + "\n}" if rows else f'"{name}": {{}}'


def _plain_shape(shape: Shape) -> dict[str, Any]:
    plain = {name: value for name, value in shape._asdict().items() if value and name != "node"}
    if shape.parameters is not None:
        rows = (parameter._asdict().items() for parameter in shape.parameters)
        plain["parameters"] = [{name: value for name, value in row if value} for row in rows]
    return plain


def read_snapshot(root: str, file: str = DEFAULT_SNAPSHOT) -> Snapshot:
    rewrite = _REWRITE.format(file)
    try:
        content = Path(root, file).read_bytes()
        plain = json.loads(content)
        if (version := plain["format_version"]) > FORMAT_VERSION:
            raise ImpactLintError(f"The API snapshot {file} has format {version}, from a later impact-lint. Upgrade.")
        return Snapshot(
            dict(plain["modules"]),
            [Export(*_texts([parent_of(name), last_part(name), node])) for name, node in plain["exports"].items()],
            {node: _revive_shape(node, row) for node, row in plain["symbols"].items()},
            [Script(**row) for row in plain["entry_points"].values()],
            dict(zip(plain["versions"], _texts(plain["versions"].values()), strict=True)),
            content_key(content),
        )
    except FileNotFoundError:
        raise ImpactLintError(f"The API snapshot {file} does not exist. {rewrite}") from None
    except OSError as error:
        raise ImpactLintError(f"The API snapshot {file} cannot be read: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ImpactLintError(f"{file} is damaged or no API snapshot ({error}). {rewrite}") from error


def _texts(values: Iterable[Any]) -> tuple[str, ...]:
    texts = tuple(values)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("a string was expected")
    return texts


def _revive_shape(node: str, row: dict[str, Any]) -> Shape:
    fields: dict[str, Any] = {
        name: _texts(value) if name in ("traits", "quoted", "bases", "order") else value for name, value in row.items()
    }
    if "parameters" in row:
        fields["parameters"] = tuple(DeclaredParameter(**parameter) for parameter in row["parameters"])
    return Shape(node, **fields)
