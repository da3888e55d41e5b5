"""A straight line between the two ends of each gap."""

from aqdr_tasks import solvers
from aqdr_tasks.impute.calibrated import calibrated_method

METHOD = calibrated_method("linear", lambda panel, _: (solvers.linear(panel.values).estimate, ""))
