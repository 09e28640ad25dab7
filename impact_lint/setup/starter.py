"""Contracts that a project keeps today, to start from."""

from collections.abc import Sequence
from math import ceil

from impact_lint.analysis.public_modules import own_distributions
from impact_lint.errors import ImpactLintError
from impact_lint.index.index import Index
from impact_lint.rules.catalog.blast_radius import BlastRadius
from impact_lint.rules.catalog.public_api import PublicApi
from impact_lint.rules.contract import GraphOptions

ContractOptions = dict[str, str | int | list[str]]

_HEADROOM = 1.1
_STEP = 5


def root_packages(index: Index) -> dict[str, set[str]]:
    """The project's top-level packages, each with the folders that it is imported from: several for a namespace."""
    layout, found, loose = index.layout, dict[str, set[str]](), dict[str, set[str]]()
    for path in layout.source_files:
        module, distribution = layout.modules[path], layout.distribution_of(path)
        top = module.partition(".")[0]
        is_own = distribution in own_distributions(index) and not layout.is_auxiliary(path[len(distribution.folder) :])
        stem = path.removesuffix(".py").removesuffix("/__init__")
        if is_own and top.isidentifier() and (top != module or path.endswith("/__init__.py")):
            (found if path.endswith("/__init__.py") else loose).setdefault(top, set()).add(stem[: -len(module)])
    if not (found or loose):
        raise ImpactLintError(
            f"{index.root} has no package, and import-linter checks only packages. Move the modules into one; "
            "`impact-lint blast`, pylint and flake8 work without it."
        )
    return dict(sorted((found or loose).items()))


def starter_contracts(index: Index, graph_options: GraphOptions, snapshot: str) -> dict[str, ContractOptions]:
    """By id. The widest module may grow a little; a library's API is held to `snapshot`."""
    probe = BlastRadius("", graph_options, {"max_files": 0})
    files = probe.files(index)
    radii = probe.radius_query(index, index.settings.depth).of_modules(list(files))
    widest = max((radius.files for radius in radii.values()), default=1)
    contracts: dict[str, ContractOptions] = {
        "blast-radius": {
            "name": "No module reaches too far",
            "type": BlastRadius.type_name(),
            "modules": _patterns(graph_options.root_packages),
            "max_files": _STEP * ceil(widest * _HEADROOM / _STEP),
        }
    }
    shipped = {module for path, module in files.items() if index.layout.distribution_of(path).kind == "library"}
    tops = {module.partition(".")[0] for module in shipped}
    if libraries := [root for root in graph_options.root_packages if root.partition(".")[0] in tops]:
        contracts["public-api"] = {
            "name": "The public API does not break",
            "type": PublicApi.type_name(),
            "modules": _patterns(libraries),
            "snapshot": snapshot,
        }
    return contracts


def _patterns(packages: Sequence[str]) -> list[str]:
    return [f"{package}.**" for package in packages]
