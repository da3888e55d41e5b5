"""The gap-filling methods that a user can ask for."""

from enum import StrEnum


class Method(StrEnum):
    AUTO = "auto"
    LINEAR = "linear"
    SVT = "svt"
    ISVT = "isvt"
    DYNAMIC = "dynamic"
    STATESPACE = "statespace"
