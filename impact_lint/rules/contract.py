"""The base of the rules that a team declares as import-linter contracts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from impact_lint.analysis.wording import counted
from impact_lint.errors import ConfigurationError, did_you_mean
from impact_lint.rules import options
from impact_lint.rules.options import ModulePattern, Option
from impact_lint.rules.rule import Rule
from impact_lint.source.contract_config import without_comment

if TYPE_CHECKING:
    from impact_lint.index.index import Index
    from impact_lint.reach.edge_filter import FileImport
    from impact_lint.rules.radii import RadiusQuery

_COMMON_KEYS = ("id", "name", "type")
_RENAMED_KEYS = {
    "ignore_imports": "ignored_imports",
    "unmatched_ignore_imports_alerting": "unmatched_ignored_imports_alerting",
}


class InvalidOptionsError(ConfigurationError):
    def __init__(self, contract: str, errors: dict[str, str]) -> None:
        super().__init__(f"Contract '{contract}': " + " ".join(f"{key}: {error}" for key, error in errors.items()))
        self.errors = errors


class GraphOptions(NamedTuple):
    """The top-level import-linter options that shape every contract's graph."""

    root_packages: tuple[str, ...]
    excludes_type_checking: bool
    written: tuple[tuple[str, str], ...] = ()
    """All of them. An INI file's `[DEFAULT]` gives its keys to the top level and to each contract alike."""

    @staticmethod
    def read(raw: Mapping[str, Any]) -> GraphOptions:
        try:
            roots = options.entries(raw.get("root_packages", raw.get("root_package", [])))
            excludes = options.boolean(raw.get("exclude_type_checking_imports", False))
        except ValueError as error:
            raise ConfigurationError(f"A top-level import-linter option {error}.") from None
        if not roots:
            raise ConfigurationError("The import-linter configuration has no root_packages. List your packages there.")
        return GraphOptions(roots, excludes, tuple((key, str(value)) for key, value in raw.items()))


class ContractRule(Rule):
    """A subclass declares its options as `Option` attributes."""

    broken_contract_guidance = Option(options.prose, "")

    def __init__(self, name: str, graph_options: GraphOptions, raw: Mapping[str, Any]) -> None:
        self.name = without_comment(name)
        self.graph_options = graph_options
        declared, errors = self.declared_options(), {}
        for spelled, value in raw.items():
            key = spelled.lower().replace("-", "_")
            key = _RENAMED_KEYS.get(key, key)
            if key in declared:
                try:
                    setattr(self, key, declared[key].parse(value))
                except ValueError as error:
                    errors[spelled] = f"It {error}, not {value!r}."
            elif key not in _COMMON_KEYS and (spelled, str(value)) not in graph_options.written:
                hint = did_you_mean(key, declared) or f" The options are: {', '.join(declared)}."
                errors[spelled] = f"Unrecognized option.{hint}"
        if errors := errors or dict(self.conflicts()) or dict(self._lack_of_checks()):
            raise InvalidOptionsError(self.name, errors)

    @classmethod
    def type_name(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def declared_options(cls) -> dict[str, Option[Any]]:
        return {key: value for owner in cls.__mro__ for key, value in vars(owner).items() if isinstance(value, Option)}

    def is_given(self, option: str) -> bool:
        return option in vars(self)

    def conflicts(self) -> Iterator[tuple[str, str]]:
        """Each option that makes no sense beside the others, and why."""
        yield from ()

    def _lack_of_checks(self) -> Iterator[tuple[str, str]]:
        checks = [key for key, option in self.declared_options().items() if option.is_check]
        if all(getattr(self, key) is None or getattr(self, key) is False for key in checks):
            yield checks[0], f"The contract checks nothing. Give at least one of: {', '.join(checks)}."

    def unchecked(self, index: Index) -> Iterator[tuple[str, str]]:
        """Each file that keeps the contract from being checked in full, with the cause and the remedy."""
        from impact_lint.analysis.blind_spots import absent_files

        files, roots = self.files(index), self.root_files(index)
        absent = [path for path in absent_files(index) if path in roots]
        yield from ((path, reason) for path, reason in index.problems.items() if path in files and path not in absent)
        if absent:
            others = f", nor can {counted(len(absent) - 1, 'other file')}" if len(absent) > 1 else ""
            cause, _, remedy = index.problems[absent[0]].partition(";")
            yield absent[0], f"{cause}{others};{remedy}"

    def unread_before(self, index: Index, old: Index, base: str) -> Iterator[tuple[str, str]]:
        """The changed files that could not be read before the change, so that nobody can tell what it did to them."""
        for path, reason in old.problems.items():
            is_own = path not in old.layout.test_files and self.covers(old.layout.modules.get(path, ""))
            if is_own and index.keys.get(path) != old.keys[path] and path not in index.problems:
                cause, _, _ = reason.partition(";")
                yield path, f"cannot be compared with {base}, where it {cause}; repair it there first"

    def warnings(self, index: Index) -> list[str]:
        """What the team should know, though the contract may be kept."""
        return []

    def ignored(self, index: Index) -> frozenset[FileImport]:
        """The imports that the contract takes out of the graph."""
        return frozenset()

    def root_files(self, index: Index) -> dict[str, str]:
        """The module name of each source file in the root packages."""
        roots = self.graph_options.root_packages
        return index.once(("root files", roots), lambda: _root_files(index, roots))

    def patterns(self) -> tuple[ModulePattern, ...]:
        """The modules that the contract is about."""
        return tuple(map(ModulePattern, self.graph_options.root_packages))

    def covers(self, dotted: str) -> bool:
        """Unlike `files`, this also answers for code that is gone."""
        return any(pattern.covering().match(dotted) for pattern in self.patterns())

    def files(self, index: Index) -> dict[str, str]:
        """The module name of each source file that the contract is about."""
        return self.root_files(index)

    def radius_query(self, index: Index, depth: int | None) -> RadiusQuery:
        """A query that counts only the uses that this contract's graph includes."""
        from impact_lint.reach.edge_filter import edge_filter
        from impact_lint.rules.radii import RadiusQuery

        files, ignored, graph_options = self.root_files(index), self.ignored(index), self.graph_options
        key = ascii((graph_options, sorted(ignored)))
        counts = index.once(key, lambda: edge_filter(index, files, graph_options.excludes_type_checking, ignored))
        return RadiusQuery(index, depth, counts, key)


class ModulesRule(ContractRule):
    """A contract about some modules; without `modules`, about all the root packages."""

    modules = Option[tuple[ModulePattern, ...]](options.module_patterns, ())

    def patterns(self) -> tuple[ModulePattern, ...]:
        return self.modules or super().patterns()

    def files(self, index: Index) -> dict[str, str]:
        return index.once(("files", self), lambda: self._match(index)) if self.modules else self.root_files(index)

    def _match(self, index: Index) -> dict[str, str]:
        candidates, found = self.root_files(index), dict[str, str]()
        for pattern in self.modules:
            if not (matched := _covered(pattern, candidates)):
                roots = ", ".join(self.graph_options.root_packages)
                hint = did_you_mean(pattern.text.rstrip(".*"), candidates.values()) or " Correct or remove it."
                raise ConfigurationError(
                    f"Contract '{self.name}': modules: {pattern.text!r} matches no source module in {roots}.{hint}"
                )
            found |= matched
        return found


def _covered(pattern: ModulePattern, modules: Mapping[str, str]) -> dict[str, str]:
    covers = pattern.covering().match
    return {path: module for path, module in modules.items() if covers(module)}


def _root_files(index: Index, roots: tuple[str, ...]) -> dict[str, str]:
    layout, found = index.layout, dict[str, str]()
    for root in roots:
        if not (matched := _covered(ModulePattern(root), layout.modules)):
            hint = did_you_mean(root, layout.import_roots) or " Correct it, or name its folder in `source_roots`."
            raise ConfigurationError(f"root_packages: there is no package {root!r} in {index.root}.{hint}")
        homes = index.package_folders.get(root)
        found |= {path: module for path, module in matched.items() if not homes or path.startswith(homes)}
    return {path: module for path, module in found.items() if path not in layout.test_files}
