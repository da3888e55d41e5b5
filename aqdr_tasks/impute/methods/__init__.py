"""The gap-filling methods. Each module here is one, under its own name, and defines `METHOD`.

This module loads no numerical library, so that the command's help stays quick.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from aqdr_tasks.core.errors import InputError

if TYPE_CHECKING:
    from aqdr_tasks.impute.interface import Method

METHOD_NAMES = tuple(module.name for module in iter_modules(__path__))


def check_method(name: str) -> str:
    """The name as it is published, whatever its letter case."""
    if str(name).lower() not in METHOD_NAMES:
        raise InputError(f"{name!r} is not a method. Choose from {', '.join(METHOD_NAMES)}.")
    return str(name).lower()


def find_method(name: str) -> "Method":
    return import_module(f"{__name__}.{check_method(name)}").METHOD
