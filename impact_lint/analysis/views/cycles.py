"""Import cycles, and the imports whose removal breaks them."""

from collections.abc import Collection, Iterator

from grimp import ImportGraph

Pair = tuple[str, str]


def strong_components(graph: ImportGraph, modules: Collection[str]) -> Iterator[list[str]]:
    """The strongly connected components of two or more modules that contain one of `modules`."""
    placed: set[str] = set()
    for module in sorted(modules):
        if module in placed or not graph.find_modules_directly_imported_by(module):
            continue
        importers = graph.find_downstream_modules(module)
        if importers and (others := (importers & graph.find_upstream_modules(module)) - {module}):
            placed |= others
            yield sorted({module, *others})


def cycle_breakers(weights: dict[Pair, int]) -> list[Pair]:
    """A feedback arc set of low weight: without these edges, no cycle is left."""
    # Grimp breaks cycles among one package's children, so each name is given a place in such a package.
    names = sorted({name for pair in weights for name in pair})
    children = {name: f"component.m{position:06}" for position, name in enumerate(names)}
    graph, pairs = ImportGraph(), {}
    for module in ("component", *children.values()):
        graph.add_module(module)
    for (source, target), weight in sorted(weights.items()):
        for copy in range(weight):
            importer = f"{children[source]}.i{copy}"
            graph.add_import(importer=importer, imported=children[target])
            pairs[importer, children[target]] = source, target
    return sorted({pairs[found] for found in graph.nominate_cycle_breakers("component")})


def shortest_loop(graph: ImportGraph, breakers: Collection[Pair]) -> list[str]:
    """The shortest cycle through one of the imports. Its first module is repeated at the end."""
    loops = ([importer, *_shortest_chain(graph, imported, importer)] for importer, imported in breakers)
    return min(loops, key=lambda loop: (len(loop), loop))


def _shortest_chain(graph: ImportGraph, start: str, goal: str) -> list[str]:
    # Grimp's own search picks any of several equally short chains, and answers must not vary.
    chains, frontier = {start: [start]}, [start]
    for module in frontier:
        for imported in sorted(graph.find_modules_directly_imported_by(module) - chains.keys()):
            chains[imported] = [*chains[module], imported]
            frontier.append(imported)
        if goal in chains:
            break
    return chains[goal]
