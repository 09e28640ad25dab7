"""Turns what the user typed into the symbols that it means."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from impact_lint.analysis.naming import last_part, parent_of
from impact_lint.analysis.wording import first_few
from impact_lint.errors import UnknownTargetError, did_you_mean
from impact_lint.graph.nodes import name_of, node_of, path_of, short_name
from impact_lint.index.index import Index
from impact_lint.source.file_kinds import is_template
from impact_lint.syntax.records import Kind

_MOST_CANDIDATES = 10


@dataclass(frozen=True)
class Target:
    name: str
    kind: str
    """A `Kind`, or `folder` or `template`."""
    path: str
    line: int
    _nodes: tuple[str, ...]

    @property
    def nodes(self) -> tuple[str, ...]:
        """The target and everything defined inside it."""
        return self._nodes


def find_target(index: Index, text: str) -> Target:
    spelled = text.strip().replace("\\", "/").removesuffix("()")
    found = _by_path(index, text, spelled) or _by_dotted_name(index, spelled) or _by_bare_name(index, spelled)
    if found is None and spelled and os.path.exists(os.path.join(index.root, spelled)):
        raise UnknownTargetError(
            f"{text!r} is no Python source or template of the project in {index.root}, or it is ignored or excluded."
            " For any other file, edit it and run `impact-lint diff`."
        )
    if found is None:
        hint = did_you_mean(spelled, _names_near(index, spelled), most=3)
        advice = " Name a file, a folder, a module, a dotted symbol, path::name or path:line."
        raise UnknownTargetError(f"Nothing in {index.root} is called {text!r}.{hint or advice}")
    return found


def target_of(index: Index, node: str) -> Target:
    """The target that is one symbol or, for a module's node, the whole file."""
    path, name = path_of(node), name_of(node)
    definitions = index.outline(path).symbols
    definition = definitions[name]
    inside: Iterable[str] = (name,)
    if definition.kind in (Kind.MODULE, Kind.CLASS):
        inside = (other for other in definitions if not name or other == name or other.startswith(f"{name}."))
    kind = definition.kind if path in index.layout.modules else "template"
    return Target(index.dotted(node), kind, path, definition.line, tuple(node_of(path, other) for other in inside))


def matches(dotted: str, patterns: Iterable[str]) -> bool:
    """Whether a dotted name is, or lies inside, one that a pattern of the settings describes."""
    return any(fnmatchcase(dotted, pattern) or fnmatchcase(dotted, f"{pattern}.*") for pattern in patterns)


def node_at(index: Index, path: str, line: int) -> str:
    """The innermost symbol at a line, or the module."""
    around = [
        (last - first, -len(definition.name), definition.name)
        for definition in index.facts(path).definitions.values()
        for first, last in definition.spans
        if first <= line <= last and definition.kind != Kind.ATTRIBUTE
    ]
    _, _, name = min(around, default=(0, 0, ""))
    return node_of(path, name)


def _by_path(index: Index, *spellings: str) -> Target | None:
    for place, name, line in (reading for text in dict.fromkeys(spellings) for reading in _readings(text)):
        path = _relative(index, re.sub(r"\.pyi$", ".py", place)) if place else None
        if path and (path in index.layout.modules or (path in index.keys and is_template(path))):
            return _in_file(index, path, name, line)
        if path is not None and not (name or line):
            return _folder(index, path)
    return None


def _readings(text: str) -> Iterator[tuple[str, str, str]]:
    """Each way to take the text as a path, a name and a line. A path may itself hold colons."""
    yield text, "", ""
    if located := re.fullmatch(r"(.*?):(\d{1,9})(?::\d+)?:?", text, re.S):
        yield located[1], "", located[2]
    for colons in re.finditer("::?", text):
        yield text[: colons.start()], text[colons.end() :].replace("::", "."), ""


def _in_file(index: Index, path: str, name: str, line: str) -> Target:
    if line:
        if not 0 < int(line) <= len(index.tree.read(path).splitlines()) + 1:
            raise UnknownTargetError(f"{path} has no line {line}.")
        return target_of(index, node_at(index, path, int(line)))
    if name not in (definitions := index.facts(path).definitions):
        raise UnknownTargetError(f"{path} defines no {name!r}.{did_you_mean(name, definitions, most=3)}")
    return target_of(index, node_of(path, name))


def _relative(index: Index, text: str) -> str | None:
    """A path is taken from the current folder where that lies in the project, and else from the root."""
    for base in (Path.cwd(), Path(index.root)):
        place = Path(posixpath.normpath((base / text).as_posix()))
        for candidate in (place, Path(os.path.realpath(place))) if "\0" not in text else ():
            if candidate.is_relative_to(index.root):
                path = candidate.relative_to(index.root).as_posix()
                if path in index.keys or path == "." or path in index.layout.folders:
                    return path
    return None


def _folder(index: Index, path: str) -> Target | None:
    files = [file for file in index.layout.modules if path == "." or file.startswith(f"{path}/")]
    nodes = tuple(node for file in files for node in target_of(index, node_of(file)).nodes)
    return Target(path, "folder", path, 1, nodes) if files else None


def _by_dotted_name(index: Index, text: str) -> Target | None:
    text = text.replace(":", ".")
    files = index.once("files by module", lambda: {name: path for path, name in reversed(index.layout.modules.items())})
    module = text
    while module and module not in files:
        module = parent_of(module)
    if module and (name := text[len(module) + 1 :]) in index.facts(files[module]).definitions:
        return target_of(index, node_of(files[module], name))
    if nodes := index.resolver.find(text, exactly=True):
        return target_of(index, nodes[0])
    stems = index.resolver.find_module(text)
    return _folder(index, stems[0]) if stems else None


def _by_bare_name(index: Index, text: str) -> Target | None:
    last = last_part(text)
    if not last.isidentifier():
        return None
    keys = index.tables.facts.keys_containing([last.encode()])
    nodes = [node_of(path) for path, module in index.layout.modules.items() if f".{module}".endswith(f".{text}")]
    nodes += [
        node
        for path in index.layout.modules
        if index.facts_key(path) in keys
        for node in index.symbols(path)
        if index.dotted(node).endswith(f".{text}")
    ]
    nodes = [node for node in nodes if path_of(node) not in index.layout.test_files] or nodes
    if len(nodes) > 1:
        names = sorted(map(index.dotted, nodes))
        raise UnknownTargetError(f"{text!r} is ambiguous. Name one of: {first_few(names, _MOST_CANDIDATES)}.")
    return target_of(index, nodes[0]) if nodes else None


def _names_near(index: Index, text: str) -> set[str]:
    from difflib import get_close_matches

    modules = index.layout.modules
    if "/" in text or text.endswith(".py"):
        return set(modules)
    parent, _, last = text.rpartition(".")
    names = {name: path for path, name in modules.items()}
    near = get_close_matches(parent, names, n=5) if parent else names
    nodes = [node for module in near for node in index.symbols(names[module])]
    if parent:
        imported = (f"{module}.{name}" for module in near for name in index.facts(names[module]).imported)
        return {*names, *map(index.dotted, nodes), *imported}
    return {*names, *(name for name in map(short_name, nodes) if name[0] == last[:1] or name[-2:] == last[-2:])}
