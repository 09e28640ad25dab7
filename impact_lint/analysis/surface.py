"""The public API: which symbols users may rely on, and by which names they import them.

A question about one symbol is answered backwards from that symbol, so it reads only a few files.
"""

from collections.abc import Collection, Iterator
from functools import cache, partial

from impact_lint.analysis.exports import bound_node, exported_names
from impact_lint.analysis.public_modules import SCRIPTS, PublicModules, entry_points
from impact_lint.graph.names import is_dunder
from impact_lint.graph.nodes import Link, breadth_first, is_module, member_of, name_of, node_of, path_of, starred
from impact_lint.index.index import Index
from impact_lint.source.layout import folders_above
from impact_lint.syntax.records import Kind

_CLASS_MACHINERY = frozenset(
    {"__init_subclass__", "__class_getitem__", "__set_name__", "__post_init__", "__attrs_post_init__", "__del__"}
)


def is_public(index: Index, node: str, modules: Collection[str] | None = None) -> bool:
    """`modules` are a contract's dotted names or patterns; each stands for everything inside it."""
    return surface_of(index, modules).has(node)


def counts_as_public(index: Index, node: str) -> bool:
    """Whether a symbol is public for risk and gates, for which the CLI surface counts too."""
    if path_of(node) in cli_surface(index) and index.symbol(node):
        parts = name_of(node).split(".")
        if all(not part.startswith(("_", "<")) or (at and is_dunder(part)) for at, part in enumerate(parts)):
            return True
    return is_public(index, node)


def public_api(index: Index, modules: Collection[str] | None = None) -> dict[str, str]:
    """Every public symbol's node, with the name that users import it by."""
    return index.once(("public api", surface_of(index, modules)), surface_of(index, modules).everything)


def cli_surface(index: Index) -> frozenset[str]:
    """The files that a script's module imports directly."""

    def find() -> frozenset[str]:
        scripts = {entry.module_path for entry in entry_points(index) if entry.group == SCRIPTS}
        imported = {path for script in scripts if script for path, _, _ in index.links(script).imports}
        return frozenset(imported - index.layout.test_files)

    return index.once("cli surface", find)


def surface_of(index: Index, modules: Collection[str] | None = None) -> "Surface":
    patterns = None if modules is None else frozenset(modules)
    return index.once(("surface", patterns), lambda: Surface(index, patterns))


def visible_members(index: Index, class_node: str) -> dict[str, str]:
    """What users and subclasses see of a class, inherited members included."""
    members = index.resolver.classes.members(class_node).items()
    return {name: node for name, node in members if _is_visible_member(index, node, name)}


def _is_visible_member(index: Index, node: str, name: str) -> bool:
    if not name.startswith("_"):
        return name.isidentifier()
    return is_dunder(name) and name not in _CLASS_MACHINERY and kind_of(index, node) == Kind.FUNCTION


def kind_of(index: Index, node: str) -> str:
    definition = index.symbol(node)
    return definition.kind if definition else ""


def direct_subclasses(index: Index, class_node: str) -> list[str]:
    users = {
        user for user, _, _ in index.users(class_node) if user != class_node and kind_of(index, user) == Kind.CLASS
    }
    return sorted(user for user in users if class_node in index.resolver.classes.mro(user))


def subclasses(index: Index, class_node: str) -> list[str]:
    """At any depth, nearest first."""
    below = partial(direct_subclasses, index)
    return index.once(("subclasses", class_node), lambda: list(breadth_first([class_node], below))[1:])


def name_rank(name: str, symbol: str) -> tuple[int, bool, str]:
    """Orders the names of one symbol: users import the shortest."""
    return name.count("."), name != symbol, name


class Surface:
    def __init__(self, index: Index, patterns: Collection[str] | None) -> None:
        self.index = index
        self.modules = PublicModules(index, patterns)
        self.entry_points = [
            entry
            for entry in entry_points(index)
            if patterns is None or self.modules.is_in_scope(entry.module_path or "")
        ]
        self._starts_at_a_class = any(kind_of(index, entry.node or "") == Kind.CLASS for entry in self.entry_points)
        self._verdicts: dict[str, bool] = {}

    def has(self, node: str) -> bool:
        if node not in self._verdicts:
            self._verdicts[node] = False  # A class can be nested in its own base.
            self._verdicts[node] = self._has(node)
        return self._verdicts[node]

    def _has(self, node: str) -> bool:
        index, path = self.index, path_of(node)
        kind = kind_of(index, node)
        if kind in ("", Kind.STATEMENT) or path in index.layout.test_files:
            return False
        if kind == Kind.MODULE:
            return path in self.modules
        if any(entry.node == node for entry in self.entry_points):
            return True
        owner, _, name = name_of(node).rpartition(".")
        if not owner:
            return next(self.export_sites(node), None) is not None
        if not _is_visible_member(index, node, name):
            return False
        if self.has(node_of(path, owner)):
            return True
        if not (self.modules.may_exist or self._starts_at_a_class):
            return False
        below = subclasses(index, node_of(path, owner))
        return any(self.has(one) and index.resolver.classes.members(one).get(name) == node for one in below)

    def export_sites(self, node: str) -> Iterator[tuple[str, str]]:
        """The public modules that export a module-level symbol, each with its name there."""
        index, home, name = self.index, path_of(node), name_of(node)
        if home in self.modules and name in exported_names(index, home) and bound_node(index, home, name) == node:
            yield home, name
        for path in self._possible_exporters(node) if self.modules.may_exist else ():
            if path != home and path in self.modules:
                renamed = {entry.alias for entry in index.facts(path).imports if entry.alias}
                for exported in sorted(exported_names(index, path) & {name, *renamed}):
                    if bound_node(index, path, exported) == node:
                        yield path, exported

    def _possible_exporters(self, node: str) -> list[str]:
        index, home = self.index, path_of(node)
        importers = sorted(path_of(user) for user, link, _ in index.users(node) if link & Link.IMPORTS)
        packages = [f"{folder}__init__.py" for folder in folders_above(home)]
        return list(dict.fromkeys([*packages, *importers, *self.star_importers(home, *importers)]))

    def star_importers(self, *paths: str) -> list[str]:
        """The files that gain names from some files by star imports, through any number of them."""
        found = breadth_first(paths, lambda path: sorted(path_of(by) for by, _, _ in self.index.users(starred(path))))
        return list(found)[len(set(paths)) :]

    def exports(self) -> Iterator[tuple[str, str]]:
        """Every public module's file with each name that it exports."""
        for path in self.index.layout.source_files:
            if path in self.modules:
                yield from ((path, name) for name in sorted(exported_names(self.index, path)))

    def everything(self) -> dict[str, str]:
        index = self.index
        named = [
            (bound_node(index, path, name), f"{index.layout.modules[path]}.{name}") for path, name in self.exports()
        ]
        named += [(entry.node, entry.reference.replace(":", ".")) for entry in self.entry_points]
        ranked = sorted(
            (name_rank(name, index.dotted(node)), node)
            for node, name in named
            if node and not is_module(node) and path_of(node) not in index.layout.test_files
        )
        names: dict[str, str] = {}
        for (_, _, name), node in ranked:
            names.setdefault(node, name)
        classes = [node for node in names if kind_of(index, node) == Kind.CLASS]
        # Name a member after the class that defines it, and after a subclass only if that class is private.
        members_of = cache(partial(visible_members, index))
        for own_only in (True, False):
            for class_node in classes:
                for name, member in members_of(class_node).items():
                    if member not in names and (member == member_of(class_node, name) or not own_only):
                        names[member] = f"{names[class_node]}.{name}"
                        classes += [member] if kind_of(index, member) == Kind.CLASS else []
        return names
