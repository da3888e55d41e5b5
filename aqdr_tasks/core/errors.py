"""Failures that a user can act on. Each message names the cause and the remedy."""

import zlib
from zipfile import BadZipFile

# All that `zipfile` raises for a file that is damaged or encrypted.
ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class AqdrError(Exception):
    """Something went wrong that is no bug of ours. The command exits 1."""


class InputError(AqdrError, ValueError):
    """A wrong call, or a file or table that cannot be used. The command exits 2."""


class UnreachableError(AqdrError):
    """A service gave no usable answer."""


class NotFoundError(UnreachableError):
    """A service has nothing at an address."""


class StoreError(AqdrError):
    """The data directory cannot be read or written."""


class DamagedError(StoreError):
    """A stored file is not what was written."""
