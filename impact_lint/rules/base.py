"""The state of the project that a contract's `base` stands for."""

import re

from impact_lint.analysis.api.versions import is_bumped
from impact_lint.index.index import Index
from impact_lint.index.loading import index_at
from impact_lint.source.revisions import LATEST_TAG, latest_tag, merge_base, nearest_tag
from impact_lint.source.trees import BufferTree, commit_tree


def index_at_base(index: Index, base: str) -> Index:
    def derive() -> Index:
        commit = merge_base(index.root, base, has_unsaved_edits=isinstance(index.tree, BufferTree))
        return index_at(index, commit_tree(index.root, index.settings, commit))

    return index.once(("index at base", base), derive)


def is_bumped_by_tag(index: Index, base: str) -> bool:
    """For a tagged release whose version stands in its tags alone, as with setuptools-scm."""
    if base.strip() != LATEST_TAG:
        return False
    tags = latest_tag(index.root, has_unsaved_edits=isinstance(index.tree, BufferTree)), nearest_tag(index.root)
    return is_bumped(*(re.sub(r"^.*?(?=\d+\.\d)", "", tag) for tag in tags))
