"""What took the place of a symbol that is gone, where that can be told."""

from posixpath import basename

from impact_lint.analysis.api.describing import Describer
from impact_lint.analysis.api.shapes import Shape, SymbolRole
from impact_lint.analysis.naming import container_of, last_part
from impact_lint.analysis.surface import name_rank
from impact_lint.graph.nodes import is_member, name_of, path_of


def successor_of(gone: Shape, old: Describer, new: Describer, added: list[str]) -> str:
    """The name to use instead. `added` are the nodes that only the later state has."""
    if not is_member(gone.node):
        moved = [node for node in added if name_of(node) == name_of(gone.node)]
        moved = [node for node in moved if basename(path_of(node)) == basename(path_of(gone.node))] or moved
        if len(kept := [gone.node] if new.index.definition(gone.node) else moved) == 1:
            return _importable(new, kept[0])
    siblings = [new.shape(node) for node in added if container_of(node) == container_of(gone.node)]
    alike = [shape for shape in siblings if shape and _is_alike(gone, shape, old, new)]
    if len(alike) != 1 or (last_part(alike[0].symbol).startswith("_") and not last_part(gone.symbol).startswith("_")):
        return ""
    return last_part(alike[0].symbol) if is_member(gone.node) else _importable(new, alike[0].node)


def _is_alike(gone: Shape, other: Shape, old: Describer, new: Describer) -> bool:
    """A signature alone says too little, so a function must also be as long and as branched as before."""
    before, after = old.index.definition(gone.node), new.index.definition(other.node)
    if not before or not after or (gone.role, gone.parameters) != (other.role, other.parameters):
        return False
    if gone.role in SymbolRole.STORED:
        value = old.declaration(gone.node).value
        return value not in ("", "None", "True", "False") and value == new.declaration(other.node).value
    was, now = ([last - first for first, last in found.spans] for found in (before, after))
    return was == now and before.branches == after.branches and gone.members.keys() == other.members.keys()


def _importable(new: Describer, node: str) -> str:
    symbol = new.index.dotted(node)
    names = [export.dotted for export in new.exports_of(node)]
    fallback = "" if path_of(node) in new.surface.modules or "._" in symbol else symbol
    return min(names, key=lambda name: name_rank(name, symbol), default=fallback)
