"""The state of the project that a contract's `base` stands for."""

from impact_lint.graph.index import Index
from impact_lint.graph.loading import index_at
from impact_lint.source.revisions import merge_base
from impact_lint.source.trees import BufferTree, commit_tree


def index_at_base(index: Index, base: str) -> Index:
    def derive() -> Index:
        commit = merge_base(index.root, base, has_unsaved_edits=isinstance(index.tree, BufferTree))
        return index_at(index, commit_tree(index.root, index.settings, commit))

    return index.once(("index at base", base), derive)
