"""Django's templates: their tags and filters, and the templates that no code names."""

from impact_lint.frameworks.base import comes_from
from impact_lint.graph.nodes import REQUEST, Link, attribute_hub, hub, name_of
from impact_lint.link.linker import CallSite, Linker
from impact_lint.resolve.evaluator import text_of
from impact_lint.source.regex import regex
from impact_lint.syntax.records import Kind

GENERIC_VIEW = hub("django", "generic view")
FOREIGN_VIEWS = hub("django", "foreign views")
"""A request may enter a library's view, which renders templates that the project may have overridden."""
_TEMPLATES = hub("django", "templates")
_INLINE_TEMPLATE = hub("django", "inline template")
_CONVENTIONAL_TEMPLATE = regex(r"/\d{3}\w*\.html$|/(admin|registration|django)/")
"""Error pages and overrides of Django's own templates, which no code names."""
_GENERIC_TEMPLATE = regex(r"/(\w+?)_(list|detail|\w*form|confirm_delete|archive\w*)\.html$")
_TAG_DECORATORS = ("filter", "simple_tag", "inclusion_tag", "simple_block_tag", "tag")


def generic_view_hub(model: str) -> str:
    """A generic view derives its template's name from its model's."""
    return hub("generic view of", model)


def _template_tag(linker: Linker, call: CallSite) -> bool:
    if "django" not in call.receiver.packages:
        return False
    given = text_of(call.argument(None if call.name == "inclusion_tag" else 0, "name"))
    _link_tag(linker, given, call.owner)
    return comes_from(call, ("django",))


def _template_tag_call(linker: Linker, call: CallSite) -> None:
    """`register.filter("name", function)`"""
    is_statement = linker.definition(call.owner).kind == Kind.STATEMENT
    if is_statement and call.arguments and "django" in call.receiver.packages:
        for function in call.arguments[-1].symbols:
            _link_tag(linker, text_of(call.arguments[0]) or text_of(call.argument(None, "name")), function)
            linker.placed.add(call.owner)


def _link_tag(linker: Linker, name: str | None, function: str) -> None:
    linker.run_symbol(attribute_hub(name or name_of(function)), function, gate=_TEMPLATES)
    linker.run_symbol(_INLINE_TEMPLATE, function, Link.MAY_RUN)
    linker.start_at(function)


def _inline_template(linker: Linker, call: CallSite) -> None:
    """A template made from a string, which may be put together at run time and so use any tag."""
    if call.name == "from_string" or "django" in call.callee.packages:
        for target in (_TEMPLATES, _INLINE_TEMPLATE):
            linker.add(call.owner, target, line=call.line)


def link_template(linker: Linker) -> None:
    linker.add(linker.module, _TEMPLATES)
    linker.add(FOREIGN_VIEWS, linker.module, Link.MAY_RUN)
    if generic := _GENERIC_TEMPLATE.search(linker.path):
        linker.add(generic_view_hub(generic[1]), linker.module, gate=REQUEST)
        linker.add(GENERIC_VIEW, linker.module, Link.MAY_RUN)
    if _CONVENTIONAL_TEMPLATE.search(linker.path):
        linker.add(REQUEST, linker.module, Link.MAY_RUN)


CALLS = {
    **dict.fromkeys(("Template", "from_string"), _inline_template),
    **dict.fromkeys(_TAG_DECORATORS, _template_tag_call),
}
DECORATORS = dict.fromkeys(_TAG_DECORATORS, _template_tag)
