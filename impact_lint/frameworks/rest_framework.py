"""Django REST framework: routers and their view sets. Its base classes follow the general rule."""

from impact_lint.frameworks.base import Framework
from impact_lint.frameworks.django import DJANGO
from impact_lint.frameworks.routing import COMPUTED_NAME, add_route, basename_hub, request_gate
from impact_lint.link.linker import Call, Linker
from impact_lint.link.references import package_hub
from impact_lint.syntax.records import HOLE


def _register(linker: Linker, call: Call) -> None:
    viewset = call.argument(1, "viewset")
    if viewset and "rest_framework" in linker.packages(linker.receiver(call)):
        basename = linker.text(call.argument(2, "basename")) or HOLE
        name = None if HOLE in basename else f"{basename}-list"
        route = add_route(linker, linker.text(call.argument(0, "prefix")), name, call.line)
        for source in (basename_hub(basename), COMPUTED_NAME) if name else ():
            linker.add(source, route, gate=request_gate(linker))
        linker.reach(route, viewset, line=call.line)


def _link_file(linker: Linker) -> None:
    if linker.imports_any("rest_framework"):
        linker.add(package_hub("rest_framework"), DJANGO)


FRAMEWORK = Framework(
    calls={"register": _register},
    wrappers=(
        "rest_framework.decorators.api_view",
        "rest_framework.decorators.*_classes",
        "drf_spectacular.*",
        "drf_yasg.*",
    ),
    packages=("rest_framework",),
    link_file=_link_file,
)
