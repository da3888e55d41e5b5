"""Arrays to arrays: one module per method. NaN is missing, in what goes in and what comes out."""

from aqdr_tasks.solvers.completion import isvt, svt
from aqdr_tasks.solvers.dynamic_recovery import DynamicSolution, dynamic, dynamic_sensing
from aqdr_tasks.solvers.interpolation import linear
from aqdr_tasks.solvers.problem import Solution

__all__ = ["DynamicSolution", "Solution", "dynamic", "dynamic_sensing", "isvt", "linear", "svt"]
