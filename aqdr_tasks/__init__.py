"""Air-quality data with the gaps filled, and marked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aqdr_tasks.core.version import CODE_VERSION as __version__

if TYPE_CHECKING:
    from aqdr_tasks import solvers
    from aqdr_tasks.api.analysis import exposure, summary
    from aqdr_tasks.api.filling import evaluate, fill
    from aqdr_tasks.api.inspection import inspect
    from aqdr_tasks.api.pages import plot
    from aqdr_tasks.imputer import Imputer
    from aqdr_tasks.pipeline.read import read

__all__ = [
    "Imputer",
    "__version__",
    "evaluate",
    "exposure",
    "fill",
    "inspect",
    "plot",
    "read",
    "solvers",
    "summary",
]

_HOMES = {
    "Imputer": "imputer",
    "evaluate": "api.filling",
    "exposure": "api.analysis",
    "fill": "api.filling",
    "inspect": "api.inspection",
    "plot": "api.pages",
    "summary": "api.analysis",
    "read": "pipeline.read",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `aqdr --help` and DAG parsing load no numerical library.
    if name in _HOMES:
        return getattr(import_module(f"aqdr_tasks.{_HOMES[name]}"), name)
    if name == "solvers":
        return import_module("aqdr_tasks.solvers")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
