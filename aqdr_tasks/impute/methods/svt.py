"""Singular value thresholding of each week (Yu, Yu, Li and Lam, 2020, problem 10)."""

from aqdr_tasks import solvers
from aqdr_tasks.impute.weekly import weekly_method, weighted

METHOD = weekly_method("svt", lambda week: solvers.svt(weighted(week)))
