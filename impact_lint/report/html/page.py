"""Fills the page's template. Jinja escapes every string, and the script only ever sets text."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from impact_lint.analysis.blast import Blast
from impact_lint.analysis.views.overview import Overview
from impact_lint.analysis.views.project_map import MappedFile
from impact_lint.analysis.wording import counted, first_few
from impact_lint.graph.nodes import path_of
from impact_lint.report.dependencies import graph_verdict
from impact_lint.report.diagrams import blast_diagram
from impact_lint.report.document import MOST_ENTRIES, Block, Document, Heading, Line
from impact_lint.report.health import part_title
from impact_lint.report.html.figures import columns, import_matrix
from impact_lint.report.html.treemap import HEIGHT, WIDTH, treemaps
from impact_lint.report.overview import detail_sections, overview_title, recommendations_section, summary_line
from impact_lint.report.printable import printable

_MOST_IN_A_LIST = 200
_MOST_TEST_FILES = 50
_TARGETS_IN_TITLE = 3
_BITS_PER_POSITION = 30


@dataclass(frozen=True)
class _Section:
    title: Line
    blocks: list[Block] = field(default_factory=list)


def render_html(answer: Overview | Blast, files: Sequence[MappedFile], name: str, document: Document = ()) -> str:
    """The page for an overview, or for a plan or review together with its document."""
    if isinstance(answer, Overview):
        template, context = "overview.html", _overview_context(answer)
    else:
        template, context = "impact.html", _impact_context(answer, name, document)
    data = _map_data(files, _impact_depths(answer) if isinstance(answer, Blast) else None)
    data["scope"] = answer.scope if isinstance(answer, Overview) else ""
    page = _environment().get_template(template).render(context, data=data, width=WIDTH, height=HEIGHT)
    # As ASCII, the page survives whatever encoding standard output has.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(printable=printable, counted=counted, part_title=part_title)
    environment.filters["kind"] = lambda value: type(value).__name__
    environment.globals.update(shown_at_first=MOST_ENTRIES, most_shown=_MOST_IN_A_LIST)
    return environment


def _overview_context(overview: Overview) -> dict[str, Any]:
    return {
        "title": overview_title(overview),
        "subtitle": summary_line(overview),
        "health": overview.health,
        "graph_verdict": graph_verdict(overview.graph),
        "matrix": import_matrix(overview.graph),
        "sections": _sections([*recommendations_section(overview), *detail_sections(overview, complete=True)]),
    }


def _impact_context(blast: Blast, name: str, document: Document) -> dict[str, Any]:
    names = [target.name for target in blast.targets]
    diagram = blast_diagram(blast)
    return {
        "title": name,
        "subtitle": f"The impact of changing {first_few(names, _TARGETS_IN_TITLE)}" if names else "",
        "blast": blast,
        "diagram": diagram,
        "places": columns(diagram),
        "sections": _sections(document),
    }


def _sections(document: Document) -> list[_Section]:
    sections = [_Section("Summary")]
    for block in document:
        if not isinstance(block, Heading) or block.level > 2:
            sections[-1].blocks.append(block)
        else:
            sections.append(_Section(block.text))
    return [section for section in sections if section.blocks]


def _impact_depths(blast: Blast) -> dict[str, int]:
    depths = {consumer.path: consumer.depth for consumer in reversed(blast.consumers)}
    return depths | {path_of(node): 0 for target in blast.targets for node in target.nodes}


def _file_set(bits: int) -> list[int] | str:
    """Positions, or the bits in base 64 where that is shorter, as for a module that most others use."""
    if bits.bit_count() * _BITS_PER_POSITION > bits.bit_length():
        return b64encode(bits.to_bytes(-(-bits.bit_length() // 8), "little")).decode()
    positions = []
    while bits:
        positions.append(bits.bit_length() - 1)
        bits ^= 1 << positions[-1]
    return positions[::-1]


def _map_data(files: Sequence[MappedFile], impact: dict[str, int] | None) -> dict[str, Any]:
    """Files and test files are referred to by position, which keeps a large project's page small."""
    paths = [file.path for file in files]
    test_files: dict[str, int] = {}

    def tests(counts: dict[str, int]) -> dict[str, Any]:
        listed = islice(counts.items(), _MOST_TEST_FILES)
        rows = [(test_files.setdefault(path, len(test_files)), count) for path, count in listed]
        return {"count": sum(counts.values()), "files": len(counts), "rows": rows}

    def entry(file: MappedFile) -> dict[str, Any]:
        return {
            "path": printable(file.path),
            "module": printable(file.module),
            "lines": file.lines,
            "risk": file.exposure.risk.level,
            "reason": file.exposure.risk.reason,
            "consumers": _file_set(file.consumers),
            "further": _file_set(file.further),
            "reach": file.exposure.radius.consumer_files,
            "symbols": file.symbols,
            "tested": file.tested_functions,
            "gaps": file.gaps,
            "direct": tests(file.direct_tests),
            "indirect": tests(file.indirect_tests),
            "impact": impact.get(file.path) if impact else None,
        }

    return {
        "files": list(map(entry, files)),
        "testFiles": list(map(printable, test_files)),
        "views": list(treemaps(paths, [file.lines for file in files]).items()),
    }
