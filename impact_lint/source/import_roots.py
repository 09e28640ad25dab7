"""The folders that imports start from, and the dotted name that each module has from there."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from impact_lint.source.distributions import Distribution
from impact_lint.source.layout import AUXILIARY_FOLDERS, EVERYWHERE, NOWHERE, folder_of, folders_above, stem_of

_CONTAINER_FOLDERS = frozenset({"src", "lib", "libs", "backend", "python", "source", "packages", "services"})


def joined(folder: str, places: Iterable[str]) -> set[str]:
    return {f"{posixpath.normpath(folder + place)}/".removeprefix("./") for place in places}


def _anywhere(pattern: str) -> str:
    """A relative path starts wherever the code is run from."""
    return f"*{pattern[1:]}" if pattern.startswith("./") else pattern


class ImportRoots:
    """A *declared* root is one that settings or metadata name. An *implied* one holds a script or a top package."""

    def __init__(
        self,
        packages: Collection[str],
        distributions: list[Distribution],
        declared: set[str],
        on_path: set[str],
        test_folders: tuple[str, ...],
    ) -> None:
        """`on_path` are further folders that every import searches, and that give no module its name."""
        self._packages = packages
        self._declared = declared
        self._on_path = on_path
        self._searched = declared | on_path
        self._test_folders = test_folders
        own = [found for found in distributions if not found.folder.startswith(test_folders)]
        names = {re.sub(r"[-.]", "_", found.name.lower()) for found in own}
        self._own_names = names | {name.partition("_")[0] for name in names}
        self._required = {name for found in own for name in found.requirements} - names
        self._homes = {found.folder for found in distributions}
        self._mapped = {
            f"{folder.rstrip('/') or '.'}/".removeprefix("./"): dotted
            for found in distributions
            for dotted, folder in found.package_folders
        }
        self.aliases = {dotted.replace(".", "/"): folder[:-1] or "." for folder, dotted in self._mapped.items()}
        self.providers: dict[str, dict[str, str]] = defaultdict(dict)
        for stem in self.aliases:
            self.providers[stem.partition("/")[0]][""] = EVERYWHERE

    def add_module(self, path: str) -> str:
        """Registers a module, and returns its dotted name."""
        above = folders_above(path)
        declared = next(folder for folder in reversed(above) if folder in self._declared)
        package = next((folder for folder in above if folder in self._packages and len(folder) > len(declared)), None)
        implied = folder_of(package[:-1]) if package else above[-1]
        containers = implied.removeprefix(declared).split("/")[:-1]
        is_aside = implied.startswith(self._test_folders) or any(
            name in AUXILIARY_FOLDERS or name[0] == "." for name in containers
        )
        is_contained = any(name in _CONTAINER_FOLDERS or not name.isidentifier() for name in containers)
        is_in_namespace = not is_contained and not is_aside and self._is_namespace(declared, containers)
        for folder in above:
            name = stem_of(path.removeprefix(folder)).partition("/")[0]
            if folder in self._searched:
                if self._can_be_imported(folder, name, path):
                    self.providers[name][folder] = self._sample_around(folder)
            elif folder == implied and name not in sys.stdlib_module_names:
                if is_in_namespace:
                    # Only a script that is run from there sees it.
                    is_seen = not package and name not in self._required and name != containers[-1]
                    self.providers[name][folder] = folder if is_seen else NOWHERE
                elif package and not is_aside:
                    self.providers[name][folder] = EVERYWHERE
                else:
                    self.providers[name][folder] = NOWHERE if folder in self._packages else folder
            elif folder == above[-1] and self._is_plain_test_folder(folder) and name not in sys.stdlib_module_names:
                self.providers[name][folder] = folder
        named_from = implied if package and is_contained else declared
        dotted = stem_of(path.removeprefix(named_from)).replace("/", ".") if path != "__init__.py" else "__init__"
        # A file's name may be no Unicode, which Grimp refuses.
        return (self._installed_name(path, above) or dotted).encode(errors="replace").decode()

    def _is_plain_test_folder(self, folder: str) -> bool:
        """pytest puts a test's folder on the path if it has no `__init__.py`, even inside a package."""
        return folder not in self._packages and folder.startswith(self._test_folders)

    def _sample_around(self, root: str) -> str:
        """A project among the tests' fixtures provides its names to itself alone."""
        homes = [home for home in self._homes if home.startswith(self._test_folders) and root.startswith(home)]
        is_sample = homes and max(homes, key=len) not in self._test_folders and root not in self._on_path
        return max(homes, key=len) if is_sample else EVERYWHERE

    def _is_namespace(self, declared: str, containers: list[str]) -> bool:
        """A folder with no `__init__.py` is a package if it lies in a source folder, or has the project's name."""
        if not containers or (top := f"{declared}{containers[0]}/") in self._packages:
            return False
        holds_the_package = f"{top}{containers[0]}/" in self._packages
        return declared not in self._homes or (containers[0] in self._own_names and not holds_the_package)

    def _can_be_imported(self, root: str, name: str, path: str) -> bool:
        """A folder with no `__init__.py`, such as `alembic/`, loses to an installed package of its name."""
        is_regular = path == f"{root}{name}.py" or f"{root}{name}/" in self._packages
        return is_regular or not (name in sys.stdlib_module_names or name in self._required) or name in self._own_names

    def _installed_name(self, path: str, above: list[str]) -> str:
        folder = next((folder for folder in reversed(above) if folder in self._mapped), None) if self._mapped else None
        if folder is None or not (folder or above[-1] in self._packages or (len(above) == 1 and path != "setup.py")):
            return ""
        return stem_of(f"{self._mapped[folder]}/{path.removeprefix(folder)}").replace("/", ".")

    def add_links(self, links: Mapping[str, str], folders: Collection[str]) -> None:
        for link, target in links.items():
            self.aliases[link] = target
            for folder in self._searched.intersection(folders_above(link)) if target in folders else ():
                self.providers[link.removeprefix(folder).partition("/")[0]][folder] = EVERYWHERE

    def add_path_edits(self, edits: Mapping[str, Iterable[str]], files: Collection[str]) -> frozenset[str]:
        """Registers the folders that each file puts on `sys.path`, given as patterns, and returns them.

        An edit may not have run by the time of an import, so it only provides names that nothing else does.
        """
        children: dict[str, set[str]] = defaultdict(set)
        for path in files if edits else ():
            for folder in folders_above(path):
                children[folder].add(stem_of(path.removeprefix(folder)).partition("/")[0])
        taken = {name for name, found in self.providers.items() if EVERYWHERE in found.values()}
        taken |= sys.stdlib_module_names | self._required
        added = set()
        for editor, patterns in sorted(edits.items()):
            for pattern in patterns:
                for folder in [one for one in children if fnmatchcase(f"/{one}", f"{_anywhere(pattern).rstrip('/')}/")]:
                    if (visible_to := self._visible_to(editor, folder, is_known=pattern != "*")) != NOWHERE:
                        added |= {folder} if pattern != "*" else set()
                        for name in children[folder] - taken - {"."}:
                            self._widen(name, folder, visible_to, is_known=pattern != "*")
        return frozenset(added)

    def _widen(self, name: str, folder: str, visible_to: str, *, is_known: bool) -> None:
        earlier = self.providers[name].get(folder, NOWHERE)
        shared = visible_to if earlier == NOWHERE else posixpath.commonprefix([earlier, visible_to])
        self.providers[name][folder] = shared if is_known or shared else visible_to

    def _visible_to(self, editor: str, folder: str, *, is_known: bool) -> str:
        """The path prefix of the files that see an added folder. Narrow for a package, which may shadow libraries."""
        if folder in self._packages:
            return folder_of(editor) if is_known else NOWHERE
        if not is_known and folder.startswith(self._test_folders) and not editor.startswith(self._test_folders):
            return NOWHERE
        runs_first = editor.endswith(("__init__.py", "conftest.py"))
        return EVERYWHERE if is_known else folder_of(editor) if runs_first else editor
