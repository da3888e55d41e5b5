"""SVT after interpolating a share of the gaps (Yu, Yu, Li and Lam, 2020, Algorithm 3)."""

from aqdr_tasks import solvers
from aqdr_tasks.impute.weekly import weekly_method, weighted

METHOD = weekly_method("isvt", lambda week: solvers.isvt(weighted(week)))
