"""One spelling for each type, so that modernising an annotation does not count as changing it."""

import ast

from impact_lint.syntax.expressions import last_name

_BUILTIN_ALIASES = {name: name.lower() for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")}


def annotation_text(node: ast.expr | None) -> str:
    return "" if node is None else " | ".join(sorted(set(_alternatives(node)), key=lambda text: (text == "None", text)))


def _alternatives(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            return _alternatives(ast.parse(f"({node.value})", mode="eval").body)
        except (SyntaxError, ValueError):
            return [repr(node.value)]
    if isinstance(node, ast.BinOp):
        return _alternatives(node.left) + _alternatives(node.right)
    if isinstance(node, ast.Name | ast.Attribute):
        return [_BUILTIN_ALIASES.get(last_name(node), last_name(node))]
    if isinstance(node, ast.List):
        return [f"[{', '.join(map(annotation_text, node.elts))}]"]
    return _generic(node) if isinstance(node, ast.Subscript) else [ast.unparse(node)]


def _generic(node: ast.Subscript) -> list[str]:
    name = annotation_text(node.value)
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if name in ("Union", "Optional", "Annotated"):
        texts = [
            text for argument in arguments[: 1 if name == "Annotated" else None] for text in _alternatives(argument)
        ]
        return [*texts, "None"] if name == "Optional" else texts
    texts = sorted(map(ast.unparse, arguments)) if name == "Literal" else list(map(annotation_text, arguments))
    return [f"{name}[{', '.join(texts)}]"]
