"""What reviews and coverage take from source text: identifiers, nesting, function bodies and quotations."""

import ast
from collections.abc import Iterator, Sequence

from impact_lint.syntax.extract import UnparsableError, parse
from impact_lint.syntax.model import Call

DEEP_NESTING = 3


def identifiers(statements: Sequence[ast.stmt]) -> list[tuple[int, str]]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return sorted((node.lineno, node.id if isinstance(node, ast.Name) else node.attr) for node in named)


def deeply_nested(statements: Sequence[ast.stmt]) -> int:
    """The line of a condition inside two others, or 0. An `elif` is no deeper than its `if`."""
    pending: list[tuple[ast.AST, int]] = [(statement, 0) for statement in reversed(statements)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, ast.If | ast.IfExp | ast.Match | ast.While):
            depth += 1
            if depth >= DEEP_NESTING:
                return node.lineno
        for child in reversed(list(ast.iter_child_nodes(node))):
            is_elif = isinstance(node, ast.If) and isinstance(child, ast.If) and child.col_offset == node.col_offset
            pending.append((child, depth - is_elif))
    return 0


def function_bodies(source: bytes) -> Iterator[tuple[int, range]]:
    """Each function's first line, and the lines that only a call runs. A one-liner or a docstring has none."""
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            code = [part for part in node.body if not (isinstance(part, ast.Expr) and type(part.value) is ast.Constant)]
            if code and code[0].lineno > node.lineno:
                first = min(part.lineno for part in (node, *node.decorator_list))
                yield first, range(code[0].lineno, (node.end_lineno or first) + 1)


def quote(lines: list[str], call: Call) -> str:
    """A call's source text on one line; empty if the lines are no longer those that it was read from."""
    rows = [line.encode() for line in lines[call.line - 1 : call.last_line]]
    text = b"\n".join([*rows[:-1], *(row[: call.last_column] for row in rows[-1:])])[call.column :]
    try:
        return ast.unparse(parse(b"(%b)" % text))
    except (UnparsableError, ValueError, RecursionError):
        return ""
