"""The hubs at which the parts of Django meet."""

from impact_lint.graph.nodes import hub
from impact_lint.link.references import package_hub

PACKAGES = ("django",)
DJANGO = package_hub("django")
ADMIN_SITE = hub("django", "admin")
DATABASE = hub("django", "database")
COMPUTED_URLCONF = hub("django", "computed URLconf")
USER_MODEL = hub("django", "user model")
EVERY_MODEL = hub("django", "every model")
ANY_COMMAND = hub("command", "")


def model_hub(label: str) -> str:
    return hub("model", label.rpartition(".")[2].lower())
