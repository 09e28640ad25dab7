"""Facts of a configuration or data file: the dotted names and the file names in it."""

from impact_lint.source.regex import regex
from impact_lint.syntax.builder import FactsBuilder, PlainFacts
from impact_lint.syntax.records import Role
from impact_lint.syntax.salvage import with_lines
from impact_lint.syntax.templates import use_tags

_NAME = regex(r"(?<![\w./:-])(?:[\w.-]+/)*[A-Za-z_][\w-]*+(?:(?:\.|::?)[A-Za-z_][\w-]*+)+")
_YAML_TAG = regex(r"!!python/[\w/]+:")


def read_data_file(text: str) -> PlainFacts:
    """It may be a template as well."""
    builder = FactsBuilder()
    for line, found in with_lines(_NAME, _YAML_TAG.sub(" ", text)):
        builder.use(builder.text(found[0].rpartition("::")[2]), line)
    use_tags(builder, text, 1, Role.QUOTED)
    return builder.finish(text.count("\n"))
