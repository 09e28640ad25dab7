"""Turns what the user typed into the symbols that it means."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from impact_lint.errors import UnknownTargetError, did_you_mean
from impact_lint.facts.records import Kind
from impact_lint.graph.index import Index
from impact_lint.graph.nodes import name_of, node_of, path_of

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
    spelled = text.strip().replace("\\", "/")
    found = _by_path(index, spelled) or _by_dotted_name(index, spelled) or _by_bare_name(index, spelled)
    if found is None:
        hint = did_you_mean(spelled, _names_near(index, spelled), most=3)
        advice = " Name a file, a folder, a module, a dotted symbol, path::name or path:line."
        raise UnknownTargetError(f"Nothing in {index.root} is called {text!r}.{hint or advice}")
    return found


def target_of(index: Index, node: str) -> Target:
    """The target that is one symbol or, for a module's node, the whole file."""
    path, name = path_of(node), name_of(node)
    definitions = index.facts(path).definitions
    definition = definitions[name]
    inside: Iterable[str] = (name,)
    if definition.kind in (Kind.MODULE, Kind.CLASS):
        inside = (other for other in definitions if not name or other == name or other.startswith(f"{name}."))
    kind = definition.kind if path.endswith(".py") else "template"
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
    return node_of(path, min(around)[2] if around else "")


def _by_path(index: Index, text: str) -> Target | None:
    parts = re.fullmatch(r"(.*?)(?:::(.+)|:(\d+))?", text, re.S)
    path = _relative(index, parts[1]) if parts and parts[1] else None
    if parts is None or path is None:
        return None
    if path not in index.layout.modules and not index.links(path).edges:
        return None if parts[2] or parts[3] else _folder(index, path)
    if parts[3]:
        if not 0 < int(parts[3]) <= index.facts(path).line_count + 1:
            raise UnknownTargetError(f"{path} has no line {parts[3]}.")
        return target_of(index, node_at(index, path, int(parts[3])))
    name = (parts[2] or "").replace("::", ".")
    if name not in (definitions := index.facts(path).definitions):
        raise UnknownTargetError(f"{path} defines no {name!r}.{did_you_mean(name, definitions, most=3)}")
    return target_of(index, node_of(path, name))


def _relative(index: Index, text: str) -> str | None:
    """A path is taken from the current folder where that lies in the project, and else from the root."""
    for base in (Path.cwd(), Path(index.root)):
        place = Path(posixpath.normpath((base / text).as_posix()))
        for candidate in (place, place.resolve()) if "\0" not in text else ():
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
        module = module.rpartition(".")[0]
    if module and (name := text[len(module) + 1 :]) in index.facts(files[module]).definitions:
        return target_of(index, node_of(files[module], name))
    if nodes := index.resolver.find(text):
        return target_of(index, nodes[0])
    stems = index.resolver.find_module(text)
    return _folder(index, stems[0]) if stems else None


def _by_bare_name(index: Index, text: str) -> Target | None:
    last = text.rpartition(".")[2]
    if not last.isidentifier():
        return None
    keys = {key for key, _ in index.tables.facts.containing([last.encode()])}
    nodes = [node_of(path) for path, module in index.layout.modules.items() if f".{module}".endswith(f".{text}")]
    nodes += [
        node
        for path in index.layout.modules
        if index.keys[path] in keys
        for node in index.symbols(path)
        if index.dotted(node).endswith(f".{text}")
    ]
    nodes = [node for node in nodes if path_of(node) not in index.layout.test_files] or nodes
    if len(nodes) > 1:
        names = sorted(map(index.dotted, nodes))
        more = f" and {len(names) - _MOST_CANDIDATES} more" if len(names) > _MOST_CANDIDATES else ""
        raise UnknownTargetError(f"{text!r} is ambiguous. Name one of: {', '.join(names[:_MOST_CANDIDATES])}{more}.")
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
        return {
            *names,
            *map(index.dotted, nodes),
            *(f"{module}.{name}" for module in near for name in index.facts(names[module]).imported),
        }
    return {
        *names,
        *(
            name
            for node in nodes
            if (name := name_of(node).rpartition(".")[2])[0] == last[:1] or name[-2:] == last[-2:]
        ),
    }
