"""The modules that the project imports and git does not list: ignored, behind a link, or in a submodule."""

import os
from collections.abc import Iterable, Iterator
from functools import cache

from impact_lint.graph.nodes import ANY_ROOT
from impact_lint.index.index import Index
from impact_lint.source.discovery import path_matcher
from impact_lint.source.layout import folders_above


def imported_unlisted(index: Index) -> list[str]:
    """As far as the files that are in the index show. Those that are not in it yet may import further ones."""
    unlisted, found, is_excluded = index.layout.unlisted, set[str](), path_matcher(index.settings.exclude)

    @cache
    def names_in(folder: str) -> frozenset[str]:
        try:
            return frozenset(name.removesuffix(".py") for name in os.listdir(os.path.join(index.root, folder)))
        except OSError:
            return frozenset()

    def files_at(stems: Iterable[str]) -> Iterator[str]:
        for stem in stems:
            if stem.startswith(ANY_ROOT):
                below = stem.removeprefix(ANY_ROOT)
                top = below.partition("/")[0]
                yield from files_at(root + below for root in homes.get(top, ()))
            elif not stem.startswith("..") and (parts := stem.rpartition("/"))[2] in names_in(parts[0]):
                files = (f"{stem}/__init__.py", f"{stem}.py")
                if file := next((file for file in files if os.path.isfile(os.path.join(index.root, file))), None):
                    yield from (file, *(f"{folder}__init__.py" for folder in folders_above(file)[1:]))

    homes: dict[str, list[str]] = {}
    for root in index.layout.roots:
        for name in names_in(root):
            homes.setdefault(name, []).append(root)
    pending = [list(index.sought)]
    for stems in pending:
        for path in set(files_at(stems)) - found:
            is_new = path not in index.keys and not is_excluded(path)
            if (path in unlisted or is_new) and os.path.isfile(os.path.join(index.root, path)):
                found.add(path)
                pending.append(index.links(path).sought)
    return sorted(found)
