"""Mentions of the project's names in files that are not analysed as Python, such as a Dockerfile."""

import os
import string
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import NamedTuple

from impact_lint.graph.nodes import is_module, node_of, path_of
from impact_lint.index.index import Index
from impact_lint.source.discovery import foreign_folders
from impact_lint.source.file_kinds import may_name_code
from impact_lint.source.layout import folder_of
from impact_lint.source.regex import regex
from impact_lint.source.trees import content_of
from impact_lint.syntax.records import Flag

_DEPLOYMENT_FILE = regex(r"Procfile.*|Makefile|.*(Dockerfile.*|Containerfile|\.(ya?ml|sh|service|ini|conf))")
_WORD_BYTES = frozenset((string.ascii_letters + string.digits + "_").encode()) | frozenset(range(128, 256))
_KEEPS_NAMES = bytes(byte if byte in _WORD_BYTES or byte in b".:" else ord(" ") for byte in range(256))
_SEPARATOR = regex(r"[.:]+")


class Mentions(NamedTuple):
    deployed: set[str]
    """The symbols that a file names in full, as in `gunicorn shop.wsgi:application`."""
    words: dict[str, str]
    """Each word, and each name of a Python file or a module, with the first file that has it."""


def outside_mentions(index: Index) -> Mentions:
    return index.once("outside mentions", lambda: _find(index))


def _find(index: Index) -> Mentions:
    deployed, words, tops = set[str](), dict[str, str](), index.layout.import_roots
    seen: set[bytes] = set()
    for path, content in _texts(index):
        is_deployment = _DEPLOYMENT_FILE.fullmatch(path, path.rfind("/") + 1)
        tokens = set(content.translate(_KEEPS_NAMES).split())
        for token in tokens if is_deployment else tokens - seen:
            parts = _SEPARATOR.split(text := os.fsdecode(token).strip(".:"))
            for word in parts:
                words.setdefault(word, path)
            if len(parts) > 1 and parts[-1] == "py":
                words.setdefault(text, path)
            elif len(parts) > 1 and parts[0] in tops and not index.layout.is_among_tests(path):
                for node in index.resolver.find(".".join(parts)):
                    if not is_module(node):
                        deployed.add(node)
                    elif is_deployment:
                        deployed.update(index.symbols(path_of(node)))
                    else:
                        words.setdefault(index.dotted(node), path)
        seen |= tokens if not index.layout.is_among_tests(path) else set()
    return Mentions(deployed, words)


def _texts(index: Index) -> Iterator[tuple[str, bytes]]:
    """Every text file that is not prose, and the Python that the index has not read."""
    layout, is_foreign = index.layout, foreign_folders(index.tree.paths)
    unread = {path for path in index.problems if (own := index.symbol(node_of(path))) and own.flags & Flag.OPAQUE}
    paths = [path for path in index.tree.paths if path not in layout.modules or path in unread]
    paths = sorted(
        path for path in paths if path in unread or (may_name_code(path) and not is_foreign(folder_of(path)))
    )
    index.tree.prefetch(paths)
    for path in paths:
        is_file = os.path.isfile(os.path.join(index.root, path)) or path in index.keys
        content = content_of(index.tree, path) if is_file else None
        if content and content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            yield path, content.decode("utf-16", errors="replace").encode()
        elif content and b"\0" not in content[:8000]:
            yield path, content
