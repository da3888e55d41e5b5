"""One BLAS thread, for work on small matrices."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be loaded to be found)
from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """More threads gain nothing here, and on a busy machine they cost many times the work."""
    return _pools().limit(limits=1, user_api="blas")


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
