"""Every framework: each file or folder here that defines a `FRAMEWORK`."""

from importlib import import_module
from pkgutil import iter_modules

from impact_lint import frameworks
from impact_lint.link.framework import Frameworks

_MODULES = [import_module(f"impact_lint.frameworks.{found.name}") for found in iter_modules(frameworks.__path__)]
FRAMEWORKS = Frameworks([module.FRAMEWORK for module in _MODULES if hasattr(module, "FRAMEWORK")])
