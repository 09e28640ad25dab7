"""The code that reads a file: by its name, by a path that leads to it, or by listing its folder."""

from collections.abc import Iterator

from impact_lint.frameworks.django.templates import FOREIGN_VIEWS, GENERIC_VIEW
from impact_lint.graph.nodes import PATHS, Link, attribute_hub, file_hub, is_hub, node_of, path_of
from impact_lint.graph.paths import LISTED, MODULES, is_specific, path_matcher, use_and_pattern
from impact_lint.index.guesses import incoming
from impact_lint.index.index import Index
from impact_lint.link.strings import file_hubs
from impact_lint.source.file_kinds import is_template
from impact_lint.source.layout import folder_of, folders_above, stem_of
from impact_lint.syntax.records import HOLE

_ANY_NAME = file_hub(f"{HOLE}.")
_FOR_EVERY_TEMPLATE = (FOREIGN_VIEWS, GENERIC_VIEW)


def name_hubs(index: Index, path: str) -> set[str]:
    """The hubs through which code refers to a file by name."""
    nodes = [*file_hubs(path), *([node_of(path)] if is_template(path) else [])]
    return {node for node in nodes if any(user not in nodes for user, _, _ in incoming(index, node))}


def is_named(index: Index, path: str) -> bool:
    """Whether code names it, or a template that includes it. A pattern as wide as `*.json` may match by chance."""
    pending = list(name_hubs(index, path))
    seen = {*pending, *_FOR_EVERY_TEMPLATE}
    for node in pending:
        for user, _, _ in incoming(index, node):
            if user in seen or user.startswith(_ANY_NAME):
                continue
            if user.startswith(file_hub("")) or is_template(path_of(user)):
                seen.add(user)
                pending.append(user)
            elif is_hub(user) or path_of(user) in index.layout.modules:
                return True
    return False


def readers_of(index: Index, path: str, *, is_data: bool) -> set[str]:
    """The code that may read a file. Code that names a folder may read its data; only tests read its source."""
    aliases = index.layout.aliases.items()
    spellings = [path, *(link + path[len(real) :] for link, real in aliases if path.startswith(f"{real}/"))]
    named = name_hubs(index, path) if path not in index.layout.modules or is_named(index, path) else set()
    named = {hub for hub in named if any(_may_be_read(index, user, path) for user, _, _ in incoming(index, hub))}
    return named.union(*(_by_path(index, spelling, is_data) for spelling in spellings))


def _may_be_read(index: Index, user: str, path: str) -> bool:
    """A mention in another data file counts only if code names that file."""
    other = path_of(user)
    return other in ("", path) or other in index.layout.modules or is_template(other) or is_named(index, other)


def module_listers(index: Index, path: str) -> set[str]:
    """The code that lists a package's modules, and so notices an added or removed one."""
    folder = f"/{folder_of(stem_of(path))[:-1]}"
    above = {f"/{one[:-1]}" for one in folders_above(path)}
    is_in_package = folder != "/" and path not in index.layout.test_files
    listers = ((hub, pattern) for hub, use, pattern in _path_hubs(index) if use == MODULES)
    hubs = (
        hub
        for hub, pattern in listers
        if (is_in_package if pattern == HOLE else any(map(path_matcher(pattern), above)))
    )
    return {user for hub in hubs for user in _users(index, hub)}


def _by_path(index: Index, path: str, is_data: bool) -> Iterator[str]:
    """The code whose path patterns match the file. A hub is yielded in place of all its users."""
    layout, whole = index.layout, f"/{path}"
    folders = [f"/{folder[:-1]}" for folder in folders_above(path)[1:]]
    is_sample = is_data and layout.is_among_tests(path)
    for hub, use, pattern in _path_hubs(index):
        if use == MODULES or pattern.rpartition(HOLE)[2] not in whole or not (users := _users(index, hub)):
            continue
        is_match, has_ending, is_placed = (
            path_matcher(pattern),
            not pattern.endswith(HOLE),
            not pattern.startswith(HOLE),
        )
        if (use == LISTED or has_ending) and is_match(whole):
            if (is_specific(pattern) and (is_data or is_placed)) or (is_data and has_ending):
                yield hub
            elif is_sample or has_ending or pattern.endswith(f"/{HOLE}"):
                yield from (user for user in users if path_of(user) in layout.test_files)
        elif (
            is_specific(pattern)
            and (is_data or is_placed)
            and (holder := next(filter(is_match, [*folders, whole]), ""))
        ):
            if is_data or use == LISTED:
                yield hub
            else:
                yield from (user for user in users if _may_read_source(index, user, pattern, holder))
    for parent, _, name in (folder.rpartition("/") for folder in folders) if is_data else ():
        # This link comes only from a string, which may be the folder's name if it is in a test or next to it.
        for user, link, _ in index.users(attribute_hub(name)):
            is_near = (
                path_of(user) in layout.test_files if is_sample else f"/{folder_of(path_of(user))}" == f"{parent}/"
            )
            yield from [user] if link == Link.MAY_RUN and is_near else []


def _users(index: Index, hub: str) -> list[str]:
    return [user for user, _, _ in index.users(hub)]


def _may_read_source(index: Index, user: str, pattern: str, folder: str) -> bool:
    """Whether a test may read source in a folder. Its own folder, the root and `sys.path` entries do not count."""
    place, layout = f"/{path_of(user)}", index.layout
    is_for_imports = f"{folder[1:]}/" in layout.roots and path_of(user) in index.path_edits
    is_own = place.startswith((f"{pattern.removesuffix(HOLE).rstrip('/')}/", f"{folder}/"))
    return path_of(user) in layout.test_files and not is_own and not is_for_imports


def _path_hubs(index: Index) -> list[tuple[str, str, str]]:
    return index.once("path hubs", lambda: [(hub, *use_and_pattern(hub)) for hub in index.numbering.shard(PATHS)])
