"""A panel to estimates: scaling, choice and blend of methods, intervals, scoring."""

from aqdr_tasks.recovery.filling import Model, fit, recover

__all__ = ["Model", "fit", "recover"]
