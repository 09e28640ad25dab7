"""The edges of a configuration or data file: whoever reads it may run or read what it names."""

from impact_lint.graph.nodes import COMPUTED_IMPORT, Link, file_hub
from impact_lint.graph.paths import LISTED, NAMED, path_hub
from impact_lint.link.linker import Linker
from impact_lint.link.strings import file_hubs, hubs_named_by
from impact_lint.source.file_kinds import CONFIG_FILES
from impact_lint.source.layout import folders_above
from impact_lint.syntax.builder import is_plain_text
from impact_lint.syntax.model import Text
from impact_lint.syntax.records import HOLE, Role

_FILE_HUB = file_hub("")


def link_data_file(linker: Linker) -> None:
    names_code, references = False, linker.references
    is_tooling = linker.path.rpartition("/")[2] in CONFIG_FILES
    # An installer acts on these, and not the code that reads the file.
    declared = {reference for found in linker.layout.distributions for _, _, reference in found.entry_points}
    for expression, role, line in linker.facts.bodies[""].sites:
        found = linker.scope.expressions[expression]
        if type(found) is not Text:
            targets = references.of_use(expression * Role.COUNT + role)
        elif not is_plain_text(found.value) or (found.value in declared and is_tooling):
            continue
        elif targets := references.of_dotted_name(found.value):
            names_code = True
        elif not is_tooling:
            targets = [(hub, link) for hub, link in hubs_named_by(found.value) if hub.startswith(_FILE_HUB)]
        for target, link in targets:
            linker.add(linker.module, target, link, line=line)
    if not linker.edges:
        return
    for source in file_hubs(linker.path):
        linker.add(source, linker.module)
    if names_code and not is_tooling:
        linker.add(COMPUTED_IMPORT, linker.module, Link.MAY_RUN)
        for folder in folders_above(linker.path)[1:]:
            for pattern in [
                f"/{folder[:-1]}",
                *(f"{start}/{end}" for start in (HOLE, ".") for end in (folder[:-1], folder.split("/")[-2])),
            ]:
                for source in (path_hub(NAMED, pattern), path_hub(LISTED, f"{pattern}/{HOLE}")):
                    linker.add(source, linker.module, Link.MAY_RUN)
