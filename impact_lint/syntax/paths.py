"""The calls that build a path, list a folder or change where imports look."""

import ast
import re

from impact_lint.syntax.expressions import ExpressionReader
from impact_lint.syntax.records import HOLE, UNKNOWN, Op, Use

_PARENT = ".."
_JOINING = {
    **dict.fromkeys(
        ("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.PurePosixPath", "os.fspath"), ()
    ),
    **dict.fromkeys(("os.path.join", "os.path.abspath", "os.path.realpath", "os.path.normpath"), ()),
    "os.path.dirname": (_PARENT,),
}
"""Functions whose arguments make up a path, with the segments that they add."""
_JOINING_METHODS = {
    **dict.fromkeys(("joinpath", "resolve", "absolute", "as_posix"), ()),
    **dict.fromkeys(("with_name", "with_suffix"), (_PARENT,)),
}
_ONLY_OF_PATHS = ("joinpath", "with_suffix")
_SUFFIX = re.compile(r"\.\w+")
_READING_SOURCE = ("inspect.getsource", "inspect.getsourcelines", "inspect.getsourcefile", "inspect.getfile")
_RESOURCES = ("importlib.resources.files", "importlib_resources.files")
_LISTING = {
    **dict.fromkeys(("os.listdir", "os.scandir", "os.walk", "shutil.copytree", "filecmp.dircmp"), (HOLE,)),
    **dict.fromkeys(("glob.glob", "glob.iglob"), ()),
}
_LISTING_METHODS = ("glob", "rglob", "iterdir")
_IMPORT_PATH_EDITS = ("sys.path.insert", "sys.path.append", "sys.path.extend", "site.addsitedir")
_FIXTURE_EDITS = ("syspath_prepend", "syspathinsert")
BUILDING_NAMES = frozenset(name.rpartition(".")[2] for name in (*_JOINING, *_JOINING_METHODS, *_RESOURCES))
LISTING_NAMES = frozenset(
    name.rpartition(".")[2]
    for name in (*_LISTING, *_LISTING_METHODS, *_READING_SOURCE, *_IMPORT_PATH_EDITS, *_FIXTURE_EDITS)
)


def built_path(reader: ExpressionReader, node: ast.Call, name: str) -> int | None:
    """None, with nothing read, if the call builds no path."""
    function, origin = node.func, reader.origin(node.func)
    if node.keywords or ast.Starred in map(type, node.args):
        return None
    if origin in _JOINING and node.args:
        base, *segments = map(reader.read, node.args)
        segments += map(reader.text, _JOINING[origin])
    elif origin in _RESOURCES and node.args:
        package = reader.use(reader.read(node.args[0]), node.lineno, Use.SEGMENT)
        is_text = reader.text_of(package) != HOLE
        base, segments = reader.intern((Op.MODULE, reader.text_of(package))) if is_text else package, []
    elif type(function) is ast.Attribute and name in _JOINING_METHODS and _is_path(reader, function.value, name):
        base = reader.read(function.value)
        segments = [*map(reader.text, _JOINING_METHODS[name]), *map(reader.read, node.args)]
        if name == "with_suffix" and node.args:
            reader.use(segments[-1], node.lineno, Use.SEGMENT)
            segments[-1] = reader.text(HOLE + reader.text_of(segments[-1]).lstrip(HOLE))
        callee = reader.intern((Op.ATTRIBUTE, base, name))
        return reader.path(base, tuple(segments), reader.intern((Op.CALL, callee, (), ())), node.lineno)
    else:
        return None
    return reader.path(base, tuple(segments), reader.intern((Op.CALL, reader.read(function), (), ())), node.lineno)


def _is_path(reader: ExpressionReader, node: ast.expr, method: str) -> bool:
    """Told by the start of a chain, which so is not read twice."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    if type(node) is ast.Call:
        function = node.func
        is_chained = type(function) is ast.Attribute and function.attr in _JOINING_METHODS
        return is_chained or reader.origin(function) in _JOINING or method in _ONLY_OF_PATHS
    is_named = type(node) is ast.Name and reader.may_be_path(reader.read(node))
    return is_named or type(node) is ast.BinOp or method in _ONLY_OF_PATHS


def ancestor(reader: ExpressionReader, parents: int, node: ast.Subscript) -> int | None:
    """`path.parents[1]`"""
    found, level = reader.expressions[parents], node.slice.value if type(node.slice) is ast.Constant else None
    if found[0] != Op.ATTRIBUTE or not reader.may_be_path(found[1]) or type(level) is not int:
        return None
    above = (reader.text(_PARENT),) * min(level + 1, 50)
    return reader.path(found[1], above, reader.derive(Op.ITEM, parents), node.lineno)


def note_listing(reader: ExpressionReader, node: ast.Call, name: str, callee: int, arguments: list[int]) -> None:
    origin, function = reader.origin(node.func), reader.expressions[callee]
    if arguments and (origin in _IMPORT_PATH_EDITS or name in _FIXTURE_EDITS):
        note_import_path(reader, arguments[-1 if name == "insert" else 0], node.lineno)
        return
    if origin in _LISTING and arguments:
        base, segments = arguments[0], list(map(reader.text, _LISTING[origin]))
    elif origin in _READING_SOURCE and arguments:
        base, segments = reader.intern((Op.ATTRIBUTE, arguments[0], "__file__")), []
    elif name in _LISTING_METHODS and function[0] == Op.ATTRIBUTE:
        base, segments = function[1], [*([] if name == "glob" else [reader.text(HOLE)]), *arguments[:1]]
    else:
        return
    reader.use(reader.intern((Op.LISTING, reader.intern((Op.PATH, base, tuple(segments), UNKNOWN)))), node.lineno)


def note_other_suffix(reader: ExpressionReader, node: ast.Call) -> None:
    """`name.replace(".in", ".out")` may name any file with the second suffix."""
    texts = [argument.value for argument in node.args if type(argument) is ast.Constant]
    if len(texts) == 2 and all(type(text) is str and _SUFFIX.fullmatch(text) for text in texts):
        reader.use(reader.text(f"{HOLE}{texts[1]!s}"), node.lineno)


def note_import_path(reader: ExpressionReader, added: int, line: int) -> None:
    """`added` is a path, or a list of them."""
    found = reader.expressions[added]
    for path in (found[1][:-1] or found[1]) if found[0] == Op.COLLECTION else (added,):
        reader.use(reader.intern((Op.IMPORT_PATH, path)), line)
