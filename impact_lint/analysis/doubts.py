"""Why a symbol that nothing reaches may be in use all the same."""

from impact_lint.analysis.outside_mentions import outside_mentions
from impact_lint.graph.names import is_dunder
from impact_lint.graph.nodes import ANY_MODULE, Link, attribute_hub, is_code, name_of, node_of, path_of, short_name
from impact_lint.index.index import Index
from impact_lint.source.layout import folder_of, folders_above
from impact_lint.syntax.records import MAIN


def doubt_about(index: Index, node: str) -> str:
    """The reason, or an empty string."""
    words, path, name, short = outside_mentions(index).words, path_of(node), name_of(node), short_name(node)
    if short in words and not is_dunder(short):
        return f"no Python uses it, but {words[short]} names it"
    # This link comes only from a string such as "name", which already keeps methods of that name alive.
    for user, link, _ in index.users(attribute_hub(name)) if name == short else ():
        if link == Link.MAY_RUN and is_code(user) and user != node:
            return f"no import leads to it, but {index.dotted(user)} has its name"
    return index.once(("doubt about file", path), lambda: _doubt_about_file(index, path))


def _doubt_about_file(index: Index, path: str) -> str:
    """A file that nothing imports may still be loaded by a tool, which can use all of its names."""
    words, modules, file = outside_mentions(index).words, index.layout.modules, path.rpartition("/")[2]
    users = [(user, link) for user, link, _ in index.users(node_of(path))]
    if file == "__init__.py" or any(link & Link.IMPORTS for _, link in users):
        return ""
    for name in (file, *([modules[path]] if "." in modules[path] else [])):
        if name in words:
            return f"nothing imports its file, but {words[name]} names that"
    if index.symbol(node_of(path, MAIN)) or any(user != ANY_MODULE and path_of(user) != path for user, _ in users):
        return ""
    package = f"{folder_of(path)}__init__.py"
    for user, link, _ in index.users(node_of(package)) if "." in modules.get(package, "") else ():
        if link == Link.USES and is_code(user):
            return f"nothing imports its file, but {index.dotted(user)} names its package"
    if any(f"{folder}__init__.py" in modules for folder in folders_above(path)):
        return ""
    return "nothing imports its file, but that lies in no package, so a tool may load it"
