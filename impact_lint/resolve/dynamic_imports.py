"""What `import_module` and its like load, when given a string with or without holes."""

from impact_lint.resolve.atoms import Is, Value
from impact_lint.resolve.evaluator import text_of
from impact_lint.resolve.expr import Expr
from impact_lint.syntax.records import HOLE

MODULE_FINDERS = ("iter_modules", "walk_packages", "spec_from_file_location")
MODULE_LOADERS = ("import_module", "__import__", "run_module")
IMPORT_FUNCTIONS = (*MODULE_LOADERS, "import_string")


def imported_name(call: Expr) -> str:
    """Absolute, and a lone hole where nothing is known of it."""
    text = text_of(call.argument(0)) or HOLE
    if not text.startswith(".") or not text.strip(f"{HOLE}.:"):
        return text
    level = len(text) - len(text.lstrip("."))
    return f"{(text_of(call.argument(1)) or call.scope.package_name).rsplit('.', level - 1)[0]}.{text[level:]}"


def dynamic_import(call: Expr) -> Value:
    scope, text = call.scope, imported_name(call)
    if not text.strip(f"{HOLE}.:"):
        return ()
    if HOLE not in text:
        return scope.follow(text)
    module, _, name = text.replace(":", ".").rpartition(".") if call.name == "import_string" else (text, "", "")
    stems = scope.modules_matching(module) if module.strip(f"{HOLE}.") else []
    if name and HOLE not in name:
        return tuple([atom for stem in stems for atom in scope.exported(stem, name)])
    return tuple([(Is.MODULE, stem) for stem in stems])
