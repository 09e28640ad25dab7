"""Folds modules into as few packages as a picture has room for."""

from collections import defaultdict
from collections.abc import Collection

Groups = dict[str, list[str]]


def fold(modules: Collection[str], room: int) -> Groups:
    """At most `room` groups, each named for its one module or as `package.*`. Large packages are split first."""
    if len(modules) <= room:
        return {module: [module] for module in sorted(modules)}
    closed: Groups = {"": sorted(modules)}
    settled: Groups = {}
    while closed:
        package = max(closed, key=lambda name: (len(closed[name]), name))
        members = closed.pop(package)
        children = _children(package, members)
        spare = room - len(closed) - len(settled)
        if len(children) <= spare:
            settled |= {inside[0]: inside for inside in children.values() if len(inside) == 1}
            closed |= {child: inside for child, inside in children.items() if len(inside) > 1}
        elif spare > room // 2:
            settled |= _largest_and_rest(package, children, spare)
        else:
            settled[_name(package, members)] = members
    return dict(sorted(settled.items()))


def _children(package: str, members: list[str]) -> Groups:
    level = package.count(".") + 2 if package else 1
    children = defaultdict(list)
    for module in members:
        children[".".join(module.split(".")[:level])].append(module)
    return children


def _largest_and_rest(package: str, children: Groups, room: int) -> Groups:
    ranked = sorted(children, key=lambda child: (-len(children[child]), child))
    rest = sorted(module for child in ranked[room - 1 :] for module in children[child])
    largest = {_name(child, children[child]): children[child] for child in ranked[: room - 1]}
    return largest | {f"{_name(package, rest)} (the rest)": rest}


def _name(package: str, members: list[str]) -> str:
    return members[0] if len(members) == 1 else f"{package}.*".lstrip(".")
