"""Packages that import a module only when one of its names is used, so that commands start fast."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str, **names: str) -> Callable[[str], Any]:
    """Make a package's ``__getattr__``. Each keyword is a module, and lists its names."""
    modules = {name: module for module, listed in names.items() for name in listed.split()}

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return find
