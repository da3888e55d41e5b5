"""A panel to estimates: scaling, choice and blend of methods, intervals, scoring."""

from aqdr_tasks.recovery.filling import fit, recover
from aqdr_tasks.recovery.fitted import Model

__all__ = ["Model", "fit", "recover"]
